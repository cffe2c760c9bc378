// How a filter's steps read any voxel of a grid. Beyond the grid, all is outside.
#pragma once

#include "contour/volume_steps.hpp"

namespace voxelize {

/// A listed brick, or one in the run above a listed one.
struct BrickPlace {
    static constexpr u32 none = 0x7FFF'FFFF;

    u32 slot : 31;
    u32 is_in_run : 1;

    [[nodiscard]] VX_HOST_DEVICE bool is_listed() const { return slot != none && is_in_run == 0; }

    /// With `last`, also gives the highest brick of a run that it is in.
    VX_HOST_DEVICE static BrickPlace of(const Accessor& grid, Point brick, i32* last = nullptr) {
        if (!Range{{0, 0, 0}, grid.voxels.high >> 3}.contains(brick)) return {none, 0};
        const BrickKey key = key_of(brick);
        const auto after =
            static_cast<u32>(upper_bound(grid.keys, static_cast<u32>(grid.count), key));
        if (after == 0 || !same_column(grid.keys[after - 1], key)) return {none, 0};
        const auto height = static_cast<i32>(key - grid.keys[after - 1]);
        if (height == 0) return {after - 1, 0};
        if (grid.runs == nullptr || height > grid.runs[after - 1]) return {none, 0};
        if (last != nullptr) *last = brick.z - height + grid.runs[after - 1];
        return {after - 1, 1};
    }
};

struct GridView {
    Volume volume;
    HeldLabels held;  ///< What is set, or in a level set inside.
    const u16* active_labels;
    GridKind kind;
    float background;
    u16 first_label;
};

/// It remembers one brick of each parity, so the voxels around one need few searches.
class VoxelReader {
public:
    static constexpr u64 inactive = ~u64{0};

    VX_HOST_DEVICE explicit VoxelReader(const GridView& grid) : grid(grid) {
        VX_UNROLL
        for (BrickKey& key : keys_) key = ~BrickKey{0};
    }

    /// Where its value and channels are.
    [[nodiscard]] VX_HOST_DEVICE u64 index_of(Point voxel) {
        return index_in(grid.volume.active, grid.volume.offsets, place_of(voxel), voxel);
    }

    /// Set, at least half full, or negative.
    [[nodiscard]] VX_HOST_DEVICE bool is_inside(Point voxel) {
        return is_in(grid.volume.solid.set, place_of(voxel), voxel);
    }

    /// 0 or 1, a share, or a distance in world units.
    [[nodiscard]] VX_HOST_DEVICE float value(Point voxel) {
        const BrickPlace place = place_of(voxel);
        if (grid.kind != GridKind::occupancy) {
            const u64 index = index_in(grid.volume.active, grid.volume.offsets, place, voxel);
            if (index != inactive) return grid.volume.values[index];
        }
        const bool is_held = is_in(grid.volume.solid.set, place, voxel);
        if (grid.kind == GridKind::occupancy || grid.kind == GridKind::fraction)
            return is_held ? 1 : 0;
        return is_held ? -grid.background : grid.background;
    }

    /// By central differences, for each voxel.
    [[nodiscard]] VX_HOST_DEVICE Float3 gradient(Point voxel) {
        const auto across = [&](i32 axis) {
            return (value(voxel + along(axis)) - value(voxel - along(axis))) / 2;
        };
        return {across(0), across(1), across(2)};
    }

    /// That of the part that holds it, or 0.
    [[nodiscard]] VX_HOST_DEVICE u16 holder(Point voxel) {
        const HeldLabels& held = grid.held;
        const BrickPlace place = place_of(voxel);
        if (!is_in(held.held.set, place, voxel)) return 0;
        if (held.labels == nullptr) return grid.first_label;
        if (place.is_in_run != 0) return held.run_labels[place.slot];
        return held.labels[index_in(held.held.set, held.offsets, place, voxel)];
    }

    /// The same, or else the label of an active voxel.
    [[nodiscard]] VX_HOST_DEVICE u16 label(Point voxel) {
        const u16 held = holder(voxel);
        if (held != 0 || grid.active_labels == nullptr) return held;
        const u64 index = index_of(voxel);
        return index != inactive ? grid.active_labels[index] : u16{0};
    }

    const GridView& grid;

private:
    [[nodiscard]] VX_HOST_DEVICE BrickPlace place_of(Point voxel) {
        if (!grid.volume.solid.voxels.contains(voxel)) return {BrickPlace::none, 0};
        const Point brick = voxel >> 3;
        const i32 entry = (brick.x & 1) << 2 | (brick.y & 1) << 1 | (brick.z & 1);
        if (keys_[entry] != key_of(brick)) {
            keys_[entry] = key_of(brick);
            places_[entry] = BrickPlace::of(grid.volume.solid, brick);
        }
        return places_[entry];
    }

    VX_HOST_DEVICE static bool is_in(const u64* masks, BrickPlace place, Point voxel) {
        if (!place.is_listed()) return place.is_in_run != 0;
        return is_set(masks + u64{place.slot} * brick_words, bit_in_brick(voxel));
    }

    VX_HOST_DEVICE static u64 index_in(const u64* masks, const u64* offsets, BrickPlace place,
                                       Point voxel) {
        if (!place.is_listed() || offsets == nullptr) return inactive;
        const u32 bit = bit_in_brick(voxel);
        const u64 word = u64{place.slot} * brick_words + bit / 64;
        const u64 up_to = masks[word] << (63 - bit % 64);
        return up_to >> 63 != 0 ? offsets[word] + count_bits(up_to) - 1 : inactive;
    }

    BrickKey keys_[8];
    BrickPlace places_[8]{};
};

}  // namespace voxelize
