// How the surface passes through a cell: the cube between eight voxel centres.
//
// The edges that it crosses form up to four loops, and each loop gets a vertex (Nielson 2004). Two
// inside corners across a face stay apart, unless the cells on both sides would then have one loop
// that crosses the face twice, which would give an edge four faces. There they are joined.
#pragma once

#include <array>

#include "geometry/portable.hpp"

namespace voxelize {

/// Corners are numbered as by `corner_of`, and an edge is known by its axis and lower corner.
struct CellCase {
    u64 loops;  ///< Two bits for each edge.
    u8 loop_count;
    /// The face that one loop crosses twice, as 1 + 2 axis + side, or 0. There is at most one.
    u8 doubled_face;

    [[nodiscard]] VX_HOST_DEVICE u32 loop_of(i32 axis, u32 corner) const {
        return loops >> 2 * (8 * static_cast<u32>(axis) + corner) & 3;
    }
};

/// By a bit for each corner that is inside, plus 256 if the corners of the doubled face are joined.
using CellCases = std::array<CellCase, 512>;

const CellCases& cell_cases();

}  // namespace voxelize
