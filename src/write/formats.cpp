#include "write/formats.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cctype>

#include "base/names.hpp"
#include "grid/placement.hpp"
#include "modes/extract.hpp"
#include "platform/host_memory.hpp"
#include "write/dense.hpp"

namespace voxelize::writing {

// The writers, of which this table is the only caller.
void write_vdb(WriteTask& task);
void write_raw(WriteTask& task);
void write_npy(WriteTask& task);
void write_nrrd(WriteTask& task);
void write_vti(WriteTask& task);
void write_binvox(WriteTask& task);
void write_vox(WriteTask& task);
void write_nvdb(WriteTask& task);
void write_ply(WriteTask& task);
void write_obj(WriteTask& task);
void write_png(WriteTask& task);
void write_nii(WriteTask& task);
void write_nii_gz(WriteTask& task);
void write_seg_nrrd(WriteTask& task);
void write_stl(WriteTask& task);
void write_glb(WriteTask& task);
void write_npz(WriteTask& task);
void write_3mf(WriteTask& task);
void write_mha(WriteTask& task);
void write_obj_mesh(WriteTask& task);
void write_ply_mesh(WriteTask& task);

}  // namespace voxelize::writing

namespace voxelize {
namespace fs = std::filesystem;
using namespace writing;
namespace {

constexpr std::uint64_t best_deflate_ratio = 1032;

std::uint64_t plain_size(const Index3& dims, std::uint64_t bytes_per_voxel) {
    return Box{{}, dims}.volume() * bytes_per_voxel;
}

std::uint64_t deflated_size(const Index3& dims, std::uint64_t bytes_per_voxel) {
    return plain_size(dims, bytes_per_voxel) / best_deflate_ratio;
}

/// Two bytes for a run of at most 255, over the whole cube.
std::uint64_t binvox_size(const Index3& dims, std::uint64_t /*bytes_per_voxel*/) {
    const std::int32_t side = std::ranges::max(dims);
    return plain_size({side, side, side}, 2) / 255;
}

constexpr Channels all_channels = every_channel();
constexpr Channels paint{.color = true, .label = true};

constexpr Channels without(Channels held, bool Channels::*flag) {
    held.*flag = false;
    return held;
}

constexpr Channels vdb_channels = without(all_channels, &Channels::dual);
constexpr Channels nifti_channels = without(vdb_channels, &Channels::normal);

using namespace trait;
constexpr unsigned label_image = turned | channel_files | labels_first;

// In the order of `Format`.
constexpr auto formats = std::to_array<FormatRow>({
    {"vdb", write_vdb, Holds::distances, vdb_channels, nullptr, turned},
    {"raw", write_raw, Holds::distances, all_channels, plain_size,
     turned | sidecar | channel_files},
    {"npy", write_npy, Holds::distances, all_channels, plain_size,
     turned | sidecar | channel_files},
    {"nrrd", write_nrrd, Holds::distances, all_channels, deflated_size, turned | channel_files},
    {"vti", write_vti, Holds::distances, all_channels, deflated_size, turned},
    {"binvox", write_binvox, Holds::occupancy, {}, binvox_size, sidecar},
    {"vox", write_vox, Holds::occupancy, paint},
    {"nvdb", write_nvdb, Holds::distances, vdb_channels, nullptr, turned},
    {"ply", write_ply, Holds::distances, all_channels, nullptr, turned},
    {"obj", write_obj, Holds::occupancy, {}},
    {"png", write_png, Holds::fractions, paint, deflated_size, turned | sidecar},
    {"nii", write_nii, Holds::distances, nifti_channels, plain_size, label_image},
    {"nii.gz", write_nii_gz, Holds::distances, nifti_channels, deflated_size, label_image},
    {"seg.nrrd", write_seg_nrrd, Holds::distances, all_channels, deflated_size, label_image},
    {"stl", write_stl, Holds::distances, {.label = true}, nullptr, turned | mesh},
    {"glb", write_glb, Holds::distances, paint, nullptr, turned | mesh},
    {"npz", write_npz, Holds::distances, all_channels, nullptr, turned | sidecar},
    {"3mf", write_3mf, Holds::distances, paint, nullptr, turned | mesh},
    {"mha", write_mha, Holds::distances, all_channels, deflated_size, label_image},
});

constexpr auto mesh_forms = std::to_array<FormatRow>({
    {"obj", write_obj_mesh, Holds::distances, paint, nullptr, turned | mesh},
    {"ply", write_ply_mesh, Holds::distances, paint, nullptr, turned | mesh},
});

template <class Accept>
std::vector<std::string_view> names_where(Accept accept) {
    std::vector<std::string_view> names;
    for (const FormatRow& row : formats) {
        if (accept(row)) names.push_back(row.name);
    }
    return names;
}

template <class Accept>
void require_support(const FormatRow& row, const std::string& what, Accept accept) {
    if (accept(row)) return;
    const auto other_form = std::ranges::find(mesh_forms, row.name, &FormatRow::name);
    const bool has_other = other_form != mesh_forms.end();
    throw OptionError(fmt::format("{}{} cannot hold {}; {}use one of: {}", row.name,
                                  has_other && row.has(mesh) ? " with `mesh`" : "", what,
                                  has_other && accept(*other_form) ? "add `mesh=smooth`, or " : "",
                                  fmt::join(names_where(accept), ", ")));
}

bool has_cubic_voxels(const Options& options) {
    Vec3 sides{1, 1, 1};
    if (options.placement) {
        sides = options.placement->voxel_size;
    } else if (options.bounds) {
        check_options(options);
        sides = place_in_bounds(*options.bounds, options).voxel_size;
    } else if (options.voxel_size) {
        sides = options.voxel_size->sides;
    }
    return std::ranges::max(sides) <= std::ranges::min(sides) * (1 + 1e-9);
}

std::string lower_case_extension(const fs::path& file) {
    std::string extension = file.extension();
    for (char& letter : extension) letter = static_cast<char>(std::tolower(letter & 0xFF));
    return extension.erase(0, 1);
}

/// The longest side of the largest grid of the same proportions that fits, or 0.
template <class Fits>
std::int32_t longest_side_that_fits(const Index3& dims, Fits fits) {
    const std::int32_t longest = std::ranges::max(dims);
    std::int32_t side = 0;
    for (std::int32_t step = max_voxels_per_axis; step > 0; step /= 2) {
        Index3 scaled = dims;
        for (std::int32_t& n : scaled) {
            n = static_cast<std::int32_t>(divide_up(std::int64_t{n} * (side + step), longest));
        }
        if (side + step < longest && fits(scaled)) side += step;
    }
    return side;
}

}  // namespace

const FormatRow& writing::row_of(Format format, std::optional<MeshStyle> mesh) {
    const FormatRow& row = formats.at(static_cast<std::size_t>(format));
    const auto other_form = std::ranges::find(mesh_forms, row.name, &FormatRow::name);
    return mesh && other_form != mesh_forms.end() ? *other_form : row;
}

void writing::check_simplification(Format format, std::optional<MeshStyle> mesh,
                                   const Simplification& simplify) {
    voxelize::check_simplification(simplify);
    if ((simplify.tolerance || simplify.faces != 0) && !row_of(format, mesh).has(trait::mesh))
        throw OptionError(
            fmt::format("`tolerance` and `faces` are for a closed mesh, and this {} is none",
                        to_string(format)));
}

Format writing::format_to_write(const fs::path& output, std::optional<Format> asked, Format usual) {
    if (!asked) asked = format_of(output);
    if (asked || !output.has_extension()) return asked.value_or(usual);
    throw OptionError(
        fmt::format("{}: no format has this extension; use one of: {}; or give `format`",
                    output.native(), fmt::join(format_names(), ", ")));
}

void check_format(Format format, const Options& options, std::optional<MeshStyle> mesh) {
    const FormatRow& row = row_of(format, mesh);
    if (mesh && !row.has(trait::mesh))
        throw OptionError(
            fmt::format("`mesh` needs `format` stl, 3mf, glb, obj or ply, not {}", row.name));
    const Holds needed = needed_for(kind_of(options.mode));
    require_support(row, fmt::format("the values of `mode={}`", to_string(options.mode)),
                    [needed](const FormatRow& other) { return other.holds >= needed; });
    for (const DenseArray& array : dense_arrays(kind_of(options.mode), options.channels)) {
        if (array.flag == nullptr) continue;
        require_support(row, fmt::format("the {} channel", array.name),
                        [&](const FormatRow& other) { return other.channels.*array.flag; });
    }
    if (options.placement && options.placement->is_turned()) {
        require_support(row, "a turned or mirrored grid",
                        [](const FormatRow& other) { return other.has(turned); });
    }
    if (format == Format::vox && options.channels == paint) {
        throw OptionError("vox has one palette; ask for the color or the label channel, not both");
    }
    if (format == Format::binvox && !has_cubic_voxels(options)) {
        throw OptionError(
            "binvox needs cubic voxels; give one number to `voxel_size` or `resolution`");
    }
}

void check_output_fits(const fs::path& output, Format format, const Placement& placement,
                       const Options& options) {
    const FormatRow& row = row_of(format);
    if (row.name.starts_with("nii") && std::ranges::max(placement.dims) > INT16_MAX) {
        throw LimitError(fmt::format("{}: NIfTI holds 32,767 voxels a side; use `format=nrrd`",
                                     output.native()));
    }
    if (row.size_floor == nullptr) return;
    std::uint64_t bytes_per_voxel = 0;
    for (const DenseArray& array : dense_arrays(kind_of(options.mode), options.channels)) {
        bytes_per_voxel += array.bytes();
    }
    const Index3& dims = placement.dims;
    const std::uint64_t space = free_disk_space(output);
    const auto fits = [&](const Index3& n) { return row.size_floor(n, bytes_per_voxel) <= space; };
    if (fits(dims)) return;
    const std::int32_t side = longest_side_that_fits(dims, fits);
    const bool exact = row.size_floor == plain_size;
    throw LimitError(fmt::format(
        "{}: {} x {} x {} voxels as {} need {}{}, but the disk has {} free; {}", output.native(),
        dims[0], dims[1], dims[2], row.name, exact ? "" : "at least ",
        format_bytes(row.size_floor(dims, bytes_per_voxel)), format_bytes(space),
        side == 0 ? "free some space"
                  : fmt::format("{}`resolution={}` would fit, or use `format=vdb`, which is sparse",
                                exact ? "" : "at most ", side)));
}

std::optional<Format> format_of(const fs::path& output) {
    const std::string last = lower_case_extension(output);
    for (const std::string& name : {lower_case_extension(output.stem()) + '.' + last, last}) {
        const auto row = std::ranges::find(formats, name, &FormatRow::name);
        if (row != formats.end()) return static_cast<Format>(row - formats.begin());
    }
    return std::nullopt;
}

std::string_view to_string(Format format) { return row_of(format).name; }

std::vector<std::string_view> format_names() { return names_of(formats); }

Format parse_format(std::string_view name) {
    return parse_name<Format>("format", format_names(), name);
}

MeshStyle parse_mesh_style(std::string_view name) {
    constexpr std::array<std::string_view, 2> names{"smooth", "blocks"};
    return parse_name<MeshStyle>("mesh style", names, name);
}

VdbType parse_vdb_type(std::string_view name) {
    constexpr std::array<std::string_view, 2> names{"float", "bool"};
    return parse_name<VdbType>("VDB type", names, name);
}

std::string_view to_string(UpAxis up) { return up == UpAxis::z ? "z" : "y"; }

UpAxis parse_up_axis(std::string_view name) {
    constexpr std::array<std::string_view, 2> names{"y", "z"};
    return parse_name<UpAxis>("up axis", names, name);
}

}  // namespace voxelize
