#include <fmt/format.h>

#include "base/host_memory.hpp"
#include "write/dense.hpp"
#include "write/formats.hpp"
#include "write/mesh_files.hpp"

namespace voxelize {
namespace fs = std::filesystem;
using namespace writing;
namespace {

fs::path preview_file(fs::path output) { return output += ".png"; }

}  // namespace

fs::path writing::sidecar_file(const fs::path& output) { return fs::path(output) += ".json"; }

fs::path writing::channel_file(const fs::path& output, std::string_view channel) {
    if (channel.empty()) return output;
    const fs::path stem =
        format_of(output) == Format::nii_gz ? output.stem().stem() : output.stem();
    const std::string ending = output.filename().native().substr(stem.native().size());
    return output.parent_path() / fmt::format("{}.{}{}", stem.native(), channel, ending);
}

std::vector<ArrayFile> writing::array_files(const fs::path& output, Format format, Mode mode,
                                            Channels channels) {
    std::vector<DenseArray> arrays = dense_arrays(mode, channels);
    const bool has_label_image = channels.label && row_of(format).has(trait::labels_first);
    if (has_label_image) {
        const auto labels = std::ranges::find(arrays, FieldId::label, &Field::id);
        std::rotate(arrays.begin(), labels, labels + 1);
        // The labels say which voxels are set.
        if (!has_values(mode)) arrays.erase(arrays.begin() + 1);
    } else if (format == Format::seg_nrrd && has_values(mode)) {
        arrays.insert(arrays.begin(), dense_arrays(Mode::surface, {}).front());
    }
    std::vector<ArrayFile> files;
    files.reserve(arrays.size());
    for (const DenseArray& array : arrays) {
        files.push_back({array, channel_file(output, files.empty() ? "" : array.name)});
    }
    return files;
}

void WriteTask::require_space(std::uint64_t bytes) const {
    const std::uint64_t space = free_disk_space(output);
    if (bytes <= space) return;
    throw LimitError(fmt::format(
        "{}: it needs at least {}, but the disk has {} free, which would fit {:.1f}% of these "
        "voxels; lower `resolution`, or use `format=vdb`, which is smaller",
        output.native(), format_bytes(bytes), format_bytes(space),
        100 * static_cast<double>(space) / static_cast<double>(bytes)));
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
        const std::vector<ArrayFile> arrays = array_files(output, format, mode, channels);
        for (const ArrayFile& each : std::span(arrays).subspan(1)) files.push_back(each.file);
    }
    if (preview) files.push_back(preview_file(output));
    return files;
}

void remove_leftovers(const fs::path& output) { remove_abandoned_files(output.parent_path()); }

Written write_grid(const Grid& grid, const fs::path& output, const WriteOptions& options) {
    remove_leftovers(output);  // They may be what fills the disk.
    if (!row_of(format_to_write(output, options), options.mesh).has(trait::mesh))
        return writing::write_grid(grid, std::nullopt, output, options);
    const Meter meter(options.progress);
    const auto half = [&](std::size_t index) {
        WriteOptions own = options;
        own.progress = [part = meter.part(index, 2)](double done) {
            part.report(done);
            return true;
        };
        return own;
    };
    return writing::write_grid(grid, mesh_to_write(grid, output, half(0)), output, half(1));
}

Written writing::write_grid(const Grid& grid, const std::optional<Mesh>& mesh,
                            const fs::path& output, const WriteOptions& options) {
    const Format format = format_to_write(output, options);
    const Options contents{
        .mode = grid.mode(), .channels = grid.channels(), .placement = grid.placement()};
    check_format(format, contents, options.mesh);
    for (const fs::path& file :
         output_files(output, format, grid.channels(), options.preview, grid.mode())) {
        check_target(file);
    }
    check_output_fits(output, format, grid.placement(), contents);

    const Meter meter(options.progress);
    meter.report(0);
    WriteTask task{grid, output, options, meter.part(0, options.preview ? 2 : 1)};
    if (mesh) task.mesh = &*mesh;
    if (const auto warning = wrong_extension(output);
        warning && !options.format && !format_of(output)) {
        task.warnings.push_back(*warning);
    }
    try {
        with_threads(options.threads, [&] {
            row_of(format, options.mesh).write(task);
            if (!options.preview) return;
            const auto png = render_preview(grid, options.up, [&](double done) {
                meter.part(1, 2).report(done);
                return true;
            });
            task.files.add(preview_file(output), as_text(std::span(png)));
        });
    } catch (const std::bad_alloc&) {
        throw LimitError(
            fmt::format("{}: memory ran out while writing it; lower `resolution` or `threads`",
                        output.native()));
    }
    meter.report(1);
    const fs::path main = main_file(output, format);
    return {main, task.files.commit(main), std::move(task.warnings)};
}

}  // namespace voxelize
