#include "mesh/cut/seams.hpp"

#include <algorithm>

#include "mesh/cut/box_tree.hpp"
#include "runtime/union_find.hpp"

namespace voxelize::cutting {
namespace {

class VertexFinder {
public:
    VertexFinder(const std::vector<Vec3>& vertices, std::vector<std::uint32_t> some, double reach)
        : some_(without_repeats(std::move(some))), tree_(boxes_of(vertices, reach)) {}

    [[nodiscard]] const std::vector<std::uint32_t>& all() const { return some_; }

    /// Visits those within reach of the segment, on every axis.
    template <class Visit>
    void along(const Vec3& from, const Vec3& to, Visit visit) const {
        const Vec3 step = difference(to, from);
        tree_.search([&](const Bounds& box) { return meets_ray(box, from, step, 1); },
                     [&](std::uint32_t item) { visit(some_[item]); });
    }

private:
    static std::vector<std::uint32_t> without_repeats(std::vector<std::uint32_t> list) {
        std::ranges::sort(list);
        list.erase(std::unique(list.begin(), list.end()), list.end());
        return list;
    }

    [[nodiscard]] std::vector<Bounds> boxes_of(const std::vector<Vec3>& vertices,
                                               double reach) const {
        std::vector<Bounds> boxes;
        boxes.reserve(some_.size());
        for (const std::uint32_t vertex : some_)
            boxes.push_back(box_around({&vertices[vertex], 1}, reach));
        return boxes;
    }

    std::vector<std::uint32_t> some_;
    BoxTree tree_;
};

void weld(const std::vector<Vec3>& vertices, std::vector<FacePart>& patches, double reach) {
    std::vector<std::uint32_t> on_seams;
    for (const FacePart& patch : patches) {
        if (patch.is_on_a_seam)
            on_seams.insert(on_seams.end(), patch.corners.begin(), patch.corners.end());
    }
    const VertexFinder finder(vertices, std::move(on_seams), reach);
    const HostUnionFind same(vertices.size());
    for (const std::uint32_t vertex : finder.all()) {
        finder.along(vertices[vertex], vertices[vertex],
                     [&](std::uint32_t near) { same.join(vertex, near); });
    }
    for (FacePart& patch : patches) {
        std::vector<std::uint32_t>& corners = patch.corners;
        for (std::uint32_t& corner : corners) corner = same.root_of(corner);
        corners.erase(std::unique(corners.begin(), corners.end()), corners.end());
        if (corners.front() == corners.back()) corners.pop_back();
    }
    std::erase_if(patches, [](const FacePart& patch) { return patch.corners.size() < 3; });
}

/// Sorted. They are the edges that an odd number of patches have.
std::vector<std::uint64_t> open_edges(const std::vector<FacePart>& patches) {
    std::vector<std::uint64_t> edges;
    for (const auto& [corners, face, is_on_a_seam] : patches) {
        for (std::size_t i = 0; i < corners.size(); ++i) {
            edges.push_back(edge_key(corners[i], corners[(i + 1) % corners.size()]));
        }
    }
    std::ranges::sort(edges);
    std::vector<std::uint64_t> open;
    for (const std::uint64_t edge : edges) {
        if (!open.empty() && open.back() == edge) {
            open.pop_back();
        } else {
            open.push_back(edge);
        }
    }
    return open;
}

}  // namespace

void close_seams(const std::vector<Vec3>& vertices, std::vector<FacePart>& patches, double reach) {
    weld(vertices, patches, reach);
    const std::vector<std::uint64_t> open = open_edges(patches);
    if (open.empty()) return;
    std::vector<std::uint32_t> ends;
    for (const std::uint64_t edge : open) {
        ends.insert(ends.end(),
                    {static_cast<std::uint32_t>(edge >> 32), static_cast<std::uint32_t>(edge)});
    }
    const VertexFinder finder(vertices, std::move(ends), reach);
    for (FacePart& patch : patches) {
        std::vector<std::uint32_t> corners;
        for (std::size_t i = 0; i < patch.corners.size(); ++i) {
            const std::uint32_t a = patch.corners[i];
            const std::uint32_t b = patch.corners[(i + 1) % patch.corners.size()];
            corners.push_back(a);
            if (!std::ranges::binary_search(open, edge_key(a, b))) continue;
            const Vec3 step = difference(vertices[b], vertices[a]);
            const auto how_far = [&](std::uint32_t vertex) {
                return dot(difference(vertices[vertex], vertices[a]), step);
            };
            const auto first = std::ssize(corners);
            finder.along(vertices[a], vertices[b], [&](std::uint32_t vertex) {
                if (how_far(vertex) > 0 && how_far(vertex) < how_far(b)) corners.push_back(vertex);
            });
            std::ranges::sort(corners.begin() + first, corners.end(), {}, how_far);
        }
        patch.corners = std::move(corners);
    }
}

}  // namespace voxelize::cutting
