// What the text headers of NRRD and MetaImage share.
#pragma once

#include <fmt/format.h>

#include <cmath>

#include "load/headers.hpp"
#include "load/stored_array.hpp"
#include "read/scanner.hpp"

namespace voxelize::loading {

inline double number_in(std::string_view word) {
    const auto number = reading::parse_number(reading::trimmed(word));
    if (!number || !(std::abs(number->value) < 1e15))
        fail_damaged(fmt::format("{} is not a finite number", reading::quote(word)));
    return number->value;
}

/// numpy's code for a type, and a format's names for it.
using TypeNames = std::pair<std::string_view, std::string_view>;

/// `stated` is the name as the file has it, for the error.
inline NumberType type_named(std::span<const TypeNames> types, std::string_view name,
                             std::string_view stated, bool is_big_endian) {
    for (const auto& [code, names] : types) {
        if (reading::is_any_keyword(name, names))
            return parse_number_type(fmt::format("{}{}", is_big_endian ? '>' : '<', code));
    }
    fail_damaged(fmt::format("{} is no type of number", reading::quote(stated)));
}

}  // namespace voxelize::loading
