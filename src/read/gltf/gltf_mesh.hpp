// One glTF mesh as triangles, in the pose that the file stores.
#pragma once

#include "read/gltf/gltf_materials.hpp"
#include "read/scene.hpp"

namespace voxelize::reading {

struct GltfPose {
    Json weights;                       ///< Of the morph targets.
    std::span<const Transform> joints;  ///< From the mesh to the world; empty without a skin.
};

/// The counts that the mesh's accessors declare. It loads nothing.
Scene::Shape measure_gltf_mesh(GltfData& data, const Json& mesh);

/// When labelling by material, the part is one more than the material's index, or 0 for none.
Mesh load_gltf_mesh(GltfData& data, GltfMaterials& materials, const Json& mesh,
                    const GltfPose& pose);

}  // namespace voxelize::reading
