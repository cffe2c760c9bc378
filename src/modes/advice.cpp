#include "modes/advice.hpp"

#include <fmt/format.h>

namespace voxelize {
namespace {

const char* why_empty(const Outcome& outcome, Mode mode, bool is_outside, bool is_cropped) {
    if (is_outside)
        return "the mesh lies outside the grid; check `bounds`, and the mesh's units and axes";
    if (outcome.is_cut_by_alpha)
        return "no triangle in the grid is opaque enough, or has any area; check `alpha_cutoff`";
    if (outcome.is_reshaped)
        return "nothing is left in the grid after `offset`, `hollow` or `invert`; check their "
               "units";
    if (mode == Mode::solid || mode == Mode::fraction) {
        if (outcome.is_planar) return "a flat mesh has no inside; try `mode=filled`";
        if (is_cropped)
            return "the grid holds none of the inside, or it is thinner than a voxel; check "
                   "`bounds`, or try `mode=filled`";
        return "the solid is thinner than a voxel, or its faces enclose nothing; try `mode=filled` "
               "or a higher `resolution`";
    }
    if (is_distance(mode)) {
        return is_cropped ? "no voxel's centre is within the band; check `band` and `bounds`"
                          : "no voxel's centre is within the band; raise `band`";
    }
    if (is_cropped && row_of(mode).has_volume)
        return "the grid holds none of the solid; check `bounds`";
    if (is_cropped)
        return "no triangle passes through the grid; check `bounds`, or try `mode=solid` if the "
               "mesh surrounds it";
    return "the triangles have no area at this voxel size, or miss every voxel's centre line; try "
           "`mode=conservative`";
}

/// Faces that are buried or crowded add area, so it counts for no more than the mesh's box has.
bool is_thin(const Outcome& outcome, u64 voxels) {
    const double area = least(outcome.area, box_area(outcome.mesh_bounds));
    return area > 64 && static_cast<double>(voxels) < area / 4;
}

void warn_of_empty_labels(GridHeader& grid) {
    constexpr std::size_t most_named = 5;
    std::string names;
    std::size_t empty = 0;
    for (std::size_t part = 0; part < grid.label_names.size(); ++part) {
        if (grid.label_voxels[part] > 0 || ++empty > most_named) continue;
        names += fmt::format("{}{} ('{}')", empty > 1 ? ", " : "", grid.label_values[part],
                             grid.label_names[part]);
    }
    if (empty == 0) return;
    if (empty > most_named) names += fmt::format(" and {} more", empty - most_named);
    grid.warnings.push_back(
        {"empty_label",
         fmt::format("no voxel has label {}: another part covers it, it is thinner than "
                     "a voxel, or it lies outside the grid; try another "
                     "`label_priority`, or a higher `resolution`",
                     names)});
}

}  // namespace

void add_advice(const Outcome& outcome, GridHeader& result) {
    const Range grid{{0, 0, 0}, to_point(result.placement.dims) * voxel_units};
    const Range& mesh = outcome.mesh_bounds;
    const bool is_cropped = !grid.contains(mesh);
    const auto warn = [&](const char* code, const std::string& message) {
        result.warnings.push_back({code, message});
    };

    if (result.voxel_count == 0) {
        const bool is_outside = is_cropped && (mesh & Range{grid.low + 1, grid.high - 1}).empty();
        warn("empty_result", std::string("no voxel is set: ") +
                                 why_empty(outcome, result.mode, is_outside, is_cropped));
    } else if (result.mode == Mode::solid && !is_cropped && !outcome.is_reshaped &&
               is_thin(outcome, result.voxel_count)) {
        warn("thin_solid",
             "the solid is mostly thinner than a voxel, so parts are missing; try `mode=filled` or "
             "a higher `resolution`");
    }
    if (result.mode == Mode::enclosed && !is_cropped && result.voxel_count != 0 &&
        !outcome.is_reshaped &&
        (result.voxel_count - outcome.surface_voxels) * 100 < outcome.surface_voxels) {
        warn("little_enclosed",
             "almost nothing is enclosed: the mesh is thin, or has a hole wider than a voxel; try "
             "`mode=filled`");
    }
    if (result.channels.label) warn_of_empty_labels(result);
}

}  // namespace voxelize
