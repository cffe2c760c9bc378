// Its copies into device arrays are in kernels/dense.
#include "grid/chunked_grid.hpp"
#include "grid/finish.hpp"

namespace voxelize {

DeviceGrid::DeviceGrid(std::shared_ptr<const ChunkedGrid> result) : result_(std::move(result)) {}

const Placement& DeviceGrid::placement() const { return result_->header.placement; }
const Matrix4& DeviceGrid::transform() const { return result_->header.transform; }
Mode DeviceGrid::mode() const { return result_->header.mode; }
Channels DeviceGrid::channels() const { return result_->header.channels; }
std::uint64_t DeviceGrid::voxel_count() const { return result_->header.voxel_count; }
std::uint64_t DeviceGrid::triangles_processed() const {
    return result_->header.triangles_processed;
}
const std::vector<Warning>& DeviceGrid::warnings() const { return result_->header.warnings; }
int DeviceGrid::gpu() const { return result_->backend().gpu(); }

Grid DeviceGrid::download() const {
    const std::shared_ptr<Backend> host = make_cpu_backend({});
    std::vector<Chunk> chunks;
    try {
        result_->backend().enter([&] {
            for (const Chunk& chunk : result_->chunks())
                chunks.push_back(chunk.copied_to(*host, result_->backend()));
        });
    } catch (const OutOfMemory&) {
        throw LimitError(
            "the result does not fit in this machine's memory; use a lower resolution");
    }
    return finish_grid(result_->to_grid(std::move(chunks)));
}

}  // namespace voxelize
