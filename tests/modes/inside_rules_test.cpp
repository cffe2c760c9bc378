// The rules that the default inside keeps, each on seeded shapes whose solid follows from
// arithmetic.
#include <algorithm>
#include <cmath>
#include <numeric>
#include <voxelize/read.hpp>

#include "mesh/move.hpp"
#include "support/backends.hpp"
#include "support/dirty_meshes.hpp"
#include "support/paths.hpp"
#include "support/random_meshes.hpp"

using namespace voxelize;
using namespace voxelize::test;

namespace {

constexpr int side = 48;
constexpr Index3 dims{side, side, side};

Mesh without(const Mesh& mesh, std::size_t first, std::size_t end) {
    return part_of(mesh, [&](std::size_t i) { return i < first || i >= end; });
}

/// How deep a point is in a box about the origin. It is negative outside.
double depth_in(const Vec3& half, const Vec3& point) {
    return std::min(
        {half[0] - std::abs(point[0]), half[1] - std::abs(point[1]), half[2] - std::abs(point[2])});
}

Mesh centred_box(const Vec3& half) { return box(scaled(half, -1), half); }

/// A random turn about the origin, which then goes to the middle of the grid.
class Pose {
public:
    explicit Pose(unsigned seed) : random(seed) {
        const Options move{
            .move = {.rotate = three(0, 360), .translate = sum(three(-1, 1), {24, 24, 24})}};
        to_grid_ = to_transform(Motion({}, move).apply([](const Transform&) {}, {}).transform);
    }

    Vec3 three(double low, double high) {
        return {random.real(low, high), random.real(low, high), random.real(low, high)};
    }

    /// As float32 holds it.
    [[nodiscard]] Mesh placed(Mesh mesh) const {
        transform_mesh(mesh, to_grid_);
        for (double& number : mesh.positions) number = static_cast<float>(number);
        return mesh;
    }

    /// The voxels that disagree with `depth`, of those where that is over `margin`.
    template <class Depth>
    int astray(Voxelizer& voxelizer, const Mesh& mesh, double margin, Depth depth,
               Inside inside = Inside::automatic) const {
        Options options = unit_grid(dims, Mode::solid);
        options.inside = inside;
        const std::vector<std::uint8_t> set = occupancy(voxelizer.run(placed(mesh), options));
        const Transform back = to_grid_.inverse();
        int wrong = 0;
        for_each_voxel(dims, [&](const Index3& at) {
            const double own = depth(back.point({at[0] + 0.5, at[1] + 0.5, at[2] + 0.5}));
            if (std::abs(own) > margin && (own > 0) != (set[offset_of(at, dims)] != 0)) ++wrong;
        });
        return wrong;
    }

    RandomMeshes random;

private:
    Transform to_grid_;
};

/// A cube about the origin that single walls cut into rooms.
Mesh rooms(int count, double half) {
    Mesh mesh;
    for_each_voxel({count, count, count}, [&](const Index3& at) {
        const auto corner = [&](int step) {
            const auto own = [&](int i) { return (at[i] + step) * 2 * half / count - half; };
            return Vec3{own(0), own(1), own(2)};
        };
        append_mesh(mesh, part_of(box(corner(0), corner(1)),
                                  [&](std::size_t i) { return i / 2 % 2 == 1 || at[i / 4] == 0; }));
    });
    return mesh;
}

/// Single-sided cards that face roughly one way, within 16 of the origin.
Mesh crown(Pose& pose, int count) {
    Mesh mesh;
    while (std::ssize(mesh.indices) < 6 * count) {
        const Vec3 centre = pose.three(-12, 12);
        if (norm(centre) > 12) continue;
        Mesh card = sheet(0, -1.5, 1.5);
        transform_mesh(card, {{sum({1, 0, 0}, pose.three(-0.4, 0.4)),
                               sum({0, 1, 0}, pose.three(-0.4, 0.4)), Vec3{0, 0, 1}},
                              centre});
        append_mesh(mesh, card);
    }
    return mesh;
}

}  // namespace

