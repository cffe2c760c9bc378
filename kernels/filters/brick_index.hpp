// Where any brick of a grid is kept: from a table of them all, or by a search if they are sparse.
#pragma once

#include "grid/accessor.hpp"
#include "runtime/run_step.hpp"

namespace voxelize {

/// A listed brick, or one in the run above a listed one.
struct alignas(4) BrickPlace {
    static constexpr u32 none = 0x7FFF'FFFF;

    u32 slot : 31;
    u32 is_in_run : 1;

    [[nodiscard]] VX_HOST_DEVICE bool is_listed() const { return slot != none && is_in_run == 0; }
};

struct BrickIndex : Accessor {
    u32* table = nullptr;  ///< Zero stands for none.

    [[nodiscard]] VX_HOST_DEVICE u32& entry(Point brick) const {
        const Point sides = (voxels.high >> 3) + 1;
        return table[(brick.x * sides.y + brick.y) * sides.z + brick.z];
    }

    /// For a brick within the grid, if there is a table.
    [[nodiscard]] VX_HOST_DEVICE BrickPlace look_up(Point brick) const {
        return bits_as<BrickPlace>(entry(brick) ^ BrickPlace::none);
    }

    [[nodiscard]] VX_HOST_DEVICE BrickPlace place_of(Point brick) const {
        if (!Range{{0, 0, 0}, voxels.high >> 3}.contains(brick)) return {BrickPlace::none, 0};
        return table != nullptr ? look_up(brick)
                                : search(keys, runs, static_cast<u32>(count), key_of(brick));
    }

private:
    VX_HOST_DEVICE_RARE static BrickPlace search(const BrickKey* keys, const u16* runs, u32 count,
                                                 BrickKey key) {
        const auto after = static_cast<u32>(upper_bound(keys, count, key));
        if (after == 0 || !same_column(keys[after - 1], key)) return {BrickPlace::none, 0};
        const auto height = static_cast<i32>(key - keys[after - 1]);
        if (height > (runs != nullptr ? runs[after - 1] : 0)) return {BrickPlace::none, 0};
        return {after - 1, height != 0 ? 1U : 0U};
    }
};

/// Over bricks.
struct FillBrickTable {
    BrickIndex index;

    VX_HOST_DEVICE void operator()(u64 slot) const {
        u32* const own = &index.entry(index.brick(slot));
        const u32 run = index.runs != nullptr ? index.runs[slot] : 0;
        for (u32 height = 0; height <= run; ++height)
            own[height] = bits_as<u32>(BrickPlace{static_cast<u32>(slot), height != 0 ? 1U : 0U}) ^
                          BrickPlace::none;
    }
};

class OwnedBrickIndex {
public:
    OwnedBrickIndex(Backend& backend, const Accessor& bricks) : view_{bricks} {
        // So the table takes less memory than a quarter of the bricks' values.
        constexpr u64 most_entries_per_brick = 128;
        const u64 entries = Range{{0, 0, 0}, bricks.voxels.high >> 3}.volume();
        if (entries > least<u64>(most_entries_per_brick * bricks.count, INT32_MAX)) return;
        table_ = outside_budget<u32>(backend, entries);
        table_.clear();
        view_.table = table_.data();
        run_step(backend, bricks.count, FillBrickTable{view_});
    }

    [[nodiscard]] const BrickIndex& view() const { return view_; }

private:
    BrickIndex view_;
    Buffer<u32> table_;
};

}  // namespace voxelize
