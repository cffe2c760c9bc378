#include "topology/clean.hpp"

#include "runtime/run_step.hpp"
#include "topology/clean_steps.hpp"

namespace voxelize {

std::optional<CleanMesh> as_clean_mesh(Backend& backend, const SnappedMesh& mesh) {
    const u64 vertices = mesh.source.vertex_count;
    const u64 triangles = mesh.own_count();
    const u64 slots = 4 * triangles + 8;
    constexpr u64 words_per_part = sizeof(PartSums) / sizeof(u32);
    // One array, since clearing three would take three launches.
    const auto words = Buffer<u32>::zeroed(backend, (words_per_part + 1) * vertices + slots);
    auto* const sums = reinterpret_cast<PartSums*>(words.data());
    const Forest parts{words.data() + words_per_part * vertices};
    auto* const total = static_cast<CleanTally*>(backend.totals());

    run_step(backend, triangles,
             JoinCorners{mesh.source, parts, parts.drops + vertices, slots,
                         (4 * triangles << 24) / vertices, total});
    run_step(backend, triangles, SumByKey<PartTerms>{{mesh, parts, total}, sums});
    CleanTally found{};
    run_step(backend, vertices, CountParts{parts, sums, total}, read_back(found, total));
    if (found.flaws != 0 || found.balance != 0) return std::nullopt;
    return CleanMesh{found.parts, static_cast<double>(found.area) / (voxel_units * voxel_units)};
}

}  // namespace voxelize
