// Cuts a tile's voxels by alpha, and fills its channels.
#pragma once

#include <memory>

#include "bricks/chunks.hpp"
#include "bvh/build.hpp"
#include "distance/nearest_search.hpp"
#include "prepare/prepared_mesh.hpp"

namespace voxelize {

class Materials;
class VisibleSide;
struct Scenery;

/// Holds what the channels need of the mesh in the back end's memory, and nothing else.
class Shader {
public:
    Shader(Backend& backend, const PreparedMesh& mesh, LazyBvh& bvh, const Placement& grid,
           const Options& options);
    ~Shader();

    [[nodiscard]] TileNeeds needs() const;

    /// The voxels of `surface` where a triangle's alpha shows.
    [[nodiscard]] Chunk visible_surface(const BinnedTile& tile) const;

    /// Adds the channels to the chunk. With no `search`, triangles come from the contacts.
    [[nodiscard]] Chunk shade(const BinnedTile& tile, const NearestSearch* search,
                              Chunk chunk) const;

private:
    /// For the modes that are not of the surface.
    void claim_near(const BinnedTile& tile, const NearestSearch* search, const Packing& packing,
                    u64* claims) const;
    [[nodiscard]] bool cuts() const;
    [[nodiscard]] Scenery scenery_of(const BinnedTile& tile) const;

    Backend& backend_;
    const Options& options_;
    Real3 scale_{}, per_voxel_;
    Buffer<u32> triangle_parts_;
    BoxBvh faces_;  ///< For `dual`, as is the next.
    OwnedBoxBvh rims_;
    std::unique_ptr<Materials> shading_;
    std::unique_ptr<VisibleSide> visible_side_;  ///< Null if no channel depends on it.
};

}  // namespace voxelize
