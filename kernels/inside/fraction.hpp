// The part of each voxel that a mesh holds.
#pragma once

#include "inside/inside.hpp"

namespace voxelize {

/// A closed mesh's is exact. An open one's, and that where closed parts overlap, is counted on a
/// finer lattice.
class Coverage {
public:
    Coverage(Backend& backend, const Interior& interior);

    [[nodiscard]] TileNeeds needs() const;

    /// Sets the voxels that are partly inside, with that part as their value.
    [[nodiscard]] Chunk of(const BinnedTile& tile) const;

private:
    /// Calls `gather` for the tiles of the finer lattice that lie in this one.
    void refine(const BinnedTile& tile, const std::function<void(const BinnedTile&)>& gather) const;

    Backend& backend_;
    const Interior& interior_;
    bool is_sampled_;
    i32 scale_;
    std::optional<MovedMesh> finer_mesh_;
    std::optional<Layers> finer_;
};

}  // namespace voxelize
