// Parses one line-aligned piece of an OBJ file, knowing nothing of the pieces before it.
#pragma once

#include "read/scanner.hpp"

namespace voxelize::reading {

/// Counts are from the chunk's start, and indices are as the file has them.
struct ObjChunk {
    /// Faces that follow one another with no other statement between them.
    struct Run {
        const char* start;
        std::size_t first_face;
        std::size_t vertices_before;
        std::size_t uvs_before;
    };

    /// An `o`, `g` or `usemtl` statement.
    struct Naming {
        std::size_t first_triangle;
        std::string name;
    };

    std::vector<double> positions;
    std::vector<float> colors;  ///< May stop short of the last vertex. -1 stands for none.
    std::vector<float> uvs;

    std::vector<std::uint32_t> face_sizes;
    std::vector<std::int32_t> corner_vertices;
    std::vector<std::int32_t> corner_uvs;  ///< Only if colour is wanted. 0 stands for none.
    std::vector<Run> runs;
    std::size_t triangles = 0;
    std::size_t polygons = 0;  ///< Faces of more than three corners.

    std::vector<Naming> objects;
    std::vector<Naming> groups;
    std::vector<Naming> materials;
    std::vector<std::string> libraries;

    Commas commas;
    bool has_points_or_lines = false;
    bool has_free_form = false;
    std::string_view first_unknown;
};

ObjChunk parse_obj_chunk(const Source& source, std::string_view text);

bool is_obj_keyword(std::string_view word);

}  // namespace voxelize::reading
