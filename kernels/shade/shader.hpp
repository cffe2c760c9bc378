// Fills a tile's channels.
#pragma once

#include "bricks/chunks.hpp"
#include "distance/nearest_search.hpp"
#include "prepare/loaded_mesh.hpp"
#include "shade/steps.hpp"

namespace voxelize {

/// Holds what the channels need of the mesh in the back end's memory, and nothing else.
class Shader {
public:
    Shader(Backend& backend, const LoadedMesh& mesh, const Placement& grid, const Options& options);

    [[nodiscard]] TileNeeds needs() const;

    /// Adds the channels to the chunk. With no `search`, triangles come from the contacts.
    [[nodiscard]] Chunk shade(const BinnedTile& tile, const NearestSearch* search,
                              Chunk chunk) const;

private:
    void load_appearance(const Appearance& appearance);
    [[nodiscard]] TextureLevel load_texture(const Texture& texture);
    void claim(const BinnedTile& tile, const NearestSearch* search, Chunk& result,
               u64* claims) const;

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
