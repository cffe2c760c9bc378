#include "support/backends.hpp"

#include <algorithm>
#include <cstdlib>
#include <map>

#include "grid/grid_data.hpp"
#include "runtime/backend.hpp"
#include "runtime/cuda/launch_shape.hpp"

namespace voxelize::test {

bool has_gpu() {
    static const bool found = !cuda_status().gpus.empty();
    return found;
}

Voxelizer& voxelizer_on(const std::string& device) {
    // Never destroyed: CUDA may have shut down before a static would be.
    static auto& voxelizers = *new std::map<std::string, Voxelizer>;
    return voxelizers.try_emplace(device, DeviceOptions{.device = device}).first->second;
}

Voxelizer for_many_launches(const DeviceOptions& options) {
    Voxelizer voxelizer(options);
    const Backend& backend = *BackendAccess::of(voxelizer);
    const char* const blocks = std::getenv("VOXELIZE_BLOCKS");
    if (blocks != nullptr && backend.is_gpu()) {
        const_cast<cuda::Queue&>(backend.queue()).resident_blocks =
            cuda::whole_grid_within(std::stoul(blocks));
    }
    return voxelizer;
}

unsigned seeds(unsigned all) {
    const char* const most = std::getenv("VOXELIZE_SEEDS");
    return most != nullptr ? std::min<unsigned>(all, std::stoul(most)) : all;
}

Options eight(Mode mode) {
    return {.resolution = 8, .bounds = Bounds{{0, 0, 0}, {8, 8, 8}}, .mode = mode};
}

Options unit_grid(const Index3& dims, Mode mode) {
    return {.mode = mode, .placement = Placement{{0, 0, 0}, {1, 1, 1}, dims}};
}

bool has_warning(const Grid& grid, std::string_view code, std::string_view mentioning) {
    return std::ranges::any_of(grid.warnings(), [&](const Warning& warning) {
        return warning.code == code && warning.message.find(mentioning) != std::string::npos;
    });
}

std::vector<std::uint8_t> occupancy(const Grid& grid) {
    std::vector<std::uint8_t> dense(grid.box().volume());
    grid.copy_occupancy(grid.box(), dense, Order::z_fastest);
    return dense;
}

std::vector<float> values(const Grid& grid) {
    std::vector<float> dense(grid.box().volume());
    copy_elements(grid, FieldId::values, grid.box(), dense, Order::z_fastest);
    return dense;
}

}  // namespace voxelize::test
