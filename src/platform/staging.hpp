// Where files wait until they are whole.
#pragma once

#include <atomic>
#include <filesystem>
#include <memory>

namespace voxelize {

/// The temporary files for one output folder. They lie in a hidden folder within it, so
/// that finding those of a killed process never lists the outputs, however many there are. A lock
/// file, which the kernel releases when its process ends, shows that they are still in use.
class Staging {
public:
    /// Makes `folder` if it is missing, and removes what killed processes left.
    /// Throws `std::system_error`.
    explicit Staging(const std::filesystem::path& folder);
    Staging(const Staging&) = delete;
    Staging& operator=(const Staging&) = delete;
    ~Staging();

    /// The name for one more temporary file, which the caller must rename or remove.
    std::filesystem::path next_file();

private:
    std::filesystem::path lock_file_;
    int lock_ = -1;
    std::atomic<std::size_t> files_ = 0;
};

/// The one that this process has open for `folder`, or else a new one. Making one takes more system
/// calls than writing a small file does, so the writers of a batch share it.
std::shared_ptr<Staging> shared_staging(const std::filesystem::path& folder);
bool has_open_staging(const std::filesystem::path& folder);

void remove_abandoned_files(const std::filesystem::path& folder);

}  // namespace voxelize
