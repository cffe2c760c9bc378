#include <fmt/format.h>

#include <charconv>
#include <optional>
#include <voxelize/error.hpp>

#include "grid/finish.hpp"
#include "modes/run_placed.hpp"

namespace voxelize {
namespace {

/// The N of "cuda:N", or 0 for "cuda".
std::optional<int> gpu_named(std::string_view device) {
    if (device == "cuda") return 0;
    constexpr std::string_view prefix = "cuda:";
    if (!device.starts_with(prefix)) return std::nullopt;
    int gpu = -1;
    const char* const end = device.data() + device.size();
    const bool is_number = std::from_chars(device.data() + prefix.size(), end, gpu).ptr == end;
    return is_number && gpu >= 0 ? std::optional(gpu) : std::nullopt;
}

std::shared_ptr<Backend> make_backend(const DeviceOptions& options) {
    check_options(options);
    if (const std::optional<int> gpu = gpu_named(options.device))
        return make_cuda_backend(*gpu, options);
    if (options.device == "cpu") return make_cpu_backend(options);
    try {
        return make_cuda_backend(0, options);
    } catch (const DeviceError&) {
        return make_cpu_backend(options);
    }
}

template <class View>
DeviceGrid run_keeping_chunks(Voxelizer& voxelizer, const View& mesh, const Options& options,
                              std::optional<Stream> after) {
    const std::shared_ptr<Backend>& backend = BackendAccess::of_gpu(voxelizer);
    const auto result = std::make_shared<ChunkedGrid>(backend, true);
    backend->enter([&] {
        if (after) backend->order(*after, backend->queue().stream);
        run_placed(mesh, options, *result);
    });
    return DeviceGrid(result);
}

}  // namespace

void check_options(const DeviceOptions& options) {
    if (options.device != "auto" && options.device != "cpu" && !gpu_named(options.device)) {
        throw OptionError(fmt::format("unknown device '{}'; use one of: auto, cpu, cuda, cuda:N",
                                      options.device));
    }
    if (options.threads < 0) throw OptionError("the number of threads cannot be negative");
}

Voxelizer::Voxelizer(const DeviceOptions& options) : backend_(make_backend(options)) {}
Voxelizer::Voxelizer(Voxelizer&& other) noexcept = default;
Voxelizer& Voxelizer::operator=(Voxelizer&& other) noexcept = default;
Voxelizer::~Voxelizer() = default;

Grid Voxelizer::run(const MeshView& mesh, const Options& options) {
    ChunkedGrid result(backend_, false);
    std::optional<Grid> grid;
    within_host_memory([&] {
        backend_->enter([&] {
            run_placed(mesh, options, result);
            grid = finish_grid(result);
        });
    });
    return *grid;
}

std::string Voxelizer::device() const {
    return backend_->is_gpu() ? fmt::format("cuda:{}", backend_->gpu()) : "cpu";
}

std::uint64_t Voxelizer::peak_memory() const { return backend_->budget.peak; }

DeviceGrid run_on_device(Voxelizer& voxelizer, const DeviceMeshView& mesh, const Options& options,
                         Stream stream) {
    return run_keeping_chunks(voxelizer, mesh, options, stream);
}

DeviceGrid run_on_device(Voxelizer& voxelizer, const MeshView& mesh, const Options& options) {
    return run_keeping_chunks(voxelizer, mesh, options, std::nullopt);
}

std::string version() {
    return fmt::format("{}.{}.{}", VOXELIZE_VERSION_MAJOR, VOXELIZE_VERSION_MINOR,
                       VOXELIZE_VERSION_PATCH);
}

}  // namespace voxelize
