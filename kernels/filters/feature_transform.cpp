#include "filters/feature_transform.hpp"

#include "bricks/chunks.hpp"
#include "contour/dual_contouring.hpp"
#include "platform/host_memory.hpp"
#include "runtime/persistent_threads.hpp"

namespace voxelize {

SeedSet contour_seeds(Backend& backend, const ReadableGrid& grid, const Boxes& boxes, Point margin,
                      bool sharpens) {
    const SurfaceCells cells(
        backend, grid.volume(),
        bricks_reached(backend, grid.grid.dims() + 1, {{boxes, {margin + 1}}}));
    const MeshCounts counts = cells.count().all;
    if (greatest(counts.vertices, 6 * counts.quads) >= UINT32_MAX)
        throw OutOfMemory{48 * counts.quads};
    const Buffer<MeshVertex> vertices(backend, counts.vertices);
    const Buffer<CellLoop> loops = cells.place(true, sharpens, vertices, nullptr);
    SeedSet found{{backend, vertices.size()},
                  {backend, vertices.size()},
                  boxes_of(backend, cells.view().keys, cells.numbers().mixed, cells.brick_count())};
    run_step(backend, vertices.size(),
             SeedsOfVertices{cells.view(), loops.data(), vertices.data(), found.seeds.data(),
                             found.cells.data()});
    if (!sharpens) return found;
    found.triangles = {backend, 2 * counts.quads};
    found.heads = Buffer<u32>::zeroed(backend, counts.vertices);
    found.links = {backend, 6 * counts.quads};
    const SomeCells some{
        {cells.view().keys, nullptr, nullptr, cells.brick_count(), {{0, 0, 0}, grid.grid.dims()}}};
    run_step(backend, counts.vertices,
             MakeQuads<SomeCells>{cells.view(),
                                  some,
                                  cells.numbers(),
                                  loops.data(),
                                  vertices.data(),
                                  {0, 0},
                                  0,
                                  false,
                                  found.triangles.data(),
                                  nullptr});
    run_step(backend, found.links.size(), ChainRoughCorners{vertices.data(), found.fans()});
    return found;
}

SeedSet border_seeds(Backend& backend, const ReadableGrid& grid, const Boxes& varying,
                     bool are_set) {
    const Point dims = grid.grid.dims();
    Chunk border{.range = all_bricks(dims),
                 .keys = bricks_reached(backend, dims, {{varying, {{1, 1, 1}}}})};
    const u64 bricks = border.keys.size();
    border.set = {backend, bricks * brick_words};
    run_step(backend, bricks * brick_columns,
             FindBorderVoxels{grid.view(), border.bricks(dims), are_set, columns_of(border.set)});
    number_voxels(backend, border);
    SeedSet found{{backend, border.packed_voxels},
                  {backend, border.packed_voxels},
                  boxes_of(backend, border.keys.data(), border.set.data(), bricks)};
    run_step(backend, border.set.size(),
             SeedsOfVoxels{border.keys.data(), border.packing(), found.seeds.data(),
                           found.cells.data()});
    return found;
}

FeatureTransform::FeatureTransform(Backend& backend, const WholeGrid& grid, SeedSet seeds,
                                   double reach)
    : seeds_(std::move(seeds)),
      // A vertex may lie a little outside its cell.
      layers_(lower(grid.layers_within(reach + 0.5) + 1, grid.dims())),
      keys_(bricks_reached(backend, grid.dims(), {influence()})),
      bricks_(backend, {keys_.data(), nullptr, nullptr, keys_.size(), grid.voxels()}) {
    const u64 voxels = keys_.size() * brick_voxels;
    const u64 bytes = 2 * voxels * sizeof(u32);
    if (!backend.is_gpu() && bytes >> 27 != 0 && bytes > free_host_memory())
        throw OutOfMemory{bytes};
    nearest_ = Buffer<u32>::zeroed(backend, voxels);
    view_ = {bricks_.view(),      nearest_.data(), seeds_.seeds.data(),
             seeds_.cells.data(), seeds_.fans(),   grid.sides()};
    run_step(backend, seeds_.seeds.size(), PlantSeeds{view_.bricks, view_.cells, nearest_.data()});
    Buffer<u32> swept(backend, voxels);
    const auto squared_reach = static_cast<float>(reach * reach + 1);
    for (i32 axis = 2; axis >= 0; --axis) {
        run_persistent(backend, keys_.size() * brick_columns,
                       SweepSeeds{view_, axis, layers_[axis], squared_reach, swept.data()});
        std::swap(nearest_, swept);
        view_.nearest = nearest_.data();
    }
}

}  // namespace voxelize
