// The base colour of glTF materials, each loaded when a primitive first uses it.
#pragma once

#include "read/gltf/gltf_data.hpp"
#include "read/textures.hpp"

namespace voxelize::reading {

class GltfMaterials {
public:
    struct Entry {
        std::int32_t material;                  ///< Index into `Appearance::materials`.
        std::optional<std::uint64_t> uv_set{};  ///< The n of TEXCOORD_n, if there is a texture.
        std::array<double, 6> uv_transform{};   ///< Two rows of an affine matrix.
    };

    GltfMaterials(GltfData& data, Appearance& appearance)
        : data_(data), appearance_(appearance), textures_(data.source(), appearance.textures) {}

    const Entry& entry(const Json& index);

private:
    Entry load(const Json& json);
    std::int32_t image_of(const Json& texture);
    std::int32_t load_image(const Json& index);

    GltfData& data_;
    Appearance& appearance_;
    TextureLoader textures_;
    std::map<std::size_t, Entry> entries_;
    std::map<std::size_t, std::int32_t> images_;
};

/// The item's name, or if it has none, such as "node 3".
std::string gltf_name(const Json& item, std::string_view kind, std::size_t index);

}  // namespace voxelize::reading
