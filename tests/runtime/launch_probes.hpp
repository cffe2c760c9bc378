// Steps that do nothing but show how they were launched.
#pragma once

#include "geometry/vector.hpp"

namespace voxelize::test {

struct Launched {
    u64 visited;       ///< Indices below the count that some thread took.
    u64 repeats;       ///< Visits to an index that had been taken, or is past the count.
    u64 wrong_blocks;  ///< Visits from a block that was not 8x8x8.
    Vector<u32> grid;
};

/// One thread for each index, as steps with no tally run.
Launched launch_plain(u64 count);

/// Threads that loop, and merge their tallies in shared memory.
Launched launch_with_tally(u64 count);

}  // namespace voxelize::test
