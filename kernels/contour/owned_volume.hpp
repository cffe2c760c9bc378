// A grid's voxels as the mesher and the filters read them, whole or one label at a time.
#pragma once

#include "contour/volume_steps.hpp"
#include "grid/chunk.hpp"
#include "grid/grid_data.hpp"

namespace voxelize {

/// Its arrays are the size of the grid's masks, and like those are outside the budget.
class OwnedVolume {
public:
    /// `whole` has all the grid's bricks. Both must outlive it.
    OwnedVolume(Backend& backend, const GridHeader& header, const Chunk& whole);

    [[nodiscard]] const Volume& view() const { return view_; }

    /// Its `labels` are null unless there are several parts.
    [[nodiscard]] const HeldLabels& labels() const { return labels_; }

    /// Calls `visit(part, volume, bricks)` for each part that has voxels, or once for all.
    void for_each_part(
        const std::function<void(std::size_t, const Volume&, const Range&)>& visit) const;

private:
    Backend& backend_;
    const GridHeader& header_;
    const Chunk& whole_;
    Buffer<u64> half_full_, offsets_, label_offsets_;
    Volume view_{};
    HeldLabels labels_{};
};

}  // namespace voxelize
