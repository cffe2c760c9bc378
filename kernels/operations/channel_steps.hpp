// Turning normals, and counting and mapping labels.
#pragma once

#include "grid/chunk_views.hpp"

namespace voxelize {

/// Over normals.
struct TurnNormals {
    Vector<Real3> axes;
    Float3* normals;

    VX_HOST_DEVICE void operator()(u64 index) const {
        const Real3 own = normals[index].as<double>();
        const Real3 turned = axes.x * own.x + axes.y * own.y + axes.z * own.z;
        const double size = length(turned);
        if (size > 0) normals[index] = (turned / size + 0.0).as<float>();
    }
};

/// Over bricks. `runs` is null if they are not set.
struct CountLabels {
    BrickList bricks;
    const u32* offsets;
    const u16* labels;
    const u16* runs;
    const u16* run_labels;
    u64* voxels;  ///< By label.

    VX_HOST_DEVICE void operator()(u64 slot) const {
        u16 last = 0;
        u64 count = 0;
        if (runs != nullptr && runs[slot] != 0) {
            last = run_labels[slot];
            count = run_above(bricks.brick(slot), runs[slot], bricks.dims).volume();
        }
        for (u32 index = offsets[slot]; index < offsets[slot + 1]; ++index, ++count) {
            if (labels[index] == last) continue;
            if (count != 0) atomic_add(&voxels[last], count);
            last = labels[index];
            count = 0;
        }
        if (count != 0) atomic_add(&voxels[last], count);
    }
};

/// Over labels.
struct MapLabels {
    const u16* table;
    u16* labels;

    VX_HOST_DEVICE void operator()(u64 index) const { labels[index] = table[labels[index]]; }
};

}  // namespace voxelize
