// Moved meshes, turned grids, labels' numbers and the layouts of a view.
#include <voxelize/read.hpp>

#include "support/backends.hpp"
#include "support/paths.hpp"

using namespace voxelize;
using namespace voxelize::test;

namespace {

void check_is_box(const Grid& grid, const Box& box) {
    std::vector<std::uint8_t> within(box.volume());
    grid.copy_occupancy(box, within, Order::x_fastest);
    CHECK(std::ranges::count(within, 1) == std::ssize(within));
    CHECK(grid.voxel_count() == box.volume());
}

}  // namespace

BACKEND_TEST("a mesh is scaled, then rotated, then translated") {
    Options options = unit_grid({16, 16, 16}, Mode::solid);
    options.move = {.scale = {{2, 2, 2}}, .rotate = {{0, 0, 90}}, .translate = {{8, 1, 1}}};
    const Grid grid = voxelizer.run(box({0, 0, 0}, {1, 2, 3}), options);
    check_is_box(grid, {{4, 1, 1}, {8, 3, 7}});
    CHECK(grid.transform() == Matrix4{{{0, -2, 0, 8}, {2, 0, 0, 1}, {0, 0, 2, 1}, {0, 0, 0, 1}}});
}

BACKEND_TEST("a mirrored grid keeps the outside outside") {
    // The grid's x is the world's y, and its y the world's x.
    const Placement swapped{
        {10, 20, 30}, {1, 2, 1}, {8, 8, 8}, {{{0, 1, 0}, {1, 0, 0}, {0, 0, 1}}}};
    const Mesh mesh = box({12, 23, 31}, {18, 27, 36});
    const Grid solid = voxelizer.run(mesh, {.mode = Mode::solid, .placement = swapped});
    check_is_box(solid, {{3, 1, 1}, {7, 4, 6}});
    CHECK(solid.placement() == swapped);
    const Grid shell = voxelizer.run(mesh, {.channels = {.normal = true}, .placement = swapped});
    CHECK(shell.at({3, 2, 3}).normal == Normal{0, -1, 0});
}

BACKEND_TEST("a part that another covers raises empty_label") {
    Mesh mesh = joined(box(5, 11), box(2, 14));
    mesh.parts = {std::vector<std::uint32_t>(24, 1), {"tumour", "organ"}};
    std::fill_n(mesh.parts.triangle_parts.begin(), 12, 0);
    Options options = unit_grid({16, 16, 16}, Mode::solid);
    options.channels.label = true;
    options.label_values = {7, 3};
    CHECK(voxelizer.run(mesh, options).label_voxels() == std::vector<std::uint64_t>{216, 1512});
    options.label_priority = LabelPriority::last;
    const Grid grid = voxelizer.run(mesh, options);
    CHECK(has_warning(grid, "empty_label", "7 ('tumour')"));
    CHECK(grid.label_voxels() == std::vector<std::uint64_t>{0, 1728});
    CHECK(grid.at({8, 8, 8}).label == 3);
}

BACKEND_TEST("meshes that state a unit are merged in the first one's unit") {
    std::vector meshes{box(0, 10), box(0, 1)};
    meshes[0].frame = {.millimetres_per_unit = 1};
    meshes[1].frame = {.millimetres_per_unit = 25.4};
    const Grid grid = voxelizer.run(merge_meshes(meshes), {.voxel_size = 1.0, .mode = Mode::solid});
    CHECK(grid.voxel_count() == 25 * 25 * 25);
}

TEST_CASE("the parts of a merge have their own poses and names") {
    Matrix4 mirrored = identity_matrix;
    mirrored[0] = {-1, 0, 0, 5};
    const Mesh own = box({0, 0, 0}, {1, 2, 3});
    const Mesh merged = merge_parts({{own, identity_matrix, "left"}, {own, mirrored, "right"}});
    const Grid grid = voxelizer_on("cpu").run(merged, {.voxel_size = 1.0,
                                                       .mode = Mode::solid,
                                                       .inside = Inside::winding,
                                                       .channels = {.label = true}});
    CHECK(grid.dims() == Index3{5, 2, 3});
    CHECK(grid.voxel_count() == 12);
    CHECK(merged.parts.names == std::vector<std::string>{"left", "right"});
}

