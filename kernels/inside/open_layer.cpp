#include "inside/open_layer.hpp"

#include "inside/closure_steps.hpp"
#include "inside/open_steps.hpp"

namespace voxelize {
namespace {

constexpr u32 max_doubtful = CarryWindings<3>::per_brick;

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

}  // namespace

TileNeeds open_layer_needs(Backend& backend, const Layer& layer, Point dims) {
    return {.scratch_per_brick = (brick_voxels + 1) * sizeof(float) +
                                 lines_per_brick * sizeof(u64) + max_doubtful * sizeof(u32),
            .markers = {[&backend, layer, dims](const BrickMap& map) {
                mark_closures(backend, map, layer, dims);
            }}};
}

void add_open_layer(const BinnedTile& tile, const Layer& layer, Chunk& solid) {
    Backend& backend = tile.backend;
    const BrickList& bricks = tile.bricks;
    const WindingField& field = layer.field;
    const auto lines = Buffer<u64>::zeroed(backend, bricks.count * lines_per_brick);
    const Buffer<float> windings(backend, bricks.count * brick_voxels);
    const Buffer<float> bends(backend, field.is_strict ? bricks.count : 0);
    const Buffer<u32> doubtful(backend, bricks.count * max_doubtful);
    const auto lengths = Buffer<u64>::zeroed(backend, 3);
    run_step(backend, 3 * tile.work.count, AddLineJumps{tile.work, layer.weights, lines.data()});
    run_step(backend, bends.size(), BoundBends{bricks, layer.rim, bends.data()});
    run_step(backend, 9 * bricks.count,
             SumCorners{bricks, field, windings.data(), solid.runs.data()});

    const auto carry = [&]<u32 Lines>() {
        const ListView<u32> list{doubtful.data(), doubtful.size(), lengths.data() + Lines - 1};
        run_step(backend, bricks.count * CarryWindings<Lines>::per_brick,
                 CarryWindings<Lines>{field, lines.data(), bends.data(), windings.data(), list});
        run_step(backend, 0, SumDoubtful{bricks, field, list, windings.data()});
    };
    carry.operator()<1>();
    carry.operator()<2>();
    carry.operator()<3>();
    run_step(backend, bricks.count * brick_columns,
             MaskWindings{bricks, field, windings.data(), columns_of(solid.set)});
}

}  // namespace voxelize
