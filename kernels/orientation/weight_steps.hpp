// Which way each face counts, from what is seen of its patch and from whether its body then closes.
#pragma once

#include <voxelize/options.hpp>

#include "orientation/neighbourhood.hpp"

namespace voxelize {

struct Verdict {
    i32 weight;  ///< Of the patch.
    bool is_seen;
    bool is_sheet;  ///< Open, with both sides in view.
};

struct Judge {
    FaceSurvey survey;
    const Neighbourhood* neighbourhoods;  ///< Null for `below`.
    Inside rule;
    i32 up;

    /// One that folds back over itself is a shell with cracks, and faces outward.
    [[nodiscard]] VX_HOST_DEVICE i32 upward(const PatchSums& patch) const {
        const i64 rise = patch.area_vector[up];
        if (patch.is_closed() || 4 * magnitude(rise) <= patch.footprint) return patch.outward();
        return rise > 0 ? 1 : -1;
    }

    VX_HOST_DEVICE Verdict operator()(u32 index) const {
        const PatchSums& patch = survey.patches[index];
        const Visibility visibility = survey.visibilities[index];
        const SkyVerdict sky = SkyVerdict::of(survey, index);
        const bool is_sheet = sky.is_seen && !patch.is_closed() && visibility.is_sheet();
        if (rule == Inside::below) {
            if (patch.is_closed() || is_sheet) return {upward(patch), true, is_sheet};
            return {sky.is_seen ? visibility.to_viewer() : sky.direction, sky.is_seen, false};
        }
        const Neighbourhood& around = neighbourhoods[index];
        if (patch.is_closed()) {
            if (around.is_copy()) return {0, sky.is_seen, false};
            if (!around.is_in_turned() || patch.is_two_sided())
                return {sky.direction, sky.is_seen, false};
            return {-survey.as_given(index), false, false};
        }
        if (is_sheet && rule == Inside::hidden) return {0, true, true};
        const i32 weight = around.weight(patch, sky);
        return {weight, sky.is_seen, sky.is_settled && weight != 0 ? is_sheet : sky.is_seen};
    }
};

struct BodySums {
    u64 outline, given_outline;  ///< By the verdicts, and as in the file.
    i64 volume, given_volume;
    i64 area, seen_area;
    i64 changed_area;  ///< Turned, or double-sided and in view.
    i64 dropped_area;  ///< Single-sided.

    /// As where solids touch, so that some of their faces would be dropped as copies or as unseen.
    [[nodiscard]] VX_HOST_DEVICE bool counts_as_given() const {
        if (given_outline != 0) return false;
        return outline != 0 ? 20 * changed_area < area : changed_area == 0 && dropped_area != 0;
    }
};

struct BodyTerms {
    using Sums = BodySums;

    Judge judge;

    VX_HOST_DEVICE Keyed<Sums> operator()(u64 index) const {
        const SnappedMesh& mesh = judge.survey.mesh;
        const Face face = judge.survey.faces[index];
        const Triangle triangle = mesh.triangle(index);
        const u64 outline = outline_of(triangle);
        const i64 volume = volume_from(mesh.triangle(face.body).a, triangle);
        if (!face.is_kept()) return {face.body, {0, outline, 0, volume, 0, 0, 0, 0}};
        const Verdict verdict = judge(face.patch);
        const i64 weight = i64{verdict.weight} * face.sign;
        const i64 area = area_of(triangle);
        const bool is_two_sided = face.copy == Copy::two_sided;
        const bool is_changed = is_two_sided ? verdict.is_seen : weight < 0;
        const bool is_dropped =
            weight == 0 && !is_two_sided && !judge.survey.patches[face.patch].is_closed();
        return {face.body,
                {outline * static_cast<u64>(weight), outline, volume * weight, volume, area,
                 verdict.is_seen ? area : 0, is_changed ? area : 0, is_dropped ? area : 0}};
    }
};

/// Counts of faces, but for `parts`.
struct Decisions {
    u64 counted, closed;
    u64 turned, two_sided, repeated;
    u64 sheets_kept, sheets_dropped;
    u64 parts;

