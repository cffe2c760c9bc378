// A voxel beyond the band has the sign of the band's voxel next to it: along z, or if its line has
// none then along y, and else along x.
#include <algorithm>

#include "load/sparse.hpp"

namespace voxelize::loading {
namespace {

using Voxels = std::span<const BandVoxel>;

/// The first voxels, as far as they agree on `axis` and all before it.
Voxels first_group(Voxels voxels, std::size_t axis) {
    const auto is_other = [&](const BandVoxel& other) {
        return other.voxel[axis] != voxels[0].voxel[axis];
    };
    return {voxels.begin(), std::ranges::find_if(voxels, is_other)};
}

/// `region` holds the voxels, and is one voxel thick on the axes before `axis`.
void flood(Voxels voxels, std::size_t axis, const Box& region, float background,
           Canvas::Brush& brush) {
    Box gap = region;
    const auto fill_up_to = [&](std::int32_t end, float below, float above) {
        gap.end[axis] = end;
        // The voxel that is further from the surface is the surer.
        if (below + above < 0) brush.fill(gap, -background, false);
    };
    float last = 0;
    while (!voxels.empty()) {
        const Voxels group = first_group(voxels, axis);
        const std::int32_t at = group[0].voxel[axis];
        fill_up_to(at, last, group[0].distance);
        Box slice = region;
        slice.begin[axis] = at;
        gap.begin[axis] = slice.end[axis] = at + 1;
        if (axis < 2) flood(group, axis + 1, slice, background, brush);
        last = group[0].distance;
        voxels = voxels.subspan(group.size());
    }
    fill_up_to(region.end[axis], last, 0);
}

}  // namespace

void flood_signs(std::vector<BandVoxel> band, float background, Canvas& canvas) {
    std::ranges::sort(band, {}, &BandVoxel::voxel);
    Canvas::Brush brush(canvas);
    flood(band, 0, {{}, canvas.header().placement.dims}, background, brush);
}

}  // namespace voxelize::loading
