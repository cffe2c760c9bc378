// The parts of grid placement that the option checks need too.
#pragma once

#include <voxelize/options.hpp>

namespace voxelize {

std::int32_t padding_of(const Options& options);
Resolution resolution_of(const Options& options);
Placement place_in_bounds(const Bounds& bounds, const Options& options);

}  // namespace voxelize
