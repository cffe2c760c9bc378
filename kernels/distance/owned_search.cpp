#include "distance/owned_search.hpp"

#include "runtime/run_step.hpp"

namespace voxelize {

OwnedSearch::OwnedSearch(Backend& backend, const BoxBvh& bvh, Real3 scale, double limit)
    : shapes_(backend, bvh.count),
      slabs_(backend, bvh.count != 0 ? u64{2} * bvh.count - 1 : 0),
      view_{.bvh = bvh,
            .shapes = shapes_.data(),
            .slabs = slabs_.data(),
            .scale = scale,
            .per_unit = (scale / voxel_units).as<float>(),
            .limit = static_cast<float>(limit)} {
    run_step(backend, slabs_.size(), FitSlabs{bvh, view_.per_unit, shapes_.data(), slabs_.data()});
}

}  // namespace voxelize
