// Dual contouring: turns a volume into a closed mesh, in slabs that fit in memory.
//
// Ju et al., "Dual Contouring of Hermite Data", 2002.
// Schaefer et al., "Manifold Dual Contouring", 2007.
#pragma once

#include "contour/geometry_steps.hpp"
#include "runtime/buffer.hpp"

namespace voxelize {

struct IndexedMesh {
    Buffer<MeshVertex> vertices{};
    Buffer<Vector<u32>> triangles{};
    Buffer<FaceTag> tags{};          ///< Of blocks.
    Buffer<VertexAnchor> anchors{};  ///< Of a smooth mesh, until it has been faired.
    Buffer<u16> parts{};             ///< Of the vertices, rising. Empty if there is one part.
};

/// The cells of some bricks that the surface passes through.
class SurfaceCells {
public:
    /// A cell belongs to its highest corner, so the bricks may go one past the grid.
    SurfaceCells(Backend& backend, const Volume& volume, Buffer<BrickKey> keys);

    [[nodiscard]] const Cells& view() const { return cells_; }
    [[nodiscard]] const CellNumbers& numbers() const { return numbers_; }
    [[nodiscard]] u64 brick_count() const { return keys_.size(); }
    [[nodiscard]] ReadCounts::Counts count(i32 first_own_layer = 0) const;

    /// Fills `vertices` in, and `anchors` unless that is null.
    Buffer<CellLoop> place(bool is_smooth, bool sharpens, const Buffer<MeshVertex>& vertices,
                           VertexAnchor* anchors) const;

private:
    Backend& backend_;
    Buffer<BrickKey> keys_;
    Buffer<CellCase> cases_;
    Buffer<BrickHandle> around_;
    Buffer<u64> mixed_, offsets_;
    Cells cells_;
    CellNumbers numbers_;
};

class Mesher {
public:
    /// Unless it `keeps` the mesh, it only counts.
    Mesher(Backend& backend, bool is_smooth, bool is_mirrored, bool keeps);

    /// Adds the surface of what `volume` has inside, which lies within `bricks`.
    void add(const Volume& volume, const Range& bricks, const Meter& meter);

    [[nodiscard]] const MeshCounts& counts() const { return counts_; }

    /// All that was added, outside the budget.
    [[nodiscard]] IndexedMesh take();

private:
    void add_cells(const Volume& volume, const Range& slab, i32 first_layer, const Meter& meter);
    void add_slab(const Volume& volume, const Range& tile, i32 first_own);

    Backend& backend_;
    bool is_smooth_, is_mirrored_, keeps_;
    MeshCounts counts_{};
    std::vector<Buffer<MeshVertex>> vertices_;
    std::vector<Buffer<Vector<u32>>> triangles_;
    std::vector<Buffer<FaceTag>> tags_;
    std::vector<Buffer<VertexAnchor>> anchors_;
};

}  // namespace voxelize
