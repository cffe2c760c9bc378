// The mean of some texels of a texture, in linear light.
#pragma once

#include <voxelize/mesh.hpp>

#include "geometry/vector.hpp"

namespace voxelize {

/// How bytes stand for numbers from 0 to 1. By table, so that both back ends round alike.
struct Coding {
    float linear[256];
    float threshold[256];  ///< The least number that rounds to each code.

    [[nodiscard]] VX_HOST_DEVICE Float3 decode(const u8* rgb) const {
        return {linear[rgb[0]], linear[rgb[1]], linear[rgb[2]]};
    }

    [[nodiscard]] VX_HOST_DEVICE u8 code_of(float number) const {
        return static_cast<u8>(last_within(threshold, number));
    }

    VX_HOST_DEVICE void encode(Float3 light, u8* rgb) const {
        VX_UNROLL
        for (i32 channel = 0; channel < 3; ++channel) rgb[channel] = code_of(light[channel]);
    }

    /// The mixture of three numbers that is even in their codes.
    [[nodiscard]] VX_HOST_DEVICE float blend(Float3 numbers, Float3 shares) const {
        const float code =
            dot({place_of(numbers.x), place_of(numbers.y), place_of(numbers.z)}, shares);
        const auto below = static_cast<u32>(clamped(code, 0.0F, 254.0F));
        return linear[below] +
               (linear[below + 1] - linear[below]) * (code - static_cast<float>(below));
    }

private:
    VX_HOST_DEVICE static u32 last_within(const float* rising, float number) {
        u32 code = 0;
        for (u32 step = 128; step > 0; step /= 2) {
            if (number >= rising[code + step]) code += step;
        }
        return code;
    }

    [[nodiscard]] VX_HOST_DEVICE float place_of(float number) const {
        const u32 below = least(last_within(linear, number), 254U);
        return static_cast<float>(below) +
               (number - linear[below]) / (linear[below + 1] - linear[below]);
    }
};

VX_HOST_DEVICE u8 byte_of(float share) {
    return static_cast<u8>(clamped(share * 255 + 0.5F, 0.0F, 255.0F));
}

/// An interval of texture coordinates on one axis.
struct TextureSpan {
    double low, high;
    Wrap wrap;
};

/// The few texels that a span meets on one axis of one level.
struct TexelRun {
    static constexpr double longest = 6;

    double shift;  ///< What takes a coordinate, in texels, to one from the first texel's start.
    i32 first, size;
    float low, width;
    Wrap wrap;

    TexelRun() = default;
    VX_HOST_DEVICE TexelRun(const TextureSpan& span, i32 size) : size(size), wrap(span.wrap) {
        // Two repeats are a whole period of a mirrored texture too.
        const double start = wrap == Wrap::clamp ? clamped(span.low, -longest, 1.0)
                                                 : span.low - 2 * floor(span.low / 2);
        const double whole = floor(start * size);
        first = static_cast<i32>(whole);
        shift = (start - span.low) * size - whole;
        low = static_cast<float>(start * size - whole);
        width = static_cast<float>(clamped((span.high - span.low) * size, 1e-4, longest));
    }

    [[nodiscard]] VX_HOST_DEVICE i32 count() const { return static_cast<i32>(ceilf(low + width)); }

    [[nodiscard]] VX_HOST_DEVICE float place_of(double coordinate) const {
        return static_cast<float>(coordinate * size + shift);
    }

    /// The share of the span that lies in the run's texel `i`.
    [[nodiscard]] VX_HOST_DEVICE float share(i32 i) const {
        return (least(static_cast<float>(i + 1) - low, width) -
                greatest(static_cast<float>(i) - low, 0.0F)) /
               width;
    }

    [[nodiscard]] VX_HOST_DEVICE u64 texel(i32 i) const {
        const i32 at = first + i;
        if (wrap == Wrap::clamp || at < size) return static_cast<u64>(clamped(at, 0, size - 1));
        return static_cast<u64>(wrap == Wrap::mirror && at / size % 2 == 1 ? size - 1 - at % size
                                                                           : at % size);
    }
};

/// At most 7 x 7 texels, of which those count that have bit `8 * row + column`.
struct TexelWindow {
    TexelRun u, v;
    u64 counted = ~u64{0};
};

struct Texel {
    Float3 rgb;
    float alpha;
};

/// One level of a texture's pyramid. The levels follow one another in memory, down to one texel.
struct TextureLevel {
    u8* rgb;    ///< Null if only the alpha is wanted.
    u8* alpha;  ///< Null if it is 1. Otherwise it weighs the colours too.
    const Coding* coding;
    i32 width, height;

    [[nodiscard]] VX_HOST_DEVICE u64 texels() const {
        return static_cast<u64>(width) * static_cast<u64>(height);
    }
    [[nodiscard]] VX_HOST_DEVICE bool is_last() const { return texels() == 1; }
    [[nodiscard]] VX_HOST_DEVICE TextureLevel next() const {
        return level_at(texels(), (width + 1) / 2, (height + 1) / 2);
    }

    /// The one that starts this many texels later.
    [[nodiscard]] VX_HOST_DEVICE TextureLevel level_at(u64 start, i32 its_width,
                                                       i32 its_height) const {
        return {rgb != nullptr ? rgb + 3 * start : nullptr,
                alpha != nullptr ? alpha + start : nullptr, coding, its_width, its_height};
    }

    [[nodiscard]] VX_HOST_DEVICE TexelWindow window(const TextureSpan& u,
                                                    const TextureSpan& v) const {
        return {{u, width}, {v, height}};
    }

    /// Weighs each texel, taken as a square, by the area that the window's spans cover of it.
    [[nodiscard]] VX_HOST_DEVICE Texel mean(const TexelWindow& window) const {
        // So slight that it shows only where all texels are invisible.
        constexpr float least_weight = 1e-12F;
        Float3 light{0, 0, 0};
        float area = 0;
        float opacity = 0;
        for (i32 y = 0; y < window.v.count(); ++y) {
            const u64 row = window.v.texel(y) * static_cast<u64>(width);
            const float row_share = window.v.share(y);
            for (i32 x = 0; x < window.u.count(); ++x) {
                if ((window.counted >> (8 * y + x) & 1) == 0) continue;
                const u64 at = row + window.u.texel(x);
                const float share = greatest(window.u.share(x) * row_share, least_weight);
                const float weight = alpha != nullptr
                                         ? share * (static_cast<float>(alpha[at]) + least_weight)
                                         : share;
                area += share;
                opacity += weight;
                if (rgb != nullptr) light = light + coding->decode(rgb + 3 * at) * weight;
            }
        }
        return {light / opacity, alpha != nullptr ? opacity / (255 * area) : 1};
    }
};

}  // namespace voxelize
