// VDB files and `to_openvdb`, as OpenVDB itself sees them.
#include <doctest/doctest.h>
#include <openvdb/tools/Diagnostics.h>
#include <openvdb/tools/LevelSetFilter.h>
#include <openvdb/tools/VolumeToMesh.h>

#include <voxelize/openvdb.hpp>
#include <voxelize/voxelize.hpp>

#include "sample_grids.hpp"
#include "support/meshes.hpp"
#include "support/paths.hpp"

using namespace voxelize;
using namespace voxelize::test;

namespace {

openvdb::GridPtrVec grids_in(const std::filesystem::path& path) {
    openvdb::initialize();
    openvdb::io::File file(path);
    file.open();
    openvdb::GridPtrVec grids = *file.getGrids();
    for (const auto& one : grids) {
        one->readNonresidentBuffers();
        const openvdb::CoordBBox box = one->evalActiveVoxelBoundingBox();
        CHECK(one->metaValue<std::int64_t>("file_voxel_count") == one->activeVoxelCount());
        CHECK(one->metaValue<openvdb::Vec3i>("file_bbox_min") == box.min().asVec3i());
        CHECK(one->metaValue<openvdb::Vec3i>("file_bbox_max") == box.max().asVec3i());
    }
    return grids;
}

openvdb::GridPtrVec through_a_file(const Grid& grid, VdbType type = VdbType::float32) {
    const ScratchFolder folder;
    return grids_in(write_grid(grid, folder.path() / "a.vdb", {.vdb_type = type}).output);
}

template <class GridType>
const GridType& named(const openvdb::GridPtrVec& grids, const std::string& name) {
    const auto grid = openvdb::gridPtrCast<GridType>(openvdb::findGridByName(grids, name));
    REQUIRE_MESSAGE(grid, name);
    return *grid;
}

/// `agree` is given OpenVDB's value and our voxel.
template <class GridType, class Agree>
void check_voxels(const GridType& theirs, const Grid& ours, Agree agree) {
    INFO(theirs.getName());
    CHECK(theirs.activeVoxelCount() == ours.voxel_count());
    int wrong = 0;
    for (const Index3& at : probes(ours)) {
        typename GridType::ValueType value{};
        const bool active = theirs.tree().probeValue(openvdb::Coord(at.data()), value);
        const Voxel voxel = ours.at(at);
        if (active != voxel.set || !agree(value, voxel)) ++wrong;
    }
    CHECK(wrong == 0);
}

void check_all(const openvdb::GridPtrVec& grids, const Grid& ours, const std::string& main) {
    using openvdb::Vec3s;
    // A level set's labels are kept only where it is active.
    const auto same_label = [](int label, Voxel v) { return label == (v.set ? v.label : 0); };
    check_voxels(named<openvdb::FloatGrid>(grids, main), ours,
                 [](float value, Voxel voxel) { return value == voxel.value; });
    check_voxels(named<openvdb::Int32Grid>(grids, "label"), ours, same_label);
    if (ours.channels().count) {
        check_voxels(named<openvdb::Int32Grid>(grids, "count"), ours,
                     [](std::uint32_t count, Voxel voxel) { return count == voxel.count; });
    }
    if (!ours.channels().color) return;
    check_voxels(named<openvdb::Vec3SGrid>(grids, "normal"), ours,
                 [](Vec3s normal, Voxel voxel) { return normal == Vec3s(voxel.normal.data()); });
    check_voxels(named<openvdb::Vec3SGrid>(grids, "color"), ours, [](Vec3s color, Voxel voxel) {
        return color.eq(Vec3s(in_linear_light(voxel.color).data()), 1e-5F);
    });
}

double volume_of(const Mesh& mesh) {
    double volume = 0;
    for (std::size_t i = 0; i < mesh.indices.size(); i += 3) {
        const auto corner = [&](std::size_t n) {
            return openvdb::Vec3d(&mesh.positions[3 * mesh.indices[i + n]]);
        };
        volume += corner(0).dot(corner(1).cross(corner(2))) / 6;
    }
    return std::abs(volume);
}

bool is_closed(const Mesh& mesh) {
    std::vector<std::pair<std::uint32_t, std::uint32_t>> edges;
    edges.reserve(mesh.indices.size());
    for (std::size_t i = 0; i < mesh.indices.size(); ++i) {
        edges.emplace_back(mesh.indices[i], mesh.indices[i % 3 == 2 ? i - 2 : i + 1]);
    }
    auto reversed = edges;
    for (auto& [from, to] : reversed) std::swap(from, to);
    std::ranges::sort(edges);
    std::ranges::sort(reversed);
    return edges == reversed;
}

Mesh mesh_of(const openvdb::FloatGrid& level_set) {
    std::vector<openvdb::Vec3s> points;
    std::vector<openvdb::Vec4I> quads;
    openvdb::tools::volumeToMesh(level_set, points, quads);
    Mesh mesh;
    for (const auto& p : points) mesh.positions.insert(mesh.positions.end(), {p[0], p[1], p[2]});
    for (const auto& q : quads) {
        mesh.indices.insert(mesh.indices.end(), {q[0], q[1], q[2], q[0], q[2], q[3]});
    }
    return mesh;
}

/// OpenVDB grows our level set by a voxel, and must arrive where a larger offset of ours does.
void check_level_set_tools(const Mesh& mesh) {
    const auto level_set = [&](double offset) {
        Options placed{.mode = Mode::sdf, .offset = Length::voxels(offset)};
        placed.placement = place_grid(mesh_bounds(mesh), {.resolution = 96, .pad = 8});
        return openvdb::gridPtrCast<openvdb::FloatGrid>(
            to_openvdb(Voxelizer({.device = "cpu"}).run(mesh, placed))[0]);
    };
    const auto plain = level_set(0);
    CHECK(openvdb::tools::checkLevelSet(*plain, 8) == std::string());
    CHECK(is_closed(mesh_of(*plain)));

    // A sheet has no negative side for OpenVDB to grow, so it starts from a slab.
    const auto grown = level_set(1.5);
    openvdb::tools::LevelSetFilter<openvdb::FloatGrid>(*grown).offset(
        static_cast<float>(-grown->voxelSize().x()));
    const Mesh found = mesh_of(*grown);
    CHECK(is_closed(found));
    CHECK(volume_of(found) ==
          doctest::Approx(volume_of(mesh_of(*level_set(2.5)))).epsilon(0.03).scale(0));
}

}  // namespace

