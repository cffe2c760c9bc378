#include <voxelize/read.hpp>
#include <voxelize/write.hpp>

#include "batch/loading.hpp"
#include "python/arrays.hpp"
#include "python/interrupt.hpp"

namespace voxelize::python {
namespace {

/// The mesh, and what the pipes among the files refer to.
nb::tuple read_files(const std::vector<nb::bytes>& files, bool color,
                const std::optional<std::string>& label_by, int threads) {
    const Job job{.inputs = from_bytes(files)};
    ReadOptions options{.color = color, .threads = threads};
    if (label_by) options.label_by = parse_label_by(*label_by);
    batch::Inputs inputs = interruptibly({}, [&](const Progress& progress) {
        options.progress = progress;
        return batch::read_inputs(job, options);
    });
    const auto name = [](const std::filesystem::path& file) { return to_bytes(file.native()); };
    return nb::make_tuple(std::move(inputs.mesh), to_list(inputs.piped_references, name));
}

template <class T>
std::vector<T> copy_of(const HostArray<T>& array) {
    return {array.data(), array.data() + array.size()};
}

/// A mesh of one material. The library checks the arrays' lengths when it runs.
Mesh colored_mesh(const InputArray& vertices, const InputArray& faces,
                  const HostArray<float>& corner_colors, const HostArray<float>& corner_uvs,
                  const std::optional<HostArray<std::uint8_t>>& texture) {
    const MeshView view = host_mesh(vertices, faces);
    Mesh mesh;
    std::visit([&](auto xyz) { mesh.positions.assign(xyz.begin(), xyz.end()); }, view.positions);
    mesh.indices.assign(view.indices.begin(), view.indices.end());
    Appearance& appearance = mesh.appearance;
    appearance.corner_colors = copy_of(corner_colors);
    if (texture) {
        appearance.corner_uvs = copy_of(corner_uvs);
        appearance.triangle_materials.assign(mesh.triangle_count(), 0);
        appearance.materials.push_back({.texture = 0});
        appearance.textures.push_back({.width = static_cast<std::int32_t>(texture->shape(1)),
                                       .height = static_cast<std::int32_t>(texture->shape(0)),
                                       .rgb = copy_of(*texture)});
    }
    return mesh;
}

template <class T>
nb::ndarray<nb::numpy, T> rows_of_three(std::vector<T>& values) {
    return {values.data(), {values.size() / 3, 3}};
}

}  // namespace

void bind_mesh(nb::module_& module) {
    nb::class_<Mesh>(module, "Mesh")
        .def_prop_ro("vertices", [](Mesh& mesh) { return rows_of_three(mesh.positions); })
        .def_prop_ro("faces", [](Mesh& mesh) { return rows_of_three(mesh.indices); })
        .def_prop_ro("warnings", [](const Mesh& mesh) { return to_list(mesh.warnings); });
    module.def("read_files", &read_files);
    module.def("colored_mesh", &colored_mesh);
    module.def("default_up_axis", [](const nb::bytes& file) {
        return default_up_axis(from_bytes(file)) == UpAxis::z ? "z" : "y";
    });
}

}  // namespace voxelize::python
