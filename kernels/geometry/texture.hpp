// The mean colour of a rectangle of a texture, in linear light.
#pragma once

#include <voxelize/mesh.hpp>

#include "geometry/vector.hpp"

namespace voxelize {

/// sRGB by table, so that both back ends round alike.
struct SrgbTable {
    float linear[256];
    float threshold[256];  ///< The least light that rounds to each code.

    [[nodiscard]] VX_HOST_DEVICE Float3 decode(const u8* rgb) const {
        return {linear[rgb[0]], linear[rgb[1]], linear[rgb[2]]};
    }

    VX_HOST_DEVICE void encode(Float3 light, u8* rgb) const {
        VX_UNROLL
        for (i32 channel = 0; channel < 3; ++channel) {
            u32 code = 0;
            for (u32 step = 128; step > 0; step /= 2) {
                if (light[channel] >= threshold[code + step]) code += step;
            }
            rgb[channel] = static_cast<u8>(code);
        }
    }
};

/// An interval of texture coordinates on one axis.
struct TextureSpan {
    double low, high;
    Wrap wrap;
};

/// One level of a texture's pyramid. The levels follow one another in memory, down to one texel.
struct TextureLevel {
    u8* rgb;
    i32 width, height;

    [[nodiscard]] VX_HOST_DEVICE u64 texels() const {
        return static_cast<u64>(width) * static_cast<u64>(height);
    }
    [[nodiscard]] VX_HOST_DEVICE bool is_last() const { return texels() == 1; }
    [[nodiscard]] VX_HOST_DEVICE TextureLevel halved(u8* at) const {
        return {at, (width + 1) / 2, (height + 1) / 2};
    }
    [[nodiscard]] VX_HOST_DEVICE TextureLevel next() const { return halved(rgb + 3 * texels()); }

    /// Weighs each texel, taken as a square, by the area that the rectangle covers.
    [[nodiscard]] VX_HOST_DEVICE Float3 mean(const TextureSpan& u, const TextureSpan& v,
                                             const SrgbTable& srgb) const {
        Float3 total{0, 0, 0};
        for_each_texel(v, height, [&](i32 row, float row_weight) {
            const u8* texels = rgb + 3 * static_cast<u64>(row) * static_cast<u64>(width);
            for_each_texel(u, width, [&](i32 column, float weight) {
                total = total +
                        srgb.decode(texels + 3 * static_cast<u64>(column)) * (weight * row_weight);
            });
        });
        return total;
    }

    /// `mean` on the first level where the rectangle is a few texels wide.
    [[nodiscard]] VX_HOST_DEVICE Float3 filtered(const TextureSpan& u, const TextureSpan& v,
                                                 const SrgbTable& srgb) const {
        TextureLevel level = *this;
        while (!level.is_last() && greatest((u.high - u.low) * level.width,
                                            (v.high - v.low) * level.height) > max_texels) {
            level = level.next();
        }
        return level.mean(u, v, srgb);
    }

private:
    static constexpr double max_texels = 6;

    template <class Visit>
    VX_HOST_DEVICE static void for_each_texel(const TextureSpan& span, i32 size, Visit visit) {
        // Two repeats are a whole period of a mirrored texture too.
        const double start = span.wrap == Wrap::clamp ? clamped(span.low, -max_texels, 1.0)
                                                      : span.low - 2 * floor(span.low / 2);
        const auto width =
            static_cast<float>(clamped((span.high - span.low) * size, 1e-4, max_texels));
        const double first = floor(start * size);
        const auto low = static_cast<float>(start * size - first);
        for (i32 i = 0; static_cast<float>(i) < low + width; ++i) {
            const float covered = least(static_cast<float>(i + 1) - low, width) -
                                  greatest(static_cast<float>(i) - low, 0.0F);
            visit(wrapped(static_cast<i32>(first) + i, size, span.wrap), covered / width);
        }
    }

    VX_HOST_DEVICE static i32 wrapped(i32 texel, i32 size, Wrap wrap) {
        if (wrap == Wrap::clamp || texel < size) return clamped(texel, 0, size - 1);
        return wrap == Wrap::mirror && texel / size % 2 == 1 ? size - 1 - texel % size
                                                             : texel % size;
    }
};

}  // namespace voxelize
