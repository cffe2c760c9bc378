// The names of the files that make up an output.
#pragma once

#include "write/dense.hpp"
#include "write/write_task.hpp"

namespace voxelize::writing {

std::filesystem::path sidecar_file(const std::filesystem::path& output);
std::filesystem::path preview_file(const std::filesystem::path& output);

/// `<stem>.<channel>.<ext>`, or the output itself for no channel.
std::filesystem::path channel_file(const std::filesystem::path& output, std::string_view channel);

/// One image of a `png` stack of `depth`.
std::filesystem::path layer_file(const std::filesystem::path& output, std::string_view channel,
                                 std::int32_t z, std::int32_t depth);

struct ArrayFile {
    DenseArray array;
    std::filesystem::path file;
    bool is_segmentation = false;  ///< It is an array of `segmentation_of` the grid.
};

/// For a format with `channel_files`: which array goes where, the main file first.
std::vector<ArrayFile> array_files(const std::filesystem::path& output, Format format,
                                   GridKind kind, Channels channels);

}  // namespace voxelize::writing
