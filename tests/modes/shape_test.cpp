// Point queries and samples. tests/python holds them to other programs.
#include <voxelize/shape.hpp>

#include "support/backends.hpp"
#include "support/dirty_meshes.hpp"
#include "support/random_meshes.hpp"

using namespace voxelize;
using namespace voxelize::test;

namespace {

std::vector<double> cloud(std::size_t count, double low, double high) {
    RandomMeshes random(1);
    std::vector<double> points(3 * count);
    for (double& coordinate : points) coordinate = random.real(low, high);
    return points;
}

/// Parts that cross, one of them open, and loose cards.
Mesh untidy() {
    Mesh mesh = joined(box(-0.3, 0.2), octahedron({0.2, 0.1, 0.15}, 0.3));
    mesh.indices.resize(mesh.indices.size() - 3);
    return joined(mesh, cards(20, 0.1));
}

}  // namespace

BACKEND_TEST("distances to a box are its own") {
    const Shape shape(voxelizer, box(-1, 1));
    const std::vector<double> points = cloud(20'000, -3, 3);
    std::vector<double> distances(points.size() / 3);
    shape.distance(points, distances);
    double worst = 0;
    for (std::size_t i = 0; i < distances.size(); ++i) {
        const auto beyond = [&](std::size_t axis) { return std::abs(points[3 * i + axis]) - 1; };
        const double outside = std::hypot(std::max(beyond(0), 0.0), std::max(beyond(1), 0.0),
                                          std::max(beyond(2), 0.0));
        const double inside = std::min(std::max({beyond(0), beyond(1), beyond(2)}), 0.0);
        worst = std::max(worst, std::abs(distances[i] - outside - inside));
    }
    CHECK(worst < 2e-6);
    distances.pop_back();
    CHECK_THROWS_AS(shape.distance(points, distances), OptionError);
}

BACKEND_TEST("a shape gives its mesh's grids") {
    const Mesh mesh = untidy();
    const Shape shape(voxelizer, mesh, {.resolution = 32});
    for (const Mode mode : {Mode::surface, Mode::solid, Mode::sdf}) {
        const Options options{.resolution = 32, .mode = mode};
        CHECK(identical(run(voxelizer, shape, options), voxelizer.run(mesh, options)));
    }
}

GPU_TEST("queries and samples are the CPU's") {
    const std::vector<double> points = cloud(17'000, -0.6, 0.6);
    const auto answers = [&](const std::string& device, Inside inside) {
        const Shape shape(voxelizer_on(device), untidy(), {.inside = inside, .resolution = 32});
        std::vector<std::vector<double>> all(7, std::vector<double>(points.size()));
        shape.distance(points, std::span(all[0]).first(points.size() / 3), all[1]);
        shape.closest(points, all[2], {}, all[3]);
        CHECK(shape.sample_surface(all[4], all[5], 1));
        CHECK(shape.sample_edges(all[6], {}, 15, 2));
        return all;
    };
    for (const Inside inside : {Inside::automatic, Inside::parity})
        CHECK(answers("cuda", inside) == answers("cpu", inside));
}

GPU_TEST("a grid's samples and dual vertices are the CPU's") {
    Voxelizer& gpu = voxelizer_on("cuda");
    Voxelizer& cpu = voxelizer_on("cpu");
    const DeviceGrid grid = run_on_device(gpu, untidy(), {.resolution = 32, .mode = Mode::sdf});
    const TrainingSet found = take_samples(gpu, grid, {500, 500, 500, 500});
    const TrainingSet expected = take_samples(cpu, grid.download(), {500, 500, 500, 500});
    CHECK(std::tie(found.surface, found.edges, found.near, found.uniform) ==
          std::tie(expected.surface, expected.edges, expected.near, expected.uniform));

    const std::vector<double> points = cloud(1000, -0.6, 0.6);
    std::vector<float> there(1000);
    std::vector<float> here(1000);
    sample(gpu, grid, points, "values", there);
    sample(cpu, grid.download(), points, "values", here);
    CHECK(there == here);

    const Options dual{.resolution = 32, .channels = {.dual = true}};
    CHECK(identical(gpu.run(untidy(), dual), cpu.run(untidy(), dual)));
}
