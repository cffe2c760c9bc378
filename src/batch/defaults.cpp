#include "batch/defaults.hpp"

#include <algorithm>

#include "grid/placement.hpp"
#include "write/formats.hpp"

namespace voxelize::batch {
namespace {

bool may_add_channels(const BatchOptions& options) {
    return options.adds_channels && !options.voxels.channels.any();
}

Mode default_mode(Format format, const BatchOptions& options) {
    if (options.samples.any()) return Mode::sdf;
    if (writing::row_of(format, options.mesh).has(writing::trait::mesh))
        return style_of(options) == MeshStyle::smooth ? Mode::sdf : Mode::filled;
    return is_segmentation(format, options) || !options.operands.empty()
               ? Mode::solid
               : settled_mode(options.voxels);
}

}  // namespace

Format usual_format(const BatchOptions& options) {
    return options.samples.any() || options.voxels.channels.dual ? Format::npz : Format::vdb;
}

Options options_for(const Job& job, const BatchOptions& options) {
    Options voxels = options.voxels;
    if (!voxels.mode.is_given) voxels.mode = default_mode(job.format, options);
    voxels.channels.label |= job.format == Format::seg_nrrd || labels_unasked(job.format, options);
    // A placement takes over from these, but advice still names the one that gave it.
    if (options.like.empty() && !voxels.placement && !voxels.voxel_size)
        voxels.resolution = resolution_of(voxels);
    if (job.placement) voxels.placement = job.placement;
    return voxels;
}

std::optional<MeshStyle> style_of(const BatchOptions& options) {
    const bool may_move =
        options.simplify.faces != 0 || options.simplify.tolerance.value_or(0).value > 0;
    return !options.mesh && may_move ? MeshStyle::smooth : options.mesh;
}

bool is_segmentation(Format format, const BatchOptions& options) {
    const bool is_image = format == Format::nrrd || format == Format::nii ||
                          format == Format::nii_gz || format == Format::mha;
    return format == Format::seg_nrrd ||
           (is_image && (!options.like.empty() || options.voxels.placement));
}

bool labels_unasked(Format format, const BatchOptions& options) {
    return options.merge && may_add_channels(options) && is_segmentation(format, options) &&
           !has_values(options.voxels.mode);
}

bool colors_unasked(Format format, const BatchOptions& options) {
    return may_add_channels(options) &&
           (format == Format::vox || format == Format::glb || format == Format::three_mf);
}

bool has_colors(const Appearance& appearance) {
    const auto is_colored = [&](std::int32_t index) {
        return index >= 0 && (appearance.materials[index].texture >= 0 ||
                              appearance.materials[index].color != Material{}.color);
    };
    return std::ranges::any_of(appearance.corner_colors, [](float light) { return light != 1; }) ||
           std::ranges::any_of(appearance.triangle_materials, is_colored);
}

}  // namespace voxelize::batch
