#include "read/cad/refinement.hpp"

#include <map>
#include <optional>
#include <queue>
#include <utility>

#include "read/bridges.hpp"
#include "read/ear_clipper.hpp"

namespace voxelize::reading {
namespace {

using Index = std::uint32_t;
using Edge = std::pair<Index, Index>;

/// A bridge's ends are in the outline twice, and each must stay one node.
struct Corner {
    Vec3 position;
    Index node;
};

class Refinement {
public:
    Refinement(const std::function<Vec3(const Vec3&)>& surface, double tolerance)
        : surface_(surface), tolerance_(tolerance) {}

    std::vector<Corner> add_loop(const SurfaceLoop& loop) {
        const auto first = static_cast<Index>(nodes_.size());
        const auto count = static_cast<Index>(loop.size());
        nodes_.insert(nodes_.end(), loop.begin(), loop.end());
        std::vector<Corner> corners;
        for (Index i = 0; i < count; ++i) add_side(first + i, first + (i + 1) % count, corners);
        return corners;
    }

    void add_triangle(Index a, Index b, Index c) {
        if (a == b || b == c || c == a) return;
        // Only a tangled outline gives an edge twice. Such a triangle stays as it is.
        if (apexes_.contains({a, b}) || apexes_.contains({b, c}) || apexes_.contains({c, a})) {
            fixed_.push_back({a, b, c});
            return;
        }
        apexes_[{a, b}] = c;
        apexes_[{b, c}] = a;
        apexes_[{c, a}] = b;
        unchecked_.insert(unchecked_.end(), {{a, b}, {b, c}, {c, a}});
    }

    /// Halves the edge that is farthest from the surface, until none is far.
    void refine() {
        for (flip_all(); !far_edges_.empty(); flip_all()) {
            const auto [a, b] = far_edges_.top().second;
            far_edges_.pop();
            const std::optional<Edge> apexes = apexes_of(a, b);
            if (!apexes) continue;
            const auto [c, d] = *apexes;
            const Index middle = add_middle(a, b);
            remove_triangles(a, b, c, d);
            for (const auto& [from, to] : {Edge{a, d}, {d, b}, {b, c}, {c, a}})
                add_triangle(from, to, middle);
        }
    }

    [[nodiscard]] FaceMesh mesh() const {
        FaceMesh mesh;
        for (const SurfacePoint& node : nodes_) mesh.points.push_back(node.point);
        mesh.triangles = fixed_;
        for (const auto& [edge, apex] : apexes_) {
            if (apex < edge.first && apex < edge.second)
                mesh.triangles.push_back({edge.first, edge.second, apex});
        }
        return mesh;
    }

private:
    Index add_middle(Index a, Index b) {
        nodes_.push_back(between(a, b, 0.5));
        return static_cast<Index>(nodes_.size() - 1);
    }

    /// Beside a side that is far from the surface, refining would never end. Fixed triangles fill
    /// the gap.
    void add_side(Index a, Index b, std::vector<Corner>& corners) {
        if (!(deviation_of(a, b) > 1.5 * tolerance_))
            return corners.push_back({nodes_[a].position, a});
        const Index middle = add_middle(a, b);
        fixed_.push_back({a, b, middle});
        add_side(a, middle, corners);
        add_side(middle, b, corners);
    }

    /// Those on its left and on its right, if it is an inner edge.
    [[nodiscard]] std::optional<Edge> apexes_of(Index a, Index b) const {
        const auto left = apexes_.find({a, b});
        const auto right = apexes_.find({b, a});
        if (left == apexes_.end() || right == apexes_.end()) return std::nullopt;
        return Edge{left->second, right->second};
    }

    void remove_triangles(Index a, Index b, Index c, Index d) {
        for (const Edge& edge : {Edge{a, b}, {b, c}, {c, a}, {b, a}, {a, d}, {d, b}})
            apexes_.erase(edge);
    }

    [[nodiscard]] SurfacePoint between(Index a, Index b, double share) const {
        const Vec3 position =
            sum(scaled(nodes_[a].position, 1 - share), scaled(nodes_[b].position, share));
        return {position, surface_(position)};
    }

