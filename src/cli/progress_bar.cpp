#include "cli/progress_bar.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "cli/messages.hpp"

namespace voxelize::cli {
namespace {

std::string_view name_of(Stage stage) {
    constexpr std::array<std::string_view, 5> names{"searching", "measuring", "reading",
                                                    "voxelizing", "writing"};
    return names.at(static_cast<std::size_t>(stage));
}

std::string bar(double share, std::size_t width) {
    // The words after it get the room that they need first.
    const std::size_t cells = std::clamp<std::size_t>(width, 65, 95) - 55;
    share = std::clamp(share, 0.0, 1.0);
    const std::string filled(static_cast<std::size_t>(share * static_cast<double>(cells)), '#');
    return fmt::format("[{:-<{}}] {:3.0f}%", filled, cells, std::floor(100 * share));
}

std::string files_line(const BatchProgress& progress, double seconds, std::size_t width) {
    const auto done = static_cast<double>(progress.files_done);
    const auto all = static_cast<double>(progress.files);
    std::string line = fmt::format(
        "{}{} {}/{}", progress.stage == Stage::measuring ? "measuring " : "",
        bar(done / all, width), with_commas(progress.files_done), with_commas(progress.files));
    if (progress.files_done == 0 || seconds <= 0) return line;
    const double rate = done / seconds;
    const double left = std::ceil((all - done) / rate);
    return line + fmt::format(", {:.{}f} files/s, {} left", rate,
                              rate < 1     ? 2
                              : rate < 100 ? 1
                                           : 0,
                              left < 60 ? fmt::format("{} s", left) : duration_text(left));
}

}  // namespace

std::string progress_line(const BatchProgress& progress, double seconds, std::size_t width) {
    std::string line;
    if (progress.stage == Stage::searching) {
        line = fmt::format("searching, {} found", with_commas(progress.files_done));
    } else if (progress.files > 1) {
        line = files_line(progress, seconds, width);
    } else {
        line = fmt::format("{:<10} {}", name_of(progress.stage), bar(progress.stage_share, width));
    }
    return line.substr(0, width);
}

}  // namespace voxelize::cli
