// The triangles of bricks' lists, ready for measuring, and which voxels each is worth measuring.
//
// The CPU takes a column's eight voxels at once, and skips columns. A GPU's warp takes a cell of
// 4x4x2 voxels at once, and skips cells. Both skip only what is beyond the band.
#pragma once

#include "geometry/distance_frame.hpp"
#include "geometry/warp.hpp"

namespace voxelize {

/// A long list is measured in stretches of this many frames, so that a few bricks with many
/// triangles fill the GPU too.
inline constexpr u32 stretch_frames = 32;

/// The voxels whose centres may be within `band` voxels of a box.
VX_HOST_DEVICE Range voxels_near(const Range& box, float band) {
    const i32 reach = static_cast<i32>(band * voxel_units) + 2;
    return {(box.low - reach + (half_voxel - 1)) >> 8, (box.high + reach - half_voxel) >> 8};
}

/// Of a voxel within its brick.
VX_HOST_DEVICE u32 cell_bit(Point voxel) {
    return 1U << (voxel.x / 4 * 8 + voxel.y / 4 * 4 + voxel.z / 2);
}

/// The bits of the cells for which `holds(middle, half_sides)`.
template <class Holds>
VX_HOST_DEVICE u32 cells_where(Holds holds) {
    const Float3 half{1.5F, 1.5F, 0.5F};
    u32 cells = 0;
    VX_UNROLL
    for (i32 cell = 0; cell < 16; ++cell) {
        const Point first{cell / 8 * 4, cell / 4 % 2 * 4, cell % 4 * 2};
        cells |= holds(first.as<float>() + half, half) ? cell_bit(first) : 0;
    }
    return cells;
}

/// In voxels, and more than a frame's rounding.
inline constexpr float cell_slack = 0x1p-6F;

/// The brick's cells that may be within `band` voxels of a box.
VX_HOST_DEVICE u32 cells_near(const Range& box, Point brick, float band) {
    const auto local = [&](Point corner) {
        return difference<i64>(corner, voxel_centre(brick * 8)).as<float>() * (1.0F / voxel_units);
    };
    const Float3 low = local(box.low);
    const Float3 high = local(box.high);
    const float reach = band + cell_slack;
    return cells_where([&](Float3 middle, Float3 half) {
        const Float3 gap =
            upper(upper(low - (middle + half), middle - half - high), Float3{0, 0, 0});
        return fused_dot(gap, gap) <= reach * reach;
    });
}

/// The same for a triangle, by its plane and by its distance from each cell's middle.
VX_HOST_DEVICE u32 cells_near(const DistanceFrame& frame, float band) {
    constexpr float cell_radius = 2.18F;
    const float reach = band + cell_slack;
    return cells_where([&](Float3 middle, Float3 half) {
        const float height = fused_dot(frame.normal, middle) + frame.height;
        return magnitude(height) <= reach + fused_dot(magnitudes(frame.normal), half) &&
               frame.squared_at(middle) <= (reach + cell_radius) * (reach + cell_radius);
    });
}

/// What is read of a triangle before its frame. It is all that a point needs, and the closures of
/// holes have very many.
struct alignas(16) FrameHead {
    static constexpr u32 has_frame = 1U << 24;

    Float3 point;
    u32 near;  ///< On a GPU, cells. On the CPU, a byte for each axis: layers of voxels.

    [[nodiscard]] VX_HOST_DEVICE bool is_point() const { return (near & has_frame) == 0; }

    /// To the point. Within a band nothing is rounded, so a frame would give the same.
    [[nodiscard]] VX_HOST_DEVICE float squared_at(Float3 voxel) const {
        const Float3 way = voxel - point;
        return fmaf(way.z, way.z, fmaf(way.x, way.x, way.y * way.y));
    }

    [[nodiscard]] VX_HOST_DEVICE bool is_near(Point voxel) const {
#ifdef __CUDA_ARCH__
        const u32 own = cell_bit(voxel);
#else
        const u32 own = 1U << voxel.x | 1U << (8 + voxel.y) | 1U << (16 + voxel.z);
#endif
        return (near & own) == own;
    }
};

struct Frames {
    FrameHead* heads;
    DistanceFrame* frames;  ///< Room for whole stretches. Unset for a point.

    /// It may be infinite beyond the band.
    [[nodiscard]] VX_HOST_DEVICE float squared_at(u32 entry, Float3 voxel) const {
        const FrameHead head = heads[entry];
        if (head.is_point()) return head.squared_at(voxel);
        return head.is_near(voxel.as<i32>()) ? frame(entry).squared_at(voxel) : HUGE_VALF;
    }

#ifdef __CUDA_ARCH__
    __device__ void put(u64 entry, const Triangle& triangle, Point brick, float band) const {
        FrameHead head = head_of(triangle, brick);
        u32 cells = cells_near(triangle.bounds(), brick, band);
        if (!head.is_point()) {
            const DistanceFrame frame = distance_frame(triangle, brick);
            cells &= cells_near(frame, band);
            const auto own = bits_as<Quads>(frame);
            VX_UNROLL
            for (u32 i = 0; i < Quads::count; ++i) *quad(entry, i) = own.quads[i];
        }
        head.near |= cells;
        heads[entry] = head;
    }

