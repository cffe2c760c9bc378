// Memory for files and meshes, and the numbers in binary data.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <memory>

#include "read/source.hpp"

namespace voxelize::reading {

static_assert(std::endian::native == std::endian::little);

/// Bytes that start out unset, since clearing them would cost as much as filling them.
class Bytes {
public:
    Bytes() = default;
    explicit Bytes(std::size_t size);

    [[nodiscard]] char* data() { return data_.get(); }
    [[nodiscard]] std::string_view view() const { return {data_.get(), size_}; }
    void shorten(std::size_t size) { size_ = size; }

private:
    std::unique_ptr<char[]> data_;
    std::size_t size_ = 0;
};

/// All of `source`'s file, which may be a pipe. It is copied, because a mapped file that is
/// shortened meanwhile would end the process.
Bytes load_file(Source& source);

/// The first `length` bytes of a regular file, or all of a shorter one.
Bytes load_start(Source& source, std::size_t length);

/// Has the system provide fresh memory now, in large pages and on all threads.
void populate(Source& source, void* memory, std::size_t bytes);

/// Sizes an empty array. Page faults on one thread would take longer than the parsing on many.
template <class T>
void allocate(Source& source, std::vector<T>& array, std::size_t size) {
    array.reserve(size);
    populate(source, array.data(), size * sizeof(T));
    array.resize(size);
}

/// The number stored at `at`, however it is aligned.
template <class T>
T load(const char* at, bool big_endian = false) {
    T value;
    if (big_endian) {
        std::reverse_copy(at, at + sizeof(T), reinterpret_cast<char*>(&value));
    } else {
        std::memcpy(&value, at, sizeof(T));
    }
    return value;
}

enum class Scalar : std::uint8_t {
    int8,
    uint8,
    int16,
    uint16,
    int32,
    uint32,
    float32,
    float64,
    int64
};

constexpr std::size_t size_of(Scalar type) {
    constexpr std::array<std::uint8_t, 9> sizes{1, 1, 2, 2, 4, 4, 4, 8, 8};
    return sizes[static_cast<std::size_t>(type)];
}

constexpr bool is_integer(Scalar type) { return type < Scalar::float32 || type == Scalar::int64; }

inline double load(Scalar type, const char* at, bool big_endian = false) {
    switch (type) {
        case Scalar::int8:
            return load<std::int8_t>(at);
        case Scalar::uint8:
            return load<std::uint8_t>(at);
        case Scalar::int16:
            return load<std::int16_t>(at, big_endian);
        case Scalar::uint16:
            return load<std::uint16_t>(at, big_endian);
        case Scalar::int32:
            return load<std::int32_t>(at, big_endian);
        case Scalar::uint32:
            return load<std::uint32_t>(at, big_endian);
        case Scalar::int64:
            return static_cast<double>(load<std::int64_t>(at, big_endian));
        case Scalar::float32:
            return load<float>(at, big_endian);
        default:
            return load<double>(at, big_endian);
    }
}

}  // namespace voxelize::reading
