#include "load/stored_array.hpp"

#include <fmt/format.h>
#include <zlib.h>

#include <cfloat>
#include <fstream>
#include <utility>

#include "load/headers.hpp"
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

/// A gzip stream, which may have several members, or a zlib one.
class Inflater {
public:
    explicit Inflater(std::shared_ptr<std::ifstream> file) : file_(std::move(file)) {
        constexpr int either_header = 32;
        if (inflateInit2(&stream_, MAX_WBITS + either_header) != Z_OK) throw std::bad_alloc();
    }
    Inflater(const Inflater&) = delete;
    Inflater& operator=(const Inflater&) = delete;
    ~Inflater() { inflateEnd(&stream_); }

    void read(std::span<char> out) {
        std::array<char, 1> past_the_end{};
        const bool only_checks = out.empty();
        for (out = only_checks ? past_the_end : out;
             !out.empty() && !(only_checks && has_ended_);) {
            if (std::exchange(has_ended_, false)) inflateReset(&stream_);
            if (stream_.avail_in == 0) {
                stream_.avail_in = file_->read(input_.data(), std::ssize(input_)).gcount();
                stream_.next_in = reinterpret_cast<Bytef*>(input_.data());
            }
            const auto room = static_cast<uInt>(std::min<std::size_t>(out.size(), 1 << 30));
            stream_.next_out = reinterpret_cast<Bytef*>(out.data());
            stream_.avail_out = room;
            const int status = inflate(&stream_, Z_NO_FLUSH);
            if (status == Z_BUF_ERROR) fail_cut_short();
            if (status != Z_OK && status != Z_STREAM_END)
                throw InputError(
                    "its compressed voxels are damaged; copy or export the file again");
            has_ended_ = status == Z_STREAM_END;
            out = out.subspan(room - stream_.avail_out);
        }
    }

private:
    std::shared_ptr<std::ifstream> file_;
    std::vector<char> input_ = std::vector<char>(1 << 18);
    z_stream stream_{};
    bool has_ended_ = false;
};

ByteStream decoding(const fs::path& file, std::int64_t offset, Encoding encoding) {
    const auto in = std::make_shared<std::ifstream>(file, std::ios::binary);
    in->imbue(std::locale::classic());
    in->seekg(offset);
    if (encoding == Encoding::gzip)
        return [inflater = std::make_shared<Inflater>(in)](std::span<char> out) {
            inflater->read(out);
        };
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
