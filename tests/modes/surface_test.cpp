#include <algorithm>

#include "grid/grid_data.hpp"
#include "modes/reference.hpp"
#include "support/backends.hpp"
#include "support/random_meshes.hpp"

using namespace voxelize;
using namespace voxelize::test;

namespace {

constexpr std::array surface_modes{Mode::surface, Mode::conservative, Mode::thin};

/// The count on the 8x8x8 grid, which must be the same at survey coordinates.
std::uint64_t count_on_eight(Voxelizer& voxelizer, const Mesh& mesh, Mode mode = Mode::surface) {
    constexpr double far = 5'000'000.125;
    const Grid near = voxelizer.run(mesh, eight(mode));
    const Options there{.resolution = 8,
                        .bounds = Bounds{{far, far, far}, {far + 8, far + 8, far + 8}},
                        .mode = mode};
    CHECK(occupancy(voxelizer.run(moved(mesh, {far, far, far}), there)) == occupancy(near));
    CHECK(near.triangles_processed() == mesh.triangle_count());
    return near.voxel_count();
}

void require_reference(Voxelizer& voxelizer, const Mesh& mesh, const Index3& dims, Mode mode) {
    Options options = unit_grid(dims, mode);
    options.channels.count = true;
    const Grid grid = voxelizer.run(mesh, options);
    std::vector<std::uint32_t> counts(grid.box().volume());
    copy_elements(grid, FieldId::count, grid.box(), counts, Order::z_fastest);
    REQUIRE(counts == reference::surface_counts(mesh, dims, mode));
    const std::size_t set =
        counts.size() - static_cast<std::size_t>(std::ranges::count(counts, 0U));
    REQUIRE(grid.voxel_count() == set);
    // With no channel, a grid this small is done in one pass.
    const Grid plain = voxelizer.run(mesh, unit_grid(dims, mode));
    REQUIRE(occupancy(plain) == occupancy(grid));
    REQUIRE(plain.voxel_count() == set);
}

}  // namespace

BACKEND_TEST("faces on voxel boundaries neither vanish nor double") {
    for (const Mode mode : surface_modes) CHECK(count_on_eight(voxelizer, box(0, 8), mode) == 296);
    CHECK(count_on_eight(voxelizer, box(2, 6), Mode::surface) == 56);
    CHECK(count_on_eight(voxelizer, box(2, 6), Mode::thin) == 56);
    CHECK(count_on_eight(voxelizer, box(2, 6), Mode::conservative) == 208);
}

BACKEND_TEST("decimal sizes add no layer") {
    const Grid grid = voxelizer.run(box(0, 0.3), {.voxel_size = 0.1});
    CHECK(grid.dims() == Index3{3, 3, 3});
    CHECK(grid.voxel_count() == 26);
}

BACKEND_TEST("a large triangle's interior is set") {
    CHECK(count_on_eight(voxelizer, triangle({.25, .25, .5}, {7.5, .25, .5}, {.25, 7.5, .5})) ==
          36);
}

BACKEND_TEST("a flat mesh is one layer") {
    const Mesh square = joined(triangle({0, 0, 0}, {1, 0, 0}, {1, 1, 0}),
                               triangle({0, 0, 0}, {1, 1, 0}, {0, 1, 0}));
    const Grid grid = voxelizer.run(square, {.resolution = 8});
    REQUIRE(grid.voxel_count() == 64);
    std::vector<Index3> set(64);
    grid.copy_coordinates(set);
    CHECK(std::ranges::all_of(set, [](const Index3& voxel) { return voxel[2] == 3; }));
}

