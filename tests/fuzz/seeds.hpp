// Inputs from which the fuzzers start. Between them they use every feature of each format.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace voxelize::test {

std::vector<std::string> seeds_for(std::string_view target);

/// The same for the targets that read grids.
std::vector<std::string> grid_seeds_for(std::string_view target);

/// And for scenes, robots and VTK's surfaces.
std::vector<std::string> scene_seeds_for(std::string_view target);

}  // namespace voxelize::test
