#include "write/names.hpp"

#include <fmt/format.h>

#include "write/formats.hpp"

namespace voxelize {
namespace fs = std::filesystem;
using namespace writing;

fs::path writing::sidecar_file(const fs::path& output) { return fs::path(output) += ".json"; }
fs::path writing::preview_file(const fs::path& output) { return fs::path(output) += ".png"; }

fs::path writing::channel_file(const fs::path& output, std::string_view channel) {
    if (channel.empty()) return output;
    const fs::path stem =
        format_of(output) == Format::nii_gz ? output.stem().stem() : output.stem();
    const std::string ending = output.filename().native().substr(stem.native().size());
    return output.parent_path() / fmt::format("{}.{}{}", stem.native(), channel, ending);
}

fs::path writing::layer_file(const fs::path& output, std::string_view channel, std::int32_t z,
                             std::int32_t depth) {
    // All of a stack's numbers have the same width, so that its names sort as its layers do.
    const int digits = depth > 10'000 ? 5 : 4;
    return output.parent_path() / fmt::format("{}{}{}_{:0{}}.png", output.stem().native(),
                                              channel.empty() ? "" : ".", channel, z, digits);
}

std::vector<ArrayFile> writing::array_files(const fs::path& output, Format format, GridKind kind,
                                            Channels channels) {
    std::vector<DenseArray> arrays = dense_arrays(kind, channels);
    const bool has_label_image = channels.label && row_of(format).has(trait::labels_first);
    const auto labels = std::ranges::find(arrays, FieldId::label, &Field::id);
    if (has_label_image && !has_values(kind)) {
        // The labels say which voxels are set.
        arrays.front() = *labels;
        arrays.erase(labels);
    } else if (has_label_image || (format == Format::seg_nrrd && has_values(kind))) {
        // The segmentation has only the inside, so the channel gets a file too.
        const DenseArray first =
            has_label_image ? *labels : dense_arrays(GridKind::occupancy, {}).front();
        arrays.insert(arrays.begin(), first);
    }
    std::vector<ArrayFile> files;
    files.reserve(arrays.size());
    for (const DenseArray& array : arrays) {
        files.push_back({array, channel_file(output, files.empty() ? "" : array.name)});
    }
    files.front().is_segmentation = has_label_image || format == Format::seg_nrrd;
    return files;
}

fs::path main_file(const fs::path& output, Format format) {
    return format == Format::png ? sidecar_file(output) : output;
}

std::vector<fs::path> output_files(const fs::path& output, Format format, Channels channels,
                                   bool preview, Mode mode) {
    const FormatRow& row = row_of(format);
    std::vector<fs::path> files{main_file(output, format)};
    if (row.has(trait::sidecar) && format != Format::png) files.push_back(sidecar_file(output));
    if (row.has(trait::channel_files)) {
        const std::vector<ArrayFile> arrays = array_files(output, format, kind_of(mode), channels);
        for (const ArrayFile& each : std::span(arrays).subspan(1)) files.push_back(each.file);
    }
    if (preview) files.push_back(preview_file(output));
    return files;
}

}  // namespace voxelize
