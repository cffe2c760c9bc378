#include "read/encoding.hpp"

#include <fmt/format.h>
#include <iconv.h>
#include <zlib.h>

#include <charconv>
#include <nlohmann/json.hpp>
#include <utility>
#include <voxelize/error.hpp>

#include "read/source.hpp"

namespace voxelize::reading {
namespace {

using namespace std::string_view_literals;

/// iconv's name for the encoding that a byte-order mark shows, or null for UTF-8 or no mark.
const char* wide_encoding_of(std::string_view bytes) {
    if (bytes.starts_with("\xFF\xFE\0\0"sv) || bytes.starts_with("\0\0\xFE\xFF"sv)) return "UTF-32";
    return bytes.starts_with("\xFF\xFE") || bytes.starts_with("\xFE\xFF") ? "UTF-16" : nullptr;
}

/// Both alphabets are taken. Padding and white space are `skipped`.
constexpr std::int8_t invalid = -1;
constexpr std::int8_t skipped = -2;
constexpr std::array<std::int8_t, 256> base64_values = [] {
    std::array<std::int8_t, 256> values{};
    values.fill(invalid);
    for (std::int8_t i = 0; i < 26; ++i) {
        values['A' + i] = i;
        values['a' + i] = static_cast<std::int8_t>(26 + i);
        values['0' + i % 10] = static_cast<std::int8_t>(52 + i % 10);
    }
    values['+'] = values['-'] = 62;
    values['/'] = values['_'] = 63;
    values['='] = values[' '] = values['\n'] = values['\r'] = values['\t'] = skipped;
    return values;
}();

}  // namespace

std::string_view decode_text(std::string_view bytes, std::string& storage) {
    const char* const encoding = wide_encoding_of(bytes);
    if (encoding == nullptr) return bytes.substr(bytes.starts_with("\xEF\xBB\xBF") ? 3 : 0);
    iconv_t converter = iconv_open("UTF-8//IGNORE", encoding);
    if (reinterpret_cast<std::intptr_t>(converter) == -1)
        throw Error(fmt::format("this system's iconv cannot convert {}", encoding));
    storage.resize(bytes.size() / 2 * 3);
    char* from = const_cast<char*>(bytes.data());
    char* to = storage.data();
    std::size_t left = bytes.size();
    std::size_t room = storage.size();
    // It may return early after a unit that it has left out.
    for (std::size_t before = 0; left != 0 && left != std::exchange(before, left);)
        iconv(converter, &from, &left, &to, &room);
    iconv_close(converter);
    storage.resize(storage.size() - room);
    return storage;
}

void decode_contents(Source& source, std::string& storage) {
    const std::size_t size = source.contents.size();
    const char* const encoding = wide_encoding_of(source.contents);
    if (encoding != nullptr) source.require_memory(2 * size, "the text");
    const std::string_view text = source.contents = decode_text(source.contents, storage);
    if (encoding != nullptr && size % 2 != 0) {
        source.fail_at_line(text.data() + text.size(),
                            fmt::format("the file is cut short inside a {} character; {}", encoding,
                                        advice_if_cut));
    }
}

std::string_view without_padding(std::string_view text) {
    // A longer run of zeros in the middle of a line is what an unfinished download leaves.
    // ZBrush ends its line after the terminator.
    if (const std::string_view line = text.substr(0, text.find_last_not_of("\r\n") + 1);
        line.ends_with('\0'))
        text = line;
    const std::string_view body = text.substr(0, text.find_last_not_of("\0\x1A"sv) + 1);
    const bool whole_lines = body.ends_with('\n') || body.ends_with('\r');
    return whole_lines || text.size() - body.size() <= 2 ? body : text;
}

std::string as_utf8(std::string_view text) {
    if (std::ranges::none_of(text, [](unsigned char c) { return c > 0x7F; }))
        return std::string(text);
    using Json = nlohmann::json;
    return Json::parse(Json(text).dump(-1, ' ', false, Json::error_handler_t::replace));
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

std::optional<std::string> from_base64(std::string_view text) {
    std::string bytes;
    bytes.reserve(text.size() / 4 * 3 + 2);
    std::uint32_t bits = 0;
    int pending = 0;
    for (const unsigned char c : text) {
        const std::int8_t value = base64_values[c];
        if (value == invalid) return std::nullopt;
        if (c == '=') pending = 0;
        if (value == skipped) continue;
        bits = bits << 6 | static_cast<std::uint8_t>(value);
        pending += 6;
        if (pending >= 8) bytes += static_cast<char>(bits >> (pending -= 8));
    }
    return bytes;
}

std::string inflate_exactly(std::string_view deflated, std::size_t size) {
    constexpr std::size_t best_ratio = 1032;
    std::string bytes(size / best_ratio <= deflated.size() ? size : 0, 0);
    uLongf length = bytes.size();
    const int status = uncompress(reinterpret_cast<Bytef*>(bytes.data()), &length,
                                  reinterpret_cast<const Bytef*>(deflated.data()), deflated.size());
    return status == Z_OK && length == size ? bytes : "";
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
