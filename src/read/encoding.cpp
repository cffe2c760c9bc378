#include "read/encoding.hpp"

#include <fmt/format.h>

#include <charconv>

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

void append_utf8(std::string& text, char32_t c) {
    if (c > 0x10FFFF || (c >= 0xD800 && c < 0xE000)) c = 0xFFFD;
    const int trailing = (c >= 0x80 ? 1 : 0) + (c >= 0x800 ? 1 : 0) + (c >= 0x10000 ? 1 : 0);
    constexpr std::array<char32_t, 4> lead{0, 0xC0, 0xE0, 0xF0};
    text += static_cast<char>(lead.at(trailing) | c >> (6 * trailing));
    for (int i = trailing - 1; i >= 0; --i) text += static_cast<char>(0x80 | (c >> (6 * i) & 0x3F));
}

std::string narrowed(std::string_view bytes, const Encoding& encoding) {
    std::string text;
    text.reserve(bytes.size() / encoding.unit);
    for (std::size_t at = 0; at + encoding.unit <= bytes.size(); at += encoding.unit) {
        char32_t c = unit_at(bytes, at, encoding);
        if (encoding.unit == 2 && c >> 10 == 0xD800 >> 10 && at + 4 <= bytes.size()) {
            if (const char32_t low = unit_at(bytes, at + 2, encoding); low >> 10 == 0xDC00 >> 10) {
                c = 0x10000 + ((c & 0x3FF) << 10 | (low & 0x3FF));
                at += 2;
            }
        }
        append_utf8(text, c);
    }
    return text;
}

/// The length of the valid UTF-8 sequence that `text` starts with, or 0.
std::size_t sequence_length(std::string_view text) {
    const auto lead = static_cast<unsigned char>(text[0]);
    const auto length = static_cast<std::size_t>(std::countl_one(lead));
    if (length == 0) return 1;
    if (length == 1 || length > std::min<std::size_t>(4, text.size())) return 0;
    char32_t c = lead & (0x7FU >> length);
    for (const char next : text.substr(1, length - 1)) c = c << 6 | (next & 0x3F);
    std::string canonical;
    append_utf8(canonical, c);
    return canonical == text.substr(0, length) ? length : 0;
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
    std::string valid;
    valid.reserve(text.size());
    while (!text.empty()) {
        const std::size_t length = sequence_length(text);
        if (length == 0) append_utf8(valid, static_cast<unsigned char>(text[0]));
        valid += text.substr(0, length);
        text.remove_prefix(std::max<std::size_t>(length, 1));
    }
    return valid;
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
