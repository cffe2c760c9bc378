// A vertex of an extracted mesh, and the cell that it came from.
#pragma once

#include "geometry/vector.hpp"

namespace voxelize {

/// Vertices count these parts of a voxel from the grid's origin.
inline constexpr i32 vertex_units = 1024;

struct alignas(16) MeshVertex {
    enum Flag : u8 {
        sharp = 1,      ///< It is on an edge or a corner.
        rough = 2,      ///< Its cell's surface is no plane, so its triangles may cross others.
        terraced = 4,   ///< Its cell says only which voxels are inside.
        thin = 8,       ///< A voxel of its cell is the only layer of a wall or a gap.
        fixed = 16,     ///< It shares its cell with another, or the grid's border cuts that.
        deep = 32,      ///< A voxel of its cell is half a voxel inside, or more.
        relaxing = 64,  ///< It is terraced, and on a step or near one.
        moved = 128,    ///< Since crossings were last looked for.
    };

    Point position;
    Vector<u8> color;
    u8 flags;

    [[nodiscard]] VX_HOST_DEVICE bool is(Flag flag) const { return (flags & flag) != 0; }
};

/// Faces of blocks that may be merged have the same one.
struct alignas(4) FaceTag {
    Vector<u8> color;
    u8 direction;

    friend VX_HOST_DEVICE bool operator==(FaceTag a, FaceTag b) {
        return bits_as<u32>(a) == bits_as<u32>(b);
    }
};

/// From a position in a cell, whose corners are at 0 and 1. Modulo 4, each coordinate is the
/// cell's. So vertices of cells under 4 apart differ, and no three around an edge are in a line.
VX_HOST_DEVICE Point vertex_position(Point cell, Float3 within) {
    const Point residue{cell.x & 3, cell.y & 3, cell.z & 3};
    const Float3 steps = ((within - 0.5F) * vertex_units - residue.as<float>()) * 0.25F;
    const Float3 whole{floorf(steps.x + 0.5F), floorf(steps.y + 0.5F), floorf(steps.z + 0.5F)};
    return cell * vertex_units + whole.as<i32>() * 4 + residue;
}

/// A point of at most 21 bits an axis, none negative, in one word.
VX_HOST_DEVICE u64 packed_point(Point point) {
    return static_cast<u64>(point.x) << 42 | static_cast<u64>(point.y) << 21 |
           static_cast<u64>(point.z);
}

VX_HOST_DEVICE Point unpacked_point(u64 word) {
    constexpr u64 mask = (1 << 21) - 1;
    return Vector<u64>{word >> 42 & mask, word >> 21 & mask, word & mask}.as<i32>();
}

/// Two places in its cell that a vertex can go back to, in 256ths. No mesh folds or crosses itself
/// with its vertices at `safe`.
struct alignas(16) VertexAnchor {
    static constexpr std::int8_t last_retreat = 5;

    u64 cell;
    Vector<u8> mean, safe;
    std::int8_t retreats;  ///< How far it has gone back, or if negative how long it will wait.
    u8 is_alone;           ///< Whether its label has no other vertex in the cell.
};

}  // namespace voxelize
