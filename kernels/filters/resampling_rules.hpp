// A grid's value at the voxels of another lattice.
#pragma once

#include "filters/derive_steps.hpp"
#include "filters/footprint_steps.hpp"

namespace voxelize {

/// Trilinear, at a point that counts voxels from the grid's corner.
VX_HOST_DEVICE float interpolated(VoxelReader& grid, Real3 point) {
    const Point low = LatticeMap::voxel_at(point - 0.5);
    const Float3 share = (point - 0.5 - low.as<double>()).as<float>();
    const auto between = [](float a, float b, float at) {
        return a == b || at == 0 ? a : a + (b - a) * at;
    };
    const auto line = [&](i32 x, i32 y) {
        return between(grid.value(low + Point{x, y, 0}), grid.value(low + Point{x, y, 1}), share.z);
    };
    return between(between(line(0, 0), line(0, 1), share.y),
                   between(line(1, 0), line(1, 1), share.y), share.x);
}

/// Distances are interpolated, and anything else is that of the voxel that the centre is in.
struct AtCentres {
    LatticeMap to_source;

    VX_HOST_DEVICE Sample operator()(Readers& in, Point voxel) const {
        // A centre on a face goes to the voxel above it, however the map was rounded.
        const Real3 point = to_source(voxel.as<double>() + 0.5);
        const Point nearest = LatticeMap::voxel_at(point + 1e-9);
        const GridKind kind = in.first.grid.kind;
        if (kind == GridKind::occupancy) return {in.first.value(nearest), nearest};
        const Range& grid = in.first.grid.volume.solid.voxels;
        if (!grid.contains(nearest)) return {HUGE_VALF, nearest};
        return {interpolated(in.first, lower(upper(point, Real3{0.5, 0.5, 0.5}),
                                             grid.size().as<double>() - 0.5)),
                nearest};
    }
};

/// The mean over the voxel: exact if the axes are parallel, and otherwise by samples. A shell is
/// set wherever that is not zero.
struct OverVolumes {
    static constexpr bool is_slow = true;

    LatticeMap to_source;
    Point samples;  ///< Along each axis. Zero if they are parallel.

    VX_HOST_DEVICE Sample operator()(Readers& in, Point voxel) const {
        Sample sample{0, voxel};
        double total = 0;
        double weights = 0;
        float most = 0;
        const auto add = [&](Point source, float weight) {
            const float share = in.first.value(source) * weight;
            total += share;
            weights += weight;
            if (share <= most) return;
            most = share;
            sample.donor = source;
        };
        if (samples.x != 0) {
            const Real3 step{1.0 / samples.x, 1.0 / samples.y, 1.0 / samples.z};
            for_each_point({{0, 0, 0}, samples - 1}, [&](Point at) {
                add(LatticeMap::voxel_at(
                        to_source(voxel.as<double>() + (at.as<double>() + 0.5) * step)),
                    1);
            });
        } else {
            const Real3 one = to_source(voxel.as<double>());
            const Real3 other = to_source(voxel.as<double>() + 1.0);
            for_each_point(to_source(Range{voxel, voxel}), [&](Point source) {
                const Real3 low = source.as<double>();
                const Real3 sides =
                    lower(upper(one, other), low + 1.0) - upper(lower(one, other), low);
                add(source, static_cast<float>(sides.x * sides.y * sides.z));
            });
        }
        sample.value = static_cast<float>(total / weights);
        return sample;
    }
};

/// Over active values, which stay within the band.
struct ScaleDistances {
    float factor, background;
    float* values;

    VX_HOST_DEVICE void operator()(u64 index) const {
        const float distance = least(magnitude(values[index]) * factor, background * 0.9999999F);
        values[index] = signed_distance(distance, values[index] < 0);
    }
};

}  // namespace voxelize
