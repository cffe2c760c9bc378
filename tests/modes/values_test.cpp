#include <algorithm>
#include <cfloat>
#include <cmath>
#include <numeric>

#include "grid/grid_data.hpp"
#include "modes/reference.hpp"
#include "support/backends.hpp"
#include "support/random_meshes.hpp"

using namespace voxelize;
using namespace voxelize::test;

namespace {

double total(const Grid& grid) {
    const std::vector<float> shares = values(grid);
    return std::accumulate(shares.begin(), shares.end(), 0.0);
}

/// Holds a grid of unit voxels against distances to every triangle.
void check_distances(const Grid& grid, const std::vector<double>& exact, double band) {
    const std::vector<float> found = values(grid);
    const std::vector<std::uint8_t> active = occupancy(grid);
    for (std::size_t i = 0; i < exact.size(); ++i) {
        REQUIRE(std::abs(std::abs(found[i]) - std::min(exact[i], band)) <=
                std::max(1e-4, 2 * FLT_EPSILON * exact[i]));
        if (std::abs(exact[i] - band) > 1e-4) REQUIRE((active[i] != 0) == (exact[i] < band));
    }
    CHECK(grid.voxel_count() == static_cast<std::uint64_t>(std::ranges::count(active, 1)));
}

std::vector<double> exact_distances(const Mesh& mesh, const Index3& dims) {
    std::vector<double> exact;
    for_each_voxel(dims, [&](const Index3& voxel) {
        exact.push_back(reference::distance(mesh, reference::centre(voxel)));
    });
    return exact;
}

}  // namespace

BACKEND_TEST("distances are from the voxel's centre, in world units") {
    const Grid grid = voxelizer.run(box(0, 8), eight(Mode::sdf));
    CHECK(grid.at({0, 4, 4}).value == -0.5F);
    CHECK(grid.at({4, 4, 4}) == Voxel{.value = -3});
    CHECK(voxelizer.run(box(0, 8), eight(Mode::udf)).at({1, 4, 4}).value == 1.5F);

    const Grid small = voxelizer.run(box(0, 4), {.voxel_size = 0.1, .mode = Mode::sdf});
    CHECK(small.at({2, 20, 20}).value == doctest::Approx(0.05));
    CHECK(small.background() >= 3 * 0.1);
    CHECK(std::nextafter(small.background(), 0.0F) < 3 * 0.1);
    CHECK(small.at({20, 20, 20}) == Voxel{.value = -small.background()});
}

BACKEND_TEST("a centre on the surface has the sign of solid") {
    const Grid grid = voxelizer.run(box(0.5, 2.5), eight(Mode::sdf));
    CHECK(grid.at({0, 0, 0}).value == -FLT_MIN);
    CHECK(grid.at({0, 1, 1}).value == -FLT_MIN);
    CHECK(grid.at({2, 1, 1}).value == 0);
    CHECK(!std::signbit(grid.at({2, 1, 1}).value));
}

BACKEND_TEST("with nothing buried and no hole, sdf agrees with distances to every triangle") {
    for (unsigned seed = 0; seed < seeds(16); ++seed) {
        RandomMeshes random(seed);
        const Index3 dims = random.dims(11, 26);
        constexpr std::array kinds{SolidKind::closed, SolidKind::unwelded, SolidKind::cropped};
        const Mesh mesh = random.solid(kinds.at(seed % kinds.size()), dims);
        const std::vector<double> exact = exact_distances(mesh, dims);
        const std::vector<std::uint8_t> solid =
            occupancy(voxelizer.run(mesh, unit_grid(dims, Mode::solid)));
        for (const double band : {0.7, 3.0, 6.0, 7.5, full_band}) {
            INFO("seed " << seed << ", band " << band);
            Options options = unit_grid(dims, Mode::sdf);
            options.band = band;
            const Grid grid = voxelizer.run(mesh, options);
            check_distances(grid, exact, band);
            REQUIRE(std::ranges::equal(values(grid), solid, [](float value, std::uint8_t set) {
                return (value < 0) == (set != 0);
            }));
            if (band == full_band)
                CHECK(grid.background() == doctest::Approx(std::ranges::max(exact)));
        }
    }
}

