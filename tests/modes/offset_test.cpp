// Offsets, walls and inverting.
#include <algorithm>
#include <cfloat>
#include <cmath>

#include "grid/grid_data.hpp"
#include "modes/reference.hpp"
#include "support/backends.hpp"
#include "support/random_meshes.hpp"

using namespace voxelize;
using namespace voxelize::test;

namespace {

Options sixteen(Mode mode, Length offset = {}, Length hollow = {}) {
    Options options = unit_grid({16, 16, 16}, mode);
    options.offset = offset;
    options.hollow = hollow;
    return options;
}

Mesh sheet(double z) {
    return joined(triangle({0, 0, z}, {16, 0, z}, {16, 16, z}),
                  triangle({0, 0, z}, {16, 16, z}, {0, 16, z}));
}

}  // namespace

BACKEND_TEST("an offset moves the surface, and a wall is left inside it") {
    const auto count = [&](const Mesh& mesh, const Options& options) {
        return voxelizer.run(mesh, options).voxel_count();
    };
    CHECK(count(box(4, 12), sixteen(Mode::solid, 2)) == 1600);
    CHECK(count(box(4, 12), sixteen(Mode::solid, Length::voxels(-2))) == 64);
    CHECK(count(sheet(8), sixteen(Mode::solid, 1)) == 512);
    CHECK(count(box(2, 14), sixteen(Mode::solid, 0, 2)) == 12 * 12 * 12 - 8 * 8 * 8);
    CHECK(count(box(2, 14), sixteen(Mode::solid, -1, 2)) == 10 * 10 * 10 - 6 * 6 * 6);
    // Of the centres on both faces of a slab, those on one side count.
    CHECK(count(sheet(8), sixteen(Mode::solid, 0.5)) == 256);
    CHECK(count(box({-9, -9, 2}, {30, 30, 14}), sixteen(Mode::solid, -1.5)) == 9 * 256);
    // `filled` adds the voxels that either surface passes through.
    CHECK(count(sheet(8), sixteen(Mode::filled, 0.25)) == 512);
    CHECK(count(box(2, 14), sixteen(Mode::filled, -1.75)) == 10 * 10 * 10);
    CHECK(count(box(1.75, 14.25), sixteen(Mode::filled, 0, 1.5)) == 14 * 14 * 14 - 8 * 8 * 8);
}

BACKEND_TEST("sdf follows the moved surface, with its whole band") {
    const Grid grown = voxelizer.run(box(6, 10), sixteen(Mode::sdf, 4));
    CHECK(grown.at({0, 8, 8}) == Voxel{.set = true, .value = 1.5F});
    CHECK(grown.at({4, 8, 8}) == Voxel{.set = true, .value = -2.5F});
    CHECK(grown.at({5, 8, 8}) == Voxel{.value = -3});
    const Grid hollow = voxelizer.run(box(1, 15), sixteen(Mode::sdf, 0, 2));
    const std::array<float, 8> across{0.5, -0.5, -0.5, 0.5, 1.5, 2.5, 3, 3};
    for (int x = 0; x < 8; ++x) CHECK(hollow.at({x, 8, 8}).value == across.at(x));
}

BACKEND_TEST("offsets agree with distances to every triangle") {
    for (unsigned seed = 0; seed < seeds(10); ++seed) {
        RandomMeshes random(seed);
        const Index3 dims = random.dims(30, 50);
        const Mesh mesh = random.blob({18, 20, seed % 2 == 0 ? 19.0 : 2.0}, 14, 1);
        Options options = unit_grid(dims, Mode::solid);
        const std::vector<std::uint8_t> solid = occupancy(voxelizer.run(mesh, options));
        const double offset = random.real(-4, 12);
        const double wall = seed % 3 == 0 ? random.real(1, 6) : 0;
        options.offset = offset;
        options.hollow = wall;
        const std::vector<std::uint8_t> set = occupancy(voxelizer.run(mesh, options));
        options.mode = Mode::sdf;
        const std::vector<float> found = values(voxelizer.run(mesh, options));
        for_each_voxel(dims, [&](const Index3& voxel) {
            const std::size_t i = offset_of(voxel, dims);
            const double moved =
                reference::distance(mesh, reference::centre(voxel)) * (solid[i] != 0 ? -1 : 1) -
                offset;
            const double wanted = wall != 0 ? std::max(moved, -moved - wall) : moved;
            INFO("seed " << seed << ", voxel " << i);
            REQUIRE(std::abs(found[i] - std::clamp(wanted, -3.0, 3.0)) < 0.01);
            REQUIRE((set[i] != 0) == (found[i] < 0));
        });
    }
}

