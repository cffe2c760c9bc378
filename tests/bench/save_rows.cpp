// From a result on the device, or on the host where there is none, to a closed file, and back.
#include <fmt/format.h>

#include <fstream>
#include <voxelize/device.hpp>
#include <voxelize/read.hpp>
#include <voxelize/write.hpp>

#include "bench/bench.hpp"
#include "support/paths.hpp"

namespace voxelize::bench {
namespace {

namespace fs = std::filesystem;

struct SaveRow {
    Mode mode;
    int resolution;
    const char* format;
};

std::string bytes_of(const fs::path& file) {
    std::string bytes(file_size(file), 0);
    std::ifstream(file).read(bytes.data(), static_cast<std::streamsize>(bytes.size()));
    return bytes;
}

bool is_same_as_from(const Grid& grid, const fs::path& file) {
    const fs::path other = fs::path(file).replace_filename("other") += file.extension();
    write_grid(grid, other, {.threads = 3});
    const bool is_vdb = file.extension() == ".vdb";
    const std::size_t past_uuid = is_vdb ? 57 : 0;
    return bytes_of(file).compare(past_uuid, std::string::npos, bytes_of(other), past_uuid) == 0 &&
           (!is_vdb || openvdb_voxel_count(file) == grid.voxel_count());
}

void save_row(Bench& bench, Voxelizer& voxelizer, const Workload& bunny, const SaveRow& row) {
    const std::string name =
        fmt::format("save {} bunny {} {}", to_string(row.mode), row.resolution, row.format);
    if (!bench.wants(name)) return;
    const Options options{.resolution = row.resolution, .mode = row.mode};
    std::optional<DeviceGrid> on_device;
    std::optional<Grid> on_cpu;
    if (voxelizer.device() != "cpu") on_device = run_on_device(voxelizer, bunny.view(), options);
    if (!on_device || !bench.settings.bare)
        on_cpu = Voxelizer({.device = "cpu"}).run(bunny.view(), options);

    const test::ScratchFolder folder;
    const fs::path file = folder.path() / fmt::format("bunny.{}", row.format);
    const fs::path copy = folder.path() / "copy";
    std::vector<double> wholes;
    std::vector<double> downloads;
    std::vector<double> copies;
    for (int i = 0; i < std::min(bench.settings.repeats, 5); ++i) {
        remove(file);
        wholes.push_back(milliseconds([&] {
            std::optional<Grid> grid = on_cpu;
            downloads.push_back(milliseconds([&] {
                if (on_device) grid = on_device->download();
            }));
            write_grid(*grid, file, {.voxelizer = &voxelizer});
        }));
        copies.push_back(milliseconds([&] { copy_file(file, copy); }));
        remove(copy);
    }
    fmt::print("{:34} {:7.1f} ms, download {:5.1f} ms; {:4} MB, copied in {:6.1f} ms  {}\n", name,
               median(wholes), median(downloads), file_size(file) / 1'000'000, median(copies),
               bench.settings.bare ? "" : bench.verdict(is_same_as_from(*on_cpu, file)));
}

void load_row(Bench& bench, Voxelizer& voxelizer, const Workload& bunny, const SaveRow& row) {
    const std::string name =
        fmt::format("load {} bunny {} {}", to_string(row.mode), row.resolution, row.format);
    if (!bench.wants(name)) return;
    const Grid grid = voxelizer.run(bunny.view(), {.resolution = row.resolution, .mode = row.mode});
    const test::ScratchFolder folder;
    const fs::path file = folder.path() / fmt::format("bunny.{}", row.format);
    write_grid(grid, file);
    const int repeats = std::min(bench.settings.repeats, 5);
    std::optional<Grid> loaded;
    fmt::print("{:34} {:7.1f} ms", name,
               median_milliseconds(repeats, [&] { loaded = read_grid(file); }));
    if (file.extension() == ".vdb" && !bench.settings.bare)
        fmt::print(", OpenVDB {:7.1f} ms",
                   median_milliseconds(repeats, [&] { openvdb_voxel_count(file); }));
    const bool is_same =
        loaded && loaded->voxel_count() == grid.voxel_count() &&
        std::ranges::equal(loaded->field_bytes("values"), grid.field_bytes("values"));
    fmt::print("  {}\n", bench.verdict(is_same));
}

}  // namespace

void save_rows(Bench& bench) {
    using enum Mode;
    const Workload* bunny = bench.workloads.find("bunny");
    if (bunny == nullptr) return fmt::print("save rows: skipped, since the bunny is missing\n");
    Voxelizer voxelizer({.device = cuda_status().gpus.empty() ? "cpu" : "cuda"});
    for (const SaveRow& row : {SaveRow{surface, 2048, "vdb"},
                               {sdf, 1024, "vdb"},
                               {sdf, 2048, "vdb"},
                               {sdf, 1024, "nvdb"},
                               {solid, 512, "npy"},
                               {sdf, 512, "npy"},
                               {sdf, 1024, "npz"},
                               {sdf, 1024, "stl"}}) {
        save_row(bench, voxelizer, *bunny, row);
    }
    for (const SaveRow& row : {SaveRow{sdf, 1024, "vdb"},
                               {sdf, 1024, "npz"},
                               {solid, 512, "npy"},
                               {solid, 512, "nii.gz"}})
        load_row(bench, voxelizer, *bunny, row);
}

}  // namespace voxelize::bench
