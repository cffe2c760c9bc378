// The arrays of a `Volume`, from a device's chunks or from slabs of a host's grid.
#pragma once

#include "contour/volume.hpp"
#include "grid/chunk.hpp"
#include "grid/grid_data.hpp"

namespace voxelize {

class OwnedVolume {
public:
    /// Chunks in the back end's memory, which must outlive it.
    OwnedVolume(Backend& backend, const GridData& header, const std::vector<Chunk>& chunks);

    /// A chunk of its own, whose `inside` is given in every mode.
    OwnedVolume(Backend& backend, const GridData& header, Chunk chunk);

    [[nodiscard]] const Volume& view() const { return view_; }

private:
    void make_view(Backend& backend, const GridData& header, const Chunk& chunk);

    Chunk own_;
    Buffer<u64> offsets_;
    Volume view_{};
};

}  // namespace voxelize
