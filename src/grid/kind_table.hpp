// What a grid's values are. Once a recipe has made a grid, code asks for this and not for its mode.
#pragma once

#include <array>
#include <string_view>
#include <voxelize/options.hpp>

namespace voxelize {

struct KindRow {
    Mode mode;                    ///< Of a grid that is known only by its kind.
    std::string_view array_name;  ///< Of its main array, in files that name one.
    std::string_view vdb_name;
};

/// In the order of `GridKind`.
inline constexpr std::array kind_table{
    KindRow{Mode::solid, "occupancy", "density"}, KindRow{Mode::fraction, "fraction", "density"},
    KindRow{Mode::sdf, "distance", "surface"}, KindRow{Mode::udf, "distance", "distance"}};

constexpr const KindRow& row_of(GridKind kind) {
    return kind_table.at(static_cast<std::size_t>(kind));
}

constexpr bool has_values(GridKind kind) { return kind != GridKind::occupancy; }

/// A level set's runs are not active, and its bricks keep the mask of what is inside.
constexpr bool is_level_set(GridKind kind) { return kind == GridKind::level_set; }

constexpr bool is_distance(GridKind kind) {
    return is_level_set(kind) || kind == GridKind::unsigned_distance;
}

}  // namespace voxelize
