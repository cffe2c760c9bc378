#include "sample_grids.hpp"

#include <cmath>
#include <random>
#include <voxelize/voxelizer.hpp>

#include "grid/grid_data.hpp"
#include "support/meshes.hpp"

namespace voxelize::test {

Grid two_parts(Mode mode) {
    Mesh mesh = joined(box({11.1, -19, 35}, {60, 0, 50}), octahedron({20, -15, 32}, 2.3));
    mesh.parts = {std::vector<std::uint32_t>(mesh.triangle_count(), 1), {"box", "gem"}};
    std::fill_n(mesh.parts.triangle_parts.begin(), 12, 0);
    mesh.appearance.triangle_materials.assign(mesh.parts.triangle_parts.begin(),
                                              mesh.parts.triangle_parts.end());
    mesh.appearance.materials = {{.color = {1, 0.5F, 0}}, {.color = {0, 0.002F, 0.2F}}};
    return Voxelizer({.device = "cpu"})
        .run(mesh, {.mode = mode,
                    .channels = {is_surface(mode), true, true, true},
                    .placement = Placement{{10, -20, 30}, {0.25, 0.25, 0.25}, {141, 43, 61}}});
}

Grid full_grid(Mode mode, const Index3& dims, std::int32_t x_of_second_part) {
    auto data = std::make_shared<GridData>();
    data->placement = {{0, 0, 0}, {1, 1, 1}, dims};
    data->mode = mode;
    data->channels.label = true;
    data->label_names = {"first", "second"};
    data->background = mode == Mode::sdf ? 3 : 0;
    data->voxel_count = mode == Mode::sdf ? 0 : Box{{}, dims}.volume();
    for (std::int32_t x = 0; x < dims[0]; x += 8) {
        for (std::int32_t y = 0; y < dims[1]; y += 8) {
            const Index3 end{std::min(x + 8, dims[0]), std::min(y + 8, dims[1]), dims[2]};
            data->full_boxes.push_back(
                {{{x, y, 0}, end}, std::uint16_t(x < x_of_second_part ? 1 : 2)});
        }
    }
    count_labels(*data);
    return Grid(data);
}

std::vector<Index3> probes(const Grid& grid) {
    std::mt19937 random(1);
    std::vector<Index3> voxels(30'000);
    for (Index3& voxel : voxels) {
        for (std::size_t axis = 0; axis < 3; ++axis) {
            voxel[axis] = std::uniform_int_distribution(-2, grid.dims()[axis] + 8)(random);
        }
    }
    return voxels;
}

Normal in_linear_light(const Color& color) {
    const auto linear = [](float c) {
        return c < 10.3F ? c / 3294.6F : std::pow((c + 14.025F) / 269.025F, 2.4F);
    };
    return {linear(color[0]), linear(color[1]), linear(color[2])};
}

}  // namespace voxelize::test
