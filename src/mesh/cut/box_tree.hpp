// A tree of boxes, for finding the faces or points near a box, a segment or a ray.
#pragma once

#include <span>
#include <vector>

#include "mesh/transform.hpp"

namespace voxelize::cutting {

Bounds box_around(std::span<const Vec3> points, double margin = 0);
bool overlap(const Bounds& a, const Bounds& b);

/// Whether `from + t * along` is in the box for some t from 0 to `reach`.
bool meets_ray(const Bounds& box, const Vec3& from, const Vec3& along, double reach);

class BoxTree {
public:
    explicit BoxTree(std::span<const Bounds> boxes);

    /// Calls `visit` with the index of each box that is `wanted`, as are the boxes around it.
    template <class Wanted, class Visit>
    void search(Wanted wanted, Visit visit) const {
        for (std::size_t at = 0; at < nodes_.size();) {
            const Node& node = nodes_[at];
            if (!wanted(node.box)) {
                at += 2 * std::size_t{node.leaves} - 1;
                continue;
            }
            if (node.leaves == 1) visit(node.item);
            ++at;
        }
    }

private:
    /// Its descendants follow it.
    struct Node {
        Bounds box;
        std::uint32_t leaves;
        std::uint32_t item;
    };

    void add(std::span<const Bounds> boxes, std::span<std::uint32_t> items);

    std::vector<Node> nodes_;
};

}  // namespace voxelize::cutting
