#include "inside/interior.hpp"

#include <fmt/format.h>

#include "topology/clean.hpp"

namespace voxelize {
namespace {

/// What is open: the mesh, or some of the files that it was merged from.
std::vector<std::string> open_subjects(Backend& backend, const EdgeTerms& terms,
                                       const MergedFiles& files, u64 open_edges) {
    if (files.names.empty()) return {fmt::format("the mesh is open along {} edges", open_edges)};
    const auto starts = Buffer<u64>::view_of(backend, files.starts);
    const auto sums = Buffer<u64>::zeroed(backend, starts.size());
    run_step(backend, terms.mesh.own_count(),
             SumFileEdges{terms, starts.data(), starts.size(), sums.data()});
    std::vector<std::string> subjects;
    for (std::size_t file = 0; const u64 sum : sums.read_first(sums.size())) {
        if (sum != 0) subjects.push_back(files.names[file] + ": the mesh is open");
        ++file;
    }
    return subjects;
}

void plan_layers(Backend& backend, const PreparedMesh& mesh, const Placement& grid,
                 Interior& interior) {
    Layers& layers = interior.layers;
    const InsideRule rule = layers.rule;
    const u64 triangles = layers.mesh.own_count();
    const EdgeTerms terms{layers.mesh, rule.weights(interior.facing), rule.is_parity()};
    const SumEdges::Tally sums = run_for_total(backend, triangles, SumEdges{terms, nullptr});
    interior.area = static_cast<double>(sums.area) / (voxel_units * voxel_units);
    interior.is_open = (rule.is_parity() ? sums.parity : sums.balance) != 0;
    if (!interior.is_open && interior.facing.counted != 0)
        return layers.add_closed(interior.facing);
    if (!interior.is_open) layers.add_closed(interior.facing);
    if (rule.kind == Inside::below && interior.is_open)
        return layers.add_open(backend, interior.facing, interior.area);

    const CountOffPlane off_plane{layers.mesh.source, per_voxel(grid),
                                  static_cast<u32>(sums.biggest), nullptr};
    interior.is_planar = run_for_total(backend, triangles, off_plane) == 0;
    if (interior.is_planar) {
        interior.warnings.push_back({"open_mesh",
                                     "the mesh is open and flat, so it has no inside; "
                                     "`inside=below` fills what lies under it"});
        return;
    }
    if (!interior.is_open) return;
    layers.add_open(backend, interior.facing, interior.area);
    for (const std::string& subject :
         open_subjects(backend, terms, mesh.files(), layers.open_edges)) {
        interior.warnings.push_back(
            {"open_mesh",
             fmt::format(
                 "{}, so its inside is estimated {}; close the holes for an exact result", subject,
                 rule.is_parity() ? "by a vote of three rays" : "from the winding number")});
    }
}

std::optional<CleanMesh> try_as_clean(Backend& backend, const SnappedMesh& mesh) {
    try {
        return as_clean_mesh(backend, mesh);
    } catch (const OutOfMemory&) {
        return std::nullopt;
    }
}

/// Sheets may seal space in, and so may walls whose openings lie against other parts.
bool may_seal_more(const Interior& interior) {
    const Facing& facing = interior.facing;
    return !interior.is_planar && (facing.has_sheets || (interior.is_open && facing.parts > 1));
}

}  // namespace

Interior plan_unsealed(Backend& backend, const PreparedMesh& mesh, const SnappedMesh& snapped,
                       const Placement& grid, InsideRule rule) {
    Interior interior{{snapped, to_point(grid.dims), rule}, {.counted = snapped.own_count()}};
    if (const auto clean = rule.turns_faces() ? try_as_clean(backend, snapped) : std::nullopt) {
        interior.facing.parts = clean->parts;
        interior.area = clean->area;
        interior.layers.add_closed(interior.facing);
    } else {
        interior.is_faced = rule.turns_faces();
        if (interior.is_faced) interior.facing = face_mesh(backend, mesh, rule.kind, rule.up);
        interior.warnings = interior.facing.warnings;
        plan_layers(backend, mesh, grid, interior);
    }
    return interior;
}

Interior plan_interior(Backend& backend, const PreparedMesh& mesh, const SnappedMesh& snapped,
                       const Placement& grid, InsideRule rule) {
    Interior interior = plan_unsealed(backend, mesh, snapped, grid, rule);
    if (rule.kind == Inside::hidden) {
        interior.seal.emplace(backend, snapped, to_point(grid.dims));
    } else if (rule.kind == Inside::automatic && may_seal_more(interior)) {
        interior.seal.emplace(backend, snapped, to_point(grid.dims),
                              interior.facing.cavity_walls.data());
    }
    return interior;
}

}  // namespace voxelize
