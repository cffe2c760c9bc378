// Standard output and error, with a status line that stays below whatever is printed.
#pragma once

#include <string>
#include <string_view>

namespace voxelize {

/// Nothing is buffered: a line is out as soon as it is printed, in one piece.
class Console {
public:
    /// If its reader has gone, this asks the program to stop as SIGPIPE would. Any other failure
    /// is reported once, and the work goes on.
    void out(std::string_view text);
    void err(std::string_view text);

    [[nodiscard]] bool lost_output() const { return lost_output_; }

    /// The columns that a status line may use; 0 unless standard error is a terminal that this
    /// process has in the foreground.
    [[nodiscard]] static std::size_t status_width();

    /// An empty line removes it.
    void set_status(std::string line);

private:
    int print(int file, std::string_view text);

    std::string status_;
    bool lost_output_ = false;
};

}  // namespace voxelize
