#include "engine/one_pass.hpp"

#include <bit>

#include "engine/run_step.hpp"
#include "engine/surface_rule.hpp"
#include "steps/one_pass.hpp"

namespace voxelize {
namespace {

/// A table of up to 2 MiB is quick to clear, and a result that large may be allocated on a guess.
constexpr u64 few_entries = u64{1} << 15;

/// For any mesh, a table up to this size costs less than it saves.
constexpr u64 cheap_entries = u64{1} << 16;

/// With more of the large triangles' contacts than this, a short way saves little.
u64 most_contacts(u64 entries) { return greatest(2 * entries, u64{1} << 20); }

/// The bunny has 4.3 bricks for each square of a side of the grid, and this is room for 12.
u64 entries_for(const Range& bricks) {
    const Vector<u64> size = bricks.size().as<u64>();
    const u64 sides = size.x * size.y + size.y * size.z + size.z * size.x;
    return std::bit_ceil(least(2 * bricks.volume(), greatest(4 * sides, few_entries)));
}

class OnePass {
public:
    OnePass(Backend& backend, const TilePlan& plan, u64 entries)
        : backend_(backend),
          plan_(plan),
          range_(all_bricks(plan.dims)),
          entries_(entries),
          map_(backend, range_, entries * (sizeof(BrickWords) + sizeof(u32))),
          counters_(*map_.counters()),
          masks_(reinterpret_cast<BrickWords*>(map_.spare())),
          table_{map_.view(), reinterpret_cast<u32*>(masks_ + entries),
                 static_cast<u32>(std::countr_zero(entries)), &counters_.is_table_full},
          large_(backend, plan.mesh.count(), most_contacts(entries), &counters_.contacts),
          listed_(backend, least(least(most_contacts(entries), plan.mesh.count() * range_.volume()),
                                 backend.budget.left() / 2 / sizeof(Contact))) {}

    std::optional<OnePassResult> run(Mode mode) {
        const u64 room = fill_table(overlap_rule(mode, range_, plan_.dims));
        TileResult tile{
            .range = range_, .keys = {backend_, room}, .set = {backend_, room * brick_words}};
        auto* const sorted = reinterpret_cast<BrickWords*>(tile.set.data());
        TileMap::Counters found{};
        run_step(backend_, entries_,
                 GatherBricks{table_, masks_, tile.keys.data(), sorted, room, &counters_.voxels},
                 read_back(found, &counters_));

        const TriangleTally& triangles = found.contacts.triangles;
        check_triangles(triangles, plan_.mesh);
        if (found.is_table_full != 0 || triangles.stacks > large_.view().max_stacks ||
            found.contacts.contacts > listed_.size())
            return std::nullopt;
        tile.voxels = found.voxels;
        tile.keys.shorten(found.bricks);
        tile.set.shorten(u64{found.bricks} * brick_words);
        return OnePassResult{std::move(tile), triangles};
    }

private:
    /// Returns how many bricks there are at most.
    u64 fill_table(const OverlapRule& rule) {
        const SnappedMesh& mesh = plan_.mesh;
        const ContactRules rules{range_, plan_.reach, false};
        const SetBits sink{masks_->words};
        const ListView<Contact> list{listed_.data(), listed_.size(), &counters_.contacts.contacts};
        run_step(backend_, mesh.count(),
                 SortTriangles<RasterizeSmall>{mesh, rules, {rule, table_, sink}, large_.view()});
        run_step(backend_, 0, ListContacts{mesh, rules, table_.map, large_.view(), list});

        TileMap::Counters found{};
        const bool guesses = entries_ <= few_entries;
        // The GPU sets the large triangles' voxels while the count of bricks is on its way.
        map_.rank(guesses ? nullptr : &found, [&] {
            run_step(backend_, 0,
                     RasterizeListed{mesh, list, &counters_.contacts.triangles.bounds, rule, table_,
                                     sink, u64{backend_.queue().resident_blocks} * 256});
        });
        return guesses ? least(entries_, range_.volume()) : found.bricks;
    }

    Backend& backend_;
    const TilePlan& plan_;
    Range range_;
    u64 entries_;
    TileMap map_;
    TileMap::Counters& counters_;  ///< In the back end's memory, as the masks are.
    BrickWords* masks_;
    BrickTable table_;
    LargeTriangles large_;
    Buffer<Contact> listed_;
};

}  // namespace

std::optional<OnePassResult> rasterize_in_one_pass(Backend& backend, const TilePlan& plan,
                                                   Mode mode) {
    const Range range = all_bricks(plan.dims);
    const u64 entries = entries_for(range);
    const bool is_quicker = entries <= cheap_entries || plan.mesh.count() >= 4 * entries;
    if (mode == Mode::thin || !is_quicker || range.volume() > max_tile_places) return std::nullopt;
    try {
        return OnePass(backend, plan, entries).run(mode);
    } catch (const OutOfMemory&) {
        return std::nullopt;
    }
}

}  // namespace voxelize
