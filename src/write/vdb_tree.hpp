// The shape of a VDB tree over a grid, without its values. OpenVDB and NanoVDB files share it.
#pragma once

#include <optional>
#include <voxelize/grid.hpp>

#include "write/pieces.hpp"

namespace voxelize::writing {

/// What must be the same throughout a region for it to be one tile.
enum class TreeOf : std::uint8_t { main_values, labels, other_channel };

/// A tile's label. It is 0 except in a tree of labels.
using TileLabel = std::uint16_t;

struct Leaf {
    Index3 origin{};
    TileLabel tile = 0;
    const Brick* brick = nullptr;  ///< Null for the part of a full box that the grid's edge cuts.
};

/// Neighbouring tiles of 8x8x8 voxels.
struct TileRun {
    std::uint16_t slot = 0;
    std::uint16_t count = 0;
    TileLabel tile = 0;
};

/// A node of 16x16x16 leaves, or the tile that takes its place.
struct LowerNode {
    static constexpr std::int32_t side = 128;
    static constexpr std::size_t slots = 4096;

    Index3 origin{};
    std::optional<TileLabel> tile{};
    std::vector<TileRun> runs{};
    std::vector<Leaf> leaves{};  ///< In the order of their slots.

    static constexpr std::size_t slot_of(const Index3& voxel) {
        return (voxel[0] >> 3 & 15) << 8 | (voxel[1] >> 3 & 15) << 4 | (voxel[2] >> 3 & 15);
    }

    [[nodiscard]] Index3 origin_of(std::size_t slot) const {
        const auto n = static_cast<std::int32_t>(slot);
        return {origin[0] + 8 * (n >> 8), origin[1] + 8 * (n >> 4 & 15), origin[2] + 8 * (n & 15)};
    }
};

/// A node of 32x32x32 lower nodes, or the tile that takes its place.
struct UpperNode {
    static constexpr std::int32_t side = 4096;
    static constexpr std::size_t slots = 32768;

    Index3 origin{};
    std::optional<TileLabel> tile{};
    std::vector<LowerNode> children{};  ///< In the order of their slots.

    static constexpr std::size_t slot_of(const Index3& voxel) {
        return (voxel[0] >> 7 & 31) << 10 | (voxel[1] >> 7 & 31) << 5 | (voxel[2] >> 7 & 31);
    }
};

/// One bit for each slot of a node.
template <class Node>
struct SlotMask {
    std::array<std::uint64_t, Node::slots / 64> words{};

    void set(std::size_t slot) { words[slot / 64] |= std::uint64_t{1} << slot % 64; }
};

struct VdbTree {
    std::vector<UpperNode> root{};  ///< Sorted by x, then y, then z.

    // The nodes that are not tiles, in the order of a walk from the root.
    std::vector<const UpperNode*> uppers{};
    std::vector<const LowerNode*> lowers{};
    std::uint64_t leaf_count = 0;
};

/// Full regions become the largest tiles that fit. The tree points into `grid`.
VdbTree build_tree(const Grid& grid, TreeOf contents, const Meter& meter);

/// Each visits the slot and the label of a node's tiles.
template <class Visit>
void for_each_tile(const LowerNode& node, Visit visit) {
    for (const TileRun& run : node.runs) {
        for (std::size_t i = 0; i < run.count; ++i) visit(run.slot + i, run.tile);
    }
}

template <class Visit>
void for_each_tile(const UpperNode& node, Visit visit) {
    for (const LowerNode& child : node.children) {
        if (child.tile) visit(UpperNode::slot_of(child.origin), *child.tile);
    }
}

/// A node's bricks lie far apart in memory, so each is asked for before its turn.
template <class Visit>
void for_each_leaf(const LowerNode& node, Visit visit) {
    constexpr std::size_t lead = 12;
    for (std::size_t i = 0; i < node.leaves.size() + lead; ++i) {
        if (i < node.leaves.size() && node.leaves[i].brick != nullptr) {
            __builtin_prefetch(&node.leaves[i].brick->set.front());
            __builtin_prefetch(&node.leaves[i].brick->set.back());
        }
        if (i >= lead) visit(node.leaves[i - lead]);
    }
}

/// Each visits the slot of a node's children.
template <class Visit>
void for_each_child(const LowerNode& node, Visit visit) {
    for (const Leaf& leaf : node.leaves) visit(LowerNode::slot_of(leaf.origin));
}

template <class Visit>
void for_each_child(const UpperNode& node, Visit visit) {
    for (const LowerNode& child : node.children) {
        if (!child.tile) visit(UpperNode::slot_of(child.origin));
    }
}

}  // namespace voxelize::writing
