#include "modes/run_mesh.hpp"

#include <fmt/format.h>

#include "base/host_memory.hpp"
#include "modes/recipes.hpp"

namespace voxelize {
namespace {

/// Lets the back end's long steps report progress, for as long as the meter is there.
class Listening {
public:
    Listening(Backend& backend, const Meter& meter) : backend_(backend) {
        backend.meter = meter.slice(0, 0);
    }
    Listening(const Listening&) = delete;
    Listening& operator=(const Listening&) = delete;
    ~Listening() { backend_.meter = {}; }

private:
    Backend& backend_;
};

[[noreturn]] void throw_no_room(const Backend& backend, u64 needed) {
    if (needed > backend.budget.limit) {
        throw LimitError(fmt::format(
            "this mesh needs at least {} of working memory, and `max_memory` is {}; raise it",
            format_bytes(needed), format_bytes(backend.budget.limit)));
    }
    throw LimitError(fmt::format(
        "this job needs at least {} of working memory, which {} does not have free; try {}",
        format_bytes(needed), backend.is_gpu() ? "the GPU" : "this machine",
        backend.is_gpu() ? "`device=cpu`" : "a lower `resolution` or a smaller mesh"));
}

bool labels_by_solids(const Options& options, const Parts* parts) {
    return options.channels.label && row_of(options.mode).has_volume && parts != nullptr &&
           parts->names.size() > 1 && !parts->triangle_parts.empty();
}

std::vector<std::vector<u32>> triangles_by_part(const Parts& parts) {
    std::vector<std::vector<u32>> triangles(parts.names.size());
    for (u32 triangle = 0; triangle < parts.triangle_parts.size(); ++triangle)
        triangles[parts.triangle_parts[triangle]].push_back(triangle);
    return triangles;
}

Mesh mesh_of(const SourceMesh& mesh, const std::vector<u32>& triangles) {
    Mesh part;
    for (const u32 triangle : triangles) {
        for (u32 corner = 0; corner < 3; ++corner) {
            const Real3 position = mesh.corner(triangle, corner);
            part.indices.push_back(static_cast<u32>(part.indices.size()));
            part.positions.insert(part.positions.end(), {position.x, position.y, position.z});
        }
    }
    return part;
}

void fill_parts(LoadedMesh& mesh, const Options& options, const Meter& meter, ChunkedGrid& result) {
    const Options alone{
        .mode = Mode::solid, .inside = options.inside, .placement = result.header.placement};
    const std::vector<std::vector<u32>> parts = triangles_by_part(*mesh.parts());
    for (std::size_t part = 0; part < parts.size(); ++part) {
        if (parts[part].empty()) continue;
        const Mesh own = mesh_of(mesh.on_host(), parts[part]);
        LoadedMesh loaded(result.backend(), own);
        ChunkedGrid solid(result.shared_backend(), false);
        follow_recipe(Run(loaded, alone, meter.part(part, parts.size()), solid, true));
        result.parts.push_back({static_cast<u16>(part + 1), solid.to_grid(solid.take_chunks())});
    }
}

template <class View>
void run_view(const View& view, const Options& options, ChunkedGrid& result) {
    check_options(options);
    Backend& backend = result.backend();
    backend.budget.peak = backend.budget.used;
    const Meter meter(options.progress);
    const Listening listening(backend, meter);
    meter.report(0);
    try {
        LoadedMesh mesh(backend, view);
        const bool has_part_solids = labels_by_solids(options, view.parts);
        follow_recipe(Run(mesh, options, meter.part(0, has_part_solids ? 2 : 1), result));
        if (has_part_solids) fill_parts(mesh, options, meter.part(1, 2), result);
    } catch (const OutOfMemory& failure) {
        throw_no_room(backend, failure.needed);
    }
    if (options.channels.label) {
        const bool has_names = view.parts != nullptr && !view.parts->names.empty();
        result.header.label_names =
            has_names ? view.parts->names : std::vector<std::string>{"mesh"};
    }
    meter.report(1);
}

}  // namespace

void run_mesh(const MeshView& mesh, const Options& options, ChunkedGrid& result) {
    run_view(mesh, options, result);
}

void run_mesh(const DeviceMeshView& mesh, const Options& options, ChunkedGrid& result) {
    run_view(mesh, options, result);
}

}  // namespace voxelize
