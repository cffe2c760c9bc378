#include "inside/inside.hpp"

#include "inside/open_layer.hpp"
#include "inside/steps.hpp"
#include "inside/touching_steps.hpp"

namespace voxelize {
namespace {

void close_pinholes(const BinnedTile& tile, const Weights& weights, Chunk& solid) {
    Backend& backend = tile.backend;
    const Buffer<u64> pinholes(backend, solid.set.size());
    const Buffer<u64> faced(backend, solid.set.size());
    const Buffer<u32> first_faces(backend, tile.bricks.count * brick_voxels);
    run_step(backend, pinholes.size(),
             FindPinholes{tile.bricks, solid.set.data(), pinholes.data(), faced.data(),
                          first_faces.data()});
    const Contacts& work = tile.spread_work;
    run_step(backend, work.count,
             ClosePinholes{work, weights, pinholes.data(), first_faces.data(), faced.data(), true});
    run_step(
        backend, work.count,
        ClosePinholes{work, weights, faced.data(), first_faces.data(), solid.set.data(), false});
}

}  // namespace

TileNeeds solid_needs(Backend& backend, const Layers& layers) {
    // A crossing counts at the next centre above it.
    TileNeeds needs{.reach = {brick_units / 2 + 1 + half_voxel, 0},
                    .has_floor = true,
                    .bytes_per_brick = sizeof(BrickWords),
                    .scratch_per_brick = brick_voxels * sizeof(u32),
                    .likely_set = brick_voxels / 2};
    for (const Layer& layer : layers.all) {
        if (!layer.is_closed()) needs = needs | open_layer_needs(backend, layer, layers.dims);
    }
    return needs;
}

Chunk solid(const BinnedTile& tile, const Layers& layers, Buffer<u64>* overlaps) {
    Backend& backend = tile.backend;
    const BrickList& bricks = tile.bricks;
    const bool by_parity = layers.rule.is_parity();
    Chunk result{.range = bricks.tile,
                 .set = {backend, bricks.count * brick_words},
                 .runs = {backend, bricks.count}};
    // The first layer overwrites the result, if it is closed.
    bool adds = layers.all.empty() || !layers.all[0].is_closed();
    if (adds) {
        result.set.clear();
        result.runs.clear();
    }
    for (const Layer& layer : layers.all) {
        if (!layer.is_closed()) {
            add_open_layer(tile, layer, result);
            continue;
        }
        const auto steps = Buffer<u32>::zeroed(backend, bricks.count * brick_voxels);
        run_step(backend, tile.spread_work.count,
                 AddCrossings{tile.spread_work, layer.weights, by_parity, steps.data()});
        if (overlaps != nullptr) *overlaps = {backend, result.set.size()};
        const auto sum_up = [&]<bool FindsOverlaps>() {
            run_step(backend, bricks.count * brick_columns,
                     SumCrossings<FindsOverlaps>{bricks,
                                                 by_parity,
                                                 {layer.field.is_signed ? INT32_MIN : 0, 0},
                                                 std::exchange(adds, true),
                                                 steps.data(),
                                                 columns_of(result.set),
                                                 result.runs.data(),
                                                 FindsOverlaps ? columns_of(*overlaps) : nullptr});
        };
        overlaps != nullptr ? sum_up.operator()<true>() : sum_up.operator()<false>();
    }
    if (layers.touching) close_pinholes(tile, *layers.touching, result);
    return result;
}

Chunk solid(const BinnedTile& tile, const Interior& interior) {
    Chunk result = solid(tile, interior.layers);
    if (interior.seal) interior.seal->add_to(tile, result);
    return result;
}

}  // namespace voxelize
