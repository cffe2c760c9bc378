#include <fmt/format.h>
#include <zlib.h>

#include <cerrno>
#include <memory>
#include <voxelize/read.hpp>

#include "load/description.hpp"
#include "load/headers.hpp"

namespace voxelize {
namespace loading {
namespace {

[[noreturn]] void fail_to_read() {
    throw InputError(
        fmt::format("cannot read it ({}); check the path", std::generic_category().message(errno)));
}

/// zlib inflates a gzip file, and passes any other through.
class Start {
public:
    explicit Start(const std::filesystem::path& file)
        : file_(gzopen(file.c_str(), "rbe"), gzclose) {
        if (!file_) fail_to_read();
    }

    std::string_view up_to(std::size_t length) {
        const std::size_t had = bytes_.size();
        bytes_.resize(length);
        const int got = gzread(file_.get(), &bytes_[had], static_cast<unsigned>(length - had));
        if (got < 0) {
            int cause = 0;
            gzerror(file_.get(), &cause);
            if (cause == Z_ERRNO) fail_to_read();
            fail_damaged("it cannot be inflated");
        }
        bytes_.resize(had + static_cast<std::size_t>(got));
        return bytes_;
    }

private:
    std::unique_ptr<gzFile_s, int (*)(gzFile)> file_;
    std::string bytes_;
};

Header header_of(const std::filesystem::path& file) {
    Start start(file);
    const std::string_view opening = start.up_to(1024);
    if (is_nifti(opening)) return {nifti_grid(opening)};
    if (opening.starts_with("NRRD")) return nrrd_header(start.up_to(longest_header));
    if (is_meta_image(opening)) return meta_image_header(start.up_to(longest_header));
    if (opening.starts_with(" BDV")) return {vdb_grid(start.up_to(longest_header))};
    const std::size_t first = opening.find_first_not_of("\xEF\xBB\xBF \t\r\n");
    if (first != opening.npos && opening[first] == '{') {
        return {parse_description(start.up_to(longest_header)).header.placement};
    }
    throw InputError(
        "this is not a NIfTI, NRRD or MetaImage file, a VDB file or a sidecar (.json), or it is "
        "damaged; "
        "convert DICOM and other images to one of those");
}

}  // namespace

std::string start_of(const std::filesystem::path& file, std::size_t length) {
    return std::string(Start(file).up_to(length));
}

Header read_header(const std::filesystem::path& file) {
    try {
        Header header = header_of(file);
        check_options(Options{.placement = header.grid});
        if (!header.data_file.empty()) header.data_file = file.parent_path() / header.data_file;
        return header;
    } catch (const Error& error) {
        throw InputError(fmt::format("{}: {}", file.native(), error.what()));
    }
}

}  // namespace loading

Placement read_placement(const std::filesystem::path& file) {
    return loading::read_header(file).grid;
}

}  // namespace voxelize
