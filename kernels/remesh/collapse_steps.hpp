// A round of edge collapses. Each vertex proposes one, the cheapest of those that share a triangle
// wins, and a winner is carried out unless it strays from the contour. No step's result depends on
// the order of its indices.
#pragma once

#include "geometry/hash.hpp"
#include "geometry/nearest_weights.hpp"
#include "remesh/edge_collapse.hpp"
#include "runtime/step.hpp"

namespace voxelize {

struct Proposal {
    static constexpr u32 bucket_bits = 9, tie_bits = 11;

    u32 edge;
    u16 bucket;  ///< The higher, the cheaper. 0 if the vertex proposes nothing.
    u8 is_stale;
    u8 is_vetoed;
    u32 refused;  ///< A bit for each of its edges that has failed since its star last changed.
};

/// The state of all rounds. Arrays are by vertex unless they say otherwise.
struct Collapses {
    HalfEdges mesh;
    const FaceTag* tags;  ///< By triangle, of blocks.
    u32* mirrors;         ///< By edge, as `FindMirrors` gives them. May be null.
    const u32* frozen;    ///< Not zero for those that take no part.
    const u8* is_pinned;  ///< Others may go into them, but they do not move. May be null.
    Proposal* proposals;
    u64* claims;
    u32* taken;     ///< The last round in which it was in a winner's star or on its rim.
    u32* owners;    ///< One more than the vertex that this round's winner at it removes, or 0.
    Point* places;  ///< By that.
    u32 round;

    [[nodiscard]] VX_HOST_DEVICE bool is_fixed(u32 vertex) const {
        return is_pinned != nullptr && is_pinned[vertex] != 0;
    }

    [[nodiscard]] VX_HOST_DEVICE u32 priority(u32 vertex) const {
        const auto tie =
            static_cast<u32>(mixed(u64{round} << 32 | vertex) >> (64 - Proposal::tie_bits));
        return u32{proposals[vertex].bucket} << Proposal::tie_bits | tie;
    }

    /// Later passes outbid all earlier ones, so claims need no clearing.
    [[nodiscard]] VX_HOST_DEVICE u64 claim(u32 vertex, u32 pass) const {
        return (u64{4 * round + pass} << (Proposal::bucket_bits + Proposal::tie_bits) |
                priority(vertex))
                   << 32 |
               vertex;
    }

    VX_HOST_DEVICE void refuse(u32 vertex) const {
        Proposal& own = proposals[vertex];
        u32 number = 0;
        for (u32 edge = mesh.firsts[vertex]; edge != own.edge; edge = mesh.turned(edge)) ++number;
        own = {0, 0, 1, 0, own.refused | 1U << least(number, 31U)};
    }
};

/// Over vertices.
struct Propose {
    /// These weigh an edge's length, and its length times a full change of colour, as distances.
    static constexpr float per_length = 1e-3F, per_color = 0.2F;

    Collapses all;
    float most_squared_error;
    u32* histogram;  ///< Of one vertex in `sampling`, by bucket. May be null.
    u32 sampling;

    VX_HOST_DEVICE void operator()(u64 index) const {
        const auto vertex = static_cast<u32>(index);
        Proposal& own = all.proposals[vertex];
        if (own.is_stale != 0 || all.round == 1) {
            own = {0, 0, 0, 0, own.refused};
            if (all.mesh.firsts[vertex] != no_edge && all.frozen[vertex] == 0 &&
                !all.is_fixed(vertex))
                all.tags != nullptr ? propose_exact(vertex, own) : propose_nearest(vertex, own);
        }
        if (histogram != nullptr && own.bucket != 0 && mixed(vertex) % sampling == 0)
            atomic_add(&histogram[own.bucket], 1U);
    }

private:
    template <class Cost>
    VX_HOST_DEVICE void take_cheapest(u32 vertex, Proposal& own, Cost cost_of) const {
        float best = HUGE_VALF;
        u32 number = 0;
        all.mesh.for_each_out(vertex, [&](u32 edge) {
            const bool is_refused = (own.refused >> least(number++, 31U) & 1) != 0;
            const float cost =
                is_refused || all.frozen[all.mesh.end(edge)] != 0 ? HUGE_VALF : cost_of(edge);
            if (cost >= best) return;
            best = cost;
            own.edge = edge;
        });
        if (best != HUGE_VALF)
            own.bucket =
                static_cast<u16>((1U << Proposal::bucket_bits) - 1 - (bits_as<u32>(best) >> 22));
    }

