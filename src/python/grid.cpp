#include <algorithm>
#include <voxelize/write.hpp>

#include "grid/grid_data.hpp"
#include "grid/listed.hpp"
#include "platform/host_memory.hpp"
#include "platform/process_bound.hpp"
#include "python/arrays.hpp"
#include "python/gpu_array.hpp"
#include "python/grid_state.hpp"
#include "python/interrupt.hpp"
#include "python/keywords.hpp"

namespace voxelize::python {
namespace {

using GpuGrid = ProcessBound<DeviceGrid>;

/// `field` is "occupancy", "values" or a channel's name. Python has checked that the grid has it.
void copy_dense(const Grid& grid, std::string_view field, const Index3& begin, const Index3& end,
                const OutputArray& out) {
    const Box box{begin, end};
    const std::uint64_t bytes = box.volume() * field_named(field).bytes();
    grid.copy_field_bytes(field, box, elements<std::byte>(out, bytes), Order::z_fastest);
}

/// One element for each set voxel, in the order of "coordinates".
void copy_sparse(const Grid& grid, std::string_view name, const OutputArray& out) {
    const std::uint64_t voxels = grid.voxel_count();
    if (name == "coordinates") return grid.copy_coordinates(elements<Index3>(out, voxels));
    const Field& field = field_named(name);
    list_field({&grid, 1}, field, elements<std::byte>(out, voxels * field.bytes()).data());
}

/// Each field's element type and number of components, by its name.
nb::dict field_layouts() {
    nb::dict layouts;
    const auto add = [&](const Field& field) {
        layouts[to_text(field.name)] = nb::make_tuple(field.scalar.numpy, field.components);
    };
    add(occupancy_field);
    std::ranges::for_each(fields, add);
    return layouts;
}

void copy_on_gpu(const GpuGrid& grid, std::string_view field, bool is_listed,
                 const OutputArray& array, std::uintptr_t stream_address) {
    Stream stream = to_stream(stream_address);
    const std::uint64_t count =
        is_listed ? grid->voxel_count() : Box{{}, grid->placement().dims}.volume();
    if (field == "coordinates") {
        return grid->copy_coordinates(elements<std::int32_t>(array, 3 * count, grid->gpu()).data(),
                                      stream);
    }
    std::byte* const out =
        elements<std::byte>(array, count * field_named(field).bytes(), grid->gpu()).data();
    is_listed ? grid->copy_listed_bytes(field, out, stream)
              : grid->copy_field_bytes(field, out, Order::z_fastest, stream);
}

nb::tuple save(const Grid& grid, const nb::bytes& output, const std::optional<std::string>& format,
               std::string_view vdb_type, std::string_view up, bool preview, int threads,
               const std::optional<std::string>& mesh, ProcessBound<Voxelizer>* voxelizer,
               bool force, const std::vector<nb::bytes>& inputs, const Keywords& simplify) {
    WriteOptions options{.vdb_type = parse_vdb_type(vdb_type),
                         .up = parse_up_axis(up),
                         .preview = preview,
                         .threads = threads,
                         .force = force,
                         .inputs = from_bytes(inputs),
                         .simplify = parse_keywords(simplify).simplify};
    if (format) options.format = parse_format(*format);
    if (mesh) options.mesh = parse_mesh_style(*mesh);
    if (voxelizer != nullptr) options.voxelizer = &**voxelizer;
    const std::string path = from_bytes(output);
    Written written = interruptibly({}, [&](const Progress& progress) {
        options.progress = progress;
        return write_grid(grid, path, options);
    });
    written.companions.insert(written.companions.begin(), written.output);
    const auto name = [](const std::filesystem::path& file) { return to_bytes(file.native()); };
    return nb::make_tuple(to_list(written.companions, name), to_list(written.warnings));
}

nb::bytes preview(const Grid& grid, std::string_view up) {
    const std::vector<std::uint8_t> png = interruptibly({}, [&](const Progress& progress) {
        return render_preview(grid, parse_up_axis(up), progress);
    });
    return nb::bytes(png.data(), png.size());
}

template <class AnyGrid>
nb::list channel_names(const AnyGrid& grid) {
    return to_list(fields_in(grid.channels()),
                   [](const Field& field) { return to_text(field.name); });
}

/// What both kinds of grid know without a copy.
template <class AnyGrid>
nb::tuple summary(const AnyGrid& grid) {
    return nb::make_tuple(to_tuple(grid.placement()), to_string(grid.mode()),
                          has_values(grid.kind()), grid.voxel_count(), grid.triangles_processed(),
                          to_list(grid.warnings()), grid.transform());
}

template <class AnyGrid>
nb::tuple labels_of(const AnyGrid& grid) {
    return nb::make_tuple(to_list(grid.label_names(), to_text), grid.label_values(),
                          grid.label_voxels());
}

}  // namespace

void bind_grid(nb::module_& module) {
    nb::class_<Grid>(module, "HostGrid")
        .def("summary", &summary<Grid>)
        .def_prop_ro("up", [](const Grid& grid) { return to_string(grid.up()); })
        .def_prop_ro("channels", &channel_names<Grid>)
        .def_prop_ro("background", &Grid::background)
        .def("labels", &labels_of<Grid>)
        .def("copy_dense", &copy_dense, WithoutGil())
        .def("copy_sparse", &copy_sparse, WithoutGil())
        .def("__getstate__", &grid_state)
        .def("__setstate__",
             [](Grid& grid, const nb::tuple& state) { new (&grid) Grid(grid_from_state(state)); })
        .def("save", &save, nb::arg(), nb::arg().none(), nb::arg(), nb::arg(), nb::arg(), nb::arg(),
             nb::arg().none(), nb::arg().none(), nb::arg(), nb::arg(), nb::arg())
        .def("preview", &preview);
    nb::class_<GpuGrid>(module, "GpuGrid")
        .def("summary", [](const GpuGrid& grid) { return summary(*grid); })
        .def_prop_ro("channels", [](const GpuGrid& grid) { return channel_names(*grid); })
        .def("labels", [](const GpuGrid& grid) { return labels_of(*grid); })
        .def_prop_ro("background", [](const GpuGrid& grid) { return grid->background(); })
        .def_prop_ro("gpu", [](const GpuGrid& grid) { return grid->gpu(); })
        .def("copy", &copy_on_gpu, WithoutGil())
        .def(
            "download", [](const GpuGrid& grid) { return grid->download(); }, WithoutGil());
    module.def("field_layouts", &field_layouts);
    module.def("gpu_array", &gpu_array);
    module.def("finish_on_own_stream", &finish_on_own_stream);
    module.def("free_host_memory", &free_host_memory);
    module.def("format_bytes", &format_bytes);
}

}  // namespace voxelize::python
