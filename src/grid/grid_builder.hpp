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
    /// The counts are for reserving memory.
    GridBuilder(GridHeader header, u64 bricks, u64 values);

    void add_brick(const Index3& origin, const BrickMask& set, const BrickMask& inside,
                   const BrickFields& own);
    void add_run(const Index3& origin, i32 bricks, u16 label);

    /// Adds a chunk that is in host memory, on all threads.
    void add_chunk(const Chunk& chunk) { add_chunk(chunk, {}); }

    /// The same for one on a GPU. `host` lends the memory that it passes through.
    void download_chunk(const Chunk& chunk, Backend& gpu, Backend& host);

    [[nodiscard]] Grid finish();

private:
    /// Copies all of a field that the chunk lacks.
    using FetchField = std::function<void(FieldId, std::byte* to, u64 bytes)>;

    enum class Content : u8 { empty, plain, mixed };

    void add_chunk(const Chunk& chunk, const FetchField& fetch);
    void add_labelled_inside(const Chunk& chunk);
    [[nodiscard]] Content content_of(const Index3& origin, u64 set, const BrickMask& inside,
                                     const BrickFields& own) const;
    void grow(u64 bricks, u64 values);
    void copy_fields(const BrickFields& own, u64 first, u64 count);
    [[nodiscard]] Box clipped(const Index3& origin, i32 bricks) const;
    [[nodiscard]] bool is_plain(const Index3& origin, u64 set, u64 inside,
                                const BrickFields& own) const;

    GridData grid_;
    std::vector<Field> fields_;
    u64 value_count_ = 0;
    std::unique_ptr<GridBuilder> labelled_inside_;
};

/// The grid of chunks that are in host memory. Each is freed once it has been taken.
Grid assemble(GridHeader header, std::vector<Chunk> chunks);

/// The grid of chunks that are on a GPU. Call it within the back end's `enter`.
Grid download(GridHeader header, const std::vector<Chunk>& chunks, Backend& gpu);

/// The bytes that a chunk takes in a `Grid`.
u64 assembled_bytes(const Chunk& chunk);

}  // namespace voxelize
