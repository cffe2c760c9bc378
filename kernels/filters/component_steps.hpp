// Face-connected components of a grid's voxels, by the union-find of the flood fill.
#pragma once

#include "enclosure/flood_fill.hpp"
#include "filters/voxel_reader.hpp"

namespace voxelize {

/// The solid's pieces, or the spaces between them.
struct ComponentSide {
    GridView grid;
    bool is_solid;

    /// A piece of a fraction takes every voxel that has a share.
    [[nodiscard]] VX_HOST_DEVICE bool has(VoxelReader& reader, Point voxel) const {
        if (is_solid && grid.kind == GridKind::fraction) return reader.value(voxel) > 0;
        return reader.is_inside(voxel) == is_solid;
    }

    [[nodiscard]] VX_HOST_DEVICE bool has_gap(const BrickList& bricks, u64 slot) const {
        VoxelReader reader(grid);
        return bricks.gap(slot) > 0 && has(reader, (bricks.brick(slot) + Point{0, 0, 1}) * 8);
    }
};

/// Over the columns of bricks: the voxels of the other side.
struct FindWalls {
    ComponentSide side;
    BrickList bricks;
    u8* walls;

    VX_HOST_DEVICE void operator()(u64 column) const {
        VoxelReader reader(side.grid);
        const Point bottom = bricks.column_bottom(column);
        u32 bits = 0;
        for (i32 z = 0; z < 8; ++z) bits |= side.has(reader, bottom + Point{0, 0, z}) ? 0 : 1U << z;
        walls[column] = static_cast<u8>(bits);
    }
};

/// Over bricks.
struct SizeComponents {
    ComponentSide side;
    Spaces spaces;
    u64* sizes;  ///< By root.

    VX_HOST_DEVICE void operator()(u64 slot) const {
        const BrickList& bricks = spaces.bricks;
        const auto add = [&](u32 node, u64 voxels) {
            const u32 root = spaces.sets.root_of(node);
            if (root != Spaces::outside) atomic_add(&sizes[root], voxels);
        };
        spaces.for_each_component_of(slot, [&](u32 node, const BrickBits& component) {
            add(node, bits_as<BrickWords>(component).count());
        });
        if (side.has_gap(bricks, slot))
            add(spaces.gap(slot),
                run_above(bricks.brick(slot), bricks.gap(slot), bricks.dims).volume());
    }
};

struct ComponentSize {
    u64 voxels;
    u32 root;
};

struct SizedComponents {
    using Item = ComponentSize;

    const u64* sizes;

    template <class Visit>
    VX_HOST_DEVICE void for_each(u64 node, Visit visit) const {
        if (sizes[node] != 0) visit(ComponentSize{sizes[node], static_cast<u32>(node)});
    }
};

/// Over the chosen components, which are numbered from 1.
struct NumberComponents {
    const ComponentSize* chosen;
    u32* numbers;  ///< By root.

    VX_HOST_DEVICE void operator()(u64 index) const {
        numbers[chosen[index].root] = static_cast<u32>(index + 1);
    }
};

/// Over bricks, twice if there are labels: first for the masks, and then with their `offsets`.
struct DrawComponents {
    Spaces spaces;
    const u32* numbers;
    u64* set;
    u16* runs;
    const u32* offsets;
    u16* labels;
    u16* run_labels;

    VX_HOST_DEVICE void operator()(u64 slot) const {
        const auto number_of = [&](u32 node) { return numbers[spaces.sets.root_of(node)]; };
        u64* const own = set + slot * brick_words;
        spaces.for_each_component_of(slot, [&](u32 node, const BrickBits& component) {
            const u32 number = number_of(node);
            for (u32 x = 0; x < brick_words && number != 0; ++x) {
                if (labels == nullptr) own[x] |= component.words[x];
                for (u64 left = labels != nullptr ? component.words[x] : 0; left != 0;
                     left &= left - 1)
                    labels[offsets[slot] + rank_in_brick(own, 64 * x + lowest_bit(left))] =
                        static_cast<u16>(number);
            }
        });
        const u32 above = number_of(spaces.gap(slot));
        runs[slot] = static_cast<u16>(above != 0 ? spaces.bricks.gap(slot) : 0);
        if (labels != nullptr) run_labels[slot] = static_cast<u16>(above);
    }
};

}  // namespace voxelize
