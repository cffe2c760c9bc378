// Reads mesh files. docs/input-formats.md says what each format may hold.
#pragma once

#include <filesystem>
#include <optional>
#include <string_view>
#include <voxelize/mesh.hpp>

namespace VOXELIZE_EXPORT voxelize {

enum class LabelBy : std::uint8_t { file, object, material };

struct ReadOptions {
    bool color = false;                 ///< Fills `Mesh::appearance`.
    std::optional<LabelBy> label_by{};  ///< Fills `Mesh::parts`.
    int threads = 0;                    ///< 0 is all that the process may use.
    Progress progress{};
};

/// Throws `InputError`, or `LimitError`, with the file's name and the line or byte.
[[nodiscard]] Mesh read_mesh(const std::filesystem::path& file, const ReadOptions& options = {});

/// Whether the name ends as that of a readable format does, in any letter case.
[[nodiscard]] bool has_mesh_extension(const std::filesystem::path& file);

[[nodiscard]] LabelBy parse_label_by(std::string_view name);

}  // namespace voxelize
