// Cuts the grid into tiles that fit in memory, and finds the bricks and contacts of each.
//
// A tile has the grid's whole height, since the volume modes sum along z. Tiles come in the order
// of their bricks' keys: slabs along x, and a slab one brick thick in strips along y.
#pragma once

#include "bricks/tile_map.hpp"

namespace voxelize {

/// A map of this many places takes 128 MiB with its ranks, and covers 6,500 voxels a side.
inline constexpr u64 max_tile_places = u64{1} << 29;

/// A tile has the grid's whole height, so a single column of bricks is the least.
inline bool can_split(const Range& tile) { return tile.size().x > 1 || tile.size().y > 1; }

/// What the stages of a recipe need of each tile. `|` gives what two need together.
struct TileNeeds {
    Reach reach{};
    bool has_floor = false;

    /// Roughly what the work on a tile will allocate, so that one too large is split early.
    /// Scratch is gone by the time the next stage runs.
    u64 bytes_per_brick = 0;
    u64 scratch_per_brick = 0;
    u64 bytes_per_contact = 0;
    u64 likely_set = 0;  ///< How many of a marked brick's voxels are set, as a rule.

    /// Each marks bricks that matter though no triangle reaches them.
    std::vector<std::function<void(const BrickMap&)>> markers{};
};

TileNeeds operator|(TileNeeds a, const TileNeeds& b);

/// To the triangles within this many voxels of a brick's centres. From two on, it covers what any
/// stage needs of the brick itself.
inline Reach reach_from_centres(double voxels) {
    return {brick_units / 2 - half_voxel,
            static_cast<i32>(std::ceil(greatest(voxels, 2.0) * voxel_units))};
}

struct TilePlan {
    SnappedMesh mesh{};
    Point dims{};
    TileNeeds needs{};
    bool is_sparse = false;  ///< Whether the mesh is likely to fill only a corner of the grid.
};

/// A tile with its bricks, and the triangles that reach each.
class BinnedTile {
public:
    BinnedTile(Backend& backend, const TilePlan& plan, const Range& range, LargeMapMemory& large);

    Backend& backend;
    Contacts work{};
    Contacts spread_work{};  ///< For steps that only use its `for_each`.
    BrickList bricks{};
    TriangleTally triangles{};
    u64 contact_count = 0;  ///< Listed or not.
    Buffer<BrickKey> keys;

private:
    [[nodiscard]] TileMap::Counters find_contacts(const TilePlan& plan);

    TileMap map_;
    Buffer<Contact> listed_;
};

/// About how many bricks a very large grid has, from the median of a few slabs. It is 0 for a grid
/// that is one tile, where the true number is as quick to find.
u64 sample_bricks(Backend& backend, const TilePlan& plan);

using TileWork = std::function<void(BinnedTile&, double)>;

/// Calls `work` for each tile. If it runs out of memory, it is called again for smaller tiles, so
/// it must keep nothing until it cannot fail. It also gets the share of the grid that is
/// covered with that tile.
void for_each_tile(Backend& backend, const TilePlan& plan, const Meter& meter,
                   const TileWork& work);

/// The same for some of the grid's bricks, within the work on a tile of another grid.
void for_each_tile_within(Backend& backend, const TilePlan& plan, const Range& bricks,
                          const TileWork& work);

}  // namespace voxelize
