#include "grid/segmentation.hpp"

#include "grid/bricks.hpp"
#include "grid/grid_builder.hpp"
#include "grid/grid_data.hpp"

namespace voxelize {
namespace {

using Labels = std::array<u16, brick_voxels>;

BrickMask inside_of(const Grid& grid, const Brick& brick) {
    if (is_level_set(grid.kind())) return brick.inside;
    BrickMask inside{};
    const float* share = values_in(grid).data() + brick.first;
    for_each_bit(brick.set, [&](unsigned bit) {
        if (*share++ >= 0.5F) inside[bit / 64] |= u64{1} << bit % 64;
    });
    return inside;
}

/// Takes a grid's bricks and boxes in order, and keeps what is inside.
class Segmenter {
public:
    Segmenter(const Grid& grid, GridHeader header)
        : grid_(grid),
          has_labels_(grid.channels().label),
          builder_(std::move(header), grid.bricks().size(), 0) {
        if (has_labels_) below_.fill(grid.label_values().front());
    }

    void add(const Brick& brick) { add(brick, inside_of(grid_, brick)); }

    void add(const FullBox& full) {
        if (has_labels_ && full.label != 0) below_.fill(full.label);
        Index3 origin = full.box.begin;
        if (std::ranges::count(below_, below_[0]) == brick_columns)
            return builder_.add_run(origin, (full.box.end[2] - origin[2] + 7) / 8, below_[0]);
        for (; origin[2] < full.box.end[2]; origin[2] += 8)
            add({origin}, mask_within(origin, grid_.dims()));
    }

    Grid finish() { return builder_.finish(); }

private:
    /// A voxel past the band takes the last label below it.
    void add(const Brick& brick, const BrickMask& inside) {
        Labels packed{};
        u64 next = brick.first;
        for (u32 bit = 0, count = 0; has_labels_ && bit < brick_voxels; ++bit) {
            if (has_bit(brick.set, bit)) below_[bit / 8] = labels_in(grid_)[next++];
            if (has_bit(inside, bit)) packed[count++] = below_[bit / 8];
        }
        BrickFields own{};
        own[FieldId::label] = reinterpret_cast<const std::byte*>(packed.data());
        builder_.add_brick(brick.origin, inside, {}, own);
    }

    const Grid& grid_;
    bool has_labels_;
    GridBuilder builder_;
    std::array<u16, brick_columns> below_{};
};

}  // namespace

Grid segmentation_of(const Grid& grid) {
    if (!has_values(grid.kind()) || !GridAccess::data_of(grid).has_volume()) return grid;
    const GridData& data = GridAccess::data_of(grid);
    GridHeader header = static_cast<const GridHeader&>(data);
    header.mode = Mode::solid;
    header.channels = {.label = header.channels.label};
    header.background = 0;
    Grid solid(nullptr);
    if (const auto& known = data.labelled_inside) {
        solid = Grid(std::make_shared<GridData>(
            GridData{std::move(header), known->bricks, known->full_boxes, known->fields}));
    } else {
        Segmenter segmenter(grid, std::move(header));
        for_each_in_order(grid, [&](const auto& item) { segmenter.add(item); });
        solid = segmenter.finish();
    }
    GridAccess::data_of_fresh(solid).voxel_count = count_set_voxels(solid);
    return solid;
}

}  // namespace voxelize
