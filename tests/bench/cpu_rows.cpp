#include <fmt/format.h>

#include <voxelize/read.hpp>
#include <voxelize/voxelizer.hpp>

#include "bench/bench.hpp"
#include "support/grids.hpp"
#include "support/paths.hpp"

namespace voxelize::bench {
namespace {

void voxelize_row(Bench& bench, const Workload& bunny, Mode mode) {
    const std::string name = fmt::format("cpu {} bunny 1024", to_string(mode));
    if (!bench.wants(name)) return;
    const Options options{.resolution = 1024, .mode = mode, .inside = Inside::winding};
    Voxelizer cpu({.device = "cpu"});
    const double time = median_milliseconds(std::min(bench.settings.repeats, 5), [&] {
        static_cast<void>(cpu.run(bunny.view(), options));
    });
    if (bench.settings.bare) return fmt::print("{:34} {:9.1f} ms\n", name, time);
    // The GPU's grid where there is one, and otherwise the same work cut up another way.
    const Grid other = Voxelizer({.max_memory = 64 << 20}).run(bunny.view(), options);
    fmt::print("{:34} {:9.1f} ms  {}", name, time,
               bench.verdict(test::identical(cpu.run(bunny.view(), options), other)));
    if (mode == Mode::surface) {
        if (const auto theirs = cuda_voxelizer_milliseconds(bench, bunny.mesh, 1024, "-cpu"))
            fmt::print("  cuda_voxelizer {:.0f} ms, {:.1f}x", *theirs, *theirs / time);
    }
    if (mode == Mode::sdf) {
        const double theirs = openvdb_milliseconds(bunny, other.placement());
        fmt::print("  OpenVDB {:.0f} ms, {:.1f}x", theirs, theirs / time);
    }
    fmt::print("\n");
}

void dirty_row(Bench& bench, const char* mesh, Inside inside) {
    const std::string name = fmt::format("cpu solid {} 128 {}", mesh, to_string(inside));
    if (!bench.wants(name)) return;
    const Workload* workload = bench.workloads.find(mesh);
    if (workload == nullptr) return fmt::print("{:34} skipped: its mesh is missing\n", name);
    Options options{.resolution = 128, .mode = Mode::solid, .inside = inside};
    options.bounds = dirty_bounds;
    Voxelizer two_cores({.device = "cpu", .threads = 2});
    Grid grid = two_cores.run(workload->view(), options);
    const double time = median_milliseconds(std::min(bench.settings.repeats, 3), [&] {
        grid = two_cores.run(workload->view(), options);
    });
    fmt::print("{:34} {:9.1f} ms  {}\n", name, time,
               bench.settings.bare ? ""
                                   : bench.verdict(test::identical(
                                         grid, Voxelizer().run(workload->view(), options))));
}

void read_row(Bench& bench) {
    const std::string name = "read bunny-x64 as OBJ";
    if (!bench.wants(name)) return;
    const test::ScratchFolder folder;
    const std::filesystem::path file = folder.path() / "large.obj";
    const Mesh& mesh = bench.workloads.find("bunny-x64")->mesh;
    save_obj(mesh, file);
    const double time = median_milliseconds(3, [&] { static_cast<void>(read_mesh(file)); });
    const double megabytes = static_cast<double>(file_size(file)) / 1e6;
    fmt::print("{:34} {:9.1f} ms  {}  {:.0f} MB at {:.0f} MB/s\n", name, time,
               bench.verdict(read_mesh(file).indices == mesh.indices), megabytes,
               megabytes / time * 1000);
}

}  // namespace

void cpu_rows(Bench& bench) {
    const Workload* bunny = bench.workloads.find("bunny");
    if (bunny == nullptr) return fmt::print("CPU rows: skipped, since the bunny is missing\n");
    for (const Mode mode : {Mode::surface, Mode::solid, Mode::sdf})
        voxelize_row(bench, *bunny, mode);
    for (const char* mesh : dirty_names) {
        for (const Inside inside : {Inside::automatic, Inside::hidden})
            dirty_row(bench, mesh, inside);
    }
    read_row(bench);
}

}  // namespace voxelize::bench
