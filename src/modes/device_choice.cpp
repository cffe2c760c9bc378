#include "modes/device_choice.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <optional>
#include <voxelize/error.hpp>

namespace voxelize {
namespace {

/// Those that this thread is in a call of, the outermost first.
thread_local std::vector<const Voxelizer*> in_use;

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

}  // namespace

void check_options(const DeviceOptions& options) {
    if (options.device != "auto" && options.device != "cpu" && !gpu_named(options.device)) {
        throw OptionError(fmt::format("unknown device '{}'; use one of: auto, cpu, cuda, cuda:N",
                                      options.device));
    }
    if (options.threads < 0) throw OptionError("the number of threads cannot be negative");
}

std::shared_ptr<Backend> choose_backend(const DeviceOptions& options) {
    check_options(options);
    if (options.device == "cpu") return make_cpu_backend(options);
    std::vector<Warning> warnings;
    std::shared_ptr<Backend> backend;
    if (const char* error = gpu_fault()) {
        warnings.push_back({"gpu_failed", fmt::format("CUDA failed earlier ({}), so this process "
                                                      "goes on with the CPU, with the same results",
                                                      error)});
    } else if (const std::optional<int> gpu = gpu_named(options.device)) {
        return make_cuda_backend(*gpu, options);
    } else {
        backend = first_usable_gpu(options, warnings);
        for (Warning& warning : warnings) {
            warning.message +=
                backend ? fmt::format("; using cuda:{}", backend->gpu()) : "; using the CPU";
        }
    }
    if (!backend) backend = make_cpu_backend(options);
    static_cast<Device&>(*backend).untold = std::move(warnings);
    return backend;
}

bool is_stranded(const Voxelizer& voxelizer) {
    return BackendAccess::of(voxelizer)->is_gpu() && gpu_fault() != nullptr;
}

const std::shared_ptr<Backend>& working_backend(Voxelizer& voxelizer) {
    if (is_stranded(voxelizer)) voxelizer = Voxelizer(Device::of(voxelizer).options());
    return BackendAccess::of(voxelizer);
}

const std::shared_ptr<Backend>& working_gpu(const Voxelizer& voxelizer) {
    if (const char* error = gpu_fault()) {
        throw DeviceError(fmt::format(
            "CUDA failed earlier in this process ({}); start a new one to use the GPU", error));
    }
    return BackendAccess::of_gpu(voxelizer);
}

InUse::InUse(const Voxelizer& voxelizer) {
    if (std::ranges::count(in_use, &voxelizer) != 0)
        throw OptionError("`progress` cannot use the voxelizer that called it; make another one");
    in_use.push_back(&voxelizer);
}

InUse::~InUse() { in_use.pop_back(); }

void tell_of_device(const Voxelizer& voxelizer, std::vector<Warning>& warnings) {
    std::vector<Warning>& untold = Device::of(voxelizer).untold;
    warnings.insert(warnings.end(), untold.begin(), untold.end());
    untold.clear();
}

}  // namespace voxelize
