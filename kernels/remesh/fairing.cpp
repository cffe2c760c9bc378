#include "bvh/build.hpp"
#include "remesh/crossing_steps.hpp"
#include "remesh/fairing_steps.hpp"
#include "remesh/remesh.hpp"
#include "runtime/persistent_threads.hpp"

namespace voxelize {
namespace {

/// Taubin's two shares, which smooth without shrinking.
constexpr float inward_share = 0.6307F, outward_share = -0.6732F;
constexpr i32 relaxations = 10;

/// A retreat may fold a neighbour, but each vertex has only a few.
constexpr i32 most_retreats = 40;

Buffer<u32> join_siblings(Backend& backend, const IndexedMesh& mesh) {
    if (mesh.parts.size() == 0) return {};
    Pairs cells(backend, mesh.vertices.size());
    run_step(backend, mesh.vertices.size(), KeyCells{mesh.anchors.data(), cells.arrays()});
    cells.sort(backend);
    Buffer<u32> next(backend, mesh.vertices.size());
    run_step(backend, next.size(),
             JoinSiblings{cells.view(), mesh.vertices.data(), mesh.anchors.data(), next.data()});
    return next;
}

void relax(Backend& backend, const IndexedMesh& mesh, HalfEdges edges, Siblings siblings) {
    const u64 count = mesh.vertices.size();
    if (run_for_total(backend, count, StartFairing{edges.vertices, nullptr}) == 0) return;
    const Buffer<MeshVertex> spare(backend, count);
    MeshVertex* relaxed = spare.data();
    for (i32 step = 0; step < 2 * relaxations; ++step) {
        run_step(backend, count,
                 Relax{edges, mesh.anchors.data(), siblings,
                       step % 2 == 0 ? inward_share : outward_share, relaxed});
        std::swap(edges.vertices, relaxed);
    }
}

void unfold(Backend& backend, const IndexedMesh& mesh, const HalfEdges& edges, Siblings siblings) {
    const u64 count = mesh.vertices.size();
    Buffer<u32> marks(backend, count + 1);
    const auto retreats = [&](bool forgets_moves) {
        return run_for_total(backend, count,
                             Retreat{edges.vertices, mesh.anchors.data(), siblings, marks.data(),
                                     forgets_moves, nullptr}) != 0;
    };
    for (i32 round = 0; round < most_retreats; ++round) {
        backend.meter.report(0);
        marks.clear();
        run_step(backend, mesh.triangles.size(),
                 MarkFolds{edges, marks.data(), marks.data() + count});
        if (retreats(false)) continue;
        mark_crossings(backend, mesh, {.flags = MeshVertex::rough, .is_within_parts = true}, marks);
        if (!retreats(true)) return;
    }
}

void remove_crumbs(Backend& backend, IndexedMesh& mesh, const RemeshPlan& plan) {
    const u64 triangles = mesh.triangles.size();
    const auto parents = Buffer<u32>::zeroed(backend, mesh.vertices.size());
    const auto sums = Buffer<ShellSums>::zeroed(backend, mesh.vertices.size());
    const UnionFind shells{parents.data()};
    run_step(backend, triangles, JoinShells{mesh.triangles.data(), shells});
    run_step(
        backend, triangles,
        SumByKey<ShellTerms>{{mesh.vertices.data(), mesh.triangles.data(), shells}, sums.data()});
    // A void in one label may be where another is.
    const RemoveCrumbs step{mesh.triangles.data(),  shells, sums.data(), plan.is_mirrored ? -1 : 1,
                            mesh.parts.size() == 0, nullptr};
    if (run_for_total(backend, triangles, step) == 0) return;
    const OutsideBudget outside(backend);
    mesh = Compaction(backend, mesh).of(mesh);
}

}  // namespace

void mark_crossings(Backend& backend, const IndexedMesh& mesh, const CrossingSearch& search,
                    const Buffer<u32>& marks) {
    const Buffer<TestedTriangle> tested = list_items(
        backend, mesh.triangles.size(),
        TrianglesToTest{mesh.vertices.data(), mesh.triangles.data(), search.mirrors, search.flags});
    const OwnedBoxBvh bvh = [&] {
        const Buffer<Triangle> corners(backend, tested.size());
        run_step(backend, tested.size(),
                 CopyCorners{mesh.vertices.data(), mesh.triangles.data(), tested.data(),
                             corners.data()});
        const SnappedMesh alone{{}, nullptr, corners.data(), static_cast<u32>(corners.size())};
        return build_bvh<BoxNode>(backend, {alone, nullptr}, corners.size());
    }();
    run_persistent(backend, tested.size(),
                   MarkCrossingPairs{bvh.view(), mesh.triangles.data(), tested.data(),
                                     search.is_within_parts ? mesh.parts.data() : nullptr,
                                     marks.data(), marks.data() + marks.size() - 1});
}

void fair(Backend& backend, IndexedMesh& mesh, const RemeshPlan& plan) {
    {
        const Buffer<u32> next = join_siblings(backend, mesh);
        const LinkedMesh linked(backend, mesh, plan.sides);
        relax(backend, mesh, linked.view(), {next.data()});
        unfold(backend, mesh, linked.view(), {next.data()});
    }
    mesh.anchors = {};
    remove_crumbs(backend, mesh, plan);
}

}  // namespace voxelize
