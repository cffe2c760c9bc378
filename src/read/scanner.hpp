// The one way in which readers take text: lines, blanks, comments, words and numbers.
#pragma once

#include <array>
#include <cstdint>
#include <optional>

#include "read/encoding.hpp"
#include "read/source.hpp"

namespace voxelize::reading {

/// A whole word as a number in any locale, which may be `nan` or `inf`.
struct ParsedNumber {
    double value = 0;
    bool has_comma = false;
};
std::optional<ParsedNumber> parse_number(std::string_view word);

/// The decimal commas that scanners have met.
struct Commas {
    const char* first = nullptr;
    bool some_cannot_group = false;  ///< Unlike "1,250", which might be a thousand and more.

    void add(const Commas& later);

    /// Warns of them, or fails if the numbers of `text` leave their meaning open.
    void settle(Source& source, std::string_view text) const;
};

/// Whether a backslash at the end of a line joins the next line to it.
enum class Continuation : bool { no, yes };

/// Lines end in LF, CRLF or CR, and `#` starts a comment. Only `next_word` and `next_line` leave
/// the current line.
class Scanner {
public:
    /// `text` is a part of `source.contents`.
    Scanner(const Source& source, std::string_view text, Continuation joins = Continuation::no)
        : source_(&source), at_(text.data()), end_(text.data() + text.size()), joins_(joins) {}

    [[nodiscard]] const char* position() const { return at_; }
    [[nodiscard]] const char* end() const { return end_; }
    [[nodiscard]] const Commas& commas() const { return commas_; }
    void move_to(const char* position) { at_ = position; }

    /// Skips blanks, and says whether this line holds another word.
    bool has_word() {
        while (at_ != end_) {
            const std::uint8_t kind = kind_of(*at_);
            const std::size_t blanks = kind == blank ? 1 : kind == rare ? rare_blank(at_) : 0;
            if (blanks == 0) return kind != stop;
            at_ += blanks;
        }
        return false;
    }

    /// Moves to the next word on this or a later line. False at the end of the text.
    bool next_word() {
        while (!has_word()) {
            if (at_ == end_) return false;
            at_ = *at_ == '#' ? line_end(at_) : at_ + 1;
        }
        return true;
    }

    /// Moves to the first word of a later line.
    bool next_line() {
        if (has_word()) rest_of_line();
        return next_word();
    }

    /// Empty if the line holds no more.
    std::string_view word() {
        has_word();
        const char* const begin = at_;
        while (!ends_word(at_)) ++at_;
        return {begin, at_};
    }

    [[nodiscard]] bool ends_word(const char* at) const {
        if (at == end_) return true;
        const std::uint8_t kind = kind_of(*at);
        return kind != plain && (kind != rare || rare_blank(at) != 0);
    }

    /// All up to the line's end, comment included.
    std::string_view rest_of_line();

    /// The rest of the line as a name, which may hold spaces and a `#` as in "Material #2".
    std::string name();

    /// These fail unless the line's next word is one. `what` is such as "a coordinate".
    double number(std::string_view what);  ///< May be `nan` or `inf`.
    double coordinate();
    std::int64_t integer(std::string_view what);

    /// An integer from 0 to `vertices` - 1.
    std::uint32_t vertex_index(std::uint64_t vertices);

    /// These throw `InputError` with the current line.
    [[noreturn]] void fail(std::string_view cause) const;
    [[noreturn]] void fail_expected(std::string_view what);
    [[noreturn]] void fail_cut_short(std::string_view detail) const;

private:
    enum Kind : std::uint8_t { plain, blank, stop, rare };

    static constexpr std::array<std::uint8_t, 256> kinds = [] {
        std::array<std::uint8_t, 256> table{};
        for (const unsigned char c : {' ', '\t', '\v', '\f'}) table[c] = blank;
        for (const unsigned char c : {'\n', '\r', '#'}) table[c] = stop;
        for (const unsigned char c : {'\\', '\xC2', '\xEF'}) table[c] = rare;
        return table;
    }();
    static std::uint8_t kind_of(char c) { return kinds[static_cast<unsigned char>(c)]; }

    /// The length of a continuation, a no-break space or a stray byte-order mark at `at`, or 0.
    [[nodiscard]] std::size_t rare_blank(const char* at) const;
    [[nodiscard]] const char* line_end(const char* at) const;
    double unusual_number(std::string_view what);

    const Source* source_;
    const char* at_;
    const char* end_;
    Continuation joins_;
    Commas commas_;
};

/// Cuts `text` into pieces of about `size` bytes, between lines that are not joined.
std::vector<std::string_view> split_at_lines(std::string_view text, std::size_t size);

std::string_view trimmed(std::string_view text);

/// Whether a number from a file, which may be NaN, is at least 0 and below `count`.
inline bool is_index(double value, std::size_t count) {
    return value >= 0 && value < static_cast<double>(count);
}

/// The cause for an index that names no vertex.
std::string index_out_of_range(double index, std::uint64_t vertices);

}  // namespace voxelize::reading
