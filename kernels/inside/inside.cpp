#include "inside/inside.hpp"

#include "bricks/refine.hpp"
#include "inside/fraction_steps.hpp"

namespace voxelize {
namespace {

/// What the caps round to, which is the same for every sample.
Buffer<i32> round_caps(const BinnedTile& tile, const Interior& interior) {
    Backend& backend = tile.backend;
    const CapTree caps = interior.cap_tree.view();
    if (caps.empty()) return {};
    Buffer<i32> rounded(backend, tile.bricks.count * cap_regions);
    run_step(backend, rounded.size(), RoundCaps{tile.bricks, caps, rounded.data()});
    return rounded;
}

Chunk solid_at(const BinnedTile& tile, const Interior& interior, const Buffer<i32>& rounded,
               Point sample) {
    Backend& backend = tile.backend;
    const BrickList& bricks = tile.bricks;
    const u64 columns = bricks.count * brick_columns;
    Chunk result{.range = bricks.tile,
                 .set = {backend, bricks.count * brick_words},
                 .runs = Buffer<u16>::zeroed(backend, bricks.count)};
    const bool is_one_closed_layer = interior.layers.size() == 1 && interior.layers[0].caps.empty();
    if (!is_one_closed_layer) result.set.clear();
    for (const Layer& layer : interior.layers) {
        const auto steps = Buffer<u32>::zeroed(backend, bricks.count * brick_voxels);
        run_step(backend, tile.work.count,
                 AddCrossings{tile.work, layer.weights, interior.by_parity, sample, steps.data()});
        if (layer.caps.empty()) {
            run_step(backend, columns,
                     SumCrossings{bricks, interior.by_parity, !is_one_closed_layer, steps.data(),
                                  columns_of(result.set), result.runs.data()});
            continue;
        }
        run_step(backend, columns, AccumulateCrossings{bricks, steps.data()});
        run_step(backend, steps.size(),
                 SubtractCaps{bricks, layer.caps, sample, steps.data(), rounded.data(),
                              result.set.data(), result.runs.data()});
    }
    return result;
}

}  // namespace

TileNeeds solid_needs(Backend& backend, const Interior& interior) {
    // A crossing counts at the next centre above it.
    TileNeeds needs{.reach = {brick_units / 2 + 1 + half_voxel, 0},
                    .has_floor = true,
                    .bytes_per_brick = sizeof(BrickWords),
                    .scratch_per_brick = brick_voxels * sizeof(u32),
                    .likely_set = brick_voxels / 2};
    const CapTree caps = interior.cap_tree.view();
    if (caps.empty()) return needs;
    // An open mesh's inside may end away from any triangle.
    needs.markers.emplace_back([&backend, caps](const BrickMap& map) {
        mark_by_refining(backend, map, NearHalfWinding{caps});
        run_step(backend, map.tile.volume() / static_cast<u64>(map.tile.size().z),
                 MarkInsideFloor{caps, map});
    });
    return needs;
}

Chunk solid(const BinnedTile& tile, const Interior& interior) {
    return solid_at(tile, interior, round_caps(tile, interior), voxel_centre({0, 0, 0}));
}

TileNeeds coverage_needs(Backend& backend, const Interior& interior) {
    // A triangle's volume counts in the next voxel above it too.
    return solid_needs(backend, interior) |
           TileNeeds{.reach = {brick_units / 2 + 1 + voxel_units, 0},
                     .scratch_per_brick = brick_voxels * (sizeof(float) + sizeof(u64))};
}

Chunk coverage(const BinnedTile& tile, const Interior& interior) {
    Backend& backend = tile.backend;
    const u64 columns = tile.bricks.count * brick_columns;
    Chunk result = blank_chunk(tile);
    result.runs = Buffer<u16>::zeroed(backend, tile.bricks.count);
    auto covered = Buffer<float>::zeroed(backend, tile.bricks.count * brick_voxels);
    if (interior.is_open || interior.by_parity) {
        constexpr i32 last = samples_per_axis - 1;
        constexpr i32 spacing = voxel_units / samples_per_axis;
        const Buffer<i32> rounded = round_caps(tile, interior);
        for_each_point({{0, 0, 0}, {last, last, last}}, [&](Point sample) {
            Chunk inside = solid_at(tile, interior, rounded, sample * spacing + spacing / 2);
            run_step(backend, columns, AddSample{columns_of(inside.set), covered.data()});
            result.runs = std::move(inside.runs);
            backend.meter.report(0);
        });
    } else {
        for (const Layer& layer : interior.layers) {
            const auto steps = Buffer<u64>::zeroed(backend, covered.size());
            run_step(backend, tile.work.count, AddCoverage{tile.work, layer.weights, steps.data()});
            run_step(backend, columns,
                     SumCoverage{tile.bricks, steps.data(), covered.data(), result.runs.data()});
        }
    }
    run_step(backend, columns, MaskCoverage{tile.bricks, covered.data(), columns_of(result.set)});
    pack_values(tile, covered, 1, 1, nullptr, result);
    return result;
}

}  // namespace voxelize
