#include <fmt/format.h>

#include <optional>
#include <voxelize/error.hpp>

#include "grid/chunked_grid.hpp"
#include "modes/device_choice.hpp"
#include "modes/run_mesh.hpp"

namespace voxelize {
namespace {

template <class View>
DeviceGrid run_keeping_chunks(Voxelizer& voxelizer, const View& mesh, const Options& options,
                              std::optional<Stream> after) {
    const InUse in_use(voxelizer);
    const std::shared_ptr<Backend>& backend = working_gpu(voxelizer);
    const auto result = std::make_shared<ChunkedGrid>(backend, true);
    backend->enter([&] {
        if (after) backend->order(*after, backend->queue().stream);
        run_mesh(mesh, options, *result);
    });
    tell_of_device(voxelizer, result->header.warnings);
    return DeviceGrid(result);
}

template <class View>
Grid run_to_host(Voxelizer& voxelizer, const View& mesh, const Options& options) {
    const InUse in_use(voxelizer);
    ChunkedGrid result(working_backend(voxelizer), false);
    std::optional<Grid> grid;
    within_host_memory([&] {
        result.backend().enter([&] {
            run_mesh(mesh, options, result);
            tell_of_device(voxelizer, result.header.warnings);
            grid = result.take_grid();
        });
    });
    return *grid;
}

}  // namespace

Voxelizer::Voxelizer(const DeviceOptions& options) : backend_(choose_backend(options)) {}
Voxelizer::Voxelizer(Voxelizer&& other) noexcept = default;
Voxelizer& Voxelizer::operator=(Voxelizer&& other) noexcept = default;
Voxelizer::~Voxelizer() = default;

Grid Voxelizer::run(const MeshView& mesh, const Options& options) {
    return run_to_host(*this, mesh, options);
}

Grid run(Voxelizer& voxelizer, const Shape& shape, const Options& options) {
    return run_to_host(voxelizer, shape, options);
}

std::string Voxelizer::device() const {
    return backend_->is_gpu() && !is_stranded(*this) ? fmt::format("cuda:{}", backend_->gpu())
                                                     : "cpu";
}

std::uint64_t Voxelizer::peak_memory() const { return backend_->budget.peak; }

DeviceGrid run_on_device(Voxelizer& voxelizer, const DeviceMeshView& mesh, const Options& options,
                         Stream stream) {
    return run_keeping_chunks(voxelizer, mesh, options, stream);
}

DeviceGrid run_on_device(Voxelizer& voxelizer, const MeshView& mesh, const Options& options) {
    return run_keeping_chunks(voxelizer, mesh, options, std::nullopt);
}

DeviceGrid run_on_device(Voxelizer& voxelizer, const Shape& shape, const Options& options) {
    return run_keeping_chunks(voxelizer, shape, options, std::nullopt);
}

std::string version() {
    return fmt::format("{}.{}.{}", VOXELIZE_VERSION_MAJOR, VOXELIZE_VERSION_MINOR,
                       VOXELIZE_VERSION_PATCH);
}

}  // namespace voxelize
