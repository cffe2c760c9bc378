#include "write/vdb_grids.hpp"

#include "grid/fields.hpp"
#include "write/colors.hpp"
#include "write/json.hpp"
#include "write/write_task.hpp"

namespace voxelize::writing {
namespace {

/// Reads a field's elements as `T`, with each number put through `convert`.
template <class T, class Number, class Convert>
auto reader_of(const Grid& grid, const Field& field, Convert convert) {
    const auto* const numbers =
        reinterpret_cast<const Number*>(grid.field_bytes(field.name).data());
    return [numbers, convert, each = field.components](std::uint64_t first, std::span<T> out) {
        auto* const to = reinterpret_cast<decltype(convert(*numbers))*>(out.data());
        std::transform(numbers + first * each, numbers + (first + out.size()) * each, to, convert);
    };
}

constexpr auto same_float = [](float number) { return number; };

/// Bytes become floats from 0 to 1, in linear light.
template <class T>
VdbGrid<T> float_grid(const Grid& grid, const Field& field) {
    VdbGrid<T> result{.source = &grid, .name = field.name};
    float full = field.full;
    if (field.scalar == scalar::uint8) {
        const auto convert = [linear = linear_table(), is_srgb = field.is_srgb](std::uint8_t code) {
            return is_srgb ? linear[code] : static_cast<float>(code) / 255;
        };
        full = convert(static_cast<std::uint8_t>(full));
        result.read = reader_of<T, std::uint8_t>(grid, field, convert);
    } else {
        result.read = reader_of<T, float>(grid, field, same_float);
    }
    std::fill_n(reinterpret_cast<float*>(&result.full), field.components, full);
    return result;
}

AnyVdbGrid channel_grid(const Grid& grid, const Field& field) {
    if (field.components == 3) return float_grid<Normal>(grid, field);
    if (field.scalar == scalar::float32 || field.scalar == scalar::uint8)
        return float_grid<float>(grid, field);
    const auto whole = [](std::uint32_t number) { return static_cast<std::int32_t>(number); };
    VdbGrid<std::int32_t> result{.source = &grid, .name = field.name};
    if (field.id == FieldId::label) result.contents = TreeOf::labels;
    if (field.scalar == scalar::uint16) {
        result.read = reader_of<std::int32_t, std::uint16_t>(grid, field, whole);
    } else {
        result.read = reader_of<std::int32_t, std::uint32_t>(grid, field, whole);
    }
    return result;
}

GridClass class_of(GridKind kind) {
    if (kind == GridKind::level_set) return GridClass::level_set;
    return kind == GridKind::unsigned_distance ? GridClass::none : GridClass::fog_volume;
}

AnyVdbGrid main_grid(const Grid& grid, VdbType type) {
    constexpr TreeOf contents = TreeOf::main_values;
    const KindRow& row = row_of(grid.kind());
    if (!has_values(grid.kind()) && type == VdbType::boolean) {
        // NanoVDB rejects a fog volume that is not of floats.
        return VdbGrid<Flag>{&grid, row.vdb_name, contents, GridClass::none, 0, 1};
    }
    VdbGrid<float> main{&grid,
                        row.vdb_name,
                        contents,
                        class_of(grid.kind()),
                        grid.background(),
                        is_level_set(grid.kind()) ? -grid.background() : 1};
    if (has_values(grid.kind()))
        main.read = reader_of<float, float>(grid, field_of(FieldId::values), same_float);
    return main;
}

}  // namespace

std::vector<AnyVdbGrid> vdb_grids(const Grid& grid, VdbType type) {
    std::vector<AnyVdbGrid> grids{main_grid(grid, type)};
    if (grid.channels().dual) throw OptionError("OpenVDB cannot hold the dual channel");
    for (const Field& field : fields_in(grid.channels()))
        grids.push_back(channel_grid(grid, field));
    return grids;
}

VdbMetadata vdb_metadata(const Grid& grid) {
    VdbMetadata metadata{{"creator", "voxelize"},
                         {"dims", grid.dims()},
                         {"mode", std::string(to_string(grid.mode()))},
                         {"format_version", format_version}};
    if (grid.channels().label) {
        metadata["labels"] = json_list(grid.label_names(), Alphabet::utf8);
        metadata["label_values"] = json_list(grid.label_values());
    }
    if (const auto space = grid.placement().space)
        metadata["space"] = std::string(to_string(*space));
    if (const auto unit = grid.millimetres_per_unit()) metadata["millimetres_per_unit"] = *unit;
    metadata["up"] = std::string(to_string(grid.up()));
    return metadata;
}

Vec3 vdb_scale(const Grid& grid) {
    const Vec3& sides = grid.voxel_size();
    const auto [least, most] = std::ranges::minmax(sides);
    return most <= least * (1 + 1e-9) ? Vec3{sides[0], sides[0], sides[0]} : sides;
}

Transform vdb_transform(const Grid& grid) {
    const Placement& placement = grid.placement();
    return Transform{placement.directions, centres_to_world(placement).offset} *
           scaling(vdb_scale(grid));
}

}  // namespace voxelize::writing
