#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <cstdio>

#include "bench/bench.hpp"
#include "support/paths.hpp"

int main(int argc, char** argv) {
    using namespace voxelize::bench;
    Settings settings{
        .only = {},
        .program = std::filesystem::read_symlink("/proc/self/exe").replace_filename("voxelize"),
        .cuda_voxelizer = {}};
    std::filesystem::path meshes = voxelize::test::shared_path("meshes");
    CLI::App app("Times voxelize, and checks each result. It exits with 1 if one is wrong.");
    app.add_option("only", settings.only,
                   "Runs the rows whose name, with a comma after it, holds one of these");
    app.add_option("--meshes", meshes,
                   "The folder of fandisk.obj, beetle.obj, stanford-bunny.obj and dirty/");
    app.add_option("--repeats", settings.repeats, "Timed runs for each device row")
        ->check(CLI::PositiveNumber);
    app.add_option("--cuda-voxelizer", settings.cuda_voxelizer,
                   "A cuda_voxelizer program to time beside ours");
    app.add_flag("--bare", settings.bare, "Leaves out checks, baselines and peers, for a profiler");
    CLI11_PARSE(app, argc, argv);

    std::setvbuf(stdout, nullptr, _IOLBF, BUFSIZ);
    Bench bench{settings, Workloads(meshes)};
    try {
        // First, while this process has no context on the GPU.
        command_rows(bench);
#ifdef VOXELIZE_HAS_CUDA
        device_rows(bench);
        distance_rows(bench);
        grid_rows(bench);
        point_rows(bench);
        list_rows(bench);
#else
        fmt::print("device rows: skipped, since this build has no CUDA\n");
#endif
        save_rows(bench);
        cpu_rows(bench);
    } catch (const std::exception& error) {
        fmt::print(stderr, "voxelize_bench: {}\n", error.what());
        return 1;
    }
    return bench.wrong == 0 ? 0 : 1;
}
