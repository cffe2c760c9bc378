#include "write/vdb_header.hpp"

#include <fmt/format.h>
#include <openvdb/version.h>

#include <random>

namespace voxelize {

std::string openvdb_version() { return OPENVDB_LIBRARY_VERSION_STRING; }

namespace writing {
namespace {

/// Readers tell by it whether a file has been replaced.
std::string random_uuid() {
    std::random_device source;
    std::array<std::uint32_t, 4> words{};
    for (std::uint32_t& word : words) word = source();
    return fmt::format("{:08x}-{:04x}-4{:03x}-a{:03x}-{:04x}{:08x}", words[0], words[1] >> 16,
                       words[1] & 0xFFF, words[2] >> 20, words[2] & 0xFFFF, words[3]);
}

}  // namespace

Bytes vdb_file_header(const VdbMetadata& metadata, std::size_t grids) {
    constexpr std::array<std::uint32_t, 3> versions{224, OPENVDB_LIBRARY_MAJOR_VERSION_NUMBER,
                                                    OPENVDB_LIBRARY_MINOR_VERSION_NUMBER};
    constexpr Flag has_grid_offsets = 1;
    Bytes out =
        packed(std::array{' ', 'B', 'D', 'V'}, std::uint32_t{0}, versions, has_grid_offsets);
    out += random_uuid();
    put_metadata(out, metadata);
    put(out, static_cast<std::int32_t>(grids));
    return out;
}

void put_metadata(Bytes& out, const VdbMetadata& metadata) {
    constexpr std::array type_names{"string", "int32", "int64", "vec3i", "double"};
    const auto bytes_of = []<class T>(const T& value) {
        if constexpr (std::is_same_v<T, std::string>) {
            return value;
        } else {
            return packed(value);
        }
    };
    put(out, static_cast<std::uint32_t>(metadata.size()));
    for (const auto& [name, value] : metadata) {
        put_sized(out, name);
        put_sized(out, type_names.at(value.index()));
        put_sized(out, std::visit(bytes_of, value));
    }
}

bool has_vdb_map(const Grid& grid) {
    return !grid.placement().is_turned() || std::abs(vdb_transform(grid).determinant()) >= 3e-15;
}

void put_vdb_map(Bytes& out, const Grid& grid) {
    const auto [axes, offset] = vdb_transform(grid);
    if (grid.placement().is_turned()) {
        put_sized(out, "AffineMap");
        return put(out, axes[0], 0.0, axes[1], 0.0, axes[2], 0.0, offset, 1.0);
    }
    const Vec3 scale = vdb_scale(grid);
    const bool is_uniform = scale[0] == scale[1] && scale[0] == scale[2];
    const Vec3 inverse{1 / scale[0], 1 / scale[1], 1 / scale[2]};
    put_sized(out, is_uniform ? "UniformScaleTranslateMap" : "ScaleTranslateMap");
    put(out, offset, scale, scale, inverse);
    for (const double each : inverse) put(out, each * each);
    put(out, scaled(inverse, 0.5));
}

}  // namespace writing
}  // namespace voxelize
