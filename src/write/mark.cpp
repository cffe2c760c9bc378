#include "write/mark.hpp"

#include <fmt/format.h>
#include <zlib.h>

#include <charconv>
#include <fstream>
#include <memory>

namespace voxelize::writing {
namespace {

namespace fs = std::filesystem;
using namespace std::string_view_literals;

constexpr std::string_view prefix = "voxelize:";
constexpr std::size_t digits = 16;

/// The end of a `vox` file: its layer, which has the mark, and then its palette.
constexpr std::size_t vox_palette_bytes = 12 + 4 * 256;
constexpr std::size_t vox_ending_bytes = vox_palette_bytes + 80;

bool has(std::string_view text, std::string_view part) { return text.find(part) != text.npos; }

std::optional<Mark> mark_in(std::string_view text) {
    if (has(text, companion_mark)) return Mark{Mark::Kind::companion};
    const std::size_t at = text.find(prefix);
    if (at == text.npos) return std::nullopt;
    const std::string_view number = text.substr(at + prefix.size(), digits);
    Mark mark;
    const char* const end = std::from_chars(number.begin(), number.end(), mark.fingerprint, 16).ptr;
    return end == number.begin() + digits ? std::optional(mark) : std::nullopt;
}

bool is_first_nifti(std::string_view header) {
    return header.size() >= 348 && header.substr(344, 3) == "n+1" &&
           header.substr(148).starts_with("voxelize ");
}

std::string inflated_start(const fs::path& file) {
    const std::unique_ptr<gzFile_s, int (*)(gzFile)> stream(gzopen(file.c_str(), "rbe"), gzclose);
    std::string start(348, 0);
    start.resize(stream ? std::max(0, gzread(stream.get(), start.data(), 348)) : 0);
    return start;
}

/// Its binvox, NanoVDB and PLY meshes look like any other program's.
bool is_of_release_1(const fs::path& file, const FileEnds& ends) {
    const std::string_view head = ends.head;
    const std::string_view tail = ends.tail;
    if (head.starts_with(" BDV"))
        return has(head.substr(0, 100), "creator\6\0\0\0string\b\0\0\0voxelize"sv);
    if (head.starts_with("NRRD0004\ntype: "))
        return has(head, "\nencoding: gzip\nspace origin: (") && has(head, ")\nmode:=");
    if (head.starts_with("\x1F\x8B\b\0\0\0\0\0\0\xFF"sv))
        return is_first_nifti(inflated_start(file));
    if (head.starts_with("VOX ")) {
        constexpr auto layer = "LAYR\f\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\xFF\xFF\xFF\xFFRGBA"sv;
        return tail.size() > vox_ending_bytes &&
               tail.substr(0, tail.size() - vox_palette_bytes + 4).ends_with(layer);
    }
    if (head.starts_with("glTF")) {
        return has(FileEnds(file, 1 << 20).head, R"("asset":{"generator":"voxelize","version")");
    }
    if (head.starts_with("<?xml"))
        return has(head, "header_type=\"UInt64\"\n         compressor=\"vtkZLibDataCompressor\">");
    return is_first_nifti(head) || head.starts_with("Binary STL from voxelize ") ||
           head.starts_with("# The visible faces of ") || head.starts_with("# A closed mesh of ") ||
           head.starts_with("ply\nformat binary_little_endian 1.0\ncomment mode ") ||
           head.starts_with("{\n  \"format_version\": 1,\n  \"dims\": [");
}

}  // namespace

std::string output_mark(std::uint64_t fingerprint) {
    return fmt::format("{}{:0{}x}", prefix, fingerprint, digits);
}

FileEnds::FileEnds(const fs::path& file, std::size_t count) {
    std::error_code error;
    const std::uint64_t size = fs::file_size(file, error);
    if (error) return;  // It is no regular file either, which opening could wait on.
    std::ifstream stream(file, std::ios::binary);
    count = std::min(count, size);
    for (const auto& [end, offset] : {std::pair(&head, 0UL), std::pair(&tail, size - count)}) {
        end->resize(count);
        stream.seekg(static_cast<std::streamoff>(offset));
        end->resize(stream.read(end->data(), static_cast<std::streamsize>(count)).gcount());
    }
}

std::optional<Mark> read_mark(const fs::path& file) {
    const FileEnds ends(file);
    const std::string_view tail = ends.tail;
    const auto mark =
        mark_in(ends.head.starts_with("VOX ")
                    ? tail.substr(tail.size() - std::min(tail.size(), vox_ending_bytes))
                    : std::string_view(ends.head).substr(0, 512));
    if (mark || !is_of_release_1(file, ends)) return mark;
    return Mark{Mark::Kind::release_1};
}

}  // namespace voxelize::writing
