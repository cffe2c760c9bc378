// Operations on grids, in host memory or on a GPU.
#include <voxelize/operations.hpp>

#include "platform/process_bound.hpp"
#include "python/arrays.hpp"
#include "python/interrupt.hpp"
#include "python/keywords.hpp"

namespace voxelize::python {
namespace {

using OwnVoxelizer = ProcessBound<Voxelizer>;

/// `Held` is how Python holds the grid.
template <class Held>
void bind_for(nb::module_& module) {
    module.def(
        "process",
        [](OwnVoxelizer& voxelizer, const Held& grid, const Keywords& keywords,
           const std::optional<PlacementTuple>& like) {
            Options options = parse_keywords(keywords).voxels;
            options.placement = to_placement(like);
            return Held(interruptibly({}, [&](const Progress& progress) {
                options.progress = progress;
                return process(grid_in(grid), options, &*voxelizer);
            }));
        },
        nb::arg(), nb::arg(), nb::arg(), nb::arg().none());
    module.def("combine", [](OwnVoxelizer& voxelizer, const Held& first, const Held& second,
                             const Keywords& keywords) {
        const BatchOptions options = parse_keywords(keywords);
        return Held(interruptibly({}, [&](const Progress& progress) {
            return combine(grid_in(first), options.operands.at(0).operation, grid_in(second),
                           {options.clearance, progress}, &*voxelizer);
        }));
    });
    module.def("components", [](OwnVoxelizer& voxelizer, const Held& grid) {
        return Held(interruptibly({}, [&](const Progress& progress) {
            return components(grid_in(grid), progress, &*voxelizer);
        }));
    });
}

}  // namespace

void bind_operations(nb::module_& module) {
    bind_for<Grid>(module);
    bind_for<ProcessBound<DeviceGrid>>(module);
}

}  // namespace voxelize::python
