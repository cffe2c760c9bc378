// A mesh's appearance in the back end's memory, as far as a run needs it.
#pragma once

#include <map>

#include "bvh/build.hpp"
#include "prepare/prepared_mesh.hpp"
#include "shade/materials_view.hpp"

namespace voxelize {

/// Whether `auto_cutoff` could cut anything, by the materials alone.
bool has_cut_outs(const Appearance& appearance);

class Materials {
public:
    Materials(Backend& backend, const PreparedMesh& mesh, const Options& options);
    Materials(const Materials&) = delete;
    Materials& operator=(const Materials&) = delete;
    ~Materials();

    /// Its texels are on their way, beside other work, until `finish_textures` is called.
    [[nodiscard]] MaterialsView view() const;
    void finish_textures();

    /// Whether a triangle may be under its cutoff somewhere.
    [[nodiscard]] bool may_vanish() const { return may_vanish_; }

private:
    enum class Planes : u8 { color, color_and_alpha, numbers, alpha };

    struct Islands {
        Buffer<float> uvs;
        Buffer<u32> numbers;
        Buffer<u16> clearances;
        Buffer<Shore> shores;
        OwnedBvh<BoxNode> bvh;
    };

    [[nodiscard]] MaterialView load_material(Material material, bool is_used);
    [[nodiscard]] MapView load_map(const TextureMap& map, Planes planes);
    [[nodiscard]] TextureLevel load_texture(const Texture& texture, Planes planes);
    void load_uv_sets(const SourceMesh& mesh, std::span<const MaterialView> materials);
    void find_islands(const SourceMesh& mesh, std::span<const u8> are_mapped, Islands& islands);

    Backend& backend_;
    const Appearance& appearance_;
    Channels wanted_;
    double cutoff_;
    bool may_vanish_ = false;

    Buffer<Coding> codings_;  ///< sRGB, then linear.
    Buffer<float> corner_colors_, corner_alphas_;
    Buffer<i32> triangle_materials_;
    Buffer<MaterialView> materials_;
    std::map<std::pair<i32, Planes>, TextureLevel> textures_;
    std::vector<Buffer<u8>> planes_;
    std::vector<Upload> uploads_;
    bool are_textures_finished_ = false;
    std::array<Islands, uv_set_count> islands_;
    Buffer<UvSet> uv_sets_;
};

}  // namespace voxelize
