// Reads meshes and grids. docs/input-formats.md and docs/grids.md say what each format may hold.
#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <string_view>
#include <voxelize/grid.hpp>
#include <voxelize/mesh.hpp>

namespace VOXELIZE_EXPORT voxelize {

enum class LabelBy : std::uint8_t { file, object, material };

enum class RobotGeometry : std::uint8_t { visual, collision };

/// What is taken of a scene or a robot.
struct SceneOptions {
    /// Leaves out the objects and materials whose names match one of these, as a shell's `*` and
    /// `?` do.
    std::vector<std::string> exclude{};
    /// A URDF's, in radians or metres. The others are at 0.
    std::map<std::string, double> joints{};
    RobotGeometry geometry = RobotGeometry::visual;
};

struct ReadOptions {
    Channels channels{};                ///< Fills in `Mesh::appearance` what these need.
    std::optional<LabelBy> label_by{};  ///< Fills `Mesh::parts`.
    int threads = 0;                    ///< 0 is all that the process may use.
    Progress progress{};
    std::string format{};  ///< An extension such as "obj", for contents that leave it open.
    /// Gives the bytes of a buffer, material library or texture by the name that the mesh has for
    /// it, or nothing if there is none. It is used in place of the file system, on any one thread.
    std::function<std::optional<std::vector<std::byte>>(const std::string& name)> side_files{};
    /// Loads the alpha of a file that has cut-outs, for `Options::alpha_cutoff`. To cut by the
    /// alpha of glass and the like too, ask for that channel.
    bool cut_outs = true;
    SceneOptions scene{};
    /// How far triangles may lie from the curved faces of STEP, IGES and URDF, in millimetres. With
    /// 0, it is a tenth of a voxel at `resolution`.
    double tolerance = 0;
    /// Voxels along the model. If its textures are very large in all, they are shrunk to suit.
    double resolution = default_resolution;

    /// Sets those two for a run with these options.
    void fit_to(const Options& options);
};

/// Throws `InputError`, or `LimitError`, with the file's name and the line or byte.
[[nodiscard]] Mesh read_mesh(const std::filesystem::path& file, const ReadOptions& options = {});

/// The same for a file's contents. Without `side_files`, every file that they name is missing.
[[nodiscard]] Mesh read_mesh(std::span<const std::byte> contents, const ReadOptions& options = {});

struct GridReadOptions {
    /// Gives occupancy: the voxels of at least this value, or of distances those below it.
    std::optional<double> threshold{};
    int threads = 0;  ///< 0 is all that the process may use.
    Progress progress{};
};

/// A grid from a `vdb`, `npy`, `raw`, `npz`, `nrrd`, `nii`, `mha`, `binvox` or `vox` file, with its
/// sidecar and channel files. Throws `InputError`, or `LimitError`, with the file's name.
[[nodiscard]] Grid read_grid(const std::filesystem::path& file,
                             const GridReadOptions& options = {});

/// The placement of a NIfTI, NRRD or MetaImage file, a VDB file or a sidecar, for
/// `Options::placement`. Only the header is read. An image's grid is in LPS, as ITK has it. Throws
/// `InputError` with the name.
[[nodiscard]] Placement read_placement(const std::filesystem::path& file);

/// Whether the name ends as that of a readable format does, in any letter case.
[[nodiscard]] bool has_mesh_extension(const std::filesystem::path& file);

[[nodiscard]] LabelBy parse_label_by(std::string_view name);

}  // namespace voxelize
