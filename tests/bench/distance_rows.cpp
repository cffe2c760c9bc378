// Wide bands, offsets, and meshes that are not simplified.
#include <fmt/format.h>

#include <voxelize/extract.hpp>

#include "bench/bench.hpp"
#include "support/device_array.hpp"
#include "support/grids.hpp"

namespace voxelize::bench {
namespace {

enum class Timed : std::uint8_t { grid, mesh, both };

struct Row {
    std::string work;
    std::string mesh;
    int resolution;
    Options options;
    Timed timed = Timed::grid;

    [[nodiscard]] std::string name() const {
        return fmt::format("{} {} {}", work, mesh, resolution);
    }
};

std::vector<Row> rows() {
    const auto band = [](double width) { return Options{.mode = Mode::sdf, .band = width}; };
    const Options udf{.mode = Mode::udf};
    const Options grown{.mode = Mode::sdf, .offset = Length::voxels(1)};
    Options grown_hidden = grown;
    grown_hidden.inside = Inside::hidden;
    std::vector<Row> all{
        {"band-full", "bunny", 256, band(full_band)},
        {"band-full", "bunny", 512, band(full_band)},
        {"band-full", "house", 512, band(full_band)},
        {"band-full", "xarm-base", 512, band(full_band)},
        {"band-6", "bunny", 1024, band(6)},
        {"band-6.1", "bunny", 1024, band(6.1)},
        {"band-24", "bunny", 1024, band(24)},
        {"udf", "engine", 256, udf},
        {"udf", "bunny-x64", 64, udf},
        {"udf", "bunny-x64", 256, udf},
        {"udf", "bunny-x64", 1024, udf},
        {"hollow", "bunny", 1024, {.mode = Mode::solid, .hollow = Length::voxels(20)}},
        {"extract", "bunny", 1024, band(3), Timed::mesh},
        {"extract", "fandisk", 1024, band(3), Timed::mesh},
        {"extract-blocks", "bunny", 1024, {.mode = Mode::solid}, Timed::mesh}};
    for (const int resolution : {512, 1024}) {
        for (const char* mesh : {"bunny", "house", "ribs", "panda-link6", "xarm-base", "soup"})
            all.push_back({"remesh", mesh, resolution, grown, Timed::both});
        all.push_back({"remesh-hidden", "foliage", resolution, grown_hidden, Timed::both});
    }
    all.push_back({"remesh", "foliage", 512, grown, Timed::both});
    return all;
}

void run_row(Bench& bench, const Row& row, const Workload& workload) {
    const test::DeviceArray<float> positions(workload.positions);
    const test::DeviceArray<std::uint32_t> indices(workload.mesh.indices);
    const DeviceMeshView mesh{positions.data(), workload.mesh.vertex_count(), indices.data(),
                              workload.mesh.triangle_count()};
    // The mesh takes 0.94 of the grid, as it does for the peers.
    Options options = row.options;
    options.placement = place_grid(mesh_bounds(workload.view()),
                                   {.resolution = row.resolution, .pad = row.resolution * 3 / 100});

    const ExtractOptions whole{.simplify = {.tolerance = 0}};
    Voxelizer gpu({.device = "cuda"});
    const DeviceGrid grid = run_on_device(gpu, mesh, options);
    const double time = median_milliseconds(bench.settings.repeats, [&] {
        const DeviceGrid own = row.timed == Timed::mesh ? grid : run_on_device(gpu, mesh, options);
        if (row.timed != Timed::grid) static_cast<void>(extract_mesh(gpu, own, whole));
    });
    fmt::print("{:34} {:9.4f} {:13}", row.name(), time, grid.voxel_count());
    if (bench.settings.bare) return fmt::print("\n");

    const Grid wanted = Voxelizer({.device = "cpu"}).run(workload.view(), options);
    bool is_right = test::identical(grid.download(), wanted);
    std::size_t triangles = 0;
    if (row.timed != Timed::grid) {
        const Mesh found = extract_mesh(gpu, grid, whole).download();
        const Mesh expected = extract_mesh(wanted, whole);
        is_right &= found.positions == expected.positions && found.indices == expected.indices;
        triangles = found.triangle_count();
    }
    fmt::print(" {:13} {}\n", triangles, bench.verdict(is_right));
}

}  // namespace

void distance_rows(Bench& bench) {
    const CudaStatus status = cuda_status();
    if (status.gpus.empty())
        return fmt::print("distance rows: skipped, since {}\n", status.problem);
    fmt::print("{:34} {:>9} {:>13} {:>13} check\n", status.gpus[0].name, "ms", "voxels",
               "triangles");
    for (const Row& row : rows()) {
        if (!bench.wants(row.name())) continue;
        const Workload* workload = bench.workloads.find(row.mesh);
        workload != nullptr ? run_row(bench, row, *workload)
                            : fmt::print("{:34} skipped: its mesh is missing\n", row.name());
    }
}

}  // namespace voxelize::bench
