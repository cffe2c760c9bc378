// Meshes from grids.
#include "modes/extract.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>
#include <voxelize/extract.hpp>

#include "mesh/transform.hpp"
#include "modes/reference.hpp"
#include "support/backends.hpp"
#include "support/random_meshes.hpp"

#ifdef VOXELIZE_HAS_CUDA
#include "support/device_array.hpp"
#endif

using namespace voxelize;
using namespace voxelize::test;

namespace {

Vec3 vertex(const Mesh& mesh, std::size_t index) {
    return {mesh.positions[3 * index], mesh.positions[3 * index + 1],
            mesh.positions[3 * index + 2]};
}

/// Around each vertex, the triangles form one closed fan in one direction.
bool is_closed_manifold(const Mesh& mesh) {
    std::vector<std::map<std::uint32_t, std::uint32_t>> fans(mesh.vertex_count());
    for (std::size_t corner = 0; corner < mesh.indices.size(); ++corner) {
        const auto after = [&](std::size_t steps) {
            return mesh.indices[corner / 3 * 3 + (corner + steps) % 3];
        };
        if (!fans.at(after(0)).emplace(after(1), after(2)).second) return false;
    }
    return std::ranges::all_of(fans, [](auto& fan) {
        if (fan.size() < 3) return false;
        const std::uint32_t first = fan.begin()->first;
        std::uint32_t next = first;
        while (fan.contains(next)) next = fan.extract(next).mapped();
        return fan.empty() && next == first;
    });
}

/// In float32, no two vertices are in one place and every triangle has an area.
bool survives_welding(Mesh mesh) {
    for (double& coordinate : mesh.positions) coordinate = static_cast<float>(coordinate);
    std::set<Vec3> places;
    for (std::size_t i = 0; i < mesh.vertex_count(); ++i) places.insert(vertex(mesh, i));
    for (std::size_t i = 0; i < mesh.indices.size(); i += 3) {
        const Vec3 a = vertex(mesh, mesh.indices[i]);
        if (cross(difference(vertex(mesh, mesh.indices[i + 1]), a),
                  difference(vertex(mesh, mesh.indices[i + 2]), a)) == Vec3{})
            return false;
    }
    return places.size() == mesh.vertex_count();
}

bool are_equal(const Mesh& a, const Mesh& b) {
    return a.positions == b.positions && a.indices == b.indices && a.parts.names == b.parts.names &&
           a.parts.triangle_parts == b.parts.triangle_parts &&
           a.appearance.corner_colors == b.appearance.corner_colors;
}

/// A small box of its own size around about `share` of the voxels' centres.
Mesh speckles(unsigned seed, const Index3& dims, double share) {
    RandomMeshes random(seed);
    Mesh mesh = box(0.25, 0.75);
    for_each_voxel(dims, [&](const Index3& voxel) {
        if (random.real(0, 1) > share || voxel == Index3{}) return;
        const double half = random.real(0, 1) < 0.5 ? 0.5 : random.real(0.01, 0.5);
        append_mesh(mesh, moved(box(-half, half), reference::centre(voxel)));
    });
    return mesh;
}

Mesh two_parts(const Mesh& first, const Mesh& second) {
    Mesh mesh = joined(first, second);
    mesh.parts = {std::vector<std::uint32_t>(first.triangle_count(), 0), {"first", "second"}};
    mesh.parts.triangle_parts.resize(mesh.triangle_count(), 1);
    return mesh;
}

Mesh part_of(const Mesh& mesh, std::uint32_t part) {
    Mesh own{.positions = mesh.positions};
    for (std::size_t i = 0; i < mesh.indices.size(); ++i) {
        if (mesh.parts.triangle_parts[i / 3] == part) own.indices.push_back(mesh.indices[i]);
    }
    return own;
}

}  // namespace

BACKEND_TEST("blocks that touch along an edge or at a corner stay apart") {
    const Mesh three =
        joined(joined(box(1, 2), box({2, 2, 1}, {3, 3, 2})), box({3, 3, 2}, {4, 4, 3}));
    const Mesh mesh = extract_mesh(voxelizer, voxelizer.run(three, eight(Mode::solid)));
    CHECK(mesh.vertex_count() == 3 * 8);
    CHECK(mesh.triangle_count() == 3 * 12);
    CHECK(reference::volume(mesh) == doctest::Approx(3));
    CHECK(is_closed_manifold(mesh));
}

