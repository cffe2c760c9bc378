#include <algorithm>
#include <cmath>

#include "mesh/transform.hpp"
#include "modes/reference.hpp"
#include "support/backends.hpp"
#include "support/random_meshes.hpp"

using namespace voxelize;
using namespace voxelize::test;

namespace {

Grid solid_on_eight(Voxelizer& voxelizer, const Mesh& mesh, Inside inside = Inside::automatic) {
    Options options = eight(Mode::solid);
    options.inside = inside;
    return voxelizer.run(mesh, options);
}

Mesh with_turned(Mesh mesh, std::size_t first, std::size_t count) {
    for (std::size_t i = first; i < first + count; ++i)
        std::swap(mesh.indices[3 * i], mesh.indices[3 * i + 1]);
    return mesh;
}

/// The back of `box`'s sides, each cut along its other diagonal.
Mesh back_of(const Mesh& cube) {
    Mesh back{.positions = cube.positions};
    for (std::size_t i = 0; i < cube.indices.size(); i += 6) {
        const std::uint32_t* q = &cube.indices[i];
        back.indices.insert(back.indices.end(), {q[1], q[0], q[5], q[1], q[5], q[2]});
    }
    return back;
}

SolidKind kind_for(unsigned seed) {
    return static_cast<SolidKind>(seed % static_cast<unsigned>(SolidKind::count));
}

}  // namespace

