// From a voxel's triangle to its normal, colour and label.
#pragma once

#include "geometry/nearest_point.hpp"
#include "geometry/texture.hpp"
#include "grid/chunk_views.hpp"
#include "grid/fields.hpp"
#include "prepare/steps.hpp"

namespace voxelize {

/// Over the texels of the level after `finer`.
struct ShrinkTexture {
    TextureLevel finer;
    const SrgbTable* srgb;

    VX_HOST_DEVICE void operator()(u64 texel) const {
        const TextureLevel level = finer.next();
        const auto span = [](u64 index, i32 size) {
            return TextureSpan{static_cast<double>(index) / size,
                               static_cast<double>(index + 1) / size, Wrap::clamp};
        };
        const auto width = static_cast<u64>(level.width);
        srgb->encode(
            finer.mean(span(texel % width, level.width), span(texel / width, level.height), *srgb),
            level.rgb + 3 * texel);
    }
};

struct MaterialView {
    Float3 color;
    TextureLevel texture;  ///< With no texels if there is none.
    Wrap wrap_u, wrap_v;
};

/// `Appearance` in the back end's memory. An array is null where it is empty there.
struct AppearanceView {
    const float* corner_uvs;
    const Float3* corner_colors;
    const i32* triangle_materials;
    const MaterialView* materials;
    const SrgbTable* srgb;

    /// The light at the point with these corner weights. `ab` and `ac` are edges, in voxels.
    [[nodiscard]] VX_HOST_DEVICE Float3 light(u64 triangle, Real3 weights, Real3 ab,
                                              Real3 ac) const {
        Float3 light{1, 1, 1};
        if (corner_colors != nullptr) {
            const Float3* own = corner_colors + 3 * triangle;
            const Float3 share = weights.as<float>();
            light = own[0] * share.x + own[1] * share.y + own[2] * share.z;
        }
        if (triangle_materials == nullptr || triangle_materials[triangle] < 0) return light;
        const MaterialView& material = materials[triangle_materials[triangle]];
        light = light * material.color;
        if (material.texture.rgb == nullptr || corner_uvs == nullptr) return light;
        const float* uv = corner_uvs + 6 * triangle;
        const Real3 u = Float3{uv[0], uv[2], uv[4]}.as<double>();
        const Real3 v = Float3{uv[1], uv[3], uv[5]}.as<double>();
        if (!is_finite(u + v)) return light;
        return light * material.texture.filtered(span(u, weights, ab, ac, material.wrap_u),
                                                 span(v, weights, ab, ac, material.wrap_v), *srgb);
    }

private:
    /// What one voxel covers of a texture coordinate that has these values at the corners.
    VX_HOST_DEVICE static TextureSpan span(Real3 corners, Real3 weights, Real3 ab, Real3 ac,
                                           Wrap wrap) {
        const double area = length(cross(ab, ac));
        const double per_voxel =
            area > 0 ? length(ab * (corners.z - corners.x) - ac * (corners.y - corners.x)) / area
                     : 0;
        // It stays in the repeats that the triangle is in, or a border would take the far side's
        // colour.
        const double first = floor(-largest(corners * -1.0));
        const double last = greatest(ceil(largest(corners)), first + 1) - 1e-4 / 65'536;
        const double centre = clamped(dot(corners, weights), first, last);
        const double half = greatest(per_voxel / 2, 1e-9);
        return {greatest(centre - half, first), least(centre + half, last), wrap};
    }
};

/// Over the columns of bricks, of which a thread takes every 64th set voxel, since most are unset.
/// Each output may be null.
struct ShadeVoxels {
    BrickList bricks;
    Packing packing;
    const u64* claims;
    const u64* inside;  ///< Null in a mode that has no inside.
    SnappedMesh mesh;
    Real3 scale, per_voxel;
    AppearanceView appearance;
    const u32* triangle_parts;
    PerField<std::byte*> outputs;

    VX_HOST_DEVICE void operator()(u64 column) const {
        const u64 slot = column / brick_columns;
        const u32 first = packing.firsts[slot];
        for (u32 rank = column % brick_columns; first + rank < packing.firsts[slot + 1];
             rank += brick_columns) {
            shade(slot, bit_of_rank(packing.set + slot * brick_words, rank), first + rank);
        }
    }

private:
    template <class T>
    [[nodiscard]] VX_HOST_DEVICE T* output(FieldId id) const {
        return reinterpret_cast<T*>(outputs[id]);
    }

    VX_HOST_DEVICE void shade(u64 slot, u32 bit, u64 index) const {
        const bool has_triangle = claims[index] != 0;
        const u32 triangle = has_triangle ? claimant(claims[index]) : 0;
        if (auto* const labels = output<u16>(FieldId::label)) {
            // The parts that hold a voxel's centre paint over this later.
            const bool is_inside = inside != nullptr && is_set(inside + slot * brick_words, bit);
            const bool by_triangle = has_triangle && !is_inside && triangle_parts != nullptr;
            labels[index] = static_cast<u16>(by_triangle ? triangle_parts[triangle] + 1 : 1);
        }
        const Real3 a = mesh.source.corner(triangle, 0);
        const Real3 ab = (mesh.source.corner(triangle, 1) - a) * per_voxel;
        const Real3 ac = (mesh.source.corner(triangle, 2) - a) * per_voxel;
        if (auto* const normals = output<Float3>(FieldId::normal)) {
            const Real3 normal = cross(ab * scale, ac * scale);
            const double size = length(normal);
            normals[index] =
                has_triangle && size > 0 ? (normal / size + 0.0).as<float>() : Float3{0, 0, 0};
        }
        auto* const colors = output<u8>(FieldId::color);
        if (colors == nullptr) return;
        Float3 light{1, 1, 1};
        if (has_triangle) {
            const Point centre = voxel_centre(voxel_in_brick(bricks.brick(slot), bit));
            const Real3 weights =
                TriangleProbe(mesh.triangle(triangle), scale).nearest_to(centre).weights;
            light = appearance.light(triangle, weights, ab, ac);
        }
        appearance.srgb->encode(light, colors + 3 * index);
    }
};

}  // namespace voxelize
