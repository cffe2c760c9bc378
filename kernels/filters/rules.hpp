// What each filter gives at one voxel.
#pragma once

#include "filters/derive_steps.hpp"
#include "filters/feature_transform_steps.hpp"

namespace voxelize {

/// The same voxels under other indices, or their complement.
struct Shifted {
    Point shift;
    bool inverts;

    VX_HOST_DEVICE Sample operator()(Readers& in, Point voxel) const {
        const float value = in.first.value(voxel + shift);
        if (!inverts) return {value, voxel + shift};
        if (in.first.grid.kind != GridKind::level_set) return {1 - value, voxel};
        return {value == -FLT_MIN ? 0 : signed_distance(magnitude(value), value >= 0), voxel};
    }
};

enum class SetOperation : u8 { unite, subtract, intersect };

struct Combined {
    SetOperation operation;
    bool keeps_first_channels;  ///< Wherever the first has any.

    VX_HOST_DEVICE Sample operator()(Readers& in, Point voxel) const {
        const float a = in.first.value(voxel);
        const float b = in.second.value(voxel);
        const GridView& grid = in.first.grid;
        if (grid.kind == GridKind::occupancy || grid.kind == GridKind::fraction) {
            const float both = overlap(in, voxel, a, b);
            if (operation != SetOperation::unite)
                return {operation == SetOperation::intersect ? both : a - both, voxel};
            return {both == least(a, b) ? greatest(a, b) : least(a + b - both, 1.0F), voxel,
                    keeps_first_channels ? a == 0 : b > a};
        }
        const float other =
            operation == SetOperation::subtract ? signed_distance(magnitude(b), b >= 0) : b;
        const bool is_second = operation == SetOperation::unite ? other < a : other > a;
        const bool is_first_active = magnitude(a) < grid.background;
        const float value = is_second ? other : a;
        // There the nearest point of one may be buried in the other.
        const bool is_doubtful = is_first_active && magnitude(b) < in.second.grid.background &&
                                 (value < 0) == (operation == SetOperation::unite);
        return {value, voxel, is_second && !(keeps_first_channels && is_first_active), is_doubtful};
    }

private:
    /// Two shares of a voxel overlap wholly where their surfaces face one way, and least where they
    /// face each other.
    VX_HOST_DEVICE static float overlap(Readers& in, Point voxel, float a, float b) {
        if (a <= 0 || a >= 1 || b <= 0 || b >= 1) return least(a, b);
        const Float3 of_a = in.first.gradient(voxel);
        const Float3 of_b = in.second.gradient(voxel);
        const float lengths = length(of_a) * length(of_b);
        const float cosine = lengths > 0 ? dot(of_a, of_b) / lengths : 1;
        const float extreme = cosine > 0 ? least(a, b) : greatest(a + b - 1, 0.0F);
        return magnitude(cosine) > 0.999F ? extreme : a * b + (extreme - a * b) * magnitude(cosine);
    }
};

/// A level set's distances from the seeds on its surface, less an offset.
struct Redistanced {
    /// On which sides the values that the grid has are true. On the others they may be too small.
    enum Trust : u8 { none = 0, outside = 1, inside = 2, both = 3, only_signs = 4 };

    /// Contours are true to about this share of a voxel.
    static constexpr float slack = 0.25F;

    NearestSeeds nearest;
    BrickIndex mended;  ///< Unless it has no keys, the values of other bricks are true.
    Trust trust;
    float unit, offset;

    VX_HOST_DEVICE Sample operator()(Readers& in, Point voxel) const {
        const bool is_inside = in.first.is_inside(voxel);
        const float own = trust == only_signs ? 0 : magnitude(in.first.value(voxel));
        const bool is_active = own < in.first.grid.background;
        const bool is_true =
            (is_active && (trust & (is_inside ? inside : outside)) != 0) ||
            (mended.keys != nullptr && !(is_active && mended.place_of(voxel >> 3).is_listed()));
        Sample sample{own, voxel};
        if (!is_true) {
            const NearestSeeds::Found found = nearest.from(voxel);
            if (!is_active || trust == only_signs || found.distance * unit > own + slack * unit)
                sample = {greatest(found.distance * unit, own), found.donor};
        }
        sample.value = signed_distance(sample.value, is_inside) - offset;
        return sample;
    }
};

/// Where a contour has missed a tip, its distances are too large beside true ones.
struct SlopeLimited {
    static constexpr float steepest = 1.1F, steepest_kept = 1.5F;

    BrickIndex changed;  ///< Unless it has no keys, other bricks are left as they are.

    VX_HOST_DEVICE Sample operator()(Readers& in, Point voxel) const {
        const float value = in.first.value(voxel);
        if (changed.keys != nullptr && !changed.place_of(voxel >> 3).is_listed())
            return {value, voxel};
        const Volume& volume = in.first.grid.volume;
        Sample sample{magnitude(value), voxel};
        float lowest_kept = 0;
        VX_NO_UNROLL
        for (i32 side = 0; side < 6; ++side) {
            const Point other = voxel + along(side / 2) * (side % 2 * 2 - 1);
            if (!volume.solid.voxels.contains(other)) continue;
            const float theirs = in.first.value(other);
            const float apart = volume.sides[side / 2] / volume.per_unit;
            const float step = steepest * apart;
            lowest_kept = greatest(lowest_kept, magnitude(theirs) - steepest_kept * apart);
            const float most = (theirs < 0) == (value < 0)
                                   ? magnitude(theirs) + step
                                   : greatest(step - magnitude(theirs), step / 4);
            if (most >= sample.value) continue;
            sample = {most, magnitude(value) < in.first.grid.background ? voxel : other};
        }
        // Its own neighbours may be too far above it now.
        sample.is_doubtful = sample.value < least(magnitude(value), lowest_kept);
        sample.value = signed_distance(sample.value, value < 0);
        return sample;
    }
};

/// Dilation or erosion by a ball. The seeds are the voxels of the side that grows.
struct Dilated {
    NearestSeeds nearest;
    float radius;
    bool erodes;

