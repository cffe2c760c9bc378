// The pose that a file stores: its blend shapes' weights, and its bones.
#pragma once

#include "read/fbx/fbx_objects.hpp"

namespace voxelize::reading {

void apply_blend_shapes(FbxObjects& objects, const FbxObject& geometry, std::vector<Vec3>& points);

/// Takes the points to the world.
void apply_skin(FbxObjects& objects, const FbxObject& model, const FbxObject& skin,
                std::vector<Vec3>& points);

}  // namespace voxelize::reading
