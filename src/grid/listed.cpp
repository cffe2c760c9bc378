#include "grid/listed.hpp"

#include <algorithm>

#include "grid/mode_table.hpp"

namespace voxelize {

void list_indices(std::span<const Grid> grids, bool is_numbered, std::int32_t* out) {
    std::vector<Index3> rows;
    for (std::int32_t number = 0; const Grid& grid : grids) {
        if (!is_numbered) {
            grid.copy_coordinates({reinterpret_cast<Index3*>(out), grid.voxel_count()});
            out += 3 * grid.voxel_count();
            continue;
        }
        rows.resize(grid.voxel_count());
        grid.copy_coordinates(rows);
        for (const Index3& row : rows) {
            *out++ = number;
            out = std::ranges::copy(row, out).out;
        }
        ++number;
    }
}

void list_field(std::span<const Grid> grids, const Field& field, std::byte* out) {
    const auto repeat = [&](const Element& element, std::uint64_t count) {
        for (; count > 0; --count) out = std::copy_n(element.begin(), field.bytes(), out);
    };
    for (const Grid& grid : grids) {
        if (field.name == occupancy_field.name || !field.is_in(grid.kind(), grid.channels())) {
            repeat(field.element_of(field.flag == nullptr ? 1 : 0), grid.voxel_count());
            continue;
        }
        out = std::ranges::copy(grid.field_bytes(field.name), out).out;
        if (is_level_set(grid.kind())) continue;
        for (const FullBox& full : grid.full_boxes())
            repeat(field.in_full_box(full.label), full.box.volume());
    }
}

}  // namespace voxelize
