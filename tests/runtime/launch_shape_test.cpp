#include "runtime/cuda/launch_shape.hpp"

#include <doctest/doctest.h>

#include <vector>

using namespace voxelize;
using namespace voxelize::cuda;

namespace {

/// How often each index is visited by the threads of a grid. `at` throws past the end.
std::vector<int> visits(Dim3 grid, u64 count, u64 (*first)(Dim3, Dim3, Dim3)) {
    std::vector<int> seen(count);
    for_each_point({{0, 0, 0}, grid.as<i32>() - 1}, [&](Point block) {
        for_each_point({{0, 0, 0}, {7, 7, 7}}, [&](Point thread) {
            for_each_index(grid, first(grid, block.as<u32>(), thread.as<u32>()), count,
                           [&](u64 index) { ++seen.at(index); });
        });
    });
    return seen;
}

}  // namespace

TEST_CASE("every index is visited once, in grids of any shape") {
    for (const u64 count : {0, 1, 511, 512, 513, 3585, 69'664, 270'000}) {
        for (const Dim3 grid : {grid_for(count), Dim3{7, 5, 4}, Dim3{3, 2, 2}}) {
            for (const auto first : {flat_index, dealt_index})
                CHECK(visits(grid, count, first) == std::vector<int>(count, 1));
        }
    }
}

TEST_CASE("sizes round up to whole blocks, and eight or more take all three axes") {
    CHECK(grid_for(0).x == 0);
    CHECK(grid_for(512) == Dim3{1, 1, 1});
    CHECK(grid_for(513) == Dim3{2, 1, 1});
    CHECK(grid_for(69'666) == Dim3{35, 2, 2});
    for (u64 blocks = 8; blocks < 100'000; blocks += 1 + blocks / 50) {
        const Dim3 grid = grid_for(blocks * 512);
        CHECK(least(grid.x, least(grid.y, grid.z)) > 1);
        CHECK(thread_count(grid) / 512 - blocks <= greatest<u64>(3, blocks / 32));
    }
}

TEST_CASE("the blocks that fill a GPU make a grid with none spare") {
    for (u32 blocks = 1; blocks < 5000; ++blocks) {
        const u64 threads = u64{whole_grid_within(blocks)} * 512;
        CHECK(threads <= blocks * 512);
        CHECK(thread_count(grid_for(threads)) == threads);
    }
}

TEST_CASE("products do not wrap past 2^32 threads") {
    CHECK(flat_index({1U << 23, 1, 1}, {(1U << 23) - 1, 0, 0}, {7, 7, 7}) == 0xFFFF'FFFF);
    CHECK(flat_index({1U << 30, 8, 2}, {5, 4, 1}, {1, 0, 0}) == ((u64{12} << 30) + 5) * 512 + 1);
    for (const u64 count : {(u64{1} << 32) + 1, (u64{1} << 41) + 1, u64{1} << 62}) {
        const Dim3 grid = grid_for(count);
        CHECK(thread_count(grid) >= count);
        CHECK(lower(grid, {0x7FFF'FFFF, 65'535, 65'535}) == grid);
    }
}
