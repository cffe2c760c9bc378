#include "contour/owned_volume.hpp"

#include <voxelize/error.hpp>

#include "contour/volume_steps.hpp"
#include "grid/bricks.hpp"
#include "grid/placement.hpp"
#include "runtime/compaction.hpp"

namespace voxelize {
namespace {

Buffer<u64> word_offsets(Backend& backend, const Buffer<u64>& masks) {
    if (masks.size() >= UINT32_MAX)
        throw LimitError("the grid has too many bricks; use a lower `resolution`");
    const OutsideBudget outside(backend);
    return offsets_from(backend, masks.size(), CountWordBits{masks.data(), masks.size(), nullptr});
}

const Buffer<u64>& inside_of(const Chunk& chunk) {
    return chunk.inside.size() != 0 ? chunk.inside : chunk.set;
}

}  // namespace

OwnedVolume::OwnedVolume(Backend& backend, const GridHeader& header, const Chunk& whole)
    : backend_(backend), header_(header), whole_(whole) {
    const Vec3& sides = header.placement.voxel_size;
    const double unit = longest_side(sides);
    const auto per_unit = static_cast<float>(1 / unit);
    const bool has_levels = is_level_set(header.kind()) || header.kind() == GridKind::fraction;
    view_ = {.solid = whole.accessor(to_point(header.placement.dims)),
             .active = whole.set.data(),
             .offsets = nullptr,
             .values = whole.field<float>(FieldId::values),
             .colors = whole.field<Vector<u8>>(FieldId::color),
             .kind = has_levels ? header.kind() : GridKind::occupancy,
             .per_unit = per_unit,
             .band = header.background * per_unit,
             .sides = (to_real3(sides) / unit).as<float>()};
    const Buffer<u64>& inside = inside_of(whole);
    view_.solid.set = inside.data();
    labels_.held = view_.solid;
    if (inside.size() == 0 || (!has_values(header.kind()) && !header.channels.any())) return;
    if (header.label_values.size() > 1) {
        label_offsets_ = word_offsets(backend, inside);
        labels_ = {view_.solid, label_offsets_.data(),
                   whole.inside.size() != 0 ? whole.inside_labels.data()
                                            : whole.field<u16>(FieldId::label),
                   whole.run_labels.data()};
    }
    offsets_ = word_offsets(backend, whole.set);
    view_.offsets = offsets_.data();
    if (header.kind() != GridKind::fraction) return;
    half_full_ = outside_budget<u64>(backend, inside.size());
    run_step(backend, inside.size(), KeepHalfFull{view_, half_full_.data()});
    view_.solid.set = half_full_.data();
}

void OwnedVolume::for_each_part(
    const std::function<void(std::size_t, const Volume&, const Range&)>& visit) const {
    if (whole_.keys.size() == 0) return;
    const std::vector<u16>& values = header_.label_values;
    const HeldLabels& held = labels_;
    if (held.labels == nullptr) return visit(0, view_, whole_.range);

    std::vector<u16> parts(max_parts + 1);
    for (std::size_t part = values.size(); part > 0; --part)
        parts[values[part - 1]] = static_cast<u16>(part);
    std::vector<RangeTally> extents;
    std::vector<u64> layers;
    {
        const OutsideBudget outside(backend_);
        const auto part_of_label = Buffer<u16>::view_of(backend_, parts);
        const auto found = Buffer<RangeTally>::zeroed(backend_, values.size() + 1);
        run_step(backend_, whole_.keys.size(),
                 BoundLabels{held, part_of_label.data(), found.data()});
        const Buffer<u64> starts(backend_, whole_.range.high.x + 2);
        run_step(backend_, starts.size(), FindLayers{view_.solid, starts.data()});
        extents = found.read_first(found.size());
        layers = starts.read_first(starts.size());
    }
    for (std::size_t part = 0; part < values.size(); ++part) {
        const Range bricks = extents[part + 1].range();
        if (bricks.empty()) continue;
        // The values around a label are read too, as far as two layers of bricks away.
        const u64 first = layers[static_cast<std::size_t>(greatest(bricks.low.x - 2, 0))];
        const u64 end = layers[least<u64>(bricks.high.x + 3, layers.size() - 1)];
        const auto runs = outside_budget<u16>(backend_, end - first);
        const auto selected = outside_budget<u64>(backend_, runs.size() * brick_words);
        run_step(backend_, selected.size(),
                 SelectLabel{held, view_.solid.set, values[part], bricks, first, selected.data(),
                             runs.data()});
        Volume own = view_;
        own.solid = {own.solid.keys + first, selected.data(), runs.data(), runs.size(),
                     own.solid.voxels};
        own.active += first * brick_words;
        if (own.offsets != nullptr) own.offsets += first * brick_words;
        visit(part, own, bricks);
    }
}

}  // namespace voxelize
