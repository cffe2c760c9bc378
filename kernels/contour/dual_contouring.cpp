#include "contour/dual_contouring.hpp"

#include <voxelize/error.hpp>

#include "bricks/tiles.hpp"
#include "runtime/compaction.hpp"

namespace voxelize {
namespace {

/// Larger slabs are no faster.
constexpr u64 most_bricks_of_slab = u64{1} << 20;

struct SlabTooLarge {};

/// A copy of the elements after the first few, outside the budget.
template <class T>
Buffer<T> tail_of(Backend& backend, Buffer<T> all, u64 skipped) {
    all.leave_budget();
    if (skipped == 0 || all.size() == 0) return all;
    auto tail = outside_budget<T>(backend, all.size() - skipped);
    backend.copy(tail.data(), all.data() + skipped, tail.bytes());
    return tail;
}

}  // namespace

SurfaceCells::SurfaceCells(Backend& backend, const Volume& volume, Buffer<BrickKey> keys)
    : backend_(backend),
      keys_(std::move(keys)),
      cases_(Buffer<CellCase>::view_of(backend, cell_cases())),
      around_(backend, keys_.size() * bricks_around),
      mixed_(backend, keys_.size() * brick_words),
      offsets_(backend, 2 * (mixed_.size() + 1)),
      cells_{volume, keys_.data(), around_.data(), cases_.data()},
      numbers_{mixed_.data(), offsets_.data(), offsets_.data() + mixed_.size() + 1} {
    run_step(backend, around_.size(), FindBricksAround{volume.solid, keys_.data(), around_.data()});
    const u64 words = mixed_.size();
    const Buffer<u32> counts(backend, offsets_.size());
    run_step(backend, words + 1,
             CountLoops{cells_, words, mixed_.data(), counts.data(), counts.data() + words + 1});
    for (const u64 at : {u64{0}, words + 1})
        backend.scan(counts.data() + at, offsets_.data() + at, static_cast<u32>(words + 1));
}

ReadCounts::Counts SurfaceCells::count(i32 first_own_layer) const {
    return run_for_total(
        backend_, 1,
        ReadCounts{numbers_, keys_.data(), keys_.size(), key_of({first_own_layer, 0, 0}), nullptr});
}

Buffer<CellLoop> SurfaceCells::place(bool is_smooth, bool sharpens,
                                     const Buffer<MeshVertex>& vertices,
                                     VertexAnchor* anchors) const {
    Buffer<CellLoop> loops(backend_, vertices.size());
    const Buffer<u32> bent(backend_, sharpens ? vertices.size() : 0);
    const auto bent_count = Buffer<u64>::zeroed(backend_, 1);
    const ListView<u32> bent_list{bent.data(), bent.size(), bent_count.data()};
    run_step(backend_, mixed_.size(), ListLoops{cells_, numbers_, loops.data()});
    run_step(backend_, loops.size(),
             PlaceVertices{cells_, loops.data(), is_smooth, vertices.data(), anchors, bent_list});
    if (sharpens)
        run_step(backend_, 0,
                 SharpenVertices{cells_, loops.data(), bent_list, vertices.data(), anchors});
    return loops;
}

Mesher::Mesher(Backend& backend, bool is_smooth, bool is_mirrored, bool keeps)
    : backend_(backend), is_smooth_(is_smooth), is_mirrored_(is_mirrored), keeps_(keeps) {}

IndexedMesh Mesher::take() {
    const auto joined = [&](auto& parts) { return concatenated(backend_, std::move(parts)); };
    return {joined(vertices_), joined(triangles_), joined(tags_), joined(anchors_)};
}

void Mesher::add(const Volume& volume, const Range& bricks, const Meter& meter) {
    add_cells(volume, {bricks.low, bricks.high + 1}, bricks.low.x, meter);
}

void Mesher::add_cells(const Volume& volume, const Range& slab, i32 first_layer,
                       const Meter& meter) {
    // Quads use vertices of the layer before, which are therefore found again.
    Range tile = slab;
    tile.low.x = greatest(slab.low.x - 1, first_layer);
    bool is_added = tile.volume() <= max_tile_places;
    try {
        backend_.meter = meter.slice(0, 0.9);
        if (is_added) add_slab(volume, tile, slab.low.x);
    } catch (const SlabTooLarge&) {
        is_added = false;
    } catch (const OutOfMemory&) {
        if (slab.size().x == 1) throw;
        is_added = false;
    }
    if (is_added) return meter.report(1);
    Range first = slab;
    Range second = slab;
    second.low.x = slab.low.x + slab.size().x / 2;
    first.high.x = second.low.x - 1;
    add_cells(volume, first, first_layer, meter.part(0, 2));
    add_cells(volume, second, first_layer, meter.part(1, 2));
}

void Mesher::add_slab(const Volume& volume, const Range& tile, i32 first_own) {
    LargeMapMemory large;
    const TileMap map(backend_, tile, large);
    run_step(backend_, 4 * volume.solid.count, MarkCellBricks{volume.solid, map.view()});
    TileMap::Counters marked{};
    map.rank(&marked);
    if (marked.bricks == 0) return;
    if (marked.bricks > most_bricks_of_slab && tile.high.x > first_own) throw SlabTooLarge{};
    Buffer<BrickKey> keys(backend_, marked.bricks);
    map.list_bricks(keys.data());
    const SurfaceCells cells(backend_, volume, std::move(keys));
    const auto [skipped, all] = cells.count(first_own);
    const MeshCounts added{all.vertices - skipped.vertices, all.quads - skipped.quads};
    if (keeps_ && added.vertices != 0) {
        // Each corner of a triangle has a number of 32 bits.
        if (6 * (counts_.quads + added.quads) >= UINT32_MAX)
            throw LimitError("the mesh has over 1.4 billion triangles; use a lower `resolution`");
        IndexedMesh piece{{backend_, all.vertices},
                          {backend_, 2 * added.quads},
                          {backend_, is_smooth_ ? 0 : 2 * added.quads},
                          {backend_, is_smooth_ ? all.vertices : 0}};
        const Buffer<CellLoop> loops =
            cells.place(is_smooth_, is_smooth_ && volume.kind == GridKind::level_set,
                        piece.vertices, piece.anchors.data());
        run_step(backend_, added.vertices,
                 MakeQuads<AllCells>{cells.view(),
                                     {map.view()},
                                     cells.numbers(),
                                     loops.data(),
                                     piece.vertices.data(),
                                     skipped,
                                     static_cast<u32>(counts_.vertices),
                                     is_mirrored_,
                                     piece.triangles.data(),
                                     piece.tags.data()});
        piece.vertices = tail_of(backend_, std::move(piece.vertices), skipped.vertices);
        piece.anchors = tail_of(backend_, std::move(piece.anchors), skipped.vertices);
        vertices_.push_back(std::move(piece.vertices));
        anchors_.push_back(std::move(piece.anchors));
        triangles_.push_back(tail_of(backend_, std::move(piece.triangles), 0));
        tags_.push_back(tail_of(backend_, std::move(piece.tags), 0));
    }
    counts_ = {counts_.vertices + added.vertices, counts_.quads + added.quads};
}

}  // namespace voxelize
