// `sdf` measures to the boundary of the solid.
#include <algorithm>
#include <cmath>

#include "grid/grid_data.hpp"
#include "modes/reference.hpp"
#include "support/backends.hpp"
#include "support/dirty_meshes.hpp"
#include "support/random_meshes.hpp"

using namespace voxelize;
using namespace voxelize::test;

namespace {

Options sdf_options(const Index3& dims, double band = full_band) {
    Options options = unit_grid(dims, Mode::sdf);
    options.band = band;
    return options;
}

double distance_to(const Bounds& box, const Vec3& point) {
    double squared = 0;
    for (std::size_t i = 0; i < 3; ++i)
        squared += std::pow(std::clamp(point[i], box.min[i], box.max[i]) - point[i], 2);
    return std::sqrt(squared);
}

/// The boxes' planes cut space into blocks, each of which is inside their union or outside.
class BoxUnion {
public:
    explicit BoxUnion(const std::vector<Bounds>& boxes) : inside_(boxes) {
        std::array<std::vector<double>, 3> planes;
        for (std::size_t axis = 0; axis < 3; ++axis) {
            planes[axis] = {-100, 100};
            for (const Bounds& box : boxes)
                planes[axis].insert(planes[axis].end(), {box.min[axis], box.max[axis]});
            std::ranges::sort(planes[axis]);
            planes[axis].erase(std::ranges::unique(planes[axis]).begin(), planes[axis].end());
        }
        const auto blocks = [&](std::size_t axis) { return std::ssize(planes[axis]) - 1; };
        for_each_voxel({int(blocks(0)), int(blocks(1)), int(blocks(2))}, [&](const Index3& at) {
            Bounds block;
            Vec3 middle{};
            for (std::size_t axis = 0; axis < 3; ++axis) {
                block.min[axis] = planes[axis][at[axis]];
                block.max[axis] = planes[axis][at[axis] + 1];
                middle[axis] = (block.min[axis] + block.max[axis]) / 2;
            }
            if (nearest(inside_, middle) > 0) outside_.push_back(block);
        });
    }

    [[nodiscard]] double signed_distance(const Vec3& point) const {
        return nearest(inside_, point) - nearest(outside_, point);
    }

private:
    static double nearest(const std::vector<Bounds>& blocks, const Vec3& point) {
        double least = HUGE_VAL;
        for (const Bounds& block : blocks) least = std::min(least, distance_to(block, point));
        return least;
    }

    std::vector<Bounds> inside_, outside_;
};

/// Of a full band, against the union of the boxes.
double largest_error(const Grid& grid, const std::vector<Bounds>& boxes) {
    const BoxUnion exact(boxes);
    double largest = 0;
    for_each_voxel(grid.dims(), [&](const Index3& at) {
        const double wanted = exact.signed_distance(reference::centre(at));
        const double error = std::abs(grid.at(at).value - wanted);
        REQUIRE(!std::isnan(error));
        largest = std::max(largest, error);
    });
    return largest;
}

float largest_step(const Grid& grid) {
    const std::vector<float> all = values(grid);
    float largest = 0;
    for_each_voxel(grid.dims(), [&](const Index3& voxel) {
        for (std::size_t axis = 0; axis < 3; ++axis) {
            Index3 next = voxel;
            if (++next[axis] == grid.dims()[axis]) continue;
            largest = std::max(largest, std::abs(all[offset_of(voxel, grid.dims())] -
                                                 all[offset_of(next, grid.dims())]));
        }
    });
    return largest;
}

double largest_difference(const Grid& a, const Grid& b) {
    const std::vector<float> first = values(a);
    const std::vector<float> second = values(b);
    double largest = 0;
    for (std::size_t i = 0; i < first.size(); ++i)
        largest = std::max<double>(largest, std::abs(first[i] - second[i]));
    return largest;
}

}  // namespace

