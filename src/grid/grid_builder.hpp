// Puts bricks and runs together into a grid, in one form however they were cut into chunks.
#pragma once

#include "grid/chunk.hpp"
#include "grid/grid_data.hpp"

namespace voxelize {

/// The elements of one brick's set voxels. Each is null where the grid has no such field.
using BrickFields = PerField<const std::byte*>;

/// Takes bricks and runs in the order of their keys. It drops empty bricks, and turns those that
/// are full and plain into runs.
class GridBuilder {
public:
    /// `header` has no bricks yet. The counts are for reserving memory.
    GridBuilder(GridData header, u64 bricks, u64 values);

    void add_brick(const Index3& origin, const BrickMask& set, const BrickMask& inside,
                   const BrickFields& own);
    void add_run(const Index3& origin, i32 bricks, u16 label);

    [[nodiscard]] Grid finish() { return Grid(std::make_shared<GridData>(std::move(grid_))); }

private:
    [[nodiscard]] Box clipped(const Index3& origin, i32 bricks) const;
    [[nodiscard]] bool is_plain(const Index3& origin, u64 set, u64 inside,
                                const BrickFields& own) const;

    GridData grid_;
    std::vector<Field> fields_;
    u64 value_count_ = 0;
};

/// The grid of chunks that are in host memory. Each is freed once it has been taken.
Grid assemble(GridData header, std::vector<Chunk> chunks);

/// The bytes that a chunk takes in a `Grid`.
u64 assembled_bytes(const Chunk& chunk);

}  // namespace voxelize