    /// By the mean squared distance of the neighbour from the planes around the vertex.
    VX_HOST_DEVICE void propose_nearest(u32 vertex, Proposal& own) const {
        const HalfEdges& mesh = all.mesh;
        const MeshVertex middle = mesh.vertices[vertex];
        Float3 squares{};
        Float3 products{};
        float area = 0;
        mesh.for_each_out(vertex, [&](u32 edge) {
            const Float3 normal = cross(mesh.way(middle.position, mesh.at(mesh.end(edge))),
                                        mesh.way(middle.position, mesh.at(mesh.apex(edge))));
            const float size = greatest(length(normal), 1e-20F);
            squares = squares + normal * normal / size;
            products = products + normal * with_last_axis(normal, 0) / size;
            area += size;
        });
        take_cheapest(vertex, own, [&](u32 edge) {
            const MeshVertex other = mesh.vertices[mesh.end(edge)];
            const Float3 way = mesh.way(middle.position, other.position);
            const float error =
                (dot(squares, way * way) + 2 * dot(products, way * with_last_axis(way, 0))) / area;
            const float change =
                largest(magnitudes(other.color.as<float>() - middle.color.as<float>())) / 255;
            const float weight = per_length + per_color * change;
            // The second term is the rounding of the first.
            if (error > most_squared_error + 1e-6F * dot(way, way)) return HUGE_VALF;
            return greatest(error, 0.0F) + weight * weight * dot(way, way);
        });
    }

    /// Within a face of one tag, or along the straight border of two.
    VX_HOST_DEVICE void propose_exact(u32 vertex, Proposal& own) const {
        const HalfEdges& mesh = all.mesh;
        const Point middle = mesh.at(vertex);
        const auto is_border = [&](u32 edge) {
            return !(all.tags[edge / 3] == all.tags[mesh.twins[edge] / 3]);
        };
        u32 borders = 0;
        Point ends[2] = {};
        mesh.for_each_out(vertex, [&](u32 edge) {
            if (is_border(edge)) ends[borders++ % 2] = mesh.at(mesh.end(edge));
        });
        const bool is_straight =
            Triangle{middle, ends[0], ends[1]}.normal() == Vector<i64>{0, 0, 0};
        if (mesh.vertices[vertex].is(MeshVertex::fixed) ||
            (borders != 0 && (borders != 2 || !is_straight)))
            return;
        take_cheapest(vertex, own, [&](u32 edge) {
            const Float3 way = mesh.way(middle, mesh.at(mesh.end(edge)));
            return borders != 0 && !is_border(edge) ? HUGE_VALF : dot(way, way);
        });
    }
};

/// Over vertices.
struct ClaimEdges {
    Collapses all;
    u32 pass, least_priority;

    VX_HOST_DEVICE void operator()(u64 index) const {
        const auto vertex = static_cast<u32>(index);
        const Proposal own = all.proposals[vertex];
        if (own.bucket == 0 || all.taken[vertex] == all.round ||
            all.priority(vertex) < least_priority)
            return;
        const u32 other = all.mesh.end(own.edge);
        if (all.taken[other] == all.round) return;
        const u64 claim = all.claim(vertex, pass);
        atomic_max(&all.claims[vertex], claim);
        atomic_max(&all.claims[other], claim);
    }
};

/// Over vertices: lists those whose claim is the highest around.
struct FindWinners {
    Collapses all;
    u32 pass;
    ListView<u32> winners;

    VX_HOST_DEVICE void operator()(u64 index) const {
        const auto vertex = static_cast<u32>(index);
        const u64 claim = all.claims[vertex];
        if (static_cast<u32>(claim) != vertex || claim != all.claim(vertex, pass)) return;
        const Collapse collapse{all.mesh, all.proposals[vertex].edge};
        if (all.claims[collapse.kept()] != claim) return;
        bool wins = true;
        collapse.for_each_rim([&](u32 rim) { wins &= all.claims[all.mesh.origins[rim]] <= claim; });
        if (wins) winners.append(vertex);
    }
};

/// Over a team for each winner of one pass. A launch lasts as long as its largest star takes.
struct PlanCollapses {
    Collapses all;
    CollapseLimits limits;
    ListView<u32> winners, planned;

    [[nodiscard]] VX_HOST_DEVICE u64 size() const { return *winners.length * Team::size; }

