// Simplification in stages, each of which takes away most of the triangles. One that makes
// triangles cross is done again with the vertices there frozen.
#include <numeric>

#include "remesh/collapse_steps.hpp"
#include "remesh/remesh.hpp"
#include "remesh/wall_steps.hpp"

namespace voxelize {
namespace {

constexpr u64 stage_ratio = 4;
constexpr u32 most_attempts = 16;

/// A claim has room for so many.
constexpr u32 most_rounds = 1000;
constexpr u32 passes_per_round = 3;

/// A stage ends after so many rounds that each take under one triangle in so many.
constexpr u32 idle_rounds = 4;
constexpr u64 idle_ratio = 200;

/// Points between the contour's vertices stray a little more than those do.
constexpr float sampled_share = 0.92F;

constexpr CollapseLimits for_blocks{0.99F, 0}, strict{0.8F, 0.004F}, lenient{0.1F, 0.001F};

/// What a stage takes and gives.
struct Checkpoint {
    IndexedMesh mesh;
    Buffer<Vector<u32>> mirrors{};  ///< Empty unless labels may share walls, as is the next.
    Buffer<u8> is_pinned{};
    Buffer<u32> sample_triangles{};  ///< Empty unless there is a tolerance to keep.
    u64 faces = 0;                   ///< That the mesh would end up with.
    bool is_stuck = false;
};

u64 count_faces(Backend& backend, const Checkpoint& state) {
    return run_for_total(
        backend, state.mirrors.size(),
        CountWithMirrors{state.mesh.triangles.data(), state.mirrors.data(), nullptr});
}

/// Who takes part in a round.
struct Entry {
    u32 least_priority;
    u64 entrants;
};

/// One attempt at a stage.
class Attempt {
public:
    Attempt(Backend& backend, const RemeshPlan& plan, const Checkpoint& start,
            const Buffer<MeshVertex>& samples, const Buffer<u32>& frozen)
        : backend_(backend),
          plan_(plan),
          samples_(samples),
          frozen_(frozen),
          state_{{.vertices = duplicate(backend, start.mesh.vertices),
                  .triangles = duplicate(backend, start.mesh.triangles),
                  .tags = start.mesh.tags.view(),
                  .parts = start.mesh.parts.view()},
                 duplicate(backend, start.mirrors),
                 start.is_pinned.view(),
                 duplicate(backend, start.sample_triangles),
                 start.faces},
          successors_(Buffer<u32>::zeroed(backend, frozen.size())) {}

    /// `entries` has those of earlier attempts. With the same ones, only what is near a frozen
    /// vertex changes, so few new crossings appear.
    void collapse(u64 goal, CollapseLimits limits, std::vector<Entry>& entries) {
        const u64 count = frozen_.size();
        const LinkedMesh linked(backend_, state_.mesh, plan_.sides);
        const auto proposals = Buffer<Proposal>::zeroed(backend_, count);
        const auto claims = Buffer<u64>::zeroed(backend_, count);
        const auto words = Buffer<u32>::zeroed(backend_, 3 * count);
        const Buffer<Point> places(backend_, count);
        // The ends of two winners are never the same.
        const Buffer<u32> lists(backend_, count);
        const Buffer<u32> next_triangles(backend_, state_.sample_triangles.size());
        Collapses all{linked.view(),
                      state_.mesh.tags.data(),
                      corners_of(state_.mirrors),
                      frozen_.data(),
                      state_.is_pinned.data(),
                      proposals.data(),
                      claims.data(),
                      words.data(),
                      words.data() + count,
                      places.data(),
                      0};
        u32* const vetoes = words.data() + 2 * count;
        const ContourSamples samples{samples_.data(), state_.sample_triangles.data(),
                                     next_triangles.data()};
        run_step(backend_, count, ForgetMoves{all.mesh.vertices});

        for (u32 idle = 0; state_.faces > goal && !state_.is_stuck;) {
            backend_.meter.report(0);
            ++all.round;
            const bool is_new = all.round > entries.size();
            const Entry entry = propose(all, is_new);
            if (is_new) entries.push_back(entry);
            const auto [least_priority, entrants] = entries[all.round - 1];
            const auto lengths = Buffer<u64>::zeroed(backend_, passes_per_round + 1);
            const ListView<u32> planned{lists.data(), count / 2, lengths.data() + passes_per_round};
            for (u32 pass = 0; pass < passes_per_round; ++pass) {
                const ListView<u32> winners{lists.data() + count / 2, count / 2,
                                            lengths.data() + pass};
                run_step(backend_, count, ClaimEdges{all, pass, least_priority});
                run_step(backend_, count, FindWinners{all, pass, winners});
                run_step(backend_, 0, PlanCollapses{all, limits, winners, planned});
            }
            if (plan_.is_smooth) run_step(backend_, 0, CheckRims{all, planned});
            run_step(backend_, next_triangles.size(),
                     CheckSamples{all, samples, plan_.tolerance * sampled_share, plan_.has_colors,
                                  vetoes});
            run_step(backend_, next_triangles.size(), MoveSamples{all, samples, vetoes});
            const u64 collapsed = run_for_total(
                backend_, 0, CarryOut{all, planned, vetoes, successors_.data(), nullptr}, [&] {
                    run_step(backend_, 0, RenewProposals{all, planned});
                });
            state_.faces = state_.mirrors.size() != 0 ? count_faces(backend_, state_)
                                                      : state_.faces - 2 * collapsed;
            entrants_per_collapse_ = greatest<u64>(entrants * 3 / 4 / (collapsed + 1), 1);
            // A number of faces must be reached if it can be.
            const bool is_exact = plan_.faces != 0 || !plan_.is_smooth;
            idle =
                (is_exact ? collapsed == 0 : collapsed * idle_ratio < state_.faces) ? idle + 1 : 0;
            state_.is_stuck = idle == (is_exact ? 4 : 1) * idle_rounds || all.round == most_rounds;
        }
    }

