// Cutting a grid to other bounds, and constructive solid geometry.
#include <fmt/format.h>

#include <numeric>
#include <voxelize/error.hpp>

#include "filters/filters.hpp"

namespace voxelize {
namespace {

void name_only_part(GridHeader& header) {
    if (header.channels.label) return;
    header.label_names = {"mesh"};
    header.label_values = {1};
}

/// Adds the other's parts, and gives their labels by those that they had. One of the same name and
/// label is the same part, and one whose label is taken gets the lowest that is free.
std::vector<u16> merge_labels(GridHeader& header, GridHeader other) {
    name_only_part(header);
    name_only_part(other);
    std::vector<u16> renumbered(max_parts + 1);
    std::vector<const std::string*> names(max_parts + 1);
    std::vector<bool> is_taken(max_parts + 1);
    const std::vector<std::string> own_names = header.label_names;
    for (std::size_t part = 0; part < own_names.size(); ++part) {
        names[header.label_values[part]] = &own_names[part];
        is_taken[header.label_values[part]] = true;
    }
    for (const u16 label : other.label_values) is_taken[label] = true;
    u32 free = 1;
    for (std::size_t part = 0; part < other.label_names.size(); ++part) {
        const u16 label = other.label_values[part];
        renumbered[label] = label;
        if (names[label] != nullptr && *names[label] == other.label_names[part]) continue;
        if (names[label] != nullptr) {
            while (free <= max_parts && is_taken[free]) ++free;
            if (free > max_parts)
                throw LimitError("the grids have over 65,535 labels between them");
            renumbered[label] = static_cast<u16>(free++);
        }
        header.label_names.push_back(other.label_names[part]);
        header.label_values.push_back(renumbered[label]);
    }
    return renumbered;
}

}  // namespace

Placement part_of(Placement placement, const Range& voxels) {
    if (largest(voxels.size()) > max_voxels_per_axis) {
        throw LimitError(
            fmt::format("the result would be {} voxels long, and the limit is 65,536; check the "
                        "units of its lengths",
                        largest(voxels.size())));
    }
    if (!(voxels.low == Point{0, 0, 0})) {
        const Real3 low = voxels.low.as<double>();
        placement.origin = voxels_to_world(placement).point({low.x, low.y, low.z});
    }
    placement.dims = to_index3(voxels.size());
    return placement;
}

namespace {

WholeGrid copy_of(Backend& backend, const WholeGrid& grid, const Range& voxels) {
    GridHeader header = grid.header;
    header.placement = part_of(header.placement, voxels);
    const ReadableGrid source(backend, grid);
    const Boxes varying = varying_boxes(backend, source);
    const Influence moved{.map = {.offset = voxels.low.as<double>() * -1.0}};
    return derive(backend,
                  {.header = header,
                   .keys = bricks_reached(backend, voxels.size(), {{varying, moved}}),
                   .first = source,
                   .is_in_place = false},
                  Shifted{voxels.low, false});
}

}  // namespace

WholeGrid copied(Backend& backend, const WholeGrid& grid) {
    return copy_of(backend, grid, grid.voxels());
}

WholeGrid recut(Backend& backend, WholeGrid grid, const Range& voxels) {
    if (voxels.low == Point{0, 0, 0} && voxels.size() == grid.dims()) return grid;
    return copy_of(backend, grid, voxels);
}

WholeGrid complement(Backend& backend, const WholeGrid& grid) {
    const ReadableGrid source(backend, grid);
    const Boxes varying = varying_boxes(backend, source);
    std::vector<Range> rows;
    for (i32 x = 0; x < grid.dims().x; x += 8)
        rows.push_back({{x, 0, 0}, {x, grid.dims().y - 1, 0}});
    const Boxes floor = Boxes::view_of(backend, rows);
    GridHeader header = grid.header;
    header.mode = row_of(grid.kind()).mode;
    return derive(backend,
                  {header, bricks_reached(backend, grid.dims(), {{varying}, {floor}}), source},
                  Shifted{{0, 0, 0}, true});
}

WholeGrid combined(Backend& backend, const WholeGrid& first, const WholeGrid& second,
                   SetOperation operation, bool is_same_model) {
    const bool unites = operation == SetOperation::unite;
    GridHeader header = first.header;
    if (unites && second.header.has_volume() && !header.has_volume())
        header.mode = second.header.mode;
    std::vector<u16> renumbered;
    if (is_same_model && unites) {
        renumbered.resize(header.channels.label ? max_parts + 1 : 0);
        std::iota(renumbered.begin(), renumbered.end(), 0);
    } else if (unites) {
        if (header.channels.label || second.header.channels.label)
            renumbered = merge_labels(header, second.header);
        for (const Field& field : fields_in(second.header.channels))
            header.channels.*field.flag = true;
    }
    const ReadableGrid a(backend, first);
    const ReadableGrid b(backend, second);
    const Boxes of_a = varying_boxes(backend, a);
    const Boxes of_b = varying_boxes(backend, b);
    Boxes doubts;
    WholeGrid result =
        derive(backend,
               {.header = header,
                .keys = bricks_reached(backend, first.dims(), {{of_a}, {of_b}}),
                .first = a,
                .second = &b,
                .has_second_channels = true,
                .renumbered = renumbered,
                .doubts = is_level_set(first.kind()) && !is_same_model ? &doubts : nullptr},
               Combined{operation, is_same_model});
    return mended(backend, std::move(result), doubts, 0,
                  unites ? Redistanced::outside : Redistanced::inside);
}

}  // namespace voxelize
