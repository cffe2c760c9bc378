#include "contour/owned_volume.hpp"

#include <voxelize/error.hpp>

#include "bricks/arrays.hpp"
#include "grid/bricks.hpp"
#include "grid/placement.hpp"

namespace voxelize {
namespace {

/// One array of all the chunks. An element that a chunk lacks is zero.
template <class Array>
auto joined(Backend& backend, const std::vector<Chunk>& chunks, Array array, u64 per_brick = 0) {
    const auto size_in = [&](const Chunk& chunk) {
        return greatest(array(chunk).size(), per_brick * chunk.keys.size());
    };
    u64 size = 0;
    for (const Chunk& chunk : chunks) size += size_in(chunk);
    auto all =
        outside_budget<std::remove_pointer_t<decltype(array(chunks[0]).data())>>(backend, size);
    auto* next = all.data();
    for (const Chunk& chunk : chunks) {
        const u64 bytes = size_in(chunk) * sizeof *next;
        if (array(chunk).size() != 0) backend.copy(next, array(chunk).data(), bytes);
        if (array(chunk).size() == 0 && bytes != 0) backend.clear(next, bytes);
        next += size_in(chunk);
    }
    return all;
}

}  // namespace

OwnedVolume::OwnedVolume(Backend& backend, const GridData& header,
                         const std::vector<Chunk>& chunks) {
    if (header.mode == Mode::fraction)
        own_.inside = joined(backend, chunks, std::mem_fn(&Chunk::set));
    if (chunks.size() == 1) {
        make_view(backend, header, chunks[0]);
        return;
    }
    own_.keys = joined(backend, chunks, std::mem_fn(&Chunk::keys));
    own_.set = joined(backend, chunks, std::mem_fn(&Chunk::set));
    own_.runs = joined(backend, chunks, std::mem_fn(&Chunk::runs), 1);
    if (is_level_set(header.mode))
        own_.inside = joined(backend, chunks, std::mem_fn(&Chunk::inside));
    for (const FieldId id : {FieldId::values, FieldId::color}) {
        own_.fields[id] = joined(
            backend, chunks, [id](const Chunk& chunk) -> const auto& { return chunk.fields[id]; });
    }
    make_view(backend, header, own_);
}

OwnedVolume::OwnedVolume(Backend& backend, const GridData& header, Chunk chunk)
    : own_(std::move(chunk)) {
    make_view(backend, header, own_);
}

void OwnedVolume::make_view(Backend& backend, const GridData& header, const Chunk& chunk) {
    const Vec3& sides = header.placement.voxel_size;
    const double unit = longest_side(sides);
    const u64* inside = (is_level_set(header.mode) ? chunk.inside : chunk.set).data();
    if (own_.inside.size() != 0) inside = own_.inside.data();
    const auto per_unit = static_cast<float>(1 / unit);
    view_ = {.solid = {chunk.keys.data(),
                       inside,
                       chunk.runs.data(),
                       chunk.keys.size(),
                       {{0, 0, 0}, to_point(header.placement.dims) - 1}},
             .active = chunk.set.data(),
             .offsets = nullptr,
             .values = chunk.field<float>(FieldId::values),
             .colors = chunk.field<Vector<u8>>(FieldId::color),
             .kind = is_level_set(header.mode)       ? VolumeValues::distances
                     : header.mode == Mode::fraction ? VolumeValues::shares
                                                     : VolumeValues::none,
             .per_unit = per_unit,
             .band = header.background * per_unit,
             .sides = (to_real3(sides) / unit).as<float>()};
    const u64 words = chunk.set.size();
    if (words == 0 || (view_.kind == VolumeValues::none && view_.colors == nullptr)) return;
    if (words > UINT32_MAX)
        throw LimitError("the grid has too many bricks to mesh; use a lower `resolution`");
    const auto counts = outside_budget<u32>(backend, words);
    offsets_ = outside_budget<u64>(backend, words);
    run_step(backend, words, CountWordBits{chunk.set.data(), counts.data()});
    backend.scan(counts.data(), offsets_.data(), static_cast<u32>(words));
    view_.offsets = offsets_.data();
    if (view_.kind == VolumeValues::shares)
        run_step(backend, words, KeepHalfFull{view_, own_.inside.data()});
}

}  // namespace voxelize
