// Signed distances at a million points, and training sets.
#include <fmt/format.h>

#include <random>
#include <voxelize/shape.hpp>

#include "bench/bench.hpp"
#include "support/device_array.hpp"

namespace voxelize::bench {
namespace {

constexpr std::size_t count = 1'000'000;

/// Half near the surface, and half anywhere in the cube.
std::vector<float> points_around(const Shape& shape) {
    std::vector<float> points(3 * count);
    shape.sample_surface(std::span(points).first(3 * count / 2), {});
    std::mt19937 random(1);  // NOLINT(cert-msc51-cpp): every run has the same points
    std::normal_distribution<float> near(0, 0.005F);
    std::uniform_real_distribution<float> anywhere(-0.5F, 0.5F);
    for (std::size_t i = 0; i < points.size(); ++i)
        points[i] += i < points.size() / 2 ? near(random) : anywhere(random);
    return points;
}

void run_rows(Bench& bench, const std::string& name, const Workload& workload) {
    const test::DeviceArray<float> positions(workload.positions);
    const test::DeviceArray<std::uint32_t> indices(workload.mesh.indices);
    const DeviceMeshView mesh{positions.data(), workload.mesh.vertex_count(), indices.data(),
                              workload.mesh.triangle_count()};
    Voxelizer gpu({.device = "cuda"});
    Voxelizer cpu({.device = "cpu"});
    const int repeats = bench.settings.repeats;
    const ShapeOptions fitted{.move = {.normalize = 0.94}};
    if (bench.wants("points " + name)) {
        const Shape shape(gpu, mesh, fitted);
        const std::vector<float> points = points_around(shape);
        const test::DeviceArray<float> there(points);
        const test::DeviceArray<float> distances(count);
        const double query = median_milliseconds(repeats, [&] {
            shape.distance(std::span(there.data(), 3 * count), std::span(distances.data(), count));
        });
        fmt::print("{:34} {:9.4f}  preparing {:.2f}", "points " + name, query,
                   median_milliseconds(repeats, [&] { Shape(gpu, mesh, fitted); }));
        if (!bench.settings.bare) {
            const Shape on_cpu(cpu, workload.view(), fitted);
            std::vector<float> expected(count);
            const double time = milliseconds([&] { on_cpu.distance(points, expected); });
            fmt::print(" {}  CPU {:.0f}", bench.verdict(expected == distances.to_host()), time);
        }
        fmt::print("\n");
    }
    if (!bench.wants("samples " + name)) return;
    const Options options{.resolution = 512, .mode = Mode::sdf};
    const SampleOptions counts{200'000, 32'768, 500'000, 230'000};
    TrainingSet found;
    fmt::print("{:34} {:9.4f} ", "samples " + name, median_milliseconds(repeats, [&] {
                   found = take_samples(gpu, run_on_device(gpu, mesh, options), counts);
               }));
    if (bench.settings.bare) return fmt::print("\n");
    const TrainingSet expected = take_samples(cpu, cpu.run(workload.view(), options), counts);
    fmt::print("{}\n",
               bench.verdict(found.surface == expected.surface && found.edges == expected.edges &&
                             found.near == expected.near && found.uniform == expected.uniform));
}

}  // namespace

void point_rows(Bench& bench) {
    const CudaStatus status = cuda_status();
    if (status.gpus.empty()) return fmt::print("point rows: skipped, since {}\n", status.problem);
    for (const std::string name : {"bunny", "fandisk", "xarm-base", "car"}) {
        if (!bench.wants("points " + name) && !bench.wants("samples " + name)) continue;
        const Workload* const workload = bench.workloads.find(name);
        workload != nullptr ? run_rows(bench, name, *workload)
                            : fmt::print("{:34} skipped: its mesh is missing\n", name);
    }
}

}  // namespace voxelize::bench