    /// A warp calls it together, for half of a brick and at most one stretch.
    __device__ void lower_column(u32 begin, u32 end, u64 column, float* squared) const {
        const u32 lane = column % 32;
        const FrameHead head = begin + lane < end ? heads[begin + lane] : FrameHead{};
        const u32 own_cells = head.near >> column / 32 * 8 & 0xFF;
        const u32 framed = __ballot_sync(whole_warp, own_cells != 0 && !head.is_point());
        const u32 points = __ballot_sync(whole_warp, own_cells != 0 && head.is_point());
        if ((framed >> lane & 1) != 0) {
            VX_UNROLL
            for (u32 i = 0; i < Quads::count; ++i)
                asm volatile("prefetch.global.L1 [%0];" ::"l"(quad(begin + lane, i)));
        }
        const Float3 first = Vector<u64>{column / 8, lane % 4, lane / 4 % 2}.as<float>();
        trade(lane, squared);
        for (u32 left = framed; left != 0; left &= left - 1) {
            const DistanceFrame own = frame(begin + lowest_bit(left));
            const u32 cells = __shfl_sync(whole_warp, own_cells, lowest_bit(left));
            VX_UNROLL
            for (i32 side = 0; side < 2; ++side) {
                if ((cells >> 4 * side & 15) == 0) continue;
                const Float3 bottom = own.column(first.x, first.y + 4 * side);
                VX_UNROLL
                for (i32 z = 0; z < 8; z += 2) {
                    if ((cells >> (4 * side + z / 2) & 1) == 0) continue;
                    squared[z + side] =
                        least(squared[z + side], own.squared_above(bottom, first.z + z));
                }
            }
        }
        for (u32 left = points; left != 0; left &= left - 1) {
            const FrameHead own = heads[begin + lowest_bit(left)];
            VX_UNROLL
            for (i32 i = 0; i < 8; ++i)
                squared[i] =
                    least(squared[i],
                          own.squared_at({first.x, first.y + i % 2 * 4, first.z + i / 2 * 2}));
        }
        trade(lane, squared);
    }

private:
    struct Quads {
        static constexpr u32 count = sizeof(DistanceFrame) / sizeof(float4);
        float4 quads[count];
    };

    /// A stretch's frames are interleaved, so that a warp writes whole lines.
    __device__ float4* quad(u64 entry, u32 number) const {
        return reinterpret_cast<float4*>(frames + entry / stretch_frames * stretch_frames) +
               entry % stretch_frames + number * stretch_frames;
    }

    __device__ DistanceFrame frame(u32 entry) const {
        Quads own;
        VX_UNROLL
        for (u32 i = 0; i < Quads::count; ++i) own.quads[i] = *quad(entry, i);
        return bits_as<DistanceFrame>(own);
    }

    /// Between a column for each thread and a voxel of each cell, either way: the threads of two
    /// columns that are four apart along y take the even and the odd layers of both.
    __device__ static void trade(u32 lane, float* squared) {
        const bool is_upper = (lane & 4) != 0;
        VX_UNROLL
        for (u32 z = 0; z < 8; z += 2) {
            const float got =
                __shfl_xor_sync(whole_warp, is_upper ? squared[z] : squared[z + 1], 4);
            squared[z] = is_upper ? got : squared[z];
            squared[z + 1] = is_upper ? squared[z + 1] : got;
        }
    }
#else
    VX_HOST_DEVICE void put(u64 entry, const Triangle& triangle, Point brick, float band) const {
        FrameHead head = head_of(triangle, brick);
        const Range near = voxels_near(triangle.bounds(), band);
        for (i32 axis = 0; axis < 3; ++axis) {
            const auto below = [&](i32 voxel) {
                return (1U << clamped(voxel - 8 * brick[axis], 0, 8)) - 1;
            };
            head.near |= (below(near.high[axis] + 1) & ~below(near.low[axis])) << 8 * axis;
        }
        heads[entry] = head;
        if (!head.is_point()) frames[entry] = distance_frame(triangle, brick);
    }

    /// Lowers each of a column's eight squared distances to those of the entries.
    VX_HOST_DEVICE void lower_column(u32 begin, u32 end, u64 column, float* squared) const {
        const auto x = static_cast<float>(column >> 3);
        const auto y = static_cast<float>(column & 7);
        const auto lower = [&](const auto shape) {
            for (i32 z = 0; z < 8; ++z)
                squared[z] = least(squared[z], shape.squared_at({x, y, static_cast<float>(z)}));
        };
        const u32 own = 1U << (column >> 3) | 256U << (column & 7);
        for (u32 entry = begin; entry < end; ++entry) {
            if ((heads[entry].near & own) != own) continue;
            heads[entry].is_point() ? lower(heads[entry]) : lower(frames[entry]);
        }
    }

private:
    [[nodiscard]] VX_HOST_DEVICE const DistanceFrame& frame(u32 entry) const {
        return frames[entry];
    }
#endif

    VX_HOST_DEVICE static FrameHead head_of(const Triangle& triangle, Point brick) {
        return {(triangle.a - voxel_centre(brick * 8)).as<float>() * (1.0F / voxel_units),
                triangle.extent() == 0 ? 0 : FrameHead::has_frame};
    }
};

}  // namespace voxelize
