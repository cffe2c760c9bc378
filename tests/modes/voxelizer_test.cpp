#include <algorithm>
#include <cmath>
#include <future>
#include <voxelize/read.hpp>

#include "support/backends.hpp"
#include "support/paths.hpp"
#include "support/random_meshes.hpp"

using namespace voxelize;
using namespace voxelize::test;

namespace {

/// Calls `check(mesh, options)` for every mode, on closed and open meshes, with channels and
/// without.
template <class Check>
void for_each_kind_of_job(Check check) {
    RandomMeshes random(7);
    const Index3 dims{45, 52, 59};
    for (const SolidKind kind : {SolidKind::overlapping, SolidKind::holed, SolidKind::cropped}) {
        Mesh mesh = random.solid(kind, dims);
        mesh.parts.names = {"first", "second"};
        mesh.appearance = {.materials = {{.texture = 0}}, .textures = {{37, 20}}};
        for (std::size_t i = 0; i < mesh.triangle_count(); ++i) {
            mesh.parts.triangle_parts.push_back(2 * i < mesh.triangle_count() ? 0 : 1);
            mesh.appearance.triangle_materials.push_back(0);
            for (int j = 0; j < 6; ++j)
                mesh.appearance.corner_uvs.push_back(static_cast<float>(random.real(-2, 2)));
        }
        for (int i = 0; i < 37 * 20 * 3; ++i)
            mesh.appearance.textures[0].rgb.push_back(
                static_cast<std::uint8_t>(random.whole(0, 255)));
        for (int mode = 0; mode <= static_cast<int>(Mode::fraction); ++mode) {
            Options options = unit_grid(dims, static_cast<Mode>(mode));
            INFO("mesh " << static_cast<int>(kind) << ", " << std::string(to_string(options.mode)));
            if (options.mode == Mode::fraction && kind == SolidKind::holed)
                options.inside = Inside::parity;
            check(mesh, options);
            options.channels = {is_surface(options.mode), true, true, true};
            if (options.mode == Mode::udf) options.band = 8;
            check(mesh, options);
        }
    }
}

}  // namespace

BACKEND_TEST("tiles give the same bits") {
    for_each_kind_of_job([&](const Mesh& mesh, const Options& options) {
        const Grid whole = voxelizer.run(mesh, options);
        const std::uint64_t limit = voxelizer.peak_memory() / 4 + 16'000;
        Voxelizer limited =
            for_many_launches({.device = voxelizer.device(), .threads = 1, .max_memory = limit});
        CHECK(identical(limited.run(mesh, options), whole));
    });
}

GPU_TEST("the GPU gives the CPU's bits") {
    for_each_kind_of_job([](const Mesh& mesh, const Options& options) {
        const Grid on_cpu = voxelizer_on("cpu").run(mesh, options);
        const Grid on_gpu = voxelizer_on("cuda").run(mesh, options);
        CHECK(identical(on_gpu, on_cpu));
        CHECK(on_gpu.warnings() == on_cpu.warnings());
    });
}

