// Cuts the grid into tiles that fit in memory, and finds the bricks and contacts of each.
//
// A tile has the grid's whole height, since the volume modes sum along z. Tiles come in the order
// of their bricks' keys: slabs along x, and a slab one brick thick in strips along y.
#pragma once

#include "engine/meter.hpp"
#include "engine/tile_map.hpp"

namespace voxelize {

/// A map of this many places takes 128 MiB with its ranks, and covers 6,500 voxels a side.
inline constexpr u64 max_tile_places = u64{1} << 29;

inline Range all_bricks(Point dims) { return {{0, 0, 0}, (dims - 1) >> 3}; }

struct TilePlan {
    SnappedMesh mesh{};
    Point dims{};
    Reach reach{};
    bool has_floor = false;

    /// Roughly what the work on a tile will allocate, so that one too large is split early.
    u64 bytes_per_brick = 0;
    u64 bytes_per_contact = 0;

    /// Marks the bricks that matter though no triangle reaches them.
    std::function<void(const BrickMap&)> mark_more{};

    /// Whether the mesh is likely to fill only a corner of the grid.
    bool is_sparse = false;
};

class Tile {
public:
    Tile(Backend& backend, const TilePlan& plan, const Range& range, LargeMapMemory& large);

    Contacts work{};
    BrickList bricks{};
    TriangleTally triangles{};
    u64 contact_count = 0;  ///< Listed or not.
    Buffer<BrickKey> keys;

    /// A zeroed counter that came with the tile's own, for its voxels.
    [[nodiscard]] u64* voxel_counter() const { return &map_.counters()->voxels; }

private:
    [[nodiscard]] TileMap::Counters find_contacts(Backend& backend, const TilePlan& plan);

    TileMap map_;
    Buffer<Contact> listed_;
};

/// About how many bricks a very large grid has, from the median of a few slabs. It is 0 for a grid
/// that is one tile, where the true number is as quick to find.
u64 sample_bricks(Backend& backend, const TilePlan& plan);

/// Calls `work` for each tile. If it runs out of memory, it is called again for smaller tiles, so
/// it must keep nothing until it cannot fail. `share` is this loop's part of the run's progress.
void for_each_tile(Backend& backend, const TilePlan& plan, Meter& meter, double share,
                   const std::function<void(Tile&)>& work);

}  // namespace voxelize
