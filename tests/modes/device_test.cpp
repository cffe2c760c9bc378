#include <cuda_runtime_api.h>

#include <algorithm>
#include <voxelize/device.hpp>

#include "support/backends.hpp"
#include "support/device_array.hpp"
#include "support/random_meshes.hpp"

using namespace voxelize;
using namespace voxelize::test;

GPU_TEST("meshes and results stay in device memory") {
    cudaStream_t stream = nullptr;
    REQUIRE(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking) == cudaSuccess);
    const Index3 dims{61, 70, 75};
    // Cropped, and in need of repair, which fetches it to the host.
    Mesh mesh = RandomMeshes(1).blob({40, 40, 45}, 42, 2);
    std::swap(mesh.indices[0], mesh.indices[1]);
    const DeviceArray<double> positions(mesh.positions);
    const DeviceArray<std::uint32_t> indices(mesh.indices);
    const DeviceMeshView view{positions.data(), mesh.vertex_count(), indices.data(),
                              mesh.triangle_count()};
    for (const Mode mode :
         {Mode::surface, Mode::solid, Mode::enclosed, Mode::sdf, Mode::fraction}) {
        const Options options = unit_grid(dims, mode);
        const Grid expected = voxelizer_on("cpu").run(mesh, options);
        const DeviceGrid grid = [&] {
            Voxelizer short_lived({.device = "cuda", .max_memory = 1 << 20});
            return run_on_device(short_lived, view, options, stream);
        }();
        CHECK(identical(grid.download(), expected));

        const DeviceArray<std::uint8_t> set(expected.box().volume());
        const DeviceArray<float> found(expected.box().volume());
        const DeviceArray<Index3> coordinates(grid.voxel_count());
        grid.copy_occupancy(set.data(), Order::x_fastest, stream);
        grid.copy_values(found.data(), Order::z_fastest, stream);
        grid.copy_coordinates(coordinates.data()->data(), stream);
        REQUIRE(cudaStreamSynchronize(stream) == cudaSuccess);

        std::vector<std::uint8_t> expected_set(expected.box().volume());
        expected.copy_occupancy(expected.box(), expected_set, Order::x_fastest);
        CHECK(set.to_host() == expected_set);
        CHECK(found.to_host() == values(expected));
        std::vector<Index3> expected_rows(expected.voxel_count());
        expected.copy_coordinates(expected_rows);
        std::vector<Index3> rows = coordinates.to_host();
        std::ranges::sort(rows);
        std::ranges::sort(expected_rows);
        CHECK(rows == expected_rows);
    }
    CHECK(cudaStreamDestroy(stream) == cudaSuccess);
}

GPU_TEST("a mesh of many megabytes arrives whole, run after run") {
    const Mesh mesh = unwelded(RandomMeshes(2).blob({50, 50, 50}, 48, 8));
    const Options options = unit_grid({100, 100, 100}, Mode::surface);
    const Grid expected = voxelizer_on("cpu").run(mesh, options);
    for (int run = 0; run < 2; ++run)
        CHECK(identical(voxelizer_on("cuda").run(mesh, options), expected));
}

GPU_TEST("host memory is not taken for device memory") {
    const Mesh mesh = box(0, 1);
    const DeviceMeshView view{mesh.positions.data(), 8, mesh.indices.data(), 12};
    CHECK_THROWS_AS(static_cast<void>(run_on_device(voxelizer_on("cuda"), view)), DeviceError);
    CHECK_THROWS_AS(static_cast<void>(run_on_device(voxelizer_on("cpu"), mesh)), DeviceError);
}

GPU_TEST("a mesh in device memory is moved as one on the host is") {
    const Mesh mesh = box({0, 0, 0}, {1, 2, 3});
    const DeviceArray<double> positions(mesh.positions);
    const DeviceArray<std::uint32_t> indices(mesh.indices);
    const DeviceMeshView view{positions.data(), mesh.vertex_count(), indices.data(), 12};
    Options options = unit_grid({16, 16, 16}, Mode::solid);
    options.move = {.scale = {{-2, 2, 2}}, .translate = {{8, 1, 1}}};
    const DeviceGrid grid = run_on_device(voxelizer_on("cuda"), view, options);
    CHECK(grid.voxel_count() == 48);
    CHECK(identical(grid.download(), voxelizer_on("cpu").run(mesh, options)));
}
