// Units of length, by the symbols that images' headers have for them.
#pragma once

#include <algorithm>
#include <array>
#include <optional>
#include <string_view>

namespace voxelize {

struct UnitRow {
    std::string_view name;
    double millimetres;
};

/// It starts in the order of `LengthUnit`.
inline constexpr auto unit_table = std::to_array<UnitRow>({{"mm", 1},
                                                           {"cm", 10},
                                                           {"m", 1000},
                                                           {"in", 25.4},
                                                           {"ft", 304.8},
                                                           {"um", 0.001},
                                                           {"microns", 0.001},
                                                           {"nm", 1e-6}});

inline std::optional<double> millimetres_in(std::string_view unit) {
    const auto row = std::ranges::find(unit_table, unit, &UnitRow::name);
    return row == unit_table.end() ? std::nullopt : std::optional(row->millimetres);
}

/// Empty if it has none. Files keep their units as floats, so they are seldom exact.
inline std::string_view unit_name(double millimetres) {
    const auto row = std::ranges::find_if(unit_table, [&](const UnitRow& unit) {
        return millimetres > unit.millimetres * (1 - 1e-6) &&
               millimetres < unit.millimetres * (1 + 1e-6);
    });
    return row == unit_table.end() ? "" : row->name;
}

}  // namespace voxelize