BACKEND_TEST("a solid loses no layer, and its thickness rounds to the nearest count") {
    CHECK(voxelizer.run(box(0, 1), {.resolution = 50, .mode = Mode::solid}).voxel_count() ==
          125'000);
    CHECK(voxelizer.run(box({0, 0, 0}, {64, 64, 2.3}), {.resolution = 64, .mode = Mode::solid})
              .voxel_count() == 2 * 64 * 64);
}

BACKEND_TEST("gaps and cavities stay empty, and overlaps full") {
    CHECK(solid_on_eight(voxelizer, joined(box(0, 2), box(5, 7))).voxel_count() == 16);
    const Mesh hollow = joined(box(0, 8), turned_inward(box(2, 6)));
    CHECK(solid_on_eight(voxelizer, hollow).voxel_count() == 448);
    CHECK(voxelizer.run(hollow, eight(Mode::enclosed)).voxel_count() == 512);
    const Mesh overlap = joined(box(0, 4), box(2, 6));
    CHECK(solid_on_eight(voxelizer, overlap).voxel_count() == 120);
    CHECK(solid_on_eight(voxelizer, overlap, Inside::parity).voxel_count() == 112);
    CHECK(solid_on_eight(voxelizer, turned_inward(box(1, 5))).voxel_count() == 64);
    Mesh stacked;
    for (int i = 0; i < 256; ++i) append_mesh(stacked, box(1, 5));
    CHECK(solid_on_eight(voxelizer, stacked).voxel_count() == 64);
}

BACKEND_TEST("a hole leaves no streak, whichever triangle is missing") {
    for (std::ptrdiff_t missing = 0; missing < 12; ++missing) {
        Mesh mesh = box(0, 8);
        mesh.indices.erase(mesh.indices.begin() + 3 * missing,
                           mesh.indices.begin() + 3 * missing + 3);
        for (const Inside inside : {Inside::automatic, Inside::parity}) {
            const Grid grid = solid_on_eight(voxelizer, mesh, inside);
            CHECK(grid.voxel_count() == 512);
            CHECK(has_warning(grid, "open_mesh", "3 edges"));
        }
    }
}

BACKEND_TEST("reversed faces are turned outward") {
    for (std::size_t side = 0; side < 6; ++side) {
        const Grid grid = solid_on_eight(voxelizer, with_turned(box(0, 8), 2 * side, 2));
        CHECK(grid.voxel_count() == 512);
        CHECK(has_warning(grid, "faces_turned", "turned 2 "));
    }
    // Turned the way of most of its faces, it would cancel the box that it overlaps.
    CHECK(solid_on_eight(voxelizer, joined(unwelded(with_turned(box(0, 4), 0, 10)), box(2, 6)))
              .voxel_count() == 120);
    const Grid by_parity = solid_on_eight(voxelizer, with_turned(box(0, 8), 3, 5), Inside::parity);
    CHECK(by_parity.voxel_count() == 512);
    CHECK(by_parity.warnings().empty());

    Mesh open = with_turned(box(0, 8), 0, 3);
    open.indices.resize(33);
    CHECK(has_warning(solid_on_eight(voxelizer, open), "faces_turned", "turned 3 "));
}

BACKEND_TEST("a double-sided shell keeps one side") {
    Mesh cup = box(0, 8);
    cup.indices.resize(30);
    for (const Mesh& front : {box(0, 8), cup}) {
        for (const Mesh& back : {turned_inward(front), back_of(front)}) {
            const Grid grid = solid_on_eight(voxelizer, joined(front, back));
            CHECK(grid.voxel_count() == 512);
            CHECK(has_warning(grid, "double_sided"));
            CHECK(solid_on_eight(voxelizer, joined(front, back), Inside::winding).voxel_count() ==
                  0);
        }
    }
}

BACKEND_TEST("one edge that is used twice the same way is found, whichever way that is") {
    for (unsigned seed = 0; seed < seeds(24); ++seed) {
        RandomMeshes random(seed);
        const Vec3 from{random.real(1, 2), 1, 1};
        const Vec3 to{random.real(6, 7), 1, 1};
        const Mesh fold = joined(triangle(from, to, {4, 7, 1}), triangle(from, to, {4, 1, 4}));
        // Taken for closed, it would get no warning.
        CHECK(has_warning(solid_on_eight(voxelizer, fold), "sheets_ignored", "2 triangles"));
    }
}

BACKEND_TEST("repair clears no voxel of a closed mesh") {
    Mesh stack;
    for_each_voxel({3, 3, 3}, [&](const Index3& at) {
        append_mesh(stack, moved(box(0, 2), {2.0 * at[0], 2.0 * at[1], 2.0 * at[2]}));
    });
    const Grid touching = solid_on_eight(voxelizer, stack);
    CHECK(touching.voxel_count() == 216);
    CHECK(touching.warnings().empty());
    const Mesh insert = joined(joined(box(0, 8), turned_inward(box(2, 6))), box(2, 6));
    CHECK(solid_on_eight(voxelizer, insert).voxel_count() == 512);
    CHECK(voxelizer.run(insert, eight(Mode::fraction)).voxel_count() == 512);
}

BACKEND_TEST("ties leave no gap and count nothing twice") {
    CHECK(solid_on_eight(voxelizer, octahedron({3.5, 3.5, 3.5}, 2.5)).voxel_count() == 25);
    const Grid grid = solid_on_eight(voxelizer, box(0.5, 2.5));
    CHECK(grid.voxel_count() == 8);
    CHECK(grid.at({0, 0, 0}).set);
    CHECK(grid.at({1, 1, 1}).set);
}

BACKEND_TEST("a cropped solid is that part of the whole") {
    CHECK(solid_on_eight(voxelizer, box(-4, 12)).voxel_count() == 512);
    for (const Mesh& around : {box(-400, 500), unwelded(box(-400, 500), 0.99)}) {
        CHECK(voxelizer.run(around, unit_grid({21, 30, 43}, Mode::solid)).voxel_count() ==
              21 * 30 * 43);
    }
    CHECK(voxelizer.run(box(-4, 6), eight(Mode::enclosed)).voxel_count() == 6 * 6 * 6);
    CHECK(voxelizer.run(box(-400, 500), unit_grid({21, 30, 43}, Mode::enclosed)).voxel_count() ==
          21 * 30 * 43);
    CHECK_THROWS_AS((void)voxelizer.run(box(-4, 70'000), eight(Mode::enclosed)), LimitError);
}

BACKEND_TEST("a thin part does not vanish silently") {
    const Mesh plate = box({0, 0, 3.1}, {8, 8, 3.3});
    const Grid grid = solid_on_eight(voxelizer, plate);
    CHECK(grid.voxel_count() == 0);
    CHECK(has_warning(grid, "empty_result", "filled"));
    CHECK(voxelizer.run(plate, eight(Mode::filled)).voxel_count() == 64);
    CHECK(has_warning(solid_on_eight(voxelizer, joined(plate, box(0, 1))), "thin_solid", "filled"));
    CHECK(has_warning(voxelizer.run(plate, eight(Mode::enclosed)), "little_enclosed", "filled"));
}

BACKEND_TEST("a planar mesh has no inside") {
    for (const Mesh& flat : {triangle({0, 0, 3.5}, {8, 0, 3.5}, {0, 8, 3.5}),
                             subdivided(triangle({-9, 0.1, -9}, {17, 0, 17}, {4, 30.3, 4}))}) {
        const Grid grid = solid_on_eight(voxelizer, joined(flat, flat));
        CHECK(grid.voxel_count() == 0);
        CHECK(has_warning(grid, "open_mesh", "flat"));
    }
}

BACKEND_TEST("an interior is held as runs") {
    const Grid grid = voxelizer.run(box(0, 1), {.resolution = 1001, .mode = Mode::solid});
    CHECK(grid.voxel_count() == 1001ULL * 1001 * 1001);
    CHECK(grid.bricks().empty());
    CHECK(grid.full_boxes().size() == 126 * 126);
}

BACKEND_TEST("solid agrees with the sum of solid angles") {
    for (unsigned seed = 0; seed < seeds(32); ++seed) {
        RandomMeshes random(seed);
        const Index3 dims = random.dims(11, 23);
        const Mesh mesh = random.solid(kind_for(seed), dims);
        Options options = unit_grid(dims, Mode::solid);
        options.inside = Inside::winding;
        const Grid grid = voxelizer.run(mesh, options);
        const std::vector<std::uint8_t> set = occupancy(grid);
        CHECK(grid.voxel_count() == static_cast<std::uint64_t>(std::ranges::count(set, 1)));
        for_each_voxel(dims, [&](const Index3& voxel) {
            const double winding =
                std::abs(reference::winding_number(mesh, reference::centre(voxel)));
            INFO("seed " << seed << " at " << voxel[0] << " " << voxel[1] << " " << voxel[2] << ": "
                         << winding);
            if (std::abs(winding - 0.5) > 0.01)
                REQUIRE((set[offset_of(voxel, dims)] != 0) == (winding > 0.5));
        });
    }
}

BACKEND_TEST("far from the triangles of a large open mesh it agrees too") {
    for (unsigned seed = 0; seed < seeds(6); ++seed) {
        RandomMeshes random(seed);
        const Index3 dims = random.dims(90, 140);
        const Mesh mesh = random.solid(
            std::array{SolidKind::holed, SolidKind::soup, SolidKind::holed_on_lattice}[seed % 3],
            dims);
        Options options = unit_grid(dims, Mode::solid);
        for (const Inside inside : {Inside::winding, Inside::parity}) {
            options.inside = inside;
            const Grid grid = voxelizer.run(mesh, options);
            for (int i = 0; i < 2000; ++i) {
                const Index3 voxel{random.whole(0, dims[0] - 1), random.whole(0, dims[1] - 1),
                                   random.whole(0, dims[2] - 1)};
                const Vec3 centre = reference::centre(voxel);
                const double vote = inside == Inside::parity
                                        ? reference::odd_rays(mesh, centre) / 3.0
                                        : std::abs(reference::winding_number(mesh, centre));
                INFO("seed " << seed << ", sample " << i);
                if (std::abs(vote - 0.5) > 0.01) REQUIRE(grid.at(voxel).set == (vote > 0.5));
            }
        }
    }
}

BACKEND_TEST("parity is the vote of three rays") {
    for (unsigned seed = 100; seed < 100 + seeds(16); ++seed) {
        RandomMeshes random(seed);
        const Index3 dims = random.dims(11, 20);
        const Mesh mesh = random.solid(kind_for(seed), dims);
        Options options = unit_grid(dims, Mode::solid);
        options.inside = Inside::parity;
        const std::vector<std::uint8_t> set = occupancy(voxelizer.run(mesh, options));
        for_each_voxel(dims, [&](const Index3& voxel) {
            INFO("seed " << seed << " at " << voxel[0] << " " << voxel[1] << " " << voxel[2]);
            REQUIRE((set[offset_of(voxel, dims)] != 0) ==
                    (reference::odd_rays(mesh, reference::centre(voxel)) >= 2));
        });
    }
}

BACKEND_TEST("filled is a union, and enclosed a flood") {
    for (unsigned seed = 200; seed < 200 + seeds(48); ++seed) {
        RandomMeshes random(seed);
        const Index3 dims = random.dims(20, 90);
        const Mesh clutter =
            random.triangles(seed % 2 == 0 ? TriangleKind::medium : TriangleKind::small, dims, 40);
        const Mesh mesh = seed % 3 == 0 ? clutter : random.solid(kind_for(seed), dims);
        INFO("seed " << seed);
        // The flood is of the whole mesh, which the reference must hold in a dense grid.
        const Bounds bounds = mesh_bounds(mesh);
        if (std::ranges::max(difference(bounds.max, bounds.min)) > 200) continue;
        const Grid whole = voxelizer.run(mesh, {.voxel_size = 1.0});
        const Grid enclosed = voxelizer.run(mesh, {.voxel_size = 1.0, .mode = Mode::enclosed});
        const std::vector<std::uint8_t> expected =
            reference::enclosed(occupancy(whole), whole.dims());
        REQUIRE(occupancy(enclosed) == expected);
        REQUIRE(enclosed.voxel_count() ==
                static_cast<std::uint64_t>(std::ranges::count(expected, 1)));
        if (seed % 3 != 1) continue;
        std::vector<std::uint8_t> surface =
            occupancy(voxelizer.run(mesh, unit_grid(dims, Mode::surface)));
        std::ranges::transform(surface,
                               occupancy(voxelizer.run(mesh, unit_grid(dims, Mode::solid))),
                               surface.begin(), std::bit_or{});
        REQUIRE(occupancy(voxelizer.run(mesh, unit_grid(dims, Mode::filled))) == surface);
    }
}
