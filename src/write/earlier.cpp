#include "write/earlier.hpp"

#include <fstream>
#include <nlohmann/json.hpp>
#include <voxelize/error.hpp>

#include "grid/mode_table.hpp"
#include "write/formats.hpp"
#include "write/mark.hpp"
#include "write/names.hpp"
#include "write/npy.hpp"

namespace voxelize::writing {
namespace {

namespace fs = std::filesystem;

/// Nothing for what is missing, or is no regular file.
std::optional<std::uint64_t> size_of(const fs::path& file) {
    std::error_code error;
    const std::uint64_t size = fs::file_size(file, error);
    return error ? std::nullopt : std::optional(size);
}

/// One or two panels of 768 pixels a side, in RGB, with no other chunk before the image.
bool is_preview_of_release_1(const fs::path& file) {
    using namespace std::string_view_literals;
    const std::string head = FileEnds(file, 41).head;
    return head.starts_with("\x89PNG") && head.ends_with("IDAT") && head.size() == 41 &&
           head.substr(20, 6) == "\0\0\3\0\b\2"sv;
}

}  // namespace

EarlierWrite::EarlierWrite(const fs::path& output, Format format)
    : output_(output), format_(format) {
    if (const auto mark = read_mark(sidecar_file(output))) {
        is_of_release_1_ = mark->kind == Mark::Kind::release_1;
        files_.insert(sidecar_file(output));
        add_listed_by_sidecar();
        if (files_.contains(main_file(output, format))) fingerprint_ = mark->fingerprint;
    }
    if (const auto mark = format == Format::png ? std::nullopt : read_mark(output)) {
        is_of_release_1_ = mark->kind == Mark::Kind::release_1;
        files_.insert(output);
        fingerprint_ = mark->fingerprint;
    }
    if (row_of(format).has(trait::channel_files) && !row_of(format).has(trait::sidecar)) {
        for (const GridKind kind : {GridKind::level_set, GridKind::fraction})
            add_if_companion(channel_file(output, row_of(kind).array_name));
        for (const Field& field : fields_in(every_channel()))
            add_if_companion(channel_file(output, field.name));
    }
    const fs::path preview = preview_file(output);
    add_if_companion(preview);
    if (is_of_release_1_ && is_preview_of_release_1(preview)) files_.insert(preview);
}

void EarlierWrite::add_if_companion(const fs::path& file) {
    const auto mark = read_mark(file);
    if (mark && mark->kind == Mark::Kind::companion) files_.insert(file);
}

// A file of another size has been replaced since.
void EarlierWrite::add_listed_by_sidecar() try {
    const fs::path& output = output_;
    const auto sidecar = nlohmann::json::parse(std::ifstream(sidecar_file(output)));
    const auto dims = sidecar.at("dims").get<Index3>();
    if (sidecar.contains("bytes") || sidecar.at("order") == "sparse") {
        const auto size = size_of(output);
        if (size && size == sidecar.value("bytes", *size)) files_.insert(output);
        return;
    }
    Channels channels;
    for (const Field& field : fields_in(every_channel()))
        channels.*field.flag = sidecar.value("channels", nlohmann::json()).contains(field.name);
    const GridKind kind = kind_of(parse_mode(sidecar.at("mode").get<std::string>()));
    for (const DenseArray& array : dense_arrays(kind, channels)) {
        const fs::path file = channel_file(output, array.channel());
        const std::uint64_t bytes = Box{{}, dims}.volume() * array.bytes();
        const auto size = size_of(file);
        if (size == bytes || size == bytes + npy_header_bytes) files_.insert(file);
        for (std::int32_t z = 0;
             format_ == Format::png && z < std::min(dims[2], max_voxels_per_axis); ++z) {
            const fs::path layer = layer_file(output, array.channel(), z, dims[2]);
            if (is_of_release_1_ && size_of(layer)) files_.insert(layer);
            add_if_companion(layer);
            is_whole_ &= files_.contains(layer);
        }
    }
} catch (const nlohmann::json::exception&) {  // NOLINT(bugprone-empty-catch): it lists nothing
} catch (const OptionError&) {                // NOLINT(bugprone-empty-catch): the same
}

bool EarlierWrite::is_foreign(const fs::path& file) const {
    if (files_.contains(file) || size_of(file).value_or(0) == 0 || read_mark(file)) return false;
    // Another writer of the same output may have been putting it in place meanwhile.
    return !EarlierWrite(output_, format_).files_.contains(file) && size_of(file).has_value();
}

}  // namespace voxelize::writing
