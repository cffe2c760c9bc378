// Operations on grids. tests/python holds them to scipy, Manifold and SimpleITK.
#include <voxelize/extract.hpp>
#include <voxelize/operations.hpp>

#include "support/backends.hpp"

using namespace voxelize;
using namespace voxelize::test;

namespace {

Grid boxed(Voxelizer& voxelizer, double low, double high, Mode mode = Mode::solid) {
    return voxelizer.run(box(low, high), unit_grid({40, 40, 40}, mode));
}

/// A hollow box with a spike, a blade and an island, in two labels.
Mesh workpiece() {
    Mesh mesh = joined(box({4.3, 5.1, 3.8}, {25.2, 27.7, 30.4}), turned_inward(box(9.5, 19.2)));
    const std::size_t body = mesh.triangle_count();
    mesh = joined(mesh, octahedron({28.1, 17.2, 21.3}, 7.7));
    mesh = joined(joined(mesh, box({8, 26, 12.1}, {20, 37, 12.3})), octahedron({35, 35, 35}, 2.2));
    mesh.parts = {std::vector<std::uint32_t>(body, 0), {"body", "rest"}};
    mesh.parts.triangle_parts.resize(mesh.triangle_count(), 1);
    for (std::size_t i = 0; i < 3 * mesh.indices.size(); ++i)
        mesh.appearance.corner_colors.push_back(static_cast<float>(i / 9 % 3 == i % 3));
    return mesh;
}

std::vector<Options> every_operation() {
    const Length two = Length::voxels(2);
    return {{.offset = two},
            {.offset = Length::voxels(-1.3)},
            {.offset = Length::voxels(14)},
            {.hollow = two},
            {.invert = true},
            {.close = two},
            {.open = two},
            {.smooth = Length::voxels(3)},
            {.fill_voids = true},
            {.keep = 1},
            {.voxel_size = 0.7},
            {.voxel_size = 2.3},
            {.mode = Mode::sdf},
            {.mode = Mode::surface},
            {.mode = Mode::fraction}};
}

}  // namespace

BACKEND_TEST("booleans of boxes count as arithmetic does") {
    const Grid a = boxed(voxelizer, 2, 22);
    const Grid b = boxed(voxelizer, 12, 37, Mode::sdf);
    const auto count = [&](Boolean operation, Length clearance = {}) {
        return combine(a, operation, b, {clearance}, &voxelizer).voxel_count();
    };
    CHECK(count(Boolean::unite) == 8000 + 15625 - 1000);
    CHECK(count(Boolean::subtract) == 8000 - 1000);
    CHECK(count(Boolean::intersect) == 1000);
    CHECK(count(Boolean::subtract, Length::voxels(1)) == 8000 - 1000 - 300);
    CHECK((a - a).voxel_count() == 0);
}

BACKEND_TEST("a hollow box has one void and one piece") {
    const Grid wall = process(boxed(voxelizer, 4, 34), {.hollow = Length::voxels(3)}, &voxelizer);
    CHECK(wall.voxel_count() == 30 * 30 * 30 - 24 * 24 * 24);
    CHECK(process(wall, {.fill_voids = true}, &voxelizer).voxel_count() == 30 * 30 * 30);
    const Grid air = process(wall, {.invert = true}, &voxelizer);
    CHECK(components(air, {}, &voxelizer).label_names().size() == 2);
    CHECK(process(air, {.keep = 1}, &voxelizer).voxel_count() == 40 * 40 * 40 - 30 * 30 * 30);
}

GPU_TEST("operations give the CPU's bits, on host and device grids") {
    Voxelizer& gpu = voxelizer_on("cuda");
    for (const Mode mode : {Mode::solid, Mode::fraction, Mode::sdf}) {
        Options options = unit_grid({40, 41, 42}, mode);
        const DeviceGrid other = run_on_device(gpu, octahedron({14.4, 22.1, 27.5}, 11), options);
        options.channels.label = true;
        options.channels.color = mode != Mode::fraction;
        const DeviceGrid there = run_on_device(gpu, workpiece(), options);
        const Grid here = there.download();
        int number = 0;
        for (const Options& operation : every_operation()) {
            INFO(to_string(mode), " ", number++);
            const Grid expected = process(here, operation);
            CHECK(identical(process(there, operation, &gpu).download(), expected));
            CHECK(identical(process(here, operation, &gpu), expected));
        }
        for (const Boolean operation : {Boolean::unite, Boolean::subtract, Boolean::intersect}) {
            CHECK(
                identical(combine(there, operation, other, {Length::voxels(0.6)}, &gpu).download(),
                          combine(here, operation, other.download(), {Length::voxels(0.6)})));
        }
        CHECK(identical(components(there).download(), components(here)));
    }
}

GPU_TEST("finished meshes are the CPU's") {
    Voxelizer& gpu = voxelizer_on("cuda");
    for (const Mode mode : {Mode::solid, Mode::sdf}) {
        for (const bool has_labels : {false, true}) {
            Options options = unit_grid({40, 41, 42}, mode);
            options.channels = {.color = true, .label = has_labels};
            const DeviceGrid grid = run_on_device(gpu, workpiece(), options);
            for (const ExtractOptions& how :
                 {ExtractOptions{MeshStyle::smooth}, ExtractOptions{MeshStyle::blocks},
                  ExtractOptions{.style = MeshStyle::smooth, .simplify = {.faces = 2000}}}) {
                const Mesh expected = extract_mesh(grid.download(), how);
                const Mesh mesh = extract_mesh(gpu, grid, how).download();
                CHECK(mesh.positions == expected.positions);
                CHECK(mesh.indices == expected.indices);
                CHECK(mesh.appearance.corner_colors == expected.appearance.corner_colors);
            }
        }
    }
}
