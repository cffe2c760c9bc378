#include "contour/dual_contouring.hpp"

#include <voxelize/error.hpp>

#include "bricks/tiles.hpp"
#include "runtime/run_step.hpp"

namespace voxelize {
namespace {

/// Larger slabs are no faster.
constexpr u64 most_bricks_of_slab = u64{1} << 20;

struct SlabTooLarge {};

}  // namespace

Mesher::Mesher(Backend& backend, bool is_smooth, bool is_mirrored, Sink sink)
    : backend_(backend),
      is_smooth_(is_smooth),
      is_mirrored_(is_mirrored),
      sink_(std::move(sink)),
      cases_(Buffer<CellCase>::view_of(backend, cell_cases())) {}

void Mesher::add(const Volume& volume, const Range& bricks, const Meter& meter) {
    add_cells(volume, {bricks.low, bricks.high + 1}, bricks.low.x, meter);
}

void Mesher::add_cells(const Volume& volume, const Range& slab, i32 first_layer,
                       const Meter& meter) {
    // Quads use vertices of the layer before, which are therefore found again.
    Range tile = slab;
    tile.low.x = greatest(slab.low.x - 1, first_layer);
    std::optional<MeshPiece> piece;
    MeshCounts added{};
    try {
        backend_.meter = meter.slice(0, 0.9);
        if (tile.volume() <= max_tile_places) piece = mesh_slab(volume, tile, slab.low.x, added);
    } catch (const SlabTooLarge&) {
        piece.reset();
    } catch (const OutOfMemory&) {
        if (slab.size().x == 1) throw;
    }
    if (piece) {
        counts_ = {counts_.vertices + added.vertices, counts_.quads + added.quads};
        if (sink_ && added.vertices != 0) sink_(std::move(*piece));
        return meter.report(1);
    }
    Range first = slab;
    Range second = slab;
    second.low.x = slab.low.x + slab.size().x / 2;
    first.high.x = second.low.x - 1;
    add_cells(volume, first, first_layer, meter.part(0, 2));
    add_cells(volume, second, first_layer, meter.part(1, 2));
}

MeshPiece Mesher::mesh_slab(const Volume& volume, const Range& tile, i32 first_own,
                            MeshCounts& added) const {
    LargeMapMemory large;
    const TileMap map(backend_, tile, large);
    run_step(backend_, 4 * volume.solid.count, MarkCellBricks{volume.solid, map.view()});
    TileMap::Counters marked{};
    map.rank(&marked);
    if (marked.bricks == 0) return {};
    if (marked.bricks > most_bricks_of_slab && tile.high.x > first_own) throw SlabTooLarge{};
    const Buffer<BrickKey> keys(backend_, marked.bricks);
    map.list_bricks(keys.data());
    const Buffer<BrickHandle> around(backend_, keys.size() * bricks_around);
    run_step(backend_, around.size(), FindBricksAround{volume.solid, keys.data(), around.data()});
    const Cells cells{volume, keys.data(), around.data(), cases_.data()};

    const u64 words = keys.size() * brick_words;
    const Buffer<u64> mixed(backend_, words);
    const Buffer<u64> offsets(backend_, 2 * (words + 1));
    {
        const Buffer<u32> counts(backend_, offsets.size());
        run_step(backend_, words + 1,
                 CountLoops{cells, words, mixed.data(), counts.data(), counts.data() + words + 1});
        for (const u64 at : {u64{0}, words + 1})
            backend_.scan(counts.data() + at, offsets.data() + at, static_cast<u32>(words + 1));
    }
    const CellNumbers numbers{mixed.data(), offsets.data(), offsets.data() + words + 1};
    const auto [skipped, all] = run_for_total(
        backend_, 1,
        ReadCounts{numbers, keys.data(), keys.size(), key_of({first_own, 0, 0}), nullptr});
    added = {all.vertices - skipped.vertices, all.quads - skipped.quads};
    if (!sink_ || added.vertices == 0) return {};
    if (greatest(counts_.vertices + all.vertices, 2 * (counts_.quads + added.quads)) >
        max_mesh_elements)
        throw LimitError("the mesh has over 2,147,483,647 triangles; use a lower `resolution`");

    const Buffer<CellLoop> loops(backend_, all.vertices);
    MeshPiece piece{{backend_, all.vertices}, skipped.vertices, {backend_, 2 * added.quads}};
    const bool sharpens = is_smooth_ && volume.kind == GridKind::level_set;
    const Buffer<u32> bent(backend_, sharpens ? all.vertices : 0);
    const auto bent_count = Buffer<u64>::zeroed(backend_, 1);
    const ListView<u32> bent_list{bent.data(), bent.size(), bent_count.data()};
    run_step(backend_, words, ListLoops{cells, numbers, loops.data()});
    run_step(backend_, loops.size(),
             PlaceVertices{cells, loops.data(), is_smooth_, piece.vertices.data(), bent_list});
    if (sharpens)
        run_step(backend_, 0,
                 SharpenVertices{cells, loops.data(), bent_list, piece.vertices.data()});
    run_step(backend_, added.vertices,
             MakeQuads{cases_.data(), keys.data(), map.view(), numbers, loops.data(),
                       piece.vertices.data(), skipped, static_cast<u32>(counts_.vertices),
                       is_mirrored_, piece.triangles.data()});
    return piece;
}

}  // namespace voxelize
