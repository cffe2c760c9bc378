// The colours, textures and materials that 3MF triangles refer to.
#pragma once

#include "read/3mf/3mf_package.hpp"
#include "read/textures.hpp"

namespace voxelize::reading {

/// One model part of a package. Resource ids mean nothing outside their part.
struct Model3mf {
    Model3mf(const Package& package, std::string_view name);

    XmlPart xml;
    std::map<std::uint64_t, pugi::xml_node> objects;
    std::map<std::uint64_t, pugi::xml_node> property_groups;
};

/// A reference to a property that does not exist gives no colour, and a warning.
class Properties3mf {
public:
    explicit Properties3mf(const Package& package)
        : package_(package), textures_(package.source(), appearance.textures) {}

    /// Adds to `mesh` what is wanted of its last triangle.
    void paint(const Model3mf& model, pugi::xml_node object, pugi::xml_node triangle, Mesh& mesh);

    Appearance appearance;                    ///< The materials and textures.
    std::vector<std::string> part_names{""};  ///< For labelling by material.

private:
    /// What one corner looks like.
    struct Paint {
        Color color = white;
        float alpha = 1;
        pugi::xml_node texture{};
        std::array<float, 2> uv{no_uv, no_uv};
        std::optional<Color> backdrop{};  ///< What shows through the texture.
        std::uint32_t part = 0;
    };
    using Group = std::vector<Paint>;

    const Group& group(const Model3mf& model, double id);
    Paint property(const Model3mf& model, double id, double index);
    Paint load_property(const Model3mf& model, pugi::xml_node group, pugi::xml_node item);
    Paint composite(const Model3mf& model, pugi::xml_node group, pugi::xml_node item);
    Paint layered(const Model3mf& model, pugi::xml_node group, pugi::xml_node item);
    std::uint32_t part_named(std::string_view name, bool shared);
    std::int32_t material_of(const Paint& paint);

    const Package& package_;
    TextureLoader textures_;
    std::map<pugi::xml_node, Group> groups_;
    std::map<std::string, std::uint32_t> shared_parts_;
    std::map<pugi::xml_node, std::map<std::optional<Color>, std::int32_t>> materials_;
    std::size_t depth_ = 0;
};

}  // namespace voxelize::reading
