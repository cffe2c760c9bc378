#include "write/vdb_tree.hpp"

#include <map>

#include "grid/grid_data.hpp"
#include "write/sparse.hpp"

namespace voxelize::writing {
namespace {

constexpr std::int32_t lower_side = LowerNode::side;

bool is_full(const BrickMask& mask) {
    return std::ranges::all_of(mask, [](std::uint64_t word) { return ~word == 0; });
}

template <class T>
bool all_equal(std::span<const T> values, T value) {
    return std::ranges::all_of(values, [value](T other) { return other == value; });
}

/// Builds the lower nodes of one slab of 128 voxels along x, a column of nodes at a time.
class SlabBuilder {
public:
    SlabBuilder(const Grid& grid, TreeOf contents, std::int32_t x)
        : grid_(grid), contents_(contents), x_(x), column_(divide_up(grid.dims()[2], lower_side)) {}

    std::vector<LowerNode> build() {
        std::map<std::int32_t, Rows> rows_by_y;
        // In a level set the full boxes are not active, so they have no channels.
        const bool with_boxes = contents_ == TreeOf::main_values || !is_level_set(grid_.kind());
        split_by_y(grid_.bricks(), rows_by_y, &Rows::bricks);
        if (with_boxes) split_by_y(grid_.full_boxes(), rows_by_y, &Rows::boxes);

        std::vector<LowerNode> nodes;
        for (const auto& [y, rows] : rows_by_y) {
            for (const auto row : rows.bricks) {
                for (const Brick& brick : row) add(brick);
            }
            for (const auto row : rows.boxes) {
                for (const FullBox& full : row) add(full);
            }
            for (std::size_t z = 0; z < column_.size(); ++z) {
                LowerNode& node = column_[z];
                if (node.runs.empty() && node.leaves.empty()) continue;
                nodes.push_back(finished(node, {x_, y, static_cast<std::int32_t>(z) * lower_side}));
                node.runs.clear();
                node.leaves.clear();
            }
        }
        return nodes;
    }

private:
    /// What one column of nodes holds, in each of its layers of bricks.
    struct Rows {
        std::vector<std::span<const Brick>> bricks;
        std::vector<std::span<const FullBox>> boxes;
    };

    template <class Item>
    void split_by_y(std::span<const Item> items, std::map<std::int32_t, Rows>& rows_by_y,
                    std::vector<std::span<const Item>> Rows::*list) const {
        items = sorted_between(items, {x_, 0, 0}, {x_ + lower_side, 0, 0});
        while (!items.empty()) {
            const Index3& first = origin_of(items.front());
            const std::int32_t y = first[1] & -lower_side;
            const auto row = sorted_between(items, first, {first[0], y + lower_side, 0});
            (rows_by_y[y].*list).push_back(row);
            items = items.subspan(row.size());
        }
    }

    [[nodiscard]] std::optional<TileLabel> as_tile(const Brick& brick) const {
        const bool is_main = contents_ == TreeOf::main_values;
        if (is_main && is_distance(grid_.kind())) {
            return is_empty(brick.set) && is_full(brick.inside) ? TileLabel{}
                                                                : std::optional<TileLabel>{};
        }
        if (contents_ == TreeOf::other_channel || !is_full(brick.set)) return std::nullopt;
        if (is_main) {
            const bool whole = !has_values(grid_.kind()) ||
                               all_equal(values_in(grid_).subspan(brick.first, 512), 1.F);
            return whole ? TileLabel{} : std::optional<TileLabel>{};
        }
        const auto labels = labels_in(grid_).subspan(brick.first, 512);
        return all_equal(labels, labels[0]) ? labels[0] : std::optional<TileLabel>{};
    }

    LowerNode& node_at(const Index3& voxel) { return column_[voxel[2] / lower_side]; }

    void add_run(const Index3& origin, std::int32_t bricks, TileLabel tile) {
        const auto slot = static_cast<std::uint16_t>(LowerNode::slot_of(origin));
        const auto count = static_cast<std::uint16_t>(bricks);
        auto& runs = node_at(origin).runs;
        if (!runs.empty() && runs.back().tile == tile &&
            runs.back().slot + runs.back().count == slot) {
            runs.back().count += count;
        } else {
            runs.push_back({slot, count, tile});
        }
    }

    void add(const Brick& brick) {
        if (is_empty(brick.set) && (contents_ != TreeOf::main_values || is_empty(brick.inside)))
            return;
        if (const auto tile = as_tile(brick)) return add_run(brick.origin, 1, *tile);
        node_at(brick.origin).leaves.push_back({brick.origin, 0, &brick});
    }

    void add(const FullBox& full) {
        const TileLabel tile = contents_ == TreeOf::labels ? full.label : TileLabel{};
        const Index3& end = full.box.end;
        Index3 at = full.box.begin;
        const std::int32_t tiles_end = (end[0] | end[1]) % 8 == 0 ? end[2] & ~7 : at[2];
        while (at[2] < tiles_end) {
            const std::int32_t run_end = std::min(tiles_end, (at[2] & -lower_side) + lower_side);
            add_run(at, (run_end - at[2]) / 8, tile);
            at[2] = run_end;
        }
        for (; at[2] < end[2]; at[2] += 8) node_at(at).leaves.push_back({at, tile, nullptr});
    }

    static LowerNode finished(LowerNode& node, const Index3& origin) {
        std::size_t like_the_first = 0;
        for (const TileRun& run : node.runs) {
            if (run.tile == node.runs.front().tile) like_the_first += run.count;
        }
        if (like_the_first == LowerNode::slots) return {origin, node.runs.front().tile};
        std::ranges::sort(node.runs, {}, &TileRun::slot);
        if (!std::ranges::is_sorted(node.leaves, {}, &Leaf::origin)) {
            std::ranges::sort(node.leaves, {}, &Leaf::origin);
        }
        return {origin, std::nullopt, node.runs, node.leaves};
    }

    const Grid& grid_;
    TreeOf contents_;
    std::int32_t x_;
    std::vector<LowerNode> column_;
};

void merge_if_uniform(UpperNode& node) {
    const std::optional<TileLabel> first = node.children.front().tile;
    const auto alike = std::ranges::count(node.children, first, &LowerNode::tile);
    if (!first || alike != UpperNode::slots) return;
    node.tile = first;
    node.children = {};
}

}  // namespace

VdbTree build_tree(const Grid& grid, TreeOf contents, const Meter& meter) {
    std::map<Index3, UpperNode> uppers;
    make_in_order(
        divide_up(grid.dims()[0], lower_side), PieceSize::large, meter,
        [&](std::size_t slab) {
            return SlabBuilder(grid, contents, static_cast<std::int32_t>(slab) * lower_side)
                .build();
        },
        [&](std::vector<LowerNode> nodes) {
            for (LowerNode& node : nodes) {
                Index3 origin = node.origin;
                for (std::int32_t& coordinate : origin) coordinate &= -UpperNode::side;
                uppers[origin].children.push_back(std::move(node));
            }
        });

    VdbTree tree;
    for (auto& [origin, node] : uppers) {
        node.origin = origin;
        merge_if_uniform(node);
        tree.root.push_back(std::move(node));
    }
    for (const UpperNode& upper : tree.root) {
        if (!upper.tile) tree.uppers.push_back(&upper);
        for (const LowerNode& lower : upper.children) {
            if (!lower.tile) tree.lowers.push_back(&lower);
            tree.leaf_count += lower.leaves.size();
        }
    }
    return tree;
}

}  // namespace voxelize::writing
