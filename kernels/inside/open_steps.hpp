// The inside of an open mesh, in its bricks.
//
// The field jumps by exact crossings, and is smooth between them. So it is summed at a brick's
// corners alone, and carried along lines of centres to samples on its edges, faces and middle in
// turn. A sample whose lines leave it in doubt, as by a crack or near a half, gets a sum of its
// own.
#pragma once

#include "bricks/marks.hpp"
#include "bvh/fast_winding_number.hpp"
#include "inside/brick_samples.hpp"
#include "inside/steps.hpp"

namespace voxelize {

/// Over the columns of bricks: turns the steps of crossings into their sums.
struct SumWholeParts {
    BrickList bricks;
    u32* steps;

    VX_HOST_DEVICE void operator()(u64 index) const {
        u32 total = 0;
        climb(bricks, index / brick_columns, [&](u64 slot) {
            VX_UNROLL
            for (u32 z = 0; z < 8; ++z) {
                u32& step = steps[scratch_index(slot, index % brick_columns, z)];
                step = total += step;
            }
        });
    }
};

VX_HOST_DEVICE float whole_at(const u32* wholes, u64 column, i32 z) {
    if (wholes == nullptr) return 0;
    return static_cast<float>(static_cast<i32>(wholes[scratch_index(
        column / brick_columns, column % brick_columns, static_cast<u64>(z))]));
}

/// Over contacts, three times.
struct AddLineJumps {
    Contacts work;
    Weights weights;
    u64* lines;

    VX_HOST_DEVICE void operator()(u64 index) const {
        const i32 axis = index < work.count ? 0 : index < 2 * work.count ? 1 : 2;
        const u64 own = static_cast<u64>(axis);
        for_each_step(work, index - own * work.count, weights, axis, [&](u32 slot, i32 weight) {
            return [first = lines + u64{slot} * lines_per_brick + own * brick_columns, weight](
                       i32 line, i32 at, i32 step) {
                if (at > 0)
                    atomic_add(first + line, static_cast<u64>(i64{weight} * step) << 8 * at);
            };
        });
    }
};

/// Over the eight corners of each brick, and then over bricks for the gaps above them.
template <i32 Side>
struct SumCorners {
    using Samples = BrickSamples<Side>;

    BrickList bricks;
    WindingField field;
    const u32* wholes;  ///< Null unless the field is partial.
    float* samples;
    u16* runs;
    u32* doubtful;

    VX_HOST_DEVICE bool operator()(u64 index, Sharers sharers = {}) const {
        const bool is_gap = index >= 8 * bricks.count;
        const u64 slot = is_gap ? index - 8 * bricks.count : index / 8;
        if (is_gap && bricks.gap(slot) == 0) return true;
        const Point corner = Vector<u64>{index >> 2 & 1, index >> 1 & 1, index & 1}.as<i32>();
        const Point within = is_gap ? Point{4, 4, 12} : corner * 7;
        const auto [value, error, is_done] =
            field.at(voxel_centre(bricks.brick(slot) * 8 + within), WindingField::rough(), sharers);
        if (!is_done || !sharers.leads()) return is_done;
        if (!is_gap) {
            const u64 place = slot * Samples::count + Samples::place_of(corner * (Side - 1));
            samples[place] = value;
            if (error >= field.margin(value)) mark_place(doubtful, place);
        } else if (field.depth(value + whole_at(wholes, slot * brick_columns, 7)) >= 0) {
            runs[slot] = static_cast<u16>(bricks.gap(slot));
        }
        return true;
    }
};

/// Over bricks.
struct BoundBends {
    BrickList bricks;
    Bvh<BoundaryEdgeNode> boundary_edges;
    float* bends;

    VX_HOST_DEVICE void operator()(u64 slot) const {
        bends[slot] = bend_within(boundary_edges, bricks.brick(slot));
    }
};

/// Over the samples of each brick that lie between known ones on `Lines` axes.
template <i32 Side, u32 Lines>
struct CarryWindings {
    using Samples = BrickSamples<Side>;
    static constexpr i32 inner = Side - 2;
    static constexpr u32 per_brick = Lines == 1   ? 12 * inner
                                     : Lines == 2 ? 6 * inner * inner
                                                  : inner * inner * inner;

    WindingField field;
    const u64* lines;
    const float* bends;  ///< Null unless the field is strict.
    float* samples;
    u32* doubtful;

