#include "engine/refine.hpp"
#include "engine/stages.hpp"
#include "steps/fraction.hpp"

namespace voxelize {
namespace {

/// What the caps round to, which is the same for every sample.
Buffer<i32> round_caps(Backend& backend, const Tile& tile, const Interior& interior) {
    const CapTree caps = interior.cap_tree.view();
    if (caps.empty()) return {};
    Buffer<i32> rounded(backend, tile.bricks.count * cap_regions);
    run_step(backend, rounded.size(), RoundCaps{tile.bricks, caps, rounded.data()});
    return rounded;
}

void fill_sample(Backend& backend, const Tile& tile, const Interior& interior,
                 const Buffer<i32>& rounded, Point sample, TileResult& result) {
    const BrickList& bricks = tile.bricks;
    const u64 columns = bricks.count * brick_columns;
    result.inside = {};
    result.inside = Buffer<u64>(backend, bricks.count * brick_words);
    const bool is_one_closed_layer = interior.layers.size() == 1 && interior.layers[0].caps.empty();
    if (!is_one_closed_layer) result.inside.clear();
    for (const Layer& layer : interior.layers) {
        const auto steps = Buffer<u32>::zeroed(backend, bricks.count * brick_voxels);
        run_step(backend, tile.work.count,
                 AddCrossings{tile.work, layer.weights, interior.by_parity, sample, steps.data()});
        if (layer.caps.empty()) {
            run_step(backend, columns,
                     SumCrossings{bricks, interior.by_parity, !is_one_closed_layer, steps.data(),
                                  columns_of(result.inside), result.runs.data()});
            continue;
        }
        run_step(backend, columns, AccumulateCrossings{bricks, steps.data()});
        run_step(backend, steps.size(),
                 SubtractCaps{bricks, layer.caps, sample, steps.data(), rounded.data(),
                              result.inside.data(), result.runs.data()});
    }
}

}  // namespace

void mark_open_interior(Backend& backend, const CapTree& caps, const BrickMap& map) {
    mark_by_refining(backend, map, NearHalfWinding{caps});
    run_step(backend, map.tile.volume() / static_cast<u64>(map.tile.size().z),
             MarkInsideFloor{caps, map});
}

void fill_inside(Backend& backend, const Tile& tile, const Interior& interior, TileResult& result) {
    fill_sample(backend, tile, interior, round_caps(backend, tile, interior),
                voxel_centre({0, 0, 0}), result);
}

Buffer<float> measure_shares(Backend& backend, const Tile& tile, const Interior& interior,
                             TileResult& result) {
    const u64 columns = tile.bricks.count * brick_columns;
    auto shares = Buffer<float>::zeroed(backend, tile.bricks.count * brick_voxels);
    if (interior.is_open || interior.by_parity) {
        constexpr i32 last = samples_per_axis - 1;
        constexpr i32 spacing = voxel_units / samples_per_axis;
        const Buffer<i32> rounded = round_caps(backend, tile, interior);
        for_each_point({{0, 0, 0}, {last, last, last}}, [&](Point sample) {
            fill_sample(backend, tile, interior, rounded, sample * spacing + spacing / 2, result);
            run_step(backend, columns, AddSample{columns_of(result.inside), shares.data()});
            backend.on_wait(0);
        });
        result.inside = {};
    } else {
        for (const Layer& layer : interior.layers) {
            const auto steps = Buffer<u64>::zeroed(backend, shares.size());
            run_step(backend, tile.work.count, AddShares{tile.work, layer.weights, steps.data()});
            run_step(backend, columns,
                     SumShares{tile.bricks, steps.data(), shares.data(), result.runs.data()});
        }
    }
    run_step(backend, columns, MaskShares{tile.bricks, shares.data(), columns_of(result.set)});
    return shares;
}

}  // namespace voxelize
