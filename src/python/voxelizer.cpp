#include <fmt/format.h>

#include "platform/process_bound.hpp"
#include "python/arrays.hpp"
#include "python/interrupt.hpp"
#include "python/keywords.hpp"
#include "runtime/device.hpp"

namespace voxelize::python {
namespace {

using OwnVoxelizer = ProcessBound<Voxelizer>;

Options make_options(const Keywords& keywords, const std::optional<PlacementTuple>& placement) {
    Options options = parse_keywords(keywords).voxels;
    options.placement = to_placement(placement);
    check_options(options);
    return options;
}

bool is_flag(std::string_view keyword) {
    const OptionRow* row = find_option(keyword);
    if (row == nullptr) throw OptionError(fmt::format("there is no option {}", keyword));
    return row->is_flag();
}

/// Calls `run` with the options' progress set, and hands Python the grid.
template <class Run>
nb::object run_watched(Options options, const Callback& callback, Run run) {
    auto grid = interruptibly(callback, [&](const Progress& progress) {
        options.progress = progress;
        return run(options);
    });
    return nb::cast(std::move(grid));
}

nb::object run_from_host(OwnVoxelizer& voxelizer, const MeshView& mesh, const Options& options,
                         const Callback& callback, bool keep_on_gpu) {
    if (keep_on_gpu) {
        return run_watched(options, callback, [&](const Options& watched) {
            return ProcessBound(run_on_device(*voxelizer, mesh, watched));
        });
    }
    return run_watched(options, callback,
                       [&](const Options& watched) { return voxelizer->run(mesh, watched); });
}

nb::object run_mesh(OwnVoxelizer& voxelizer, const Mesh& mesh, const Options& options,
                    const Callback& callback, bool keep_on_gpu) {
    return run_from_host(voxelizer, mesh, options, callback, keep_on_gpu);
}

nb::object run_arrays(OwnVoxelizer& voxelizer, const InputArray& vertices, const InputArray& faces,
                      const Options& options, const Callback& callback, bool keep_on_gpu) {
    return run_from_host(voxelizer, host_mesh(vertices, faces), options, callback, keep_on_gpu);
}

nb::object run_gpu_arrays(OwnVoxelizer& voxelizer, const InputArray& vertices,
                          const InputArray& faces, const Options& options, const Callback& callback,
                          std::uintptr_t stream) {
    const DeviceMeshView mesh = device_mesh(vertices, faces);
    return run_watched(options, callback, [&](const Options& watched) {
        return ProcessBound(run_on_device(*voxelizer, mesh, watched, to_stream(stream)));
    });
}

OwnVoxelizer start_voxelizer(const std::string& device, int threads,
                             const std::optional<std::string>& max_memory) {
    return OwnVoxelizer(Voxelizer({.device = device,
                                   .threads = threads,
                                   .max_memory = max_memory ? parse_memory_size(*max_memory) : 0}));
}

std::vector<std::string> gpu_names() {
    std::vector<std::string> names;
    for (const Gpu& gpu : cuda_status().gpus) names.push_back(gpu.name);
    return names;
}

std::vector<int> usable_gpus() {
    std::vector<int> indices;
    for (const Gpu& gpu : cuda_status().gpus) {
        if (gpu.problem.empty()) indices.push_back(gpu.index);
    }
    return indices;
}

}  // namespace

void bind_voxelizer(nb::module_& module) {
    const nb::class_<Options> options(module, "Options");
    module.def("make_options", &make_options);
    module.def("is_flag", &is_flag);
    nb::class_<OwnVoxelizer>(module, "Voxelizer")
        .def_prop_ro("device", [](const OwnVoxelizer& own) { return own->device(); })
        .def_prop_ro("peak_memory", [](const OwnVoxelizer& own) { return own->peak_memory(); })
        .def("run_mesh", &run_mesh)
        .def("run_arrays", &run_arrays)
        .def("run_gpu_arrays", &run_gpu_arrays);
    module.def("start_voxelizer", &start_voxelizer, WithoutGil());
    module.def("join_threads", [](const std::vector<const OwnVoxelizer*>& owners) {
        std::vector<const Voxelizer*> voxelizers;
        voxelizers.reserve(owners.size());
        for (const OwnVoxelizer* own : owners) voxelizers.push_back(&**own);
        return join_threads(voxelizers);
    });
    module.def("usable_gpus", &usable_gpus, WithoutGil());
    module.def("has_gpu_failed", [] { return gpu_fault() != nullptr; });
    module.def("gpu_names", &gpu_names, WithoutGil());
}

}  // namespace voxelize::python
