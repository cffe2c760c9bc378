// The header of numpy's file of one array.
#pragma once

#include <fmt/format.h>

#include "grid/fields.hpp"
#include "write/bytes.hpp"

namespace voxelize::writing {

inline constexpr std::size_t npy_header_bytes = 128;  ///< The data starts at a multiple of 64.

/// `shape` is what stands between a Python tuple's brackets.
inline Bytes npy_header(const Scalar& scalar, std::string_view shape) {
    constexpr std::string_view magic{"\x93NUMPY\x01\x00", 8};
    constexpr std::uint16_t text_length = npy_header_bytes - magic.size() - 2;
    const std::string text = fmt::format(
        "{{'descr': '{}', 'fortran_order': False, 'shape': ({}), }}", scalar.npy, shape);
    return Bytes(magic) + packed(text_length) + fmt::format("{:{}}\n", text, text_length - 1);
}

/// For elements of the field along these axes.
inline Bytes npy_header(const Field& field, const std::string& axes) {
    const bool needs_comma = axes.find(',') == std::string::npos;
    return npy_header(field.scalar, field.components > 1
                                        ? fmt::format("{}, {}", axes, field.components)
                                        : axes + (needs_comma ? "," : ""));
}

}  // namespace voxelize::writing
