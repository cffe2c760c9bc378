#include <fmt/format.h>

#include <algorithm>
#include <numeric>
#include <voxelize/error.hpp>

#include "bricks/chunks.hpp"
#include "enclosure/enclosure.hpp"
#include "filters/component_steps.hpp"
#include "filters/filters.hpp"
#include "runtime/compaction.hpp"

namespace voxelize {
namespace {

class Components {
public:
    /// Of the solid, or of the spaces that do not reach the grid's border.
    Components(Backend& backend, const WholeGrid& grid, bool is_solid)
        : backend_(backend), source_(backend, grid), varying_(varying_boxes(backend, source_)) {
        // With the neighbours listed too, a gap touches only gaps and voxels of its own side.
        walls_ = {.range = all_bricks(grid.dims()),
                  .keys = bricks_reached(backend, grid.dims(), {{varying_, {{1, 1, 1}}}})};
        const BrickList bricks = walls_.bricks(grid.dims());
        walls_.set = {backend, bricks.count * brick_words};
        const ComponentSide side{source_.view(), is_solid};
        run_step(backend, bricks.count * brick_columns,
                 FindWalls{side, bricks, columns_of(walls_.set)});
        spaces_ = join_spaces(backend, bricks, walls_.set.data(), is_solid);
        const auto sizes = Buffer<u64>::zeroed(backend, spaces_.parents.size());
        run_step(backend, bricks.count, SizeComponents{side, spaces_.view, sizes.data()});
        const auto listed = list_items(backend, sizes.size(), SizedComponents{sizes.data()});
        by_size = listed.read_first(listed.size());
        std::ranges::stable_sort(by_size, std::greater{}, &ComponentSize::voxels);
    }

    /// The occupancy of some of them.
    [[nodiscard]] WholeGrid drawn(std::span<const ComponentSize> chosen, bool has_labels) const {
        const u64 bricks = walls_.keys.size();
        const auto uploaded = Buffer<ComponentSize>::view_of(backend_, chosen);
        const auto numbers = Buffer<u32>::zeroed(backend_, spaces_.parents.size());
        run_step(backend_, uploaded.size(), NumberComponents{uploaded.data(), numbers.data()});
        WholeGrid result{header_as(source_.grid.header, GridKind::occupancy),
                         {.range = walls_.range,
                          .keys = {backend_, bricks},
                          .set = Buffer<u64>::zeroed(backend_, bricks * brick_words),
                          .runs = {backend_, bricks}},
                         true};
        GridHeader& header = result.header;
        Chunk& chunk = result.chunk;
        header.channels = {.label = has_labels};
        header.label_values.resize(has_labels ? greatest<std::size_t>(chosen.size(), 1) : 0);
        std::iota(header.label_values.begin(), header.label_values.end(), 1);
        header.label_names.clear();
        for (const u16 label : header.label_values)
            header.label_names.push_back(std::to_string(label));
        if (bricks != 0) backend_.copy(chunk.keys.data(), walls_.keys.data(), walls_.keys.bytes());
        DrawComponents step{spaces_.view, numbers.data(), chunk.set.data(), chunk.runs.data(),
                            nullptr,      nullptr,        nullptr};
        run_step(backend_, bricks, step);
        if (!has_labels) return result;
        if (count_voxels(backend_, chunk, result.dims(), false) > UINT32_MAX)
            throw LimitError("the grid has too many voxels to label; use a lower `resolution`");
        number_voxels(backend_, chunk);
        chunk.add_field(backend_, FieldId::label);
        chunk.run_labels = {backend_, bricks};
        step.offsets = chunk.offsets.data();
        step.labels = chunk.field<u16>(FieldId::label);
        step.run_labels = chunk.run_labels.data();
        run_step(backend_, bricks, step);
        return result;
    }

    /// The grid with some of them filled, or emptied.
    [[nodiscard]] WholeGrid edited(std::span<const ComponentSize> chosen, bool adds) const {
        const WholeGrid& grid = source_.grid;
        const WholeGrid mask = drawn(chosen, false);
        const ReadableGrid changed(backend_, mask);
        GridHeader header = grid.header;
        if (adds) header.mode = row_of(grid.kind()).mode;
        Boxes doubts;
        WholeGrid result =
            derive(backend_,
                   {.header = header,
                    .keys = bricks_reached(backend_, grid.dims(), {{varying_, {{1, 1, 1}}}}),
                    .first = source_,
                    .second = &changed,
                    .doubts = is_level_set(grid.kind()) ? &doubts : nullptr},
                   Edited{adds});
        return mended(backend_, std::move(result), doubts, grid.band() + 2,
                      adds ? Redistanced::outside : Redistanced::inside);
    }

    std::vector<ComponentSize> by_size;

private:
    Backend& backend_;
    ReadableGrid source_;
    Boxes varying_;
    Chunk walls_;
    OwnedSpaces spaces_;
};

}  // namespace

WholeGrid with_voids_filled(Backend& backend, WholeGrid grid) {
    if (!grid.header.has_volume()) grid.header.mode = Mode::solid;
    const Components voids(backend, grid, false);
    return voids.by_size.empty() ? std::move(grid) : voids.edited(voids.by_size, true);
}

WholeGrid largest_components(Backend& backend, WholeGrid grid, u64 count) {
    const Components pieces(backend, grid, true);
    if (pieces.by_size.size() <= count) return grid;
    return pieces.edited(std::span(pieces.by_size).subspan(count), false);
}

WholeGrid components_of(Backend& backend, const WholeGrid& grid) {
    const Components pieces(backend, grid, true);
    if (pieces.by_size.size() > max_parts) {
        throw LimitError(fmt::format(
            "the grid has {} pieces, and the limit is 65,535 labels; `keep` the largest first",
            pieces.by_size.size()));
    }
    return pieces.drawn(pieces.by_size, true);
}

}  // namespace voxelize
