// One mesh on one grid: what a recipe works with.
#pragma once

#include "grid/chunked_grid.hpp"
#include "labels/paint.hpp"
#include "modes/advice.hpp"
#include "operations/channels.hpp"
#include "shade/shader.hpp"

namespace voxelize {

using Stage = std::function<Chunk(const BinnedTile&)>;

class Run {
public:
    /// Places the grid, and snaps the mesh to it. A turned grid takes a mesh in its own frame.
    Run(const PreparedMesh& mesh, const Options& options, Meter meter, ChunkedGrid& result,
        bool is_sparse = false);

    /// Adds what `stage` gives for each tile to the result, with the channels that were asked for.
    /// `search` finds their triangles, if the contacts do not reach far enough.
    void cover(TilePlan plan, const Stage& stage, const NearestSearch* search = nullptr);

    /// The same with no channels, and never inverted.
    void cover_bare(TilePlan plan, const Stage& stage);

    /// For a stage of `cover`: the voxels of `surface`, but for those that alpha cuts out.
    [[nodiscard]] Chunk visible_surface(const BinnedTile& tile) const;

    /// For the mesh's own triangles, or for those with some that close it.
    [[nodiscard]] TilePlan plan(const TileNeeds& needs) const { return plan(snapped, needs); }
    [[nodiscard]] TilePlan plan(const SnappedMesh& triangles, const TileNeeds& needs) const {
        return {triangles, dims, needs, is_sparse_};
    }

    /// Spares the wait for memory to fill. A near miss is left to the tiles, which know for sure.
    void refuse_if_far_too_large(const TilePlan& plan) const;

    void take_note_of(const TriangleTally& triangles);

    Backend& backend;
    const PreparedMesh& mesh;
    const Options& options;
    Meter meter;
    ChunkedGrid& result;

    const Placement lattice;  ///< The grid in its own frame, so never turned.
    const Point dims;
    const Buffer<SnappedVertex> vertices;
    const SnappedMesh snapped;
    LazyBvh bvh;

    Buffer<PartBrick> part_solids;  ///< For `cover` to paint, if `paints_parts`.
    Outcome outcome{};

    [[nodiscard]] bool paints_parts() const;

private:
    void cover_finished(TilePlan plan, const Stage& stage,
                        const std::function<void(Chunk&)>& finish);

    bool is_sparse_;  ///< Whether the mesh is likely to fill only a corner of the grid.
    std::optional<Shader> shader_;
};

}  // namespace voxelize
