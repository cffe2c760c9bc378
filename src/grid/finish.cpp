#include "grid/finish.hpp"

#include <fmt/format.h>

#include <numeric>

#include "grid/labels.hpp"
#include "mesh/transform.hpp"

namespace voxelize {

namespace {

template <class T>
std::span<T> elements_of(GridData& grid, FieldId id) {
    return {reinterpret_cast<T*>(grid.fields[id].data()), grid.fields[id].size() / sizeof(T)};
}

void turn_normals(GridData& grid) {
    const Transform turn = Transform{grid.placement.directions}.for_normals();
    for (Normal& normal : elements_of<Normal>(grid, FieldId::normal)) {
        const Vec3 turned = turn.direction({normal[0], normal[1], normal[2]});
        const double length = std::sqrt(dot(turned, turned));
        for (std::size_t i = 0; i < 3 && length > 0; ++i) {
            normal[i] = static_cast<float>(turned[i] / length + 0.0);
        }
    }
}

void warn_of_empty_labels(GridData& grid) {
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
         advice_for(grid.provenance.sizing,
                    fmt::format("no voxel has label {}: another part covers it, it is thinner than "
                                "a voxel, or it lies outside the grid; try another "
                                "`label_priority`, or a higher `resolution`",
                                names))});
}

}  // namespace

void number_labels(GridData& grid) {
    const std::size_t parts = grid.label_names.size();
    if (grid.label_values.empty()) {
        grid.label_values.resize(parts);
        std::iota(grid.label_values.begin(), grid.label_values.end(), 1);
    }
    grid.label_voxels.assign(parts, 0);
    const auto number = [&](std::uint16_t& label, std::uint64_t voxels) {
        if (label == 0 || label > parts) return;
        grid.label_voxels[label - 1] += voxels;
        label = grid.label_values[label - 1];
    };
    for (std::uint16_t& label : elements_of<std::uint16_t>(grid, FieldId::label)) number(label, 1);
    for (FullBox& full : grid.full_boxes) {
        number(full.label, is_level_set(grid.mode) ? 0 : full.box.volume());
    }
}

void within_host_memory(const std::function<void()>& work) {
    try {
        work();
    } catch (const std::bad_alloc&) {
        throw LimitError(
            "this machine's memory ran out; try a lower `resolution` or a smaller mesh");
    }
}

Grid finish_grid(Grid fresh) {
    if (const std::shared_ptr<const PartPaint> paint = GridAccess::data_of(fresh).paint)
        fresh = paint_labels(fresh, *paint);
    GridData& grid = GridAccess::data_of_fresh(fresh);
    if (!is_level_set(grid.mode)) grid.paint = nullptr;
    if (grid.placement.is_turned()) turn_normals(grid);
    if (grid.channels.label) {
        number_labels(grid);
        warn_of_empty_labels(grid);
    }
    return fresh;
}

}  // namespace voxelize
