#include "surface/surface.hpp"

namespace voxelize {

Chunk surface(const BinnedTile& tile, Mode mode) {
    Chunk chunk = blank_chunk(tile);
    rasterize(tile, mode, SetBits{chunk.set.data()});
    return chunk;
}

}  // namespace voxelize
