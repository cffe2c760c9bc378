// Counting a tile's voxels, and packing the values of the set ones.
#pragma once

#include <cfloat>

#include "geometry/warp.hpp"
#include "grid/chunk_views.hpp"
#include "runtime/step.hpp"

namespace voxelize {

/// Over bricks. `runs` is null where there are none, or they are not set.
struct CountVoxels {
    using Tally = Sum;

    BrickList bricks;
    const u64* set;
    const u16* runs;
    u64* total;

    VX_HOST_DEVICE void operator()(u64 slot, Tally& tally) const {
        tally.total += words_of(set, slot).count();
        if (runs == nullptr) return;
        tally.total += run_above(bricks.brick(slot), runs[slot], bricks.dims).volume();
    }

    VX_HOST_DEVICE void commit(const Tally& tally) const { atomic_add(total, tally.total); }
};

/// Over bricks, and one more.
struct CountBrickVoxels {
    const u64* set;
    u64 bricks;
    u32* counts;

    VX_HOST_DEVICE void operator()(u64 slot) const {
        counts[slot] = slot < bricks ? words_of(set, slot).count() : 0;
    }
};

/// Over the columns of bricks. `inside` is null if no value is negative.
struct PackValues {
    Packing packing;
    const float* scratch;
    const u8* inside;
    double scale;
    float limit;  ///< The largest magnitude, which rounding must not take an active value past.
    float* values;

    VX_HOST_DEVICE void operator()(u64 index) const {
        const auto bits = static_cast<u32>(packing.set[index / 8] >> 8 * (index % 8) & 0xFF);
        const u32 next = packing.index(index / brick_columns, 8 * (index % brick_columns));
#ifdef __CUDA_ARCH__
        // A warp's values lie in a row, which it gathers first, so as to write whole lines.
        __shared__ float rows[16][256];
        float* const row = rows[thread_in_block() / 32];
        const u32 first = __shfl_sync(whole_warp, next, 0);
        const u32 end = __shfl_sync(whole_warp, next + count_bits(bits), 31);
        convert(index, bits, row + (next - first));
        __syncwarp();
        for (u32 at = first + index % 32; at < end; at += 32) values[at] = row[at - first];
#else
        convert(index, bits, values + next);
#endif
    }

private:
    VX_HOST_DEVICE void convert(u64 index, u32 bits, float* to) const {
        if (bits == 0) return;
        const u32 negative = inside != nullptr ? inside[index] : 0;
        const float* const from =
            scratch + scratch_index(index / brick_columns, index % brick_columns, 0);
        float own[8];
        VX_UNROLL
        for (u32 z = 0; z < 8; ++z)
            own[z] = (bits >> z & 1) != 0 ? from[scratch_index(0, 0, z)] : 0;
        VX_UNROLL
        for (u32 z = 0; z < 8; ++z) {
            if ((bits >> z & 1) == 0) continue;
            const float value = least(static_cast<float>(own[z] * scale), limit);
            *to++ = (negative >> z & 1) != 0 ? -greatest(value, FLT_MIN) : value;
        }
    }
};

/// Over words.
struct UniteMasks {
    const u64* from;
    u64* into;

    VX_HOST_DEVICE void operator()(u64 word) const { into[word] |= from[word]; }
};

}  // namespace voxelize