BACKEND_TEST("a closed part keeps its cavity, inside out too, whatever lies beside it") {
    for (unsigned seed = 0; seed < seeds(24); ++seed) {
        INFO("seed " << seed);
        Pose pose(seed);
        const Vec3 outer = pose.three(7, 11);
        const Vec3 inner = pose.three(2, 6);
        Mesh mesh = joined(centred_box(outer), turned_inward(centred_box(inner)));
        if (seed % 4 == 1) mesh = joined(turned_inward(mesh), box({90, 0, 0}, {150, 60, 60}));
        if (seed % 4 == 2) mesh = joined(mesh, subdivided(subdivided(centred_box(outer))));
        if (seed % 4 == 3) mesh = joined(mesh, sheet(-12, -30, 30));
        CHECK(pose.astray(voxelizer, mesh, 0.01, [&](const Vec3& point) {
            return std::min(depth_in(outer, point), -depth_in(inner, point));
        }) == 0);
    }
}

BACKEND_TEST("the air around leaves, and in a basin, stays air") {
    for (unsigned seed = 0; seed < seeds(6); ++seed) {
        INFO("seed " << seed);
        Pose pose(seed);
        const Mesh tree = joined(crown(pose, 150 << seed), sheet(-18, -40, 40));
        const auto around_crown = [](const Vec3& point) { return std::min(15 - norm(point), 0.0); };
        CHECK(pose.astray(voxelizer, tree, 0, around_crown) == 0);
        const Vec3 half = pose.three(8, 12);
        const Mesh basin = turned_inward(without(centred_box({half[0], half[1], 5}), 10, 12));
        CHECK(pose.astray(voxelizer, basin, 0, [](const Vec3&) { return -1; }) == 0);
    }
}

BACKEND_TEST("what is sealed in is set, whatever walls lie in it") {
    for (unsigned seed = 0; seed < seeds(12); ++seed) {
        INFO("seed " << seed);
        Pose pose(seed);
        const Mesh cube = rooms(2 + static_cast<int>(seed % 5), 12);
        // A low ring of walls between two slabs winds less than a half around its middle.
        const Mesh hall =
            joined(without(centred_box({10, 10, 3}), 8, 12),
                   joined(box({-12, -12, -6}, {12, 12, -3}), box({-12, -12, 3}, {12, 12, 6})));
        const auto in_hall = [](const Vec3& point) {
            return std::max(
                depth_in({10, 10, 6}, point),
                depth_in({12, 12, 1.5}, {point[0], point[1], std::abs(point[2]) - 4.5}));
        };
        for (const Inside inside : {Inside::automatic, Inside::hidden}) {
            CHECK(pose.astray(
                      voxelizer, cube, 0.5,
                      [](const Vec3& point) {
                          return depth_in({12, 12, 12}, point);
                      },
                      inside) == 0);
            CHECK(pose.astray(voxelizer, hall, 1, in_hall, inside) == 0);
        }
    }
}

BACKEND_TEST("a body with no floor, or a pipe, is filled up to its flat rim") {
    for (unsigned seed = 0; seed < seeds(12); ++seed) {
        INFO("seed " << seed);
        Pose pose(seed);
        const Vec3 half = pose.three(4, 12);
        CHECK(pose.astray(voxelizer, without(centred_box(half), 8, 10), 0.5,
                          [&](const Vec3& point) { return depth_in(half, point); }) == 0);
        const Vec3 pipe{pose.random.real(2, 4), pose.random.real(2, 4), 18};
        CHECK(pose.astray(voxelizer, without(centred_box(pipe), 8, 12), 0.5,
                          [&](const Vec3& point) { return depth_in(pipe, point); }) == 0);
    }
}