    VX_HOST_DEVICE void merge(const Decisions& other) {
        for_each(*this, other, [](u64& to, u64 from) { to += from; });
    }

    template <class Visit>
    VX_HOST_DEVICE static void for_each(Decisions& to, const Decisions& from, Visit visit) {
        visit(to.counted, from.counted);
        visit(to.closed, from.closed);
        visit(to.turned, from.turned);
        visit(to.two_sided, from.two_sided);
        visit(to.repeated, from.repeated);
        visit(to.sheets_kept, from.sheets_kept);
        visit(to.sheets_dropped, from.sheets_dropped);
        visit(to.parts, from.parts);
    }
};

/// Over faces.
struct WeighFaces {
    using Tally = Decisions;

    Judge judge;
    const BodySums* bodies;
    std::int8_t* weights;
    std::int8_t* closed_weights;  ///< The same for closed parts alone.
    std::int8_t* cavity_walls;
    Decisions* by_file;  ///< Gets the faults of each file, unless it is null.
    Tally* total;

    VX_HOST_DEVICE void operator()(u64 index, Tally& tally) const {
        const Face face = judge.survey.faces[index];
        const BodySums& body = bodies[face.body];
        const PatchSums& patch = judge.survey.patches[face.patch];
        const Verdict verdict = face.is_kept() ? judge(face.patch) : Verdict{};
        const bool is_as_given = body.counts_as_given();
        const bool body_closes = is_as_given || body.outline == 0;
        const bool is_closed = body_closes || (face.is_kept() && patch.is_closed());

        i32 weight = is_as_given ? 1 : verdict.weight * face.sign;
        const i64 volume = is_as_given   ? body.given_volume
                           : body_closes ? body.volume
                                         : verdict.weight * patch.volume;
        if (judge.rule == Inside::hidden && body.seen_area == 0 && volume <= 0) weight = 0;
        if (judge.rule == Inside::below && body_closes && volume < 0) weight = -weight;
        if (judge.rule == Inside::below && !body_closes && face.is_kept())
            weight = judge.upward(patch) * face.sign;
        weights[index] = static_cast<std::int8_t>(weight);
        cavity_walls[index] = static_cast<std::int8_t>(is_closed || !verdict.is_seen ? weight : 0);
        closed_weights[index] = static_cast<std::int8_t>(is_closed ? weight : 0);

        const auto count = [](u64& counter, bool holds) { counter += holds ? 1 : 0; };
        const bool counts = weight != 0;
        const bool is_two_sided = face.copy == Copy::two_sided;
        count(tally.counted, counts);
        count(tally.closed, counts && is_closed);
        count(tally.sheets_kept, counts && !is_closed && verdict.is_sheet);
        Decisions* const file =
            by_file != nullptr ? by_file + judge.survey.files.of(index) : nullptr;
        const auto count_fault = [&](u64 Decisions::*fault, bool holds) {
            count(tally.*fault, holds);
            if (holds && file != nullptr) atomic_add(&(file->*fault), u64{1});
        };
        count_fault(&Decisions::turned, weight < 0 && !is_two_sided);
        count_fault(&Decisions::two_sided, is_two_sided && verdict.is_seen && !is_as_given);
        count_fault(&Decisions::repeated, face.copy == Copy::repeated && !is_as_given);
        count_fault(&Decisions::sheets_dropped, !counts && verdict.is_sheet);
        count(tally.parts, counts && face.patch == index);
    }

    VX_HOST_DEVICE void commit(const Tally& tally) const {
        Decisions::for_each(*total, tally, [](u64& to, u64 from) {
            if (from != 0) atomic_add(&to, from);
        });
    }
};

}  // namespace voxelize
