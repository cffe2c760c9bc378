// What a format's writer is given. formats.cpp lists them all.
#pragma once

#include <voxelize/mesh.hpp>
#include <voxelize/write.hpp>

#include "grid/placement.hpp"
#include "write/output_files.hpp"
#include "write/pieces.hpp"

namespace voxelize::writing {

struct WriteTask {
    const Grid& grid;
    const std::filesystem::path& output;
    const WriteOptions& options;
    Meter meter{};
    OutputFiles files{};
    std::vector<Warning> warnings{};
    const Mesh* mesh = nullptr;  ///< For a format that is written from one.

    /// Throws `LimitError` unless the output's disk has room for this many bytes.
    void require_space(std::uint64_t bytes) const;
};

/// The version of the conventions in sidecars and VDB metadata.
inline constexpr std::int32_t format_version = 1;

std::filesystem::path sidecar_file(const std::filesystem::path& output);

/// `<stem>.<channel>.<ext>`, or the output itself for no channel.
std::filesystem::path channel_file(const std::filesystem::path& output, std::string_view channel);

/// The world position of index 0 on each axis, moved by `voxels`.
inline Vec3 world_position(const Placement& placement, double voxels) {
    return voxels_to_world(placement).point({voxels, voxels, voxels});
}

/// From an index to its voxel's centre in `space`. A grid that states no space is in LPS.
inline Transform centres_in(PatientSpace space, const Placement& placement) {
    const Transform own = centres_to_world(placement);
    const bool is_same = placement.space.value_or(PatientSpace::lps) == space;
    return to_transform(to_matrix(is_same ? own : other_patient_space * own));
}

}  // namespace voxelize::writing
