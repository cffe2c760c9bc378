// Turns the files and folders that were asked for into a list of files.
#pragma once

#include <voxelize/batch.hpp>

namespace voxelize::batch {

struct Input {
    std::string path{};
    std::string below{};     ///< The path below its input folder, or the file's name.
    std::string error{};     ///< Why it cannot be read, or as a folder searched.
    bool is_folder = false;  ///< Only with an error. It has no output.
};

/// Whether a file that was found in a folder is what an earlier run of the same command wrote.
using IsOwnOutput = std::function<bool(const Input&)>;

/// In the order asked for, and by name within a folder. A file that is named twice comes once.
std::vector<Input> find_inputs(std::span<const std::string> asked, const BatchOptions& options,
                               const IsOwnOutput& is_own_output, const BatchWatcher& watcher,
                               std::uint64_t* unreadable_files);

}  // namespace voxelize::batch
