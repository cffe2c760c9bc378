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
    bool has_volume = false;                    ///< Whether it fills more than the surface.
    std::string_view array_name = "occupancy";  ///< Of its main array, in files that name one.
    std::string_view vdb_name = "density";
    GridClass grid_class = GridClass::fog_volume;
};

inline constexpr std::array mode_table{
    ModeRow{Mode::surface, "surface"},
    ModeRow{Mode::conservative, "conservative"},
    ModeRow{Mode::thin, "thin"},
    ModeRow{Mode::solid, "solid", true},
    ModeRow{Mode::filled, "filled", true},
    ModeRow{Mode::enclosed, "enclosed", true},
    ModeRow{Mode::sdf, "sdf", true, "distance", "surface", GridClass::level_set},
    ModeRow{Mode::udf, "udf", false, "distance", "distance", GridClass::none},
    ModeRow{Mode::fraction, "fraction", true, "fraction"},
};

constexpr const ModeRow& row_of(Mode mode) { return mode_table.at(static_cast<std::size_t>(mode)); }

/// A level set's full boxes are not active, and its bricks keep the mask of what is inside.
constexpr bool is_level_set(Mode mode) { return row_of(mode).grid_class == GridClass::level_set; }

}  // namespace voxelize