BACKEND_TEST("udf is right for every kind of triangle") {
    for (unsigned seed = 0; seed < seeds(100); ++seed) {
        RandomMeshes random(seed);
        const Index3 dims = random.dims(5, 40);
        const Mesh mesh = random.triangles(
            static_cast<TriangleKind>(seed % static_cast<unsigned>(TriangleKind::count)), dims, 3);
        const std::vector<double> exact = exact_distances(mesh, dims);
        for (const double band : {random.real(0.5, 6), random.real(6, 12)}) {
            INFO("seed " << seed << ", band " << band);
            Options options = unit_grid(dims, Mode::udf);
            options.band = band;
            check_distances(voxelizer.run(mesh, options), exact, band);
        }
    }
}

BACKEND_TEST("fractions are each voxel's share") {
    const Grid grid = voxelizer.run(box(.25, 2.75), eight(Mode::fraction));
    CHECK(total(grid) == 15.625);
    CHECK(grid.voxel_count() == 27);
    CHECK(grid.at({0, 1, 2}).value == 0.75F * 0.75F);
    // The plane x + y + z = 2 cuts a sixth off a cube, or leaves a sixth of it.
    const Grid corner = voxelizer.run(octahedron({0, 0, 0}, 2), eight(Mode::fraction));
    CHECK(corner.at({0, 0, 0}).value == doctest::Approx(5.0 / 6));
    CHECK(corner.at({0, 0, 1}).value == doctest::Approx(1.0 / 6));
    CHECK(corner.voxel_count() == 4);
    CHECK(total(voxelizer.run(joined(box(0, 4), box(2, 6)), eight(Mode::fraction))) == 120);
}

BACKEND_TEST("fractions sum to the volume, and a crop is part of the whole") {
    for (unsigned seed = 0; seed < seeds(20); ++seed) {
        INFO("seed " << seed);
        RandomMeshes random(seed);
        const Index3 dims = random.dims(3, 70);
        const Mesh mesh =
            random.solid(seed % 2 == 0 ? SolidKind::closed : SolidKind::unwelded, dims);
        Options options = unit_grid(dims, Mode::fraction);
        const Grid grid = voxelizer.run(seed % 3 == 0 ? turned_inward(mesh) : mesh, options);
        CHECK(total(grid) == doctest::Approx(reference::volume(mesh)).epsilon(1e-6));

        const Index3 low{dims[0] / 3, dims[1] / 4, dims[2] / 2};
        options.placement = {{1.0 * low[0], 1.0 * low[1], 1.0 * low[2]}, {1, 1, 1}, {9, 10, 11}};
        std::vector<float> part(990);
        copy_elements(grid, FieldId::values, {low, {low[0] + 9, low[1] + 10, low[2] + 11}}, part,
                      Order::z_fastest);
        CHECK(std::ranges::equal(values(voxelizer.run(mesh, options)), part,
                                 [](float a, float b) { return std::abs(a - b) < 1e-6; }));
    }
}

BACKEND_TEST("an open mesh's fractions are the mean of 64 samples") {
    Mesh mesh = box({0.25, 1, 1}, {18.5, 19, 19.75});
    for (const Inside inside : {Inside::parity, Inside::automatic}) {
        Options options = unit_grid({20, 21, 22}, Mode::fraction);
        options.inside = inside;
        const Grid grid = voxelizer.run(mesh, options);
        CHECK(total(grid) == 18.25 * 18 * 18.75);
        CHECK(grid.at({18, 5, 19}).value == 0.5F * 0.75F);
        mesh.indices.resize(33);
    }
}
