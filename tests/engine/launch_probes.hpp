// Steps that do nothing but show how they were launched.
#pragma once

#include "geometry/portable.hpp"

namespace voxelize::test {

struct Launched {
    u64 threads;  ///< That had an index below the count.
    u64 index_sum;
    u64 wrong_blocks;  ///< Threads whose block was not 8x8x8.
};

/// One thread for each index, as steps with no tally run.
Launched launch_plain(u64 count);

/// Threads that loop, and merge their tallies in shared memory.
Launched launch_with_tally(u64 count);

}  // namespace voxelize::test
