// An extracted mesh with its adjacency, and how what has been removed from it is dropped.
#pragma once

#include "contour/dual_contouring.hpp"
#include "remesh/half_edges.hpp"
#include "runtime/compaction.hpp"

namespace voxelize {

inline u32* corners_of(const Buffer<Vector<u32>>& triangles) {
    return reinterpret_cast<u32*>(triangles.data());
}

template <class T>
Buffer<T> duplicate(Backend& backend, const Buffer<T>& items) {
    Buffer<T> copy(backend, items.size());
    if (items.size() != 0) backend.copy(copy.data(), items.data(), items.bytes());
    return copy;
}

/// The mesh must outlive it.
class LinkedMesh {
public:
    LinkedMesh(Backend& backend, const IndexedMesh& mesh, Float3 sides);

    [[nodiscard]] const HalfEdges& view() const { return view_; }

private:
    Buffer<u32> twins_, firsts_;
    HalfEdges view_;
};

/// New numbers for the triangles that have not been removed, and for their vertices.
class Compaction {
public:
    Compaction(Backend& backend, const IndexedMesh& mesh);

    /// Its anchors are left out.
    [[nodiscard]] IndexedMesh of(const IndexedMesh& mesh) const;

    template <class T>
    [[nodiscard]] Buffer<T> by_triangle(const Buffer<T>& items) const {
        return kept(items, triangle_places, triangle_count_);
    }
    template <class T>
    [[nodiscard]] Buffer<T> by_vertex(const Buffer<T>& items) const {
        return kept(items, vertex_places, vertex_count_);
    }

    Buffer<u32> triangle_places, vertex_places;

private:
    template <class T>
    [[nodiscard]] Buffer<T> kept(const Buffer<T>& items, const Buffer<u32>& places,
                                 u64 count) const {
        Buffer<T> moved(backend_, items.size() != 0 ? count : 0);
        run_step(backend_, items.size(), MoveKept<T>{places.data(), items.data(), moved.data()});
        return moved;
    }

    Backend& backend_;
    u64 triangle_count_ = 0, vertex_count_ = 0;
};

}  // namespace voxelize
