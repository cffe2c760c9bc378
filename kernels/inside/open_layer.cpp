#include "inside/open_layer.hpp"

#include "inside/closure_steps.hpp"
#include "inside/open_steps.hpp"
#include "runtime/persistent_threads.hpp"

namespace voxelize {
namespace {

/// Each sum marks what it leaves in doubt for the next, so that no thread waits for another's.
constexpr std::array strict_tolerances{1.0F, 0.02F, 0.0001F};
/// It finds a half to within a voxel.
constexpr std::array usual_tolerances{0.08F};

/// With a bound on bends, and the marks and ranks of two lists.
template <i32 Side>
constexpr u64 sample_bytes = (BrickSamples<Side>::count + 1) * sizeof(float) +
                             4 * sizeof(BrickWords);

/// So many sums can neither give up nor take long if the field is small, wherever their points lie.
Workload sums_of(const WindingField& field, u64 most) {
    const u64 leaves = field.bvh.count;
    return {.is_short = !field.is_strict && 2 * leaves <= WindingField::usual_effort &&
                        most * leaves <= u64{1} << 32};
}

template <i32 Side>
void settle(const BinnedTile& tile, const WindingField& field, Marks doubtful,
            const Buffer<float>& samples) {
    const auto tolerances = field.is_strict ? std::span<const float>(strict_tolerances)
                                            : std::span<const float>(usual_tolerances);
    for (const float tolerance : tolerances) {
        Marks next = tolerance != tolerances.back() ? Marks(tile.backend, samples.size()) : Marks();
        run_persistent(tile.backend, 0,
                       SumDoubtful<Side>{tile.bricks, field, Tolerance::of(tolerance),
                                         doubtful.in_order(), samples.data(), next.data()},
                       sums_of(field, samples.size()));
        doubtful = std::move(next);
    }
}

void mark_closures(Backend& backend, const BrickMap& map, const Layer& layer, Point dims) {
    // By the grid and not the tile, so that every tile judges the same cells.
    i32 level = 1;
    while (Range{{0, 0, 0}, all_bricks(dims).high >> level}.volume() > 512) ++level;
    const Range top{map.tile.low >> level, map.tile.high >> level};
    Buffer<Point> parents;
    for (u64 count = 8 * top.volume(); level-- > 0 && count > 0;) {
        Buffer<Point> kept(backend, level > 0 ? count : 0);
        const Buffer<Point> clear(backend, count);
        const Buffer<CellSample> samples(backend, count * samples_per_cell);
        const auto lengths = Buffer<u64>::zeroed(backend, 2);
        const CellLevel cells{layer.field,
                              map,
                              level,
                              {kept.data(), kept.size(), lengths.data()},
                              {clear.data(), count, lengths.data() + 1},
                              samples.data()};
        run_persistent(backend, count, SortCells{cells, top, parents.data()});
        run_persistent(backend, 0, SampleCells{cells}, sums_of(layer.field, samples.size()));
        run_step(backend, 0, PickCells{cells, layer.boundary_edges});
        count = level > 0 ? 8 * lengths.read() : 0;
        parents = std::move(kept);
    }
}

template <i32 Side>
void add_from_samples(const BinnedTile& tile, const Layer& layer, const u32* wholes, Chunk& solid) {
    Backend& backend = tile.backend;
    const BrickList& bricks = tile.bricks;
    const WindingField& field = layer.field;
    const auto lines = Buffer<u64>::zeroed(backend, bricks.count * lines_per_brick);
    const Buffer<float> samples(backend, bricks.count * BrickSamples<Side>::count);
    const Buffer<float> bends(backend, field.is_strict ? bricks.count : 0);
    run_step(backend, 3 * tile.spread_work.count,
             AddLineJumps{tile.spread_work, layer.field_weights, lines.data()});
    run_step(backend, bends.size(), BoundBends{bricks, layer.boundary_edges, bends.data()});
    Marks corners(backend, samples.size());
    run_persistent(
        backend, 9 * bricks.count,
        SumCorners<Side>{bricks, field, wholes, samples.data(), solid.runs.data(), corners.data()},
        sums_of(field, 9 * bricks.count));
    settle<Side>(tile, field, std::move(corners), samples);

    const auto carry = [&]<u32 Lines>() {
        using Carry = CarryWindings<Side, Lines>;
        Marks doubtful(backend, samples.size());
        run_step(backend, bricks.count * Carry::per_brick,
                 Carry{field, lines.data(), bends.data(), samples.data(), doubtful.data()});
        settle<Side>(tile, field, std::move(doubtful), samples);
    };
    carry.template operator()<1>();
    carry.template operator()<2>();
    carry.template operator()<3>();
    Marks cracked = Side == 8 ? Marks() : Marks(backend, bricks.count * brick_voxels);
    run_step(backend, bricks.count * brick_columns,
             MaskWindings<Side>{bricks, field, lines.data(), samples.data(), wholes,
                                columns_of(solid.set), reinterpret_cast<u8*>(cracked.data())});
    if (Side == 8) return;
    run_persistent(backend, 0,
                   SumCracked{bricks, field, wholes, solid.set.data(), cracked.in_order()},
                   sums_of(field, bricks.count * brick_voxels));
}

}  // namespace

TileNeeds open_layer_needs(Backend& backend, const Layer& layer, Point dims) {
    return {.scratch_per_brick = (layer.is_fine ? sample_bytes<8> : sample_bytes<4>)+(
                                     layer.field.is_partial ? brick_voxels * sizeof(u32) : 0) +
                                 lines_per_brick * sizeof(u64),
            .markers = {[&backend, layer, dims](const BrickMap& map) {
                mark_closures(backend, map, layer, dims);
            }}};
}

void add_open_layer(const BinnedTile& tile, const Layer& layer, Chunk& solid) {
    Backend& backend = tile.backend;
    Buffer<u32> wholes;
    if (layer.field.is_partial) {
        wholes = Buffer<u32>::zeroed(backend, tile.bricks.count * brick_voxels);
        run_step(backend, tile.spread_work.count,
                 AddCrossings{tile.spread_work, layer.weights, false, wholes.data()});
        run_step(backend, tile.bricks.count * brick_columns,
                 SumWholeParts{tile.bricks, wholes.data()});
    }
    layer.is_fine ? add_from_samples<8>(tile, layer, wholes.data(), solid)
                  : add_from_samples<4>(tile, layer, wholes.data(), solid);
}

}  // namespace voxelize
