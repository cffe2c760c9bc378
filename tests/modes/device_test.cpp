#include <cuda_runtime_api.h>

#include <voxelize/array.hpp>
#include <voxelize/many.hpp>

#include "grid/grid_data.hpp"
#include "grid/listed.hpp"
#include "grid/mode_table.hpp"
#include "support/backends.hpp"
#include "support/device_array.hpp"
#include "support/mesh_lists.hpp"
#include "support/random_meshes.hpp"

using namespace voxelize;
using namespace voxelize::test;

namespace {

template <class T, class Fill>
std::vector<T> from_device(std::size_t size, Fill fill) {
    const DeviceArray<T> array(std::max<std::size_t>(size, 1));
    fill(array.data());
    return size != 0 ? array.to_host() : std::vector<T>();
}

void check_arrays(std::span<const DeviceGrid> grids, std::span<const Grid> expected) {
    std::size_t rows = 0;
    for (const Grid& grid : expected) rows += grid.voxel_count();
    std::vector<std::int32_t> indices(4 * rows);
    list_indices(expected, true, indices.data());
    CHECK((from_device<std::int32_t>(4 * rows, [&](auto* out) { copy_coordinates(grids, out); }) ==
           indices));

    std::vector<Field> all(fields.begin(), fields.end());
    all.push_back(occupancy_field);
    for (const Field& field : all) {
        CAPTURE(field.name);
        std::vector<std::byte> listed(rows * field.bytes());
        list_field(expected, field, listed.data());
        CHECK((from_device<std::byte>(listed.size(), [&](auto* out) {
                   copy_listed_bytes(grids, field.name, out);
               }) == listed));
        std::vector<std::byte> dense;
        for (const Grid& grid : expected) {
            const std::size_t start = dense.size();
            dense.resize(start + grid.box().volume() * field.bytes());
            grid.copy_field_bytes(field.name, grid.box(), std::span(dense).subspan(start),
                                  Order::z_fastest);
        }
        CHECK((from_device<std::byte>(dense.size(), [&](auto* out) {
                   copy_field_bytes(grids, field.name, out, Order::z_fastest);
               }) == dense));
    }
}

/// Whether device arrays hold every field as the host's do, in the host's order. Each mode is of
/// one of the three kinds, which are tests of their own so that racecheck runs them side by side.
void check_modes(bool (*is_of_kind)(Mode), bool has_channels) {
    std::vector<Mesh> meshes = assorted_meshes(6, 5);
    meshes.push_back(box({-2, -2, -0.6}, {0.5, 2, 2}));
    meshes.push_back(box(5, 6));
    Mesh parts = joined(box(-0.9, 0.3), box(-0.2, 0.9));
    parts.parts = {.triangle_parts = std::vector<std::uint32_t>(24), .names = {"a", "b"}};
    std::fill_n(parts.parts.triangle_parts.begin(), 12, 1);
    Voxelizer whole = for_many_launches({.device = "cuda"});
    Voxelizer in_tiles = for_many_launches({.device = "cuda", .max_memory = 3 << 20});
    for (const ModeRow& row : mode_table) {
        if (!is_of_kind(row.mode)) continue;
        CAPTURE(row.name);
        Channels all = every_channel();
        all.count = all.dual = is_surface(row.mode);
        const Options options{.resolution = Resolution(43, 50, 61),
                              .bounds = Bounds{{-1, -1, -1}, {1, 1, 1}},
                              .mode = row.mode,
                              .channels = has_channels ? all : Channels{}};
        const std::vector<Grid> alone = voxelizer_on("cpu").run_many(views_of(meshes), options);
        check_arrays(run_many_on_device(whole, views_of(meshes), options), alone);
        check_arrays(std::array{run_on_device(in_tiles, meshes[6], options)}, {&alone[6], 1});
        check_arrays(std::array{run_on_device(whole, parts, options)},
                     std::array{voxelizer_on("cpu").run(parts, options)});
    }
}

bool is_filling(Mode mode) { return !is_surface(mode) && !is_distance(mode); }

}  // namespace