    VX_HOST_DEVICE void operator()(u64 index) const {
        const u64 slot = index / per_brick;
        const Point sample = sample_at(static_cast<i32>(index % per_brick));
        Estimates found;
        VX_UNROLL
        for (i32 axis = 0; axis < 3; ++axis) {
            if (sample[axis] != 0 && sample[axis] != Side - 1) follow(slot, sample, axis, found);
        }
        const auto place = static_cast<u32>(slot * Samples::count + Samples::place_of(sample));
        samples[place] = (found.low + found.high) / 2;
        if (is_sure(found, field.margin(samples[place]), slot)) return;
        if (Side == 4 && Lines == 1 && is_nearly_linear(slot)) return;
        mark_place(doubtful, place);
    }

private:
    struct Estimates {
        u32 count = 0;
        float low = 1e9F, high = -1e9F;
        float drift = 0;  ///< The most that a line changes by, but for its jumps.
    };

    VX_HOST_DEVICE static Point sample_at(i32 i) {
        const i32 first = i % inner + 1;
        const i32 rest = i / inner;
        constexpr i32 last = Side - 1;
        if constexpr (Lines == 1)
            return from_last_axis(Point{rest / 2 % 2 * last, rest % 2 * last, first}, rest / 4);
        if constexpr (Lines == 2)
            return from_last_axis(Point{rest % inner + 1, first, rest / inner % 2 * last},
                                  rest / (2 * inner));
        return {rest / inner + 1, rest % inner + 1, first};
    }

    /// What the field changes by from one face to the other, but for its jumps.
    [[nodiscard]] VX_HOST_DEVICE float drift_along(u64 slot, Point start, i32 axis) const {
        const float* first = samples + slot * Samples::count + Samples::place_of(start);
        return first[Samples::place_of(from_last_axis(Point{0, 0, Side - 1}, axis))] - *first -
               JumpLine(lines + slot * lines_per_brick, Samples::voxel_of(start), axis).up_to(7);
    }

    VX_HOST_DEVICE void follow(u64 slot, Point sample, i32 axis, Estimates& found) const {
        const Point voxel = Samples::voxel_of(sample);
        const JumpLine jumps(lines + slot * lines_per_brick, voxel, axis);
        const Point start = sample - from_last_axis(Point{0, 0, sample[axis]}, axis);
        const float drift = drift_along(slot, start, axis);
        // A line that misses a whole jump went through a crack, and says nothing.
        if (magnitude(drift) > 0.75F && magnitude(drift - rintf(drift)) < 0.25F && !field.is_strict)
            return;
        const float estimate = samples[slot * Samples::count + Samples::place_of(start)] +
                               jumps.up_to(voxel[axis]) +
                               drift * (static_cast<float>(voxel[axis]) * (1.0F / 7));
        found = {found.count + 1, least(found.low, estimate), greatest(found.high, estimate),
                 greatest(found.drift, magnitude(drift))};
    }

    /// Whether the field changes alike along each four edges of the brick that are parallel.
    [[nodiscard]] VX_HOST_DEVICE bool is_nearly_linear(u64 slot) const {
        float steepest = 0;
        float twist = 0;
        VX_UNROLL
        for (i32 axis = 0; axis < 3; ++axis) {
            float low = 1e9F;
            float high = -1e9F;
            VX_UNROLL
            for (i32 edge = 0; edge < 4; ++edge) {
                const Point start = from_last_axis(Point{edge / 2, edge % 2, 0} * (Side - 1), axis);
                const float drift = drift_along(slot, start, axis);
                low = least(low, drift);
                high = greatest(high, drift);
            }
            steepest = greatest(steepest, greatest(high, -low));
            twist = greatest(twist, high - low);
        }
        return steepest < 0.25F && twist < 0.3F * steepest;
    }

    [[nodiscard]] VX_HOST_DEVICE bool is_sure(const Estimates& found, float margin,
                                              u64 slot) const {
        const float spread = found.high - found.low;
        if (field.is_strict) return bends[slot] < 1 && margin > 3 * bends[slot] + spread + 0.005F;
        if (found.count < least(Lines, 2U)) return false;
        if (found.drift < 0.25F && spread < 0.25F &&
            margin > found.drift + 2 * spread + (Lines == 1 ? 0.05F : 0))
            return true;
        // Where all is this smooth, the half is found to within a voxel.
        return Lines > 1 && found.drift < 0.25F && spread < 0.002F + found.drift / 16;
    }
};

/// Over a list of samples.
template <i32 Side>
struct SumDoubtful {
    using Samples = BrickSamples<Side>;

