#include "load/read_grid.hpp"

#include <fmt/format.h>

#include "load/headers.hpp"
#include "load/image.hpp"
#include "load/sparse.hpp"
#include "platform/files.hpp"
#include "platform/host_memory.hpp"
#include "read/bytes.hpp"
#include "read/encoding.hpp"
#include "write/dense.hpp"
#include "write/mark.hpp"
#include "write/names.hpp"
#include "write/pieces.hpp"

namespace voxelize {
namespace loading {
namespace {

namespace fs = std::filesystem;

constexpr auto extensions =
    std::to_array<std::string_view>({".seg.nrrd", ".nii.gz", ".nrrd", ".nhdr", ".nii", ".mha",
                                     ".mhd", ".vdb", ".npy", ".npz", ".raw", ".binvox", ".vox"});

/// Returns `work()`, and puts the name of another file before what it throws.
template <class Work>
auto within_file(const fs::path& file, Work work) {
    try {
        return work();
    } catch (const InputError& error) {
        throw InputError(fmt::format("{}: {}", file.filename().native(), error.what()));
    }
}

std::optional<Description> sidecar_of(const fs::path& file) {
    const fs::path sidecar = writing::sidecar_file(file);
    const auto facts = facts_of(sidecar);
    if (!facts || !facts->is_regular) return std::nullopt;
    return within_file(sidecar, [&] {
        std::string storage;
        const std::string bytes = start_of(sidecar, std::min(facts->size, longest_header));
        return parse_description(reading::decode_text(bytes, storage));
    });
}

bool is_gzip(const fs::path& file) { return writing::FileEnds(file, 2).head == "\x1F\x8B"; }

/// Most headers are short, so it reads more only where the voxels start later than that.
Image parse_image(const fs::path& file, Image (*parse)(std::string_view)) {
    constexpr std::size_t usual_header = 1 << 16;
    const std::string start = start_of(file, usual_header);
    const bool is_long = start.starts_with("NRRD") ? start.find("\n\n") == start.npos
                         : is_meta_image(start)
                             ? start.find("ElementDataFile") > usual_header - 4096
                             : parse(start).array.skipped > usual_header;
    return parse(is_long && start.size() == usual_header ? start_of(file, longest_header) : start);
}

/// The raw array of a field.
StoredArray raw_array(const Description& sidecar, const Field& field) {
    return {.type = parse_number_type(field.scalar.npy),
            .dims = sidecar.header.placement.dims,
            .order = sidecar.order == "z-fastest" ? z_fastest : x_fastest,
            .components = field.components};
}

/// A dense file with its voxels attached, and whether voxelize wrote it.
class ImageFile {
public:
    explicit ImageFile(const fs::path& file) : file_(file) {
        const std::string opening = start_of(file, 32);
        has_sidecar_ = true;
        if (opening.starts_with("\x93NUMPY")) {
            image = parse_image(file, npy_image);
        } else if (opening.starts_with("#binvox")) {
            image = parse_image(file, binvox_image);
        } else if (opening.starts_with("NRRD") || is_nifti(opening)) {
            has_sidecar_ = false;
            image = parse_image(file, is_nifti(opening) ? nifti_image : nrrd_image);
        } else if (is_meta_image(opening)) {
            has_sidecar_ = false;
            image = parse_image(file, meta_image);
        } else {
            throw InputError(
                "this is not a grid in a known format, or it is damaged; use vdb, npy, raw, npz, "
                "nrrd, nii, mha, binvox or vox");
        }
        if (is_gzip(file)) {
            if (!is_nifti(opening)) throw InputError("this is a gzip archive; unpack it first");
            image.array.encoding = Encoding::gzip;
        }
    }

    /// A raw file.
    ImageFile(const fs::path& file, const Description& sidecar) : file_(file), has_sidecar_(true) {
        const auto arrays = writing::dense_arrays(sidecar.meaning.kind(), {});
        image.array = raw_array(sidecar, arrays[0]);
        image.description.meaning.is_integer = image.array.type.is_integer();
        if (sidecar.dtype != arrays[0].scalar.numpy || image.array.bytes() != fs::file_size(file)) {
            throw InputError(fmt::format("its size or type is not what its sidecar says; {}",
                                         reading::advice_if_cut));
        }
    }

