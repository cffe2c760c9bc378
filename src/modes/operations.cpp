// Runs an operation on a back end, for grids of either kind.
#include <fmt/format.h>

#include <voxelize/error.hpp>

#include "filters/filters.hpp"
#include "modes/device_choice.hpp"
#include "modes/filtering.hpp"
#include "modes/run_mesh.hpp"

namespace voxelize {
namespace {

/// A result is as large as the work on it, so neither counts against `max_memory`.
template <class Work>
void fill(const Progress& progress, ChunkedGrid& result, Work work) {
    Backend& backend = result.backend();
    run_watched(backend, progress, [&](const Meter& meter) {
        const OutsideBudget outside(backend);
        hand_over(backend, work(backend, meter), result);
    });
}

template <class Work>
Grid operate(const Grid& /*first*/, const Progress& progress, Voxelizer* voxelizer, Work work) {
    std::optional<Voxelizer> cpu;
    if (voxelizer == nullptr) voxelizer = &cpu.emplace(DeviceOptions{"cpu"});
    const InUse in_use(*voxelizer);
    ChunkedGrid result(working_backend(*voxelizer), false);
    std::optional<Grid> grid;
    within_host_memory([&] {
        result.backend().enter([&] {
            fill(progress, result, work);
            grid = result.take_grid();
        });
    });
    return *grid;
}

template <class Work>
DeviceGrid operate(const DeviceGrid& first, const Progress& progress, Voxelizer* voxelizer,
                   Work work) {
    std::optional<Voxelizer> own;
    if (voxelizer == nullptr)
        voxelizer = &own.emplace(DeviceOptions{fmt::format("cuda:{}", first.gpu())});
    const InUse in_use(*voxelizer);
    const auto result = std::make_shared<ChunkedGrid>(working_gpu(*voxelizer), true);
    result->backend().enter([&] { fill(progress, *result, work); });
    return DeviceGrid(result);
}

template <class T>
T processed(const T& grid, const Options& options, Voxelizer* voxelizer) {
    Options checked = options;
    // A grid is not fitted inside its padding.
    if (!checked.voxel_size && !checked.bounds) {
        checked.resolution.reset();
        checked.voxel_size = 1;
    }
    check_options(checked);
    if (options.resolution)
        check_options(Options{.resolution = options.resolution, .voxel_size = options.voxel_size});
    return operate(grid, options.progress, voxelizer, [&](Backend& backend, const Meter& meter) {
        return reshaped(backend, on_asked_lattice(backend, taken_up(backend, grid), options),
                        only_reshaping(options), meter);
    });
}

template <class T>
T combination(const T& first, Boolean operation, const T& second, const CombineOptions& options,
              Voxelizer* voxelizer) {
    if (!std::isfinite(options.clearance.value)) throw OptionError("`clearance` must be finite");
    return operate(first, options.progress, voxelizer, [&](Backend& backend, const Meter&) {
        WholeGrid other = taken_up(backend, second);
        const std::vector<std::string> files = other.header.provenance.files;
        WholeGrid result = combined(backend, taken_up(backend, first), operation, std::move(other),
                                    options.clearance);
        std::ranges::copy(files, std::back_inserter(result.header.provenance.files));
        return result;
    });
}

template <class T>
T pieces_of(const T& grid, const Progress& progress, Voxelizer* voxelizer) {
    if (grid.kind() == GridKind::unsigned_distance)
        throw OptionError(
            "`components` takes occupancy, fractions and level sets, and this grid has unsigned "
            "distances");
    return operate(grid, progress, voxelizer, [&](Backend& backend, const Meter&) {
        return components_of(backend, taken_up(backend, grid));
    });
}

}  // namespace

Grid process(const Grid& grid, const Options& options, Voxelizer* voxelizer) {
    return processed(grid, options, voxelizer);
}

DeviceGrid process(const DeviceGrid& grid, const Options& options, Voxelizer* voxelizer) {
    return processed(grid, options, voxelizer);
}

Grid combine(const Grid& first, Boolean operation, const Grid& second,
             const CombineOptions& options, Voxelizer* voxelizer) {
    return combination(first, operation, second, options, voxelizer);
}

DeviceGrid combine(const DeviceGrid& first, Boolean operation, const DeviceGrid& second,
                   const CombineOptions& options, Voxelizer* voxelizer) {
    return combination(first, operation, second, options, voxelizer);
}

Grid components(const Grid& grid, const Progress& progress, Voxelizer* voxelizer) {
    return pieces_of(grid, progress, voxelizer);
}

DeviceGrid components(const DeviceGrid& grid, const Progress& progress, Voxelizer* voxelizer) {
    return pieces_of(grid, progress, voxelizer);
}

}  // namespace voxelize
