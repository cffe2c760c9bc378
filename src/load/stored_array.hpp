// A dense array in a file, which is read in order, a piece at a time.
#pragma once

#include <filesystem>
#include <functional>
#include <span>

#include "grid/fields.hpp"

namespace voxelize::loading {

struct NumberType {
    char kind = 'u';  ///< numpy's letter: 'u', 'i' or 'f'.
    std::size_t bytes = 1;
    bool is_big_endian = false;

    [[nodiscard]] bool is_integer() const { return kind != 'f'; }
    [[nodiscard]] bool is(const Scalar& scalar) const {
        return kind == scalar.npy[1] && bytes == scalar.bytes && (bytes == 1 || !is_big_endian);
    }
};

/// From numpy's spelling, such as "<f4". Throws `InputError` for any but real numbers.
NumberType parse_number_type(std::string_view text);

/// Fills its argument with the next bytes, or throws `InputError`. Given none, it checks the
/// checksum of a stream that has ended.
using ByteStream = std::function<void(std::span<char>)>;

enum class Encoding : std::uint8_t {
    raw,
    gzip,
    runs,  ///< Pairs of a byte and its count.
    text,  ///< Numbers in decimal, which come out as doubles.
};

using AxisOrder = std::array<std::size_t, 3>;  ///< The grid's axes, the fastest first.
inline constexpr AxisOrder x_fastest{0, 1, 2};
inline constexpr AxisOrder z_fastest{2, 1, 0};

struct StoredArray {
    NumberType type{};
    Index3 dims{};
    AxisOrder order = x_fastest;
    std::size_t components = 1;  ///< Of a voxel, which lie together.
    double slope = 1, intercept = 0;

    Encoding encoding = Encoding::raw;
    std::int64_t offset = 0;    ///< Where the encoded bytes start. -1 if they end with the file.
    std::uint64_t skipped = 0;  ///< The decoded bytes before the array.
    std::function<ByteStream()> open{};

    [[nodiscard]] std::uint64_t voxel_bytes() const { return type.bytes * components; }
    [[nodiscard]] std::uint64_t bytes() const { return Box{{}, dims}.volume() * voxel_bytes(); }
    [[nodiscard]] bool is_scaled() const { return slope != 1 || intercept != 0; }

    /// Sets `open`. It throws `InputError` at once if the file is too short for the array.
    void attach(const std::filesystem::path& file);

    /// The first numbers of `stored`, scaled.
    void decode(const char* stored, std::span<float> numbers) const;
};

[[noreturn]] void fail_cut_short();

}  // namespace voxelize::loading
