#include <openvdb/tools/MeshToVolume.h>

#include "bench/bench.hpp"

namespace voxelize::bench {

double openvdb_milliseconds(const Workload& workload, const Placement& grid) {
    std::vector<openvdb::Vec3s> points;
    std::vector<openvdb::Vec3I> triangles;
    for (std::size_t i = 0; i < workload.positions.size(); i += 3)
        points.emplace_back(&workload.positions[i]);
    for (std::size_t i = 0; i < workload.mesh.indices.size(); i += 3)
        triangles.emplace_back(&workload.mesh.indices[i]);
    const auto transform = openvdb::math::Transform::createLinearTransform(grid.voxel_size[0]);
    // One run, since it takes seconds. The grid is freed after the clock stops.
    const auto start = std::chrono::steady_clock::now();
    const auto level_set =
        openvdb::tools::meshToLevelSet<openvdb::FloatGrid>(*transform, points, triangles, 3);
    return std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start)
        .count();
}

std::uint64_t openvdb_voxel_count(const std::filesystem::path& file) {
    openvdb::initialize();
    openvdb::io::File saved(file);
    saved.open(false);
    return saved.getGrids()->front()->activeVoxelCount();
}

}  // namespace voxelize::bench
