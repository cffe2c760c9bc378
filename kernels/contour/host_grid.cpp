#include "contour/host_grid.hpp"

#include <algorithm>

#include "grid/bricks.hpp"
#include "grid/segmentation.hpp"

namespace voxelize {
namespace {

/// How many bricks from this one up are in one full box, or else 1.
i32 bricks_alike(const Grid& grid, const Index3& origin) {
    const std::span<const FullBox> boxes = grid.full_boxes();
    const auto after = std::ranges::upper_bound(boxes, origin, {},
                                                [](const FullBox& full) { return full.box.begin; });
    if (after == boxes.begin()) return 1;
    const auto& [begin, end] = std::prev(after)->box;
    const bool is_in_column = begin[0] == origin[0] && begin[1] == origin[1];
    return is_in_column ? greatest(1, (end[2] - origin[2] + 7) / 8) : 1;
}

/// Takes a grid's bricks and boxes in order.
class Stacker {
public:
    explicit Stacker(const Grid& grid) : grid_(grid) {
        // A level set has labels of its own only in its band.
        if (grid.label_values().size() > 1)
            labelled_ = is_level_set(grid.kind()) ? segmentation_of(grid) : grid;
    }

    void add(const Brick& brick) {
        add(brick.origin, brick.set, is_level_set(grid_.kind()) ? brick.inside : brick.set, 0);
    }

    void add(const FullBox& full) {
        for (Index3 origin = full.box.begin; origin[2] < full.box.end[2];) {
            i32 height = (full.box.end[2] - origin[2] + 7) / 8;
            if (labelled_) height = least(height, bricks_alike(*labelled_, origin));
            add(origin, {}, mask_within(origin, grid_.dims()), height - 1);
            origin[2] += 8 * height;
        }
    }

    [[nodiscard]] Chunk copied_to(Backend& backend) const {
        return {.range = range_,
                .keys = Buffer<BrickKey>::copy_of(backend, keys_),
                .set = Buffer<u64>::copy_of(backend, set_),
                .inside = Buffer<u64>::copy_of(backend, inside_),
                .runs = Buffer<u16>::copy_of(backend, runs_),
                .run_labels = Buffer<u16>::copy_of(backend, run_labels_),
                .inside_labels = Buffer<u16>::copy_of(backend, labels_)};
    }

private:
    void add(const Index3& origin, const BrickMask& set, const BrickMask& inside, i32 run) {
        const Point brick = to_point(origin) >> 3;
        range_ = {lower(range_.low, brick), upper(range_.high, brick + Point{0, 0, run})};
        keys_.push_back(key_of(brick));
        runs_.push_back(static_cast<u16>(run));
        set_.insert(set_.end(), set.begin(), set.end());
        inside_.insert(inside_.end(), inside.begin(), inside.end());
        if (!labelled_) return;
        std::array<u16, brick_voxels> own{};
        copy_elements(*labelled_, FieldId::label, {origin, to_index3(brick * 8 + 8)}, own,
                      Order::z_fastest);
        for_each_bit(inside, [&](unsigned bit) { labels_.push_back(own[bit]); });
        run_labels_.push_back(own[0]);
    }

    const Grid& grid_;
    std::optional<Grid> labelled_;
    Range range_{{INT32_MAX, INT32_MAX, INT32_MAX}, {0, 0, 0}};
    std::vector<BrickKey> keys_;
    std::vector<u64> set_, inside_;
    std::vector<u16> runs_, run_labels_, labels_;
};

}  // namespace

Chunk chunk_of(Backend& backend, const Grid& grid) {
    Stacker stacker(grid);
    for_each_in_order(grid, [&](const auto& item) { stacker.add(item); });
    const OutsideBudget outside(backend);
    Chunk chunk = stacker.copied_to(backend);
    for (const Field& field : fields)
        chunk.fields[field.id] = Buffer<std::byte>::view_of(backend, grid.field_bytes(field.name));
    return chunk;
}

}  // namespace voxelize
