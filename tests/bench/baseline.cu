#include "bench/baseline.hpp"
#include "runtime/cuda/launch.cuh"
#include "support/device_array.hpp"

namespace voxelize::bench {
namespace {

using Whole3 = Vector<i64>;

struct DenseJob {
    const float* positions;
    const u32* indices;
    Real3 origin, voxel_size, lowest, highest;
    Whole3 dims;
    u32* bits;

    [[nodiscard]] __device__ Whole3 snap(Real3 p) const {
        const auto units = [&](int axis) {
            return llrint((p[axis] - origin[axis]) / voxel_size[axis] * 256);
        };
        return {units(0), units(1), units(2)};
    }

    [[nodiscard]] __device__ Whole3 corner(u64 triangle, int i) const {
        return snap(
            reinterpret_cast<const Float3*>(positions)[indices[3 * triangle + i]].as<double>());
    }
};

struct DenseSurface : DenseJob {
    __device__ static bool separates(Whole3 axis, Whole3 a, Whole3 b, Whole3 c) {
        const Whole3 along{dot(axis, a), dot(axis, b), dot(axis, c)};
        const i64 radius = 128 * sum(magnitudes(axis));
        return radius != 0 && (largest(along) <= -radius || largest(along * -1) <= -radius);
    }

    __device__ static bool meets_voxel(Whole3 a, Whole3 b, Whole3 c, Whole3 normal) {
        const auto edge_separates = [&](Whole3 e) {
            return separates({0, -e.z, e.y}, a, b, c) || separates({e.z, 0, -e.x}, a, b, c) ||
                   separates({-e.y, e.x, 0}, a, b, c);
        };
        return !separates(normal, a, a, a) && !edge_separates(b - a) && !edge_separates(c - b) &&
               !edge_separates(a - c);
    }

    __device__ void operator()(u64 triangle) const {
        Whole3 a = corner(triangle, 0);
        Whole3 b = corner(triangle, 1);
        Whole3 c = corner(triangle, 2);
        const Whole3 normal = cross(b - a, c - a);
        const auto step = [&](int axis) -> i64 {
            if (normal[axis] == 0 || a[axis] % 256 != 0 || a[axis] != b[axis] || a[axis] != c[axis])
                return 0;
            if (a[axis] == snap(lowest)[axis]) return 1;
            return a[axis] == snap(highest)[axis] || normal[axis] > 0 ? -1 : 1;
        };
        const Whole3 shift{step(0), step(1), step(2)};
        a = a + shift;
        b = b + shift;
        c = c + shift;
        const Range box{upper(lower(a, lower(b, c)) >> 8, Whole3{}).as<i32>(),
                        lower((upper(a, upper(b, c)) - 1) >> 8, dims - 1).as<i32>()};
        for_each_point(box, [&](Point voxel) {
            const Whole3 centre = voxel.as<i64>() * 256 + 128;
            if (!meets_voxel(a - centre, b - centre, c - centre, normal)) return;
            const i64 bit = (voxel.x * dims.y + voxel.y) * dims.z + voxel.z;
            atomicOr(&bits[bit / 32], 1U << bit % 32);
        });
    }
};

/// Each triangle flips the voxels above it, which gives a closed mesh's inside by parity.
struct DenseSolid : DenseJob {
    /// The sign of a linear function at a point that is moved by (e, e^2, e^3).
    __device__ static bool is_positive(i64 value, Whole3 gradient) {
        return (value != 0        ? value
                : gradient.x != 0 ? gradient.x
                : gradient.y != 0 ? gradient.y
                                  : gradient.z) > 0;
    }

    __device__ void flip(i64 begin, i64 end) const {
        for (i64 word = begin / 32; begin < end; begin = 32 * ++word) {
            const u32 below_end = end - 32 * word < 32 ? (1U << end % 32) - 1 : ~0U;
            atomicXor(&bits[word], below_end & ~0U << begin % 32);
        }
    }

    __device__ void operator()(u64 triangle) const {
        const Whole3 a = corner(triangle, 0);
        const bool faces_up = cross(corner(triangle, 1) - a, corner(triangle, 2) - a).z > 0;
        const Whole3 b = corner(triangle, faces_up ? 1 : 2);
        const Whole3 c = corner(triangle, faces_up ? 2 : 1);
        const Whole3 up = cross(b - a, c - a);
        if (up.z == 0) return;
        Range columns{upper(lower(a, lower(b, c)) >> 8, Whole3{}).as<i32>(),
                      lower(upper(a, upper(b, c)) >> 8, dims - 1).as<i32>()};
        columns.low.z = columns.high.z = 0;
        for_each_point(columns, [&](Point column) {
            const Whole3 centre = column.as<i64>() * 256 + 128;
            const auto is_within = [&](Whole3 from, Whole3 to) {
                const Whole3 inward{from.y - to.y, to.x - from.x, 0};
                return is_positive(dot(inward, centre - from), inward);
            };
            if (!is_within(a, b) || !is_within(b, c) || !is_within(c, a)) return;
            const i64 depth = dot(up, a - centre);
            i64 z = greatest<i64>(depth / (256 * up.z), 0);
            if (!is_positive(256 * up.z * z - depth, up)) ++z;
            const i64 first = (column.x * dims.y + column.y) * dims.z;
            flip(first + z, first + dims.z);
        });
    }
};

struct CountDense {
    using Tally = Sum;
    const u32* bits;
    u64* total;

    __device__ void operator()(u64 word, Tally& tally) const {
        tally.total += count_bits(bits[word]);
    }
    __device__ void commit(const Tally& tally) const { atomic_add(total, tally.total); }
};

}  // namespace
}  // namespace voxelize::bench

template <>
inline constexpr int voxelize::cuda::blocks_at_once<voxelize::bench::DenseSurface> = 1;
template <>
inline constexpr int voxelize::cuda::blocks_at_once<voxelize::bench::DenseSolid> = 1;

namespace voxelize::bench {

void voxelize_densely(const DeviceMeshView& triangles, const Bounds& mesh, const Placement& grid,
                      Mode mode, std::uint32_t* bits) {
    cuda::check(cudaMemsetAsync(bits, 0, (Box{{}, grid.dims}.volume() + 31) / 32 * 4),
                "clearing the baseline");
    const DenseJob job{std::get<const float*>(triangles.positions),
                       triangles.indices,
                       bits_as<Real3>(grid.origin),
                       bits_as<Real3>(grid.voxel_size),
                       bits_as<Real3>(mesh.min),
                       bits_as<Real3>(mesh.max),
                       bits_as<Point>(grid.dims).as<i64>(),
                       bits};
    mode == Mode::solid ? cuda::launch({}, triangles.triangle_count, DenseSolid{job})
                        : cuda::launch({}, triangles.triangle_count, DenseSurface{job});
    cuda::check(cudaDeviceSynchronize(), "running the baseline");
}

std::uint64_t count_dense_bits(const std::uint32_t* bits, std::uint64_t words) {
    const test::DeviceArray<u64> total(std::vector<u64>{0});
    cuda::launch({nullptr, 512}, words, CountDense{bits, total.data()});
    return total.to_host()[0];
}

}  // namespace voxelize::bench
