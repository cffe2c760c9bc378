// Distances to a boundary within a band around it, and the solid within an offset of it.
#pragma once

#include "boundary/boundary.hpp"
#include "distance/level.hpp"
#include "distance/owned_search.hpp"

namespace voxelize {

/// Lengths are in `unit`, the longest side of a voxel.
struct BandShape {
    double width = 0;  ///< Or `full_band`.
    Level level{};
    double unit = 1;
    Real3 scale{1, 1, 1};  ///< A voxel's sides.
    Point dims{};
    bool has_values = true;  ///< Or else only its sign is wanted.

    /// How far from the boundary a voxel can be in the band.
    [[nodiscard]] double reach() const {
        return width + greatest(magnitude(level.offset), magnitude(level.offset - level.wall));
    }

    /// Whether it is measured in float from each brick's own frame, and otherwise in double.
    [[nodiscard]] bool is_narrow(u64 triangles) const;
};

/// About what share of the grid's voxels are in the band.
double share_in_band(Backend& backend, const BoxBvh& bvh, const BandShape& shape);

/// Gives each voxel of `packing` the claim of its nearest triangle, if one is within the limit.
/// `mesh` has the search's triangles.
void claim_nearest(Backend& backend, const BrickList& bricks, const SnappedMesh& mesh,
                   const NearestSearch& search, const Packing& packing, u64* claims);

class Band {
public:
    /// `solid` gives the sign, if it has bricks. `has_floor` is whether it may reach the grid's
    /// lowest or highest layer away from the boundary.
    Band(Backend& backend, Boundary& boundary, const Accessor& solid, const BandShape& shape,
         bool has_floor);

    [[nodiscard]] TileNeeds needs() const;

    /// Sets the voxels within the band, with their distances as values.
    [[nodiscard]] Chunk distances(const BinnedTile& tile, bool is_signed);

    /// Sets the voxels inside the level, and those of `surface` that are outside the solid.
    [[nodiscard]] Chunk occupancy(const BinnedTile& tile, const Chunk* surface) const;

    /// As `Grid::background`, once every tile is done.
    [[nodiscard]] float background() const { return background_; }

    /// Whether the tiles' contacts are all that it measures against.
    [[nodiscard]] bool uses_lists() const { return !search_; }

    /// Whether the mesh is much finer than the grid.
    [[nodiscard]] bool is_crowded() const;

private:
    [[nodiscard]] bool takes_tiny_apart() const;
    [[nodiscard]] Buffer<u64> solid_in(const BinnedTile& tile) const;
    void measure_from_tiny(const BinnedTile& tile, float* squared) const;
    void measure_from_lists(const BinnedTile& tile, const u8* inside, float* distances,
                            u8* active) const;
    void measure_from_bvh(const BinnedTile& tile, const u64* inside, float* values) const;

    Backend& backend_;
    SnappedMesh mesh_;
    const std::int8_t* kept_;
    Accessor solid_;
    BandShape shape_;
    bool has_floor_;
    float background_;
    std::optional<OwnedSearch> search_;
};

}  // namespace voxelize
