// The nearest point of a grid's surface to each voxel around it.
#pragma once

#include "filters/feature_transform_steps.hpp"
#include "filters/footprint.hpp"

namespace voxelize {

struct SeedSet {
    Buffer<Seed> seeds;
    Buffer<u64> cells;  ///< The highest corner of each one's cell, which is where it is kept.
    Boxes boxes;        ///< That hold the cells.
    Buffer<Vector<u32>> triangles{};  ///< Empty unless the contour is sharp, as are the next.
    Buffer<u32> heads{}, links{};

    [[nodiscard]] SeedFans fans() const {
        return {reinterpret_cast<const u32*>(triangles.data()), heads.data(), links.data()};
    }
};

/// The vertices of the contour, in the cells that are within `margin` of the boxes.
SeedSet contour_seeds(Backend& backend, const ReadableGrid& grid, const Boxes& boxes, Point margin,
                      bool sharpens);

/// The centres of the set voxels that have an unset neighbour, or the other way round.
SeedSet border_seeds(Backend& backend, const ReadableGrid& grid, const Boxes& varying,
                     bool are_set);

class FeatureTransform {
public:
    /// `reach` is in a voxel's longest side.
    FeatureTransform(Backend& backend, const WholeGrid& grid, SeedSet seeds, double reach);

    [[nodiscard]] const NearestSeeds& view() const { return view_; }

    /// What is within reach of the seeds.
    [[nodiscard]] InfluenceOf influence() const { return {seeds_.boxes, {layers_}}; }

private:
    SeedSet seeds_;
    Point layers_;
    Buffer<BrickKey> keys_;
    OwnedBrickIndex bricks_;
    Buffer<u32> nearest_;
    NearestSeeds view_{};
};

}  // namespace voxelize