TEST_CASE("every mode and channel reaches OpenVDB, from a file and from to_openvdb") {
    using Row = std::tuple<Mode, std::string, openvdb::GridClass>;
    for (const auto& [mode, name, grid_class] :
         {Row{Mode::surface, "density", openvdb::GRID_FOG_VOLUME},
          Row{Mode::solid, "density", openvdb::GRID_FOG_VOLUME},
          Row{Mode::fraction, "density", openvdb::GRID_FOG_VOLUME},
          Row{Mode::sdf, "surface", openvdb::GRID_LEVEL_SET},
          Row{Mode::udf, "distance", openvdb::GRID_UNKNOWN}}) {
        const std::string mode_name(to_string(mode));
        INFO(mode_name);
        const Grid ours = two_parts(mode);
        for (const auto& grids : {through_a_file(ours), to_openvdb(ours)}) {
            check_all(grids, ours, name);
            const auto& main = named<openvdb::FloatGrid>(grids, name);
            CHECK(main.getGridClass() == grid_class);
            CHECK(main.indexToWorld(openvdb::Coord(1, 2, 3)) ==
                  openvdb::Vec3d(10.375, -19.375, 30.875));
            CHECK(main.metaValue<std::string>("mode") == mode_name);
            CHECK(main.metaValue<std::string>("labels") == R"(["box","gem"])");
        }
    }
}

TEST_CASE("occupancy can be a grid of bools") {
    const Grid ours = two_parts(Mode::solid);
    for (const auto& grids :
         {through_a_file(ours, VdbType::boolean), to_openvdb(ours, VdbType::boolean)}) {
        check_voxels(named<openvdb::BoolGrid>(grids, "density"), ours,
                     [](bool value, Voxel voxel) { return value == voxel.set; });
    }
}

TEST_CASE("full regions are the largest tiles that fit") {
    // One tile of 4096, a wall of tiles of 128, and a wall of tiles of 8.
    const Grid ours = full_grid(Mode::solid, {4096 + 128 + 8, 4096, 4096}, 64);
    const auto grids = through_a_file(ours);
    check_all(grids, ours, "density");
    const auto& density = named<openvdb::FloatGrid>(grids, "density").tree();
    CHECK(density.activeTileCount() == 1 + 32 * 32 + 512 * 512);
    CHECK(density.leafCount() == 0);
    // The first wall of 128 holds two labels, so it is in tiles of 8.
    CHECK(named<openvdb::Int32Grid>(grids, "label").tree().activeTileCount() ==
          17 * 512 * 512 + 32 * 32 * 32);
}

