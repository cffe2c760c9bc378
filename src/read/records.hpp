// Text in which a header declares how many records follow, as in OFF and PLY.
#pragma once

#include <voxelize/error.hpp>

#include "read/scanner.hpp"

namespace voxelize::reading {

enum class Layout : bool { record_a_line, free };

class RecordScanner : public Scanner {
public:
    /// `text` starts in the line before the first record's.
    RecordScanner(Source& source, std::string_view text, Layout layout)
        : Scanner(source, without_padding(text)), source_(source), text_(text), layout_(layout) {}

    [[nodiscard]] Layout layout() const { return layout_; }

    /// Moves to record `index` of `total`. `what` is such as "vertices".
    void begin_record(std::uint64_t index, std::uint64_t total, std::string_view what);

    /// Moves to the record's next value.
    Scanner& value() {
        if (layout_ == Layout::free) next_word();
        return *this;
    }

    /// Follows the last record, and deals with what is left and with decimal commas.
    void finish();

private:
    bool next_record() { return layout_ == Layout::free ? next_word() : next_line(); }

    Source& source_;
    std::string_view text_;
    Layout layout_;
};

/// The formats let lines break anywhere, but only a record a line shows what is missing where.
/// So the free layout counts only if it accounts for every word.
template <class Read>
auto in_either_layout(const Read& read) {
    try {
        return read(Layout::record_a_line);
    } catch (const InputError& by_lines) {
        try {
            return read(Layout::free);
        } catch (const InputError&) {
            throw by_lines;
        }
    }
}

}  // namespace voxelize::reading
