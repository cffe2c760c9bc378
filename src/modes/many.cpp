// Lists of meshes: in groups where they are small, and otherwise one by one.
#include <fmt/format.h>
#include <tbb/parallel_for.h>

#include <voxelize/error.hpp>
#include <voxelize/many.hpp>

#include "grid/chunked_grid.hpp"
#include "modes/device_choice.hpp"
#include "modes/run_mesh.hpp"
#include "modes/together.hpp"

namespace voxelize {
namespace {

using Results = std::vector<std::shared_ptr<ChunkedGrid>>;

u64 triangles_of(const DeviceMeshView& mesh) { return mesh.triangle_count; }
u64 triangles_of(const MeshView& mesh) {
    const auto coordinates = [](auto positions) { return positions.size(); };
    const u64 vertices = mesh.interleaved ? mesh.interleaved->vertex_count
                                          : std::visit(coordinates, mesh.positions) / 3;
    return (mesh.is_indexed ? mesh.indices.size() + mesh.short_indices.size() : vertices) / 3;
}

void run_numbered(std::size_t number, const std::function<void()>& run) {
    const auto text = [&](const Error& error) {
        return fmt::format("mesh {}: {}", number, error.what());
    };
    try {
        run();
    } catch (const InputError& error) {
        throw InputError(text(error));
    } catch (const LimitError& error) {
        throw LimitError(text(error));
    } catch (const DeviceError& error) {
        throw DeviceError(text(error));
    }
}

/// Hands `take` the results of each group in turn, from mesh `start` on.
template <class View>
void run_list(const std::shared_ptr<Backend>& backend, std::span<const View> meshes,
              std::size_t start, const Options& options, bool on_device,
              const std::function<void(Results&)>& take) {
    check_options(options);
    std::vector<std::optional<u64>> bytes;
    for (const View& mesh : meshes) bytes.push_back(bytes_if_small(triangles_of(mesh), options));
    const Meter meter(options.progress);
    u64 peak = 0;
    if (start == 0) meter.report(0);
    for (std::size_t first = start, count = 0; first < meshes.size(); first += count) {
        count = group_size(*backend, std::span(bytes).subspan(first));
        const RunOne run_one = [&](std::size_t index, const Progress& progress,
                                   ChunkedGrid& result) {
            Options own = options;
            own.progress = progress;
            run_mesh(meshes[first + index], own, result);
        };
        Results results = run_together(backend, std::span(bytes).subspan(first, count), on_device,
                                       meter.part(first, meshes.size()), run_one);
        if (count > 1) peak = greatest(peak, backend->budget.peak);
        for (std::size_t index = first; index < first + count; ++index) {
            std::shared_ptr<ChunkedGrid>& result = results[index - first];
            if (result) continue;
            const Progress progress = meter.part(index, meshes.size()).as_progress();
            result = std::make_shared<ChunkedGrid>(backend, on_device);
            run_numbered(index, [&] { run_one(index - first, progress, *result); });
            peak = greatest(peak, backend->budget.peak);
        }
        take(results);
        meter.part(first + count - 1, meshes.size()).report(1);
    }
    backend->budget.peak = peak;
    meter.report(1);
}

template <class View>
std::vector<DeviceGrid> run_list_on_device(Voxelizer& voxelizer, std::span<const View> meshes,
                                           const Options& options, std::optional<Stream> after) {
    const InUse in_use(voxelizer);
    const std::shared_ptr<Backend>& backend = working_gpu(voxelizer);
    std::vector<DeviceGrid> grids;
    backend->enter([&] {
        if (after) backend->order(*after, backend->queue().stream);
        run_list(backend, meshes, 0, options, true, [&](Results& results) {
            tell_of_device(voxelizer, results.front()->header.warnings);
            for (auto& result : results) grids.emplace_back(std::move(result));
        });
    });
    return grids;
}

}  // namespace

std::vector<Grid> Voxelizer::run_many(std::span<const MeshView> meshes, const Options& options) {
    const InUse in_use(*this);
    std::vector<Grid> grids;
    const auto take = [&](Results& results) {
        tell_of_device(*this, results.front()->header.warnings);
        const std::size_t first = grids.size();
        grids.resize(first + results.size(), Grid(nullptr));
        tbb::parallel_for(std::size_t{0}, results.size(), [&](std::size_t index) {
            grids[first + index] = results[index]->take_grid();
        });
    };
    const auto run_the_rest = [&] {
        const std::shared_ptr<Backend>& backend = working_backend(*this);
        within_host_memory([&] {
            backend->enter([&] { run_list(backend, meshes, grids.size(), options, false, take); });
        });
    };
    try {
        run_the_rest();
    } catch (const DeviceError&) {
        // Meshes share launches, so a fault is no one mesh's, and the CPU takes all that are left.
        if (!is_stranded(*this)) throw;
        run_the_rest();
    }
    return grids;
}

std::vector<DeviceGrid> run_many_on_device(Voxelizer& voxelizer,
                                           std::span<const DeviceMeshView> meshes,
                                           const Options& options, Stream stream) {
    return run_list_on_device(voxelizer, meshes, options, stream);
}

std::vector<DeviceGrid> run_many_on_device(Voxelizer& voxelizer, std::span<const MeshView> meshes,
                                           const Options& options) {
    return run_list_on_device(voxelizer, meshes, options, std::nullopt);
}

}  // namespace voxelize
