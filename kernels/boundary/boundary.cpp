#include "boundary/boundary.hpp"

#include <voxelize/error.hpp>

#include "boundary/piece_steps.hpp"
#include "runtime/compaction.hpp"
#include "runtime/persistent_threads.hpp"

namespace voxelize {
namespace {

/// `doubted` is in cells. With no `beams`, no line will be asked.
SuspectCounts find_suspects(Backend& backend, u64 patches, const FindSuspects& step,
                            const Range& doubted, const Beams& beams) {
    run_persistent(backend, patches, step, {.is_uneven = true});
    // A suspect has a cell among the doubted, and is 8 across.
    const Range hub{(doubted.low - 9) * voxel_units, (doubted.high + 9) * voxel_units};
    const SnappedMesh& mesh = step.patches.mesh;
    const u32 share_bits = backend.is_gpu() ? 2 : 0;
    SuspectCounts found{};
    run_step(backend, beams.faces != nullptr ? u64{mesh.own_count()} << share_bits : 0,
             ListFacesInBeams{mesh, hub, step.beams, share_bits, beams, step.counts},
             read_back(found, step.counts));
    return found;
}

/// The result takes the place of the masks of crossed edges.
CellMasks classify_cells(Backend& backend, const SolidSurvey& survey, bool is_directed,
                         const Buffer<BrickHandle>& handles) {
    const Accessor solid = survey.solid();
    const EdgeMasks& edges = survey.edge_masks;
    const u64 words = survey.set.size();
    // A patch that has a cell in a doubted brick reaches no farther.
    constexpr i32 reach = 5;
    const LowerBricks lower{
        solid, {survey.doubted.low - reach, survey.doubted.high + reach}, handles.data()};
    run_step(backend, handles.size(), FindLowerBricks{lower});
    u64* const inner = edges.crossed.z;
    u64* const opposed = is_directed ? edges.crossed_back.z : nullptr;
    run_step(backend, words, FindInnerCrossings{lower, edges, inner, opposed});
    const CellMasks cells{edges.crossed.x, edges.crossed.y};
    run_step(backend, words,
             ClassifyCells{lower, inner, opposed, edges.repeated, edges.counts,
                           survey.doubts.data(), cells});
    return cells;
}

}  // namespace

Boundary::Boundary(Backend& backend, LazyBvh& own_bvh)
    : backend_(backend), own_bvh_(own_bvh), mesh_(own_bvh.mesh()) {}

void Boundary::trim(SolidSurvey& survey, const FaceRules& rules) {
    std::vector<Buffer<Triangle>> added;
    if (!rules.is_exact)
        added.push_back(list_items(backend_, 6 * survey.keys.size(),
                                   Closures{survey.solid(), survey.edge_masks}));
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
    const auto counts = Buffer<SuspectCounts>::zeroed(backend_, 1);
    const auto lower = outside_budget<BrickHandle>(backend_, 8 * survey.keys.size());
    CellMap cells{survey.solid(), {}, survey.doubts.data(), lower.data(), survey.edge_masks.counts};
    const Numbering numbering = number_items(
        backend_, triangles, CountPatches{mesh_, rules.is_distinct, range, doubted, nullptr},
        [&] { cells.masks = classify_cells(backend_, survey, rules.is_directed, lower); });
    const MeshPatches patches{mesh_, range, numbering.offsets.data()};
    const u64 count = numbering.total;
    if (count >= no_suspect) throw OutOfMemory{count * sizeof(u64)};

    const auto places = outside_budget<PatchPlace>(backend_, count);
    const auto suspects = outside_budget<Suspect>(backend_, count);
    const auto boxes = outside_budget<Range>(backend_, Beams::most);
    const auto lengths = Buffer<u32>::zeroed(backend_, Beams::most);
    const auto listed =
        outside_budget<u32>(backend_, least<u64>(count, Beams::most) * Beams::capacity);
    const Beams beams{lengths.data(), listed.data()};
    const SuspectCounts found_in_cells =
        find_suspects(backend_, count,
                      {patches, cells, rules.is_distinct, findings.data(), places.data(),
                       suspects.data(), boxes.data(), counts.data()},
                      doubted, rules.is_exact ? beams : Beams{});
    if (found_in_cells.suspects == 0) return {};

    const auto squares = outside_budget<u32>(backend_, found_in_cells.suspects * brick_columns / 2);
    const auto doubtful = outside_budget<SuspectColumn>(backend_, found_in_cells.doubtful);
    run_step(backend_, 2 * squares.size(),
             ListDoubtfulColumns{suspects.data(), squares.data(), doubtful.data()});
    if (doubtful.size() != 0) {
        const bool has_beams =
            found_in_cells.suspects <= Beams::most && found_in_cells.overflows == 0;
        const FaceFinder faces = rules.is_exact && !has_beams ? FaceFinder{mesh_, own_bvh(), {}}
                                                              : FaceFinder{mesh_, {}, beams};
        const SuspectColumns columns{
            patches, {cells, faces, rules}, suspects.data(), findings.data(), squares.data()};
        const auto mixed = outside_budget<SuspectColumn>(backend_, doubtful.size());
        const ListView<SuspectColumn> list{mixed.data(), mixed.size(), &counts.data()->mixed};
        // A line may pass many boxes, and a column has 16 squares.
        const Workload lines{
            .is_short = is_one_turn(backend_, doubtful.size() * (rules.is_exact ? 16 : 1)),
            .is_uneven = rules.is_exact};
        run_persistent(backend_, doubtful.size(), FindBuriedSquares{columns, doubtful.data(), list},
                       lines);
        run_persistent(backend_, 0, LookCloser{columns, list}, lines);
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
