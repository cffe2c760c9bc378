#include "dense/from_array.hpp"

#include "bricks/chunks.hpp"
#include "dense/array_steps.hpp"
#include "grid/bricks.hpp"
#include "operations/channels.hpp"
#include "runtime/compaction.hpp"

namespace voxelize {
namespace {

/// A slab of this many bricks has fewer voxels than a chunk can number.
constexpr u64 most_slab_bricks = u64{1} << 22;
constexpr u64 usual_slab_bricks = u64{1} << 18;

/// Makes each label that is used a part, named by its number. Returns each label's part.
std::vector<u16> name_parts(std::span<const u32> is_used, GridHeader& header) {
    std::vector<u16> parts(is_used.size());
    for (std::size_t label = 1; label < is_used.size(); ++label) {
        if (is_used[label] == 0) continue;
        header.label_names.push_back(std::to_string(label));
        header.label_values.push_back(static_cast<u16>(label));
        parts[label] = static_cast<u16>(header.label_values.size());
    }
    // Writers expect a part.
    if (header.label_names.empty()) header.label_names = {"1"};
    return parts;
}

/// The bricks of `range` that hold anything, without fields.
Chunk classify_slab(Backend& backend, const DenseArrayView& array, const Classifier& classifier,
                    const Range& range) {
    const u64 places = range.volume();
    const Buffer<u64> set(backend, places * brick_words);
    const Buffer<u64> inside(backend, places * brick_words);
    const SlabBricks slab{range, set.data(), inside.data()};
    run_step(backend, places * brick_columns, ClassifyColumns{array, classifier, slab});

    const auto slots = offsets_from<u32>(backend, places, FlagUsedBricks{slab, nullptr});
    const u64 count = slots.read(places);
    Chunk chunk{.range = range,
                .keys = {backend, count},
                .set = {backend, count * brick_words},
                .inside = {backend, classifier.is_signed ? count * brick_words : 0}};
    run_step(backend, places,
             CompactBricks{slab, slots.data(), chunk.keys.data(), chunk.set.data(),
                           chunk.inside.data()});
    return chunk;
}

}  // namespace

void pack_array(ArrayElements elements, const ArrayOptions& options, const Meter& meter,
                ChunkedGrid& result) {
    Backend& backend = result.backend();
    GridHeader& header = result.header;
    const DenseArrayView array{std::visit([](const void* first) { return first; }, elements),
                               static_cast<DenseArrayView::Type>(elements.index()),
                               to_point(header.placement.dims)};
    if (backend.is_gpu() && !backend.can_reach(array.elements))
        throw DeviceError("the array is not in the memory of the voxelizer's GPU; move it there");
    const Range all = all_bricks(array.dims);
    const u64 layer_bricks = all.volume() / static_cast<u64>(all.size().x);
    if (layer_bricks > most_slab_bricks)
        throw LimitError("an array may have 2^28 voxels in a slice across x; split it");

    const auto is_used = Buffer<u32>::zeroed(backend, max_parts + 1);
    const ValueRange range = run_for_total(backend, Box{{}, header.placement.dims}.volume(),
                                           MeasureValues{array, is_used.data(), nullptr});
    const Classifier classifier =
        classify({.mode = options.kind ? std::optional(row_of(*options.kind).mode) : std::nullopt,
                  .is_integer = array.type != DenseArrayView::Type::float32,
                  .is_labels = options.labels,
                  .is_mask = options.kind == GridKind::occupancy && !options.labels,
                  .threshold = options.threshold},
                 range, header);
    Buffer<u16> parts;
    std::optional<LabelNumbering> numbering;
    if (classifier.is_label) {
        parts =
            Buffer<u16>::copy_of(backend, name_parts(is_used.read_first(is_used.size()), header));
        numbering.emplace(backend, header);
    }

    const auto layers = static_cast<i32>(greatest<u64>(1, usual_slab_bricks / layer_bricks));
    for (Range slab = all; slab.low.x <= all.high.x; slab.low.x += layers) {
        slab.high.x = least(slab.low.x + layers - 1, all.high.x);
        Chunk chunk = classify_slab(backend, array, classifier, slab);
        const u64 bricks = chunk.keys.size();
        number_voxels(backend, chunk);
        chunk.voxels = chunk.packed_voxels;
        if (header.has_volume()) chunk.runs = Buffer<u16>::zeroed(backend, bricks);
        if (classifier.is_label || has_values(header.kind())) {
            chunk.add_field(backend, classifier.is_label ? FieldId::label : FieldId::values);
            run_step(backend, bricks * brick_columns,
                     PackElements{array, chunk.bricks(array.dims), chunk.packing(),
                                  chunk.field<float>(FieldId::values), parts.data(),
                                  chunk.field<u16>(FieldId::label)});
        }
        if (numbering) numbering->apply_to(chunk);
        const double done = (slab.high.x + 1.0) / all.size().x;
        result.add(std::move(chunk), backend, done);
        meter.report(done);
    }
    if (numbering) numbering->finish();
    backend.wait();
}

}  // namespace voxelize
