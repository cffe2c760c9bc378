#include "topology/patches.hpp"

#include "runtime/run_step.hpp"
#include "topology/patch_steps.hpp"

namespace voxelize {
namespace {

/// What the first face of each region is.
Buffer<Copy> find_copies(Backend& backend, const SnappedMesh& mesh, const SortedPairs& uses,
                         UnionFind regions) {
    const u64 count = mesh.own_count();
    const auto links = Buffer<u32>::zeroed(backend, 2 * count);
    u32* const folds = links.data() + count;
    run_step(backend, uses.count, JoinRegions{mesh, uses, regions, links.data(), folds});
    const auto sums = Buffer<RegionSums>::zeroed(backend, count);
    run_step(backend, count,
             SumByKey<RegionTerms>{{mesh, regions, links.data(), folds}, sums.data()});
    Pairs outlines(backend, count);
    run_step(backend, count, KeyRegions{sums.data(), outlines.arrays()});
    outlines.sort(backend);
    Buffer<Copy> copies(backend, count);
    run_step(backend, count, FindCopies{outlines.view(), sums.data(), copies.data()});
    return copies;
}

}  // namespace

FacePatches find_patches(Backend& backend, const SnappedMesh& mesh, i32 up) {
    const u64 count = mesh.own_count();
    Pairs uses(backend, 3 * count);
    run_step(backend, count, ListUses{mesh, uses.arrays()});
    uses.sort(backend);

    const auto union_finds = Buffer<u32>::zeroed(backend, 4 * count);
    const UnionFind regions{union_finds.data()};
    const UnionFind bodies{union_finds.data() + count};
    const UnionFind sides{union_finds.data() + 2 * count};
    const Buffer<Copy> copies = find_copies(backend, mesh, uses.view(), regions);
    run_step(backend, 3 * count, JoinPatches{uses.view(), regions, copies.data(), sides, bodies});
    uses = {};

    FacePatches patches{{backend, count},
                        {backend, count},
                        {backend, count},
                        Buffer<PatchSums>::zeroed(backend, count)};
    const DescribeFaces::Tally found = run_for_total(
        backend, count,
        DescribeFaces{mesh, regions, copies.data(), sides, bodies, patches.faces.data(),
                      patches.is_kept.data(), patches.is_distinct.data(), nullptr});
    patches.count = found.patches;
    patches.kept_count = found.kept;
    patches.area = found.area;
    run_step(backend, count,
             SumByKey<PatchTerms>{{mesh, patches.faces.data(), up}, patches.sums.data()});
    return patches;
}

}  // namespace voxelize
