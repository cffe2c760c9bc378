// How a filter's steps read any voxel of a grid. Beyond the grid, all is outside.
#pragma once

#include "contour/volume_steps.hpp"
#include "filters/brick_index.hpp"

namespace voxelize {

struct GridView {
    Volume volume;
    BrickIndex bricks;
    HeldLabels held;  ///< What is set, or in a level set inside.
    const u16* active_labels;
    GridKind kind;
    float background;
    u16 first_label;
};

class VoxelReader {
public:
    static constexpr u64 inactive = ~u64{0};

    VX_HOST_DEVICE explicit VoxelReader(const GridView& grid) : grid(grid) {}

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
        if (grid.bricks.table != nullptr) return grid.bricks.look_up(voxel >> 3);
        if (key_ != key_of(voxel >> 3)) place_ = grid.bricks.place_of(voxel >> 3);
        key_ = key_of(voxel >> 3);
        return place_;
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

    BrickKey key_ = ~BrickKey{0};
    BrickPlace place_{};
};

}  // namespace voxelize
