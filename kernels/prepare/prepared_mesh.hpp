// A mesh in its final place, where the back end can read it. It depends on no grid.
#pragma once

#include <optional>
#include <voxelize/error.hpp>

#include "grid/bricks.hpp"
#include "mesh/transform.hpp"
#include "prepare/mesh_views.hpp"
#include "runtime/buffer.hpp"

namespace voxelize {

/// The files that were merged into a mesh. One that was not merged is one file.
struct MergedFiles {
    std::vector<u64> starts{0};        ///< Their first triangles.
    std::vector<std::string> names{};  ///< Empty unless there are several, and all have one.
};

/// A triangle is too far from the grid.
class FarTriangle : public LimitError {
public:
    explicit FarTriangle(u64 triangle);

    u64 triangle;
};

struct Facing;

/// Face directions that have been worked out already.
struct KnownFacing {
    Inside rule{};
    i32 up = 0;
    const Facing* facing = nullptr;
};

class PreparedMesh {
public:
    PreparedMesh(Backend& backend, const MeshView& mesh);
    PreparedMesh(Backend& backend, const DeviceMeshView& mesh);

    /// On arrays in the back end's memory, which must outlive it.
    PreparedMesh(Backend& backend, const SourceMesh& mesh)
        : backend_(&backend), source_(mesh), appearance_(nullptr), parts_(nullptr) {}

    /// On the arrays of another, which must outlive it.
    PreparedMesh(Backend& backend, const PreparedMesh& other);

    /// Moved by the back end. Its triangles are turned round too if the transform mirrors.
    [[nodiscard]] PreparedMesh moved(const Transform& transform) &&;

    [[nodiscard]] const SourceMesh& source() const { return source_; }
    [[nodiscard]] const Appearance* appearance() const { return appearance_; }
    [[nodiscard]] const Parts* parts() const { return parts_; }
    [[nodiscard]] MergedFiles files() const;

    /// Throws `InputError` for a bad index or coordinate.
    [[nodiscard]] Bounds measure() const;

    /// The same mesh in host memory, checked. One that is only on a GPU is copied when first asked
    /// for.
    [[nodiscard]] SourceMesh on_host() const;

    KnownFacing known_facing{};

private:
    Backend* backend_;
    SourceMesh source_{};
    const Appearance* appearance_;
    const Parts* parts_;
    Buffer<std::byte> positions_;
    Buffer<u32> indices_;
    std::unique_ptr<Appearance> mirrored_appearance_;

    mutable std::optional<SourceMesh> host_;
    mutable std::vector<double> host_positions_;
    mutable std::vector<u32> host_indices_;
};

/// Throws the error that a `fault_code` stands for, unless it is zero.
void check_fault(u64 code, const SourceMesh& mesh);

inline Real3 per_voxel(const Placement& grid) {
    return {1 / grid.voxel_size[0], 1 / grid.voxel_size[1], 1 / grid.voxel_size[2]};
}

Buffer<SnappedVertex> snap_vertices(Backend& backend, const SourceMesh& mesh,
                                    const Placement& grid);

Range snapped_bounds(Backend& backend, const SnappedMesh& mesh);

/// A mesh's own triangles on another lattice, with no new rounding.
struct MovedMesh {
    /// Nothing if that takes `bounds`, which are the mesh's, past `max_coordinate`.
    static std::optional<MovedMesh> of(Backend& backend, const SnappedMesh& mesh,
                                       const Range& bounds, i32 scale, Point shift);

    Buffer<SnappedVertex> vertices;
    SnappedMesh mesh;
};

}  // namespace voxelize
