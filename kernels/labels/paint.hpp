// Labels through the inside of solids: each part is filled alone, then painted on the whole.
#pragma once

#include "bvh/build.hpp"
#include "distance/owned_search.hpp"
#include "grid/chunk.hpp"
#include "grid/grid_data.hpp"
#include "labels/paint_steps.hpp"

namespace voxelize {

class PartPaint {
public:
    /// `header` is that of the chunks to come, and `bvh` is over the whole mesh.
    PartPaint(Backend& backend, const GridHeader& header, Buffer<PartBrick> solids,
              const Parts& parts, LabelPriority priority, LazyBvh& bvh);

    /// Labels each set voxel that parts hold by one of them. Any other keeps its label, or if that
    /// is 0 takes the nearest part's. A level set gets `inside_labels` too.
    [[nodiscard]] Chunk painted(Chunk chunk);

private:
    [[nodiscard]] Chunk painted_solid(const GridHeader& header, Chunk chunk);
    void paint_listed(Chunk& chunk) const;
    [[nodiscard]] Buffer<BrickKey> unlabelled_in(const Chunk& chunk, bool in_runs) const;
    Buffer<u16> find_nearest_parts(Chunk& chunk, const Buffer<BrickKey>& keys);

    Backend& backend_;
    const GridHeader& header_;
    Point dims_;
    Buffer<PartBrick> solids_;
    Buffer<u32> bids_;
    const Parts& parts_;
    LazyBvh& bvh_;

    // Most grids need neither.
    std::optional<OwnedSearch> search_;
    Buffer<u32> triangle_parts_;
};

}  // namespace voxelize
