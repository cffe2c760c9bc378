#include "filters/footprint.hpp"

#include "bricks/tiles.hpp"
#include "runtime/compaction.hpp"

namespace voxelize {

Boxes varying_boxes(Backend& backend, const ReadableGrid& grid) {
    const Buffer<BrickState> states(backend, grid.grid.chunk.keys.size());
    const bool is_bare = !has_values(grid.grid.kind()) && !grid.grid.header.channels.any();
    run_step(backend, states.size(), FindBrickStates{grid.view(), is_bare, states.data()});
    return list_items(backend, states.size(), VaryingBricks{grid.view(), states.data()});
}

Boxes boxes_of(Backend& backend, const BrickKey* keys, const u64* masks, u64 bricks) {
    return list_items(backend, bricks, MarkedBoxes{keys, masks});
}

Range contents_of(Backend& backend, const WholeGrid& grid) {
    const Chunk& chunk = grid.chunk;
    Accessor held = chunk.accessor(grid.dims());
    if (chunk.inside.size() != 0) held.set = chunk.inside.data();
    return run_for_total(backend, held.count, BoundContents{held, chunk.set.data(), nullptr})
        .range();
}

Buffer<BrickKey> bricks_reached(Backend& backend, Point dims,
                                std::initializer_list<InfluenceOf> sources) {
    const Range all = all_bricks(dims);
    const auto layers = static_cast<i32>(least<u64>(
        max_tile_places / (all.volume() / static_cast<u64>(all.size().x)), all.size().x));
    LargeMapMemory large;
    std::vector<Buffer<BrickKey>> slabs;
    for (Range slab = all; slab.low.x <= all.high.x; slab.low.x += layers) {
        slab.high.x = least(slab.low.x + layers - 1, all.high.x);
        const TileMap map(backend, slab, large);
        for (const auto& [boxes, influence] : sources)
            run_step(backend, boxes.size(), MarkInfluenced{boxes.data(), influence, map.view()});
        TileMap::Counters marked{};
        map.rank(&marked);
        if (marked.bricks != 0) map.list_bricks(slabs.emplace_back(backend, marked.bricks).data());
    }
    return concatenated(backend, std::move(slabs));
}

}  // namespace voxelize
