#include "dense/from_array.hpp"

#include "grid/chunked_grid.hpp"
#include "modes/device_choice.hpp"
#include "modes/run_mesh.hpp"

namespace voxelize {
namespace {

void fill(ArrayElements elements, const Placement& placement, const ArrayOptions& options,
          ChunkedGrid& result) {
    const GridKind kind = options.kind.value_or(GridKind::occupancy);
    check_options(Options{.mode = row_of(kind).mode, .placement = placement});
    if (options.labels && (kind != GridKind::occupancy || options.threshold))
        throw OptionError("labels exclude `threshold`, and any `kind` but occupancy");
    result.header.placement = placement;
    result.header.provenance.sizing = Sizing::input_grid;
    with_advice_for(Sizing::input_grid, [&] {
        run_watched(result.backend(), options.progress,
                    [&](const Meter& meter) { pack_array(elements, options, meter, result); });
    });
}

}  // namespace

Grid grid_from_array(ArrayElements elements, const Placement& placement,
                     const ArrayOptions& options) {
    ChunkedGrid result(choose_backend({.device = "cpu", .threads = options.threads}), false);
    std::optional<Grid> grid;
    within_host_memory([&] {
        result.backend().enter([&] {
            fill(elements, placement, options, result);
            grid = result.take_grid();
        });
    });
    return *grid;
}

DeviceGrid grid_from_array(Voxelizer& voxelizer, ArrayElements elements, const Placement& placement,
                           const ArrayOptions& options, Stream stream) {
    const InUse in_use(voxelizer);
    const std::shared_ptr<Backend>& backend = working_gpu(voxelizer);
    const auto result = std::make_shared<ChunkedGrid>(backend, true);
    backend->enter([&] {
        backend->order(stream, backend->queue().stream);
        fill(elements, placement, options, *result);
    });
    return DeviceGrid(result);
}

}  // namespace voxelize
