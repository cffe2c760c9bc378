#include "read/records.hpp"

#include <fmt/format.h>

namespace voxelize::reading {

void RecordScanner::begin_record(std::uint64_t index, std::uint64_t total, std::string_view what) {
    if (!next_record()) fail_cut_short(fmt::format("it has {} of its {} {}", index, total, what));
    if (index % 1024 == 0) source_.report_at(position());
}

void RecordScanner::finish() {
    if (next_record()) {
        if (layout_ == Layout::free) fail("there is more than the header declares");
        source_.warn("trailing_data",
                     fmt::format("the file goes on past what its header declares, and line {} on "
                                 "is ignored; check the header's counts",
                                 source_.line_of(position())));
    }
    commas().settle(source_, text_);
}

}  // namespace voxelize::reading
