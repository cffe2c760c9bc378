#include "distance/owned_search.hpp"

#include "runtime/run_step.hpp"

namespace voxelize {

OwnedSearch::OwnedSearch(Backend& backend, const DistanceTree& tree, Real3 scale, double limit)
    : shapes_(backend, tree.count),
      slabs_(backend, tree.count != 0 ? u64{2} * tree.count - 1 : 0),
      view_{.tree = tree,
            .shapes = shapes_.data(),
            .slabs = slabs_.data(),
            .scale = scale,
            .per_unit = (scale / voxel_units).as<float>(),
            .limit = static_cast<float>(limit)} {
    run_step(backend, slabs_.size(), FitSlabs{tree, view_.per_unit, shapes_.data(), slabs_.data()});
}

}  // namespace voxelize