BACKEND_TEST("parts that share a face leave no gap, and no trace in the distances") {
    const Mesh stack = joined(box({-12, -12, -8}, {12, 12, 0}), box({-9, -9, 0}, {9, 9, 8}));
    for (unsigned seed = 0; seed < seeds(24); ++seed) {
        INFO("seed " << seed);
        const Pose pose(seed);
        CHECK(pose.astray(voxelizer, stack, 0.01, [](const Vec3& point) {
            return std::max(depth_in({9, 9, 8}, point), 0.0);
        }) == 0);
        const std::vector<float> distances =
            values(voxelizer.run(pose.placed(stack), unit_grid(dims, Mode::sdf)));
        float steepest = 0;
        for (std::size_t i = 1; i < distances.size(); ++i) {
            if (i % side != 0)
                steepest = std::max(steepest, std::abs(distances[i] - distances[i - 1]));
        }
        CHECK(steepest <= 1.5);
    }
    // The diagonals of both faces pass through the corners of cells.
    for (const double size : {0.4, 0.7, 0.8}) {
        const Grid grid = voxelizer.run(joined(box({0, 0, 0}, {40, 40, 10}), box(10, 30)),
                                        {.voxel_size = size, .mode = Mode::sdf});
        const auto index = [&](double at) {
            return static_cast<int>((at - grid.origin()[0]) / size);
        };
        for (int i = index(14); i < index(26); ++i)
            REQUIRE(grid.at({i, i, index(9.9)}).value == -grid.background());
    }
}

BACKEND_TEST(
    "the order of faces, a quarter turn, a mirror and the scale hardly change the inside") {
    for (unsigned seed = 0; seed < seeds(8); ++seed) {
        INFO("seed " << seed);
        Pose pose(seed);
        const Mesh bowl = without(ball({0, 0, 0}, 17, 8), 0, pose.random.whole(20, 110));
        const Mesh mesh = pose.placed(joined(joined(bowl, crown(pose, 20)),
                                             some_of(centred_box(pose.three(3, 9)), 0.7, seed)));
        Mesh other = mesh;
        std::ranges::reverse(other.indices);
        turn_round(other, 0, other.triangle_count());
        transform_mesh(other, {{Vec3{0, 4, 0}, Vec3{4, 0, 0}, Vec3{0, 0, 4}}});
        for (const Inside inside : {Inside::automatic, Inside::hidden}) {
            Options options = unit_grid(dims, Mode::solid);
            options.inside = inside;
            const Grid grid = voxelizer.run(mesh, options);
            options.placement->voxel_size = {4, 4, 4};
            const Grid changed = voxelizer.run(other, options);
            std::uint64_t differing = 0;
            for_each_voxel(dims, [&](const Index3& at) {
                if (grid.at(at).set != changed.at({at[1], at[0], at[2]}).set) ++differing;
            });
            CHECK(100 * differing <= grid.voxel_count());
        }
    }
}

BACKEND_TEST_IF(exists(shared_path("meshes/dirty")), "nor does a turn change that of real assets") {
    for (const char* name :
         {"house.glb", "panda-link6.obj", "ribs.stl", "tree.glb", "xarm-base.stl"}) {
        for (const int size : {64, 128}) {
            INFO(std::string(name) << " at " << size);
            Mesh mesh = fitted(read_mesh(shared_path("meshes/dirty") / name), 0.94);
            const Options options{.resolution = size,
                                  .bounds = Bounds{{-0.5, -0.5, -0.5}, {0.5, 0.5, 0.5}},
                                  .mode = Mode::solid};
            const Grid grid = voxelizer.run(mesh, options);
            transform_mesh(mesh, {{Vec3{0, 0, -1}, Vec3{1, 0, 0}, Vec3{0, -1, 0}}});
            const std::vector<std::uint8_t> before = occupancy(grid);
            const std::vector<std::uint8_t> after = occupancy(voxelizer.run(mesh, options));
            std::uint64_t differing = 0;
            for_each_voxel(grid.dims(), [&](const Index3& at) {
                const Index3 moved{at[1], size - 1 - at[2], size - 1 - at[0]};
                if (before[offset_of(at, grid.dims())] != after[offset_of(moved, grid.dims())])
                    ++differing;
            });
            CHECK(100 * differing <= grid.voxel_count());
        }
    }
}

GPU_TEST("a GPU has the CPU's bits, however many of its threads share each ray, cell and sum") {
    for (unsigned seed = 0; seed < seeds(5); ++seed) {
        const int size = 24 << seed;
        INFO("at " << size);
        const Mesh torn = some_of(ball({0, 0, 0}, 30, 6 << seed / 2), 0.9, seed);
        const Mesh mesh = joined(torn, cards(4 << 2 * seed, 40));
        const Options options{.resolution = size, .mode = Mode::sdf};
        CHECK(identical(voxelizer_on("cuda").run(mesh, options),
                        voxelizer_on("cpu").run(mesh, options)));
    }
}
