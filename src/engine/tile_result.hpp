// The sparse result of one tile, in a back end's memory or the host's.
#pragma once

#include "engine/buffer.hpp"
#include "steps/results.hpp"

namespace voxelize {

/// Each array is empty if the mode or the channels have no use for it.
struct TileResult {
    Range range{};
    u64 voxels = 0;

    // One element for each brick, or eight words.
    Buffer<BrickKey> keys{};
    Buffer<u64> set{};
    Buffer<u64> inside{};
    Buffer<u16> runs{};  ///< How many full bricks lie on top of it.
    Buffer<u32> firsts{};

    // One element for each set voxel, or three bytes.
    Buffer<float> values{};
    Buffer<u32> counts{};
    Buffer<Float3> normals{};
    Buffer<u8> colors{};
    Buffer<u16> labels{};

    [[nodiscard]] BrickList bricks(Point dims) const {
        return {keys.data(), keys.size(), range, dims};
    }
    [[nodiscard]] Packing packing() const { return {set.data(), firsts.data()}; }

    /// Calls `visit` with a pointer to each member that is an array.
    template <class Visit>
    static void for_each_array(Visit visit) {
        [&](auto... arrays) { (visit(arrays), ...); }(
            &TileResult::keys, &TileResult::set, &TileResult::inside, &TileResult::runs,
            &TileResult::firsts, &TileResult::values, &TileResult::counts, &TileResult::normals,
            &TileResult::colors, &TileResult::labels);
    }

    [[nodiscard]] u64 bytes() const {
        u64 total = 0;
        for_each_array([&](auto array) { total += (this->*array).bytes(); });
        return total;
    }

    void leave_budget() {
        for_each_array([&](auto array) { (this->*array).leave_budget(); });
    }

    /// A copy in the memory of `to`. `gpu` is whichever of the two back ends is one, and copies.
    [[nodiscard]] TileResult copied_to(Backend& to, Backend& gpu) const {
        TileResult copy{.range = range, .voxels = voxels};
        for_each_array([&](auto array) {
            copy.*array = {to, (this->*array).size()};
            if ((this->*array).size() != 0)
                gpu.copy((copy.*array).data(), (this->*array).data(), (this->*array).bytes());
        });
        gpu.wait();
        return copy;
    }
};

}  // namespace voxelize
