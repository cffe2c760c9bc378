// The quickest way to get a few counters to the host: a kernel writes them to pinned memory.
#pragma once

#include "geometry/portable.hpp"

namespace voxelize {

/// Over words. Each goes with a stamp in one store, so the host can tell when it has arrived.
struct Publish {
    const u32* words;
    u32 stamp;
    u64* stamped;

    VX_SHARED void operator()(u64 word) const { stamped[word] = u64{stamp} << 32 | words[word]; }
};

}  // namespace voxelize
