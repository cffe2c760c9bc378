// What other code needs to know of each mode. How it is computed is in src/modes/recipes.cpp.
#pragma once

#include "grid/kind_table.hpp"

namespace voxelize {

struct ModeRow {
    Mode mode;
    std::string_view name;
    std::string_view summary;  ///< Its line in the help.
    bool has_volume = false;   ///< Whether it fills more than the surface.
    GridKind kind = GridKind::occupancy;
};

inline constexpr std::array mode_table{
    ModeRow{Mode::surface, "surface", "those that a triangle passes through"},
    ModeRow{Mode::conservative, "conservative", "also those that it only touches"},
    ModeRow{Mode::thin, "thin", "a shell one voxel thick"},
    ModeRow{Mode::solid, "solid", "those whose centre is inside", true},
    ModeRow{Mode::filled, "filled", "solid and surface together", true},
    ModeRow{Mode::enclosed, "enclosed", "surface and all that it seals off", true},
    ModeRow{Mode::sdf, "sdf", "signed distance", true, GridKind::level_set},
    ModeRow{Mode::udf, "udf", "unsigned distance", false, GridKind::unsigned_distance},
    ModeRow{Mode::fraction, "fraction", "the share of each voxel that is inside", true,
            GridKind::fraction},
};

constexpr const ModeRow& row_of(Mode mode) { return mode_table.at(static_cast<std::size_t>(mode)); }

constexpr GridKind kind_of(Mode mode) { return row_of(mode).kind; }

}  // namespace voxelize
