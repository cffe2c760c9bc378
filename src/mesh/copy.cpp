#include "mesh/copy.hpp"

#include <fmt/format.h>

#include <cstring>
#include <numeric>
#include <voxelize/error.hpp>

#include "mesh/checks.hpp"

namespace voxelize {
namespace {

template <class Real>
std::vector<double> gathered(const Real* first, const InterleavedPositions& layout) {
    std::array<Real, 3> xyz;
    if (layout.stride < sizeof xyz) {
        throw InputError(fmt::format("the stride is {} bytes, but a position takes {}",
                                     layout.stride, sizeof xyz));
    }
    check_mesh_sizes(3 * std::min<std::uint64_t>(layout.vertex_count, max_mesh_elements + 1), 3);
    std::vector<double> positions;
    positions.reserve(3 * layout.vertex_count);
    for (std::size_t vertex = 0; vertex < layout.vertex_count; ++vertex) {
        // A packed struct need not align its members.
        std::memcpy(&xyz, reinterpret_cast<const char*>(first) + vertex * layout.stride,
                    sizeof xyz);
        positions.insert(positions.end(), xyz.begin(), xyz.end());
    }
    return positions;
}

std::vector<double> positions_of(const MeshView& view) {
    if (const auto& layout = view.interleaved) {
        return std::visit([&](auto* first) { return gathered(first, *layout); }, layout->first);
    }
    return std::visit([](auto xyz) { return std::vector<double>(xyz.begin(), xyz.end()); },
                      view.positions);
}

}  // namespace

Mesh copy_mesh(const MeshView& view, MeshExtras extras) {
    Mesh mesh{.positions = positions_of(view)};
    if (!view.is_indexed) {
        if (mesh.positions.size() % 9 != 0) {
            throw InputError("a mesh with no indices needs three vertices for each triangle");
        }
        mesh.indices.resize(mesh.vertex_count());
        std::iota(mesh.indices.begin(), mesh.indices.end(), 0U);
    } else if (!view.short_indices.empty()) {
        mesh.indices.assign(view.short_indices.begin(), view.short_indices.end());
    } else {
        mesh.indices.assign(view.indices.begin(), view.indices.end());
    }
    check_mesh_sizes(mesh.positions.size(), mesh.indices.size());
    if (extras.appearance && view.appearance != nullptr) {
        check_appearance(*view.appearance, mesh.triangle_count());
        mesh.appearance = *view.appearance;
    }
    if (extras.parts && view.parts != nullptr) {
        check_parts(*view.parts, mesh.triangle_count());
        mesh.parts = *view.parts;
    }
    if (view.parts != nullptr) {
        mesh.parts.file_starts = view.parts->file_starts;
        mesh.parts.file_names = view.parts->file_names;
    }
    if (view.frame != nullptr) mesh.frame = *view.frame;
    mesh.cut_bodies.assign(view.cut_bodies.begin(), view.cut_bodies.end());
    return mesh;
}

}  // namespace voxelize
