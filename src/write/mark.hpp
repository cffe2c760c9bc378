// The mark by which voxelize knows its own files. docs/output-formats.md says where each has it.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>

namespace voxelize::writing {

struct Mark {
    enum class Kind : std::uint8_t {
        output,
        companion,  ///< A channel's file, a layer or a preview.
        release_1,  ///< Version 0.1 left no mark, and is known by its wording.
    };

    Kind kind = Kind::output;
    std::uint64_t fingerprint = 0;  ///< As in `Provenance`.
};

inline constexpr std::string_view companion_mark = "voxelize:companion";

/// It must lie within the first 512 bytes of a file, or near the end of a `vox` file.
std::string output_mark(std::uint64_t fingerprint);

/// By the contents alone. Nothing for a file that has none, or is not a regular one.
std::optional<Mark> read_mark(const std::filesystem::path& file);

/// The first and the last bytes of a regular file, which may overlap. Empty if it cannot be read.
struct FileEnds {
    explicit FileEnds(const std::filesystem::path& file, std::size_t count = 4096);

    std::string head, tail;
};

}  // namespace voxelize::writing
