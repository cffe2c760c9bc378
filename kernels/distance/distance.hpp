// Distances to the surface, within a band around it.
#pragma once

#include <optional>

#include "bricks/chunks.hpp"
#include "trees/trees.hpp"

namespace voxelize {

class Band {
public:
    /// `width` is in voxels, or `full_band`.
    Band(Backend& backend, const SnappedMesh& mesh, double width, double voxel_size);

    [[nodiscard]] TileNeeds needs() const;

    /// Sets the voxels within the band, with their distances as values, negative in `solid`.
    [[nodiscard]] Chunk distances(const BinnedTile& tile, Chunk solid = {});

    /// As `Grid::background`, once every tile is done.
    [[nodiscard]] float background() const { return background_; }

    /// Null in a narrow band.
    [[nodiscard]] const DistanceTree* tree() const { return tree_ ? &*tree_ : nullptr; }

private:
    Backend& backend_;
    double width_, voxel_size_;
    float background_;
    OwnedDistanceTree tree_arrays_;
    std::optional<DistanceTree> tree_;
};

}  // namespace voxelize
