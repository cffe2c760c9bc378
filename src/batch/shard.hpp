#pragma once

#include <voxelize/batch.hpp>

namespace voxelize::batch {

/// `below` is the path below the input folder, or the file's name.
bool is_in_shard(std::string_view below, const Shard& shard);

}  // namespace voxelize::batch