    BrickList bricks;
    WindingField field;
    Tolerance tolerance;
    MarkedPlaces doubtful;
    float* samples;
    u32* still_doubtful;  ///< Null if this sum is the last.

    [[nodiscard]] VX_HOST_DEVICE u64 size() const { return doubtful.size(); }

    VX_HOST_DEVICE bool operator()(u64 index, Sharers sharers = {}) const {
        const auto place = static_cast<u32>(doubtful[index]);
        const Point within = Samples::voxel_of(Samples::sample_at(place % Samples::count));
        const auto [value, error, is_done] = field.at(
            voxel_centre(bricks.brick(place / Samples::count) * 8 + within), tolerance, sharers);
        if (!is_done || !sharers.leads()) return is_done;
        samples[place] = value;
        if (still_doubtful != nullptr && error >= field.margin(value))
            mark_place(still_doubtful, place);
        return true;
    }
};

/// Over the columns of bricks: adds to what `inside` holds.
template <i32 Side>
struct MaskWindings {
    using Samples = BrickSamples<Side>;

    BrickList bricks;
    WindingField field;
    const u64* lines;
    const float* samples;
    const u32* wholes;  ///< Null unless the field is partial.
    u8* inside;
    u8* cracked;  ///< The voxels that are left. Null if every centre has a sample.

    VX_HOST_DEVICE void operator()(u64 index) const {
        const u64 slot = index / brick_columns;
        const Point bottom = Vector<u64>{index / 8 % 8, index % 8, 0}.as<i32>();
        float known[Side];
        VX_UNROLL
        for (i32 z = 0; z < Side; ++z) known[z] = in_layer(slot, bottom.x, bottom.y, z);
        const JumpLine jumps(lines + slot * lines_per_brick, bottom, 2);
        u32 bits = 0;
        u32 left = 0;
        VX_UNROLL
        for (i32 z = 0; z < 8; ++z) {
            const float winding = along(jumps, z, [&](i32 sample) { return known[sample]; }) +
                                  whole_at(wholes, index, z);
            bits |= field.depth(winding) >= 0 ? 1U << z : 0;
            left |= std::isnan(winding) ? 1U << z : 0;
        }
        const u32 within = column_within(bricks.column_bottom(index), bricks.dims);
        left &= within & ~u32{inside[index]};
        inside[index] = static_cast<u8>(inside[index] | (bits & within));
        if (Side != 8 && left != 0) cracked[index] = static_cast<u8>(left);
    }

private:
    template <class Sampled>
    VX_HOST_DEVICE static float along(const JumpLine& jumps, i32 centre, Sampled sampled) {
        if constexpr (Side == 8) return sampled(centre);
        const i32 low = centre < 2 ? 0 : centre < 5 ? 1 : 2;
        return jumps.between(Samples::centre_of(low), sampled(low), Samples::centre_of(low + 1),
                             sampled(low + 1), centre);
    }

    [[nodiscard]] VX_HOST_DEVICE float in_layer(u64 slot, i32 x, i32 y, i32 layer) const {
        const u64* own = lines + slot * lines_per_brick;
        const i32 z = Samples::centre_of(layer);
        return along(JumpLine(own, {x, y, z}, 1), y, [&](i32 row) {
            return along(JumpLine(own, {x, Samples::centre_of(row), z}, 0), x, [&](i32 sample) {
                return samples[slot * Samples::count + Samples::place_of({sample, row, layer})];
            });
        });
    }
};

/// Over the voxels that `MaskWindings` left.
struct SumCracked {
    BrickList bricks;
    WindingField field;
    const u32* wholes;  ///< Null unless the field is partial.
    u64* inside;
    MarkedPlaces cracked;

    [[nodiscard]] VX_HOST_DEVICE u64 size() const { return cracked.size(); }

    VX_HOST_DEVICE bool operator()(u64 index, Sharers sharers = {}) const {
        const u64 place = cracked[index];
        const Point voxel = voxel_at(bricks, place);
        const auto [value, error, is_done] =
            field.at(voxel_centre(voxel), WindingField::rough(), sharers);
        if (is_done && sharers.leads() &&
            field.depth(value + whole_at(wholes, place / 8, voxel.z & 7)) >= 0)
            mark_place(inside, place);
        return is_done;
    }
};

}  // namespace voxelize
