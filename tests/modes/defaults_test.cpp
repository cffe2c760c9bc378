// Results that must be right with no option given.
#include <cmath>

#include "mesh/move.hpp"
#include "support/backends.hpp"
#include "support/dirty_meshes.hpp"
#include "support/random_meshes.hpp"

using namespace voxelize;
using namespace voxelize::test;

namespace {

Mesh tetrahedron(const std::array<Vec3, 4>& p) {
    Mesh mesh{.indices = {0, 2, 1, 0, 1, 3, 1, 2, 3, 0, 3, 2}};
    for (const Vec3& corner : p)
        mesh.positions.insert(mesh.positions.end(), corner.begin(), corner.end());
    const Transform edges{{difference(p[1], p[0]), difference(p[2], p[0]), difference(p[3], p[0])}};
    return edges.mirrors() ? turned_inward(mesh) : mesh;
}

/// A tetrahedron, a box or a lump, pressed flat by up to a thousand times and turned, within 32.
Mesh closed_part(RandomMeshes& random) {
    const auto corner = [&] {
        return Vec3{random.real(-8, 8), random.real(-8, 8), random.real(-8, 8)};
    };
    const int kind = random.whole(0, 4);
    Mesh mesh = kind < 3    ? tetrahedron({corner(), corner(), corner(), corner()})
                : kind == 3 ? box(-6, 6)
                            : random.blob({0, 0, 0}, 7, random.whole(0, 2));
    const Vec3 angles = scaled(corner(), 22);
    const Options move{.move = {.scale = Vec3{1, 1, std::pow(10, -random.whole(0, 3))},
                                .rotate = angles,
                                .translate = sum(scaled(corner(), 0.3), {16, 16, 16})}};
    Motion({}, move).apply_to(mesh);
    return mesh;
}

Mesh in_parts(std::vector<Mesh> meshes) {
    for (std::size_t i = 0; i < meshes.size(); ++i) {
        meshes[i].parts = {std::vector<std::uint32_t>(meshes[i].triangle_count()),
                           {std::to_string(i)}};
        meshes[i].frame.files = {std::to_string(i) + ".obj"};
    }
    return merge_meshes(std::move(meshes));
}

Options labelled(const Index3& dims, Mode mode) {
    Options options = unit_grid(dims, mode);
    options.channels.label = true;
    return options;
}

}  // namespace

BACKEND_TEST("closed, outward parts give the voxels of winding, however they are indexed") {
    Options winding = unit_grid({32, 32, 32}, Mode::solid);
    winding.inside = Inside::winding;
    for (unsigned seed = 0; seed < seeds(300); ++seed) {
        INFO("seed " << seed);
        RandomMeshes random(seed);
        Mesh mesh = closed_part(random);
        for (unsigned more = seed % 3; more > 0; --more) mesh = joined(mesh, closed_part(random));
        const Grid expected = voxelizer.run(mesh, winding);
        for (const Mesh& form : {mesh, unwelded(mesh), unwelded(subdivided(mesh))}) {
            const Grid grid = voxelizer.run(form, unit_grid({32, 32, 32}, Mode::solid));
            const bool is_recut = form.triangle_count() != mesh.triangle_count();
            CHECK(identical(grid, is_recut ? voxelizer.run(form, winding) : expected));
        }
    }
}

BACKEND_TEST("tetrahedra that share an edge keep their volume") {
    const Mesh first = tetrahedron({Vec3{0, 0, 0}, {16, 0, 2}, {16, 16, 0}, {0, 16, 2}});
    const Mesh second = tetrahedron({Vec3{32, 0, 0}, {16, 0, 2}, {16, 16, 0}, {32, 16, 2}});
    const Grid grid =
        voxelizer.run(unwelded(joined(first, second)), {.voxel_size = 0.125, .mode = Mode::solid});
    CHECK(static_cast<double>(grid.voxel_count()) / 512 ==
          doctest::Approx(2 * 16 * 16 * 4 / 6.0).epsilon(0.01));
}

