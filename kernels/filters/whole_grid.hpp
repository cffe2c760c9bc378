// A grid as filters take and give it.
#pragma once

#include "contour/owned_volume.hpp"
#include "filters/voxel_reader.hpp"
#include "grid/bricks.hpp"
#include "grid/placement.hpp"

namespace voxelize {

/// All of its bricks are in one chunk, in the back end's memory.
struct WholeGrid {
    GridHeader header;
    Chunk chunk;
    bool is_derived = false;  ///< Whether a filter made it.

    [[nodiscard]] GridKind kind() const { return header.kind(); }
    [[nodiscard]] Point dims() const { return to_point(header.placement.dims); }
    [[nodiscard]] Range voxels() const { return {{0, 0, 0}, dims() - 1}; }

    /// A voxel's longest side, and all three as shares of that.
    [[nodiscard]] double unit() const { return longest_side(header.placement.voxel_size); }
    [[nodiscard]] Float3 sides() const {
        return (to_real3(header.placement.voxel_size) / unit()).as<float>();
    }

    /// Of distances, in that unit.
    [[nodiscard]] double band() const { return header.background / unit(); }

    /// How many layers along each axis lie within a length in that unit.
    [[nodiscard]] Point layers_within(double length) const {
        const auto along = [&](float side) {
            return static_cast<i32>(least(length / side + 1e-3, 1e6));
        };
        return {along(sides().x), along(sides().y), along(sides().z)};
    }

    /// The same arrays, for as long as this keeps them.
    [[nodiscard]] WholeGrid view() const { return {header, chunk.view()}; }
};

/// A grid with what it takes to read any of its voxels. The grid must outlive it.
class ReadableGrid {
public:
    ReadableGrid(Backend& backend, const WholeGrid& grid)
        : grid(grid), volume_(backend, grid.header, grid.chunk), bricks_(backend, volume().solid) {}

    [[nodiscard]] const Volume& volume() const { return volume_.view(); }

    [[nodiscard]] GridView view() const {
        const std::vector<u16>& labels = grid.header.label_values;
        return {volume(),
                bricks_.view(),
                volume_.labels(),
                grid.chunk.field<u16>(FieldId::label),
                grid.kind(),
                grid.header.background,
                labels.empty() ? u16{1} : labels.front()};
    }

    const WholeGrid& grid;

private:
    OwnedVolume volume_;
    OwnedBrickIndex bricks_;
};

}  // namespace voxelize
