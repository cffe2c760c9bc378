// Puts bricks and runs together into a grid, in one form however they were cut into tiles.
#pragma once

#include "core/grid_data.hpp"
#include "engine/tile_result.hpp"

namespace voxelize {

/// The values of one brick's set voxels. Each is null where the grid has none.
struct BrickValues {
    const float* values = nullptr;
    const u32* counts = nullptr;
    const Normal* normals = nullptr;
    const Color* colors = nullptr;
    const u16* labels = nullptr;
};

/// Takes bricks and runs in the order of their keys. It drops empty bricks, and turns those that
/// are full and plain into runs.
class GridBuilder {
public:
    /// `header` has no bricks yet. The counts are for reserving memory.
    GridBuilder(GridData header, u64 bricks, u64 values);

    void add_brick(const Index3& origin, const BrickMask& set, const BrickMask& inside,
                   const BrickValues& own);
    void add_run(const Index3& origin, i32 bricks, u16 label);

    [[nodiscard]] Grid finish() { return Grid(std::make_shared<const GridData>(std::move(grid_))); }

private:
    [[nodiscard]] Box clipped(const Index3& origin, i32 bricks) const;
    [[nodiscard]] bool is_plain(const Index3& origin, u64 set, u64 inside,
                                const BrickValues& own) const;

    GridData grid_;
    u64 value_count_ = 0;
};

/// The grid of tiles that are in host memory. Each is freed once it has been taken.
Grid assemble(GridData header, std::vector<TileResult> tiles);

/// The bytes that a tile takes in a `Grid`.
u64 assembled_bytes(const TileResult& tile);

}  // namespace voxelize
