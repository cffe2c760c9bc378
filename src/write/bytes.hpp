// Building binary data in memory.
#pragma once

#include <bit>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>

namespace voxelize::writing {

static_assert(std::endian::native == std::endian::little, "values are written as memory has them");

using Bytes = std::string;

template <class T>
std::string_view as_text(std::span<T> values) {
    return {reinterpret_cast<const char*>(values.data()), values.size_bytes()};
}

/// Appends numbers, or arrays of them, with nothing between.
template <class... T>
void put(Bytes& out, const T&... values) {
    static_assert((std::is_trivially_copyable_v<T> && ...));
    (out.append(reinterpret_cast<const char*>(&values), sizeof(T)), ...);
}

template <class... T>
Bytes packed(const T&... values) {
    Bytes out;
    put(out, values...);
    return out;
}

/// Appends a 32-bit length and then the bytes.
inline void put_sized(Bytes& out, std::string_view bytes) {
    put(out, static_cast<std::uint32_t>(bytes.size()));
    out += bytes;
}

constexpr std::uint64_t divide_up(std::uint64_t size, std::uint64_t step) {
    return (size + step - 1) / step;
}

/// Appends zeros up to a multiple of `step`.
inline void pad_to(Bytes& out, std::size_t step) { out.resize(divide_up(out.size(), step) * step); }

}  // namespace voxelize::writing
