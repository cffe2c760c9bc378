#include "operations/invert.hpp"

#include "operations/invert_steps.hpp"
#include "runtime/run_step.hpp"

namespace voxelize {

TileNeeds inversion_needs(Backend& backend, GridKind kind) {
    TileNeeds needs{.scratch_per_brick =
                        kind == GridKind::fraction ? 2 * sizeof(float) * brick_voxels : 0};
    needs.markers.emplace_back([&backend](const BrickMap& map) {
        run_step(backend, map.tile.volume() / static_cast<u64>(map.tile.size().z), MarkFloor{map});
    });
    return needs;
}

Chunk inverted(Backend& backend, const BrickList& bricks, Chunk chunk, GridKind kind) {
    if (chunk.runs.size() == 0) chunk.runs = Buffer<u16>::zeroed(backend, bricks.count);
    run_step(backend, bricks.count, InvertRuns{bricks, chunk.runs.data()});
    if (kind == GridKind::fraction) {
        const Buffer<float> shares(backend, bricks.count * brick_voxels);
        Buffer<u64> set(backend, chunk.set.size());
        run_step(backend, bricks.count * brick_columns,
                 InvertShares{bricks, chunk.packing(), chunk.field<float>(FieldId::values),
                              shares.data(), columns_of(set)});
        chunk.set = std::move(set);
        chunk.offsets = {};
        pack_values(backend, shares, 1, 1, nullptr, chunk);
        return chunk;
    }
    const Buffer<u64>& mask = is_level_set(kind) ? chunk.inside : chunk.set;
    run_step(backend, mask.size(), InvertMask{bricks, mask.data()});
    if (is_level_set(kind))
        run_step(backend, chunk.packed_voxels, NegateValues{chunk.field<float>(FieldId::values)});
    return chunk;
}

}  // namespace voxelize
