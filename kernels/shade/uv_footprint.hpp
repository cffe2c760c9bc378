// What one voxel covers of a texture, kept to its triangle's island.
#pragma once

#include "geometry/texture.hpp"
#include "shade/uv_islands.hpp"

namespace voxelize {

/// A point of a triangle.
struct Spot {
    u32 triangle;
    Real3 weights;  ///< Of its corners.
    Real3 ab, ac;   ///< Its edges, in voxels.
};

/// A footprint on one axis.
struct UvReach {
    double centre, half;
    double first, last;
    double inland;  ///< A point of the triangle near the centre, towards its middle.

    VX_HOST_DEVICE UvReach(Real3 corners, const Spot& spot) {
        const double area = length(cross(spot.ab, spot.ac));
        const double per_voxel =
            area > 0
                ? length(spot.ab * (corners.z - corners.x) - spot.ac * (corners.y - corners.x)) /
                      area
                : 0;
        // It stays in the repeats that the triangle is in, or a border would take the far side's
        // colour.
        const Repeats repeats(corners);
        first = repeats.first;
        last = repeats.last - 1e-4 / 65'536;
        centre = clamped(dot(corners, spot.weights), first, last);
        half = greatest(per_voxel / 2, 1e-9);
        inland = clamped(sum(corners) / 3, first, last);
    }

    [[nodiscard]] VX_HOST_DEVICE TextureSpan span(Wrap wrap) const {
        return {greatest(centre - half, first), least(centre + half, last), wrap};
    }

    VX_HOST_DEVICE void narrow() {
        centre = (centre + inland) / 2;
        half /= 2;
    }
};

/// The texels that a voxel takes, in any texture of one size.
struct TexelPatch {
    u64 level_start;
    TexelWindow window;

    [[nodiscard]] VX_HOST_DEVICE Texel mean_in(const TextureLevel& finest) const {
        return finest.level_at(level_start, window.u.size, window.v.size).mean(window);
    }
};

class UvFootprint {
public:
    VX_HOST_DEVICE UvFootprint(const UvSet& set, const UvTriangle& corners, const Spot& spot)
        : set_(set),
          island_(set.islands[spot.triangle]),
          clearance_(set.clearances[spot.triangle]),
          u_(corners.u, spot),
          v_(corners.v, spot) {
        const double far = greatest(magnitude(u_.inland - u_.centre) / u_.half,
                                    magnitude(v_.inland - v_.centre) / v_.half);
        const double share = far > 0.8 ? 0.8 / far : 1;
        u_.inland = u_.centre + (u_.inland - u_.centre) * share;
        v_.inland = v_.centre + (v_.inland - v_.centre) * share;
    }