BACKEND_TEST("random grids give closed manifolds") {
    for (unsigned seed = 0; seed < seeds(12); ++seed) {
        const Index3 dims = RandomMeshes(seed).dims(7, 18);
        const Mesh source = speckles(seed, dims, 0.3 + 0.045 * seed);
        for (const Mode mode : {Mode::solid, Mode::sdf, Mode::fraction}) {
            INFO("seed " << seed << ", " << to_string(mode));
            const Grid grid = voxelizer.run(source, unit_grid(dims, mode));
            const Mesh smooth = extract_mesh(voxelizer, grid, {MeshStyle::smooth});
            CHECK(is_closed_manifold(smooth));
            CHECK(survives_welding(smooth));
            CHECK(reference::volume(smooth) > 0);
            if (mode != Mode::solid) continue;
            const Mesh blocks = extract_mesh(voxelizer, grid);
            CHECK(is_closed_manifold(blocks));
            CHECK(reference::volume(blocks) == doctest::Approx(grid.voxel_count()));
        }
    }
}

BACKEND_TEST("the grid's border closes a solid that it cuts") {
    for (const Index3 dims : {Index3{40, 32, 48}, Index3{37, 29, 43}}) {
        for (const Mode mode : {Mode::solid, Mode::sdf, Mode::fraction}) {
            const Grid grid = voxelizer.run(box({-9, -9, 8}, {90, 90, 90}), unit_grid(dims, mode));
            const Mesh mesh = extract_mesh(voxelizer, grid);
            CHECK(is_closed_manifold(mesh));
            CHECK(survives_welding(mesh));
            CHECK(reference::volume(mesh) ==
                  doctest::Approx(dims[0] * dims[1] * (dims[2] - 8)).epsilon(1e-3));
        }
    }
}

BACKEND_TEST("the corners of a turned box have vertices") {
    int rounded = 0;
    for (unsigned seed = 0; seed < seeds(12); ++seed) {
        RandomMeshes random(seed);
        const auto direction = [&] {
            return Vec3{random.real(-1, 1), random.real(-1, 1), random.real(-1, 1)};
        };
        const auto unit = [](const Vec3& v) { return scaled(v, 1 / norm(v)); };
        const Vec3 x = seed % 4 == 0 ? Vec3{1, 0, 0} : unit(direction());
        const Vec3 y = unit(cross(x, direction()));
        const Transform turn{{x, y, cross(x, y)}, sum({16, 16, 16}, direction())};
        Mesh source = box({-6, -7, -8}, {6, 7, 8});
        for (std::size_t i = 0; i < source.vertex_count(); ++i)
            std::ranges::copy(turn.point(vertex(source, i)), &source.positions[3 * i]);
        const Mesh mesh =
            extract_mesh(voxelizer, voxelizer.run(source, unit_grid({32, 32, 32}, Mode::sdf)));
        INFO("seed " << seed);
        CHECK(is_closed_manifold(mesh));
        CHECK(survives_welding(mesh));
        CHECK(reference::volume(mesh) == doctest::Approx(12 * 14 * 16).epsilon(0.004));
        for (std::size_t corner = 0; corner < source.vertex_count(); ++corner) {
            double nearest = HUGE_VAL;
            for (std::size_t i = 0; i < mesh.vertex_count(); ++i)
                nearest =
                    std::min(nearest, norm(difference(vertex(mesh, i), vertex(source, corner))));
            CHECK(nearest < 1.1);
            rounded += nearest < 0.25 ? 0 : 1;
        }
    }
    // One gives way where it would fold the mesh.
    CHECK(rounded <= 4);
}

