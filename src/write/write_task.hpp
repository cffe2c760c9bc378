// What a format's writer is given. formats.cpp lists them all.
#pragma once

#include <voxelize/mesh.hpp>
#include <voxelize/shape.hpp>
#include <voxelize/write.hpp>

#include "grid/grid_data.hpp"
#include "grid/placement.hpp"
#include "platform/output_files.hpp"
#include "write/bytes.hpp"
#include "write/mark.hpp"
#include "write/pieces.hpp"

namespace voxelize::writing {

struct WriteTask {
    const Grid& grid;
    const std::filesystem::path& output;
    const WriteOptions& options;
    const Provenance& provenance;
    Meter meter{};
    OutputFiles files{};
    std::vector<Warning> warnings{};
    const Mesh* mesh = nullptr;            ///< For a format that is written from one.
    const TrainingSet* samples = nullptr;  ///< For an `npz` of them.

    [[nodiscard]] UpAxis up() const { return options.up.value_or(grid.up()); }

    /// That of the main file, or of a companion.
    [[nodiscard]] std::string mark(bool is_main = true) const {
        return is_main ? output_mark(provenance.fingerprint) : std::string(companion_mark);
    }

    /// For a comment in a mesh file: the mark, and the patient space as 3D Slicer notes it.
    [[nodiscard]] std::string mesh_comment() const;

    /// Throws `LimitError` unless the output's disk has room for this many bytes.
    void require_space(std::uint64_t bytes) const;
};

/// The version of the conventions in sidecars and VDB metadata.
inline constexpr std::int32_t format_version = 1;

/// The world position of index 0 on each axis, moved by `voxels`.
inline Vec3 world_position(const Placement& placement, double voxels) {
    return voxels_to_world(placement).point({voxels, voxels, voxels});
}

/// The same grid in millimetres, if its unit is known.
inline Placement in_millimetres(Placement placement) {
    const double unit = placement.millimetres_per_unit.value_or(1);
    placement.origin = scaled(placement.origin, unit);
    placement.voxel_size = scaled(placement.voxel_size, unit);
    if (placement.millimetres_per_unit) placement.millimetres_per_unit = 1;
    return placement;
}

/// From an index to its voxel's centre in `space`. A grid that states no space is in LPS.
inline Transform centres_in(PatientSpace space, const Placement& placement) {
    const Transform own = centres_to_world(placement);
    const bool is_same = placement.space.value_or(PatientSpace::lps) == space;
    return to_transform(to_matrix(is_same ? own : other_patient_space * own));
}

}  // namespace voxelize::writing