    /// Nothing if triangles cross, in which case more vertices are frozen.
    std::optional<Checkpoint> finish() {
        const Compaction compaction(backend_, state_.mesh);
        Checkpoint next{compaction.of(state_.mesh),
                        compaction.by_triangle(state_.mirrors),
                        compaction.by_vertex(state_.is_pinned),
                        std::move(state_.sample_triangles),
                        state_.faces,
                        state_.is_stuck};
        state_ = {};
        run_step(backend_, 3 * next.mirrors.size(),
                 Renumber{compaction.vertex_places.data(), corners_of(next.mirrors)});
        run_step(backend_, next.sample_triangles.size(),
                 Renumber{compaction.triangle_places.data(), next.sample_triangles.data()});
        if (!plan_.is_smooth) return next;
        const auto marks = Buffer<u32>::zeroed(backend_, next.mesh.vertices.size() + 1);
        mark_crossings(backend_, next.mesh, {.mirrors = next.mirrors.data()}, marks);
        if (marks.read(marks.size() - 1) == 0) return next;
        run_step(backend_, frozen_.size(),
                 FreezeMarked{successors_.data(), compaction.vertex_places.data(), marks.data(),
                              frozen_.data()});
        return std::nullopt;
    }

private:
    /// Without a tolerance, only the cheapest take part, and no more than are likely to be needed.
    Entry propose(const Collapses& all, bool is_new) {
        const u64 count = frozen_.size();
        if (plan_.faces == 0 || !is_new) {
            run_step(
                backend_, count,
                Propose{all, plan_.faces != 0 ? HUGE_VALF : 4 * plan_.tolerance * plan_.tolerance,
                        nullptr, 1});
            return {};
        }
        const auto histogram = Buffer<u32>::zeroed(backend_, 1U << Proposal::bucket_bits);
        const auto sampling = static_cast<u32>(state_.faces / 20'000 + 1);
        run_step(backend_, count, Propose{all, HUGE_VALF, histogram.data(), sampling});
        const std::vector<u32> buckets = histogram.read_first(histogram.size());
        const u64 proposed = std::reduce(buckets.begin(), buckets.end(), u64{0});
        const u64 needed = (state_.faces - plan_.faces) / 2 + state_.faces / 1000 + 1;
        const u64 wanted = least(proposed * 2 / 5, needed * entrants_per_collapse_ / sampling) + 1;
        u64 left = wanted;
        for (u32 bucket = buckets.size() - 1; bucket > 0; left -= buckets[bucket--]) {
            if (buckets[bucket] < left) continue;
            const auto ties =
                static_cast<u32>(((left << Proposal::tie_bits) - 1) / buckets[bucket]);
            return {((bucket + 1) << Proposal::tie_bits) - 1 - ties, wanted * sampling};
        }
        return {0, wanted * sampling};
    }

    Backend& backend_;
    const RemeshPlan& plan_;
    const Buffer<MeshVertex>& samples_;
    const Buffer<u32>& frozen_;
    Checkpoint state_;
    Buffer<u32> successors_;
    u64 entrants_per_collapse_ = 1;
};

Checkpoint first_checkpoint(Backend& backend, IndexedMesh mesh, const RemeshPlan& plan) {
    Checkpoint start{std::move(mesh)};
    start.faces = start.mesh.triangles.size();
    if (!plan.is_smooth) return start;
    const LinkedMesh linked(backend, start.mesh, plan.sides);
    if (plan.faces == 0) {
        start.sample_triangles = {backend, start.mesh.vertices.size()};
        run_step(backend, start.sample_triangles.size(),
                 StartSamples{linked.view().firsts, start.sample_triangles.data()});
    }
    if (start.mesh.parts.size() == 0) return start;
    Pairs sorted(backend, start.faces);
    run_step(backend, start.faces, KeyCorners{linked.view(), sorted.arrays()});
    sorted.sort(backend);
    start.mirrors = {backend, start.faces};
    start.is_pinned = {backend, start.mesh.vertices.size()};
    run_step(backend, start.faces,
             FindMirrors{linked.view(), sorted.view(), corners_of(start.mirrors)});
    run_step(backend, start.is_pinned.size(),
             PinWalls{linked.view(), corners_of(start.mirrors), start.is_pinned.data()});
    return start;
}

IndexedMesh with_mirrored_walls(Backend& backend, Checkpoint last, const RemeshPlan& plan) {
    IndexedMesh& mesh = last.mesh;
    if (last.mirrors.size() == 0) return std::move(mesh);
    run_step(backend, mesh.vertices.size(),
             MoveMirrors{LinkedMesh(backend, mesh, plan.sides).view(), corners_of(last.mirrors),
                         last.is_pinned.data()});
    const auto listed =
        list_items(backend, mesh.triangles.size(),
                   TrianglesWithMirrors{mesh.triangles.data(), last.mirrors.data()});
    Pairs order(backend, listed.size());
    run_step(backend, listed.size(), KeyParts{listed.data(), mesh.parts.data(), order.arrays()});
    order.sort(backend);
    mesh.triangles = {backend, listed.size()};
    run_step(backend, listed.size(),
             GatherTriangles{order.view().values, listed.data(), mesh.triangles.data()});
    return Compaction(backend, mesh).of(mesh);
}

}  // namespace

IndexedMesh simplified(Backend& backend, IndexedMesh mesh, const RemeshPlan& plan,
                       const Meter& meter) {
    const Buffer<MeshVertex> contour = std::move(mesh.vertices);
    mesh.vertices = contour.view();
    Checkpoint state = first_checkpoint(backend, std::move(mesh), plan);
    const auto first_faces = static_cast<double>(state.faces);
    CollapseLimits limits = plan.is_smooth ? strict : for_blocks;
    do {
        const u64 before = state.faces;
        const u64 goal = greatest(plan.faces, before / stage_ratio);
        const auto frozen = Buffer<u32>::zeroed(backend, state.mesh.vertices.size());
        std::optional<Checkpoint> next;
        std::vector<Entry> entries;
        for (u32 tries = 0; !next && tries < most_attempts; ++tries) {
            Attempt attempt(backend, plan, state, contour, frozen);
            attempt.collapse(goal, limits, entries);
            next = attempt.finish();
        }
        if (!next) break;
        state = *std::move(next);
        meter.report(1 - static_cast<double>(state.faces) / first_faces);
        if (state.is_stuck && plan.faces != 0 && plan.is_smooth) {
            state.is_stuck = state.faces == before && limits.least_cosine == lenient.least_cosine;
            limits = lenient;
        }
    } while (state.faces > plan.faces && !state.is_stuck);
    if (state.mesh.vertices.data() == contour.data())
        state.mesh.vertices = duplicate(backend, contour);
    return with_mirrored_walls(backend, std::move(state), plan);
}

}  // namespace voxelize
