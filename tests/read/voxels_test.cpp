// From a file to its voxels.
#include <voxelize/voxelizer.hpp>

#include "quads.hpp"
#include "reading.hpp"

namespace voxelize::test {

TEST_CASE("voxels: every format gives those of the mesh itself") {
    Voxelizer voxelizer;
    const auto voxels = [&](const Mesh& mesh, Mode mode) {
        const Grid grid = voxelizer.run(mesh, {.resolution = 40, .mode = mode});
        std::vector<Index3> indices(grid.voxel_count());
        grid.copy_coordinates(indices);
        REQUIRE(indices.size() > 100);
        return std::tuple(grid.origin(), grid.voxel_size(), grid.dims(), indices);
    };
    for (const SampleFile& file : in_every_format(lopsided())) {
        INFO(file.name);
        for (const Mode mode : {Mode::surface, Mode::solid}) {
            CHECK((voxels(read_bytes(file.name, file.bytes), mode) == voxels(lopsided(), mode)));
        }
    }
}

TEST_CASE("voxels: a quad has each of its four colours in its quarter") {
    ScratchFolder folder;
    Voxelizer voxelizer;
    for (const std::filesystem::path& file : write_quartered_quads(folder)) {
        INFO(file.filename().string());
        const Grid grid = voxelizer.run(
            read_mesh(file, {.channels = {.color = true}}),
            {.resolution = 8, .bounds = Bounds{{0, 0, 0}, {8, 8, 8}}, .channels = {.color = true}});
        CHECK(grid.voxel_count() == 64);
        CHECK(grid.at({1, 6, 0}).color == Color{255, 0, 0});
        CHECK(grid.at({6, 6, 0}).color == Color{0, 255, 0});
        CHECK(grid.at({1, 1, 0}).color == Color{0, 0, 255});
        CHECK(grid.at({6, 1, 0}).color == Color{255, 255, 0});
    }
}

}  // namespace voxelize::test
