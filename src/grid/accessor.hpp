// How steps read a finished chunk: they find any brick, whether it is listed, in a run or empty.
#pragma once

#include "geometry/brick_shift.hpp"
#include "grid/chunk_views.hpp"

namespace voxelize {

/// A listed brick's slot, or one of these two.
using BrickHandle = u32;
inline constexpr BrickHandle empty_brick = 0xFFFF'FFFF;
inline constexpr BrickHandle full_brick = 0xFFFF'FFFE;

VX_HOST_DEVICE bool is_listed(BrickHandle brick) { return brick < full_brick; }

/// The words of one brick in an array of masks.
struct MaskReader {
    const u64* masks;
    BrickHandle brick;
    u64 in_run = 0;

    VX_HOST_DEVICE u64 operator()(u32 x) const {
        if (is_listed(brick)) return masks[u64{brick} * brick_words + x];
        return brick == full_brick ? in_run : 0;
    }
};

/// One mask of a chunk, over a range of voxels that may start below zero at a multiple of 8. Keys
/// count from there.
struct Accessor {
    const BrickKey* keys = nullptr;
    const u64* set = nullptr;
    const u16* runs = nullptr;
    u64 count = 0;
    Range voxels{};

    [[nodiscard]] VX_HOST_DEVICE Point brick(u64 slot) const {
        return brick_of(keys[slot]) + (voxels.low >> 3);
    }

    /// With `last`, also gives the highest brick of a run that it is in.
    [[nodiscard]] VX_HOST_DEVICE BrickHandle find(Point wanted, i32* last = nullptr) const {
        if (!Range{voxels.low >> 3, voxels.high >> 3}.contains(wanted)) return empty_brick;
        const BrickKey key = key_of(wanted - (voxels.low >> 3));
        const u64 after = upper_bound(keys, static_cast<u32>(count), key);
        if (after == 0 || !same_column(keys[after - 1], key)) return empty_brick;
        const auto height = static_cast<i32>(key - keys[after - 1]);
        if (height == 0) return static_cast<BrickHandle>(after - 1);
        if (runs == nullptr || height > runs[after - 1]) return empty_brick;
        if (last != nullptr) *last = wanted.z - height + runs[after - 1];
        return full_brick;
    }

    [[nodiscard]] VX_HOST_DEVICE MaskReader words(BrickHandle brick) const {
        return {set, brick, ~u64{0}};
    }

    [[nodiscard]] VX_HOST_DEVICE bool contains(Point voxel) const {
        return contains(find(voxel >> 3), voxel);
    }

    [[nodiscard]] VX_HOST_DEVICE bool contains(BrickHandle brick, Point voxel) const {
        const u32 bit = bit_in_brick(voxel);
        return voxels.contains(voxel) && (words(brick)(bit / 64) >> bit % 64 & 1) != 0;
    }
};

/// For voxels that lie close together: it searches again only when the brick changes.
class CachedAccessor {
public:
    VX_HOST_DEVICE explicit CachedAccessor(const Accessor& solid) : solid_(solid) {}

    [[nodiscard]] VX_HOST_DEVICE BrickHandle brick_of(Point voxel) {
        if (!((voxel >> 3) == brick_)) handle_ = solid_.find(voxel >> 3);
        brick_ = voxel >> 3;
        return handle_;
    }

    [[nodiscard]] VX_HOST_DEVICE bool contains(Point voxel) {
        return solid_.contains(brick_of(voxel), voxel);
    }

private:
    const Accessor& solid_;
    Point brick_{INT32_MIN, 0, 0};
    BrickHandle handle_ = empty_brick;
};

/// The corner of a cube of two a side: x is the highest of the three bits.
VX_HOST_DEVICE Point corner_of(u32 corner) {
    return Vector<u32>{corner >> 2 & 1, corner >> 1 & 1, corner & 1}.as<i32>();
}

}  // namespace voxelize