BACKEND_TEST("sdf has the sign of solid at centres that lie on the moved surface") {
    // Its normal is (3, 4, 0) / 5, so the distances to it are whole tenths.
    const Mesh slope = triangle({-32, 36, -40}, {48, -24, -40}, {8, 6, 90});
    for (const Mesh& mesh : {box(4, 12), box(3.5, 12.5), sheet(8), slope}) {
        for (const auto& [offset, wall] :
             {std::pair{0.5, 0.0}, {1.0, 0.0}, {-1.5, 0.0}, {0.0, 1.5}, {1.5, 2.0}, {0.7, 0.0}}) {
            INFO("offset " << offset << ", wall " << wall);
            const std::vector<float> found =
                values(voxelizer.run(mesh, sixteen(Mode::sdf, offset, wall)));
            CHECK(std::ranges::equal(
                occupancy(voxelizer.run(mesh, sixteen(Mode::solid, offset, wall))), found,
                [](int is_set, float value) { return (is_set != 0) == (value < 0); }));
        }
    }
}

BACKEND_TEST("a fitted grid makes room for an offset") {
    for (const Length offset : {Length(0.25), Length::voxels(4)}) {
        const Grid grid =
            voxelizer.run(box(0, 1), {.resolution = 24, .mode = Mode::solid, .offset = offset});
        CHECK(grid.origin() == Vec3{-0.25, -0.25, -0.25});
        CHECK(grid.voxel_size()[0] == 0.0625);
    }
    const Options sized{.voxel_size = 0.5, .mode = Mode::sdf, .offset = Length::voxels(2)};
    CHECK(voxelizer.run(box(0, 1), sized).dims() == Index3{12, 12, 12});
}

BACKEND_TEST("inverting swaps inside and outside in every volume mode") {
    Options options = sixteen(Mode::solid);
    options.invert = true;
    CHECK(voxelizer.run(box(2, 14), options).voxel_count() == 16 * 16 * 16 - 12 * 12 * 12);

    const Index3 dims{37, 45, 70};
    const Mesh mesh = RandomMeshes(3).blob({18, 20, 30}, 15, 2);
    for (const Mode mode : {Mode::solid, Mode::filled, Mode::enclosed, Mode::sdf, Mode::fraction}) {
        INFO(to_string(mode));
        options = unit_grid(dims, mode);
        std::vector<float> wanted = values(voxelizer.run(mesh, options));
        for (float& value : wanted) value = mode == Mode::sdf ? -value : 1 - value;
        options.invert = true;
        const Grid grid = voxelizer.run(mesh, options);
        CHECK(std::ranges::equal(values(grid), wanted,
                                 [](float a, float b) { return std::abs(a - b) <= FLT_MIN; }));
        CHECK(grid.voxel_count() ==
              static_cast<std::uint64_t>(std::ranges::count(occupancy(grid), 1)));
    }
}

BACKEND_TEST("an inverted grid stays sparse") {
    Options options = unit_grid({512, 512, 512}, Mode::solid);
    options.invert = true;
    const Grid grid = voxelizer.run(box(100, 104), options);
    CHECK(grid.voxel_count() == 512 * 512 * 512 - 64);
    CHECK(grid.bricks().size() == 1);
}

BACKEND_TEST("crops and tiles of a reshaped union have the same bits") {
    RandomMeshes random(5);
    const Mesh mesh = joined(random.blob({30, 34, 30}, 22, 2), random.blob({52, 44, 40}, 20, 2));
    Voxelizer tiled({.device = voxelizer.device(), .max_memory = 2 << 20});
    for (const Mode mode : {Mode::solid, Mode::filled, Mode::sdf}) {
        INFO(to_string(mode));
        Options options = unit_grid({90, 80, 75}, mode);
        options.offset = 1.7;
        options.hollow = 9;
        options.invert = mode == Mode::filled;
        const Grid whole = voxelizer.run(mesh, options);
        CHECK(identical(whole, tiled.run(mesh, options)));
        CHECK(identical(whole, voxelizer_on("cpu").run(mesh, options)));

        options.placement = {{37, 29, 33}, {1, 1, 1}, {20, 21, 22}};
        std::vector<float> part(std::size_t{20} * 21 * 22);
        copy_elements(whole, FieldId::values, {{37, 29, 33}, {57, 50, 55}}, part, Order::z_fastest);
        CHECK(values(voxelizer.run(mesh, options)) == part);
    }
}

BACKEND_TEST("an offset's voxels take the channels of the nearest triangle") {
    Mesh mesh = joined(box({12, 12, 12}, {16, 16, 16}), box({44, 12, 12}, {48, 16, 16}));
    mesh.parts = {std::vector<std::uint32_t>(24, 0), {"first", "second"}};
    std::fill_n(mesh.parts.triangle_parts.begin() + 12, 12, 1);
    for (const Mode mode : {Mode::solid, Mode::sdf}) {
        Options options = unit_grid({64, 32, 32}, mode);
        options.offset = 10;
        options.channels = {.normal = true, .label = true};
        const Grid grid = voxelizer.run(mesh, options);
        CHECK(grid.at({57, 14, 13}).label == 2);
        CHECK(grid.at({57, 14, 13}).normal == Normal{1, 0, 0});
        CHECK(grid.at({2, 14, 13}).label == 1);
    }
}
