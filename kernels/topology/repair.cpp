#include "topology/repair.hpp"

#include <tbb/parallel_sort.h>

#include <algorithm>
#include <array>

#include "topology/adjacency.hpp"
#include "topology/edge_steps.hpp"

namespace voxelize {
namespace {

using Uses = std::span<const EdgeUse>;

/// Faces that go on across edges of their own. On a double-sided shell that is one side of one
/// polygon, however it was cut into triangles.
FaceSets find_patches(const Adjacency& faces) {
    FaceSets patches(faces.face_count());
    faces.for_each_edge([&](Uses uses) {
        if (uses.size() != 2 || uses[0].is_forward == uses[1].is_forward) return;
        const Real3 a = faces.normal(uses[0].face);
        const Real3 b = faces.normal(uses[1].face);
        const bool folds_back = dot(a, b) < -0.9 * length(a) * length(b);
        if (!folds_back) patches.join(uses[0].face, uses[1].face);
    });
    return patches;
}

enum class Side : u8 { alone, front, back };

/// Pairs off patches that have the same vertices and opposite outlines. The earlier is the front.
std::vector<Side> find_sides(const Adjacency& faces) {
    FaceSets patches = find_patches(faces);
    std::vector<u64> outlines(faces.face_count());
    std::vector<u64> members;
    faces.for_each_edge([&](Uses uses) {
        for (const EdgeUse& use : uses) {
            const u64 patch = patches.root(use.face);
            const u64 term = mixed(use.edge) | 1;
            outlines[patch] += use.is_forward ? term : 0 - term;
            members.push_back(patch << 32 |
                              (use.is_forward ? use.edge >> 32 : use.edge & 0xFFFF'FFFF));
        }
    });
    tbb::parallel_sort(members);
    members.erase(std::unique(members.begin(), members.end()), members.end());
    std::vector<u64> vertices(faces.face_count());
    for (const u64 member : members) vertices[member >> 32] += mixed((member & 0xFFFF'FFFF) + 1);

    std::vector<std::array<u64, 3>> sorted;
    for (u32 patch = 0; patch < faces.face_count(); ++patch) {
        if (outlines[patch] != 0)
            sorted.push_back({vertices[patch], least(outlines[patch], 0 - outlines[patch]), patch});
    }
    tbb::parallel_sort(sorted);
    std::vector<Side> sides(faces.face_count(), Side::alone);
    std::vector<u64> unpaired;
    for (std::size_t i = 0; i < sorted.size(); ++i) {
        if (i > 0 && (sorted[i][0] != sorted[i - 1][0] || sorted[i][1] != sorted[i - 1][1]))
            unpaired.clear();
        const u64 patch = sorted[i][2];
        if (unpaired.empty() || outlines[unpaired.back()] == outlines[patch]) {
            unpaired.push_back(patch);
            continue;
        }
        sides[unpaired.back()] = Side::front;
        sides[patch] = Side::back;
        unpaired.pop_back();
    }
    for (u32 face = 0; face < faces.face_count(); ++face) sides[face] = sides[patches.root(face)];
    return sides;
}

/// The wall between two solids that touch is double-sided too, and must stay so. Unlike a shell,
/// it has a rim and meets other faces.
void drop_back_sides(const Adjacency& faces, Repair& repair) {
    const std::vector<Side> sides = find_sides(faces);
    const auto is_paired = [&](const EdgeUse& use) { return sides[use.face] != Side::alone; };
    FaceSets shells(faces.face_count());
    faces.for_each_edge([&](Uses uses) {
        const auto first = std::ranges::find_if(uses, is_paired);
        for (auto use = first; use != uses.end(); ++use) {
            if (is_paired(*use)) shells.join(first->face, use->face);
        }
    });
    std::vector<bool> has_rim(faces.face_count());
    std::vector<bool> meets_others(faces.face_count());
    faces.for_each_edge([&](Uses uses) {
        const auto first = std::ranges::find_if(uses, is_paired);
        if (first == uses.end()) return;
        const auto fronts = std::ranges::count_if(
            uses, [&](const EdgeUse& use) { return sides[use.face] == Side::front; });
        if (fronts % 2 != 0) has_rim[shells.root(first->face)] = true;
        if (!std::ranges::all_of(uses, is_paired)) meets_others[shells.root(first->face)] = true;
    });
    for (u32 face = 0; face < faces.face_count(); ++face) {
        const u32 shell = shells.root(face);
        if (sides[face] != Side::back || (has_rim[shell] && meets_others[shell])) continue;
        repair.weights[face] = 0;
        ++repair.dropped;
    }
}

void orient_parts(const Adjacency& faces, Repair& repair) {
    FaceSets parts(faces.face_count());
    std::vector<u32> twisted;
    const auto vertex_sum = [&](u32 face) {
        return u64{faces.vertex(face, 0)} + faces.vertex(face, 1) + faces.vertex(face, 2);
    };
    faces.for_each_edge([&](Uses uses) {
        if (uses.size() != 2) return;
        const u32 a = uses[0].face;
        const u32 b = uses[1].face;
        const bool same_way = uses[0].is_forward == uses[1].is_forward;
        // A face that is there twice does not disagree with itself.
        if (same_way && vertex_sum(a) == vertex_sum(b)) return;
        if (!parts.join(a, b, same_way)) twisted.push_back(a);
    });

    // Areas and volumes count each face the way that the part's first one points.
    struct Part {
        double area = 0, volume = 0;
        u64 rim = 0;
        bool disagrees = false;
    };
    std::vector<Part> totals(faces.face_count());
    faces.for_each_edge([&](Uses uses) {
        for (const EdgeUse& use : uses) totals[parts.root(use.face)].rim ^= mixed(use.edge);
    });
    for (u32 face = 0; face < faces.face_count(); ++face) {
        const auto [root, is_turned] = parts.find(face);
        const Real3 normal = faces.normal(face);
        const double sign = is_turned ? -1 : 1;
        totals[root].area += sign * length(normal);
        totals[root].volume +=
            sign * dot(normal, faces.mesh().corner(face, 0) - faces.mesh().corner(root, 0));
        totals[root].disagrees |= is_turned;
    }
    for (const u32 face : twisted) totals[parts.root(face)].disagrees = false;

    for (u32 face = 0; face < faces.face_count(); ++face) {
        const auto [root, is_turned] = parts.find(face);
        const Part& part = totals[root];
        const bool first_is_wrong = (part.rim == 0 ? part.volume : part.area) < 0;
        if (!part.disagrees || is_turned == first_is_wrong) continue;
        repair.weights[face] = -1;
        ++repair.turned;
    }
}

}  // namespace

Repair repair_faces(const SourceMesh& mesh) {
    Repair repair{std::vector<std::int8_t>(mesh.triangle_count, 1)};
    Adjacency faces(mesh);
    drop_back_sides(faces, repair);
    faces.drop(repair.weights);
    orient_parts(faces, repair);
    return repair;
}

}  // namespace voxelize