BACKEND_TEST("a view takes interleaved vertices, 16-bit indices, or none") {
    struct Vertex {
        std::uint32_t color;
        std::array<float, 3> position;
        float u, v;
    };
    const Mesh mesh = unwelded(box({1, 2, 3}, {4, 7, 8}));
    std::vector<Vertex> vertices(mesh.vertex_count());
    for (std::size_t i = 0; i < mesh.positions.size(); ++i) {
        vertices[i / 3].position[i % 3] = static_cast<float>(mesh.positions[i]);
    }
    InterleavedPositions xyz{vertices[0].position.data(), vertices.size(), sizeof(Vertex)};
    const std::vector<std::uint16_t> shorts(mesh.indices.begin(), mesh.indices.end());
    for (const MeshView& view :
         {MeshView(xyz, mesh.indices), MeshView(xyz, shorts), MeshView(mesh.positions, shorts),
          MeshView::unindexed(xyz), MeshView::unindexed(mesh.positions)}) {
        check_is_box(voxelizer.run(view, eight(Mode::solid)), {{1, 2, 3}, {4, 7, 8}});
        CHECK(mesh_bounds(view) == Bounds{{1, 2, 3}, {4, 7, 8}});
    }
    --xyz.vertex_count;
    CHECK_THROWS_AS((void)voxelizer.run(MeshView(xyz, shorts)), InputError);
    CHECK_THROWS_AS((void)voxelizer.run(MeshView::unindexed(xyz)), InputError);
    xyz.stride = 3;
    CHECK_THROWS_AS((void)voxelizer.run(MeshView(xyz, shorts)), InputError);
}

TEST_CASE("a placement is read from a header, whose origin is the first voxel's centre") {
    const auto file =
        "NRRD0004\ndimension: 3\nsizes: 4 5 6\nspace: RAS\nspace origin: (1,2,3)\n"
        "space directions: (2,0,0) (0,0,4) (0,-1,0)\n\n";
    ScratchFolder folder;
    CHECK(read_placement(folder.write("a.nrrd", file)) ==
          Placement{{0, -2.5, 1},
                    {2, 4, 1},
                    {4, 5, 6},
                    {{{-1, 0, 0}, {0, 0, 1}, {0, 1, 0}}},
                    PatientSpace::lps,
                    1});
}

TEST_CASE("a mesh is read from memory, with its side files") {
    const auto bytes = [](std::string_view text) { return std::as_bytes(std::span(text)); };
    ReadOptions options{.channels = {.color = true}, .format = "obj"};
    options.side_files = [&](const std::string& name) -> std::optional<std::vector<std::byte>> {
        const auto library = bytes("newmtl red\nKd 1 0 0\n");
        if (name != "a.mtl") return std::nullopt;
        return std::vector(library.begin(), library.end());
    };
    const Mesh mesh =
        read_mesh(bytes("mtllib a.mtl\nusemtl red\nv 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n"), options);
    CHECK(mesh.triangle_count() == 1);
    const Appearance& looks = mesh.appearance;
    CHECK(looks.materials.at(looks.triangle_materials.at(0)).color[0] == doctest::Approx(1));
    CHECK(looks.materials.at(looks.triangle_materials.at(0)).color[1] == 0);
}

BACKEND_TEST("a body that a negative part cuts keeps its corners' opacity") {
    Mesh mesh = joined(box(2, 14), box({6, 6, 0}, {10, 10, 16}));
    mesh.cut_bodies = {{0, 12, {{mesh.indices.begin() + 36, mesh.indices.end()}}}};
    mesh.indices.resize(36);
    mesh.appearance.corner_alphas.assign(36, 0.2F);
    Options options = unit_grid({16, 16, 16}, Mode::solid);
    options.channels.alpha = true;
    const Grid grid = voxelizer.run(mesh, options);
    CHECK(grid.voxel_count() == 12 * (12 * 12 - 4 * 4));
    std::byte alpha{};
    grid.copy_field_bytes("alpha", {{2, 2, 2}, {3, 3, 3}}, {&alpha, 1}, Order::x_fastest);
    CHECK(alpha == std::byte{51});
}
