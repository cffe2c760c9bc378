// Looks up the spelling of an enumerator, with one error message for all of them.
#pragma once

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <span>
#include <string_view>
#include <vector>
#include <voxelize/error.hpp>

namespace voxelize {

/// The enumerator whose position in `names` holds `name`. `what` is such as "mode".
template <class Enum>
Enum parse_name(std::string_view what, std::span<const std::string_view> names,
                std::string_view name) {
    for (std::size_t i = 0; i < names.size(); ++i) {
        if (names[i] == name) return static_cast<Enum>(i);
    }
    throw OptionError(
        fmt::format("unknown {} '{}'; use one of: {}", what, name, fmt::join(names, ", ")));
}

template <class Rows>
std::vector<std::string_view> names_of(const Rows& rows) {
    std::vector<std::string_view> names;
    names.reserve(rows.size());
    for (const auto& row : rows) names.push_back(row.name);
    return names;
}

/// The row of a table that has this `name`.
template <class Rows>
const auto& row_named(std::string_view what, const Rows& rows, std::string_view name) {
    return rows[parse_name<std::size_t>(what, names_of(rows), name)];
}

}  // namespace voxelize
