// The formats that list their voxels. Errors are `InputError`s, which may lack the file's name.
#pragma once

#include "load/canvas.hpp"

namespace voxelize::loading {

Grid read_vox(const Request& request, std::string_view contents);
Grid read_vdb(const Request& request, const std::filesystem::path& file);

/// A dense array in an archive is read too.
Grid read_npz(const Request& request, const std::filesystem::path& file,
              const std::optional<Description>& sidecar);

struct BandVoxel {
    Index3 voxel;
    float distance;
};

/// Fills the voxels beyond a narrow band that lie inside it, as OpenVDB's `signedFloodFill` does.
void flood_signs(std::vector<BandVoxel> band, float background, Canvas& canvas);

}  // namespace voxelize::loading