BACKEND_TEST("a box in two parts has the distances of one") {
    for (const double band : {3.0, full_band}) {
        const Options options = sdf_options({16, 16, 16}, band);
        const Grid whole = voxelizer.run(box(2, 14), options);
        for (const double overlap : {0.0, 0.1, 2.0}) {
            INFO("band " << band << ", overlap " << overlap);
            const Mesh parts = joined(box({2, 2, 2}, {8 + overlap, 14, 14}),
                                      box({8 - overlap, 2, 2}, {14, 14, 14}));
            const Grid grid = voxelizer.run(parts, options);
            CHECK(grid.at({8, 8, 8}).value == std::max(-5.5, -band));
            CHECK(largest_difference(grid, whole) < 0.01);
        }
    }
}

BACKEND_TEST("buried faces go though their lines meet too many others to count") {
    // So far off that their own faces are not looked at.
    const Mesh plates = stacked(box({0, 0, -1001}, {16, 16, -1000}), 6001);
    const Mesh parts = joined(box({2, 2, 2}, {14, 14, 10}), box({2, 2, 6}, {14, 14, 14}));
    Options options = sdf_options({16, 16, 16});
    options.inside = Inside::winding;
    const Grid grid = voxelizer.run(joined(parts, plates), options);
    CHECK(largest_error(grid, {{{2, 2, 2}, {14, 14, 14}}}) <= 1.5);
}

BACKEND_TEST("faces are cut alike whether those on their lines are listed or in a tree") {
    const Mesh parts = joined(box({2, 2, 2}, {14, 14, 10.3}), box({3.2, 1.4, 6}, {14.6, 12, 10.8}));
    Options options = sdf_options({16, 16, 16});
    options.inside = Inside::winding;
    const Grid alone = voxelizer.run(parts, options);
    CHECK(largest_error(alone, {{{2, 2, 2}, {14, 14, 10.3}}, {{3.2, 1.4, 6}, {14.6, 12, 10.8}}}) <=
          0.36);
    // Each plate puts up to four faces in a list, which has room for 512.
    for (const int plates : {100, 600}) {
        const Mesh below = stacked(box({0, 0, -1001}, {16, 16, -1000}), plates);
        CHECK(largest_difference(voxelizer.run(joined(parts, below), options), alone) == 0);
    }
}

BACKEND_TEST("a face just under the surface is buried, and the walls of a slit are not") {
    const Options options = sdf_options({16, 16, 16});
    const Mesh lined = joined(box(1.6, 14.4), box(2.3, 13.7));
    CHECK(voxelizer.run(lined, options).at({8, 8, 2}).value == doctest::Approx(-0.9).epsilon(0.01));

    const Mesh apart = joined(box({2, 2, 2}, {7.75, 14, 14}), box({8, 2, 2}, {14, 14, 14}));
    CHECK(voxelizer.run(apart, options).at({7, 8, 8}).value == -0.25F);
    CHECK(voxelizer.run(joined(apart, box(1, 15)), options).at({7, 8, 8}).value == -6.5F);
}

BACKEND_TEST("a slit stays between copies of parts, and beside one that is inside out") {
    const Bounds left{{2, 2, 2}, {7.75, 14, 14}};
    const Bounds right{{8, 2, 2}, {14, 14, 14}};
    const Mesh first = box(left.min, left.max);
    const Mesh second = box(right.min, right.max);
    Mesh copies = joined(first, second);
    for (int i = 1; i < 30; ++i) copies = joined(copies, joined(first, second));
    for (const Mesh& mesh :
         {joined(joined(first, second), joined(first, second)), copies,
          joined(first, turned_inward(second)), joined(turned_inward(first), second)}) {
        INFO(mesh.triangle_count());
        CHECK(largest_error(voxelizer.run(mesh, sdf_options({16, 16, 16})), {left, right}) < 0.01);
    }
}

BACKEND_TEST("nested shells have the distances of the outermost") {
    // The second are too crowded for lines.
    for (const auto& [shells, tolerance] : {std::pair{40, 0.01}, {400, 1.75}}) {
        Mesh mesh = box(1.7, 14.3);
        for (int i = 1; i < shells; ++i)
            mesh = joined(mesh, box(1.7 + 4.0 * i / shells, 14.3 - 4.0 * i / shells));
        INFO(shells);
        CHECK(largest_error(voxelizer.run(mesh, sdf_options({16, 16, 16})),
                            {{{1.7, 1.7, 1.7}, {14.3, 14.3, 14.3}}}) < tolerance);
    }
}

