#include "surface/one_pass.hpp"

#include <bit>

#include "runtime/run_step.hpp"
#include "surface/one_pass_steps.hpp"
#include "surface/surface.hpp"

namespace voxelize {
namespace {

/// A table of up to 2 MiB is quick to clear, and a result that large may be allocated on a guess.
constexpr u64 few_entries = u64{1} << 15;

/// For any mesh, a table up to this size costs less than it saves.
constexpr u64 cheap_entries = u64{1} << 16;

/// A small grid with more contacts of large triangles than this gains nothing by the short way.
constexpr u64 few_contacts = u64{1} << 20;

/// With more than this, the work is better cut into tiles.
constexpr u64 max_contacts = u64{1} << 25;

/// The bunny has 4.3 bricks for each square of a side of the grid, and this is room for 9 or more.
/// A finer mesh can afford a larger table.
u64 entries_for(const Range& bricks, u64 triangles) {
    const Vector<u64> size = bricks.size().as<u64>();
    const u64 sides = size.x * size.y + size.y * size.z + size.z * size.x;
    const u64 wanted = greatest(greatest(4 * sides, triangles / 18), few_entries);
    return std::bit_ceil(least(2 * bricks.volume(), wanted));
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
          large_(backend, plan.mesh.count(), guesses() ? few_contacts : max_contacts,
                 &counters_.contacts),
          listed_(backend, least(least(greatest(few_contacts, plan.mesh.count() / 2),
                                       plan.mesh.count() * range_.volume()),
                                 backend.budget.left() / 16 / sizeof(Contact))) {}

    std::optional<OnePassResult> run(Mode mode) {
        const u64 room = fill_table(overlap_rule(mode, range_, plan_.dims));
        Chunk chunk{
            .range = range_, .keys = {backend_, room}, .set = {backend_, room * brick_words}};
        auto* const sorted = reinterpret_cast<BrickWords*>(chunk.set.data());
        TileMap::Counters found{};
        run_step(backend_, entries_,
                 GatherBricks{table_, masks_, chunk.keys.data(), sorted, room, &counters_.voxels},
                 read_back(found, &counters_));

        const TriangleTally& triangles = found.contacts.triangles;
        check_triangles(triangles, plan_.mesh);
        if (found.is_table_full != 0 || triangles.stacks > large_.view().max_stacks ||
            found.contacts.contacts > listed_.size())
            return std::nullopt;
        chunk.voxels = found.voxels;
        chunk.keys.shorten(found.bricks);
        chunk.set.shorten(u64{found.bricks} * brick_words);
        return OnePassResult{std::move(chunk), triangles};
    }

private:
    /// Whether the result is allocated before its bricks are counted, which saves a wait.
    [[nodiscard]] bool guesses() const { return entries_ <= few_entries; }

    [[nodiscard]] SetBits sink() const { return {reinterpret_cast<u64*>(masks_)}; }
    [[nodiscard]] ContactRules rules() const { return {range_, plan_.needs.reach, false}; }

    [[nodiscard]] ListView<Contact> list() const {
        return {listed_.data(), listed_.size(), &counters_.contacts.contacts};
    }

    void list_contacts() {
        run_step(backend_, 0, ListContacts{plan_.mesh, rules(), table_.map, large_.view(), list()});
    }

    void set_listed(const OverlapRule& rule) {
        // Sharing a contact repeats its set-up, so it pays only while half of the GPU is idle.
        const u64 idle_threads = u64{backend_.queue().resident_blocks} * 256;
        const RangeTally* const bounds = &counters_.contacts.triangles.bounds;
        run_step(backend_, 0,
                 RasterizeListed{plan_.mesh, list(), bounds, rule, table_, sink(), idle_threads});
    }

    /// Returns how many bricks there are at most.
    u64 fill_table(const OverlapRule& rule) {
        const RasterizeSmall set_small{rule, table_, sink()};
        run_step(backend_, plan_.mesh.count(),
                 ClassifyTriangles<RasterizeSmall>{plan_.mesh, rules(), set_small, large_.view()});
        list_contacts();
        TileMap::Counters found{};
        // The GPU sets the large triangles' voxels while the count of bricks is on its way.
        map_.rank(guesses() ? nullptr : &found, [&] { set_listed(rule); });
        if (guesses()) return least(entries_, range_.volume());

        const u64 contacts = found.contacts.contacts;
        if (contacts > listed_.size() && contacts <= max_contacts && found.bricks < entries_) {
            listed_ = {};
            listed_ = Buffer<Contact>(backend_, contacts);
            backend_.clear(list().length, sizeof(u64));
            list_contacts();
            set_listed(rule);
        }
        return least<u64>(found.bricks, entries_);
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
    const u64 entries = entries_for(range, plan.mesh.count());
    const bool is_quicker = entries <= cheap_entries || plan.mesh.count() >= 4 * entries;
    if (mode == Mode::thin || !is_quicker || range.volume() > max_tile_places) return std::nullopt;
    try {
        return OnePass(backend, plan, entries).run(mode);
    } catch (const OutOfMemory&) {
        return std::nullopt;
    }
}

}  // namespace voxelize
