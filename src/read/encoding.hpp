// Turns a file's bytes into UTF-8, and compares keywords without regard to case or locale.
#pragma once

#include <algorithm>
#include <optional>
#include <string>
#include <string_view>

namespace voxelize::reading {

class Source;

/// The text of `bytes` without its byte-order mark. What that shows to be UTF-16 or UTF-32 is
/// converted into `storage`; anything else stays where it is.
std::string_view decode_text(std::string_view bytes, std::string& storage);

/// Makes `source.contents` its text.
void decode_contents(Source& source, std::string& storage);

/// Drops the string terminator or DOS end mark that some programs write after the text.
std::string_view without_padding(std::string_view text);

/// Bytes that are not UTF-8 become U+FFFD.
std::string as_utf8(std::string_view text);

/// Whether there is a byte that text never holds.
bool has_binary_data(std::string_view bytes);

/// Replaces each %XX of a URI with its byte.
std::string percent_decoded(std::string_view uri);

/// Padded pieces may follow one another. Nothing if it is not base64.
std::optional<std::string> from_base64(std::string_view text);

/// Empty unless it is a zlib stream of that size.
std::string inflate_exactly(std::string_view deflated, std::size_t size);

constexpr char lower(char c) { return c >= 'A' && c <= 'Z' ? static_cast<char>(c + 32) : c; }
constexpr bool is_digit(char c) { return c >= '0' && c <= '9'; }
constexpr bool is_letter(char c) { return lower(c) >= 'a' && lower(c) <= 'z'; }

std::string lower(std::string_view text);

/// `keyword` is in lower case.
constexpr bool is_keyword(std::string_view word, std::string_view keyword) {
    return word.size() == keyword.size() &&
           std::equal(word.begin(), word.end(), keyword.begin(),
                      [](char a, char b) { return lower(a) == b; });
}

/// `keywords` are in lower case, with spaces between them.
bool is_any_keyword(std::string_view word, std::string_view keywords);

}  // namespace voxelize::reading
