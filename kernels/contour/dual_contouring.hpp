// Dual contouring: turns a volume into a closed mesh, in slabs that fit in memory.
//
// Ju et al., "Dual Contouring of Hermite Data", 2002.
// Schaefer et al., "Manifold Dual Contouring", 2007.
#pragma once

#include "contour/geometry_steps.hpp"
#include "runtime/buffer.hpp"

namespace voxelize {

/// A slab's part of the mesh. Its triangles count the vertices of all pieces.
struct MeshPiece {
    Buffer<MeshVertex> vertices{};
    u64 skipped = 0;  ///< So many vertices at the start belong to the piece before.
    Buffer<Vector<u32>> triangles{};

    [[nodiscard]] const MeshVertex* own_vertices() const { return vertices.data() + skipped; }
    [[nodiscard]] u64 vertex_count() const { return vertices.size() - skipped; }
};

class Mesher {
public:
    using Sink = std::function<void(MeshPiece)>;

    /// With no `sink`, it only counts.
    Mesher(Backend& backend, bool is_smooth, bool is_mirrored, Sink sink);

    /// Adds the surface of what `volume` has inside, which lies within `bricks`.
    void add(const Volume& volume, const Range& bricks, const Meter& meter);

    [[nodiscard]] const MeshCounts& counts() const { return counts_; }

private:
    void add_cells(const Volume& volume, const Range& slab, i32 first_layer, const Meter& meter);
    [[nodiscard]] MeshPiece mesh_slab(const Volume& volume, const Range& tile, i32 first_own,
                                      MeshCounts& added) const;

    Backend& backend_;
    bool is_smooth_, is_mirrored_;
    Sink sink_;
    Buffer<CellCase> cases_;
    MeshCounts counts_{};
};

}  // namespace voxelize
