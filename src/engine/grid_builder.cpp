#include "engine/grid_builder.hpp"

#include <algorithm>

#include "core/bricks.hpp"
#include "engine/loaded_mesh.hpp"

namespace voxelize {
namespace {

template <class T>
void append(std::vector<T>& to, const T* from, u64 count) {
    if (from != nullptr) to.insert(to.end(), from, from + count);
}

template <class T>
bool are_all(const T* elements, u64 count, const T& value) {
    return elements == nullptr || std::all_of(elements, elements + count,
                                              [&](const T& element) { return element == value; });
}

template <class T, class Stored>
const T* from(const Buffer<Stored>& array, u64 first) {
    return array.size() == 0 ? nullptr : reinterpret_cast<const T*>(array.data()) + first;
}

BrickMask mask_at(const Buffer<u64>& masks, u64 slot) {
    BrickMask mask{};
    if (masks.size() != 0)
        std::copy_n(masks.data() + slot * brick_words, brick_words, mask.begin());
    return mask;
}

}  // namespace

GridBuilder::GridBuilder(GridData header, u64 bricks, u64 values) : grid_(std::move(header)) {
    grid_.bricks.reserve(bricks);
    if (has_values(grid_.mode)) grid_.values.reserve(values);
    if (grid_.channels.count) grid_.counts.reserve(values);
    if (grid_.channels.normal) grid_.normals.reserve(values);
    if (grid_.channels.color) grid_.colors.reserve(values);
    if (grid_.channels.label) grid_.labels.reserve(values);
}

Box GridBuilder::clipped(const Index3& origin, i32 bricks) const {
    return {origin, to_index3(lower(to_point(origin) + Point{8, 8, 8 * bricks},
                                    to_point(grid_.placement.dims)))};
}

bool GridBuilder::is_plain(const Index3& origin, u64 set, u64 inside,
                           const BrickValues& own) const {
    if (is_surface(grid_.mode) || grid_.mode == Mode::udf) return false;
    const u64 volume = clipped(origin, 1).volume();
    if (grid_.mode == Mode::sdf) return set == 0 && inside == volume;
    return set == volume && are_all(own.values, set, 1.0F) && are_all(own.normals, set, Normal{}) &&
           are_all(own.colors, set, white) &&
           (own.labels == nullptr || are_all(own.labels, set, own.labels[0]));
}

void GridBuilder::add_brick(const Index3& origin, const BrickMask& set, const BrickMask& inside,
                            const BrickValues& own) {
    const u64 count = bit_count(set);
    const u64 inside_count = grid_.mode == Mode::sdf ? bit_count(inside) : 0;
    if (count + inside_count == 0) return;
    if (is_plain(origin, count, inside_count, own))
        return add_run(origin, 1, count != 0 && own.labels != nullptr ? own.labels[0] : 0);
    grid_.bricks.push_back({origin, set, inside, value_count_});
    value_count_ += count;
    append(grid_.values, own.values, count);
    append(grid_.counts, own.counts, count);
    append(grid_.normals, own.normals, count);
    append(grid_.colors, own.colors, count);
    append(grid_.labels, own.labels, count);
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

Grid assemble(GridData header, std::vector<TileResult> tiles) {
    u64 bricks = 0;
    u64 values = 0;
    for (const TileResult& tile : tiles) {
        bricks += tile.keys.size();
        if (tile.firsts.size() != 0) values += tile.firsts.data()[tile.keys.size()];
    }
    const u16 run_label = header.channels.label && header.mode != Mode::sdf ? 1 : 0;
    GridBuilder builder(std::move(header), bricks, values);
    for (TileResult& tile : tiles) {
        for (u64 slot = 0; slot < tile.keys.size(); ++slot) {
            const Point origin = brick_of(tile.keys.data()[slot]) * 8;
            const u64 first = tile.firsts.size() != 0 ? tile.firsts.data()[slot] : 0;
            builder.add_brick(to_index3(origin), mask_at(tile.set, slot),
                              mask_at(tile.inside, slot),
                              {from<float>(tile.values, first), from<u32>(tile.counts, first),
                               from<Normal>(tile.normals, first), from<Color>(tile.colors, first),
                               from<u16>(tile.labels, first)});
            if (tile.runs.size() != 0 && tile.runs.data()[slot] != 0) {
                builder.add_run(to_index3(origin + Point{0, 0, 8}), tile.runs.data()[slot],
                                run_label);
            }
        }
        tile = {};
    }
    return builder.finish();
}

u64 assembled_bytes(const TileResult& tile) {
    return tile.bytes() - tile.set.bytes() - tile.inside.bytes() + tile.keys.size() * sizeof(Brick);
}

}  // namespace voxelize