BACKEND_TEST_IF(exists(bunny_file()), "the bunny has its known counts") {
    const Mesh bunny = read_mesh(bunny_file());
    Voxelizer limited({.device = voxelizer.device(), .max_memory = 6 << 20});
    for (const auto& [mode, count] : {std::pair{Mode::surface, 228'399},
                                      {Mode::thin, 134'339},
                                      {Mode::conservative, 230'232},
                                      {Mode::solid, 3'355'394},
                                      {Mode::filled, 3'470'005}}) {
        const Grid grid = voxelizer.run(bunny, {.resolution = 256, .mode = mode});
        CHECK(grid.triangles_processed() == 69'666);
        CHECK(grid.voxel_count() == count);
        CHECK(grid.warnings().empty());
        CHECK(identical(limited.run(bunny, {.resolution = 256, .mode = mode}), grid));
    }
}

BACKEND_TEST("a bad mesh is refused, and the voxelizer goes on") {
    for (const Options& options : {Options{}, eight(), eight(Mode::solid), eight(Mode::sdf)}) {
        const auto run = [&](const Mesh& mesh) { static_cast<void>(voxelizer.run(mesh, options)); };
        CHECK_THROWS_AS(run({}), InputError);
        Mesh mesh = box(0, 8);
        mesh.indices[16] = 0xFFFF'FFFF;
        CHECK_THROWS_WITH_AS(
            run(mesh), "triangle 5 has an index out of range; the mesh has 8 vertices", InputError);
        for (const double bad : {std::nan(""), -HUGE_VAL}) {
            mesh = box(0, 8);
            mesh.positions[4] = bad;
            CHECK_THROWS_WITH_AS(run(mesh), "triangle 2 has a coordinate that is not finite",
                                 InputError);
        }
    }
    CHECK_THROWS_AS(static_cast<void>(voxelizer.run(box(0, (1 << 22) + 1), eight())), LimitError);
    Mesh with_stray = box(0, 8);
    with_stray.positions.insert(with_stray.positions.end(), {std::nan(""), 1e300, 0});
    CHECK(voxelizer.run(with_stray, {.resolution = 8}).voxel_count() == 296);
}

BACKEND_TEST("what cannot fit is refused with what it needs") {
    Voxelizer starved({.device = voxelizer.device(), .max_memory = 100});
    CHECK_THROWS_WITH_AS(static_cast<void>(starved.run(box(0, 8))),
                         "this mesh needs at least 192 bytes of working memory, and `max_memory` "
                         "is 100 bytes; raise it",
                         LimitError);
    CHECK_THROWS_AS(static_cast<void>(voxelizer.run(
                        box(0, 8), {.resolution = 65'536, .mode = Mode::sdf, .band = full_band})),
                    LimitError);
}

BACKEND_TEST("a result of terabytes is refused before any tile is filled") {
    Options options{.resolution = 65'536, .mode = Mode::sdf, .channels = {.normal = true}};
    options.progress = [](double done) { return done == 0; };
    CHECK_THROWS_AS(static_cast<void>(voxelizer.run(box(0, 8), options)), LimitError);
}

BACKEND_TEST("progress rises to 1, and can cancel") {
    Voxelizer limited({.device = voxelizer.device(), .max_memory = 1 << 20});
    std::vector<double> seen;
    Options options{.resolution = 200, .mode = Mode::solid, .progress = [&](double done) {
                        seen.push_back(done);
                        return done < 0.3;
                    }};
    CHECK_THROWS_AS(static_cast<void>(limited.run(box(0, 1), options)), Cancelled);
    CHECK(seen.back() < 0.7);
    seen.clear();
    options.progress = [&](double done) {
        seen.push_back(done);
        return true;
    };
    CHECK(limited.run(box(0, 1), options).voxel_count() == 8'000'000);
    CHECK(std::ranges::is_sorted(seen));
    CHECK(seen.back() == 1);
}

BACKEND_TEST("separate voxelizers work at once") {
    std::vector<std::future<std::uint64_t>> counts;
    for (int side = 61; side < 65; ++side) {
        counts.push_back(std::async(std::launch::async, [side, device = voxelizer.device()] {
            Voxelizer own({.device = device});
            std::uint64_t total = 0;
            for (int i = 0; i < 5; ++i)
                total +=
                    own.run(box(0, 1), {.resolution = side, .mode = Mode::filled}).voxel_count();
            return total;
        }));
    }
    for (int side = 61; side < 65; ++side) CHECK(counts[side - 61].get() == 5 * side * side * side);
}

TEST_CASE("a GPU that is not there is an error that says why") {
    CHECK_THROWS_AS(Voxelizer({.device = "cuda:99"}), DeviceError);
    CHECK(Voxelizer().device() == (has_gpu() ? "cuda:0" : "cpu"));
    CHECK(cuda_status().problem.empty() == has_gpu());
}
