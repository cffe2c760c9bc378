#include "python/grid_state.hpp"

#include <cstring>
#include <voxelize/error.hpp>

#include "core/grid_data.hpp"

namespace voxelize::python {
namespace {

/// Format 1 carries the name of the release that first wrote it. Every later version reads it, so
/// new items go at the end, and a state may stop before them.
constexpr std::string_view format_1 = "0.1.0";

template <class T>
nb::bytes packed(std::span<const T> items) {
    return nb::bytes(items.data(), items.size_bytes());
}

template <class T>
std::vector<T> unpacked(nb::handle object) {
    const auto bytes = nb::cast<nb::bytes>(object);
    std::vector<T> items(bytes.size() / sizeof(T));
    if (!items.empty()) std::memcpy(items.data(), bytes.data(), items.size() * sizeof(T));
    return items;
}

}  // namespace

nb::tuple grid_state(const Grid& grid) {
    const Channels has = grid.channels();
    return nb::make_tuple(format_1, to_tuple(grid.placement()), to_string(grid.mode()),
                          std::array{has.count, has.normal, has.color, has.label},
                          grid.background(), grid.voxel_count(), grid.triangles_processed(),
                          to_list(grid.label_names(), to_bytes), packed(grid.bricks()),
                          packed(grid.full_boxes()), packed(grid.values()), packed(grid.counts()),
                          packed(grid.normals()), packed(grid.colors()), packed(grid.labels()));
}

Grid grid_from_state(const nb::tuple& state) {
    if (nb::cast<std::string>(state[0]) != format_1) {
        throw InputError("this grid was pickled by a later version; upgrade voxelize");
    }
    const auto [count, normal, color, label] = nb::cast<std::array<bool, 4>>(state[3]);
    return Grid(std::make_shared<const GridData>(
        GridData{.placement = *to_placement(nb::cast<PlacementTuple>(state[1])),
                 .mode = parse_mode(nb::cast<std::string>(state[2])),
                 .channels = {count, normal, color, label},
                 .background = nb::cast<float>(state[4]),
                 .voxel_count = nb::cast<std::uint64_t>(state[5]),
                 .triangles_processed = nb::cast<std::uint64_t>(state[6]),
                 .label_names = from_bytes(nb::cast<std::vector<nb::bytes>>(state[7])),
                 .bricks = unpacked<Brick>(state[8]),
                 .full_boxes = unpacked<FullBox>(state[9]),
                 .values = unpacked<float>(state[10]),
                 .counts = unpacked<std::uint32_t>(state[11]),
                 .normals = unpacked<Normal>(state[12]),
                 .colors = unpacked<Color>(state[13]),
                 .labels = unpacked<std::uint16_t>(state[14])}));
}

}  // namespace voxelize::python