TEST_CASE("a full box ends where the grid does") {
    for (const Mode mode : {Mode::solid, Mode::sdf}) {
        const Grid ours = full_grid(mode, {131, 260, 135}, 16);
        check_all(through_a_file(ours), ours, mode == Mode::sdf ? "surface" : "density");
    }
}

TEST_CASE("a level set's inside is inactive tiles at every level") {
    const auto grids = through_a_file(full_grid(Mode::sdf, {4096 + 128, 4096, 4096}));
    const auto& tree = named<openvdb::FloatGrid>(grids, "surface").tree();
    CHECK(tree.activeVoxelCount() == 0);
    CHECK(tree.getValue({9, 9, 9}) == -3);
    CHECK(tree.getValueDepth({9, 9, 9}) == 0);
    CHECK(tree.getValue({4100, 9, 9}) == -3);
    CHECK(tree.getValueDepth({4100, 9, 9}) == 1);
    CHECK(tree.getValue({4224, 9, 9}) == 3);
}

TEST_CASE("voxels may be tiny, and need not be cubes") {
    const Placement placement{{1e-6, 0, 0}, {1e-9, 2e-9, 4e-9}, {3, 4, 5}};
    const auto grids =
        through_a_file(Voxelizer({.device = "cpu"}).run(box(0, 2e-6), {.placement = placement}));
    const openvdb::Vec3d centre = grids[0]->indexToWorld(openvdb::Coord(1, 2, 3));
    CHECK((centre - openvdb::Vec3d(1.0015e-6, 5e-9, 14e-9)).length() < 1e-18);
    CHECK(grids[0]->worldToIndex(centre).eq({1, 2, 3}, 1e-6));
}

TEST_CASE("a file may be empty, and a turned one has a least voxel size") {
    Placement placement{{9, 9, 9}, {1, 1, 1}, {3, 4, 5}};
    const auto run = [&] {
        return Voxelizer({.device = "cpu"}).run(box(0, 1), {.placement = placement});
    };
    CHECK(through_a_file(run())[0]->empty());
    placement.directions = {{{0, 1, 0}, {-1, 0, 0}, {0, 0, 1}}};
    CHECK(through_a_file(run())[0]->indexToWorld(openvdb::Coord(1, 2, 3)) ==
          openvdb::Vec3d(6.5, 10.5, 12.5));
    placement.origin = {};
    placement.voxel_size = {1e-5, 1e-5, 1e-5};
    CHECK_THROWS_AS(through_a_file(run()), OutputError);
}

TEST_CASE("survey coordinates leave the voxel size exact and uniform") {
    const Vec3 origin{5'000'000.125, 400'000, 30};
    const Placement placement{origin, {0.1, 0.1, 0.1}, {3, 4, 5}};
    const auto grids = through_a_file(
        Voxelizer({.device = "cpu"}).run(moved(box(0, 1), origin), {.placement = placement}));
    CHECK(grids[0]->voxelSize() == openvdb::Vec3d(0.1));
    CHECK(grids[0]->transform().mapType() == "UniformScaleTranslateMap");
}

TEST_CASE("the bunny's level set is sound, and gives the bunny back" *
          doctest::skip(!exists(bunny_file()))) {
    const Mesh bunny = read_mesh(bunny_file());
    const auto grids = through_a_file(
        Voxelizer({.device = "cpu"}).run(bunny, {.resolution = 256, .mode = Mode::sdf}));
    const auto& level_set = named<openvdb::FloatGrid>(grids, "surface");
    CHECK(openvdb::tools::checkLevelSet(level_set, 8) == std::string());
    const Mesh mesh = mesh_of(level_set);
    CHECK(is_closed(mesh));
    CHECK(std::abs(volume_of(mesh) / volume_of(bunny) - 1) < 0.005);
}

TEST_CASE("OpenVDB offsets and meshes the level set of parts that overlap, one with a hole") {
    Mesh open = box(0, 4);
    open.indices.resize(30);
    check_level_set_tools(joined(open, octahedron({4, 4, 1}, 3)));
}

TEST_CASE("OpenVDB offsets and meshes the level sets of dirty meshes" *
          doctest::skip(!exists(shared_path("meshes/dirty")))) {
    for (const char* name : {"dungeon.obj", "house.glb", "panda-link6.obj", "ribs.stl",
                             "terrain.obj", "tree.glb", "xarm-base.stl"}) {
        INFO(std::string(name));
        check_level_set_tools(read_mesh(shared_path("meshes/dirty") / name));
    }
}
