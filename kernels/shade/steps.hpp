// From a voxel's triangle to its channels.
#pragma once

#include "grid/chunk_views.hpp"
#include "grid/fields.hpp"
#include "shade/materials_view.hpp"

namespace voxelize {

/// Over the set voxels. Each output may be null.
struct ShadeVoxels {
    BrickList bricks;
    Packing packing;
    const u64* nearest;    ///< The claims that give labels.
    const u64* claims;     ///< Those that give the rest,
    const u64* takeovers;  ///< unless one of these does. It may be null.
    Scenery scenery;
    const u32* triangle_parts;  ///< Null if there is one part.
    PerField<std::byte*> outputs;

    VX_HOST_DEVICE void operator()(u64 index) const { shade(slot_of(index), index); }

    void batch(u64 begin, u64 end) const {
        for (u64 index = begin, slot = slot_of(begin); index < end; ++index) {
            while (packing.offsets[slot + 1] <= index) ++slot;
            shade(slot, index);
        }
    }

private:
    [[nodiscard]] VX_HOST_DEVICE u64 slot_of(u64 index) const {
        return upper_bound(packing.offsets, static_cast<u32>(bricks.count), index) - 1;
    }

    template <class T>
    [[nodiscard]] VX_HOST_DEVICE T* output(FieldId id) const {
        return reinterpret_cast<T*>(outputs[id]);
    }

    VX_HOST_DEVICE void shade(u64 slot, u64 index) const {
        const u32 bit = bit_of_rank(packing.set + slot * brick_words,
                                    static_cast<u32>(index - packing.offsets[slot]));
        const bool has_triangle = claims[index] != 0;
        if (auto* const labels = output<u16>(FieldId::label)) {
            // The parts that hold a voxel's centre paint over this later, and the nearest over a 0.
            labels[index] =
                static_cast<u16>(triangle_parts == nullptr ? 1
                                 : has_triangle ? triangle_parts[claimant(nearest[index])] + 1
                                                : 0);
        }
        const u64 claim =
            takeovers != nullptr && takeovers[index] != 0 ? takeovers[index] : claims[index];
        const u32 triangle = has_triangle ? claimant(claim) : 0;
        if (auto* const normals = output<Float3>(FieldId::normal)) {
            const Spot edges = scenery.edges_of(triangle);
            const Real3 normal = cross(edges.ab * scenery.scale, edges.ac * scenery.scale);
            const double size = length(normal);
            normals[index] =
                has_triangle && size > 0 ? (normal / size + 0.0).as<float>() : Float3{0, 0, 0};
        }
        MaterialsView shading = scenery.shading;
        if (shading.materials == nullptr) return;
        if (!has_triangle) shading = {.materials = shading.materials, .srgb = shading.srgb};
        const Point centre = voxel_centre(voxel_in_brick(bricks.brick(slot), bit));
        paint(shading, has_triangle ? scenery.spot(triangle, centre) : Spot{}, index);
    }

    VX_HOST_DEVICE void paint(const MaterialsView& shading, const Spot& spot, u64 index) const {
        const MaterialView& material = shading.material_of(spot.triangle);
        // Maps in a row often share a texture, or at least its size and UVs.
        const MapView* last = nullptr;
        TexelPatch patch{};
        bool has_patch = false;
        Texel texel{};
        // As a loop, the kernel has one copy of the filter.
        VX_NO_UNROLL
        for (u32 row = 0; row < field_count; ++row) {
            const auto id = static_cast<FieldId>(row);
            const MapView* const map = map_for(id, material);
            if (map == nullptr || outputs[id] == nullptr) continue;
            if (map->texture.width == 0) {
                store(id, shading, material, spot, {{1, 1, 1}, 1}, index);
                continue;
            }
            if (last == nullptr || !map->has_patch_of(*last))
                has_patch = shading.find_patch(*map, spot, patch);
            if (last == nullptr || !map->has_texels_of(*last))
                texel = has_patch ? patch.mean_in(map->texture) : Texel{{1, 1, 1}, 1};
            last = map;
            store(id, shading, material, spot, texel, index);
        }
    }

    VX_HOST_DEVICE void store(FieldId id, const MaterialsView& shading,
                              const MaterialView& material, const Spot& spot, const Texel& texel,
                              u64 index) const {
        u8* const out = output<u8>(id);
        if (id == FieldId::color || id == FieldId::emissive) {
            const Float3 light = id == FieldId::color
                                     ? shading.corner_light(material, spot) * material.color
                                     : material.emissive;
            shading.srgb->encode(light * texel.rgb, out + 3 * index);
        } else if (id == FieldId::alpha) {
            const float alpha = shading.alpha(material, spot, texel);
            out[index] = !material.is_masked ? byte_of(alpha) : alpha >= material.cutoff ? 255 : 0;
        } else if (id == FieldId::metallic) {
            out[index] = byte_of(material.metallic * material.metallic_map.number_in(texel));
        } else {
            out[index] = byte_of(material.roughness * material.roughness_map.number_in(texel));
        }
    }

    /// Null for a field that is not of the material.
    VX_HOST_DEVICE static const MapView* map_for(FieldId id, const MaterialView& material) {
        switch (id) {
            case FieldId::color:
                return &material.color_map;
            case FieldId::alpha:
                return &material.alpha_map;
            case FieldId::metallic:
                return &material.metallic_map;
            case FieldId::roughness:
                return &material.roughness_map;
            case FieldId::emissive:
                return &material.emissive_map;
            default:
                return nullptr;
        }
    }
};

}  // namespace voxelize
