// Shapes, and a grid's values at points.
#include <algorithm>
#include <voxelize/shape.hpp>

#include "platform/process_bound.hpp"
#include "python/arrays.hpp"
#include "python/interrupt.hpp"
#include "python/keywords.hpp"

namespace voxelize::python {
namespace {

using OwnVoxelizer = ProcessBound<Voxelizer>;
using OwnShape = ProcessBound<Shape>;
using Points = nb::ndarray<nb::ro, nb::c_contig>;

/// Python makes the outputs, and leaves those that it does not want as None.
using Outputs = std::vector<std::optional<OutputArray>>;

Reals reals_of(const Points& array) {
    if (array.dtype() == nb::dtype<float>())
        return std::span(static_cast<const float*>(array.data()), array.size());
    if (array.dtype() != nb::dtype<double>()) throw InputError("points must be float32 or float64");
    return std::span(static_cast<const double*>(array.data()), array.size());
}

template <class T>
std::span<T> span_of(const std::optional<OutputArray>& array) {
    return array ? std::span(static_cast<T*>(array->data()), array->nbytes() / sizeof(T))
                 : std::span<T>();
}

RealsOut reals_of(const std::optional<OutputArray>& array) {
    return array && array->dtype() == nb::dtype<double>() ? RealsOut(span_of<double>(array))
                                                          : RealsOut(span_of<float>(array));
}

template <class Work>
bool watched(std::uintptr_t stream, Work work) {
    return interruptibly({}, [&](const Progress& progress) {
        return work(QueryOptions{to_stream(stream), progress});
    });
}

template <class... Arguments>
auto maker(auto view_of) {
    return [view_of](OwnVoxelizer& voxelizer, Arguments... arguments, const Options& options,
                     const Callback& callback, std::uintptr_t stream) {
        const auto view = view_of(arguments...);
        return OwnShape(interruptibly(callback, [&](const Progress& progress) {
            const ShapeOptions how{
                options.inside, options.up, options.move,
                std::ranges::max(options.resolution.value_or(default_resolution).voxels), progress};
            if constexpr (std::is_same_v<decltype(view), const DeviceMeshView>) {
                return Shape(*voxelizer, view, how, to_stream(stream));
            } else {
                return Shape(*voxelizer, view, how);
            }
        }));
    };
}

void query(const OwnShape& shape, std::string_view name, const Points& given, const Outputs& out,
           std::uintptr_t stream) {
    const Reals points = reals_of(given);
    watched(stream, [&](const QueryOptions& how) {
        if (name == "contains") {
            shape->contains(points, span_of<std::uint8_t>(out.at(0)), how);
        } else if (name == "closest") {
            shape->closest(points, reals_of(out.at(0)), span_of<std::int32_t>(out.at(1)),
                           reals_of(out.at(2)), how);
        } else {
            const auto measure = name == "signed" ? &Shape::distance : &Shape::unsigned_distance;
            (*shape.*measure)(points, reals_of(out.at(0)), reals_of(out.at(1)), how);
        }
        return true;
    });
}

bool draw(const OwnShape& shape, std::optional<double> degrees, std::uint64_t seed,
          const Outputs& out, std::uintptr_t stream) {
    return watched(stream, [&](const QueryOptions& how) {
        return degrees ? shape->sample_edges(reals_of(out.at(0)), reals_of(out.at(1)), *degrees,
                                             seed, how)
                       : shape->sample_surface(reals_of(out.at(0)), reals_of(out.at(1)), seed, how);
    });
}

nb::object run_shape(const OwnShape& shape, OwnVoxelizer& voxelizer, Options options,
                     const Callback& callback, bool keep_on_gpu) {
    const auto result = [&](auto make) {
        return nb::cast(interruptibly(callback, [&](const Progress& progress) {
            options.progress = progress;
            return make();
        }));
    };
    if (keep_on_gpu)
        return result([&] { return ProcessBound(run_on_device(*voxelizer, *shape, options)); });
    return result([&] { return run(*voxelizer, *shape, options); });
}

/// `Held` is how Python holds the grid.
template <class Held>
void bind_for(nb::module_& module) {
    module.def("sample", [](OwnVoxelizer& voxelizer, const Held& grid, std::string_view field,
                            const Points& given, const Outputs& out, std::uintptr_t stream) {
        const Reals points = reals_of(given);
        watched(stream, [&](const QueryOptions& how) {
            sample(*voxelizer, grid_in(grid), points, field, reals_of(out.at(0)),
                   reals_of(out.at(1)), how);
            return true;
        });
    });
    module.def("take_samples",
               [](OwnVoxelizer& voxelizer, const Held& grid, const Keywords& keywords) {
                   const SampleOptions options = parse_keywords(keywords).samples;
                   TrainingSet samples = interruptibly({}, [&](const Progress& progress) {
                       return take_samples(*voxelizer, grid_in(grid), options, progress);
                   });
                   return nb::make_tuple(to_rows<float>(std::move(samples.surface), 6),
                                         to_rows<float>(std::move(samples.edges), 6),
                                         to_rows<float>(std::move(samples.near), 4),
                                         to_rows<float>(std::move(samples.uniform), 4));
               });
}

}  // namespace

void bind_shape(nb::module_& module) {
    nb::class_<OwnShape>(module, "Shape")
        .def_static("of_mesh", maker<const Mesh&>([](const Mesh& mesh) { return MeshView(mesh); }))
        .def_static("of_arrays", maker<const InputArray&, const InputArray&>(&host_mesh))
        .def_static("of_gpu_arrays", maker<const InputArray&, const InputArray&>(&device_mesh))
        .def("summary",
             [](const OwnShape& shape) {
                 return nb::make_tuple(
                     shape->bounds().min, shape->bounds().max, shape->frame().transform,
                     shape->frame().up == UpAxis::z ? "z" : "y", to_list(shape->warnings()));
             })
        .def("query", &query)
        .def("draw", &draw)
        .def("run", &run_shape);
    bind_for<Grid>(module);
    bind_for<ProcessBound<DeviceGrid>>(module);
}

}  // namespace voxelize::python
