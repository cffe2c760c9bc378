// `enclosed`, which needs the whole surface at once.
#pragma once

#include "bricks/chunks.hpp"
#include "enclosure/flood_fill.hpp"
#include "prepare/mesh_views.hpp"

namespace voxelize {

struct OwnedSpaces {
    Buffer<u64> offsets{};
    Buffer<u32> parents{};
    Spaces view{};
};

/// The connected spaces between the voxels of `walls`.
OwnedSpaces join_spaces(Backend& backend, const BrickList& bricks, u64* walls, bool is_walled);

/// A mesh's surface on a wider grid, so that a flood does not leak in where the grid cuts the mesh.
struct WiderSurface {
    Point shift{};  ///< In bricks, from the grid to the wider one.
    Point dims{};
    std::vector<Chunk> chunks{};
};

/// It reaches as far as `bounds`, the mesh's, but at most `margin` voxels past the grid.
WiderSurface wider_surface(Backend& backend, const SnappedMesh& mesh, const Range& bounds,
                           Point dims, i32 margin);

/// Joins the chunks of a surface into one, in the memory of `where`, and fills what it encloses.
/// `copier` can reach both. Throws `OutOfMemory` if it does not fit there. With `review`, the
/// surface stays known as `inside`, and that may join spaces to the outside before they are filled.
Chunk flood(Backend& where, Backend& copier, const std::vector<Chunk>& surface, Point dims,
            const std::function<void(const Spaces&, u64 nodes)>& review = {});

/// The tile's part of `filled`, which is in host memory and has each brick `shift` further on.
Chunk part_in_tile(const BinnedTile& tile, const Chunk& filled, Point shift);

}  // namespace voxelize
