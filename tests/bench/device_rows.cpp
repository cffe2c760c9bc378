#include <fmt/format.h>

#include <cmath>

#include "bench/baseline.hpp"
#include "bench/bench.hpp"
#include "support/device_array.hpp"
#include "support/grids.hpp"

namespace voxelize::bench {
namespace {

using test::DeviceArray;

struct Row {
    Mode mode;
    std::string mesh;
    int resolution;
    bool has_baseline = true;  ///< Not where it would take minutes, or more memory than there is.
    Inside inside = Inside::winding;
    std::uint64_t max_memory = 0;

    [[nodiscard]] std::string name() const {
        return fmt::format("{} {} {}{}{}", to_string(mode), mesh, resolution,
                           inside != Inside::winding || is_dirty(mesh)
                               ? fmt::format(" {}", to_string(inside))
                               : "",
                           max_memory != 0 ? " 2G" : "");
    }
};

std::vector<Row> clean_rows() {
    using enum Mode;
    constexpr std::uint64_t two_gib = std::uint64_t{2} << 30;
    return {{surface, "bunny", 256},
            {surface, "bunny", 1024},
            {surface, "bunny", 2048},
            {surface, "bunny", 4096},
            {surface, "bunny", 8192, false},
            {surface, "bunny", 16'384, false, Inside::winding, two_gib},
            {surface, "bunny-x64", 1024},
            {surface, "bunny-x64", 4096},
            {surface, "fandisk", 2048},
            {surface, "beetle", 1024},
            {surface, "tilted-box", 256},
            {surface, "bunny-20M", 2048},
            {surface, "slivers", 1024, false},
            {surface, "bunny-in-box", 2048, false},
            {surface, "bunny-textured", 1024, false},
            {surface, "bunny-dressed", 1024, false},
            {surface, "bunny-lined", 1024, false},
            {solid, "bunny", 256},
            {solid, "bunny", 1024},
            {solid, "bunny", 1024, true, Inside::automatic},
            {solid, "bunny", 2048},
            {solid, "bunny", 4096},
            {solid, "bunny", 8192, false},
            {solid, "bunny", 16'384, false, Inside::winding, two_gib},
            {solid, "bunny-x64", 1024},
            {solid, "bunny-x64", 1024, false, Inside::automatic},
            {solid, "fandisk", 2048},
            {solid, "stanford-bunny", 1024, false},
            {solid, "bunny-soup", 256, false, Inside::automatic},
            {sdf, "bunny", 256},
            {sdf, "bunny", 1024},
            {sdf, "bunny", 2048},
            {sdf, "bunny", 4096, false},
            {sdf, "bunny-x64", 1024},
            {sdf, "fandisk", 2048},
            {fraction, "bunny", 1024},
            {enclosed, "bunny", 1024}};
}

std::vector<Row> rows() {
    using enum Mode;
    std::vector<Row> all = clean_rows();
    for (const char* mesh : dirty_names) {
        for (const Inside inside : {Inside::automatic, Inside::hidden}) {
            all.push_back({solid, mesh, 256, false, inside});
            // Its winding number is summed everywhere, which takes the CPU long to check.
            if (mesh == std::string_view("foliage")) continue;
            all.insert(all.end(), {{solid, mesh, 1024, false, inside},
                                   {sdf, mesh, 256, false, inside},
                                   {sdf, mesh, 1024, false, inside},
                                   {fraction, mesh, 256, false, inside}});
        }
        all.push_back({solid, mesh, 256, false, Inside::winding});
        all.push_back({solid, mesh, 256, false, Inside::parity});
    }
    all.push_back({solid, "foliage", 1024, false, Inside::hidden});
    return all;
}

double free_megabytes() {
    std::size_t free = 0;
    std::size_t total = 0;
    cuda::check(cudaMemGetInfo(&free, &total), "measuring memory");
    return static_cast<double>(free) / 1e6;
}

bool is_right(Bench& bench, const Row& row, const Workload& workload, const Options& options,
              const DeviceGrid& result) {
    if (result.triangles_processed() != workload.mesh.triangle_count()) return false;
    Voxelizer cpu({.device = "cpu"});
    if (row.mesh == "foliage" && row.inside == Inside::winding) {
        // The whole of it takes the CPU minutes, so only its first slab is compared.
        Options slab = options;
        slab.placement = result.placement();
        slab.placement->dims[0] = 24;
        const Grid wanted = cpu.run(workload.view(), slab);
        std::vector<std::uint8_t> found(wanted.box().volume());
        result.download().copy_occupancy(wanted.box(), found, Order::z_fastest);
        std::vector<std::uint8_t> expected(found.size());
        wanted.copy_occupancy(wanted.box(), expected, Order::z_fastest);
        return found == expected;
    }
    if (row.mesh != "bunny-soup")
        return test::identical(result.download(), cpu.run(workload.view(), options));
    // The CPU takes far longer over the soup, which differs from the bunny only at its cracks.
    const auto closed =
        static_cast<double>(cpu.run(bench.workloads.find("bunny")->view(), options).voxel_count());
    return std::abs(static_cast<double>(result.voxel_count()) / closed - 1) < 0.001;
}

/// Its time, and whether it set `voxels` too.
std::pair<double, bool> run_baseline(const DeviceMeshView& mesh, const Bounds& bounds,
                                     const Placement& grid, Mode mode, std::uint64_t voxels) {
    const std::uint64_t words = (Box{{}, grid.dims}.volume() + 31) / 32;
    const DeviceArray<std::uint32_t> bits(words);
    const double time =
        median_milliseconds(1, [&] { voxelize_densely(mesh, bounds, grid, mode, bits.data()); });
    return {time, count_dense_bits(bits.data(), words) == voxels};
}

std::string beside(std::optional<double> theirs, double ours) {
    return theirs ? fmt::format("{:10.3f} {:7.1f}x", *theirs, *theirs / ours)
                  : std::string(19, ' ');
}

void run_row(Bench& bench, const Row& row, const Workload& workload) {
    const DeviceArray<float> positions(workload.positions);
    const DeviceArray<std::uint32_t> indices(workload.mesh.indices);
    const DeviceMeshView mesh{positions.data(), workload.mesh.vertex_count(), indices.data(),
                              workload.mesh.triangle_count(), &workload.mesh.appearance};
    const Bounds bounds = mesh_bounds(workload.view());
    Options options{.resolution = row.resolution, .mode = row.mode, .inside = row.inside};
    if (row.mesh == "bunny-textured") options.channels = {true, true, true, true};
    if (row.mesh == "bunny-dressed" || row.mesh == "bunny-lined") {
        options.channels = every_channel();
        options.channels.dual = false;
        options.alpha_cutoff = auto_cutoff;
    }
    if (is_dirty(row.mesh)) options.bounds = dirty_bounds;
    options.placement = place_grid(bounds, options);

    const double free_before = free_megabytes();
    Voxelizer gpu({.device = "cuda", .max_memory = row.max_memory});
    const double time = median_milliseconds(
        bench.settings.repeats, [&] { static_cast<void>(run_on_device(gpu, mesh, options)); });
    if (bench.settings.bare) return fmt::print("{:34} {:9.4f}\n", row.name(), time);
    const DeviceGrid result = run_on_device(gpu, mesh, options);
    const double megabytes = free_before - free_megabytes();
    const double working_megabytes = static_cast<double>(gpu.peak_memory()) / 1e6;

    bool right = is_right(bench, row, workload, options, result);
    std::optional<double> baseline;
    std::optional<double> peer;
    if (row.has_baseline && (row.mode == Mode::surface || row.mode == Mode::solid)) {
        // The baseline's inside is by parity, and the bunny overlaps itself by a few voxels.
        Options by_parity = options;
        by_parity.inside = Inside::parity;
        const std::uint64_t voxels = run_on_device(gpu, mesh, by_parity).voxel_count();
        const auto [baseline_time, agrees] =
            run_baseline(mesh, bounds, *options.placement, row.mode, voxels);
        baseline = baseline_time;
        right = right && agrees;
        peer = cuda_voxelizer_milliseconds(bench, workload.mesh, row.resolution,
                                           row.mode == Mode::solid ? "-solid" : "");
    }
    if (row.has_baseline && row.mode == Mode::sdf)
        baseline = openvdb_milliseconds(workload, *options.placement);
    fmt::print("{:34} {:9.4f} {:7.0f} {:7.0f} {:13} {:5} {} {}\n", row.name(), time,
               working_megabytes, megabytes, result.voxel_count(), bench.verdict(right),
               beside(baseline, time), beside(peer, time));
}

}  // namespace

void device_rows(Bench& bench) {
    const CudaStatus status = cuda_status();
    if (status.gpus.empty()) return fmt::print("device rows: skipped, since {}\n", status.problem);
    fmt::print("{:34} {:>9} {:>7} {:>7} {:>13} {:5} {:>19} {:>19}\n", status.gpus[0].name, "ms",
               "work MB", "all MB", "voxels", "check", "baseline ms", "cuda_voxelizer ms");
    for (const Row& row : rows()) {
        if (!bench.wants(row.name())) continue;
        const Workload* workload = bench.workloads.find(row.mesh);
        workload != nullptr ? run_row(bench, row, *workload)
                            : fmt::print("{:34} skipped: its mesh is missing\n", row.name());
    }
}

}  // namespace voxelize::bench
