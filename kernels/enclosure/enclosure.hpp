// `enclosed`, which needs the whole surface at once.
#pragma once

#include "bricks/chunks.hpp"
#include "enclosure/flood_fill.hpp"
#include "prepare/mesh_views.hpp"

namespace voxelize {

struct OwnedSpaces {
    Buffer<u64> offsets{};
    Buffer<u32> parents{};
    Buffer<BrickBits> components{};
    Buffer<u32> owners{};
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

/// The chunks of a surface as one, in the memory of `where`. `copier` can reach both. Throws
/// `OutOfMemory` if it does not fit there.
Chunk joined(Backend& where, Backend& copier, const WiderSurface& surface);

/// Fills what a whole surface encloses.
Chunk flood(Backend& backend, Chunk surface, Point dims);

/// The tile's part of `filled`, which is in host memory and has each brick `shift` further on.
Chunk part_in_tile(const BinnedTile& tile, const Chunk& filled, Point shift);

}  // namespace voxelize
