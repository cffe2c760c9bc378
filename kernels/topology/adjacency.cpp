#include "topology/adjacency.hpp"

#include <tbb/parallel_sort.h>

#include <array>
#include <tuple>

namespace voxelize {
namespace {

std::vector<u32> weld(const SourceMesh& mesh) {
    // Bits have an order even where an unused vertex is not a number. Adding zero turns -0 to 0.
    std::vector<std::pair<std::array<u64, 3>, u32>> sorted(mesh.vertex_count);
    for (u32 vertex = 0; vertex < mesh.vertex_count; ++vertex) {
        sorted[vertex] = {bits_as<std::array<u64, 3>>(mesh.vertex(vertex) + 0.0), vertex};
    }
    tbb::parallel_sort(sorted);
    std::vector<u32> welded(mesh.vertex_count);
    for (std::size_t i = 0; i < sorted.size(); ++i) {
        const bool repeats = i > 0 && sorted[i].first == sorted[i - 1].first;
        welded[sorted[i].second] = repeats ? welded[sorted[i - 1].second] : sorted[i].second;
    }
    return welded;
}

}  // namespace

Adjacency::Adjacency(const SourceMesh& mesh) : mesh_(mesh), welded_(weld(mesh)) {
    uses_.reserve(u64{3} * face_count());
    for (u32 face = 0; face < face_count(); ++face) {
        const std::array<u64, 3> corners{vertex(face, 0), vertex(face, 1), vertex(face, 2)};
        if (corners[0] == corners[1] || corners[1] == corners[2] || corners[2] == corners[0])
            continue;
        for (std::size_t i = 0; i < 3; ++i) {
            const u64 from = corners[i];
            const u64 to = corners[(i + 1) % 3];
            uses_.push_back({least(from, to) << 32 | greatest(from, to), face, from < to});
        }
    }
    tbb::parallel_sort(uses_, [](const EdgeUse& a, const EdgeUse& b) {
        return std::tie(a.edge, a.face) < std::tie(b.edge, b.face);
    });
}

}  // namespace voxelize
