// glTF's two kinds of compressed geometry.
#pragma once

#include "read/gltf/gltf_data.hpp"

namespace voxelize::reading {

/// `extension` is a buffer view's EXT_meshopt_compression.
Bytes decode_meshopt(Source& source, const Json& extension, std::string_view compressed);

/// A primitive's KHR_draco_mesh_compression, decoded.
struct DracoPrimitive {
    std::vector<std::uint32_t> indices;
    std::map<std::uint32_t, Accessor> attributes;  ///< By their number in the extension.
    std::vector<Bytes> storage;
};

DracoPrimitive decode_draco(Source& source, const Json& extension, std::string_view compressed);

}  // namespace voxelize::reading
