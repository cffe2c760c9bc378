// The table of output formats.
#pragma once

#include "write/dense.hpp"
#include "write/write_task.hpp"

namespace voxelize::writing {

/// The modes that a format can hold. Each step adds to the one before.
enum class Holds : std::uint8_t { occupancy, fractions, distances };

constexpr Holds needed_for(GridKind kind) {
    return is_distance(kind)  ? Holds::distances
           : has_values(kind) ? Holds::fractions
                              : Holds::occupancy;
}

/// The fewest bytes that a grid of these dims takes, whatever it holds.
using SizeFloor = std::uint64_t (*)(const Index3& dims, std::uint64_t bytes_per_voxel);

namespace trait {
inline constexpr unsigned turned = 1;  ///< It holds a grid whose axes are not the world's.
inline constexpr unsigned sidecar = 2;
inline constexpr unsigned channel_files = 4;
inline constexpr unsigned labels_first = 8;  ///< Labels are the main image.
inline constexpr unsigned mesh = 16;         ///< It is written from an extracted mesh.
}  // namespace trait

struct FormatRow {
    std::string_view name;
    void (*write)(WriteTask&);
    Holds holds;
    Channels channels;
    SizeFloor size_floor = nullptr;
    unsigned traits = 0;

    [[nodiscard]] bool has(unsigned trait) const { return (traits & trait) != 0; }
};

/// With `mesh`, a format that has a closed mesh as a second form gives that.
const FormatRow& row_of(Format format, std::optional<MeshStyle> mesh = {});

/// Throws `OptionError` if it is wrong, or the format holds no mesh.
void check_simplification(Format format, std::optional<MeshStyle> mesh,
                          const Simplification& simplify);

/// The one that is asked for, or else that of the name's extension, or `usual` if it has none.
/// Throws `OptionError` for any other extension.
Format format_to_write(const std::filesystem::path& output, std::optional<Format> asked,
                       Format usual = Format::vdb);

}  // namespace voxelize::writing
