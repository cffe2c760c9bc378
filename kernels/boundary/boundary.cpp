#include "boundary/boundary.hpp"

#include <voxelize/error.hpp>

#include "boundary/piece_steps.hpp"
#include "bricks/arrays.hpp"
#include "runtime/turns.hpp"

namespace voxelize {
namespace {

constexpr u64 patches_per_launch = u64{1} << 24;

/// The result takes the place of the masks of crossed edges.
CellMasks classify_cells(Backend& backend, const SolidSurvey& survey, bool fills_slits) {
    const SolidMap solid = survey.solid();
    const EdgeMasks edges = survey.edge_masks();
    const u64 words = survey.set.size();
    const auto lower = outside_budget<BrickHandle>(backend, 8 * solid.count);
    run_step(backend, lower.size(), FindLowerBricks{solid, lower.data()});
    u64* const inner = edges.crossed.z;
    run_step(backend, words, FindInnerCrossings{solid, lower.data(), edges, inner});
    const CellMasks cells{edges.crossed.x, edges.crossed.y};
    run_step(backend, words,
             ClassifyCells{solid, lower.data(), inner, edges.repeated, survey.doubts.data(),
                           fills_slits, cells});
    return cells;
}

}  // namespace

Boundary::Boundary(Backend& backend, const SnappedMesh& mesh)
    : backend_(backend), mesh_{mesh.source, mesh.vertices, nullptr, 0} {}

void Boundary::trim(SolidSurvey& survey, const FaceRules& rules) {
    std::vector<Buffer<Triangle>> added;
    if (!rules.is_exact)
        added.push_back(list_items(backend_, 6 * survey.keys.size(),
                                   Closures{survey.solid(), survey.edge_masks()}));
    added.push_back(cut_buried_faces(
        {survey.solid(), classify_cells(backend_, survey, !rules.is_exact), survey.doubts.data()},
        rules));
    survey.edges = {};
    std::erase_if(added, [](const Buffer<Triangle>& part) { return part.size() == 0; });
    added_ = concatenated(backend_, std::move(added));
    if (added_.size() > max_mesh_elements)
        throw LimitError("the solid's boundary is too intricate; use a lower `resolution`");
    mesh_.added = added_.data();
    mesh_.added_count = static_cast<u32>(added_.size());
}

Buffer<Triangle> Boundary::cut_buried_faces(const CellMap& cells, const FaceRules& rules) {
    const u32 triangles = mesh_.own_count();
    const Range& range = cells.solid.voxels;
    const Numbering numbering =
        number_items(backend_, triangles, CountPatches{mesh_, range, nullptr});
    const MeshPatches patches{mesh_, range, numbering.firsts.data()};
    const u64 count = numbering.total;
    if (count >= no_suspect) throw OutOfMemory{count * sizeof(u64)};

    const auto findings = Buffer<u32>::zeroed(backend_, triangles);
    const auto places = outside_budget<u32>(backend_, count);
    const auto suspects = outside_budget<Suspect>(backend_, count);
    SuspectCounts found_in_cells{};
    for (u64 first = 0; first < count; first += patches_per_launch) {
        const SuspectCounts more =
            run_for_total(backend_, least(count - first, patches_per_launch),
                          FindSuspects{patches, cells, first, found_in_cells, findings.data(),
                                       places.data(), suspects.data(), nullptr});
        found_in_cells.suspects += more.suspects;
        found_in_cells.doubtful += more.doubtful;
        backend_.meter.report(0);
    }
    if (found_in_cells.suspects == 0) return {};

    const auto squares = outside_budget<u32>(backend_, found_in_cells.suspects * brick_columns / 2);
    const auto doubtful = outside_budget<SuspectColumn>(backend_, found_in_cells.doubtful);
    run_step(backend_, 2 * squares.size(),
             ListDoubtfulColumns{suspects.data(), squares.data(), doubtful.data()});
    if (doubtful.size() != 0) {
        const SuspectColumns columns{
            patches, {cells, own_tree(), rules}, suspects.data(), findings.data(), squares.data()};
        const auto mixed = outside_budget<SuspectColumn>(backend_, doubtful.size());
        const auto length = Buffer<u64>::zeroed(backend_, 1);
        const ListView<SuspectColumn> list{mixed.data(), mixed.size(), length.data()};
        run_in_turns(backend_, doubtful.size(), FindBuriedSquares{columns, doubtful.data(), list});
        run_in_turns(backend_, 0, LookCloser{columns, list});
    }
    Buffer<std::int8_t> kept(backend_, triangles);
    const KeepWholeTriangles keep{findings.data(), kept.data(), nullptr};
    const KeepWholeTriangles::Tally found = run_for_total(backend_, triangles, keep);
    if (found.proven == 0) return {};
    kept_ = std::move(kept);
    dropped_ = triangles - found.kept;

    const Buffer<Rectangle> rectangles = list_items(
        backend_, count, ExposedSquares{patches, findings.data(), places.data(), squares.data()});
    return list_items(backend_, rectangles.size(), Pieces{patches, rectangles.data()});
}

DistanceTree Boundary::own_tree() {
    if (!own_tree_) own_tree_ = build_distance_tree(backend_, mesh_);
    return own_tree_->view();
}

DistanceTree Boundary::tree() {
    const u64 count = mesh_.count() - dropped_;
    // A crop deep inside may have no boundary, and then measures to the faces it has.
    if (count == 0 || (dropped_ == 0 && added_.size() == 0)) return own_tree();
    if (tree_) return tree_->view();
    own_tree_.reset();
    const Buffer<std::int8_t> weights(backend_, dropped_ != 0 ? mesh_.count() : 0);
    run_step(backend_, weights.size(),
             WeighTriangles{kept_.data(), mesh_.own_count(), weights.data()});
    tree_ = {build_tree<BoxNode>(backend_, {mesh_, weights.data()}, count)};
    return tree_->view();
}

void Boundary::release_trees() {
    tree_.reset();
    own_tree_.reset();
}

}  // namespace voxelize
