// One mesh on one grid: what a recipe works with.
#pragma once

#include "bricks/chunks.hpp"
#include "distance/nearest_search.hpp"
#include "grid/chunked_grid.hpp"
#include "modes/advice.hpp"
#include "prepare/loaded_mesh.hpp"
#include "shade/shader.hpp"

namespace voxelize {

using Stage = std::function<Chunk(const BinnedTile&)>;

struct Run {
    /// Places the grid, and snaps the mesh to it.
    Run(LoadedMesh& mesh, const Options& options, Meter meter, ChunkedGrid& result,
        bool is_sparse = false);

    /// Adds what `stage` gives for each tile to the result, with the channels that were asked for.
    /// `search` finds their triangles, if the contacts do not reach far enough.
    void cover(const TileNeeds& needs, const Stage& stage, const NearestSearch* search = nullptr);

    /// The same with no channels, and never inverted.
    void cover_bare(const TileNeeds& needs, const Stage& stage);

    /// For a stage of `cover`: the voxels of `surface`, but for those that alpha cuts out.
    [[nodiscard]] Chunk visible_surface(const BinnedTile& tile) const;

    [[nodiscard]] TilePlan plan(const TileNeeds& needs) const {
        return {snapped, dims, needs, is_sparse};
    }

    /// Spares the wait for memory to fill. A near miss is left to the tiles, which know for sure.
    void refuse_if_far_too_large(const TileNeeds& needs) const;

    void take_note_of(const TriangleTally& triangles);

    Backend& backend;
    LoadedMesh& mesh;
    const Options& options;
    Meter meter;
    ChunkedGrid& result;
    bool is_sparse;  ///< Whether the mesh is likely to fill only a corner of the grid.

    Point dims{};
    Buffer<SnappedVertex> vertices;
    SnappedMesh snapped{};
    Outcome outcome{};

private:
    void cover_shaded(const TileNeeds& needs, const Stage& stage, const NearestSearch* search);

    std::optional<Shader> shader_;
};

}  // namespace voxelize
