// Where files wait until they are whole.
#pragma once

#include <filesystem>

namespace voxelize::writing {

/// One write's temporary files for one output folder. They lie in a hidden folder within it, so
/// that finding those of a killed process never lists the outputs, however many there are. A lock
/// file, which the kernel releases when its process ends, shows that they are still in use.
class Staging {
public:
    /// Makes `folder` if it is missing, and removes what killed processes left.
    /// Throws `std::system_error`.
    explicit Staging(const std::filesystem::path& folder);
    Staging(const Staging&) = delete;
    Staging& operator=(const Staging&) = delete;

    /// Removes the files that have not been renamed.
    ~Staging();

    /// The name for one more temporary file.
    std::filesystem::path next_file();

private:
    std::filesystem::path lock_file_;
    int lock_ = -1;
    std::size_t files_ = 0;
};

void remove_abandoned_files(const std::filesystem::path& folder);

}  // namespace voxelize::writing
