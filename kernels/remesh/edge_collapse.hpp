// One edge collapse: where its vertex goes, and whether the mesh stays sound.
//
// Lindstrom and Turk, "Fast and Memory Efficient Polygonal Simplification", 1998.
// Dey et al., "Topology Preserving Edge Contraction", 1999.
#pragma once

#include "geometry/warp.hpp"
#include "remesh/half_edges.hpp"

namespace voxelize {

struct CollapseLimits {
    static constexpr u32 most_valence = 32;

    /// Of the angle by which a triangle may turn.
    float least_cosine;
    /// Of a triangle's height to its longest side, unless it was thinner before.
    float least_aspect;
};

/// Takes the edge's origin into its end. The triangles around both, but for the edge's two, are the
/// star, and their far sides are its rim.
struct Collapse {
    const HalfEdges& mesh;
    u32 edge;

    [[nodiscard]] VX_HOST_DEVICE u32 removed() const { return mesh.origins[edge]; }
    [[nodiscard]] VX_HOST_DEVICE u32 kept() const { return mesh.end(edge); }

    /// Calls `visit(rim edge)` in order around the star, those of the removed vertex first.
    template <class Visit>
    VX_HOST_DEVICE void for_each_rim(Visit visit) const {
        const u32 twin = mesh.twins[edge];
        u32 stop = HalfEdges::next(twin);
        for (u32 out = mesh.turned(edge);; out = mesh.turned(out)) {
            if (out == stop && stop != HalfEdges::next(edge)) {
                out = mesh.turned(twin);
                stop = HalfEdges::next(edge);
            }
            if (out == stop) return;
            visit(HalfEdges::next(out));
        }
    }
};

/// A collapse that is being judged.
class Star : public Collapse {
public:
    VX_HOST_DEVICE Star(const Collapse& collapse, Team team) : Collapse(collapse), team_(team) {
        for_each_rim([&](u32 rim) { rims_[count_++ % CollapseLimits::most_valence] = rim; });
    }

    /// The link condition: the two ends have no common neighbour but the edge's two apexes.
    [[nodiscard]] VX_HOST_DEVICE bool keeps_topology() const {
        bool is_sound = count_ >= 3 && count_ <= CollapseLimits::most_valence;
        for (u32 i = team_.own; i < count_ && is_sound; i += Team::size) {
            const u32 own = mesh.origins[rims_[i]];
            for (u32 j = 0; j < i; ++j) is_sound &= mesh.origins[rims_[j]] != own;
        }
        return Team::all(is_sound);
    }

    /// The point nearest to the star's planes among those that keep the volume.
    [[nodiscard]] VX_HOST_DEVICE Point best_place() const {
        const Point origin = mesh.at(kept());
        const Float3 span = mesh.way(origin, mesh.at(removed()));
        Vector<Float3> rows{};
        Float3 pull{};
        Float3 normals{};
        float volume = 0;
        const auto add = [&](Float3 normal, float height) {
            const float size = length(normal);
            if (size == 0) return;
            const Float3 unit = normal / size;
            rows = {rows.x + normal * unit.x, rows.y + normal * unit.y, rows.z + normal * unit.z};
            pull = pull + unit * height;
            normals = normals + normal;
            volume += height;
        };
        add(mesh.normal(edge), 0);
        add(mesh.normal(mesh.twins[edge]), 0);
        for (u32 i = 0; i < count_; ++i) {
            const Float3 normal = mesh.normal(rims_[i]);
            add(normal, mesh.apex(rims_[i]) == kept() ? 0 : dot(normal, span));
        }
        // Where the planes leave it free, it stays.
        const float total = rows.x.x + rows.y.y + rows.z.z;
        if (!(total > 0)) return origin;
        constexpr float damping = 2e-4F;
        const Float3 x = rows.x / total + Float3{damping, 0, 0};
        const Float3 y = rows.y / total + Float3{0, damping, 0};
        const Float3 z = rows.z / total + Float3{0, 0, damping};
        const float scale = 1 / (dot(x, cross(y, z)) * total);
        const auto solve = [&](Float3 v) {
            return Float3{dot(cross(y, z), v), dot(cross(z, x), v), dot(cross(x, y), v)} * scale;
        };
        const Float3 free = solve(pull);
        const Float3 swell = solve(normals);
        const Float3 place = free + swell * ((volume - dot(normals, free)) / dot(normals, swell));
        if (!(length(place - span / 2) <= length(span))) return origin;
        const auto units = [&](i32 axis) {
            return static_cast<i32>(rintf(place[axis] / mesh.sides[axis] * vertex_units));
        };
        return origin + Point{units(0), units(1), units(2)};
    }

    /// Whether no triangle turns far, becomes a sliver or folds if the vertex goes there.
    [[nodiscard]] VX_HOST_DEVICE bool is_fair_at(Point place, CollapseLimits limits) const {
        bool is_fair = true;
        for (u32 i = team_.own; i < count_ && is_fair; i += Team::size) {
            const u32 rim = rims_[i];
            const Point from = mesh.at(mesh.origins[rim]);
            const Point to = mesh.at(mesh.end(rim));
            const Point apex = mesh.at(mesh.apex(rim));
            const Float3 normal = mesh.normal(from, to, place);
            const Point next = mesh.at(mesh.end(rims_[i + 1 < count_ ? i + 1 : 0]));
            is_fair = cosine_between(normal, mesh.normal(to, next, place)) > fold_cosine;
            if (!is_fair || apex == place) continue;
            const Float3 before = mesh.normal(from, to, apex);
            const Shape was = shape_of(from, to, apex, before);
            const Shape now = shape_of(from, to, place, normal);
            // A speck's normal says nothing of the surface.
            is_fair = (cosine_between(normal, before) >= limits.least_cosine ||
                       (was.height < speck && limits.least_aspect != 0)) &&
                      now.height > 0 && now.aspect >= least(was.aspect, limits.least_aspect) &&
                      now.height >= least(was.height, speck) &&
                      cosine_between(normal, mesh.normal(mesh.twins[rim])) > fold_cosine;
        }
        return Team::all(is_fair);
    }

private:
    /// A height, in voxels.
    static constexpr float speck = 0.05F;

    struct Shape {
        float height, aspect;
    };

    [[nodiscard]] VX_HOST_DEVICE Shape shape_of(Point a, Point b, Point c, Float3 normal) const {
        const auto squared = [&](Point from, Point to) {
            return dot(mesh.way(from, to), mesh.way(from, to));
        };
        const float longest =
            sqrtf(greatest(squared(a, b), greatest(squared(b, c), squared(c, a))));
        const float height = length(normal) / longest;
        return {height, height / longest};
    }

    Team team_;
    u32 count_ = 0;
    u32 rims_[CollapseLimits::most_valence];
};

}  // namespace voxelize
