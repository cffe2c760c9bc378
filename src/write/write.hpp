// `write_grid` in its stages, so that a batch holds a voxelizer only for the one that needs it.
#pragma once

#include "write/earlier.hpp"
#include "write/write_task.hpp"

namespace voxelize::writing {

class GridWrite {
public:
    /// Makes every check that needs no work. The arguments must outlive it.
    GridWrite(const Grid& grid, const std::filesystem::path& output, const WriteOptions& options,
              Provenance provenance);

    [[nodiscard]] bool needs_mesh() const;

    /// With no voxelizer, the CPU does it.
    [[nodiscard]] Mesh extract(Voxelizer* voxelizer, const Meter& meter) const;

    /// What is written in place of the voxels, if anything.
    struct Derived {
        const Mesh* mesh = nullptr;
        const TrainingSet* samples = nullptr;
    };

    [[nodiscard]] Written write(const Derived& derived, int threads, const Meter& meter) const;

private:
    const Grid& grid_;
    std::filesystem::path output_;
    const WriteOptions& options_;
    Provenance provenance_;
    Format format_;
    EarlierWrite earlier_;
};

}  // namespace voxelize::writing
