#include "python/grid_state.hpp"

#include <voxelize/error.hpp>
#include <voxelize/write.hpp>

#include "grid/grid_data.hpp"

namespace voxelize::python {
namespace {

/// Format 1 carries the name of the release that first wrote it. Every later version reads it, so
/// new items go at the end, and a state may stop before them.
constexpr std::string_view format_1 = "0.1.0";

}  // namespace

nb::tuple grid_state(const Grid& grid) {
    std::vector<bool> has;
    for (const Field& field : fields_in(every_channel()))
        has.push_back(grid.channels().*field.flag);
    nb::list state(
        nb::make_tuple(format_1, nb::make_tuple(grid.origin(), grid.voxel_size(), grid.dims()),
                       to_string(grid.mode()), has, grid.background(), grid.voxel_count(),
                       grid.triangles_processed(), to_list(grid.label_names(), to_bytes),
                       packed(grid.bricks()), packed(grid.full_boxes())));
    for (const Field& field : fields) {
        state.append(packed(grid.field_bytes(field.name)));
    }
    state.append(nb::make_tuple(to_tuple(grid.placement()), grid.transform(),
                                grid.millimetres_per_unit(), grid.label_values(),
                                grid.label_voxels(), to_string(grid.up())));
    return nb::tuple(state);
}

Grid grid_from_state(const nb::tuple& state) {
    if (nb::cast<std::string>(state[0]) != format_1) {
        throw InputError("this grid was pickled by a later version; upgrade voxelize");
    }
    const auto [origin, voxel_size, dims] = nb::cast<std::tuple<Vec3, Vec3, Index3>>(state[1]);
    GridData grid{{.placement = {origin, voxel_size, dims},
                   .mode = parse_mode(nb::cast<std::string>(state[2])),
                   .background = nb::cast<float>(state[4]),
                   .voxel_count = nb::cast<std::uint64_t>(state[5]),
                   .triangles_processed = nb::cast<std::uint64_t>(state[6]),
                   .label_names = from_bytes(nb::cast<std::vector<nb::bytes>>(state[7]))},
                  unpacked<Brick, LargeArray<Brick>>(state[8]),
                  unpacked<FullBox>(state[9])};
    // It has a flag for each channel that its writer knew, and an array for those and the values.
    const auto has = nb::cast<std::vector<bool>>(state[3]);
    for (std::size_t i = 0; i <= has.size() && i < field_count; ++i) {
        if (i > 0) grid.channels.*fields[i].flag = has[i - 1];
        grid.fields.items[i] = unpacked<std::byte, LargeArray<std::byte>>(state[10 + i]);
    }
    if (const std::size_t next = 11 + has.size(); next < state.size()) {
        const auto more = nb::cast<nb::tuple>(state[next]);
        grid.placement.directions = nb::cast<AxisDirections>(more[0][3]);
        if (const auto space = nb::cast<std::optional<std::string>>(more[0][4]))
            grid.placement.space = parse_patient_space(*space);
        grid.transform = nb::cast<Matrix4>(more[1]);
        grid.placement.millimetres_per_unit = nb::cast<std::optional<double>>(more[2]);
        grid.label_values = nb::cast<std::vector<std::uint16_t>>(more[3]);
        grid.label_voxels = nb::cast<std::vector<std::uint64_t>>(more[4]);
        if (more.size() > 5) grid.up = parse_up_axis(nb::cast<std::string>(more[5]));
    } else if (grid.channels.label) {
        count_labels(grid);
    }
    return Grid(std::make_shared<const GridData>(std::move(grid)));
}

}  // namespace voxelize::python
