// Writes grids. docs/output-formats.md gives each format's layout.
#pragma once

#include <filesystem>
#include <optional>
#include <string_view>
#include <voxelize/grid.hpp>

namespace VOXELIZE_EXPORT voxelize {

enum class Format : std::uint8_t {
    vdb,
    raw,
    npy,
    nrrd,
    vti,
    binvox,
    vox,
    nvdb,
    ply,
    obj,
    png,
    nii,
    nii_gz,
    seg_nrrd,
    stl,
    glb,
    npz,
    three_mf,
    mha
};

/// The value type of an occupancy grid, spelled "float" or "bool" in text.
enum class VdbType : std::uint8_t { float32, boolean };

/// How the surface of a grid becomes triangles.
enum class MeshStyle : std::uint8_t { smooth, blocks };

/// How far a mesh is simplified. Give at most one.
struct Simplification {
    /// How far its surface may move: by default a tenth of a voxel. With 0 it is left as it is.
    std::optional<Length> tolerance{};
    std::uint64_t faces = 0;  ///< Unless it is 0, the most triangles.
};

/// A closed mesh that was written.
struct MeshSummary {
    std::uint64_t triangles = 0;
    std::uint64_t shells = 0;
    double volume = 0;  ///< In the grid's units.
};

class Voxelizer;

struct WriteOptions {
    std::optional<Format> format{};  ///< By default from the extension; `vdb` if there is none.
    VdbType vdb_type = VdbType::float32;
    std::optional<UpAxis> up{};  ///< For `vox`, `glb` and previews. By default the grid's.
    bool preview = false;        ///< Also writes a shaded picture, `<output>.png`.
    int threads = 0;             ///< 0 is all that the process may use.
    Progress progress{};
    /// Makes `obj` and `ply` a closed mesh. `stl`, `glb` and `3mf` always are, as `extract_mesh`
    /// gives it.
    std::optional<MeshStyle> mesh{};
    Voxelizer* voxelizer = nullptr;  ///< Extracts that mesh. By default the CPU does.
    bool force = false;  ///< Replaces files that voxelize did not write too, but never an input.
    std::vector<std::string> inputs{};  ///< More files to keep, as those of `MeshFrame::files` are.
    Simplification simplify{};          ///< Of the mesh.
};

struct Written {
    std::filesystem::path output{};                   ///< The main file; for `png`, the sidecar.
    std::vector<std::filesystem::path> companions{};  ///< The other files written.
    std::vector<Warning> warnings{};
    std::optional<MeshSummary> mesh{};
};

/// Writes every file whole or not at all, and makes missing folders. After a failure or a
/// cancellation, earlier files are as they were and no temporary file is left. Throws
/// `OptionError` before any work if it would replace a file that voxelize did not write. It removes
/// what is left of an earlier write of this output.
Written write_grid(const Grid& grid, const std::filesystem::path& output,
                   const WriteOptions& options = {});

/// Throws `OptionError` if the format cannot hold the mode, channels, voxel shape or directions.
void check_format(Format format, const Options& options, std::optional<MeshStyle> mesh = {});

/// Throws `LimitError` if a grid placed so is known not to fit the format or the output's disk.
void check_output_fits(const std::filesystem::path& output, Format format,
                       const Placement& placement, const Options& options);

/// The file that is renamed last, whose presence means that the whole output is there.
[[nodiscard]] std::filesystem::path main_file(const std::filesystem::path& output, Format format);

/// Every file that `write_grid` would write, the main one first, but for the layers of `png`.
[[nodiscard]] std::vector<std::filesystem::path> output_files(const std::filesystem::path& output,
                                                              Format format, Channels channels,
                                                              bool preview,
                                                              Mode mode = Mode::surface);

/// Removes the temporary files that killed processes left in the output's folder, as `write_grid`
/// does. Those of running processes stay. It never fails.
void remove_leftovers(const std::filesystem::path& output);

/// A shaded picture of the voxels as the bytes of a PNG file, with a slice for the volume modes.
[[nodiscard]] std::vector<std::uint8_t> render_preview(const Grid& grid, UpAxis up = UpAxis::y,
                                                       const Progress& progress = {});

/// The format that the extension names, in any letter case.
[[nodiscard]] std::optional<Format> format_of(const std::filesystem::path& output);

[[nodiscard]] std::vector<std::string_view> format_names();  ///< In the order of `Format`.
[[nodiscard]] std::string_view to_string(Format format);  ///< Also its extension, without the dot.
[[nodiscard]] Format parse_format(std::string_view name);
[[nodiscard]] MeshStyle parse_mesh_style(std::string_view name);
[[nodiscard]] VdbType parse_vdb_type(std::string_view name);
[[nodiscard]] std::string_view to_string(UpAxis up);
[[nodiscard]] UpAxis parse_up_axis(std::string_view name);

/// The version of the OpenVDB that the library was built with.
[[nodiscard]] std::string openvdb_version();

}  // namespace voxelize