GPU_TEST("device arrays hold surfaces") { check_modes(is_surface, false); }
GPU_TEST("device arrays hold surfaces with channels") { check_modes(is_surface, true); }
GPU_TEST("device arrays hold volumes") { check_modes(is_filling, false); }
GPU_TEST("device arrays hold volumes with channels") { check_modes(is_filling, true); }
GPU_TEST("device arrays hold distances") { check_modes(is_distance, false); }
GPU_TEST("device arrays hold distances with channels") { check_modes(is_distance, true); }

GPU_TEST("labels and normals are finished on the device") {
    Mesh parts = joined(joined(box(3, 61), box({8, 16, 24}, {40, 48, 40})),
                        box({60.3, 5, 7}, {70, 30, 55.5}));
    parts.parts.names = {"outer", "inner", "beside"};
    for (std::uint32_t i = 0; i < 36; ++i) parts.parts.triangle_parts.push_back(i / 12);
    Voxelizer gpu = for_many_launches({.device = "cuda"});
    for (const Mode mode : {Mode::solid, Mode::sdf, Mode::fraction}) {
        for (const bool is_inverted : {false, true}) {
            Options options = unit_grid({75, 90, 77}, mode);
            options.placement->directions = {{{0, 1, 0}, {1, 0, 0}, {0, 0, 1}}};
            options.channels = {.normal = true, .label = true};
            options.label_values = {7, 300, 2};
            options.invert = is_inverted;
            const Grid wanted = voxelizer_on("cpu").run(parts, options);
            const DeviceGrid grid = run_on_device(gpu, parts, options);
            CHECK(grid.label_voxels() == wanted.label_voxels());
            check_arrays({&grid, 1}, {&wanted, 1});
        }
    }
}

GPU_TEST("a device array becomes the grid that a host array does") {
    const Placement placement{.voxel_size = {1, 1, 1}, .dims = {21, 34, 43}};
    std::vector<float> distances;
    std::vector<std::int32_t> labels;
    for_each_voxel(placement.dims, [&](const Index3& at) {
        const auto radius = static_cast<float>(std::hypot(at[0] - 9, at[1] - 17, at[2] - 20));
        distances.push_back(std::clamp(radius - 18, -2.F, 2.F));
        labels.push_back(radius < 5 ? 900 : radius < 18 ? 4 : 0);
    });
    const auto check = [&]<class T>(const std::vector<T>& numbers, const ArrayOptions& options) {
        const DeviceArray<T> array(numbers);
        const Grid wanted = grid_from_array(numbers.data(), placement, options);
        const DeviceGrid grid =
            grid_from_array(voxelizer_on("cuda"), array.data(), placement, options);
        CHECK(identical(grid.download(), wanted));
        CHECK(grid.label_voxels() == wanted.label_voxels());
        check_arrays({&grid, 1}, {&wanted, 1});
    };
    check(distances, {.kind = GridKind::level_set});
    check(distances, {.threshold = 0});
    check(labels, {});
}

GPU_TEST("meshes and results stay in device memory") {
    cudaStream_t stream = nullptr;
    REQUIRE(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking) == cudaSuccess);
    const Index3 dims{61, 70, 75};
    // Cropped, and in need of repair.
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
        grid.copy_field_bytes("values", reinterpret_cast<std::byte*>(found.data()),
                              Order::z_fastest, stream);
        grid.copy_coordinates(coordinates.data()->data(), stream);
        REQUIRE(cudaStreamSynchronize(stream) == cudaSuccess);

        std::vector<std::uint8_t> expected_set(expected.box().volume());
        expected.copy_occupancy(expected.box(), expected_set, Order::x_fastest);
        CHECK(set.to_host() == expected_set);
        CHECK(found.to_host() == values(expected));
        std::vector<Index3> expected_rows(expected.voxel_count());
        expected.copy_coordinates(expected_rows);
        CHECK(coordinates.to_host() == expected_rows);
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
