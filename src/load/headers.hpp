// The grid that an image's header describes. Errors are `InputError`s, without the file's name.
#pragma once

#include <filesystem>
#include <string_view>
#include <voxelize/error.hpp>

#include "grid/placement.hpp"

namespace voxelize::loading {

struct Header {
    Placement grid{};
    std::filesystem::path data_file{};  ///< Where the voxels are, if the header names another file.
};

/// `read_placement`, with the name of the data file as seen from here.
Header read_header(const std::filesystem::path& file);

inline constexpr std::size_t longest_header = 32 << 20;

/// The first bytes of a file, inflated if it is gzip.
std::string start_of(const std::filesystem::path& file, std::size_t length);

/// Each takes what `start_of` gives.
bool is_nifti(std::string_view start);
bool is_meta_image(std::string_view start);
Header meta_image_header(std::string_view start);
Placement nifti_grid(std::string_view start);
Header nrrd_header(std::string_view start);
Placement vdb_grid(std::string_view start);

[[noreturn]] inline void fail_damaged(const std::string& cause) {
    throw InputError("the header is damaged: " + cause + "; copy or export the file again");
}

[[noreturn]] inline void fail_not_3d(std::int64_t dimensions) {
    throw InputError("this is a " + std::to_string(dimensions) +
                     "D image, and a grid needs a 3D one; name the whole volume");
}

}  // namespace voxelize::loading
