#include <cmath>

#include "support/backends.hpp"

using namespace voxelize;
using namespace voxelize::test;

TEST_CASE("a resolution centres the mesh, and rounds its thickness to the nearest count") {
    const Bounds plate{{0, 0, 0}, {64, 32, 2.3}};
    const Placement cube = place_grid(plate, {.resolution = 64});
    CHECK(cube.dims == Index3{64, 64, 64});
    CHECK(cube.voxel_size == Vec3{1, 1, 1});
    CHECK(cube.origin == Vec3{0, -16, 1.15 - 32});
    const Placement tight = place_grid(plate, {.resolution = 68, .pad = 2, .tight = true});
    CHECK(tight.dims == Index3{68, 36, 8});
    CHECK(tight.origin == Vec3{-2, -2, 1.15 - 4});
    CHECK(place_grid(plate, {.resolution = Resolution{64, 16, 64}}).voxel_size == Vec3{2, 2, 2});
    CHECK(place_grid(plate, {}).dims == Index3{256, 256, 256});
}

TEST_CASE("distances are padded by their band") {
    const Bounds cube{{0, 0, 0}, {10, 10, 10}};
    CHECK(place_grid(cube, {.resolution = 16, .mode = Mode::sdf}).origin == Vec3{-3, -3, -3});
    CHECK(place_grid(cube, {.voxel_size = 1, .mode = Mode::udf, .band = 1.5}).dims[0] == 14);
    CHECK(place_grid(cube, {.voxel_size = 1, .mode = Mode::sdf, .band = full_band}).dims[0] == 16);
}

TEST_CASE("a voxel size puts the lattice through the world's origin") {
    const Placement grid =
        place_grid({{-1.2, 0.6, 3}, {1.2, 0.9, 3}}, {.voxel_size = VoxelSize{0.5, 0.25, 1}});
    CHECK(grid.origin == Vec3{-1.5, 0.5, 3});
    CHECK(grid.dims == Index3{6, 2, 1});
}

TEST_CASE("a fitted grid holds every snapped vertex, also at rounding ties") {
    for (int thousandths = 1; thousandths < 9000; ++thousandths) {
        const double high = 1 + thousandths / 1000.0;
        const Placement grid =
            place_grid({{1, -high, 1}, {high, -1, 4.097}}, {.voxel_size = 0.512});
        const auto snap = [&](double x, std::size_t axis) {
            return std::rint((x - grid.origin[axis]) / 0.512 * 256);
        };
        REQUIRE(snap(high, 0) <= 256 * grid.dims[0]);
        REQUIRE(snap(-high, 1) >= 0);
        REQUIRE(snap(4.097, 2) <= 256 * grid.dims[2]);
    }
}

TEST_CASE("bounds fix the region") {
    const Bounds region{{1, 2, 3}, {9, 6, 4.5}};
    CHECK(place_grid({}, {.resolution = 8, .bounds = region}) ==
          Placement{{1, 2, 3}, {1, 1, 1}, {8, 4, 2}});
    CHECK(place_grid({}, {.resolution = Resolution{4, 4, 3}, .bounds = region}) ==
          Placement{{1, 2, 3}, {2, 1, 0.5}, {4, 4, 3}});
    CHECK(place_grid({}, {.voxel_size = 3, .bounds = region}).dims == Index3{3, 2, 1});
}

TEST_CASE("options that are wrong for every mesh are refused") {
    const Bounds unit{{0, 0, 0}, {1, 1, 1}};
    const std::vector<Options> wrong{{.resolution = 0},
                                     {.resolution = 65'537},
                                     {.resolution = 8, .voxel_size = 1},
                                     {.voxel_size = 0},
                                     {.voxel_size = HUGE_VAL},
                                     {.bounds = Bounds{}},
                                     {.bounds = unit, .pad = 1},
                                     {.bounds = unit, .tight = true},
                                     {.voxel_size = 1e-9, .bounds = unit},
                                     {.resolution = 4, .pad = 2},
                                     {.pad = -1},
                                     {.resolution = 6, .mode = Mode::sdf},
                                     {.band = 0},
                                     {.mode = Mode::solid, .channels = {.count = true}}};
    for (const Options& options : wrong) CHECK_THROWS_AS(check_options(options), OptionError);
    CHECK_THROWS_AS(check_options(DeviceOptions{.device = "cuda:x"}), OptionError);
    CHECK_THROWS_AS(static_cast<void>(place_grid(unit, {.voxel_size = 1e-5})), LimitError);
    CHECK_THROWS_AS(static_cast<void>(place_grid({}, {})), InputError);
}

TEST_CASE("names and sizes are parsed") {
    CHECK(parse_mode("enclosed") == Mode::enclosed);
    CHECK(parse_inside("auto") == Inside::automatic);
    CHECK(parse_channels("label,count") == Channels{.count = true, .label = true});
    CHECK(parse_memory_size("512M") == 512ULL << 20);
    CHECK(parse_memory_size("1.5gb") == 3ULL << 29);
    for (const char* wrong : {"", "G", "-1G", "0", "2X", "nan"})
        CHECK_THROWS_AS(static_cast<void>(parse_memory_size(wrong)), OptionError);
}
