#include "inside/open_layer.hpp"

#include "inside/closure_steps.hpp"
#include "inside/open_steps.hpp"

namespace voxelize {
namespace {

template <i32 Side>
constexpr u32 max_doubtful = CarryWindings<Side, 2>::per_brick;

template <i32 Side>
constexpr u64 sample_bytes = (BrickSamples<Side>::count + 1 + max_doubtful<Side>)*sizeof(float);

void mark_closures(Backend& backend, const BrickMap& map, const Layer& layer, Point dims) {
    // By the grid and not the tile, so that every tile judges the same cells.
    i32 level = 1;
    while (Range{{0, 0, 0}, all_bricks(dims).high >> level}.volume() > 512) ++level;
    std::vector<Point> top;
    for_each_point({map.tile.low >> level, map.tile.high >> level},
                   [&](Point cell) { top.push_back(cell); });

    Buffer<Point> parents = Buffer<Point>::copy_of(backend, top);
    for (u64 count = 8 * top.size(); level-- > 0 && count > 0;) {
        Buffer<Point> kept(backend, level > 0 ? count : 0);
        const Buffer<Point> clear(backend, count);
        const Buffer<float> samples(backend, count * samples_per_cell);
        const auto lengths = Buffer<u64>::zeroed(backend, 2);
        const CellLevel cells{layer.field,
                              map,
                              level,
                              {kept.data(), kept.size(), lengths.data()},
                              {clear.data(), count, lengths.data() + 1},
                              samples.data()};
        run_step(backend, count, SortCells{cells, parents.data()});
        run_step(backend, 0, SampleCells{cells});
        run_step(backend, 0, PickCells{cells, layer.rim});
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
    const Buffer<u32> doubtful(backend, bricks.count * max_doubtful<Side>);
    const auto lengths = Buffer<u64>::zeroed(backend, 4);
    run_step(backend, 3 * tile.work.count,
             AddLineJumps{tile.work, layer.field_weights, lines.data()});
    run_step(backend, bends.size(), BoundBends{bricks, layer.rim, bends.data()});
    run_step(backend, 9 * bricks.count,
             SumCorners<Side>{bricks, field, wholes, samples.data(), solid.runs.data()});

    const auto carry = [&]<u32 Lines>() {
        using Carry = CarryWindings<Side, Lines>;
        const ListView<u32> list{doubtful.data(), doubtful.size(), lengths.data() + Lines - 1};
        run_step(backend, bricks.count * Carry::per_brick,
                 Carry{field, lines.data(), bends.data(), samples.data(), list});
        run_step(backend, 0, SumDoubtful<Side>{bricks, field, list, samples.data()});
    };
    carry.template operator()<1>();
    carry.template operator()<2>();
    carry.template operator()<3>();
    const Buffer<u64> columns(backend, field.is_strict ? 0 : bricks.count * brick_columns);
    const ListView<u64> cracked{columns.data(), columns.size(), lengths.data() + 3};
    u8* const inside = columns_of(solid.set);
    run_step(
        backend, bricks.count * brick_columns,
        MaskWindings<Side>{bricks, field, lines.data(), samples.data(), wholes, inside, cracked});
    if (!field.is_strict) run_step(backend, 0, SumCracked{bricks, field, wholes, inside, cracked});
}

}  // namespace

TileNeeds open_layer_needs(Backend& backend, const Layer& layer, Point dims) {
    return {.scratch_per_brick = (layer.field.is_strict ? sample_bytes<8> : sample_bytes<4>)+(
                                     layer.field.is_partial ? brick_voxels * sizeof(u32) : 0) +
                                 (lines_per_brick + brick_columns) * sizeof(u64),
            .markers = {[&backend, layer, dims](const BrickMap& map) {
                mark_closures(backend, map, layer, dims);
            }}};
}

void add_open_layer(const BinnedTile& tile, const Layer& layer, Chunk& solid) {
    Backend& backend = tile.backend;
    Buffer<u32> wholes;
    if (layer.field.is_partial) {
        wholes = Buffer<u32>::zeroed(backend, tile.bricks.count * brick_voxels);
        run_step(backend, tile.work.count,
                 AddCrossings{tile.work, layer.weights, false, wholes.data()});
        run_step(backend, tile.bricks.count * brick_columns,
                 SumWholeParts{tile.bricks, wholes.data()});
    }
    layer.field.is_strict ? add_from_samples<8>(tile, layer, wholes.data(), solid)
                          : add_from_samples<4>(tile, layer, wholes.data(), solid);
}

}  // namespace voxelize
