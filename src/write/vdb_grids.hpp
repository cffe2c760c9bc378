// The grids that a VDB file holds for a result: their names, types and values.
#pragma once

#include <map>
#include <variant>
#include <voxelize/write.hpp>

#include "grid/placement.hpp"
#include "write/sparse.hpp"
#include "write/vdb_tree.hpp"

namespace voxelize::writing {

/// What a grid's numbers stand for. They are NanoVDB's codes.
enum class GridClass : std::uint8_t { none = 0, level_set = 1, fog_volume = 2 };

/// A bool as one byte, which a `std::vector` can hold.
using Flag = std::uint8_t;

template <class T>
struct VdbGrid {
    const Grid* source = nullptr;
    std::string_view name{};
    TreeOf contents = TreeOf::other_channel;
    GridClass grid_class = GridClass::none;
    T background{};
    T full{};  ///< The value throughout a full box, unless that is its label.
    /// Fills the span from an index into the source's arrays on. Without it, all values are `full`.
    std::function<void(std::uint64_t, std::span<T>)> read{};

    /// A level set's tiles, and the voxels `inside` that are not active, hold minus the background.
    [[nodiscard]] bool is_level_set() const { return grid_class == GridClass::level_set; }

    [[nodiscard]] T tile_value(TileLabel tile) const {
        if constexpr (std::is_same_v<T, std::int32_t>) return tile;
        return full;
    }

    [[nodiscard]] BrickMask active_mask(const Leaf& leaf) const {
        if (leaf.brick != nullptr) return leaf.brick->set;
        return is_level_set() ? BrickMask{} : mask_within(leaf.origin, source->dims());
    }

    /// The voxels that are not active and hold `full`, not the background.
    [[nodiscard]] BrickMask interior_mask(const Leaf& leaf) const {
        if (!is_level_set()) return {};
        if (leaf.brick == nullptr) return mask_within(leaf.origin, source->dims());
        BrickMask mask = leaf.brick->inside;
        for (std::size_t x = 0; x < 8; ++x) mask[x] &= ~leaf.brick->set[x];
        return mask;
    }

    /// Fills `out` with the values of the active voxels, in the order of their bits.
    void active_values(const Leaf& leaf, std::span<T> out) const {
        if (leaf.brick != nullptr && read) return read(leaf.brick->first, out);
        std::ranges::fill(out, tile_value(leaf.tile));
    }
};

using AnyVdbGrid =
    std::variant<VdbGrid<float>, VdbGrid<Flag>, VdbGrid<std::int32_t>, VdbGrid<Normal>>;

/// The main grid, then one for each channel. They point into `grid`.
std::vector<AnyVdbGrid> vdb_grids(const Grid& grid, VdbType type);

using VdbMetadata =
    std::map<std::string, std::variant<std::string, std::int32_t, std::int64_t, Index3, double>>;

/// What the file and each of its grids say of the result.
VdbMetadata vdb_metadata(const Grid& grid);

/// The voxel's sides, made equal where they differ by rounding alone, as level set tools demand.
Vec3 vdb_scale(const Grid& grid);

/// From an index to its voxel's centre, with that scale.
Transform vdb_transform(const Grid& grid);

}  // namespace voxelize::writing
