// Its copies into device arrays are in kernels/dense.
#include "grid/chunked_grid.hpp"
#include "grid/grid_builder.hpp"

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
GridKind DeviceGrid::kind() const { return result_->header.kind(); }
float DeviceGrid::background() const { return result_->header.background; }
const std::vector<std::string>& DeviceGrid::label_names() const {
    return result_->header.label_names;
}
const std::vector<u16>& DeviceGrid::label_values() const { return result_->header.label_values; }
const std::vector<u64>& DeviceGrid::label_voxels() const { return result_->header.label_voxels; }
int DeviceGrid::gpu() const { return result_->backend().gpu(); }

Grid DeviceGrid::download() const {
    const ChunkedGrid& result = *result_;
    Grid grid(nullptr);
    const auto fetch = [&] {
        grid = voxelize::download(result.header, result.chunks(), result.backend());
    };
    constexpr const char* too_large =
        "the result does not fit in this machine's memory; use a lower `resolution`";
    u64 bytes = 0;
    for (const Chunk& chunk : result.chunks()) bytes += assembled_bytes(chunk);
    const auto needed = static_cast<double>(bytes);
    check_result_fits({needed, needed, 0, 2}, result.header.placement.dims);
    try {
        result.backend().enter(fetch);
    } catch (const OutOfMemory&) {
        throw LimitError(too_large);
    } catch (const std::bad_alloc&) {
        throw LimitError(too_large);
    }
    return grid;
}

}  // namespace voxelize
