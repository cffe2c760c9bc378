#include "bench/baseline.hpp"
#include "launch.cuh"
#include "support/device_array.hpp"

namespace voxelize::bench {
namespace {

using Whole3 = Vector<i64>;

struct DenseSurface {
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
        const auto corner = [&](int i) {
            return snap(
                reinterpret_cast<const Float3*>(positions)[indices[3 * triangle + i]].as<double>());
        };
        Whole3 a = corner(0);
        Whole3 b = corner(1);
        Whole3 c = corner(2);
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

namespace voxelize::bench {

void voxelize_densely(const DeviceMeshView& triangles, const Bounds& mesh, const Placement& grid,
                      std::uint32_t* bits) {
    cuda::check(cudaMemsetAsync(bits, 0, (Box{{}, grid.dims}.volume() + 31) / 32 * 4),
                "clearing the baseline");
    cuda::launch({}, triangles.triangle_count,
                 DenseSurface{std::get<const float*>(triangles.positions), triangles.indices,
                              bits_as<Real3>(grid.origin), bits_as<Real3>(grid.voxel_size),
                              bits_as<Real3>(mesh.min), bits_as<Real3>(mesh.max),
                              bits_as<Point>(grid.dims).as<i64>(), bits});
    cuda::check(cudaDeviceSynchronize(), "running the baseline");
}

std::uint64_t count_dense_bits(const std::uint32_t* bits, std::uint64_t words) {
    const test::DeviceArray<u64> total(std::vector<u64>{0});
    cuda::launch({nullptr, 512}, words, CountDense{bits, total.data()});
    return total.to_host()[0];
}

}  // namespace voxelize::bench
