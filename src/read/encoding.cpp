#include "read/encoding.hpp"

#include <fmt/format.h>
#include <iconv.h>

#include <cerrno>
#include <charconv>
#include <voxelize/error.hpp>

#include "read/bytes.hpp"

namespace voxelize::reading {
namespace {

using namespace std::string_view_literals;

struct Encoding {
    std::size_t unit = 1;
    bool big_endian = false;
    std::size_t mark = 0;  ///< The length of the byte-order mark.
};

char32_t unit_at(std::string_view bytes, std::size_t at, const Encoding& encoding) {
    return encoding.unit == 2 ? load<char16_t>(&bytes[at], encoding.big_endian)
                              : load<char32_t>(&bytes[at], encoding.big_endian);
}

/// Without a mark, wide text shows by starting with ASCII characters.
bool starts_as_ascii(std::string_view bytes, const Encoding& encoding) {
    const std::size_t length = 2 * encoding.unit;
    for (std::size_t at = 0; at < length && length <= bytes.size(); at += encoding.unit) {
        const char32_t c = unit_at(bytes, at, encoding);
        if (c < '\t' || c > '~') return false;
    }
    return length <= bytes.size();
}

Encoding encoding_of(std::string_view bytes) {
    if (bytes.starts_with("\xEF\xBB\xBF")) return {1, false, 3};
    for (const std::size_t unit : {4, 2}) {
        for (const bool big_endian : {false, true}) {
            const Encoding wide{unit, big_endian, 0};
            if (bytes.size() >= unit && unit_at(bytes, 0, wide) == 0xFEFF) {
                return {unit, big_endian, unit};
            }
            if (starts_as_ascii(bytes, wide)) return wide;
        }
    }
    return {};
}

const char* name_of(const Encoding& encoding) {
    if (encoding.unit == 2) return encoding.big_endian ? "UTF-16BE" : "UTF-16LE";
    return encoding.big_endian ? "UTF-32BE" : "UTF-32LE";
}

/// `mend` is given each unit that is not valid, and returns what stands for it in the result.
template <class Mend>
std::string converted(std::string_view bytes, const char* from, std::size_t unit, const char* to,
                      Mend mend) {
    iconv_t opened = iconv_open(to, from);
    if (reinterpret_cast<std::intptr_t>(opened) == -1) {
        throw Error(fmt::format("this system's iconv cannot convert {} to {}", from, to));
    }
    const std::unique_ptr<void, int (*)(iconv_t)> converter(opened, iconv_close);
    std::string text;
    text.reserve(bytes.size() / unit);
    char* next = const_cast<char*>(bytes.data());
    for (std::size_t left = bytes.size(); left >= unit;) {
        std::array<char, 1 << 14> piece;
        char* end = piece.data();
        std::size_t room = piece.size();
        const bool stopped = iconv(opened, &next, &left, &end, &room) == std::size_t(-1);
        const bool is_invalid = stopped && errno != E2BIG && left >= unit;
        text.append(piece.data(), end);
        if (!is_invalid) continue;
        text += mend(next);
        next += unit;
        left -= unit;
    }
    return text;
}

std::string narrowed(std::string_view bytes, const Encoding& encoding) {
    return converted(bytes, name_of(encoding), encoding.unit, "UTF-8",
                     [](const char*) { return "\uFFFD"; });
}

}  // namespace

std::string_view decode_text(std::string_view bytes, std::string& storage) {
    const Encoding encoding = encoding_of(bytes);
    bytes.remove_prefix(encoding.mark);
    if (encoding.unit == 1) return bytes;
    storage = narrowed(bytes, encoding);
    return storage;
}

void decode_contents(Source& source, std::string& storage) {
    const std::size_t size = source.contents.size();
    const std::size_t unit = encoding_of(source.contents).unit;
    if (unit > 1) source.require_memory(size / unit, "the text");
    const std::string_view text = source.contents = decode_text(source.contents, storage);
    if (size % unit != 0) {
        source.fail_at_line(text.data() + text.size(),
                            fmt::format("the file is cut short inside a UTF-{} character; {}",
                                        8 * unit, advice_if_cut));
    }
}

std::string_view without_padding(std::string_view text) {
    // A longer run of zeros in the middle of a line is what an unfinished download leaves.
    const std::string_view body = text.substr(0, text.find_last_not_of("\0\x1A"sv) + 1);
    const bool whole_lines = body.ends_with('\n') || body.ends_with('\r');
    return whole_lines || text.size() - body.size() <= 2 ? body : text;
}

std::string as_utf8(std::string_view text) {
    if (std::ranges::none_of(text, [](unsigned char c) { return c > 0x7F; }))
        return std::string(text);
    // A Latin-1 byte is its own code point.
    const auto widened = [](const char* byte) { return std::string{*byte, 0, 0, 0}; };
    return narrowed(converted(text, "UTF-8", 1, "UTF-32LE", widened), {.unit = 4});
}

bool has_binary_data(std::string_view bytes) {
    return std::ranges::any_of(bytes, [](unsigned char c) { return c < '\t'; });
}

std::string percent_decoded(std::string_view uri) {
    std::string text;
    for (std::size_t i = 0; i < uri.size(); ++i) {
        const char* const digits = uri.data() + i + 1;
        unsigned char byte = 0;
        const bool escape = uri[i] == '%' && i + 2 < uri.size() &&
                            std::from_chars(digits, digits + 2, byte, 16).ptr == digits + 2;
        text += escape ? static_cast<char>(byte) : uri[i];
        if (escape) i += 2;
    }
    return text;
}

std::string lower(std::string_view text) {
    std::string lowered(text);
    for (char& c : lowered) c = lower(c);
    return lowered;
}

bool is_any_keyword(std::string_view word, std::string_view keywords) {
    while (!keywords.empty()) {
        const std::string_view keyword = keywords.substr(0, keywords.find(' '));
        if (is_keyword(word, keyword)) return true;
        keywords.remove_prefix(std::min(keywords.size(), keyword.size() + 1));
    }
    return false;
}

}  // namespace voxelize::reading