    /// It is on the first level where the footprint is a few texels wide. If the island has no
    /// whole texel there, the footprint is halved until it has.
    [[nodiscard]] VX_HOST_DEVICE TexelPatch patch(const TextureLevel& texture, Wrap wrap_u,
                                                  Wrap wrap_v) {
        while (true) {
            const TextureSpan u = u_.span(wrap_u);
            const TextureSpan v = v_.span(wrap_v);
            TextureLevel level{nullptr, nullptr, nullptr, texture.width, texture.height};
            u64 level_start = 0;
            // Halving an odd size lets a texel take in some of its neighbours, by up to this much.
            float spill_u = 0;
            float spill_v = 0;
            while (!level.is_last() &&
                   greatest((u.high - u.low) * level.width, (v.high - v.low) * level.height) >
                       TexelRun::longest) {
                spill_u = (spill_u + static_cast<float>(level.width % 2)) / 2;
                spill_v = (spill_v + static_cast<float>(level.height % 2)) / 2;
                level_start += level.texels();
                level = level.next();
            }
            const bool is_finest = level_start == 0;
            TexelWindow window = level.window(u, v);
            const u64 wet = shore_texels(window, u, v, is_finest, spill_u, spill_v);
            if (wet != 0) {
                const u64 inland = bit_at(window, u_.inland, v_.inland);
                window.counted =
                    flooded(inland | bit_at(window, u_.centre, v_.centre), all_of(window) & ~wet);
                if (window.counted == 0 && is_finest) window.counted = inland;
            }
            if (window.counted != 0) return {level_start, window};
            u_.narrow();
            v_.narrow();
        }
    }

private:
    VX_HOST_DEVICE static u64 all_of(const TexelWindow& window) {
        return (0x0101'0101'0101'0101 * ((u64{1} << window.u.count()) - 1)) >>
               8 * (8 - window.v.count());
    }

    VX_HOST_DEVICE static u64 bit_at(const TexelWindow& window, double u, double v) {
        const auto within = [](const TexelRun& run, double at) {
            return static_cast<i32>(
                clamped(run.place_of(at), 0.0F, static_cast<float>(run.count() - 1)));
        };
        return u64{1} << (8 * within(window.v, v) + within(window.u, u));
    }

    /// The eighth column is never open, so nothing flows from one row into the next.
    VX_HOST_DEVICE static u64 flooded(u64 seeds, u64 open) {
        for (u64 reached = seeds & open;;) {
            const u64 more =
                (reached | reached << 1 | reached >> 1 | reached << 8 | reached >> 8) & open;
            if (more == reached) return reached;
            reached = more;
        }
    }

    /// The window's texels that a shore of the island runs through. On the finest level, where a
    /// texel may be larger than the island, only shores within the footprint count.
    [[nodiscard]] VX_HOST_DEVICE u64 shore_texels(const TexelWindow& window, const TextureSpan& u,
                                                  const TextureSpan& v, bool is_finest,
                                                  float spill_u, float spill_v) const {
        const double more_u = is_finest ? 0 : (1.02 + spill_u) / window.u.size;
        const double more_v = is_finest ? 0 : (1.02 + spill_v) / window.v.size;
        if (greatest(u_.half + more_u, v_.half + more_v) * 0x1p16 + 2 < clearance_) return 0;
        const Range box{shore_point(u.low - more_u, v.low - more_v, island_),
                        shore_point(u.high + more_u, v.high + more_v, island_)};
        u64 wet = 0;
        set_.bvh.walk(
            [&](const BoxNode& node) { return !(node.box & box).empty(); },
            [&](const BvhLeaf& leaf) {
                if ((leaf.triangle.bounds() & box).empty()) return false;
                const Shore shore = set_.shores[leaf.number];
                if (shore.island == island_ && (!is_finest || passes_through(shore, u, v)))
                    wet |= texels_along(shore, window, spill_u, spill_v);
                return false;
            });
        return wet;
    }

    /// For a shore whose box meets the rectangle.
    VX_HOST_DEVICE static bool passes_through(const Shore& shore, const TextureSpan& u,
                                              const TextureSpan& v) {
        const double along_u = static_cast<double>(shore.to_u) - shore.from_u;
        const double along_v = static_cast<double>(shore.to_v) - shore.from_v;
        const double aside = along_u * (v.low + v.high - 2.0 * shore.from_v) -
                             along_v * (u.low + u.high - 2.0 * shore.from_u);
        return magnitude(aside) <=
               magnitude(along_u) * (v.high - v.low) + magnitude(along_v) * (u.high - u.low);
    }

    VX_HOST_DEVICE static u64 texels_along(const Shore& shore, const TexelWindow& window,
                                           float spill_u, float spill_v) {
        // A shore on the line between two texels belongs to the outer one.
        constexpr float nudge = 1.0F / 256;
        const auto sign = [](float value) { return value > 0 ? nudge : value < 0 ? -nudge : 0; };
        const float out_x = sign(shore.to_v - shore.from_v);
        const float out_y = sign(shore.from_u - shore.to_u);
        const float x = window.u.place_of(shore.from_u) + out_x;
        const float y = window.v.place_of(shore.from_v) + out_y;
        const float along_x = window.u.place_of(shore.to_u) + out_x - x;
        const float along_y = window.v.place_of(shore.to_v) + out_y - y;
        u64 wet = 0;
        for (i32 row = 0; row < window.v.count(); ++row) {
            const float below = static_cast<float>(row) - spill_v - y;
            const float above = static_cast<float>(row + 1) + spill_v - y;
            if (above < least(along_y, 0.0F) || below > greatest(along_y, 0.0F)) continue;
            const float enters =
                along_x * (along_y != 0 ? clamped(below / along_y, 0.0F, 1.0F) : 0);
            const float leaves =
                along_x * (along_y != 0 ? clamped(above / along_y, 0.0F, 1.0F) : 1);
            const float low = floorf(x + least(enters, leaves) - spill_u);
            const float high = floorf(x + greatest(enters, leaves) + spill_u);
            const bool is_in_window = high >= 0 && low <= 7;
            if (!is_in_window) continue;
            const u64 columns = (u64{2} << static_cast<u32>(least(high, 7.0F))) -
                                (u64{1} << static_cast<u32>(greatest(low, 0.0F)));
            wet |= columns << 8 * row;
        }
        return wet;
    }

    const UvSet& set_;
    u32 island_, clearance_;
    UvReach u_, v_;
};

}  // namespace voxelize
