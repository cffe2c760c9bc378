// Shapes placed by a graph of nodes, as in glTF and 3MF, and the one mesh that they come to.
#pragma once

#include "mesh/move.hpp"
#include "read/source.hpp"

namespace voxelize::reading {

/// Of nodes, components, JSON and XML.
inline constexpr std::size_t deepest_nesting = 256;

/// Throws `LimitError`. `what` is such as "the JSON".
[[noreturn]] void refuse_nesting(const Source& source, std::string_view what);

struct Scene {
    struct Shape {
        /// As declared, so that a scene that is too large is refused before anything is loaded.
        std::uint64_t vertices = 0;
        std::uint64_t triangles = 0;
        /// Fills only the per-vertex and per-triangle arrays. Their materials and parts are
        /// indices into lists that the reader keeps for the whole file.
        std::function<Mesh()> load{};
    };

    struct Child {
        std::size_t node;
        Transform transform;
        bool is_negative = false;  ///< It is cut out of all else that its parent places.
    };

    struct Node {
        std::string name{};
        std::vector<Child> children{};
        std::optional<std::size_t> shape{};
        bool shape_is_placed = false;  ///< Already in the world, as a skinned mesh is.
        std::uint64_t instances = 1;
        /// Where in the node each instance of the shape lies. With none, at its origin.
        std::function<Transform(std::size_t)> instance{};
    };

    std::vector<Shape> shapes;
    std::vector<Node> nodes;
    std::vector<Child> roots;
};

/// A copy of each shape for each path to it, turned round where its transform mirrors.
/// A shape that has a cut body, or negative nodes beside it, gives one for each copy.
/// When labelling by object, each path is a part. A cycle or nesting past the limit fails before
/// any shape is loaded, whether or not the roots lead there.
Mesh flatten(Source& source, Scene scene);

/// Makes each per-triangle array that is not empty complete, with values that have no effect.
void complete_arrays(Mesh& mesh);

}  // namespace voxelize::reading
