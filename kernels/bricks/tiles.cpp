#include "bricks/tiles.hpp"

#include <algorithm>
#include <array>

#include "runtime/cuda/launch_shape.hpp"
#include "runtime/run_step.hpp"

namespace voxelize {
namespace {

constexpr u64 max_stacks = u64{1} << 28;

/// It keeps the launches over them short.
constexpr u64 max_listed_contacts = u64{1} << 24;

/// Larger tiles are no faster, so this holds even where memory is plentiful.
constexpr u64 max_scratch = u64{560} << 20;

/// Markers are slow to start, and start again for each part of a tile that is split.
constexpr u64 max_scratch_with_markers = u64{2} << 30;

/// The tile is this many times too large.
struct TooLarge {
    double excess;
};

/// Usually too many, but a list's unused memory is never touched.
u64 likely_contacts(const TilePlan& plan, const Range& range, const MemoryBudget& budget) {
    const Vector<u64> size = range.size().as<u64>();
    const u64 likely =
        8 * (size.x * size.y + size.y * size.z + size.z * size.x) + 16 * plan.mesh.count();
    return least(least(likely, u64{1} << 23), budget.left() / 8 / sizeof(Contact));
}

class Tiler {
public:
    Tiler(Backend& backend, const TilePlan& plan, const Meter& meter, const TileWork& work)
        : backend_(backend), plan_(plan), meter_(meter), work_(work) {}

    /// `from` and `to` are the shares of the grid that are covered before and after it.
    void cover(Range range, double from, double to) {
        if (plan_.needs.markers.empty() &&
            range.volume() > (plan_.is_sparse ? 1 << 15 : max_tile_places))
            range = shrunk(range);
        double excess = least(static_cast<double>(range.volume()) / max_tile_places, 4.0);
        if (excess <= 1) {
            try {
                // A tile has several steps, so none of them takes the bar to the tile's end.
                backend_.meter = meter_.slice(from, to).slice(0, 0.9);
                BinnedTile tile(backend_, plan_, range, large_map_);
                work_(tile, to);
                return meter_.report(to);
            } catch (const TooLarge& too_large) {
                // The middle of a model is usually fuller than its ends.
                excess = too_large.excess * 1.4;
            } catch (const OutOfMemory&) {
                large_map_.release();
                if (!can_split(range)) throw;
            }
        }
        split(range, excess, from, to);
    }

private:
    /// The part that triangles reach. It is never empty, since every tile checks and counts them.
    Range shrunk(const Range& range) {
        const BoundContacts step{
            plan_.mesh, {range, plan_.needs.reach, plan_.needs.has_floor}, nullptr};
        const Range reached = run_for_total(backend_, plan_.mesh.count(), step).range();
        return reached.empty() ? Range{range.low, range.low} : reached;
    }

    void split(const Range& range, double excess, double from, double to) {
        i32 Point::*const axis = range.size().x > 1 ? &Point::x : &Point::y;
        const i32 side = range.size().*axis;
        const auto pieces = static_cast<i32>(clamped<double>(std::ceil(excess), 2, side));
        for (i32 i = 0; i < pieces; ++i) {
            Range piece = range;
            piece.low.*axis = range.low.*axis + side * i / pieces;
            piece.high.*axis = range.low.*axis + side * (i + 1) / pieces - 1;
            cover(piece, std::lerp(from, to, 1.0 * i / pieces),
                  std::lerp(from, to, (i + 1.0) / pieces));
        }
    }

