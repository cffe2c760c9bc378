#include "enclosure/enclosure.hpp"

#include <algorithm>

#include "enclosure/flood_fill.hpp"
#include "prepare/prepared_mesh.hpp"
#include "runtime/compaction.hpp"
#include "surface/one_pass.hpp"
#include "surface/surface.hpp"

namespace voxelize {
namespace {

template <class T>
Buffer<T> joined(Backend& where, Backend& copier, const std::vector<Chunk>& chunks,
                 Buffer<T> Chunk::*array) {
    u64 size = 0;
    for (const Chunk& chunk : chunks) size += (chunk.*array).size();
    Buffer<T> all(where, size);
    T* next = all.data();
    for (const Chunk& chunk : chunks) {
        copier.copy(next, (chunk.*array).data(), (chunk.*array).bytes());
        next += (chunk.*array).size();
    }
    if (&where != &copier) copier.wait();
    return all;
}

std::vector<Chunk> surface_of(Backend& backend, const SnappedMesh& mesh, Point dims) {
    const TilePlan plan{mesh, dims, surface_needs()};
    std::vector<Chunk> chunks;
    const auto keep = [&](Chunk chunk) {
        chunk.leave_budget();
        if (chunk.keys.size() != 0) chunks.push_back(std::move(chunk));
    };
    if (auto whole = rasterize_in_one_pass(backend, plan, Mode::surface)) {
        keep(std::move(whole->chunk));
        return chunks;
    }
    for_each_tile_within(backend, plan, all_bricks(dims), [&](BinnedTile& tile, double) {
        if (tile.bricks.count == 0) return;
        Chunk chunk = surface(tile);
        chunk.keys = std::move(tile.keys);
        keep(std::move(chunk));
    });
    return chunks;
}

}  // namespace

WiderSurface wider_surface(Backend& backend, const SnappedMesh& mesh, const Range& bounds,
                           Point dims, i32 margin) {
    const Point none{0, 0, 0};
    WiderSurface wider{.shift = lower(upper(bounds.low >> 8, none - margin) >> 3, none) * -1};
    std::optional<MovedMesh> moved;
    if (!(wider.shift == none))
        moved = MovedMesh::of(backend, mesh, bounds, 1, wider.shift * brick_units);
    if (!moved) wider.shift = none;
    wider.dims =
        upper(dims, lower((bounds.high + (voxel_units - 1)) >> 8, dims + margin)) + wider.shift * 8;
    wider.chunks = surface_of(backend, moved ? moved->mesh : mesh, wider.dims);
    return wider;
}

OwnedSpaces join_spaces(Backend& backend, const BrickList& bricks, u64* walls, bool is_walled) {
    constexpr u64 max_nodes = UINT32_MAX;
    constexpr const char* too_many =
        "the surface is too intricate to flood; use a lower `resolution`";
    const auto counts = Buffer<u32>::zeroed(backend, bricks.count + 1);
    if (counts.size() > max_nodes / 2) throw LimitError(too_many);
    run_step(backend, bricks.count, CountComponents{walls, counts.data()});
    OwnedSpaces spaces{scanned<u64>(backend, counts)};
    const u64 nodes = 1 + bricks.count + spaces.offsets.read(bricks.count);
    if (nodes > max_nodes) throw LimitError(too_many);
    spaces.parents = Buffer<u32>::zeroed(backend, nodes);
    spaces.components = {backend, nodes - 1 - bricks.count};
    spaces.owners = {backend, spaces.components.size()};
    spaces.view = {bricks,
                   walls,
                   spaces.offsets.data(),
                   spaces.components.data(),
                   spaces.owners.data(),
                   {spaces.parents.data()},
                   is_walled};
    run_step(backend, bricks.count, ListComponents{spaces.view});
    run_step(backend, 6 * (nodes - 1), JoinSpaces{spaces.view});
    return spaces;
}

Chunk joined(Backend& where, Backend& copier, const WiderSurface& surface) {
    return {.range = all_bricks(surface.dims),
            .keys = joined(where, copier, surface.chunks, &Chunk::keys),
            .set = joined(where, copier, surface.chunks, &Chunk::set)};
}

Chunk flood(Backend& backend, Chunk surface, Point dims) {
    const BrickList bricks = surface.bricks(dims);
    const OwnedSpaces spaces = join_spaces(backend, bricks, surface.set.data(), false);
    surface.runs = Buffer<u16>(backend, bricks.count);
    run_step(backend, bricks.count,
             FillSpaces{spaces.view, surface.set.data(), surface.runs.data()});
    surface.voxels = count_voxels(backend, surface, dims, true);
    return surface;
}

Chunk part_in_tile(const BinnedTile& tile, const Chunk& filled, Point shift) {
    Backend& backend = tile.backend;
    const Range range{tile.bricks.tile.low + shift, tile.bricks.tile.high + shift};
    const std::span<const BrickKey> all(filled.keys.data(), filled.keys.size());
    const auto begin = std::ranges::lower_bound(all, key_of({range.low.x, range.low.y, 0}));
    const auto end = std::ranges::lower_bound(all, key_of({range.high.x, range.high.y + 1, 0}));
    const auto first = static_cast<u64>(begin - all.begin());
    const auto keys = Buffer<BrickKey>::view_of(backend, {begin, end});
    const auto set = Buffer<u64>::view_of(
        backend, {filled.set.data() + first * brick_words, keys.size() * brick_words});
    const auto runs = Buffer<u16>::view_of(backend, {filled.runs.data() + first, keys.size()});
    Chunk result = blank_chunk(tile);
    result.runs = Buffer<u16>::zeroed(backend, tile.bricks.count);
    run_step(backend, tile.bricks.count,
             CopyFilled{{keys.data(), set.data(), runs.data(), keys.size(),
                         voxels_of(Range{shift * -1, filled.range.high - shift})},
                        tile.bricks,
                        result.set.data(),
                        result.runs.data()});
    return result;
}

}  // namespace voxelize
