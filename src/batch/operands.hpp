// The meshes and grids that a job's input is combined with, and the operations that follow.
#pragma once

#include <variant>

#include "batch/loading.hpp"

namespace voxelize::batch {

class Operands {
public:
    /// Reads them. Meshes are moved as `input` was, if the job's input is one.
    Operands(const BatchOptions& options, ReadOptions reading, const Inputs* input,
             std::vector<Warning>& warnings);

    /// The box that holds the result, from the input's.
    [[nodiscard]] Bounds bounds_with(Bounds input) const;

    /// `voxels` has the placement.
    [[nodiscard]] Grid applied_to(const Mesh& mesh, const Options& voxels,
                                  Voxelizer& voxelizer) const;
    [[nodiscard]] Grid applied_to(const Grid& grid, const Options& voxels,
                                  Voxelizer& voxelizer) const;

private:
    template <class AnyGrid, class Voxelize>
    [[nodiscard]] AnyGrid combined(AnyGrid grid, const Options& voxels, Voxelizer& voxelizer,
                                   Voxelize voxelize) const;

    const BatchOptions& options_;
    std::vector<std::variant<Mesh, Grid>> items_;
};

/// Whether the options ask for any work on a grid that is the input.
bool asks_for_operations(const Options& voxels, const BatchOptions& options);

}  // namespace voxelize::batch