    VX_HOST_DEVICE void operator()(u64 index) const {
        const HalfEdges& mesh = all.mesh;
        const Team team{static_cast<u32>(index % Team::size)};
        const u32 vertex = winners.items[index / Team::size];
        const Star collapse({mesh, all.proposals[vertex].edge}, team);
        const u32 kept = collapse.kept();
        bool is_sound = collapse.keeps_topology() && !joins_pinned(collapse);
        Point place = !is_sound || all.tags != nullptr || all.is_fixed(kept)
                          ? mesh.at(kept)
                          : collapse.best_place();
        while (is_sound && !collapse.is_fair_at(place, limits)) {
            is_sound = !(place == mesh.at(kept));
            place = mesh.at(kept);
        }
        if (team.own != 0) return;
        if (!is_sound) return all.refuse(vertex);
        all.places[vertex] = place;
        all.owners[vertex] = all.owners[kept] = vertex + 1;
        all.taken[vertex] = all.taken[kept] = all.round;
        collapse.for_each_rim(
            [&](u32 rim) { atomic_max(&all.taken[mesh.origins[rim]], all.round); });
        planned.append(vertex);
    }

private:
    /// The label across a wall may have such an edge already.
    [[nodiscard]] VX_HOST_DEVICE bool joins_pinned(const Collapse& collapse) const {
        const HalfEdges& mesh = all.mesh;
        if (!all.is_fixed(collapse.kept()) || all.mirrors[collapse.edge] == no_edge) return false;
        bool joins = false;
        collapse.for_each_rim([&](u32 rim) {
            joins |= mesh.apex(rim) == collapse.removed() &&
                     mesh.origins[rim] != mesh.apex(collapse.edge) &&
                     all.is_fixed(mesh.origins[rim]);
        });
        return joins;
    }
};

/// Over the planned collapses: vetoes one that would fold against its neighbour's result.
struct CheckRims {
    Collapses all;
    ListView<u32> planned;

    [[nodiscard]] VX_HOST_DEVICE u64 size() const { return *planned.length; }

    VX_HOST_DEVICE void operator()(u64 index) const {
        const HalfEdges& mesh = all.mesh;
        const u32 vertex = planned.items[index];
        Collapse{mesh, all.proposals[vertex].edge}.for_each_rim([&](u32 rim) {
            const u32 owner = all.owners[mesh.apex(mesh.twins[rim])];
            if (owner <= vertex + 1) return;
            const Point from = mesh.at(mesh.origins[rim]);
            const Point to = mesh.at(mesh.end(rim));
            if (cosine_between(mesh.normal(from, to, all.places[vertex]),
                               mesh.normal(to, from, all.places[owner - 1])) <= fold_cosine)
                all.proposals[vertex].is_vetoed = 1;
        });
    }
};

/// The contour's vertices, each of which is kept near a triangle.
struct ContourSamples {
    const MeshVertex* points;
    u32* triangles;
    u32* next_triangles;  ///< If the collapse at that is carried out.
};

/// Over samples.
struct CheckSamples {
    /// Of 255.
    static constexpr float color_tolerance = 24;

    Collapses all;
    ContourSamples samples;
    float tolerance;
    bool has_colors;
    u32* vetoes;  ///< By vertex: the last round in which it got one.

    VX_HOST_DEVICE void operator()(u64 index) const {
        const HalfEdges& mesh = all.mesh;
        const u32 first = 3 * samples.triangles[index];
        const Vector<u32> owners{all.owners[mesh.origins[first]],
                                 all.owners[mesh.origins[first + 1]],
                                 all.owners[mesh.origins[first + 2]]};
        const u32 owner = largest(owners);
        samples.next_triangles[index] = no_edge;
        if (owner == 0) return;
        const MeshVertex point = samples.points[index];
        const Collapse collapse{mesh, all.proposals[owner - 1].edge};
        const MeshVertex apex{all.places[owner - 1], mesh.vertices[collapse.kept()].color, 0};
        Nearest nearest{HUGE_VALF, 0, 0};
        if (sum(owners) == owner)
            try_rim(first + (owners.x != 0 ? 1 : owners.y != 0 ? 2 : 0), apex, point, nearest);
        if (!is_near(nearest)) {
            collapse.for_each_rim([&](u32 rim) {
                if (!is_near(nearest)) try_rim(rim, apex, point, nearest);
            });
        }
        if (!is_near(nearest)) return atomic_max(&vetoes[owner - 1], all.round);
        samples.next_triangles[index] = nearest.rim / 3;
    }

private:
    struct Nearest {
        float squared, color_error;
        u32 rim;
    };

    [[nodiscard]] VX_HOST_DEVICE bool is_near(const Nearest& nearest) const {
        return nearest.squared <= tolerance * tolerance && nearest.color_error <= color_tolerance;
    }

    VX_HOST_DEVICE void try_rim(u32 rim, const MeshVertex& apex, const MeshVertex& point,
                                Nearest& nearest) const {
        const HalfEdges& mesh = all.mesh;
        const MeshVertex from = mesh.vertices[mesh.origins[rim]];
        const MeshVertex to = mesh.vertices[mesh.end(rim)];
        const Float3 a = mesh.way(point.position, from.position);
        const Float3 b = mesh.way(point.position, to.position);
        const Float3 c = mesh.way(point.position, apex.position);
        const Float3 weights = nearest_weights(a, b, c);
        const Float3 way = a * weights.x + b * weights.y + c * weights.z;
        nearest = {dot(way, way), 0, rim};
        if (!has_colors) return;
        const Float3 color = from.color.as<float>() * weights.x + to.color.as<float>() * weights.y +
                             apex.color.as<float>() * weights.z;
        nearest.color_error = largest(magnitudes(color - point.color.as<float>()));
    }
};

/// Over samples.
struct MoveSamples {
    Collapses all;
    ContourSamples samples;
    const u32* vetoes;

