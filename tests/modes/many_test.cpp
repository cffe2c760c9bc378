// Lists of meshes give what each mesh does alone.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <voxelize/batch.hpp>

#include "grid/fields.hpp"
#include "grid/mode_table.hpp"
#include "support/backends.hpp"
#include "support/mesh_lists.hpp"
#include "support/paths.hpp"

using namespace voxelize;
using namespace voxelize::test;

namespace {

void check_as_alone(Voxelizer& voxelizer, const std::vector<Mesh>& meshes, const Options& options) {
    const std::vector<Grid> grids = voxelizer.run_many(views_of(meshes), options);
    REQUIRE(grids.size() == meshes.size());
    for (std::size_t i = 0; i < meshes.size(); ++i) {
        CAPTURE(i);
        const Grid alone = voxelizer_on("cpu").run(meshes[i], options);
        CHECK(identical(grids[i], alone));
        CHECK(grids[i].triangles_processed() == meshes[i].triangle_count());
        CHECK(std::ranges::equal(grids[i].warnings(), alone.warnings(), {}, &Warning::message,
                                 &Warning::message));
    }
}

}  // namespace

BACKEND_TEST("a list has the bits of each mesh alone, in every mode") {
    Voxelizer own = for_many_launches({.device = voxelizer.device()});
    const std::vector<Mesh> meshes = assorted_meshes(8, 6);
    for (const ModeRow& row : mode_table) {
        CAPTURE(row.name);
        check_as_alone(own, meshes, {.resolution = 27, .mode = row.mode});
        Channels channels = every_channel();
        channels.count = channels.dual = is_surface(row.mode);
        check_as_alone(own, meshes, {.resolution = 20, .mode = row.mode, .channels = channels});
    }
    for (const Inside inside : {Inside::hidden, Inside::below, Inside::winding, Inside::parity})
        check_as_alone(own, meshes, {.resolution = 30, .mode = Mode::sdf, .inside = inside});
    check_as_alone(own, meshes, {.resolution = 20, .mode = Mode::sdf, .band = full_band});
    check_as_alone(own, meshes,
                   {.resolution = 32, .mode = Mode::solid, .offset = Length::voxels(2)});
}

BACKEND_TEST("a list may be long, empty, or have a large mesh in it") {
    CHECK(voxelizer.run_many({}).empty());
    check_as_alone(voxelizer, assorted_meshes(600, 3), {.resolution = 16});
    std::vector<Mesh> meshes = assorted_meshes(5, 4);
    meshes[2] = fitted(meshes[2], 40);
    check_as_alone(voxelizer, meshes, {.voxel_size = 0.05, .mode = Mode::solid});
}

BACKEND_TEST("a list that is too large for the memory runs in groups") {
    constexpr std::uint64_t limit = 12 << 20;
    Voxelizer limited({.device = voxelizer.device(), .max_memory = limit});
    check_as_alone(limited, assorted_meshes(24, 8), {.resolution = 40, .mode = Mode::solid});
    CHECK(limited.peak_memory() > 0);
    CHECK(limited.peak_memory() <= limit);
}

GPU_TEST("a folder's results are whole when they share pinned memory") {
    ScratchFolder folder;
    constexpr std::uint64_t files = 48;
    for (std::uint64_t side = 1100; side < 1100 + files; ++side) {
        folder.write(fmt::format("{}.obj", side),
                     fmt::format("v 0 0 0\nv {0} 0 0\nv {0} {0} 0\nv 0 {0} 0\nf 1 2 3 4\n", side));
    }
    const BatchOptions options{.voxels = {.voxel_size = 1},
                               .output = (folder.path() / "out").string(),
                               .format = Format::raw,
                               .threads = 8};
    std::uint64_t whole = 0;
    run_jobs(plan_jobs(std::vector{folder.path().string()}, options), options, voxelizer_on("cuda"),
             [&](const Report& report) {
                 const std::uint64_t side = 1100 + report.job;
                 whole += file_bytes(report.output) == std::string(side * side, 1) ? 1 : 0;
             });
    CHECK(whole == files);
}

BACKEND_TEST("a bad mesh in a list is named by its number") {
    std::vector<Mesh> meshes = assorted_meshes(6, 4);
    meshes[4].indices[5] = 1'000'000;
    meshes[5].positions[0] = NAN;
    CHECK_THROWS_WITH_AS(static_cast<void>(voxelizer.run_many(views_of(meshes), eight())),
                         doctest::Contains("mesh 4: triangle 1"), InputError);
    meshes.resize(4);
    check_as_alone(voxelizer, meshes, eight());
}

BACKEND_TEST("a group of slow meshes can be stopped before it ends") {
    Mesh open_box = box(1, 30);
    open_box.indices.resize(30);
    const Mesh stack = stacked(open_box, 501);
    const std::vector<MeshView> meshes(128, stack);
    Options options{.resolution = 64, .mode = Mode::solid, .inside = Inside::winding};
    std::vector<double> shares;
    options.progress = [&](double share) {
        shares.push_back(share);
        return shares.size() < 2;
    };
    CHECK_THROWS_AS(static_cast<void>(voxelizer.run_many(meshes, options)), Cancelled);
    CHECK(shares == std::vector{0.0, 0.0});
    check_as_alone(voxelizer, assorted_meshes(3, 3), eight());
}

BACKEND_TEST("a list reports its progress, and can be stopped") {
    const std::vector<Mesh> meshes = assorted_meshes(300, 3);
    std::vector<double> shares;
    Options options{.resolution = 8};
    options.progress = [&](double share) {
        shares.push_back(share);
        return true;
    };
    static_cast<void>(voxelizer.run_many(views_of(meshes), options));
    CHECK(std::ranges::is_sorted(shares));
    CHECK(shares.back() == 1);
    options.progress = [](double share) { return share == 0; };
    CHECK_THROWS_AS(static_cast<void>(voxelizer.run_many(views_of(meshes), options)), Cancelled);
}
