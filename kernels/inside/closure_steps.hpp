// Marking the bricks where an open mesh's inside ends away from any triangle, by halving cells.
//
// Away from triangles the winding number is harmonic, so a few samples show its range in a cell.
#pragma once

#include "bricks/brick_map.hpp"
#include "bvh/fast_winding_number.hpp"
#include "grid/accessor.hpp"
#include "runtime/step.hpp"

namespace voxelize {

struct CellSample {
    float value, error;
};

/// The cells of one level, which are 2^level bricks a side.
struct CellLevel {
    WindingField field;
    BrickMap map;
    i32 level;
    ListView<Point> kept;   ///< To be halved again.
    ListView<Point> clear;  ///< Of triangles, and so to be sampled.
    CellSample* samples;

    [[nodiscard]] VX_HOST_DEVICE i32 half_side() const { return brick_units / 2 << level; }
    [[nodiscard]] VX_HOST_DEVICE Point centre_of(Point cell) const {
        return (cell * 2 + 1) * half_side();
    }
};

inline constexpr u32 samples_per_cell = 8;

/// Over the eight children of each cell of the level above.
struct SortCells {
    CellLevel cells;
    Range top;
    const Point* parents;  ///< Null if they are all of `top`.

    VX_HOST_DEVICE void operator()(u64 index, Sharers sharers = {}) const {
        const auto number = static_cast<i32>(index / 8);
        const Point size = top.size();
        const Point parent = parents != nullptr
                                 ? parents[index / 8]
                                 : top.low + Point{number / size.z / size.y,
                                                   number / size.z % size.y, number % size.z};
        const Point cell = parent * 2 + corner_of(index % 8);
        const BrickMap& map = cells.map;
        if (!Range{map.tile.low >> cells.level, map.tile.high >> cells.level}.contains(cell))
            return;
        if (cells.level == 0 && map.is_marked(map.place_of(cell))) return;
        const bool is_near =
            cells.level > 0 &&
            cells.field.may_come_near(cells.centre_of(cell),
                                      1.9F * static_cast<float>(cells.half_side()), sharers);
        if (!sharers.leads()) return;
        // All the threads that append together must do so to one list.
        if (is_near) return cells.kept.append(cell);
        cells.clear.append(cell);
    }
};

/// Over the samples of the clear cells: five corners, and the middles of three faces. With corners
/// alone, the saddle in a tube would look level.
struct SampleCells {
    CellLevel cells;

    [[nodiscard]] VX_HOST_DEVICE u64 size() const { return *cells.clear.length * samples_per_cell; }

    VX_HOST_DEVICE bool operator()(u64 index, Sharers sharers = {}) const {
        const auto sample = static_cast<i32>(index % samples_per_cell);
        const Point way = sample < 3   ? from_last_axis(Point{-1, -1, 1}, sample)
                          : sample < 6 ? from_last_axis(Point{0, 0, 1}, sample - 3)
                                       : Point{1, 1, 1} * (sample == 6 ? 1 : -1);
        const Point centre = cells.centre_of(cells.clear.items[index / samples_per_cell]);
        const WindingField::Estimate found = cells.field.at(
            centre + way * (cells.half_side() - half_voxel), WindingField::rough(), sharers);
        if (found.is_done && sharers.leads()) cells.samples[index] = {found.value, found.error};
        return found.is_done;
    }
};

/// Over the clear cells. A full run starts from a brick, so an inside at the very bottom needs one.
struct PickCells {
    CellLevel cells;
    Bvh<BoundaryEdgeNode> boundary_edges;  ///< Empty unless the field is strict.

    [[nodiscard]] VX_HOST_DEVICE u64 size() const { return *cells.clear.length; }

    VX_HOST_DEVICE void operator()(u64 index) const {
        const Point cell = cells.clear.items[index];
        const CellSample* own = cells.samples + index * samples_per_cell;
        float low = own[0].value;
        float high = low;
        float error = own[0].error;
        for (u32 i = 1; i < samples_per_cell; ++i) {
            low = least(low, own[i].value);
            high = greatest(high, own[i].value);
            error = greatest(error, own[i].error);
        }
        const WindingField& field = cells.field;
        const float middle = (low + high) / 2;
        const float bend = cells.level == 0 ? bend_within(boundary_edges, cell) : 0;
        const bool is_floor =
            (field.is_partial ? magnitude(middle) >= 0.5F : field.depth(middle) >= 0) &&
            cell.z == cells.map.tile.low.z >> cells.level;
        if (!is_floor && field.margin(middle) > 1.5F * (high - low) + bend + error) return;
        cells.level == 0 ? cells.map.mark(cells.map.place_of(cell)) : cells.kept.append(cell);
    }
};

}  // namespace voxelize
