// Hands a host's grid to the back end a slab at a time, whole or one label of it.
#pragma once

#include <deque>
#include <map>

#include "contour/owned_volume.hpp"

namespace voxelize {

class GridSlabs {
public:
    explicit GridSlabs(const Grid& grid);

    /// The bricks that hold something of each label. Without the channel, the only label is 0.
    [[nodiscard]] const std::map<u16, Range>& labels() const { return labels_; }

    /// The bricks in `range`, of which only the voxels with that label are inside.
    [[nodiscard]] OwnedVolume volume(Backend& backend, u16 label, const Range& range) const;

private:
    using Labels = std::array<u16, brick_voxels>;

    /// A brick of the grid, or full ones on top of one another.
    struct Stack {
        Point bottom;
        i32 height;
        const Brick* brick;
        u16 label = 0;
        const Labels* labels = nullptr;  ///< Null if all are `label`.
    };

    void add_labelled(Stack stack, const Grid& labelled);
    void note(u16 label, const Stack& stack);
    [[nodiscard]] BrickMask inside_of(const Stack& stack, u16 label) const;

    const Grid& grid_;
    std::vector<Stack> stacks_;
    std::deque<Labels> mixed_;
    std::map<u16, Range> labels_;
};

}  // namespace voxelize
