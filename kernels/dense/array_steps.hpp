// From a dense array to the bricks that hold anything.
#pragma once

#include "grid/chunk_views.hpp"
#include "grid/classifier.hpp"
#include "runtime/step.hpp"

namespace voxelize {

struct DenseArrayView {
    enum class Type : u8 { uint8, uint16, int32, float32 };  ///< As in `ArrayElements`.

    const void* elements;
    Type type;
    Point dims;

    [[nodiscard]] VX_HOST_DEVICE float at(u64 index) const {
        if (type == Type::uint8) return static_cast<const u8*>(elements)[index];
        if (type == Type::uint16) return static_cast<const u16*>(elements)[index];
        if (type == Type::float32) return static_cast<const float*>(elements)[index];
        return static_cast<float>(static_cast<const i32*>(elements)[index]);
    }

    [[nodiscard]] VX_HOST_DEVICE u64 index_of(Point voxel) const {
        const Vector<u64> at = voxel.as<u64>();
        return (at.x * static_cast<u64>(dims.y) + at.y) * static_cast<u64>(dims.z) + at.z;
    }
};

/// Over elements. `is_used` has a flag for each number that can be a label.
struct MeasureValues {
    using Tally = ValueRange;

    DenseArrayView array;
    u32* is_used;
    ValueRange* total;

    VX_HOST_DEVICE void operator()(u64 index, Tally& tally) const {
        const float value = array.at(index);
        tally.add(value);
        if (!(value >= 1 && value <= max_parts)) return;
        u32* const flag = &is_used[static_cast<u32>(value)];
        if (relaxed_load(flag) == 0) atomic_or(flag, 1U);
    }

    VX_HOST_DEVICE void commit(const Tally& tally) const {
        atomic_max(&total->positive, tally.positive);
        atomic_max(&total->negative, tally.negative);
        atomic_max(&total->has_fractions, tally.has_fractions);
    }
};

/// Every brick of a slab, in the order of their keys.
struct SlabBricks {
    Range range;
    u64* set;
    u64* inside;

    [[nodiscard]] VX_HOST_DEVICE Point brick(u64 place) const {
        const Vector<u64> size = range.size().as<u64>();
        return range.low +
               Vector<u64>{place / size.z / size.y, place / size.z % size.y, place % size.z}
                   .as<i32>();
    }
};

/// Over the columns of a slab's bricks.
struct ClassifyColumns {
    DenseArrayView array;
    Classifier classifier;
    SlabBricks slab;

    VX_HOST_DEVICE void operator()(u64 column) const {
        const Point bottom =
            voxel_in_brick(slab.brick(column / brick_columns), column % brick_columns * 8);
        const u32 within = column_within(bottom, array.dims);
        const u64 first = array.index_of(bottom);
        u32 set = 0;
        u32 inside = 0;
        for (u32 z = 0; within >> z != 0; ++z) {
            const float value = array.at(first + z);
            set |= classifier.is_set(value) ? 1U << z : 0;
            inside |= classifier.is_inside(value) ? 1U << z : 0;
        }
        reinterpret_cast<u8*>(slab.set)[column] = static_cast<u8>(set);
        reinterpret_cast<u8*>(slab.inside)[column] = static_cast<u8>(inside);
    }
};

/// Over a slab's bricks, and one more.
struct FlagUsedBricks {
    SlabBricks slab;
    u32* counts;

    VX_HOST_DEVICE void operator()(u64 place) const {
        const bool is_used =
            place < slab.range.volume() &&
            words_of(slab.set, place).count() + words_of(slab.inside, place).count() != 0;
        counts[place] = is_used ? 1 : 0;
    }
};

/// Over a slab's bricks. `inside` is null but for a level set.
struct CompactBricks {
    SlabBricks slab;
    const u32* slots;
    BrickKey* keys;
    u64* set;
    u64* inside;

    VX_HOST_DEVICE void operator()(u64 place) const {
        const u64 slot = slots[place];
        if (slot == slots[place + 1]) return;
        keys[slot] = key_of(slab.brick(place));
        reinterpret_cast<BrickWords*>(set)[slot] = words_of(slab.set, place);
        if (inside != nullptr)
            reinterpret_cast<BrickWords*>(inside)[slot] = words_of(slab.inside, place);
    }
};

/// Over the columns of the bricks that were kept. It fills `values`, or else `labels`.
struct PackElements {
    DenseArrayView array;
    BrickList bricks;
    Packing packing;
    float* values;
    const u16* part_of_label;
    u16* labels;

    VX_HOST_DEVICE void operator()(u64 column) const {
        const u64 slot = column / brick_columns;
        const auto bit = static_cast<u32>(column % brick_columns * 8);
        const u64 first = array.index_of(bricks.column_bottom(column));
        for (u32 z = 0, next = packing.index(slot, bit); z < 8; ++z) {
            if (!packing.has(slot, bit + z)) continue;
            const float value = array.at(first + z);
            if (values != nullptr) {
                values[next++] = value;
            } else {
                labels[next++] = part_of_label[static_cast<u16>(value)];
            }
        }
    }
};

}  // namespace voxelize
