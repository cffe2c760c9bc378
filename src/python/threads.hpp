// oneTBB does not survive a fork: a worker may hold one of its locks, which then stays held in the
// child. So its workers are joined first, which is safe only between calls.
#pragma once

#include <voxelize/voxelizer.hpp>

#include "python/bindings.hpp"

namespace voxelize::python {

/// Releases the GIL, and counts as a call under way.
class OutsidePython {
    struct Call {
        Call();
        ~Call();
    };

    Call call_;
    nb::gil_scoped_release release_;
};

using WithoutGil = nb::call_guard<OutsidePython>;

/// False if the workers stay, since a call is under way or something else holds them. The next
/// call starts new ones.
bool join_threads(std::span<const Voxelizer* const> voxelizers);

}  // namespace voxelize::python