    VX_HOST_DEVICE Sample operator()(Readers& in, Point voxel) const {
        const bool is_set = in.first.is_inside(voxel);
        if (is_set != erodes) return {is_set ? 1.0F : 0.0F, voxel};
        const NearestSeeds::Found found = nearest.from(voxel);
        if (!erodes) return {found.distance <= radius ? 1.0F : 0.0F, found.donor};
        const Point layers = lower(voxel, nearest.bricks.voxels.high - voxel) + 1;
        const float to_border = -largest(layers.as<float>() * nearest.sides * -1.0F);
        return {least(found.distance, to_border) > radius ? 1.0F : 0.0F, voxel};
    }
};

/// Occupancy, a shell or fractions of any grid that has an inside.
struct Converted {
    enum class To : u8 { solid, surface, fraction };

    To to;

    VX_HOST_DEVICE Sample operator()(Readers& in, Point voxel) const {
        VoxelReader& grid = in.first;
        if (to == To::solid) return {grid.is_inside(voxel) ? 1.0F : 0.0F, voxel};
        if (to == To::surface) return {is_on_surface(grid, voxel) ? 1.0F : 0.0F, voxel};
        const float value = grid.value(voxel);
        if (grid.grid.kind != GridKind::level_set) return {value, voxel};
        const Volume& volume = grid.grid.volume;
        const float distance = value * volume.per_unit;
        if (magnitude(distance) >= 0.5F) return {value < 0 ? 1.0F : 0.0F, voxel};
        return {
            clamped(0.5F - distance / length(normal_at(grid, voxel) * volume.sides), 0.0F, 1.0F),
            voxel};
    }

private:
    VX_HOST_DEVICE static Float3 normal_at(VoxelReader& grid, Point voxel) {
        const Float3 sides = grid.grid.volume.sides;
        const Float3 steps = grid.gradient(voxel);
        const Float3 slope{steps.x / sides.x, steps.y / sides.y, steps.z / sides.z};
        return dot(slope, slope) > 0 ? slope / length(slope) : Float3{1, 0, 0};
    }

    VX_HOST_DEVICE static bool is_on_surface(VoxelReader& grid, Point voxel) {
        const bool has_distances = grid.grid.kind == GridKind::level_set;
        const Volume& volume = grid.grid.volume;
        const auto nearness = [&](Point at) {
            return has_distances ? magnitude(grid.value(at)) * volume.per_unit
                                 : magnitude(grid.value(at) - 0.5F);
        };
        const float own = nearness(voxel);
        if (own > 1) return false;
        const float half =
            has_distances ? dot(magnitudes(normal_at(grid, voxel)), volume.sides) / 2 : 0.5F;
        if (own < half - 1e-3F) return true;
        // Of two voxels that the surface parts, the nearer is set, or else the inner.
        const bool is_inside = grid.is_inside(voxel);
        VX_NO_UNROLL
        for (i32 side = 0; side < 6; ++side) {
            const Point other = voxel + along(side / 2) * (side % 2 * 2 - 1);
            if (grid.is_inside(other) != is_inside &&
                own < nearness(other) + (is_inside ? 1e-3F : -1e-3F))
                return true;
        }
        return false;
    }
};

/// The second grid's values, with the channels of the first at its nearest voxel that has some.
struct Inherited {
    NearestSeeds nearest;

    VX_HOST_DEVICE Sample operator()(Readers& in, Point voxel) const {
        const bool has_own = in.first.index_of(voxel) != VoxelReader::inactive;
        return {in.second.value(voxel), has_own ? voxel : nearest.from(voxel).donor};
    }
};

/// The first grid without the second's voxels, or with them.
struct Edited {
    bool adds;

    VX_HOST_DEVICE Sample operator()(Readers& in, Point voxel) const {
        const float value = in.first.value(voxel);
        const GridKind kind = in.first.grid.kind;
        const bool is_rim = kind == GridKind::fraction && adds && value >= 0.5F && value < 1;
        if (!in.second.is_inside(voxel) && !(is_rim && borders_only_on_void(in, voxel)))
            return {value, voxel};
        Point donor = voxel;
        // What fills a void is of the part below it.
        if (adds && in.first.grid.held.labels != nullptr) {
            while (donor.z > 0 && in.first.holder(donor) == 0) --donor.z;
        }
        if (kind != GridKind::level_set) return {adds ? 1.0F : 0.0F, donor};
        return {signed_distance(magnitude(value), adds), donor, false, true};
    }

private:
    VX_HOST_DEVICE static bool borders_only_on_void(Readers& in, Point voxel) {
        bool has_void = false;
        bool has_air = false;
        for_each_point({voxel - 1, voxel + 1}, [&](Point other) {
            (in.second.is_inside(other) ? has_void : has_air) |= !in.first.is_inside(other);
        });
        return has_void && !has_air;
    }
};

}  // namespace voxelize
