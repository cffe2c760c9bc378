#include "read/scanner.hpp"

#include <fast_float/fast_float.h>
#include <fmt/format.h>

#include <cmath>
#include <cstring>
#include <limits>

namespace voxelize::reading {
namespace {

constexpr std::string_view blanks = " \t\v\f";
constexpr std::string_view blanks_and_line_ends = " \t\v\f\r\n";

/// Returns the end of the number at `at`, or `at`. Too large a number becomes `inf`.
const char* take_number(const char* at, const char* end, double& value) {
    const auto result = fast_float::from_chars(at, end, value);
    return result.ec == std::errc::invalid_argument ? at : result.ptr;
}

/// Whether the comma in this number stands where a thousands separator would.
bool might_group(std::string_view word) {
    if (!is_digit(word[0]) && word[0] != ',') word.remove_prefix(1);
    const std::size_t comma = word.find(',');
    return comma >= 1 && comma <= 3 && word[0] != '0' && word.size() == comma + 4 &&
           std::ranges::all_of(word.substr(comma + 1), is_digit);
}

/// Microsoft's C library prints numbers that are not finite as 1.#INF, 1.#IND and 1.#QNAN.
bool is_microsoft_nan(const char* after_word, const char* end) {
    return end - after_word >= 2 && *after_word == '#' && is_letter(after_word[1]) &&
           (after_word[-1] == '.' || after_word[-1] == ',');
}

}  // namespace

std::optional<ParsedNumber> parse_number(std::string_view word) {
    if (word.starts_with('+') && !word.starts_with("+-")) word.remove_prefix(1);
    ParsedNumber number;
    const auto is_whole = [&](std::string_view text) {
        const char* const end = text.data() + text.size();
        return !text.empty() && take_number(&text.front(), end, number.value) == end;
    };
    if (is_whole(word)) return number;

    std::string plain(word);
    for (std::size_t i = 0; i + 1 < plain.size(); ++i) {
        if (lower(plain[i]) == 'd') plain[i] = 'e';  // Fortran's exponent.
        if (plain[i] == ',' && is_digit(plain[i + 1])) {
            plain[i] = '.';
            number.has_comma = true;
        }
    }
    return is_whole(plain) ? std::optional(number) : std::nullopt;
}

void Commas::add(const Commas& later) {
    if (first == nullptr) first = later.first;
    some_cannot_group |= later.some_cannot_group;
}

void Commas::settle(Source& source, std::string_view text) const {
    if (first == nullptr) return;
    for (Scanner scanner(source, text); !some_cannot_group && scanner.next_word();) {
        const std::string_view word = scanner.word();
        if (word.find('.') != std::string_view::npos && parse_number(word)) {
            scanner.move_to(first);
            source.fail_at_line(
                first, fmt::format("the comma in {} may mark decimals or thousands, since other "
                                   "numbers have a decimal point; write numbers without commas",
                                   quote(scanner.word())));
        }
    }
    source.warn("decimal_comma",
                fmt::format("decimal commas, first on line {}, are read as decimal points",
                            source.line_of(first)));
}

std::size_t Scanner::rare_blank(const char* at) const {
    const std::string_view rest(at, end_);
    if (rest.starts_with("\xC2\xA0")) return 2;
    if (rest.starts_with("\xEF\xBB\xBF")) return 3;
    if (*at != '\\' || joins_ == Continuation::no) return 0;
    const std::size_t next = rest.find_first_not_of(blanks, 1);
    if (next == std::string_view::npos) return 0;
    if (rest.substr(next, 2) == "\r\n") return next + 2;
    return rest[next] == '\n' || rest[next] == '\r' ? next + 1 : 0;
}

const char* Scanner::line_end(const char* at) const {
    // A window at a time, or text with only one kind of line end would be searched to its end.
    while (at != end_) {
        const std::string_view window(at, std::min<std::size_t>(end_ - at, 128));
        const std::string_view line = window.substr(0, window.find('\n'));
        const std::size_t length = std::min(line.size(), line.find('\r'));
        at += length;
        if (length < window.size()) break;
    }
    return at;
}

std::string_view Scanner::rest_of_line() {
    const char* const begin = at_;
    while (true) {
        const std::string_view line(at_, line_end(at_));
        at_ += line.size();
        if (joins_ == Continuation::no || at_ == end_) break;
        const std::string_view words = trimmed(line);
        if (!words.ends_with('\\') || words.find('#') != std::string_view::npos) break;
        at_ = &words.back() + rare_blank(&words.back());
    }
    return {begin, at_};
}

std::string Scanner::name() {
    has_word();
    const std::string_view rest = rest_of_line();
    std::string text;
    for (const char* at = rest.data(); at < at_;) {
        if (*at == '#') {
            const char next = at + 1 < at_ ? at[1] : ' ';
            const bool comment =
                text.empty() ? kind_of(next) == blank : text.back() == ' ' && !is_digit(next);
            if (comment) break;
        }
        const std::size_t rare_length = kind_of(*at) == rare ? rare_blank(at) : 0;
        text += rare_length > 0 || kind_of(*at) == blank ? ' ' : *at;
        at += std::max<std::size_t>(rare_length, 1);
    }
    return std::string(trimmed(text));
}

double Scanner::number(std::string_view what) {
    if (!has_word()) fail_expected(what);
    double value = 0;
    const char* const after = take_number(at_, end_, value);
    if (after == at_ || (after != end_ && (*after == '#' || !ends_word(after)))) {
        return unusual_number(what);
    }
    at_ = after;
    return value;
}

double Scanner::unusual_number(std::string_view what) {
    const std::string_view text = word();
    if (is_microsoft_nan(at_, end_)) {
        ++at_;
        word();
        return std::numeric_limits<double>::quiet_NaN();
    }
    const std::optional<ParsedNumber> parsed = parse_number(text);
    if (!parsed) {
        at_ = text.data();
        fail_expected(what);
    }
    if (parsed->has_comma) commas_.add({&text.front(), !might_group(text)});
    return parsed->value;
}

double Scanner::coordinate() {
    const char* const begin = at_;
    const double value = number("a coordinate");
    if (!std::isfinite(value)) {
        fail(fmt::format("the coordinate {} is not a finite number", quote(trimmed({begin, at_}))));
    }
    return value;
}

std::int64_t Scanner::integer(std::string_view what) {
    has_word();
    const char* const begin = at_;
    std::int64_t value = 0;
    for (; at_ != end_ && is_digit(*at_) && at_ - begin < 18; ++at_)
        value = 10 * value + *at_ - '0';
    if (at_ != begin && ends_word(at_)) return value;

    // Signs, and the "3.0" of programs that print everything as a real number.
    at_ = begin;
    const double real = number(what);
    if (real != std::floor(real)) {
        at_ = begin;
        fail_expected(what);
    }
    return static_cast<std::int64_t>(std::clamp(real, -1e18, 1e18));
}

std::uint32_t Scanner::vertex_index(std::uint64_t vertices) {
    const std::int64_t index = integer("a vertex index");
    if (static_cast<std::uint64_t>(index) >= vertices) {
        fail(index_out_of_range(static_cast<double>(index), vertices));
    }
    return static_cast<std::uint32_t>(index);
}

void Scanner::fail(std::string_view cause) const {
    source_->fail_at_line(at_, fmt::format("{}; {}", cause, advice_if_wrong));
}

void Scanner::fail_expected(std::string_view what) {
    const std::string_view found = word();
    if (found.empty() && at_ == end_) fail_cut_short(fmt::format("{} is missing", what));
    if (found.empty()) fail(fmt::format("{} is missing", what));
    if (has_binary_data(found)) fail_cut_short("binary data follows the text");
    const bool separators = found.find_first_of(",;") != std::string_view::npos;
    fail(fmt::format("expected {}, but found {}{}", what, quote(found),
                     separators ? " (only spaces or tabs separate numbers)" : ""));
}

void Scanner::fail_cut_short(std::string_view detail) const {
    // The last line that holds anything is the one to look at.
    const std::string_view before = source_->contents.substr(0, at_ - source_->contents.data());
    source_->fail_at_line(before.data() + (before.find_last_not_of(blanks_and_line_ends) + 1),
                          fmt::format("the file is cut short: {}; {}", detail, advice_if_cut));
}

std::vector<std::string_view> split_at_lines(std::string_view text, std::size_t size) {
    std::vector<std::string_view> pieces;
    while (!text.empty()) {
        std::size_t length = std::min(size, text.size());
        for (bool joined = true; joined && length < text.size();) {
            const std::size_t word = text.find_first_not_of(blanks_and_line_ends, length);
            length = text.find_first_of("\r\n", word);
            if (length == std::string_view::npos) break;
            joined = trimmed(text.substr(word, length - word)).ends_with('\\');
            ++length;
        }
        pieces.push_back(text.substr(0, length));
        text.remove_prefix(pieces.back().size());
    }
    return pieces;
}

std::string_view trimmed(std::string_view text) {
    const auto is_space = [](char c) { return c == ' ' || (c >= '\t' && c <= '\r'); };
    while (!text.empty() && is_space(text.back())) text.remove_suffix(1);
    while (!text.empty() && is_space(text.front())) text.remove_prefix(1);
    return text;
}

std::string index_out_of_range(double index, std::uint64_t vertices) {
    return fmt::format("the vertex index {} is out of range, since there are {} vertices", index,
                       vertices);
}

}  // namespace voxelize::reading
