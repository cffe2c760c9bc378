#include <voxelize/extract.hpp>

#include "platform/process_bound.hpp"
#include "python/arrays.hpp"
#include "python/interrupt.hpp"
#include "python/keywords.hpp"
#include "write/mesh_files.hpp"

namespace voxelize::python {
namespace {

using GpuMesh = ProcessBound<DeviceMesh>;

template <class AnyGrid>
auto extracted(Voxelizer& voxelizer, const AnyGrid& grid, const Keywords& keywords) {
    const BatchOptions asked = parse_keywords(keywords);
    ExtractOptions options{.style = asked.mesh, .simplify = asked.simplify};
    return interruptibly({}, [&](const Progress& progress) {
        options.progress = progress;
        return extract_mesh(voxelizer, grid, options);
    });
}

/// The colours, if they are wanted, are those of its vertices or of its faces.
nb::tuple to_arrays(Mesh mesh, bool has_colors, bool by_face) {
    const std::size_t rows = by_face ? mesh.triangle_count() : mesh.vertex_count();
    std::vector<std::uint8_t> colors(has_colors ? 3 * rows : 0, 255);
    const std::vector<float>& light = mesh.appearance.corner_colors;
    for (std::size_t corner = 0; has_colors && 3 * corner < light.size(); ++corner) {
        const Color color =
            writing::srgb_of({light[3 * corner], light[3 * corner + 1], light[3 * corner + 2]});
        std::ranges::copy(color, &colors[3 * (by_face ? corner / 3 : mesh.indices[corner])]);
    }
    return nb::make_tuple(to_rows<double>(std::move(mesh.positions)),
                          to_rows<std::int32_t>(std::move(mesh.indices)),
                          to_rows<std::uint8_t>(std::move(colors)));
}

void copy_on_gpu(const GpuMesh& mesh, std::string_view dtype, const OutputArray& out,
                 std::uintptr_t stream_address) {
    Stream stream = to_stream(stream_address);
    const std::size_t coordinates = 3 * mesh->vertex_count();
    const int gpu = mesh->gpu();
    if (dtype == "int32") {
        mesh->copy_indices(elements<std::uint32_t>(out, 3 * mesh->triangle_count(), gpu).data(),
                           stream);
    } else if (dtype == "uint8" && mesh->style() == MeshStyle::blocks) {
        mesh->copy_face_colors(elements<std::uint8_t>(out, 3 * mesh->triangle_count(), gpu).data(),
                               stream);
    } else if (dtype == "uint8") {
        mesh->copy_colors(elements<std::uint8_t>(out, coordinates, gpu).data(), stream);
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
        .def("download", [](const GpuMesh& mesh, bool has_colors) {
            return to_arrays(mesh->download(), has_colors, mesh->style() == MeshStyle::blocks);
        });
    module.def("extract_on_host", [](ProcessBound<Voxelizer>& voxelizer, const Grid& grid,
                                     const Keywords& keywords, bool has_colors) {
        return to_arrays(extracted(*voxelizer, grid, keywords), has_colors,
                         parse_keywords(keywords).mesh == MeshStyle::blocks);
    });
    module.def(
        "extract_on_gpu",
        [](ProcessBound<Voxelizer>& voxelizer, const ProcessBound<DeviceGrid>& grid,
           const Keywords& keywords) { return GpuMesh(extracted(*voxelizer, *grid, keywords)); });
}

}  // namespace voxelize::python
