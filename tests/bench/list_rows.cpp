// Lists of small meshes, from device memory to one stacked array there.
#include <fmt/format.h>

#include <deque>
#include <voxelize/many.hpp>

#include "bench/bench.hpp"
#include "support/device_array.hpp"
#include "support/grids.hpp"
#include "support/mesh_lists.hpp"

namespace voxelize::bench {
namespace {

using test::DeviceArray;

constexpr int side = 64;

struct DeviceMeshes {
    explicit DeviceMeshes(const std::vector<Mesh>& meshes) {
        for (const Mesh& mesh : meshes) {
            views.push_back({positions.emplace_back(mesh.positions).data(), mesh.vertex_count(),
                             indices.emplace_back(mesh.indices).data(), mesh.triangle_count()});
        }
    }

    std::deque<DeviceArray<double>> positions;
    std::deque<DeviceArray<std::uint32_t>> indices;
    std::vector<DeviceMeshView> views;
};

/// Real meshes of 4,000 to 24,000 triangles, each turned its own way.
std::vector<Mesh> real_meshes(Bench& bench, unsigned count) {
    std::vector<Mesh> meshes;
    constexpr std::array names{"fandisk", "spot", "panda-link6", "xarm-base"};
    for (unsigned i = 0; i < count; ++i) {
        const Workload* const workload = bench.workloads.find(names[i % names.size()]);
        if (workload == nullptr) return {};
        meshes.push_back(turned(workload->mesh, 7.0 * i, 11.0 * i));
    }
    return meshes;
}

void run_row(Bench& bench, Mode mode, unsigned count, bool are_real = false) {
    const std::string name =
        fmt::format("list {} {}{}", to_string(mode), count, are_real ? " real" : "");
    if (!bench.wants(name)) return;
    const std::vector<Mesh> meshes =
        are_real ? real_meshes(bench, count) : test::assorted_meshes(count, 26);
    if (meshes.empty()) return fmt::print("{:34} skipped: a mesh is missing\n", name);
    const DeviceMeshes on_device(meshes);
    const Options options{.resolution = side, .mode = mode};
    const char* const field = has_values(mode) ? "values" : "occupancy";
    const std::size_t each = std::size_t{side} * side * side * (has_values(mode) ? 4 : 1);
    const DeviceArray<std::byte> stack(count * each);
    Voxelizer gpu({.device = "cuda"});
    const auto rate = [&](int repeats, auto work) {
        return 1000 * count / median_milliseconds(repeats, [&] {
                   work();
                   cuda::check(cudaDeviceSynchronize(), "waiting");
               });
    };
    const double together = rate(bench.settings.repeats, [&] {
        copy_field_bytes(run_many_on_device(gpu, on_device.views, options), field, stack.data(),
                         Order::z_fastest);
    });
    fmt::print("{:34} {:9.0f} a second {:7.0f} MB", name, together,
               static_cast<double>(gpu.peak_memory()) / 1e6);
    if (bench.settings.bare) return fmt::print("\n");

    const std::vector<std::byte> found = stack.to_host();
    const std::vector<Grid> wanted =
        Voxelizer({.device = "cpu"}).run_many(test::views_of(meshes), options);
    std::vector<std::byte> dense(each);
    bool is_right = true;
    for (std::size_t i = 0; i < count; ++i) {
        wanted[i].copy_field_bytes(field, wanted[i].box(), dense, Order::z_fastest);
        is_right &= std::ranges::equal(dense, std::span(found).subspan(i * each, each));
    }
    const double alone = rate(1, [&] {
        for (std::size_t i = 0; i < std::min(count, 256U); ++i) {
            run_on_device(gpu, on_device.views[i], options)
                .copy_field_bytes(field, stack.data() + i * each, Order::z_fastest);
        }
    });
    fmt::print("  {}  one by one {:.0f}\n", bench.verdict(is_right),
               alone * std::min(count, 256U) / count);
}

}  // namespace

void list_rows(Bench& bench) {
    const CudaStatus status = cuda_status();
    if (status.gpus.empty()) return fmt::print("list rows: skipped, since {}\n", status.problem);
    for (const Mode mode : {Mode::surface, Mode::solid, Mode::sdf}) run_row(bench, mode, 256);
    for (const Mode mode : {Mode::surface, Mode::solid}) run_row(bench, mode, 2560);
    for (const Mode mode : {Mode::solid, Mode::sdf}) run_row(bench, mode, 256, true);
}

}  // namespace voxelize::bench
