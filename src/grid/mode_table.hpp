// What other code needs to know of each mode. How it is computed is in src/modes/recipes.cpp.
#pragma once

#include <array>
#include <string_view>
#include <voxelize/options.hpp>

namespace voxelize {

/// What a grid's numbers stand for. They are NanoVDB's codes.
enum class GridClass : std::uint8_t { none = 0, level_set = 1, fog_volume = 2 };

struct ModeRow {
    Mode mode;
    std::string_view name;
    std::string_view summary;                   ///< Its line in the help.
    bool has_volume = false;                    ///< Whether it fills more than the surface.
    std::string_view array_name = "occupancy";  ///< Of its main array, in files that name one.
    std::string_view vdb_name = "density";
    GridClass grid_class = GridClass::fog_volume;
};

inline constexpr std::array mode_table{
    ModeRow{Mode::surface, "surface", "those that a triangle passes through"},
    ModeRow{Mode::conservative, "conservative", "also those that it only touches"},
    ModeRow{Mode::thin, "thin", "a shell one voxel thick"},
    ModeRow{Mode::solid, "solid", "those whose centre is inside", true},
    ModeRow{Mode::filled, "filled", "solid and surface together", true},
    ModeRow{Mode::enclosed, "enclosed", "surface and all that it seals off", true},
    ModeRow{Mode::sdf, "sdf", "signed distance", true, "distance", "surface", GridClass::level_set},
    ModeRow{Mode::udf, "udf", "unsigned distance", false, "distance", "distance", GridClass::none},
    ModeRow{Mode::fraction, "fraction", "the share of each voxel that is inside", true, "fraction"},
};

constexpr const ModeRow& row_of(Mode mode) { return mode_table.at(static_cast<std::size_t>(mode)); }

/// A level set's full boxes are not active, and its bricks keep the mask of what is inside.
constexpr bool is_level_set(Mode mode) { return row_of(mode).grid_class == GridClass::level_set; }

}  // namespace voxelize