BACKEND_TEST("a part in the wall of a cavity is buried") {
    const Mesh hollow = joined(box(1, 15), turned_inward(box(6, 10)));
    const Options options = sdf_options({16, 16, 16});
    const Grid grid = voxelizer.run(joined(hollow, box({2.2, 3, 3}, {4.8, 13, 13})), options);
    CHECK(grid.at({3, 8, 8}).value == -2.5F);
    CHECK(grid.at({7, 8, 8}).value == 1.5F);
    CHECK(largest_difference(grid, voxelizer.run(hollow, options)) < 0.01);
}

BACKEND_TEST("a buried part counts for nothing though it holds no centre") {
    const Options options = sdf_options({16, 16, 16});
    const Grid plain = voxelizer.run(box(2, 14), options);
    for (const Mesh& part :
         {box(7.6, 7.9), box({4, 4, 2.6}, {12, 12, 2.8}), box({13.1, 4, 4}, {13.3, 12, 12}),
          box({6, 7.4, 7.4}, {6.2, 7.6, 7.6})}) {
        INFO(part.positions[0]);
        CHECK(largest_difference(voxelizer.run(joined(box(2, 14), part), options), plain) < 0.01);
    }
}

BACKEND_TEST("a wire that passes between the centres counts only outside") {
    const Mesh body = box({20, 2, 2}, {32, 14, 14});
    const Options options = sdf_options({56, 16, 16});
    const Grid grid = voxelizer.run(joined(body, box({1, 7.6, 7.75}, {55, 7.75, 7.9})), options);
    CHECK(std::abs(grid.at({26, 7, 7}).value + 5.5) <= 0.5);
    CHECK(grid.at({8, 7, 7}).value == doctest::Approx(std::hypot(0.1, 0.25)).epsilon(0.005));
}

BACKEND_TEST("a wide band agrees with distances to every triangle of a fine mesh") {
    const Mesh mesh = RandomMeshes(2).blob({9, 11, 10}, 7, 3);
    Options options = sdf_options({20, 20, 90});
    options.mode = Mode::udf;
    const Grid grid = voxelizer.run(mesh, options);
    for_each_voxel({7, 7, 30}, [&](const Index3& at) {
        const Index3 voxel{3 * at[0], 3 * at[1], 3 * at[2]};
        const double wanted = reference::distance(mesh, reference::centre(voxel));
        REQUIRE(std::abs(grid.at(voxel).value - wanted) < 0.005);
    });
}

BACKEND_TEST("udf measures to buried faces too") {
    Options options = sdf_options({16, 16, 16});
    options.mode = Mode::udf;
    CHECK(voxelizer.run(joined(box(2, 14), box(7, 9)), options).at({8, 8, 8}).value == 0.5F);
}

BACKEND_TEST("a hole's closure counts, and so does a sheet outside") {
    Mesh mesh = box(2, 14);
    mesh.indices.resize(30);
    const Options options = sdf_options({16, 16, 24});
    const Grid grid = voxelizer.run(mesh, options);
    CHECK(std::abs(grid.at({8, 8, 12}).value + 1.5) <= 0.5);
    CHECK(std::abs(grid.at({8, 8, 16}).value - 2.5) <= 0.5);
    const Mesh with_sheet = joined(box(2, 14), triangle({6, 6, 21}, {12, 6, 21}, {6, 12, 21}));
    CHECK(voxelizer.run(with_sheet, options).at({7, 7, 19}).value == 1.5F);
}

BACKEND_TEST("a face that slopes through a layer of centres is not buried") {
    Mesh mesh = box({2, 2, 2}, {14, 14, 8.5});
    for (const std::size_t corner : {5, 7}) mesh.positions[3 * corner + 2] += 1.0 / 256;
    mesh = part_of(mesh, [](std::size_t triangle) { return triangle != 0; });
    const Grid grid = voxelizer.run(mesh, sdf_options({16, 16, 16}));
    CHECK(std::abs(grid.at({8, 8, 9}).value - 1) < 0.01);
    CHECK(std::abs(grid.at({8, 8, 7}).value + 1) < 0.01);
}

