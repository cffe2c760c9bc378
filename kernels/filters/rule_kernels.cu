// The kernel of each filter's rule.
#include "filters/derive.hpp"
#include "filters/resampling_rules.hpp"
#include "filters/rules.hpp"
#include "filters/smoothing_steps.hpp"
#include "filters/thin_part_rules.hpp"
#include "runtime/cuda/launch.cuh"

namespace voxelize {

VX_RULE(Shifted);
VX_RULE(Combined);
VX_RULE(Redistanced);
VX_RULE(SlopeLimited);
VX_RULE(Dilated);
VX_RULE(Converted);
VX_RULE(Inherited);
VX_RULE(Edited);

VX_SLOW_RULE(Blurred);
VX_PUBLISHING_KERNEL(MeasureLevels);
VX_RULE(Levelled);

VX_RULE(AtCentres);
VX_SLOW_RULE(OverVolumes);
VX_KERNEL(ScaleDistances);

VX_SLOW_RULE(ThinValleys);
VX_RULE(GrownValleys);

}  // namespace voxelize
