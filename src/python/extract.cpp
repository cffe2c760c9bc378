#include <voxelize/extract.hpp>

#include "platform/process_bound.hpp"
#include "python/arrays.hpp"
#include "python/interrupt.hpp"

namespace voxelize::python {
namespace {

using GpuMesh = ProcessBound<DeviceMesh>;
using Style = std::optional<std::string>;

template <class AnyGrid>
auto extracted(Voxelizer& voxelizer, const AnyGrid& grid, const Style& style) {
    ExtractOptions options;
    if (style) options.style = parse_mesh_style(*style);
    return interruptibly({}, [&](const Progress& progress) {
        options.progress = progress;
        return extract_mesh(voxelizer, grid, options);
    });
}

/// Rows of three, which take the vector over.
template <class Element, class T>
nb::ndarray<nb::numpy, Element> to_rows(std::vector<T> numbers) {
    auto* held = new std::vector<T>(std::move(numbers));
    const nb::capsule owner(held,
                            [](void* own) noexcept { delete static_cast<std::vector<T>*>(own); });
    return {held->data(), {held->size() / 3, 3}, owner};
}

nb::tuple to_arrays(Mesh mesh) {
    return nb::make_tuple(to_rows<double>(std::move(mesh.positions)),
                          to_rows<std::int32_t>(std::move(mesh.indices)));
}

void copy_on_gpu(const GpuMesh& mesh, std::string_view dtype, const OutputArray& out,
                 std::uintptr_t stream_address) {
    Stream stream = to_stream(stream_address);
    const std::size_t coordinates = 3 * mesh->vertex_count();
    const int gpu = mesh->gpu();
    if (dtype == "int32") {
        mesh->copy_indices(elements<std::uint32_t>(out, 3 * mesh->triangle_count(), gpu).data(),
                           stream);
    } else if (dtype == "float32") {
        mesh->copy_positions(elements<float>(out, coordinates, gpu).data(), stream);
    } else {
        mesh->copy_positions(elements<double>(out, coordinates, gpu).data(), stream);
    }
}

}  // namespace

void bind_extract(nb::module_& module) {
    nb::class_<GpuMesh>(module, "GpuMesh")
        .def_prop_ro("vertex_count", [](const GpuMesh& mesh) { return mesh->vertex_count(); })
        .def_prop_ro("triangle_count", [](const GpuMesh& mesh) { return mesh->triangle_count(); })
        .def_prop_ro("gpu", [](const GpuMesh& mesh) { return mesh->gpu(); })
        .def("copy", &copy_on_gpu, WithoutGil())
        .def("download", [](const GpuMesh& mesh) { return to_arrays(mesh->download()); });
    module.def(
        "extract_on_host",
        [](ProcessBound<Voxelizer>& voxelizer, const Grid& grid, const Style& style) {
            return to_arrays(extracted(*voxelizer, grid, style));
        },
        nb::arg(), nb::arg(), nb::arg().none());
    module.def(
        "extract_on_gpu",
        [](ProcessBound<Voxelizer>& voxelizer, const ProcessBound<DeviceGrid>& grid,
           const Style& style) { return GpuMesh(extracted(*voxelizer, *grid, style)); },
        nb::arg(), nb::arg(), nb::arg().none());
}

}  // namespace voxelize::python
