// Fills a tile's channels.
#pragma once

#include "engine/loaded_mesh.hpp"
#include "engine/tile_result.hpp"
#include "engine/tiles.hpp"
#include "geometry/tree.hpp"
#include "steps/shade.hpp"

namespace voxelize {

/// Holds what the channels need of the mesh in the back end's memory, and nothing else.
class ChannelMaker {
public:
    ChannelMaker(Backend& backend, const LoadedMesh& mesh, const Placement& grid,
                 const Options& options);

    /// `result` has its `firsts`, which count `voxels`. `tree` is null but in a wide band.
    void fill(const Tile& tile, const DistanceTree* tree, u32 voxels, TileResult& result) const;

private:
    void load_appearance(const Appearance& appearance);
    [[nodiscard]] TextureLevel load_texture(const Texture& texture);
    void claim(const Tile& tile, const DistanceTree* tree, TileResult& result, u64* claims) const;

    Backend& backend_;
    const Options& options_;
    Real3 scale_{}, per_voxel_;
    Buffer<u32> triangle_parts_;
    Buffer<SrgbTable> srgb_;
    Buffer<float> corner_uvs_, corner_colors_;
    Buffer<i32> triangle_materials_;
    Buffer<MaterialView> materials_;
    std::vector<Buffer<u8>> textures_;
};

}  // namespace voxelize
