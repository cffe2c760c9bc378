// glTF materials, each loaded when a primitive first uses it.
#pragma once

#include "read/gltf/gltf_data.hpp"
#include "read/textures.hpp"

namespace voxelize::reading {

/// Whether any material is masked or blended.
bool has_alpha_modes(const Json& root);

class GltfMaterials {
public:
    struct UvSet {
        std::uint64_t number;             ///< The n of TEXCOORD_n.
        std::array<double, 6> transform;  ///< Two rows of an affine matrix.
        bool operator==(const UvSet&) const = default;
    };

    struct Entry {
        std::int32_t material;  ///< Index into `Appearance::materials`, or -1.
        std::vector<UvSet> uv_sets{};
        bool has_alpha = false;
    };

    GltfMaterials(GltfData& data, Appearance& appearance)
        : data_(data), appearance_(appearance), textures_(data.source(), appearance.textures) {}

    /// An absent `index` stands for glTF's default material.
    const Entry& entry(const Json& index);

private:
    Entry load(const Json& json);
    TextureMap load_map(const Json& use, TexelPart part, Entry& entry);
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
