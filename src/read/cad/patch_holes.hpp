// Open CASCADE leaves out all or part of a face whose outline touches itself. In a solid, each hole
// then gets the triangles of least area.
//
// Barequet and Sharir, "Filling Gaps in the Boundary of a Polyhedron", 1995.
#pragma once

#include <cmath>
#include <map>
#include <span>

#include "read/imported_scene.hpp"

namespace voxelize::reading {

inline void span_loop(const std::vector<Vec3>& loop, ImportedMesh& mesh) {
    const std::size_t count = loop.size();
    std::vector<std::pair<double, std::size_t>> best(count * count);
    for (std::size_t reach = 2; reach < count; ++reach) {
        for (std::size_t from = 0, to = reach; to < count; ++from, ++to) {
            auto& own = best[from * count + to] = {HUGE_VAL, from + 1};
            for (std::size_t apex = from + 1; apex < to; ++apex) {
                const double area = norm(
                    cross(difference(loop[apex], loop[from]), difference(loop[to], loop[from])));
                own = std::min(
                    own,
                    {area + best[from * count + apex].first + best[apex * count + to].first, apex});
            }
        }
    }
    const auto first = static_cast<std::uint32_t>(mesh.positions.size() / 3);
    for (const Vec3& point : loop)
        mesh.positions.insert(mesh.positions.end(), point.begin(), point.end());
    for (std::vector<std::pair<std::size_t, std::size_t>> left{{0, count - 1}}; !left.empty();) {
        const auto [from, to] = left.back();
        left.pop_back();
        if (to - from < 2) continue;
        const std::size_t apex = best[from * count + to].second;
        for (const std::size_t corner : {to, apex, from}) mesh.corners.push_back(first + corner);
        mesh.face_sizes.push_back(3);
        left.insert(left.end(), {{from, apex}, {apex, to}});
    }
}

/// The meshes are triangles, and together one solid. Points within `weld` are one.
inline void patch_holes(std::span<ImportedMesh> meshes, double weld) {
    constexpr std::size_t longest_loop = 1000;
    std::map<Vec3, std::size_t> numbers;
    std::vector<Vec3> points;
    std::multimap<std::size_t, std::size_t> open;
    for (const ImportedMesh& mesh : meshes) {
        std::vector<std::size_t> welded;
        for (std::size_t i = 0; i < mesh.positions.size(); i += 3) {
            const Vec3 point{mesh.positions[i], mesh.positions[i + 1], mesh.positions[i + 2]};
            const Vec3 key{std::rint(point[0] / weld), std::rint(point[1] / weld),
                           std::rint(point[2] / weld)};
            const auto [known, is_new] = numbers.try_emplace(key, points.size());
            if (is_new) points.push_back(point);
            welded.push_back(known->second);
        }
        for (std::size_t i = 0; i < mesh.corners.size(); ++i) {
            const std::size_t from = welded[mesh.corners[i]];
            const std::size_t to = welded[mesh.corners[i - i % 3 + (i + 1) % 3]];
            const auto [begin, end] = open.equal_range(to);
            const auto twin =
                std::find_if(begin, end, [&](const auto& edge) { return edge.second == from; });
            if (twin != end) {
                open.erase(twin);
            } else if (from != to) {
                open.emplace(from, to);
            }
        }
    }
    while (!open.empty()) {
        std::vector<Vec3> loop;
        const std::size_t start = open.begin()->first;
        // As many open edges leave a point as reach it, so the walk comes back.
        for (std::size_t at = start; loop.empty() || at != start; at = open.extract(at).mapped())
            loop.push_back(points[at]);
        if (loop.size() <= longest_loop) span_loop(loop, meshes.front());
    }
}

}  // namespace voxelize::reading
