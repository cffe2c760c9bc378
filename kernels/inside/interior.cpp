#include "inside/interior.hpp"

#include <fmt/format.h>

#include <voxelize/error.hpp>

#include "runtime/run_step.hpp"
#include "topology/repair.hpp"
#include "topology/rim.hpp"

namespace voxelize {
namespace {

constexpr i32 all_three_rays = 7;

SumEdges::Tally sum_edges(Backend& backend, const EdgeTerms& terms) {
    return run_for_total(backend, terms.mesh.own_count(), SumEdges{terms, nullptr});
}

/// Most meshes need no repair, and this tells so without their edges being sorted on the host.
bool may_need_repair(Backend& backend, const SourceMesh& mesh) {
    try {
        const auto search = [&](bool downwards) {
            const auto table = Buffer<u32>::zeroed(backend, u64{4} * mesh.triangle_count);
            return run_for_total(
                backend, mesh.triangle_count,
                FindRepeatedEdge{mesh, downwards, table.data(), table.size(), nullptr});
        };
        const FindRepeatedEdge::Tally upwards = search(false);
        return upwards.repeats != 0 || (upwards.balance != 0 && search(true).repeats != 0);
    } catch (const OutOfMemory&) {
        return true;
    }
}

/// Whether anything changed.
bool repair(Backend& backend, LoadedMesh& mesh, Interior& interior) {
    if (!may_need_repair(backend, mesh.source())) return false;
    const Repair done = repair_faces(mesh.on_host());
    if (done.turned != 0) {
        interior.warnings.push_back(
            {"faces_turned", fmt::format("turned {} triangles that faced against their neighbours; "
                                         "`inside=winding` takes them as they are",
                                         done.turned)});
    }
    if (done.dropped != 0) {
        interior.warnings.push_back(
            {"double_sided", fmt::format("ignored {} triangles that are the back of a double-sided "
                                         "shell; `inside=winding` takes them as they are",
                                         done.dropped)});
    }
    if (done.turned + done.dropped == 0) return false;
    interior.own_weights = Buffer<std::int8_t>::copy_of(backend, done.weights);
    return true;
}

/// Adds the triangles that close the rim to the interior, and returns the layer that counts them.
Layer close_rim(Backend& backend, const std::vector<Edge>& rim, Weights weights, Point dims,
                Interior& interior) {
    std::vector<Triangle> added;
    std::vector<std::int8_t> added_weights;
    if (interior.by_parity) {
        for (i32 axis = 0; axis < 3; ++axis) {
            sweep_rim(rim, axis, dims[axis] * voxel_units + 2 * brick_units, added);
            added_weights.resize(added.size(), static_cast<std::int8_t>(1 << axis));
        }
    } else {
        std::vector<NumberedTriangle> caps = cap_rim(rim);
        for (const NumberedTriangle& cap : caps) added.push_back(cap.triangle);
        added_weights.assign(added.size(), 1);
        interior.cap_tree = build_cap_tree(backend, std::move(caps));
    }
    if (added.size() > max_mesh_elements)
        throw LimitError(
            "the mesh has too many open edges to find its inside; weld it, or use `mode=enclosed`");
    interior.added = Buffer<Triangle>::copy_of(backend, added);
    interior.added_weights = Buffer<std::int8_t>::copy_of(backend, added_weights);
    weights.added = interior.added_weights.data();
    return {weights, interior.cap_tree.view()};
}

}  // namespace

Interior plan_interior(Backend& backend, LoadedMesh& mesh, const SnappedMesh& snapped,
                       const Placement& grid, Inside rule) {
    Interior interior{.by_parity = rule == Inside::parity};
    EdgeTerms terms{
        snapped, {nullptr, nullptr, interior.by_parity ? all_three_rays : 1}, interior.by_parity};
    SumEdges::Tally sums = sum_edges(backend, terms);
    interior.area = static_cast<double>(sums.area) / (voxel_units * voxel_units);
    const auto is_closed = [&] { return (interior.by_parity ? sums.parity : sums.balance) == 0; };
    if (is_closed()) interior.layers.push_back({terms.weights});

    if (rule == Inside::automatic && repair(backend, mesh, interior)) {
        terms.weights.own = interior.own_weights.data();
        sums = sum_edges(backend, terms);
        if (is_closed()) interior.layers.push_back({terms.weights});
    }
    if (is_closed()) return interior;

    interior.is_open = true;
    const CountOffPlane off_plane{mesh.source(), per_voxel(grid), static_cast<u32>(sums.biggest),
                                  nullptr};
    interior.is_planar = run_for_total(backend, snapped.own_count(), off_plane) == 0;
    if (interior.is_planar) {
        interior.warnings.push_back(
            {"open_mesh", "the mesh is open and flat, so it has no inside"});
        return interior;
    }
    const std::vector<Edge> rim = find_rim(backend, terms);
    interior.layers.push_back(
        close_rim(backend, rim, terms.weights, to_point(grid.dims), interior));
    interior.warnings.push_back(
        {"open_mesh",
         fmt::format("the mesh is open along {} edges, so its inside is estimated {}; close the "
                     "holes for an exact result",
                     rim.size(),
                     interior.by_parity ? "by a vote of three rays" : "from the winding number")});
    return interior;
}

}  // namespace voxelize