    /// How far the surface is from the edge. The nodes' own points may be off the surface.
    [[nodiscard]] double deviation_of(Index a, Index b) const {
        const Vec3 from = between(a, b, 0).point;
        const Vec3 chord = difference(between(a, b, 1).point, from);
        double most = 0;
        for (const double share : {0.25, 0.5, 0.75}) {
            const Vec3 way = difference(between(a, b, share).point, from);
            const double along = std::clamp(dot(way, chord) / (dot(chord, chord) + 1e-300), 0., 1.);
            most = std::max(most, norm(difference(way, scaled(chord, along))));
        }
        return most;
    }

    /// The cosine and sine of the angle at `apex`, each times the lengths of its sides.
    [[nodiscard]] std::pair<double, double> angle_at(Index apex, Index from, Index to) const {
        const Vec3 first = difference(nodes_[from].position, nodes_[apex].position);
        const Vec3 second = difference(nodes_[to].position, nodes_[apex].position);
        return {dot(first, second), cross(first, second)[2]};
    }

    /// The margin keeps four points on a circle from being flipped for ever.
    [[nodiscard]] bool should_flip(Index a, Index b, Index c, Index d) const {
        const auto [cos_c, sin_c] = angle_at(c, a, b);
        const auto [cos_d, sin_d] = angle_at(d, b, a);
        return cos_c * sin_d + sin_c * cos_d <
                   -1e-9 * std::hypot(cos_c, sin_c) * std::hypot(cos_d, sin_d) &&
               angle_at(a, d, c).second > 0 && angle_at(b, c, d).second > 0 &&
               !apexes_.contains({c, d}) && !apexes_.contains({d, c});
    }

    void flip_all() {
        while (!unchecked_.empty()) {
            const auto [a, b] = unchecked_.back();
            unchecked_.pop_back();
            const std::optional<Edge> apexes = apexes_of(a, b);
            if (!apexes) continue;
            if (const auto [c, d] = *apexes; should_flip(a, b, c, d)) {
                remove_triangles(a, b, c, d);
                add_triangle(a, d, c);
                add_triangle(b, c, d);
                // A triangle's middle may be a third farther than its edges.
            } else if (const double far = deviation_of(a, b); far > 0.75 * tolerance_) {
                far_edges_.push({far, {a, b}});
            }
        }
    }

    const std::function<Vec3(const Vec3&)>& surface_;
    double tolerance_;
    std::vector<SurfacePoint> nodes_;
    std::map<Edge, Index> apexes_;  ///< The third corner of the triangle on each edge's left.
    std::vector<std::array<Index, 3>> fixed_;
    std::vector<Edge> unchecked_;
    std::priority_queue<std::pair<double, Edge>> far_edges_;
};

/// The mean one, which is negative if it runs clockwise.
double width_of(const SurfaceLoop& loop) {
    double length = 0;
    for (std::size_t i = 0; i < loop.size(); ++i)
        length += norm(difference(loop[i].position, loop[(i + 1) % loop.size()].position));
    return normal_of(loop)[2] / length;
}

}  // namespace

FaceMesh mesh_of_region(std::vector<SurfaceLoop> loops,
                        const std::function<Vec3(const Vec3& position)>& surface,
                        double tolerance) {
    std::erase_if(loops, [](const SurfaceLoop& loop) { return loop.size() < 3; });
    if (loops.empty()) return {};
    std::ranges::stable_sort(loops, std::greater(),
                             [](const SurfaceLoop& loop) { return norm(normal_of(loop)); });

    Refinement refinement(surface, tolerance);
    std::vector<std::vector<Corner>> corners;
    double largest = 0;
    for (SurfaceLoop& loop : loops) {
        // A sliver's sides may have crossed over, so the sign of its area says nothing.
        if (width_of(loop) * (corners.empty() ? 1 : -1) < -tolerance) std::ranges::reverse(loop);
        corners.push_back(refinement.add_loop(loop));
        for (const SurfacePoint& node : loop) largest = std::max(largest, norm(node.position));
    }
    while (corners.size() > 1) bridge_last(corners, [] {});

    const double scale = std::ldexp(1 / (largest + tolerance), Point::bits - 1);
    std::vector<Point> outline;
    for (const auto& [position, node] : corners[0])
        outline.push_back({std::llround(position[0] * scale), std::llround(position[1] * scale)});
    EarClipper clipper;
    for (auto ears = clipper.clip(outline); !ears.empty(); ears = ears.subspan(3)) {
        refinement.add_triangle(corners[0][ears[0]].node, corners[0][ears[1]].node,
                                corners[0][ears[2]].node);
    }
    refinement.refine();
    return refinement.mesh();
}

}  // namespace voxelize::reading