    Grid read(const Request& request) {
        const bool is_ours = has_sidecar_ ? take_sidecar() : take_embedded();
        // Ours are sparse, however large. Nothing is known of another's until it has been read.
        if (!is_ours && image.array.bytes() > (1 << 25) &&
            image.array.bytes() > free_host_memory()) {
            throw LimitError(fmt::format("its header asks for {}, and {} of memory is free",
                                         format_bytes(image.array.bytes()),
                                         format_bytes(free_host_memory())));
        }
        attach();
        std::vector<ChannelArray> channels;
        if (is_ours) channels = find_channels(request.source);
        Meaning& meaning = image.description.meaning;
        if (meaning.is_integer && has_values(meaning.kind())) meaning.mode.reset();
        meaning.is_labels =
            image.array.type.is(scalar::uint16) && !image.description.header.label_names.empty();
        if (is_distance(meaning.kind())) image.array.slope *= distance_scale_;
        return read_image(request, std::move(image), channels);
    }

    Image image;

private:
    void attach() {
        image.array.attach(image.data_file.empty() ? file_ : file_.parent_path() / image.data_file);
    }

    void describe_by(Description description) {
        description.meaning.is_integer = image.description.meaning.is_integer;
        image.description = std::move(description);
    }

    bool take_sidecar() {
        const std::optional<Description> sidecar = sidecar_of(file_);
        if (!sidecar) return false;
        Index3 dims = sidecar->header.placement.dims;
        if (image.array.encoding == Encoding::runs) dims.fill(std::ranges::max(dims));
        if (dims != image.array.dims) {
            throw InputError(fmt::format("its sidecar {} is of another grid; delete that",
                                         writing::sidecar_file(file_).filename().native()));
        }
        describe_by(*sidecar);
        return true;
    }

    /// A program that edits an image drops our mark, but may keep all else.
    bool take_embedded() {
        const auto mark = writing::read_mark(file_);
        if (!mark) return false;
        const Placement stored = image.description.header.placement;
        image.segments.clear();
        if (auto own = embedded_description(image.embedded, stored)) {
            distance_scale_ = stored.millimetres_per_unit.value_or(1) /
                              own->header.placement.millimetres_per_unit.value_or(1);
            if (distance_scale_ != 1) own->meaning.background = 0;
            describe_by(*std::move(own));
        }
        return mark->kind != writing::Mark::Kind::companion;
    }

    /// Nothing if there is no such file of this grid.
    [[nodiscard]] std::optional<StoredArray> companion(const Field& field,
                                                       std::string_view name) const {
        const fs::path file = writing::channel_file(file_, name);
        if (!facts_of(file) || (!has_sidecar_ && !writing::read_mark(file))) return std::nullopt;
        return within_file(file, [&]() -> std::optional<StoredArray> {
            StoredArray array = raw_array(image.description, field);
            if (grid_extension_of(file_) != ".raw") {
                const Image other = ImageFile(file).image;
                // Version 0.1 left the channel files of an earlier grid.
                const Description& its = other.description;
                if (!has_sidecar_ &&
                    (its.meaning.mode != image.description.meaning.mode ||
                     !are_equivalent(its.header.placement, image.description.header.placement)))
                    return std::nullopt;
                array = other.array;
            }
            if (!array.type.is(field.scalar) || array.components != field.components ||
                array.dims != image.array.dims || array.order != image.array.order)
                throw InputError("its shape or type is not that of the channel");
            array.attach(file);
            return array;
        });
    }

    std::vector<ChannelArray> find_channels(reading::Source& source) {
        const Description& description = image.description;
        const bool is_label_image = !has_sidecar_ && image.array.type.is(scalar::uint16);
        std::vector<ChannelArray> channels;
        for (const Field& field : fields_in(every_channel())) {
            const bool is_listed = description.header.channels.*field.flag;
            if (has_sidecar_ && !is_listed) continue;
            if (auto array = companion(field, field.name)) {
                channels.push_back({field, *std::move(array)});
            } else if (is_listed && !(is_label_image && field.id == FieldId::label)) {
                source.warn(
                    "missing_channel",
                    fmt::format("{} is missing, so the grid lacks that channel",
                                writing::channel_file(file_, field.name).filename().native()));
            }
        }
        // A segmentation has its distances or fractions in a file beside it.
        const GridKind kind = description.meaning.kind();
        if (has_sidecar_ || !has_values(kind) || !image.array.type.is_integer()) return channels;
        auto values = companion(field_of(FieldId::values), row_of(kind).array_name);
        const auto is_label = [](const ChannelArray& each) {
            return each.field.id == FieldId::label;
        };
        if (!values) {
            std::erase_if(channels, is_label);
            return channels;
        }
        if (is_label_image && std::ranges::none_of(channels, is_label))
            channels.push_back({field_of(FieldId::label), image.array});
        image.array = *std::move(values);
        image.description.meaning.is_integer = false;
        return channels;
    }

