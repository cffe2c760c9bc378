// An FBX file's objects, with their properties and their connections.
#pragma once

#include <map>

#include "mesh/transform.hpp"
#include "read/fbx/fbx_tree.hpp"

namespace voxelize::reading {

struct FbxObject {
    struct Link {
        const FbxObject* object;
        std::string_view property;
    };

    const FbxRecord& record;
    const FbxRecord* defaults = nullptr;
    std::vector<Link> sources{};        ///< What is connected to it, in the file's order.
    const FbxObject* parent = nullptr;  ///< Of a model.

    /// Its values start at index 4.
    [[nodiscard]] const FbxRecord* property(std::string_view name) const;
    [[nodiscard]] double number(std::string_view name, double otherwise) const;
    [[nodiscard]] Vec3 vector(std::string_view name, double otherwise = 0) const;

    /// Those of its sources that are of this kind, and unless it is empty of this class.
    [[nodiscard]] std::vector<const FbxObject*> sources_of(std::string_view kind,
                                                           std::string_view type = {}) const;
};

class FbxObjects {
public:
    explicit FbxObjects(Source& source);

    /// From a model to the world, and from its geometry to the model.
    [[nodiscard]] Transform world_of(const FbxObject& model) { return placed(model, 0).world; }
    [[nodiscard]] static Transform geometric_of(const FbxObject& model);

    /// In the order of a walk from the root, without those that are hidden.
    [[nodiscard]] std::vector<const FbxObject*> visible_models() const;

    Source& source;
    const FbxTree tree;
    std::map<std::int64_t, FbxObject> all;

private:
    struct Placed {
        Transform world{}, unscaled{};  ///< The second lacks `scale`.
        Vec3 scale{1, 1, 1};
        Vec3 passed_scale{1, 1, 1};  ///< What a child that ignores its own still takes.
    };

    const Placed& placed(const FbxObject& model, std::size_t depth);

    FbxObject root_;
    std::map<const FbxObject*, Placed> placed_;
};

}  // namespace voxelize::reading
