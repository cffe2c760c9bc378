#include "boundary/boundary.hpp"

#include <voxelize/error.hpp>

#include "boundary/piece_steps.hpp"
#include "runtime/compaction.hpp"
#include "runtime/persistent_threads.hpp"

namespace voxelize {
namespace {

constexpr u64 patches_per_launch = u64{1} << 24;

/// All that starts at zero, since each clearing is a launch.
struct Counters {
    SuspectCounts counts;
    u64 mixed_columns;
    u32 beam_lengths[Beams::most];
};

/// With lists of faces, they cannot take long.
constexpr u64 few_columns = 2048;

/// So few patches leave a GPU waiting for the longest, unless a warp shares each.
constexpr u64 few_patches_per_block = 64;

/// `doubted` is in cells.
SuspectCounts find_suspects(Backend& backend, u64 patches, FindSuspects step, const Range& doubted,
                            const Beams& beams) {
    const bool are_few = patches <= few_patches_per_block * backend.queue().resident_blocks;
    step.walk = are_few ? Walk::shared : Walk::apart;
    for (; step.first < patches; step.first += patches_per_launch) {
        if (step.first != 0) backend.wait();
        backend.meter.report(0);
        run_step(
            backend,
            least(patches - step.first, patches_per_launch) * (are_few ? cuda::warp_threads : 1),
            step);
    }
    // A suspect has a cell among the doubted, and is 8 across.
    const Range hub{(doubted.low - 9) * voxel_units, (doubted.high + 9) * voxel_units};
    SuspectCounts found{};
    const u32 share_bits = backend.is_gpu() ? 2 : 0;
    run_step(backend, u64{step.patches.mesh.own_count()} << share_bits,
             ListFacesInBeams{step.patches.mesh, hub, step.beams, share_bits, beams, step.counts},
             read_back(found, step.counts));
    return found;
}

/// The result takes the place of the masks of crossed edges.
CellMasks classify_cells(Backend& backend, const SolidSurvey& survey, bool fills_slits) {
    const Accessor solid = survey.solid();
    const EdgeMasks edges = survey.edge_masks();
    const u64 words = survey.set.size();
    // A patch that has a cell in a doubted brick reaches no farther.
    constexpr i32 reach = 5;
    const auto handles = outside_budget<BrickHandle>(backend, 8 * solid.count);
    const LowerBricks lower{
        solid, {survey.doubted.low - reach, survey.doubted.high + reach}, handles.data()};
    run_step(backend, handles.size(), FindLowerBricks{lower});
    u64* const inner = edges.crossed.z;
    run_step(backend, words, FindInnerCrossings{lower, edges, inner});
    const CellMasks cells{edges.crossed.x, edges.crossed.y};
    run_step(backend, words,
             ClassifyCells{lower, inner, edges.repeated, survey.doubts.data(), fills_slits, cells});
    return cells;
}

}  // namespace

Boundary::Boundary(Backend& backend, LazyBvh& own_bvh)
    : backend_(backend), own_bvh_(own_bvh), mesh_(own_bvh.mesh()) {}

void Boundary::trim(SolidSurvey& survey, const FaceRules& rules) {
    std::vector<Buffer<Triangle>> added;
    if (!rules.is_exact)
        added.push_back(list_items(backend_, 6 * survey.keys.size(),
                                   Closures{survey.solid(), survey.edge_masks()}));
    has_closures_ = !added.empty() && added[0].size() != 0;
    added.push_back(cut_buried_faces(survey, rules));
    survey.edges = {};
    std::erase_if(added, [](const Buffer<Triangle>& part) { return part.size() == 0; });
    added_ = concatenated(backend_, std::move(added));
    if (added_.size() > max_mesh_elements)
        throw LimitError("the solid's boundary is too intricate; use a lower `resolution`");
    mesh_.added = added_.data();
    mesh_.added_count = static_cast<u32>(added_.size());
}

Buffer<Triangle> Boundary::cut_buried_faces(const SolidSurvey& survey, const FaceRules& rules) {
    const u32 triangles = mesh_.own_count();
    const Range& range = survey.voxels;
    const Range voxels = voxels_of(survey.doubted);
    const Range doubted{voxels.low + range.low, voxels.high + range.low};
    const auto findings = Buffer<u32>::zeroed(backend_, triangles);
    const auto zeros = Buffer<Counters>::zeroed(backend_, 1);
    Counters* const counters = zeros.data();
    CellMap cells{survey.solid(), {}, survey.doubts.data()};
    const Numbering numbering = number_items(
        backend_, triangles, CountPatches{mesh_, rules.is_distinct, range, doubted, nullptr},
        [&] { cells.masks = classify_cells(backend_, survey, !rules.is_exact); });
    const MeshPatches patches{mesh_, range, numbering.offsets.data()};
    const u64 count = numbering.total;
    if (count >= no_suspect) throw OutOfMemory{count * sizeof(u64)};

    const auto places = outside_budget<PatchPlace>(backend_, count);
    const auto suspects = outside_budget<Suspect>(backend_, count);
    const auto boxes = outside_budget<Range>(backend_, Beams::most);
    const auto listed =
        outside_budget<u32>(backend_, least<u64>(count, Beams::most) * Beams::capacity);
    const Beams beams{counters->beam_lengths, listed.data()};
    const SuspectCounts found_in_cells =
        find_suspects(backend_, count,
                      {patches, cells, rules.is_distinct, findings.data(), places.data(),
                       suspects.data(), boxes.data(), &counters->counts},
                      doubted, beams);
    if (found_in_cells.suspects == 0) return {};

    const auto squares = outside_budget<u32>(backend_, found_in_cells.suspects * brick_columns / 2);
    const auto doubtful = outside_budget<SuspectColumn>(backend_, found_in_cells.doubtful);
    run_step(backend_, 2 * squares.size(),
             ListDoubtfulColumns{suspects.data(), squares.data(), doubtful.data()});
    if (doubtful.size() != 0) {
        const bool has_beams =
            found_in_cells.suspects <= Beams::most && found_in_cells.overflows == 0;
        const FaceFinder faces =
            has_beams ? FaceFinder{mesh_, {}, beams} : FaceFinder{mesh_, own_bvh(), {}};
        const SuspectColumns columns{
            patches, {cells, faces, rules}, suspects.data(), findings.data(), squares.data()};
        const auto mixed = outside_budget<SuspectColumn>(backend_, doubtful.size());
        const ListView<SuspectColumn> list{mixed.data(), mixed.size(), &counters->mixed_columns};
        const auto run = [&](u64 items, const auto& step) {
            if (!has_beams) return run_persistent(backend_, items, step, Walk::apart);
            doubtful.size() <= few_columns ? run_persistent_once(backend_, items, step)
                                           : run_persistent(backend_, items, step);
        };
        run(doubtful.size(), FindBuriedSquares{columns, doubtful.data(), list});
        run(0, LookCloser{columns, list});
    }
    Buffer<std::int8_t> kept(backend_, triangles);
    const KeepWholeTriangles keep{findings.data(), rules.is_distinct, kept.data(), nullptr};
    const ExposedSquares exposed{findings.data(), places.data(), squares.data()};
    Buffer<u64> offsets;
    const KeepWholeTriangles::Tally found = run_for_total(
        backend_, triangles, keep, [&] { offsets = count_items(backend_, count, exposed); });
    if (found.proven == 0) return {};
    kept_ = std::move(kept);
    dropped_ = triangles - found.kept;

    const Buffer<Rectangle> rectangles = list_items(backend_, offsets, exposed);
    return list_items(backend_, rectangles.size(), Pieces{patches, rectangles.data()});
}

BoxBvh Boundary::bvh() {
    const u64 count = mesh_.count() - dropped_;
    // A crop deep inside may have no boundary, and then measures to the faces it has.
    if (count == 0 || (dropped_ == 0 && added_.size() == 0)) return own_bvh();
    if (bvh_) return bvh_->view();
    own_bvh_.release();
    const Buffer<std::int8_t> weights(backend_, dropped_ != 0 ? mesh_.count() : 0);
    run_step(backend_, weights.size(),
             WeighTriangles{kept_.data(), mesh_.own_count(), weights.data()});
    bvh_ = {build_bvh<BoxNode>(backend_, {mesh_, weights.data()}, count)};
    return bvh_->view();
}

void Boundary::release_bvhs() {
    bvh_.reset();
    own_bvh_.release();
}

}  // namespace voxelize
