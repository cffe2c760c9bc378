#include "topology/clean.hpp"

#include "runtime/run_step.hpp"
#include "topology/clean_steps.hpp"

namespace voxelize {

std::optional<CleanMesh> as_clean_mesh(Backend& backend, const SnappedMesh& mesh) {
    const u64 vertices = mesh.source.vertex_count;
    const u64 triangles = mesh.own_count();
    const u64 slots = 4 * triangles + 8;
    // One array, since clearing two would take two launches.
    const auto words = Buffer<u32>::zeroed(backend, vertices + slots);
    const UnionFind parts{words.data()};
    auto* const total = static_cast<CleanTally*>(backend.totals());
    run_step(backend, triangles,
             CheckEdges{mesh, parts, parts.drops + vertices, slots,
                        (4 * triangles << 24) / vertices, total});
    // A sample of a large mesh joins nearly all of it.
    for (const u64 stride : {3, 1}) {
        if (stride != 1 && triangles < 500'000) continue;
        run_step(backend, vertices, FlattenParts{parts});
        run_step(backend, triangles / stride, JoinCorners{mesh, parts, stride});
    }
    CleanTally whole{};
    run_step(backend, vertices, CountRoots{parts, total}, read_back(whole, total));
    if (whole.flaws != 0 || whole.balance != 0 || static_cast<i64>(whole.volume) <= 0)
        return std::nullopt;
    const double area = static_cast<double>(whole.area) / (voxel_units * voxel_units);
    if (whole.parts == 1) return CleanMesh{1, area};

    const auto sums = Buffer<PartSums>::zeroed(backend, vertices);
    run_step(backend, triangles, SumByKey<PartTerms>{{mesh, parts}, sums.data()});
    const CleanTally each = run_for_total(backend, vertices, CheckParts{sums.data(), nullptr});
    return each.flaws == 0 ? std::optional(CleanMesh{each.parts, area}) : std::nullopt;
}

}  // namespace voxelize
