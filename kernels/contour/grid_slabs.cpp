#include "contour/grid_slabs.hpp"

#include <algorithm>

#include "grid/bricks.hpp"
#include "grid/grid_data.hpp"
#include "grid/segmentation.hpp"

namespace voxelize {

namespace {

/// How many bricks from this one up are in one full box, or else 1.
i32 bricks_alike(const Grid& grid, Point brick) {
    const Index3 origin = to_index3(brick * 8);
    const std::span<const FullBox> boxes = grid.full_boxes();
    const auto after = std::ranges::upper_bound(boxes, origin, {},
                                                [](const FullBox& full) { return full.box.begin; });
    if (after == boxes.begin()) return 1;
    const auto& [begin, end] = std::prev(after)->box;
    const bool is_in_column = begin[0] == origin[0] && begin[1] == origin[1];
    return is_in_column ? greatest(1, (end[2] + 7) / 8 - brick.z) : 1;
}

}  // namespace

GridSlabs::GridSlabs(const Grid& grid) : grid_(grid) {
    std::vector<Stack> all;
    for (const Brick& brick : grid.bricks())
        all.push_back({to_point(brick.origin) >> 3, 1, &brick});
    for (const auto& [box, label] : grid.full_boxes())
        all.push_back(
            {to_point(box.begin) >> 3, (box.end[2] - box.begin[2] + 7) / 8, nullptr, label});
    std::ranges::inplace_merge(all, all.begin() + std::ssize(grid.bricks()), {},
                               [](const Stack& stack) { return key_of(stack.bottom); });
    if (!grid.channels().label) {
        stacks_ = std::move(all);
        for (const Stack& stack : stacks_) note(0, stack);
        return;
    }
    if (!is_level_set(grid.mode())) {
        for (const Stack& stack : all) add_labelled(stack, grid);
        return;
    }
    // A level set has labels of its own only in its band.
    const Grid solid = segmentation_of(grid);
    for (Stack stack : all) {
        for (const i32 top = stack.bottom.z + stack.height; stack.bottom.z < top;
             stack.bottom.z += stack.height) {
            stack.height = least(top - stack.bottom.z, bricks_alike(solid, stack.bottom));
            add_labelled(stack, solid);
        }
    }
}

void GridSlabs::add_labelled(Stack stack, const Grid& labelled) {
    Labels labels{};
    const Box box{to_index3(stack.bottom * 8), to_index3(stack.bottom * 8 + 8)};
    copy_elements(labelled, FieldId::label, box, labels, Order::z_fastest);
    u16 last = 0;
    bool is_mixed = false;
    for_each_bit(inside_of(stack, 0), [&](unsigned bit) {
        // The 0 is past the grid's end.
        if (labels.at(bit) == last || labels.at(bit) == 0) return;
        is_mixed |= last != 0;
        note(last = labels.at(bit), stack);
    });
    stack.label = last;
    if (is_mixed) stack.labels = &mixed_.emplace_back(labels);
    stacks_.push_back(stack);
}

void GridSlabs::note(u16 label, const Stack& stack) {
    const Range own{stack.bottom, stack.bottom + Point{0, 0, stack.height - 1}};
    Range& all = labels_.try_emplace(label, own).first->second;
    all = {lower(all.low, own.low), upper(all.high, own.high)};
}

BrickMask GridSlabs::inside_of(const Stack& stack, u16 label) const {
    BrickMask inside{};
    inside.fill(~u64{0});
    if (stack.brick != nullptr)
        inside = is_level_set(grid_.mode()) ? stack.brick->inside : stack.brick->set;
    if (label == 0) return inside;
    if (stack.labels == nullptr) return stack.label == label ? inside : BrickMask{};
    for (u32 bit = 0; bit < brick_voxels; ++bit) {
        if (stack.labels->at(bit) != label) inside.at(bit / 64) &= ~(u64{1} << bit % 64);
    }
    return inside;
}

OwnedVolume GridSlabs::volume(Backend& backend, u16 label, const Range& range) const {
    std::vector<BrickKey> keys;
    std::vector<u16> runs;
    std::vector<u64> set;
    std::vector<u64> inside;
    std::vector<const Brick*> bricks;
    u64 voxels = 0;
    const auto x_of = [](const Stack& stack) { return stack.bottom.x; };
    for (auto stack = std::ranges::lower_bound(stacks_, range.low.x, {}, x_of);
         stack != stacks_.end() && stack->bottom.x <= range.high.x; ++stack) {
        if ((range & Range{stack->bottom, stack->bottom + Point{0, 0, stack->height - 1}}).empty())
            continue;
        const BrickMask own = inside_of(*stack, label);
        if (stack->brick == nullptr && bit_count(own) == 0) continue;
        const BrickMask active = stack->brick != nullptr ? stack->brick->set : BrickMask{};
        keys.push_back(key_of(stack->bottom));
        runs.push_back(static_cast<u16>(stack->height - 1));
        set.insert(set.end(), active.begin(), active.end());
        inside.insert(inside.end(), own.begin(), own.end());
        if (stack->brick != nullptr) bricks.push_back(stack->brick);
        voxels += bit_count(active);
    }
    Chunk chunk{.keys = Buffer<BrickKey>::copy_of(backend, keys),
                .set = Buffer<u64>::copy_of(backend, set),
                .inside = Buffer<u64>::copy_of(backend, inside),
                .runs = Buffer<u16>::copy_of(backend, runs)};
    for (const FieldId id : {FieldId::values, FieldId::color}) {
        const Field& field = field_of(id);
        if (!field.is_in(grid_.mode(), grid_.channels()) || voxels == 0) continue;
        const std::span<const std::byte> stored = grid_.field_bytes(field.name);
        const auto from = [&](const Brick* first, u64 count) {
            return stored.subspan(first->first * field.bytes(), count * field.bytes());
        };
        if (bricks.back() - bricks.front() + 1 == std::ssize(bricks)) {
            chunk.fields[id] = Buffer<std::byte>::view_of(backend, from(bricks.front(), voxels));
            continue;
        }
        std::vector<std::byte> gathered;
        for (const Brick* brick : bricks) {
            const std::span<const std::byte> own = from(brick, bit_count(brick->set));
            gathered.insert(gathered.end(), own.begin(), own.end());
        }
        chunk.fields[id] = Buffer<std::byte>::copy_of(backend, gathered);
    }
    const GridData header{
        .placement = grid_.placement(), .mode = grid_.mode(), .background = grid_.background()};
    return {backend, header, std::move(chunk)};
}

}  // namespace voxelize
