#include "filters/derive.hpp"

#include <voxelize/error.hpp>

#include "bricks/chunks.hpp"
#include "operations/channel_steps.hpp"
#include "platform/host_memory.hpp"

namespace voxelize {

GridHeader header_as(GridHeader header, GridKind kind, double band) {
    header.mode = row_of(kind).mode;
    header.background = static_cast<float>(band * longest_side(header.placement.voxel_size));
    return header;
}

DraftMemory::DraftMemory(Backend& backend, Derivation how)
    : backend_(backend), how_(std::move(how)) {
    backend.meter.report(0);
    const GridHeader& header = how_.header;
    const u64 bricks = how_.keys.size();
    const u64 bytes =
        bricks * brick_voxels *
        (2 * bytes_per_voxel(header.kind(), header.channels) + (header.channels.any() ? 8 : 0));
    const bool needs_offsets = has_values(header.kind()) || header.channels.any();
    if (needs_offsets && bricks > UINT32_MAX / brick_voxels)
        throw LimitError("the result would have over 8 million bricks; use a lower `resolution`");
    if (!backend.is_gpu() && bytes >> 27 != 0 && bytes > free_host_memory())
        throw OutOfMemory{bytes};
    const u64 words = bricks * brick_words;
    chunk_ = {.range = all_bricks(to_point(header.placement.dims)),
              .keys = std::move(how_.keys),
              .set = {backend, words},
              .inside = {backend, is_level_set(header.kind()) ? words : 0},
              .runs = {backend, bricks}};
    values_ = {backend, has_values(header.kind()) ? bricks * brick_voxels : 0};
    doubtful_ = {backend, how_.doubts != nullptr ? words : 0};
    donors_ = {backend, header.channels.any() ? bricks * (brick_voxels + 1) : 0};
}

Draft DraftMemory::view() const {
    const GridHeader& header = how_.header;
    return {chunk_.bricks(to_point(header.placement.dims)),
            header.kind(),
            header.background,
            values_.data(),
            columns_of(chunk_.set),
            columns_of(chunk_.inside),
            columns_of(doubtful_),
            chunk_.runs.data(),
            donors_.data()};
}

WholeGrid DraftMemory::packed() {
    WholeGrid result{std::move(how_.header), std::move(chunk_), true};
    Chunk& chunk = result.chunk;
    const u64 columns = chunk.keys.size() * brick_columns;
    if (how_.doubts != nullptr)
        *how_.doubts = boxes_of(backend_, chunk.keys.data(), doubtful_.data(), chunk.keys.size());
    for (const Field& field : fields_in(result.kind(), result.header.channels)) {
        number_voxels(backend_, chunk);
        chunk.add_field(backend_, field.id);
        if (field.id == FieldId::values) {
            run_step(backend_, columns,
                     PackDraft{chunk.packing(), values_.data(), chunk.field<float>(field.id)});
        } else if (field.id == FieldId::label) {
            gather_labels(result);
        } else {
            const PlainField of_second = how_.has_second_channels
                                             ? PlainField::of(how_.second->grid.chunk, field)
                                             : PlainField{};
            run_step(backend_, columns,
                     GatherChannel{first(), second(), PlainField::of(how_.first.grid.chunk, field),
                                   of_second, chunk.packing(), donors_.data(),
                                   chunk.field<u8>(field.id)});
        }
    }
    return result;
}

void DraftMemory::gather_labels(WholeGrid& result) const {
    Chunk& chunk = result.chunk;
    const u64 bricks = chunk.keys.size();
    const auto renumbered = Buffer<u16>::view_of(backend_, how_.renumbered);
    chunk.run_labels = {backend_, bricks};
    GatherLabels step{first(),
                      second(),
                      renumbered.data(),
                      how_.is_in_place,
                      chunk.bricks(result.dims()),
                      chunk.packing(),
                      donors_.data(),
                      chunk.field<u16>(FieldId::label),
                      chunk.run_labels.data()};
    run_step(backend_, bricks * (brick_columns + 1), step);
    if (!is_level_set(result.kind()) || result.header.label_values.size() <= 1) return;
    Chunk inside{.set = chunk.inside.view()};
    number_voxels(backend_, inside);
    chunk.inside_labels = {backend_, inside.packed_voxels};
    step.packing = inside.packing();
    step.labels = chunk.inside_labels.data();
    run_step(backend_, bricks * brick_columns, step);
}

void count_contents(Backend& backend, WholeGrid& grid) {
    GridHeader& header = grid.header;
    Chunk& chunk = grid.chunk;
    const bool are_runs_set = !is_level_set(grid.kind());
    header.voxel_count = chunk.voxels = count_voxels(backend, chunk, grid.dims(), are_runs_set);
    header.label_voxels.assign(header.label_values.size(), header.voxel_count);
    if (header.label_values.size() <= 1) return;
    const auto voxels =
        Buffer<u64>::zeroed(backend, u64{std::ranges::max(header.label_values)} + 1);
    run_step(
        backend, chunk.keys.size(),
        CountLabels{chunk.bricks(grid.dims()), chunk.offsets.data(),
                    chunk.field<u16>(FieldId::label), are_runs_set ? chunk.runs.data() : nullptr,
                    chunk.run_labels.data(), voxels.data()});
    const std::vector<u64> counted = voxels.read_first(voxels.size());
    std::ranges::transform(header.label_values, header.label_voxels.begin(),
                           [&](u16 label) { return counted[label]; });
}

}  // namespace voxelize
