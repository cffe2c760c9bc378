// A grid's values or channels at any point.
#pragma once

#include "filters/footprint_steps.hpp"
#include "filters/voxel_reader.hpp"
#include "points/columns.hpp"

namespace voxelize {

/// Over rows.
struct Interpolate {
    enum class Of : u8 { values, labels, counts, bytes, floats };

    GridView grid;
    LatticeMap to_voxels;
    Of of;
    const void* stored;
    u32 components;
    float in_runs;
    RealColumns points, out, gradients;

    VX_HOST_DEVICE void operator()(u64 row) const {
        const Real3 point = points.point(row);
        Real3 value = of == Of::labels || of == Of::counts ? Real3{0, 0, 0} : not_a_point();
        Real3 slope = not_a_point();
        if (is_finite(point)) value = at(to_voxels(point), slope);
        for (u32 i = 0; i < components; ++i) out.put(row, value[static_cast<i32>(i)], i);
        gradients.put(row, slope);
    }

private:
    VX_HOST_DEVICE Real3 at(Real3 place, Real3& slope) const {
        VoxelReader reader(grid);
        const Range& voxels = grid.volume.solid.voxels;
        const Point own = is_finite(place) ? LatticeMap::voxel_at(place) : Point{-1, -1, -1};
        slope = {0, 0, 0};
        if (of == Of::labels) return {static_cast<double>(reader.label(own)), 0, 0};
        if (of == Of::counts || !voxels.contains(own)) return element(reader, own);
        const Point low = LatticeMap::voxel_at(place - 0.5);
        const Real3 share = place - 0.5 - low.as<double>();
        Real3 total{0, 0, 0};
        Real3 rise{0, 0, 0};
        double weights = 0;
        VX_NO_UNROLL
        for (u32 corner = 0; corner < 8; ++corner) {
            const Point voxel = lower(upper(low + corner_of(corner), voxels.low), voxels.high);
            // Only set voxels have channels.
            if (of != Of::values && reader.index_of(voxel) == VoxelReader::inactive &&
                !is_in_run(reader, voxel))
                continue;
            const Real3 sign = corner_of(corner).as<double>() * 2.0 - 1.0;
            const Real3 near = (share - 0.5) * sign + 0.5;
            const Real3 value = element(reader, voxel);
            total = total + value * (near.x * near.y * near.z);
            weights += near.x * near.y * near.z;
            rise = rise + sign * Real3{near.y * near.z, near.z * near.x, near.x * near.y} * value.x;
        }
        slope = {dot(to_voxels.axes.x, rise), dot(to_voxels.axes.y, rise),
                 dot(to_voxels.axes.z, rise)};
        return weights > 0 ? total / weights : total;
    }

    [[nodiscard]] VX_HOST_DEVICE bool is_in_run(VoxelReader& reader, Point voxel) const {
        return grid.background == 0 && reader.is_inside(voxel);
    }

    VX_HOST_DEVICE Real3 element(VoxelReader& reader, Point voxel) const {
        if (of == Of::values) return {reader.value(voxel), 0, 0};
        const u64 index = reader.index_of(voxel);
        if (index == VoxelReader::inactive)
            return Real3{1, 1, 1} * (is_in_run(reader, voxel) ? double{in_runs} : 0.0);
        const auto number = [&](u32 component) -> double {
            const u64 place = index * components + least(component, components - 1);
            if (of == Of::counts) return static_cast<const u32*>(stored)[place];
            if (of == Of::bytes) return static_cast<const u8*>(stored)[place];
            return static_cast<const float*>(stored)[place];
        };
        return {number(0), number(1), number(2)};
    }
};

}  // namespace voxelize
