// FNV-1a of 64 bits, which is the same in every process and version.
#pragma once

#include <cstdint>
#include <string_view>

namespace voxelize {

constexpr std::uint64_t fnv1a(std::string_view bytes, std::uint64_t hash = 0xCBF2'9CE4'8422'2325) {
    for (const char byte : bytes) hash = (hash ^ static_cast<std::uint8_t>(byte)) * 0x100'0000'01B3;
    return hash;
}

}  // namespace voxelize
