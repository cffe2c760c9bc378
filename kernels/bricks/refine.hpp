// Marks the bricks of a tile that a test picks, asking it of large cells first.
#pragma once

#include "bricks/refine_steps.hpp"
#include "runtime/persistent_threads.hpp"

namespace voxelize {

template <class Matters>
void mark_by_refining(Backend& backend, const BrickMap& map, const Matters& matters) {
    const auto cells_at = [&](i32 level) {
        return Range{map.tile.low >> level, map.tile.high >> level};
    };
    i32 level = 1;
    while (cells_at(level).volume() > 512) ++level;
    std::vector<Point> top;
    for_each_point(cells_at(level), [&](Point cell) { top.push_back(cell); });

    Buffer<Point> parents = Buffer<Point>::copy_of(backend, top);
    for (u64 count = top.size(); level-- > 0 && count > 0;) {
        Buffer<Point> cells(backend, level > 0 ? 8 * count : 0);
        const auto length = Buffer<u64>::zeroed(backend, 1);
        run_persistent(
            backend, 8 * count,
            RefineCells<Matters>{
                matters, map, level, parents.data(), {cells.data(), cells.size(), length.data()}});
        count = level > 0 ? length.read() : 0;
        parents = std::move(cells);
    }
}

}  // namespace voxelize
