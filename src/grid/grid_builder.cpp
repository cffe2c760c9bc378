#include "grid/grid_builder.hpp"

#include <algorithm>

#include "grid/bricks.hpp"

namespace voxelize {
namespace {

u16 first_label(const BrickFields& own) {
    u16 label = 0;
    if (own[FieldId::label] != nullptr) std::memcpy(&label, own[FieldId::label], sizeof label);
    return label;
}

BrickMask mask_at(const Buffer<u64>& masks, u64 slot) {
    BrickMask mask{};
    if (masks.size() != 0)
        std::copy_n(masks.data() + slot * brick_words, brick_words, mask.begin());
    return mask;
}

}  // namespace

GridBuilder::GridBuilder(GridData header, u64 bricks, u64 values)
    : grid_(std::move(header)), fields_(fields_in(grid_.mode, grid_.channels)) {
    grid_.bricks.reserve(bricks);
    for (const Field& field : fields_) grid_.fields[field.id].reserve(values * field.bytes());
}

Box GridBuilder::clipped(const Index3& origin, i32 bricks) const {
    return {origin, to_index3(lower(to_point(origin) + Point{8, 8, 8 * bricks},
                                    to_point(grid_.placement.dims)))};
}

bool GridBuilder::is_plain(const Index3& origin, u64 set, u64 inside,
                           const BrickFields& own) const {
    if (!row_of(grid_.mode).has_volume) return false;
    const u64 volume = clipped(origin, 1).volume();
    if (is_level_set(grid_.mode)) return set == 0 && inside == volume;
    return set == volume && std::ranges::all_of(fields_, [&](const Field& field) {
               const std::byte* const first = own[field.id];
               const Element plain = field.in_full_box(first_label(own));
               return std::memcmp(first, plain.data(), field.bytes()) == 0 &&
                      std::memcmp(first, first + field.bytes(), (set - 1) * field.bytes()) == 0;
           });
}

void GridBuilder::add_brick(const Index3& origin, const BrickMask& set, const BrickMask& inside,
                            const BrickFields& own) {
    const u64 count = bit_count(set);
    const u64 inside_count = is_level_set(grid_.mode) ? bit_count(inside) : 0;
    if (count + inside_count == 0) return;
    if (is_plain(origin, count, inside_count, own))
        return add_run(origin, 1, count != 0 ? first_label(own) : 0);
    grid_.bricks.push_back({origin, set, inside, value_count_});
    value_count_ += count;
    for (const Field& field : fields_) {
        std::vector<std::byte>& array = grid_.fields[field.id];
        array.insert(array.end(), own[field.id], own[field.id] + count * field.bytes());
    }
}

void GridBuilder::add_run(const Index3& origin, i32 bricks, u16 label) {
    const Box box = clipped(origin, bricks);
    if (!grid_.full_boxes.empty()) {
        FullBox& last = grid_.full_boxes.back();
        if (last.label == label &&
            Index3{last.box.begin[0], last.box.begin[1], last.box.end[2]} == origin) {
            last.box.end = box.end;
            return;
        }
    }
    grid_.full_boxes.push_back({box, label});
}

Grid assemble(GridData header, std::vector<Chunk> chunks) {
    u64 bricks = 0;
    u64 values = 0;
    for (const Chunk& chunk : chunks) {
        bricks += chunk.keys.size();
        values += chunk.packed_voxels;
    }
    const u16 run_label = header.channels.label && !is_level_set(header.mode) ? 1 : 0;
    GridBuilder builder(std::move(header), bricks, values);
    for (Chunk& chunk : chunks) {
        for (u64 slot = 0; slot < chunk.keys.size(); ++slot) {
            const Point origin = brick_of(chunk.keys.data()[slot]) * 8;
            const u64 first = chunk.firsts.size() != 0 ? chunk.firsts.data()[slot] : 0;
            BrickFields own{};
            for (const Field& field : fields) {
                if (chunk.fields[field.id].size() != 0)
                    own[field.id] = chunk.fields[field.id].data() + first * field.bytes();
            }
            builder.add_brick(to_index3(origin), mask_at(chunk.set, slot),
                              mask_at(chunk.inside, slot), own);
            if (chunk.runs.size() != 0 && chunk.runs.data()[slot] != 0) {
                builder.add_run(to_index3(origin + Point{0, 0, 8}), chunk.runs.data()[slot],
                                run_label);
            }
        }
        chunk = {};
    }
    return builder.finish();
}

u64 assembled_bytes(const Chunk& chunk) {
    return chunk.bytes() - chunk.set.bytes() - chunk.inside.bytes() +
           chunk.keys.size() * sizeof(Brick);
}

}  // namespace voxelize
