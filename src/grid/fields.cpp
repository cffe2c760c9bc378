#include "grid/fields.hpp"

#include <algorithm>
#include <span>

#include "base/names.hpp"

namespace voxelize {

const Field& field_named(std::string_view name) {
    if (name == occupancy_field.name) return occupancy_field;
    if (name == fields[0].name) return fields[0];
    return row_named("channel", std::span(fields).subspan(1), name);
}

std::vector<Field> fields_in(GridKind kind, Channels channels) {
    std::vector<Field> present;
    std::ranges::copy_if(fields, std::back_inserter(present),
                         [&](const Field& field) { return field.is_in(kind, channels); });
    return present;
}

std::size_t bytes_per_voxel(GridKind kind, Channels channels) {
    std::size_t bytes = 0;
    for (const Field& field : fields) bytes += field.is_in(kind, channels) ? field.bytes() : 0;
    return bytes;
}

Channels parse_channels(std::string_view comma_separated) {
    Channels channels;
    while (!comma_separated.empty()) {
        const std::string_view name = comma_separated.substr(0, comma_separated.find(','));
        channels.*row_named("channel", std::span(fields).subspan(1), name).flag = true;
        comma_separated.remove_prefix(std::min(name.size() + 1, comma_separated.size()));
    }
    return channels;
}

}  // namespace voxelize
