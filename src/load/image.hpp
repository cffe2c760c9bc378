// The dense formats. Each parser gives an `Image`, and one reader makes a grid of that. Errors are
// `InputError`s, without the file's name.
#pragma once

#include "load/canvas.hpp"
#include "load/stored_array.hpp"

namespace voxelize::loading {

/// One of 3D Slicer's. Those that overlap lie in separate layers, which may reuse a value.
struct Segment {
    std::string name;
    std::size_t layer;
    std::uint16_t value;
};

struct Image {
    Description description{};
    StoredArray array{};
    std::filesystem::path data_file{};  ///< If the header names another file.
    std::string embedded{};             ///< Our description, which may be out of date.
    std::vector<Segment> segments{};
};

/// Each takes what `start_of` gives.
Image meta_image(std::string_view start);
Image nifti_image(std::string_view start);
Image nrrd_image(std::string_view start);
Image binvox_image(std::string_view start);
Image npy_image(std::string_view start);

struct NpyHeader {
    NumberType type;
    bool is_fortran;
    std::vector<std::int64_t> shape;
    std::size_t bytes;  ///< Of the header itself.
};

NpyHeader npy_header(std::string_view start);

struct ChannelArray {
    Field field;
    StoredArray array;  ///< Of the field's own type, and laid out as the image is.
};

/// Reads the image twice: for what its numbers are, and then for its voxels. Only eight slices are
/// in memory at a time.
Grid read_image(const Request& request, Image image, std::span<const ChannelArray> channels = {});

}  // namespace voxelize::loading
