#include "write/inner_colors.hpp"

#include "grid/grid_builder.hpp"
#include "grid/grid_data.hpp"
#include "write/sparse.hpp"

namespace voxelize::writing {
namespace {

/// A column of bricks as dense arrays, with the occupancy of one more voxel all round.
class Column {
public:
    Column(const Grid& grid, std::int32_t x, std::int32_t y, std::int32_t bottom, std::int32_t top)
        : low_{x, y, bottom}, height_((top - bottom + 7) / 8 * 8) {
        const Box own{low_, {x + 8, y + 8, bottom + height_}};
        const Box around{{x - 1, y - 1, bottom - 1}, {x + 9, y + 9, bottom + height_ + 1}};
        colors_.resize(own.volume());
        set_.resize(around.volume());
        copy_elements(grid, FieldId::color, own, colors_, Order::z_fastest);
        grid.copy_occupancy(around, set_, Order::z_fastest);
    }

    /// `spare` is the last colour met, for a line that has none of its own.
    void fill(Color& spare) {
        for (std::int32_t line = 0; line < 64; ++line) fill_line(line / 8, line % 8, spare);
    }

    void add_to(GridBuilder& builder) const {
        for (std::int32_t z = 0; z < height_; z += 8) {
            BrickMask mask{};
            std::array<Color, brick_voxels> packed{};
            for (unsigned bit = 0, count = 0; bit < brick_voxels; ++bit) {
                const auto [i, j, k] = voxel_of({0, 0, z}, bit);
                if (!is_set(i, j, k)) continue;
                mask[bit / 64] |= u64{1} << bit % 64;
                packed[count++] = colors_[(8 * i + j) * height_ + k];
            }
            BrickFields own{};
            own[FieldId::color] = reinterpret_cast<const std::byte*>(packed.data());
            builder.add_brick({low_[0], low_[1], low_[2] + z}, mask, {}, own);
        }
    }

private:
    [[nodiscard]] bool is_set(std::int32_t x, std::int32_t y, std::int32_t z) const {
        return set_[(10 * (x + 1) + y + 1) * (height_ + 2) + z + 1] != 0;
    }

    [[nodiscard]] bool is_hidden(std::int32_t x, std::int32_t y, std::int32_t z) const {
        return is_set(x - 1, y, z) && is_set(x + 1, y, z) && is_set(x, y - 1, z) &&
               is_set(x, y + 1, z) && is_set(x, y, z - 1) && is_set(x, y, z + 1);
    }

    void fill_line(std::int32_t x, std::int32_t y, Color& spare) {
        Color* const line = &colors_[static_cast<std::size_t>(8 * x + y) * height_];
        std::int32_t below = -1;
        for (std::int32_t above = 0; above <= height_; ++above) {
            const bool is_end = above == height_;
            if (!is_end && (!is_set(x, y, above) || line[above] == white)) continue;
            for (std::int32_t z = below + 1; z < above; ++z) {
                if (!is_set(x, y, z) || !is_hidden(x, y, z)) continue;
                const bool looks_down = below >= 0 && (is_end || z - below <= above - z);
                line[z] = looks_down ? line[below] : is_end ? spare : line[above];
            }
            if (!is_end) spare = line[below = above];
        }
    }

    Index3 low_;
    std::int32_t height_;
    std::vector<Color> colors_;
    std::vector<std::uint8_t> set_;
};

}  // namespace

Grid with_inner_colors(const Grid& grid) {
    if (!grid.channels().color || !GridAccess::data_of(grid).has_volume()) return grid;
    std::vector<Box> columns;
    const auto note = [&](const Box& box) {
        const bool is_new = columns.empty() || columns.back().begin[0] != box.begin[0] ||
                            columns.back().begin[1] != box.begin[1];
        (is_new ? columns.emplace_back(box) : columns.back()).end = box.end;
    };
    for_each_in_order(grid, [&]<class Item>(const Item& item) {
        if constexpr (std::is_same_v<Item, Brick>) {
            note(cube_at(item.origin, 8));
        } else {
            note(item.box);
        }
    });
    GridBuilder builder(GridAccess::data_of(grid), grid.voxel_count() / brick_voxels,
                        grid.voxel_count());
    Color spare = white;
    for (const auto& [begin, end] : columns) {
        Column column(grid, begin[0], begin[1], begin[2], end[2]);
        column.fill(spare);
        column.add_to(builder);
    }
    return builder.finish();
}

}  // namespace voxelize::writing
