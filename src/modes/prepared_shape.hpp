// What a `Shape` holds.
#pragma once

#include <voxelize/shape.hpp>

#include "inside/interior.hpp"
#include "modes/distance_recipes.hpp"
#include "points/queries.hpp"

namespace voxelize {

/// It is made and used within `Backend::enter`, and like a result is outside the budget.
class PreparedShape {
public:
    PreparedShape(std::shared_ptr<Backend> backend, const MeshView& mesh,
                  const ShapeOptions& options, const Meter& meter);
    PreparedShape(std::shared_ptr<Backend> backend, const DeviceMeshView& mesh,
                  const ShapeOptions& options, const Meter& meter);

    /// For a mesh that is known to be closed and outward with nothing buried. It must outlive this.
    PreparedShape(std::shared_ptr<Backend> backend, PreparedMesh mesh);

    PreparedShape(const PreparedShape&) = delete;
    PreparedShape& operator=(const PreparedShape&) = delete;
    ~PreparedShape() = default;

    static const PreparedShape& of(const Shape& shape) { return *shape.prepared_; }

    [[nodiscard]] const PreparedMesh& mesh() const { return *mesh_; }
    [[nodiscard]] const ShapeView& view() const { return view_; }
    [[nodiscard]] const Facing& facing() const { return interior_->facing; }
    [[nodiscard]] BoundarySampler sampler(std::optional<double> degrees = {}) const;

    const std::shared_ptr<Backend> backend;
    Inside inside = Inside::automatic;
    MeshFrame frame{};
    bool is_mirrored = false;  ///< By its own options.
    Bounds bounds{};
    std::vector<Warning> warnings{};

private:
    void prepare(const ShapeOptions& options, const Meter& meter);

    /// Gives the coarse grid.
    Placement snap(std::int32_t resolution);
    void take_layers();
    void find_boundary(const Placement& coarse, const Meter& meter);
    void fit_slabs();

    Mesh copy_;  ///< Of a device mesh, only its appearance and parts.
    Buffer<std::byte> device_positions_;
    Buffer<u32> device_indices_;
    std::optional<PreparedMesh> mesh_;
    Placement lattice_;
    Buffer<SnappedVertex> vertices_;
    SnappedMesh snapped_{};
    std::optional<Interior> interior_;
    OwnedBoxBvh own_, caps_, boundary_;
    Buffer<NodeSlab> slabs_;
    SolidSurvey survey_;
    bool is_clean_ = false;
    ShapeView view_{};
};

}  // namespace voxelize
