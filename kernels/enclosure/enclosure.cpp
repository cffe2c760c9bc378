#include "enclosure/enclosure.hpp"

#include <algorithm>

#include "enclosure/steps.hpp"
#include "runtime/run_step.hpp"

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
    copier.wait();
    return all;
}

}  // namespace

Chunk flood(Backend& where, Backend& copier, const std::vector<Chunk>& surface, Point dims,
            bool keeps_walls) {
    Chunk result{.range = all_bricks(dims),
                 .keys = joined(where, copier, surface, &Chunk::keys),
                 .set = joined(where, copier, surface, &Chunk::set)};
    if (keeps_walls) result.inside = joined(where, copier, surface, &Chunk::set);
    const BrickList bricks = result.bricks(dims);
    constexpr u64 max_nodes = UINT32_MAX;
    const auto counts = Buffer<u32>::zeroed(where, bricks.count + 1);
    const Buffer<u64> first_rooms(where, counts.size());
    if (counts.size() > max_nodes / 2)
        throw LimitError("the surface has too many bricks for `mode=enclosed`; use `mode=filled`");
    run_step(where, bricks.count, CountRooms{result.set.data(), counts.data()});
    where.scan(counts.data(), first_rooms.data(), static_cast<u32>(counts.size()));
    const u64 nodes = 1 + bricks.count + first_rooms.read(bricks.count);
    if (nodes > max_nodes)
        throw LimitError("the surface is too intricate for `mode=enclosed`; use `mode=filled`");

    const auto parents = Buffer<u32>::zeroed(where, nodes);
    const Spaces spaces{bricks, result.set.data(), first_rooms.data(), {parents.data()}};
    result.runs = Buffer<u16>(where, bricks.count);
    run_step(where, 6 * bricks.count, JoinSpaces{spaces});
    run_step(where, bricks.count, FillSpaces{spaces, result.runs.data()});
    result.voxels = count_voxels(where, result, dims, true);
    return result;
}

Chunk with_enclosed(const BinnedTile& tile, const Chunk& filled, Chunk result) {
    Backend& backend = tile.backend;
    const Range& range = tile.bricks.tile;
    const std::span<const BrickKey> all(filled.keys.data(), filled.keys.size());
    const auto begin = std::ranges::lower_bound(all, key_of({range.low.x, range.low.y, 0}));
    const auto end = std::ranges::lower_bound(all, key_of({range.high.x, range.high.y + 1, 0}));
    const auto first = static_cast<u64>(begin - all.begin());
    const auto keys = Buffer<BrickKey>::view_of(backend, {begin, end});
    const auto set = Buffer<u64>::view_of(
        backend, {filled.set.data() + first * brick_words, keys.size() * brick_words});
    const auto runs = Buffer<u16>::view_of(backend, {filled.runs.data() + first, keys.size()});
    result.runs = Buffer<u16>::zeroed(backend, tile.bricks.count);
    result.inside = Buffer<u64>(backend, result.set.size());
    run_step(backend, tile.bricks.count,
             CopyFilled{{keys.data(), keys.size(), range, tile.bricks.dims},
                        set.data(),
                        runs.data(),
                        tile.bricks,
                        result.set.data(),
                        result.inside.data(),
                        result.runs.data()});
    return result;
}

}  // namespace voxelize
