// Finds a grid's files, and hands each format to its reader.
#pragma once

#include <voxelize/read.hpp>

namespace voxelize::loading {

/// `read_grid`, with only the channels that `choose` picks of those that there are.
Grid read_grid(const std::filesystem::path& file, const GridReadOptions& options,
               const std::function<Channels(Channels)>& choose);

/// The longest of a grid's extensions that the name ends in, such as ".nii.gz", or nothing.
std::string_view grid_extension_of(const std::filesystem::path& file);

/// The sidecar, channel files and detached voxels that a grid's file has. It never fails.
std::vector<std::filesystem::path> side_files_of(const std::filesystem::path& file);

/// Whether it is the channel file of another grid, and so no input of its own.
bool is_channel_file(const std::filesystem::path& file);

}  // namespace voxelize::loading
