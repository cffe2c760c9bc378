// What a PLY file declares, and the body of a text one in the form of a binary one.
#pragma once

#include "read/bytes.hpp"

namespace voxelize::reading {

struct PlyProperty {
    std::string name;
    Scalar type;                       ///< Of the value, or of a list's items.
    std::optional<Scalar> count_type;  ///< Only a list has one.
    double full_scale;                 ///< The brightest colour of the declared type.
};

struct PlyElement {
    std::string name;
    std::uint64_t count;
    std::vector<PlyProperty> properties;

    /// The first single value, or the first list, that has one of `names`.
    [[nodiscard]] const PlyProperty* scalar(std::string_view names) const;
    [[nodiscard]] const PlyProperty* list(std::string_view names) const;

    [[nodiscard]] const PlyProperty* corners() const {
        return list("vertex_indices vertex_index vertex_indexes vertex_ids");
    }
};

struct PlyHeader {
    bool is_text = false;
    bool big_endian = false;
    std::vector<PlyElement> elements;
    std::vector<std::string> texture_files;
    std::string_view body;  ///< For text, it starts in the header's last line.

    /// The first of that name that has records.
    [[nodiscard]] const PlyElement* element(std::string_view name) const;
};

/// Names come back in lower case. Vertices have x, y and z, and faces and strips their corners.
PlyHeader parse_ply_header(const Source& source);

/// Checks the body of a text file and returns it as binary data, changing the types to match.
std::string ply_text_to_binary(Source& source, PlyHeader& header);

}  // namespace voxelize::reading
