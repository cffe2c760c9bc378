// What other code needs to know of each mode. How it is computed is in src/modes/recipes.cpp.
#pragma once

#include <array>
#include <string_view>
#include <voxelize/options.hpp>

namespace voxelize {

struct ModeRow {
    Mode mode;
    std::string_view name;
    std::string_view summary;                   ///< Its line in the help.
    bool has_volume = false;                    ///< Whether it fills more than the surface.
    std::string_view array_name = "occupancy";  ///< Of its main array, in files that name one.
    std::string_view vdb_name = "density";
    GridKind kind = GridKind::occupancy;
};

inline constexpr std::array mode_table{
    ModeRow{Mode::surface, "surface", "those that a triangle passes through"},
    ModeRow{Mode::conservative, "conservative", "also those that it only touches"},
    ModeRow{Mode::thin, "thin", "a shell one voxel thick"},
    ModeRow{Mode::solid, "solid", "those whose centre is inside", true},
    ModeRow{Mode::filled, "filled", "solid and surface together", true},
    ModeRow{Mode::enclosed, "enclosed", "surface and all that it seals off", true},
    ModeRow{Mode::sdf, "sdf", "signed distance", true, "distance", "surface", GridKind::level_set},
    ModeRow{Mode::udf, "udf", "unsigned distance", false, "distance", "distance",
            GridKind::unsigned_distance},
    ModeRow{Mode::fraction, "fraction", "the share of each voxel that is inside", true, "fraction",
            "density", GridKind::fraction},
};

constexpr const ModeRow& row_of(Mode mode) { return mode_table.at(static_cast<std::size_t>(mode)); }

/// A level set's full boxes are not active, and its bricks keep the mask of what is inside.
constexpr bool is_level_set(Mode mode) { return row_of(mode).kind == GridKind::level_set; }

/// The mode of a grid that is known only by its kind.
constexpr Mode mode_of(GridKind kind) {
    constexpr std::array modes{Mode::solid, Mode::fraction, Mode::sdf, Mode::udf};
    return modes.at(static_cast<std::size_t>(kind));
}

}  // namespace voxelize
