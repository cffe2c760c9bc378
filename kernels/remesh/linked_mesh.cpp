#include "remesh/linked_mesh.hpp"

namespace voxelize {

LinkedMesh::LinkedMesh(Backend& backend, const IndexedMesh& mesh, Float3 sides)
    : twins_(backend, 3 * mesh.triangles.size()),
      firsts_(backend, mesh.vertices.size()),
      view_{mesh.vertices.data(), corners_of(mesh.triangles), twins_.data(), firsts_.data(),
            sides} {
    const auto heads = Buffer<u32>::zeroed(backend, firsts_.size());
    const Buffer<u32> links(backend, twins_.size());
    run_step(backend, links.size(), ChainEdges{view_.origins, heads.data(), links.data()});
    run_step(backend, heads.size(), FindTwins{view_, heads.data(), links.data()});
}

Compaction::Compaction(Backend& backend, const IndexedMesh& mesh) : backend_(backend) {
    const u64 triangles = mesh.triangles.size();
    const auto is_used = Buffer<u32>::zeroed(backend, mesh.vertices.size() + 1);
    triangle_places = offsets_from<u32>(
        backend, triangles, CountKept{mesh.triangles.data(), triangles, is_used.data(), nullptr});
    vertex_places = scanned<u32>(backend, is_used);
    triangle_count_ = triangle_places.read(triangles);
    vertex_count_ = vertex_places.read(mesh.vertices.size());
}

IndexedMesh Compaction::of(const IndexedMesh& mesh) const {
    IndexedMesh moved{.vertices = by_vertex(mesh.vertices),
                      .triangles = by_triangle(mesh.triangles),
                      .tags = by_triangle(mesh.tags),
                      .parts = by_vertex(mesh.parts)};
    run_step(backend_, 3 * triangle_count_,
             Renumber{vertex_places.data(), corners_of(moved.triangles)});
    return moved;
}

}  // namespace voxelize
