// Grids from files and from dense arrays.
#include <voxelize/array.hpp>
#include <voxelize/read.hpp>

#include "grid/grid_data.hpp"
#include "platform/process_bound.hpp"
#include "python/arrays.hpp"
#include "python/interrupt.hpp"

namespace voxelize::python {
namespace {

using DenseArray = nb::ndarray<nb::ro, nb::ndim<3>, nb::c_contig>;

/// The grid, and the files that it came from.
nb::tuple load(const nb::bytes& file, std::optional<double> threshold, int threads) {
    const std::string path = from_bytes(file);
    const Grid grid = interruptibly({}, [&](const Progress& progress) {
        return read_grid(path, {threshold, threads, progress});
    });
    return nb::make_tuple(grid, to_list(GridAccess::data_of(grid).provenance.files, to_bytes));
}

ArrayElements elements_of(const DenseArray& array) {
    std::optional<ArrayElements> found;
    const auto try_as = [&]<class T>(T) {
        if (array.dtype() == nb::dtype<T>()) found = static_cast<const T*>(array.data());
    };
    std::apply([&](auto... types) { (try_as(types), ...); },
               std::tuple<std::uint8_t, std::uint16_t, std::int32_t, float>());
    if (!found) throw InputError("the array must be of uint8, uint16, int32 or float32");
    return *found;
}

/// `mode` stands for its kind. With a voxelizer the array is on its GPU.
nb::object from_array(const DenseArray& array, const PlacementTuple& where,
                      const std::optional<std::string>& mode, bool labels,
                      std::optional<double> threshold, ProcessBound<Voxelizer>* voxelizer,
                      std::uintptr_t stream) {
    Placement placement = to_placement(where).value_or(Placement{});
    for (std::size_t axis = 0; axis < 3; ++axis)
        placement.dims[axis] =
            static_cast<std::int32_t>(std::min<std::size_t>(array.shape(axis), INT32_MAX));
    if ((array.device_type() == nb::device::cpu::value) != (voxelizer == nullptr))
        throw InputError("the array must be in the memory of the host or of a CUDA GPU");
    const ArrayElements elements = elements_of(array);
    ArrayOptions options{.labels = labels, .threshold = threshold};
    if (mode) options.kind = row_of(parse_mode(*mode)).kind;
    const auto watched = [&](auto make) {
        return nb::cast(interruptibly({}, [&](const Progress& progress) {
            options.progress = progress;
            return make();
        }));
    };
    if (voxelizer == nullptr)
        return watched([&] { return grid_from_array(elements, placement, options); });
    return watched([&] {
        return ProcessBound(
            grid_from_array(**voxelizer, elements, placement, options, to_stream(stream)));
    });
}

}  // namespace

void bind_grid_input(nb::module_& module) {
    module.def("load", &load);
    module.def("from_array", &from_array, nb::arg().noconvert(), nb::arg(), nb::arg().none(),
               nb::arg(), nb::arg().none(), nb::arg().none(), nb::arg());
}

}  // namespace voxelize::python