    VX_HOST_DEVICE void operator()(u64 index) const {
        const u32 next = samples.next_triangles[index];
        if (next == no_edge || next == samples.triangles[index]) return;
        u32 owner = 0;
        for (u32 edge = 3 * next; edge < 3 * next + 3; ++edge)
            owner = greatest(owner, all.owners[all.mesh.origins[edge]]);
        if (vetoes[owner - 1] != all.round && all.proposals[owner - 1].is_vetoed == 0)
            samples.triangles[index] = next;
    }
};

/// Over the planned collapses.
struct CarryOut {
    using Tally = Sum;

    Collapses all;
    ListView<u32> planned;
    const u32* vetoes;
    u32* successors;  ///< Of each removed vertex, from 1.
    u64* total;

    [[nodiscard]] VX_HOST_DEVICE u64 size() const { return *planned.length; }

    VX_HOST_DEVICE void operator()(u64 index, Tally& tally) const {
        const HalfEdges& mesh = all.mesh;
        const u32 vertex = planned.items[index];
        const u32 edge = all.proposals[vertex].edge;
        const u32 kept = mesh.end(edge);
        all.owners[vertex] = all.owners[kept] = 0;
        if (vetoes[vertex] == all.round || all.proposals[vertex].is_vetoed != 0)
            return all.refuse(vertex);
        const u32 twin = mesh.twins[edge];
        for (u32 out = mesh.turned(edge); out != HalfEdges::next(twin); out = mesh.turned(out)) {
            mesh.origins[out] = kept;
            if (all.mirrors != nullptr) all.mirrors[out] = all.mirrors[HalfEdges::next(edge)];
        }
        mesh.firsts[kept] = mesh.turned(edge);
        mesh.firsts[vertex] = no_edge;
        remove_triangle(edge);
        remove_triangle(twin);
        mesh.vertices[kept].position = all.places[vertex];
        mesh.vertices[kept].flags |= MeshVertex::moved;
        all.proposals[vertex] = {};
        successors[vertex] = kept + 1;
        planned.items[index] = kept | was_carried_out;
        ++tally.total;
    }
    VX_HOST_DEVICE void commit(const Tally& tally) const { atomic_add(total, tally.total); }

    static constexpr u32 was_carried_out = 1U << 31;

private:
    VX_HOST_DEVICE void remove_triangle(u32 edge) const {
        const HalfEdges& mesh = all.mesh;
        const u32 from_apex = mesh.twins[HalfEdges::next(edge)];
        const u32 to_apex = mesh.twins[HalfEdges::previous(edge)];
        mesh.twins[from_apex] = to_apex;
        mesh.twins[to_apex] = from_apex;
        atomic_replace(&mesh.firsts[mesh.apex(edge)], HalfEdges::previous(edge), from_apex);
        mesh.origins[edge - edge % 3] = no_edge;
    }
};

/// Over the planned collapses: the vertices around each that was carried out propose anew.
struct RenewProposals {
    Collapses all;
    ListView<u32> planned;

    [[nodiscard]] VX_HOST_DEVICE u64 size() const { return *planned.length; }

    VX_HOST_DEVICE void operator()(u64 index) const {
        if (planned.items[index] < CarryOut::was_carried_out) return;
        const u32 kept = planned.items[index] - CarryOut::was_carried_out;
        // Several may write the same to one.
        const Proposal stale{0, 0, 1, 0, 0};
        all.proposals[kept] = stale;
        all.mesh.for_each_out(kept, [&](u32 edge) { all.proposals[all.mesh.end(edge)] = stale; });
    }
};

/// Over vertices.
struct StartSamples {
    const u32* firsts;
    u32* triangles;

    VX_HOST_DEVICE void operator()(u64 vertex) const { triangles[vertex] = firsts[vertex] / 3; }
};

/// Over vertices.
struct ForgetMoves {
    MeshVertex* vertices;

    VX_HOST_DEVICE void operator()(u64 index) const { vertices[index].flags &= ~MeshVertex::moved; }
};

/// Over the vertices that a stage started with: freezes those that ended up in a marked one.
struct FreezeMarked {
    const u32* successors;
    const u32* places;
    const u32* marks;
    u32* frozen;

    VX_HOST_DEVICE void operator()(u64 index) const {
        u64 last = index;
        while (successors[last] != 0) last = successors[last] - 1;
        frozen[index] |= marks[places[last]];
    }
};

}  // namespace voxelize
