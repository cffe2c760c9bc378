// OpenVDB's tools and meshoptimizer, each run once.
#include <meshoptimizer.h>
#include <openvdb/tools/Composite.h>
#include <openvdb/tools/LevelSetFilter.h>
#include <openvdb/tools/LevelSetRebuild.h>
#include <openvdb/tools/LevelSetUtil.h>

#include <voxelize/openvdb.hpp>

#include "bench/bench.hpp"

namespace voxelize::bench {

double openvdb_milliseconds(GridWork work, const Grid& first, const Grid& second) {
    namespace tools = openvdb::tools;
    using openvdb::FloatGrid;
    const auto grid = openvdb::gridPtrCast<FloatGrid>(to_openvdb(first).front());
    const auto other = openvdb::gridPtrCast<FloatGrid>(to_openvdb(second).front());
    const auto voxel = static_cast<float>(first.voxel_size()[0]);
    tools::LevelSetFilter<FloatGrid> filter(*grid);
    std::vector<FloatGrid::Ptr> results;
    return milliseconds([&] {
        if (work == GridWork::unite) results.push_back(tools::csgUnionCopy(*grid, *other));
        if (work == GridWork::subtract) results.push_back(tools::csgDifferenceCopy(*grid, *other));
        if (work == GridWork::intersect)
            results.push_back(tools::csgIntersectionCopy(*grid, *other));
        if (work == GridWork::offset || work == GridWork::close) filter.offset(-4 * voxel);
        if (work == GridWork::close) filter.offset(4 * voxel);
        if (work == GridWork::smooth) filter.gaussian();
        if (work == GridWork::components) tools::segmentSDF(*grid, results);
        if (work != GridWork::resample) return;
        // It is what `resampleToMatch` does with a level set.
        const auto lattice =
            openvdb::math::Transform::createLinearTransform(voxel * resampled_size);
        results.push_back(tools::levelSetRebuild(*grid, 0.0F, 3.0F, lattice.get()));
    });
}

double meshoptimizer_milliseconds(const Mesh& mesh, std::size_t faces) {
    const std::vector<float> positions(mesh.positions.begin(), mesh.positions.end());
    std::vector<std::uint32_t> indices(mesh.indices.size());
    return milliseconds([&] {
        meshopt_simplify(indices.data(), mesh.indices.data(), indices.size(), positions.data(),
                         mesh.vertex_count(), 3 * sizeof(float), 3 * faces, 1);
    });
}

}  // namespace voxelize::bench
