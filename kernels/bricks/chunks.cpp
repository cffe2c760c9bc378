#include "bricks/chunks.hpp"

#include "bricks/packing_steps.hpp"
#include "runtime/compaction.hpp"

namespace voxelize {

Chunk blank_chunk(const BinnedTile& tile) {
    return {.range = tile.bricks.tile,
            .set = Buffer<u64>::zeroed(tile.backend, tile.bricks.count * brick_words)};
}

Chunk unite(Backend& backend, Chunk solid, Chunk surface) {
    run_step(backend, surface.set.size(), UniteMasks{solid.set.data(), surface.set.data()});
    surface.runs = std::move(solid.runs);
    return surface;
}

void number_voxels(Backend& backend, Chunk& chunk) {
    if (chunk.offsets.size() != 0) return;
    const u64 bricks = chunk.set.size() / brick_words;
    chunk.offsets =
        offsets_from<u32>(backend, bricks, CountBrickVoxels{chunk.set.data(), bricks, nullptr});
    chunk.packed_voxels = chunk.offsets.read(bricks);
}

void pack_values(Backend& backend, const Buffer<float>& scratch, double scale, float limit,
                 const u64* negative, Chunk& chunk) {
    number_voxels(backend, chunk);
    chunk.add_field(backend, FieldId::values);
    run_step(backend, scratch.size() / 8,
             PackValues{chunk.packing(), scratch.data(), reinterpret_cast<const u8*>(negative),
                        scale, limit, chunk.field<float>(FieldId::values)});
}

u64 count_voxels(Backend& backend, const Chunk& chunk, Point dims, bool runs_are_set) {
    return run_for_total(backend, chunk.keys.size(),
                         CountVoxels{chunk.bricks(dims), chunk.set.data(),
                                     runs_are_set ? chunk.runs.data() : nullptr, nullptr});
}

}  // namespace voxelize