BACKEND_TEST("unions of boxes agree with their exact distances") {
    for (unsigned seed = 0; seed < seeds(12); ++seed) {
        RandomMeshes random(seed);
        std::vector<Bounds> boxes(4);
        Mesh mesh;
        for (Bounds& own : boxes) {
            for (std::size_t axis = 0; axis < 3; ++axis) {
                own.min[axis] = random.whole(16, 150) / 16.0;
                own.max[axis] = own.min[axis] + random.whole(50, 180) / 16.0;
            }
            mesh =
                mesh.indices.empty() ? box(own.min, own.max) : joined(mesh, box(own.min, own.max));
        }
        const BoxUnion exact(boxes);
        const Index3 dims{22, 23, 21};
        const double band = seed % 2 == 0 ? full_band : 4;
        const std::vector<float> found = values(voxelizer.run(mesh, sdf_options(dims, band)));
        for_each_voxel(dims, [&](const Index3& voxel) {
            const double wanted =
                std::clamp(exact.signed_distance(reference::centre(voxel)), -band, band);
            INFO("seed " << seed << " at " << voxel[0] << "," << voxel[1] << "," << voxel[2]);
            REQUIRE(std::abs(found[offset_of(voxel, dims)] - wanted) <= 0.5);
        });
    }
}

BACKEND_TEST("neighbours differ by 1.5 voxels at most, and the sign is solid's") {
    for (unsigned seed = 0; seed < seeds(32); ++seed) {
        INFO("seed " << seed);
        RandomMeshes random(seed);
        const Index3 dims = random.dims(12, 34);
        const Mesh mesh = random.solid(
            static_cast<SolidKind>(seed % static_cast<unsigned>(SolidKind::count)), dims);
        const Grid grid = voxelizer.run(mesh, sdf_options(dims, seed % 3 == 0 ? 3 : full_band));
        CHECK(largest_step(grid) <= 1.5);
        CHECK(std::ranges::equal(
            values(grid), occupancy(voxelizer.run(mesh, unit_grid(dims, Mode::solid))),
            [](float value, std::uint8_t set) { return (value < 0) == (set != 0); }));
    }
}

BACKEND_TEST("voxels need not be cubic") {
    Options options{.resolution = Resolution(16, 16, 8),
                    .bounds = Bounds{{0, 0, 0}, {16, 16, 16}},
                    .mode = Mode::sdf};
    const Grid grid = voxelizer.run(box(2, 14), options);
    CHECK(grid.at({8, 8, 0}).value == 1);
    CHECK(grid.at({0, 8, 4}).value == 1.5F);
    CHECK(grid.at({0, 8, 0}).value == doctest::Approx(std::hypot(1.5, 1)));
    CHECK(grid.at({7, 7, 3}) == Voxel{.set = true, .value = -5});
    CHECK(grid.background() == 6);

    // The band is 6 long, so that is the padding on every axis.
    const Grid fitted =
        voxelizer.run(box(0, 4), {.voxel_size = VoxelSize(1, 1, 2), .mode = Mode::udf});
    CHECK(fitted.dims() == Index3{16, 16, 8});
}

BACKEND_TEST("a dense mesh on a coarse grid has the bits that a larger grid gives it") {
    const Mesh mesh = joined(ball({8, 8, 8}, 5, 230), triangle({1, 1, 1}, {15, 2, 1}, {3, 14, 2}));
    const Grid small = voxelizer.run(mesh, sdf_options({16, 16, 16}, 3));
    std::vector<float> part(4096);
    const Grid tall = voxelizer.run(mesh, sdf_options({16, 16, 300}, 3));
    copy_elements(tall, FieldId::values, small.box(), part, Order::z_fastest);
    CHECK(values(small) == part);
}

BACKEND_TEST("a band that cannot fit is refused") {
    const Options options{.resolution = 16'384, .mode = Mode::sdf, .band = 1600};
    CHECK_THROWS_AS(static_cast<void>(voxelizer.run(box(0, 1), options)), LimitError);
}
