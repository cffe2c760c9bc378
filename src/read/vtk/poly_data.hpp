// What VTK's two formats for surfaces have in common.
#pragma once

#include "read/bytes.hpp"

namespace voxelize::reading {

struct PolyData {
    /// Each cell ends at its offset into the indices.
    struct Cells {
        std::vector<double> ends, indices;
    };

    std::vector<double> points;
    Cells polygons, strips;
    std::vector<double> colors;  ///< Three or four bytes for each point, or none.
};

/// By its name in either format.
std::optional<Scalar> vtk_scalar(std::string_view name);

std::vector<double> decoded_numbers(std::string_view bytes, Scalar type, bool is_big_endian);

Mesh mesh_of(Source& source, const PolyData& data);

}  // namespace voxelize::reading
