// The keys by which 3D Slicer knows an NRRD image for a segmentation.
#pragma once

#include <voxelize/grid.hpp>

namespace voxelize::writing {

struct NrrdKey {
    std::string name;
    std::string value;
};

/// A part that has the name of its file goes by the stem.
std::string segment_name(const std::string& part);

/// A segment for each part. A grid with no labels is one segment, called `name`.
std::vector<NrrdKey> segment_keys(const Grid& grid, const std::string& name);

}  // namespace voxelize::writing
