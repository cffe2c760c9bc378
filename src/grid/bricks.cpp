#include "grid/bricks.hpp"

#include "grid/mode_table.hpp"

namespace voxelize {
namespace {

// Without the instruction, which the oldest x86-64 processors lack, each word costs a call.
#ifdef __x86_64__
__attribute__((target_clones("popcnt", "default")))
#endif
unsigned
count_in(const BrickMask& mask) {
    unsigned count = 0;
    for (const u64 word : mask) count += count_bits(word);
    return count;
}

}  // namespace

unsigned bit_count(const BrickMask& mask) { return count_in(mask); }

u64 count_set_voxels(const Grid& grid) {
    u64 count = 0;
    for (const Brick& brick : grid.bricks()) count += bit_count(brick.set);
    if (is_level_set(grid.kind())) return count;
    for (const FullBox& full : grid.full_boxes()) count += full.box.volume();
    return count;
}

}  // namespace voxelize