    Backend& backend_;
    const TilePlan& plan_;
    const Meter& meter_;
    const TileWork& work_;
    LargeMapMemory large_map_;
};

}  // namespace

TileNeeds operator|(TileNeeds a, const TileNeeds& b) {
    if (std::pair(b.reach.radius, b.reach.half_side) > std::pair(a.reach.radius, a.reach.half_side))
        a.reach = b.reach;
    a.has_floor |= b.has_floor;
    a.bytes_per_brick += b.bytes_per_brick;
    a.scratch_per_brick = greatest(a.scratch_per_brick, b.scratch_per_brick);
    a.bytes_per_contact += b.bytes_per_contact;
    a.likely_set = greatest(a.likely_set, b.likely_set);
    a.markers.insert(a.markers.end(), b.markers.begin(), b.markers.end());
    return a;
}

BinnedTile::BinnedTile(Backend& backend, const TilePlan& plan, const Range& range,
                       LargeMapMemory& large)
    : backend(backend), map_(backend, range, large) {
    work.mesh = plan.mesh;
    work.rules = {range, plan.needs.reach, plan.needs.has_floor};
    work.map = map_.view();
    work.dims = plan.dims;

    const TileMap::Counters found = find_contacts(plan);
    triangles = found.contacts.triangles;
    keys = Buffer<BrickKey>(backend, found.bricks);
    map_.list_bricks(keys.data());
    bricks = {keys.data(), found.bricks, range, plan.dims};
    work.keys = keys.data();
    work.listed = listed_.data();
    work.listed_count = found.contacts.contacts;
    work.count = work.listed_count + (triangles.small_contacts != 0 ? plan.mesh.count() : 0);
    work.mesh_bounds = triangles.bounds.range();
    spread_work = work.spread_over(u64{backend.queue().resident_blocks} * cuda::block_threads);
}

TileMap::Counters BinnedTile::find_contacts(const TilePlan& plan) {
    const Range& range = work.rules.tile;
    ContactCounters* const totals = &map_.counters()->contacts;
    const LargeTriangles large(backend, plan.mesh.count() * (plan.needs.has_floor ? 2 : 1),
                               can_split(range) ? max_stacks : ~u64{0}, totals);
    run_step(backend, plan.mesh.count(),
             ClassifyTriangles<MarkSmall>{plan.mesh, work.rules, {work.map}, large.view()});

    const auto list_contacts = [&](u64 capacity) {
        listed_ = {};
        listed_ = Buffer<Contact>(backend, capacity);
        const ListView<Contact> list{listed_.data(), capacity, &totals->contacts};
        run_step(backend, 0, ListContacts{plan.mesh, work.rules, work.map, large.view(), list});
    };
    list_contacts(likely_contacts(plan, range, backend.budget));
    for (const auto& mark : plan.needs.markers) mark(work.map);
    TileMap::Counters found{};
    map_.rank(&found);

    const TriangleTally& tally = found.contacts.triangles;
    check_triangles(tally, plan.mesh);
    const u64 stack_limit = large.view().max_stacks;
    contact_count = found.contacts.contacts + tally.small_contacts;
    const u64 scratch = found.bricks * (plan.needs.bytes_per_brick + plan.needs.scratch_per_brick) +
                        contact_count * plan.needs.bytes_per_contact +
                        found.contacts.contacts * sizeof(Contact);
    const u64 ample =
        plan.needs.markers.empty() || !backend.is_gpu() ? max_scratch : max_scratch_with_markers;
    const u64 room = least(ample, least(ample, backend.budget.left()) + listed_.bytes());
    const auto share = [](u64 wanted, u64 most) {
        return static_cast<double>(wanted) / static_cast<double>(most);
    };
    const double excess = std::max({share(scratch, room + 1), share(tally.stacks, stack_limit),
                                    share(found.contacts.contacts, max_listed_contacts)});
    if (excess > 1 && can_split(range)) throw TooLarge{excess};
    if (tally.stacks > stack_limit) throw OutOfMemory{tally.stacks * sizeof(Contact)};

    if (found.contacts.contacts > listed_.size()) {
        backend.clear(&totals->contacts, sizeof(u64));
        list_contacts(found.contacts.contacts);
    }
    return found;
}

u64 sample_bricks(Backend& backend, const TilePlan& plan) {
    const Range all = all_bricks(plan.dims);
    if (all.volume() <= max_tile_places || plan.is_sparse) return 0;
    const TilePlan marks_only{.mesh = plan.mesh, .dims = plan.dims, .needs = {plan.needs.reach}};
    LargeMapMemory large_map;
    constexpr i32 samples = 7;
    std::array<u64, samples> counts{};
    for (i32 i = 0; i < samples; ++i) {
        Range slab = all;
        slab.low.x = slab.high.x = all.size().x * (2 * i + 1) / (2 * samples);
        try {
            counts[i] = BinnedTile(backend, marks_only, slab, large_map).bricks.count;
        } catch (const TooLarge&) {
            counts[i] = 0;
        } catch (const OutOfMemory&) {
            return 0;
        }
    }
    std::ranges::sort(counts);
    return counts[samples / 2] * static_cast<u64>(all.size().x);
}

void for_each_tile(Backend& backend, const TilePlan& plan, const Meter& meter,
                   const TileWork& work) {
    Tiler(backend, plan, meter, work).cover(all_bricks(plan.dims), 0, 1);
}

void for_each_tile_within(Backend& backend, const TilePlan& plan, const Range& bricks,
                          const TileWork& work) {
    const Meter outer = backend.meter;
    Tiler(backend, plan, outer, work).cover(bricks, 0, 1);
    backend.meter = outer;
}

}  // namespace voxelize
