// The cells of a brick that a GPU measures to a triangle.
#include "distance/frames.hpp"
#include "geometry/nearest_point.hpp"
#include "support/backends.hpp"
#include "support/random_meshes.hpp"

using namespace voxelize;
using namespace voxelize::test;

namespace {

u32 cells_for(const Triangle& triangle, Point brick, float band) {
    return cells_near(triangle.bounds(), brick, band) &
           cells_near(distance_frame(triangle, brick), band);
}

Triangle snapped(const Mesh& mesh, std::size_t triangle) {
    const auto corner = [&](std::size_t which) {
        const double* at = &mesh.positions[std::size_t{3} * mesh.indices[3 * triangle + which]];
        return Real3{snap_coordinate(at[0], 0, 1), snap_coordinate(at[1], 0, 1),
                     snap_coordinate(at[2], 0, 1)}
            .as<i32>();
    };
    return {corner(0), corner(1), corner(2)};
}

}  // namespace

TEST_CASE("a triangle's cells hold every voxel of its band") {
    RandomMeshes random(3);
    u64 within = 0;
    for (int kind = 0; kind < static_cast<int>(TriangleKind::count); ++kind) {
        const Mesh mesh = random.triangles(static_cast<TriangleKind>(kind), {16, 16, 16}, 40);
        for (std::size_t number = 0; number < mesh.triangle_count(); ++number) {
            const Triangle triangle = snapped(mesh, number);
            const TriangleProbe probe(triangle);
            const auto band = static_cast<float>(random.real(0.1, 6));
            for_each_point({{0, 0, 0}, {1, 1, 1}}, [&](Point brick) {
                u32 wanted = 0;
                for_each_point(voxels_of(brick), [&](Point voxel) {
                    const double squared = probe.nearest_to(voxel_centre(voxel)).squared_distance;
                    if (std::sqrt(squared) / voxel_units > band + 0.001) return;
                    wanted |= cell_bit(voxel - brick * 8);
                    ++within;
                });
                INFO("kind " << kind << ", triangle " << number);
                REQUIRE((wanted & ~cells_for(triangle, brick, band)) == 0);
            });
        }
    }
    CHECK(within > 10'000);
}

TEST_CASE("cells beyond the band are left out") {
    const auto at = [](i32 x, i32 y, i32 z) { return voxel_centre({x, y, z}); };
    CHECK(cells_for({at(0, 0, 0), at(1, 0, 0), at(0, 1, 0)}, {0, 0, 0}, 1.5F) == 0x0001);
    // Its box holds the whole brick, and its plane x + y = 0 comes within 2.8 of no other cells.
    CHECK(cells_for({at(-90, 90, -50), at(90, -90, -50), at(0, 0, 90)}, {0, 0, 0}, 2.7F) == 0x000F);
}