BACKEND_TEST("a cropped enclosed is that part of the whole") {
    for (unsigned seed = 0; seed < seeds(24); ++seed) {
        INFO("seed " << seed);
        RandomMeshes random(seed);
        const Mesh mesh = joined(random.blob({32, 32, 32}, 22, 2), box(4.5, 20.25));
        Options options = unit_grid({64, 64, 64}, Mode::enclosed);
        options.invert = seed % 4 == 3;
        const Grid whole = voxelizer.run(mesh, options);
        const Index3 low{random.whole(0, 36), random.whole(0, 36), random.whole(0, 36)};
        const Index3 dims = random.dims(3, 28);
        options.placement = Placement{{1.0 * low[0], 1.0 * low[1], 1.0 * low[2]}, {1, 1, 1}, dims};
        const Box part{low, {low[0] + dims[0], low[1] + dims[1], low[2] + dims[2]}};
        std::vector<std::uint8_t> expected(part.volume());
        whole.copy_occupancy(part, expected, Order::z_fastest);
        const Grid crop = voxelizer.run(mesh, options);
        CHECK(occupancy(crop) == expected);
        CHECK(crop.voxel_count() == std::ranges::count(expected, 1));
    }
}

BACKEND_TEST("a voxel that no part holds takes the nearest part's label") {
    Options grown = labelled({24, 12, 12}, Mode::solid);
    grown.offset = 2;
    const Mesh pair = in_parts({box(4, 8), box({14, 4, 4}, {18, 8, 8})});
    CHECK(voxelizer.run(pair, grown).label_voxels() == std::vector<std::uint64_t>{432, 432});

    // Each side of a box is a flat part, which holds nothing by itself.
    const Vec3 high{40.25, 33.5, 52.75};
    Mesh sides = box({0, 0, 0}, high);
    sides.parts.names.resize(6);
    for (std::uint32_t i = 0; i < 12; ++i) sides.parts.triangle_parts.push_back(i / 2);
    for (const Mode mode : {Mode::solid, Mode::filled, Mode::enclosed, Mode::fraction}) {
        const Grid grid = voxelizer.run(sides, labelled({40, 33, 52}, mode));
        std::size_t wrong = 0;
        for_each_voxel(grid.dims(), [&](const Index3& voxel) {
            std::array<double, 6> gaps{};
            for (std::size_t i = 0; i < 6; ++i)
                gaps[i] = std::abs(voxel[i / 2] + 0.5 - (i % 2 == 0 ? 0 : high[i / 2]));
            const std::uint16_t label = grid.at(voxel).label;
            wrong += label == 0 || gaps.at(label - 1) != std::ranges::min(gaps) ? 1 : 0;
        });
        CHECK(wrong == 0);
    }
}

BACKEND_TEST("a warning or an error about a merge names the file at fault") {
    const Mesh lidless = part_of(box(10, 14), [](std::size_t i) { return i < 10; });
    const Mesh mesh = in_parts({box(0, 4), turned_inward(box(5, 9)), lidless});
    const Grid grid = voxelizer.run(mesh, unit_grid({16, 16, 16}, Mode::solid));
    CHECK(has_warning(grid, "faces_turned", "1.obj: turned 12 triangles"));
    CHECK(has_warning(grid, "open_mesh", "2.obj: the mesh is open"));
    CHECK(!has_warning(grid, "open_mesh", "0.obj"));
    CHECK(!has_warning(grid, "faces_turned", "0.obj"));
    CHECK_THROWS_WITH_AS((void)voxelizer.run(in_parts({box(0, 4), box(1e7, 2e7)}), eight()),
                         doctest::Contains("1.obj: triangle 0 "), LimitError);
}

BACKEND_TEST("a progress callback that uses its own voxelizer is refused") {
    Options options = eight();
    options.progress = [&](double) { return voxelizer.run(box(0, 8), eight()).voxel_count() > 0; };
    CHECK_THROWS_AS((void)voxelizer.run(box(0, 8), options), OptionError);
    CHECK(voxelizer.run(box(0, 8), eight()).voxel_count() == 8 * 8 * 8 - 6 * 6 * 6);
}
