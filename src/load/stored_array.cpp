#include "load/stored_array.hpp"

#include <fmt/format.h>
#include <zlib.h>

#include <cfloat>
#include <fstream>

#include "load/headers.hpp"
#include "platform/input_file.hpp"
#include "read/bytes.hpp"

namespace voxelize::loading {
namespace {

namespace fs = std::filesystem;

/// IEEE's binary16, which C++20 lacks.
struct Half {
    std::uint16_t bits;

    explicit operator double() const {
        const int exponent = bits >> 10 & 31;
        const int mantissa = bits & 1023;
        const double size = exponent == 31  ? (mantissa == 0 ? HUGE_VAL : NAN)
                            : exponent == 0 ? std::ldexp(mantissa, -24)
                                            : std::ldexp(1024 + mantissa, exponent - 25);
        return bits >> 15 != 0 ? -size : size;
    }
};

template <class T>
void decode_as(const StoredArray& array, const char* stored, std::span<float> numbers) {
    if constexpr (std::is_integral_v<T> || std::is_same_v<T, float>) {
        if (!array.is_scaled() && !array.type.is_big_endian) {
            for (std::size_t i = 0; i < numbers.size(); ++i)
                numbers[i] = static_cast<float>(reading::load<T>(stored + i * sizeof(T)));
            return;
        }
    }
    for (std::size_t i = 0; i < numbers.size(); ++i) {
        const auto plain =
            static_cast<double>(reading::load<T>(stored + i * sizeof(T), array.type.is_big_endian));
        const double number = plain * array.slope + array.intercept;
        numbers[i] = static_cast<float>(std::abs(number) > FLT_MAX ? number * HUGE_VAL : number);
    }
}

ByteStream inflating(const fs::path& file, std::int64_t offset) {
    const int descriptor = InputFile(file).release_at(offset);
    const std::shared_ptr<gzFile_s> stream(gzdopen(descriptor, "rb"), gzclose);
    if (stream) gzbuffer(stream.get(), 1 << 18);
    if (!stream || gzdirect(stream.get()) != 0) fail_damaged("its voxels are not in gzip");
    return [stream](std::span<char> out) {
        char past_the_end = 0;
        const std::size_t got = out.empty() ? gzfread(&past_the_end, 1, 1, stream.get())
                                            : gzfread(out.data(), 1, out.size(), stream.get());
        int status = Z_OK;
        gzerror(stream.get(), &status);
        if (status != Z_OK && status != Z_BUF_ERROR)
            throw InputError("its compressed voxels are damaged; copy or export the file again");
        if (got < out.size() || status == Z_BUF_ERROR) fail_cut_short();
    };
}

ByteStream decoding(const fs::path& file, std::int64_t offset, Encoding encoding) {
    if (encoding == Encoding::gzip) return inflating(file, offset);
    const auto in = std::make_shared<std::ifstream>(file, std::ios::binary);
    in->imbue(std::locale::classic());
    in->seekg(offset);
    if (encoding == Encoding::raw) {
        return [in](std::span<char> out) {
            if (!in->read(out.data(), std::ssize(out))) fail_cut_short();
        };
    }
    if (encoding == Encoding::text) {
        return [in](std::span<char> out) {
            for (double number = 0; out.size() >= sizeof number; out = out.subspan(sizeof number)) {
                if (!(*in >> number)) fail_cut_short();
                std::memcpy(out.data(), &number, sizeof number);
            }
        };
    }
    return [in, value = 0, left = std::size_t{0}](std::span<char> out) mutable {
        while (!out.empty()) {
            if (left == 0) {
                value = in->rdbuf()->sbumpc();
                const int count = in->rdbuf()->sbumpc();
                if (count < 0) fail_cut_short();
                left = static_cast<std::size_t>(count);
            }
            const std::size_t taken = std::min(left, out.size());
            std::memset(out.data(), value, taken);
            out = out.subspan(taken);
            left -= taken;
        }
    };
}

/// The most bytes that one byte of the file can become.
double most_growth(Encoding encoding) {
    constexpr std::array growth{1.0, 1032.0, 127.5, 8.0};
    return growth.at(static_cast<std::size_t>(encoding));
}

}  // namespace

void fail_cut_short() {
    throw InputError(
        fmt::format("the file is cut short, or its header asks for too many voxels; {}",
                    reading::advice_if_cut));
}

NumberType parse_number_type(std::string_view text) {
    constexpr std::string_view known = " b1 u1 u2 u4 u8 i1 i2 i4 i8 f2 f4 f8 ";
    if (text.size() != 3 || known.find(fmt::format(" {} ", text.substr(1))) == known.npos) {
        throw InputError(fmt::format("its voxels are of the type {}, and a grid needs real numbers",
                                     reading::quote(text)));
    }
    return {text[1] == 'b' ? 'u' : text[1], static_cast<std::size_t>(text[2] - '0'),
            text[0] == '>'};
}

void StoredArray::attach(const fs::path& file) {
    std::error_code error;
    const auto size = static_cast<std::int64_t>(fs::file_size(file, error));
    if (error) {
        throw InputError(fmt::format("cannot read its voxels from {} ({})",
                                     reading::quote(file.native()), error.message()));
    }
    if (offset == -1) offset = size - static_cast<std::int64_t>(bytes());
    if (offset < 0 || static_cast<double>(size - offset) * most_growth(encoding) <
                          static_cast<double>(skipped) + static_cast<double>(bytes()))
        fail_cut_short();
    open = [file, offset = offset, encoding = encoding, skipped = skipped] {
        ByteStream stream = decoding(file, offset, encoding);
        std::array<char, 4096> unused{};
        for (std::uint64_t done = 0; done < skipped; done += unused.size())
            stream(std::span(unused).first(std::min<std::uint64_t>(unused.size(), skipped - done)));
        return stream;
    };
}

void StoredArray::decode(const char* stored, std::span<float> numbers) const {
    const auto try_as = [&]<class T>(char kind, T) {
        if (type.kind == kind && type.bytes == sizeof(T)) decode_as<T>(*this, stored, numbers);
    };
    const auto try_each = [&](char kind, auto... types) { (try_as(kind, types), ...); };
    try_each('u', std::uint8_t{}, std::uint16_t{}, std::uint32_t{}, std::uint64_t{});
    try_each('i', std::int8_t{}, std::int16_t{}, std::int32_t{}, std::int64_t{});
    try_each('f', Half{}, float{}, double{});
}

}  // namespace voxelize::loading