    fs::path file_;
    bool has_sidecar_ = false;  ///< Whether its format takes one.
    double distance_scale_ = 1;
};

Grid read_any(const Request& request, const fs::path& file) {
    const auto facts = facts_of(file);
    if (!facts) start_of(file, 1);  // It fails with the reason.
    if (!facts || !facts->is_regular)
        throw InputError("a grid must be a regular file; save it first");
    if (facts->size == 0)
        throw InputError(fmt::format("the file is empty; {}", reading::advice_if_cut));
    if (grid_extension_of(file) == ".raw") {
        if (const auto sidecar = sidecar_of(file)) return ImageFile(file, *sidecar).read(request);
        throw InputError(fmt::format("a raw file needs its sidecar, {}, which is missing",
                                     writing::sidecar_file(file).filename().native()));
    }
    const std::string opening = writing::FileEnds(file, 1024).head;
    if (opening.starts_with(" BDV")) return read_vdb(request, file);
    if (opening.starts_with("PK")) return read_npz(request, file, sidecar_of(file));
    if (opening.starts_with("VOX ")) return read_vox(request, load_file(request.source).view());
    if (opening.starts_with("version https://git-lfs"))
        throw InputError("this is a Git LFS pointer; fetch the file with 'git lfs pull'");
    return ImageFile(file).read(request);
}

}  // namespace

Grid read_grid(const fs::path& file, const GridReadOptions& options,
               const std::function<Channels(Channels)>& choose) {
    if (options.threads < 0) throw OptionError("`threads` must not be negative");
    const ReadOptions how{.threads = options.threads, .progress = options.progress};
    reading::Source source(file, how);
    const auto cause_of = [&](const Error& error) {
        const std::string_view message = error.what();
        return message.substr(message.starts_with(file.native() + ": ") ? file.native().size() + 2
                                                                        : 0);
    };
    try {
        std::optional<Grid> grid;
        writing::with_threads(options.threads, [&] {
            grid = read_any({source, options.threshold, choose}, file);
        });
        Provenance& provenance = GridAccess::data_of_fresh(*grid).provenance;
        provenance = {.files = {fs::absolute(file)}, .sizing = Sizing::input_grid};
        for (const fs::path& side : side_files_of(file))
            provenance.files.push_back(fs::absolute(side));
        source.report(1);
        return *grid;
    } catch (const InputError& error) {
        source.fail(cause_of(error));
    } catch (const LimitError& error) {
        source.refuse(cause_of(error));
    } catch (const std::bad_alloc&) {
        source.refuse("its voxels do not fit in this machine's memory");
    }
}

std::string_view grid_extension_of(const fs::path& file) {
    const std::string name = reading::lower(file.filename().native());
    const auto found = std::ranges::find_if(
        extensions, [&](std::string_view each) { return name.ends_with(each); });
    return found == extensions.end() ? "" : *found;
}

std::vector<fs::path> side_files_of(const fs::path& file) {
    std::vector<fs::path> files{writing::sidecar_file(file)};
    for (const GridKind kind : {GridKind::level_set, GridKind::fraction})
        files.push_back(writing::channel_file(file, row_of(kind).array_name));
    for (const Field& field : fields_in(every_channel()))
        files.push_back(writing::channel_file(file, field.name));
    try {
        if (const std::string head = writing::FileEnds(file, 32).head;
            head.starts_with("NRRD") || is_meta_image(head)) {
            const fs::path data =
                parse_image(file, is_meta_image(head) ? meta_image : nrrd_image).data_file;
            if (!data.empty()) files.push_back(file.parent_path() / data);
        }
    } catch (const InputError&) {  // NOLINT(bugprone-empty-catch): reading it will say so
    }
    std::erase_if(files, [](const fs::path& each) { return !facts_of(each); });
    return files;
}

bool is_channel_file(const fs::path& file) {
    const std::string_view extension = grid_extension_of(file);
    const std::string& name = file.native();
    const fs::path stem = name.substr(0, name.size() - extension.size());
    if (extension.empty() || !stem.has_extension()) return false;
    const fs::path main = fs::path(stem).replace_extension() += name.substr(stem.native().size());
    const bool is_ours =
        writing::read_mark(writing::sidecar_file(main)) || writing::read_mark(file);
    return is_ours && facts_of(main) && std::ranges::count(side_files_of(main), file) != 0;
}

}  // namespace loading

Grid read_grid(const std::filesystem::path& file, const GridReadOptions& options) {
    return loading::read_grid(file, options, {});
}

}  // namespace voxelize
