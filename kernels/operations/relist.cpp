#include "operations/relist.hpp"

#include "bricks/chunks.hpp"
#include "grid/bricks.hpp"
#include "operations/relist_steps.hpp"
#include "runtime/compaction.hpp"

namespace voxelize {
namespace {

Buffer<BrickKey> union_of(Backend& backend, const Buffer<BrickKey>& a, const Buffer<BrickKey>& b) {
    Pairs pairs(backend, a.size() + b.size());
    backend.copy(pairs.arrays().keys, a.data(), a.bytes());
    backend.copy(pairs.arrays().keys + a.size(), b.data(), b.bytes());
    backend.clear(pairs.arrays().values, pairs.view().count * sizeof(u32));
    pairs.sort(backend);
    return list_items(backend, pairs.view().count, DistinctKeys{pairs.view()});
}

}  // namespace

Chunk relisted(Backend& backend, const GridHeader& header, Chunk chunk,
               const Buffer<BrickKey>& keys) {
    if (keys.size() == 0) return chunk;
    const Point dims = to_point(header.placement.dims);
    Chunk more{.range = chunk.range, .keys = union_of(backend, chunk.keys, keys)};
    const u64 count = more.keys.size();
    if (count == chunk.keys.size()) return chunk;
    if (count > UINT32_MAX / brick_voxels) throw OutOfMemory{count * brick_voxels * sizeof(u16)};
    more.set = {backend, count * brick_words};
    more.inside = {backend, is_level_set(header.kind()) ? count * brick_words : 0};
    more.runs = {backend, count};
    more.run_labels = {backend, chunk.run_labels.size() != 0 ? count : 0};
    const Accessor from = chunk.accessor(dims);
    run_step(backend, count,
             RelistBricks{from, chunk.inside.data(), chunk.run_labels.data(), more.bricks(dims),
                          more.set.data(), more.inside.data(), more.runs.data(),
                          more.run_labels.data()});
    number_voxels(backend, more);
    if (is_level_set(header.kind())) {
        more.fields = std::move(chunk.fields);
        return more;
    }
    for (const Field& field : fields_in(header.kind(), header.channels)) {
        more.add_field(backend, field.id);
        run_step(backend, count * brick_words,
                 RepackField{from, chunk.offsets.data(), PlainField::of(chunk, field),
                             field.id == FieldId::label ? more.run_labels.data() : nullptr,
                             more.keys.data(), more.packing(), more.field<u8>(field.id)});
    }
    return more;
}

Chunk concatenated(Backend& backend, std::span<const Chunk> chunks) {
    if (chunks.size() <= 1) return chunks.empty() ? Chunk{} : chunks[0].view();
    const auto all_of = [&](auto array) {
        return concatenated(backend, chunks, std::mem_fn(array));
    };
    Chunk all{.range = chunks[0].range,
              .keys = all_of(&Chunk::keys),
              .set = all_of(&Chunk::set),
              .inside = all_of(&Chunk::inside),
              .runs = all_of(&Chunk::runs),
              .run_labels = all_of(&Chunk::run_labels),
              .inside_labels = all_of(&Chunk::inside_labels)};
    for (const Field& field : fields) {
        all.fields[field.id] = concatenated(
            backend,
            chunks, [&](const Chunk& chunk) -> const auto& { return chunk.fields[field.id]; });
    }
    for (const Chunk& chunk : chunks) {
        all.range = {lower(all.range.low, chunk.range.low),
                     upper(all.range.high, chunk.range.high)};
        all.voxels += chunk.voxels;
    }
    return all;
}

}  // namespace voxelize
