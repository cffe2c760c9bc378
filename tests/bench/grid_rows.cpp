// Operations on grids, and their meshes, from device memory to device memory.
#include <fmt/format.h>

#include <voxelize/array.hpp>
#include <voxelize/extract.hpp>
#include <voxelize/operations.hpp>

#include "bench/bench.hpp"
#include "support/device_array.hpp"
#include "support/grids.hpp"

namespace voxelize::bench {
namespace {

template <class AnyGrid>
AnyGrid result_of(GridWork work, const AnyGrid& grid, const AnyGrid& other, Voxelizer& voxelizer) {
    const Length four = Length::voxels(4);
    switch (work) {
        case GridWork::unite:
        case GridWork::subtract:
        case GridWork::intersect:
            return combine(grid, static_cast<Boolean>(work), other, {}, &voxelizer);
        case GridWork::offset:
            return process(grid, {.offset = four}, &voxelizer);
        case GridWork::close:
            return process(grid, {.close = four}, &voxelizer);
        case GridWork::smooth:
            return process(grid, {.smooth = four}, &voxelizer);
        case GridWork::components:
            return components(grid, {}, &voxelizer);
        default:
            return process(grid, {.voxel_size = grid.placement().voxel_size[0] * resampled_size},
                           &voxelizer);
    }
}

void operation_rows(Bench& bench, Voxelizer& gpu) {
    constexpr std::array names{"union", "subtract", "intersect",  "offset",
                               "close", "smooth",   "components", "resample"};
    const auto row = [](const char* name) { return fmt::format("grid-{} bunny 1024", name); };
    const Workload* const bunny = bench.workloads.find("bunny");
    if (bunny == nullptr ||
        std::ranges::none_of(names, [&](const char* name) { return bench.wants(row(name)); }))
        return;
    Options options{.resolution = 1024, .pad = 30, .mode = Mode::sdf};
    const DeviceGrid grid = run_on_device(gpu, bunny->view(), options);
    options.placement = grid.placement();
    options.move = {.scale = Vec3{0.8, 0.8, 0.8}, .rotate = Vec3{0, 70, 0}};
    const DeviceGrid other = run_on_device(gpu, bunny->view(), options);
    for (std::size_t i = 0; i < names.size(); ++i) {
        if (!bench.wants(row(names[i]))) continue;
        const auto work = static_cast<GridWork>(i);
        fmt::print("{:34} {:9.4f}", row(names[i]), median_milliseconds(bench.settings.repeats, [&] {
                       result_of(work, grid, other, gpu);
                   }));
        if (!bench.settings.bare) {
            Voxelizer cpu({.device = "cpu"});
            const Grid first = grid.download();
            const Grid second = other.download();
            const bool is_right = test::identical(result_of(work, grid, other, gpu).download(),
                                                  result_of(work, first, second, cpu));
            fmt::print(" {}  OpenVDB {:.0f}", bench.verdict(is_right),
                       openvdb_milliseconds(work, first, second));
        }
        fmt::print("\n");
    }
}

void mesh_row(Bench& bench, Voxelizer& gpu, const std::string& name, const DeviceGrid& grid,
              const Simplification& simplify) {
    const ExtractOptions how{.style = MeshStyle::smooth, .simplify = simplify};
    std::size_t triangles = 0;
    fmt::print("{:34} {:9.4f}", name, median_milliseconds(bench.settings.repeats, [&] {
                   triangles = extract_mesh(gpu, grid, how).triangle_count();
               }));
    fmt::print(" {:9} triangles", triangles);
    if (!bench.settings.bare) {
        const Mesh found = extract_mesh(gpu, grid, how).download();
        const Grid on_host = grid.download();
        Mesh expected;
        const double on_cpu = milliseconds([&] { expected = extract_mesh(on_host, how); });
        fmt::print(" {}  CPU {:.0f}",
                   bench.verdict(found.positions == expected.positions &&
                                 found.indices == expected.indices),
                   on_cpu);
        if (simplify.faces != 0) {
            const Mesh whole = extract_mesh(gpu, grid, {.simplify = {.tolerance = 0}}).download();
            fmt::print("  meshoptimizer {:.0f}", meshoptimizer_milliseconds(whole, simplify.faces));
        }
    }
    fmt::print("\n");
}

/// 100 cells that touch, in a ball.
std::vector<std::uint8_t> label_image(int side) {
    std::vector<std::uint8_t> labels;
    for (int x = 0; x < side; ++x) {
        for (int y = 0; y < side; ++y) {
            for (int z = 0; z < side; ++z) {
                const double u = 2.0 * x / side - 1;
                const double v = 2.0 * y / side - 1;
                const double w = 2.0 * z / side - 1;
                const auto cell = [](double at, int count) {
                    return std::clamp(static_cast<int>((at / 1.6 + 0.5) * count), 0, count - 1);
                };
                const int label = 1 + cell(u + v * v / 4, 5) * 20 + cell(v + w * w / 4, 5) * 4 +
                                  cell(w + u * u / 4, 4);
                labels.push_back(u * u + v * v + w * w < 0.9 ? label : 0);
            }
        }
    }
    return labels;
}

}  // namespace

void grid_rows(Bench& bench) {
    const CudaStatus status = cuda_status();
    if (status.gpus.empty()) return fmt::print("grid rows: skipped, since {}\n", status.problem);
    Voxelizer gpu({.device = "cuda"});
    operation_rows(bench, gpu);
    for (const char* mesh : {"bunny", "fandisk", "car", "xarm-base"}) {
        const std::string name = fmt::format("simplify {} 512", mesh);
        const Workload* const workload = bench.wants(name) ? bench.workloads.find(mesh) : nullptr;
        if (workload == nullptr) continue;
        const Options options{.resolution = 512,
                              .pad = 14,
                              .mode = Mode::sdf,
                              .inside = Inside::hidden,
                              .offset = Length::voxels(1)};
        mesh_row(bench, gpu, name, run_on_device(gpu, workload->view(), options),
                 {.faces = 50'000});
    }
    if (!bench.wants("label-meshes 512")) return;
    const test::DeviceArray<std::uint8_t> labels(label_image(512));
    const DeviceGrid grid = grid_from_array(
        gpu, labels.data(), {.voxel_size = {1, 1, 1}, .dims = {512, 512, 512}}, {.labels = true});
    mesh_row(bench, gpu, "label-meshes 512", grid, {});
    mesh_row(bench, gpu, "label-meshes 512 whole", grid, {.tolerance = 0});
}

}  // namespace voxelize::bench
