#include "bricks/chunks.hpp"

#include "bricks/packing_steps.hpp"
#include "runtime/run_step.hpp"

namespace voxelize {

Chunk blank_chunk(const BinnedTile& tile) {
    return {.range = tile.bricks.tile,
            .set = Buffer<u64>::zeroed(tile.backend, tile.bricks.count * brick_words)};
}

Chunk unite(const BinnedTile& tile, Chunk solid, Chunk surface) {
    run_step(tile.backend, surface.set.size(), UniteMasks{solid.set.data(), surface.set.data()});
    surface.runs = std::move(solid.runs);
    return surface;
}

void number_voxels(const BinnedTile& tile, Chunk& chunk) {
    if (chunk.offsets.size() != 0) return;
    const u64 bricks = tile.bricks.count;
    const Buffer<u32> counts(tile.backend, bricks + 1);
    chunk.offsets = Buffer<u32>(tile.backend, bricks + 1);
    run_step(tile.backend, bricks + 1, CountBrickVoxels{chunk.set.data(), bricks, counts.data()});
    tile.backend.scan(counts.data(), chunk.offsets.data(), static_cast<u32>(bricks + 1));
    chunk.packed_voxels = chunk.offsets.read(bricks);
}

void pack_values(const BinnedTile& tile, const Buffer<float>& scratch, double scale, float limit,
                 const u64* negative, Chunk& chunk) {
    number_voxels(tile, chunk);
    chunk.add_field(tile.backend, FieldId::values);
    run_step(tile.backend, scratch.size() / 8,
             PackValues{chunk.packing(), scratch.data(), reinterpret_cast<const u8*>(negative),
                        scale, limit, chunk.field<float>(FieldId::values)});
}

u64 count_voxels(Backend& backend, const Chunk& chunk, Point dims, bool runs_are_set) {
    return run_for_total(backend, chunk.keys.size(),
                         CountVoxels{chunk.bricks(dims), chunk.set.data(),
                                     runs_are_set ? chunk.runs.data() : nullptr, nullptr});
}

}  // namespace voxelize
