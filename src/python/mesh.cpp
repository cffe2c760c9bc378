#include <voxelize/read.hpp>

#include "base/names.hpp"
#include "grid/fields.hpp"
#include "mesh/copy.hpp"
#include "mesh/merge.hpp"
#include "modes/run_mesh.hpp"
#include "python/arrays.hpp"
#include "python/interrupt.hpp"
#include "python/keywords.hpp"
#include "python/mesh_state.hpp"

namespace voxelize::python {
namespace {

/// `ask` takes a name as bytes, and gives bytes or None.
ReadOptions read_options(const std::string& looks, const std::optional<std::string>& label_by,
                         int threads, const std::string& format, const Callback& ask) {
    ReadOptions options{.channels = parse_channels(looks), .threads = threads, .format = format};
    if (label_by) options.label_by = parse_label_by(*label_by);
    if (!ask) return options;
    options.side_files = [&ask](const std::string& name) -> std::optional<std::vector<std::byte>> {
        const nb::gil_scoped_acquire gil;
        const nb::object given = (*ask)(to_bytes(name));
        return given.is_none() ? std::nullopt : std::optional(unpacked<std::byte>(given));
    };
    return options;
}

/// The mesh and its `MeshFrame::files`. `file` is a path or the contents.
nb::tuple read_one(const nb::bytes& file, bool is_path, const std::string& looks, bool cut_outs,
                   const std::optional<std::string>& label_by, int threads,
                   const std::string& format, const Callback& side_files, const Keywords& scene,
                   double tolerance, const Options* run) {
    ReadOptions options = read_options(looks, label_by, threads, format, side_files);
    options.scene = parse_keywords(scene).scene;
    options.tolerance = tolerance;
    if (run != nullptr) options.fit_to(*run);
    const std::string_view bytes(file.c_str(), file.size());
    options.cut_outs = cut_outs;
    Mesh mesh = interruptibly({}, [&](const Progress& progress) {
        options.progress = progress;
        return is_path ? read_mesh(std::filesystem::path(bytes), options)
                       : read_mesh(std::as_bytes(std::span(bytes)), options);
    });
    const nb::list files = to_list(mesh.frame.files, to_bytes);
    return nb::make_tuple(std::move(mesh), files);
}

Mesh mesh_of_arrays(const InputArray& vertices, const InputArray& faces) {
    return copy_mesh(host_mesh(vertices, faces), {});
}

/// Each is as a `Part`.
Mesh merge(const std::vector<
               std::tuple<const Mesh*, std::optional<nb::bytes>, std::optional<Matrix4>>>& meshes,
           const Options& options) {
    Merger merger(options);
    for (const auto& [given, name, transform] : meshes) {
        // Once merged, an index out of range could name another mesh's vertex.
        static_cast<void>(mesh_bounds(*given));
        merger.add({copy_for_run(*given, options), transform.value_or(identity_matrix),
                    name ? std::optional(from_bytes(*name)) : std::nullopt});
    }
    return merger.take();
}

/// The library checks the arrays' lengths when it runs.
Mesh colored_mesh(const InputArray& vertices, const InputArray& faces,
                  const nb::tuple& appearance) {
    Mesh mesh = mesh_of_arrays(vertices, faces);
    mesh.appearance = appearance_from_state(appearance);
    return mesh;
}

/// The channels whose share of a mesh's appearance a run needs.
std::vector<std::string_view> looks_for(const Options& options) {
    return names_of(fields_in(appearance_to_read(options)));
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
        .def_prop_ro("warnings", [](const Mesh& mesh) { return to_list(mesh.warnings); })
        .def_prop_ro("up", [](const Mesh& mesh) { return mesh.frame.up == UpAxis::z ? "z" : "y"; })
        .def_prop_ro("millimetres_per_unit",
                     [](const Mesh& mesh) { return mesh.frame.millimetres_per_unit; })
        .def("__getstate__", &mesh_state)
        .def("__setstate__",
             [](Mesh& mesh, const nb::tuple& state) { new (&mesh) Mesh(mesh_from_state(state)); });
    module.def("read", &read_one, nb::arg(), nb::arg(), nb::arg(), nb::arg(), nb::arg().none(),
               nb::arg(), nb::arg(), nb::arg().none(), nb::arg(), nb::arg(), nb::arg().none());
    module.def("mesh_of_arrays", &mesh_of_arrays);
    module.def("colored_mesh", &colored_mesh);
    module.def("looks_for", &looks_for);
    module.def("cuts_by_alpha", &cuts_by_alpha);
    module.def("merge", &merge);
}

}  // namespace voxelize::python
