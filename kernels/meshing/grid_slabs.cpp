#include "meshing/grid_slabs.hpp"

#include <algorithm>

#include "grid/bricks.hpp"

namespace voxelize {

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
    std::array<u16, brick_columns> below{};
    for (const Stack& stack : all) {
        if (stacks_.empty() || !same_column(key_of(stacks_.back().bottom), key_of(stack.bottom)))
            below.fill(grid.label_values().front());
        add_labelled(stack, below);
    }
}

// A level set has labels only in its band. Deeper voxels take the last one below them.
void GridSlabs::add_labelled(Stack stack, std::array<u16, brick_columns>& below) {
    Labels labels{};
    if (stack.brick == nullptr && stack.label != 0) below.fill(stack.label);
    u64 next = stack.brick != nullptr ? stack.brick->first : 0;
    for (u32 bit = 0; bit < brick_voxels; ++bit) {
        if (stack.brick != nullptr && has_bit(stack.brick->set, bit))
            below.at(bit / 8) = grid_.labels()[next++];
        labels.at(bit) = below.at(bit / 8);
    }
    u16 last = 0;
    bool is_mixed = false;
    for_each_bit(inside_of(stack, 0), [&](unsigned bit) {
        if (labels.at(bit) == last) return;
        is_mixed |= last != 0;
        note(last = labels.at(bit), stack);
    });
    stack.label = last;
    if (is_mixed) stack.labels = &mixed_.emplace_back(labels);
    for (const i32 height = is_mixed ? std::exchange(stack.height, 1) : 1,
                   top = stack.bottom.z + height;
         stack.bottom.z < top; ++stack.bottom.z)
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
