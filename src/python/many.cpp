// Lists of meshes, and the lists of grids that they give.
#include <fmt/format.h>
#include <tbb/parallel_for.h>

#include <algorithm>
#include <voxelize/many.hpp>

#include "grid/listed.hpp"
#include "platform/process_bound.hpp"
#include "python/arrays.hpp"
#include "python/interrupt.hpp"

namespace voxelize::python {
namespace {

using HostGrids = ProcessBound<std::vector<Grid>>;
using GpuGrids = ProcessBound<std::vector<DeviceGrid>>;

/// Views of Python's meshes, with the arrays that they keep alive.
template <class View>
struct Views {
    std::vector<InputArray> arrays;
    std::vector<View> meshes;

    template <class Make>
    void add_pair(nb::handle pair, Make make) {
        for (const int i : {0, 1}) arrays.push_back(nb::cast<InputArray>(pair[i]));
        try {
            meshes.push_back(make(arrays.end()[-2], arrays.end()[-1]));
        } catch (const InputError& error) {
            throw InputError(fmt::format("mesh {}: {}", meshes.size(), error.what()));
        }
    }
};

template <class Run>
nb::object run_watched(Options options, const Callback& callback, Run run) {
    return nb::cast(interruptibly(callback, [&](const Progress& progress) {
        options.progress = progress;
        return ProcessBound(run(options));
    }));
}

nb::object run_many(ProcessBound<Voxelizer>& voxelizer, const nb::list& meshes,
                    const Options& options, const Callback& callback, bool keep_on_gpu) {
    Views<MeshView> views;
    for (const nb::handle mesh : meshes) {
        if (nb::isinstance<Mesh>(mesh)) {
            views.meshes.emplace_back(nb::cast<const Mesh&>(mesh));
        } else {
            views.add_pair(mesh, host_mesh);
        }
    }
    if (keep_on_gpu) {
        return run_watched(options, callback, [&](const Options& watched) {
            return run_many_on_device(*voxelizer, views.meshes, watched);
        });
    }
    return run_watched(options, callback, [&](const Options& watched) {
        return voxelizer->run_many(views.meshes, watched);
    });
}

nb::object run_many_on_gpu(ProcessBound<Voxelizer>& voxelizer, const nb::list& meshes,
                           const Options& options, const Callback& callback,
                           std::uintptr_t stream) {
    Views<DeviceMeshView> views;
    for (const nb::handle mesh : meshes) views.add_pair(mesh, device_mesh);
    return run_watched(options, callback, [&](const Options& watched) {
        return run_many_on_device(*voxelizer, views.meshes, watched, to_stream(stream));
    });
}

struct Totals {
    std::uint64_t voxels = 0, rows = 0;

    [[nodiscard]] std::uint64_t bytes(std::string_view field, bool is_listed) const {
        if (field == "coordinates") return rows * 4 * sizeof(std::int32_t);
        return (is_listed ? rows : voxels) * field_named(field).bytes();
    }
};

template <class AnyGrid>
Totals totals_of(const std::vector<AnyGrid>& grids) {
    Totals totals;
    for (const AnyGrid& grid : grids) {
        totals.voxels += Box{{}, grid.placement().dims}.volume();
        totals.rows += grid.voxel_count();
    }
    return totals;
}

/// Each code once, with the first mesh that raised it.
template <class AnyGrid>
std::vector<Warning> gathered_warnings(const std::vector<AnyGrid>& grids) {
    struct Raised {
        const Warning* warning;
        std::size_t first, others;
    };
    std::vector<Raised> raised;
    for (std::size_t index = 0; index < grids.size(); ++index) {
        for (const Warning& warning : grids[index].warnings()) {
            const auto same = std::ranges::find(
                raised, warning.code, [](const Raised& own) { return own.warning->code; });
            same != raised.end() ? static_cast<void>(++same->others)
                                 : raised.push_back({&warning, index, 0});
        }
    }
    std::vector<Warning> warnings;
    for (const auto& [warning, first, others] : raised) {
        const std::string more = others != 0 ? fmt::format(" (and {} more)", others) : "";
        warnings.push_back(
            {warning->code, fmt::format("mesh {}{}: {}", first, more, warning->message)});
    }
    return warnings;
}

/// Whether there are values, the set voxels, the dims if all have the same, and the warnings.
template <class AnyGrid>
nb::tuple summary(const ProcessBound<std::vector<AnyGrid>>& list) {
    const std::vector<AnyGrid>& grids = *list;
    const Index3 dims = grids.at(0).placement().dims;
    const bool are_alike = std::ranges::all_of(
        grids, [&](const AnyGrid& grid) { return grid.placement().dims == dims; });
    return nb::make_tuple(has_values(grids[0].mode()), totals_of(grids).rows,
                          are_alike ? std::optional(dims) : std::nullopt,
                          to_list(gathered_warnings(grids)));
}

void copy_on_host(const HostGrids& list, std::string_view field, bool is_listed,
                  const OutputArray& array) {
    const std::vector<Grid>& grids = *list;
    const auto out = elements<std::byte>(array, totals_of(grids).bytes(field, is_listed));
    if (field == "coordinates")
        return list_indices(grids, true, reinterpret_cast<std::int32_t*>(out.data()));
    if (is_listed) return list_field(grids, field_named(field), out.data());
    const std::size_t each = out.size() / grids.size();
    tbb::parallel_for(std::size_t{0}, grids.size(), [&](std::size_t index) {
        grids[index].copy_field_bytes(field, grids[index].box(), out.subspan(index * each, each),
                                      Order::z_fastest);
    });
}

void copy_on_gpu(const GpuGrids& list, std::string_view field, bool is_listed,
                 const OutputArray& array, std::uintptr_t stream) {
    const std::vector<DeviceGrid>& grids = *list;
    std::byte* const out =
        elements<std::byte>(array, totals_of(grids).bytes(field, is_listed), grids.at(0).gpu())
            .data();
    if (field == "coordinates")
        return copy_coordinates(grids, reinterpret_cast<std::int32_t*>(out), to_stream(stream));
    if (is_listed) return copy_listed_bytes(grids, field, out, to_stream(stream));
    copy_field_bytes(grids, field, out, Order::z_fastest, to_stream(stream));
}

HostGrids download(const GpuGrids& list) {
    std::vector<Grid> grids;
    for (const DeviceGrid& grid : *list) grids.push_back(grid.download());
    return HostGrids(std::move(grids));
}

}  // namespace

void bind_many(nb::module_& module) {
    nb::class_<HostGrids>(module, "HostGrids")
        .def("__init__", [](HostGrids& list,
                            std::vector<Grid> grids) { new (&list) HostGrids(std::move(grids)); })
        .def("summary", &summary<Grid>)
        .def("item", [](const HostGrids& list, std::size_t index) { return list->at(index); })
        .def("copy", &copy_on_host, WithoutGil());
    nb::class_<GpuGrids>(module, "GpuGrids")
        .def("summary", &summary<DeviceGrid>)
        .def("item",
             [](const GpuGrids& list, std::size_t index) { return ProcessBound(list->at(index)); })
        .def_prop_ro("gpu", [](const GpuGrids& list) { return list->at(0).gpu(); })
        .def("copy", &copy_on_gpu, WithoutGil())
        .def("download", &download, WithoutGil());
    module.def("run_many", &run_many);
    module.def("run_many_on_gpu", &run_many_on_gpu);
}

}  // namespace voxelize::python