BACKEND_TEST("each label is a closed mesh of its own") {
    const Mesh source = two_parts(box({2, 2, 2}, {30, 30, 30}), box({30, 2, 2}, {50, 30, 30}));
    Options options = unit_grid({70, 32, 32}, Mode::solid);
    options.channels.label = true;
    const Mesh mesh = extract_mesh(voxelizer, voxelizer.run(source, options));
    CHECK(mesh.parts.names == source.parts.names);
    CHECK(is_closed_manifold(mesh));
    CHECK(reference::volume(part_of(mesh, 0)) == doctest::Approx(28 * 28 * 28));
    CHECK(reference::volume(part_of(mesh, 1)) == doctest::Approx(20 * 28 * 28));

    options.mode = Mode::sdf;
    const Mesh apart = two_parts(box({2, 2, 2}, {30, 30, 30}), box({34, 2, 2}, {66, 30, 30}));
    const Mesh smooth = extract_mesh(voxelizer, voxelizer.run(apart, options));
    CHECK(is_closed_manifold(smooth));
    CHECK(reference::volume(part_of(smooth, 1)) == doctest::Approx(32 * 28 * 28).epsilon(1e-3));
}

BACKEND_TEST("a mirrored grid's mesh faces outward, and an empty grid's is empty") {
    Options options{.mode = Mode::solid};
    options.placement = {{8, 0, 0}, {1, 1, 0.5}, {8, 8, 16}, {{{-1, 0, 0}, {0, 1, 0}, {0, 0, 1}}}};
    const Mesh mesh = extract_mesh(voxelizer, voxelizer.run(box(1, 4), options));
    CHECK(mesh_bounds(mesh) == Bounds{{1, 1, 1}, {4, 4, 4}});
    CHECK(reference::volume(mesh) == doctest::Approx(27));
    CHECK(extract_mesh(voxelizer, voxelizer.run(box(20, 21), options)).positions.empty());
}

BACKEND_TEST("slabs and back ends give the same mesh") {
    RandomMeshes random(2);
    const Mesh source =
        two_parts(random.blob({40, 34, 30}, 30, 2), box({52.3, 14.1, 20.7}, {130, 50, 61}));
    Voxelizer tiled({.device = voxelizer.device(), .max_memory = 1 << 20});
    for (const Mode mode : {Mode::solid, Mode::sdf, Mode::fraction}) {
        for (const bool has_labels : {false, true}) {
            Options options = unit_grid({120, 66, 70}, mode);
            options.channels = {.color = true, .label = has_labels};
            const Grid grid = voxelizer.run(source, options);
            const Mesh whole = extract_mesh(voxelizer, grid);
            CHECK(is_closed_manifold(whole));
            CHECK(are_equal(whole, extract_mesh(tiled, grid)));
            CHECK(are_equal(whole, extract_mesh(grid)));
        }
    }
}

TEST_CASE("a mesh that does not fit is refused with a resolution that would") {
    const Grid grid = voxelizer_on("cpu").run(box(0, 1), {.resolution = 100});
    CHECK_THROWS_WITH_AS(check_mesh_fits(grid, 3.6, 1, "too large"),
                         "too large; `resolution=50` would fit", LimitError);
}

#ifdef VOXELIZE_HAS_CUDA
GPU_TEST("a device's grid gives the same mesh in device arrays") {
    RandomMeshes random(4);
    const Mesh source =
        two_parts(random.blob({40, 34, 30}, 30, 2), box({52.3, 14.1, 20.7}, {130, 50, 61}));
    Voxelizer tiled({.device = "cuda", .max_memory = 3 << 19});
    for (Voxelizer* gpu : {&voxelizer_on("cuda"), &tiled}) {
        for (const Mode mode : {Mode::surface, Mode::solid, Mode::sdf, Mode::fraction}) {
            Options options = unit_grid({120, 66, 70}, mode);
            options.channels = {.color = true, .label = mode != Mode::surface};
            const Mesh wanted = extract_mesh(voxelizer_on("cpu").run(source, options));
            const DeviceMesh mesh = extract_mesh(*gpu, run_on_device(*gpu, source, options));
            CHECK(are_equal(mesh.download(), wanted));
            const DeviceArray<double> positions(3 * mesh.vertex_count());
            const DeviceArray<std::uint32_t> indices(3 * mesh.triangle_count());
            const DeviceArray<std::uint8_t> colors(3 * mesh.vertex_count());
            mesh.copy_positions(positions.data());
            mesh.copy_indices(indices.data());
            mesh.copy_colors(colors.data());
            CHECK(positions.to_host() == wanted.positions);
            CHECK(indices.to_host() == wanted.indices);
            CHECK(colors.to_host() == std::vector<std::uint8_t>(wanted.positions.size(), 255));
        }
    }
}
#endif