BACKEND_TEST("indices do not wrap, up to the largest grid") {
    for (const int n : {2048, 65'536}) {
        for (const Mode mode : {Mode::surface, Mode::solid, Mode::enclosed}) {
            const Grid grid =
                voxelizer.run(joined(box(0, 1), box(n - 1, n)), {.resolution = n, .mode = mode});
            CHECK(grid.voxel_count() == 2);
            CHECK(grid.at({0, 0, 0}).set);
            CHECK(grid.at({n - 1, n - 1, n - 1}).set);
        }
    }
}

BACKEND_TEST("a diagonal wire across a large grid sets one voxel a step") {
    CHECK(voxelizer.run(triangle({0, 0, 0}, {1, 1, 1}, {1, 1, 1}), {.resolution = 16'384})
              .voxel_count() == 16'384);
}

BACKEND_TEST("a tile leaves no marks for the next, in any mode") {
    // Unit cubes that are far apart on every axis, so that each tile is large and nearly empty.
    Mesh cubes;
    RandomMeshes random(5);
    std::vector<Index3> corners;
    for (int x = 0; x < 9000; x += 30) {
        const Index3 at =
            corners.emplace_back(Index3{x, random.whole(0, 8999), random.whole(0, 8999)});
        append_mesh(cubes, moved(box(0, 1), {1.0 * at[0], 1.0 * at[1], 1.0 * at[2]}));
    }
    for (const Mode mode : {Mode::surface, Mode::solid}) {
        const Grid grid = voxelizer.run(cubes, unit_grid({9000, 9000, 9000}, mode));
        std::vector<Index3> set(grid.voxel_count());
        grid.copy_coordinates(set);
        CHECK(set == corners);
    }
}

BACKEND_TEST("a normalized mesh is not rescaled") {
    const Grid grid = voxelizer.run(
        box(-.25, .25), {.resolution = 64, .bounds = Bounds{{-.5, -.5, -.5}, {.5, .5, .5}}});
    CHECK(grid.voxel_count() == 32 * 32 * 32 - 30 * 30 * 30);
    CHECK(grid.at({16, 16, 16}).set);
    CHECK(grid.at({47, 47, 47}).set);
}

BACKEND_TEST("geometry outside the bounds sets nothing") {
    CHECK(count_on_eight(voxelizer, box(-4, 12)) == 0);
    CHECK(has_warning(voxelizer.run(box(-4, 12), eight()), "empty_result", "`bounds`"));
    CHECK(count_on_eight(voxelizer, box({8, 0, 0}, {12, 8, 8})) == 0);
    CHECK(has_warning(voxelizer.run(box(20, 30), eight()), "empty_result", "outside"));
}

BACKEND_TEST("axes are not swapped") {
    const Grid grid = voxelizer.run(box({1, 2, 3}, {2, 3, 4}), unit_grid({4, 5, 6}, Mode::surface));
    CHECK(grid.voxel_count() == 1);
    std::vector<std::uint8_t> dense(120);
    grid.copy_occupancy(grid.box(), dense, Order::x_fastest);
    CHECK(dense[1 + 4 * (2 + 5 * 3)] == 1);
    grid.copy_occupancy(grid.box(), dense, Order::z_fastest);
    CHECK(dense[3 + 6 * (2 + 5 * 1)] == 1);
}

BACKEND_TEST("threads lose no counts, and take every triangle once") {
    Options options = eight();
    options.channels.count = true;
    for (const std::uint32_t copies : {1, 511, 513, 69'664, 100'000}) {
        Mesh mesh = triangle({3.2, 4.2, 5.2}, {3.3, 4.2, 5.2}, {3.2, 4.3, 5.3});
        for (std::uint32_t i = 1; i < copies; ++i)
            mesh.indices.insert(mesh.indices.end(), {0, 1, 2});
        const Grid grid = voxelizer.run(mesh, options);
        CHECK(grid.triangles_processed() == copies);
        CHECK(grid.voxel_count() == 1);
        CHECK(grid.at({3, 4, 5}).count == copies);
    }
}

BACKEND_TEST("the surface modes agree with the reference") {
    for (unsigned seed = 0; seed < seeds(600); ++seed) {
        RandomMeshes random(seed);
        const Index3 dims = random.dims(1, 27);
        const auto kind =
            static_cast<TriangleKind>(seed % static_cast<unsigned>(TriangleKind::count));
        const Mesh mesh = random.triangles(kind, dims, 4);
        for (const Mode mode : surface_modes) {
            INFO("seed " << seed << ", " << std::string(to_string(mode)));
            require_reference(voxelizer, mesh, dims, mode);
        }
    }
}

BACKEND_TEST("whole warps of tiny triangles agree with the reference") {
    for (unsigned seed = 0; seed < seeds(240); ++seed) {
        RandomMeshes random(seed);
        const Index3 dims = random.dims(9, 12);
        const int side = 1 + static_cast<int>(seed % 3);
        const int margin = static_cast<int>(seed % 2);
        INFO("seed " << seed);
        require_reference(voxelizer, random.tiny_triangles(side, margin, dims, 64), dims,
                          margin == 0 ? Mode::surface : Mode::conservative);
    }
}

BACKEND_TEST("a box has its count at each size where the bricks are found another way") {
    for (const std::uint64_t n : {250, 500, 1024, 1040, 1100, 2100}) {
        const auto side = static_cast<int>(n);
        CHECK(voxelizer.run(box(0, 1), {.resolution = side}).voxel_count() ==
              n * n * n - (n - 2) * (n - 2) * (n - 2));
    }
}

BACKEND_TEST("a mesh with far more bricks than most loses none") {
    Mesh dust;
    for_each_voxel({40, 40, 40}, [&](const Index3& brick) {
        append_mesh(dust, moved(triangle({.1, .1, .1}, {.9, .1, .1}, {.1, .9, .9}),
                                {8.0 * brick[0], 8.0 * brick[1], 8.0 * brick[2] + 7}));
    });
    const Grid grid = voxelizer.run(dust, unit_grid({320, 320, 320}, Mode::surface));
    CHECK(grid.voxel_count() == 64'000);
    CHECK(grid.bricks().size() == 64'000);
    CHECK(grid.at({312, 312, 319}).set);
}

BACKEND_TEST("a small grid with over a million contacts loses none") {
    // Each sheet covers the grid's 32 x 32 columns of bricks, in one of 200 layers.
    Mesh sheets;
    for (int i = 0; i < 1100; ++i) {
        const double z = i % 200 + 0.5;
        append_mesh(sheets, triangle({-1, -1, z}, {600, -1, z}, {-1, 600, z}));
    }
    // At the second size the count of bricks is waited for, and so the list is made again.
    for (const int height : {256, 1024}) {
        CHECK(voxelizer.run(sheets, unit_grid({256, 256, height}, Mode::surface)).voxel_count() ==
              200 * 256 * 256);
    }
}

BACKEND_TEST("float and double vertices give the same voxels") {
    const Mesh mesh = octahedron({3.5, 4.25, 4}, 3.125);
    const std::vector<float> floats(mesh.positions.begin(), mesh.positions.end());
    CHECK(identical(voxelizer.run(MeshView(floats, mesh.indices)), voxelizer.run(mesh)));
}
