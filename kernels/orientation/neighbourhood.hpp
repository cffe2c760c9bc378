// What a patch's rays meet, for those that the sky does not settle. A face of a solid has air in
// front of it, so it sees sky or fronts there, and behind it sees backs. Leaves and inner walls do
// not.
#pragma once

#include "orientation/visibility.hpp"

namespace voxelize {

/// What the sky says of a patch.
struct SkyVerdict {
    i32 direction;  ///< The best guess. It is 0 if the patch is double-sided and not settled.
    bool is_seen, is_settled;
    i32 brighter = 0;  ///< Of an open patch that is in view.

    VX_HOST_DEVICE static SkyVerdict of(const FaceSurvey& survey, u32 index) {
        if (survey.is_sound(index)) return {1, true, true};
        const PatchSums& patch = survey.patches[index];
        const Visibility visibility = survey.visibilities[index];
        const i32 given = patch.is_two_sided() ? 0 : survey.as_given(index);
        if (!visibility.is_seen(patch.is_closed())) return {given, false, patch.is_closed()};
        if (patch.is_closed()) return {patch.outward(), true, true};
        const bool is_basin = given == -visibility.to_viewer() &&
                              visibility.is_seen_twice(VisibilityPolicy::basin_sides);
        if (is_basin || visibility.has_like_sides())
            return {given, true, false, visibility.to_viewer()};
        return {visibility.to_viewer(), true, true, visibility.to_viewer()};
    }
};

/// The shares of a patch's rays that decide, as one in so many.
struct NeighbourhoodPolicy {
    /// A flat sheet sees no backs behind it, and rolling ground few.
    static constexpr u64 least_backs_behind = 5;
    /// For each front behind it. Among leaves there are as many of one as of the other.
    static constexpr u64 backs_per_front = 3;
    /// A rim that is stuck into another part sees some.
    static constexpr u64 most_backs_in_front = 8;

    /// Patches are peers within this ratio of areas. The ground is none to a hut on it.
    static constexpr i64 peer_areas = 16;
    /// Flat patches with one side in view are checked too, if one open patch in so many has two.
    static constexpr double flat = 0.7;
    static constexpr u64 loose_patches = 50;

    static constexpr float rays_by_area = 4096, open_rays = 24, settled_rays = 12, closed_rays = 8;
};

struct Neighbourhood {
    using Policy = NeighbourhoodPolicy;

    /// `fronts` and `backs` are those of patches that are known to face that way.
    struct Side {
        u64 sky, fronts, backs;
        u64 given_fronts;  ///< Of the other patches, as the file has them.
        u64 peers, peer_fronts;
    };

    u64 rays;
    Side front, back;  ///< Of an open patch: its rays' first hits.
    u64 in_turned;     ///< Of a closed one: the rays that start inside a shell that is turned,
    u64 on_copy;       ///< and those that start on an earlier shell of its size.

    /// Whether it bounds a solid if it faces that way.
    [[nodiscard]] VX_HOST_DEVICE bool bounds_solid(const PatchSums& patch, i32 given,
                                                   i32 direction) const {
        const Side& before = direction > 0 ? front : back;
        const Side& behind = direction > 0 ? back : front;
        const u64 in_air =
            before.sky + before.fronts + (direction == given ? before.given_fronts : 0);
        // One flat opening lets in its share of the sky. A ring or a short tube lets in far more.
        return rays != 0 && behind.backs * Policy::least_backs_behind >= rays &&
               behind.backs >= Policy::backs_per_front * behind.fronts &&
               (rays - in_air) * Policy::most_backs_in_front <= rays &&
               static_cast<double>(behind.sky) <=
                   (patch.flatness() + 0.5) * static_cast<double>(rays);
    }

    /// Whether it faces that way as a leaf does, with more leaves behind it than backs.
    [[nodiscard]] VX_HOST_DEVICE bool is_leaf(i32 direction) const {
        const Side& behind = direction > 0 ? back : front;
        return behind.backs < Policy::backs_per_front * behind.peer_fronts + behind.peers / 2 &&
               behind.peers * Policy::most_backs_in_front >= rays;
    }

    /// Of an open patch.
    [[nodiscard]] VX_HOST_DEVICE i32 weight(const PatchSums& patch, SkyVerdict sky) const {
        if (sky.is_settled) return is_leaf(sky.direction) ? 0 : sky.direction;
        const i32 given = sky.direction;
        if (bounds_solid(patch, given, given)) return given;
        return sky.brighter != given && bounds_solid(patch, given, -given) ? -given : 0;
    }

    [[nodiscard]] VX_HOST_DEVICE bool is_in_turned() const {
        return rays != 0 && in_turned == rays;
    }
    [[nodiscard]] VX_HOST_DEVICE bool is_copy() const { return rays != 0 && on_copy == rays; }
};

struct PatchCensus {
    u64 open, loose;  ///< Those in view, and those with both sides in view.
    u64 unsound_shells;
};

/// For each face.
struct CensusTerms {
    using Sums = PatchCensus;

    FaceSurvey survey;

    VX_HOST_DEVICE Keyed<Sums> operator()(u64 index) const {
        const Face face = survey.faces[index];
        if (!face.is_kept() || face.patch != index || survey.is_sound(face.patch)) return {};
        if (survey.patches[index].is_closed()) return {0, {0, 0, 1}};
        const SkyVerdict sky = SkyVerdict::of(survey, face.patch);
        return {0, {sky.is_seen ? 1U : 0U, sky.is_seen && !sky.is_settled ? 1U : 0U, 0}};
    }
};

/// Over faces, twice: for the patches in view, and then for those that rest on their verdicts.
struct CountLooks {
    using Policy = NeighbourhoodPolicy;

    FaceSurvey survey;
    float rays_per_area;
    const PatchCensus* census;
    bool in_view;
    u32* counts;

    VX_HOST_DEVICE void operator()(u64 index) const {
        const Face face = survey.faces[index];
        counts[index] = 0;
        if (!face.is_kept()) return;
        const SkyVerdict sky = SkyVerdict::of(survey, face.patch);
        if (sky.is_seen != in_view) return;
        if (survey.patches[face.patch].is_closed()) {
            if (census->unsound_shells != 0)
                counts[index] = survey.rays_of(index, ray_rounds, 0, Policy::closed_rays);
        } else if (!sky.is_settled && sky.direction != 0) {
            counts[index] = survey.rays_of(index, ray_rounds, rays_per_area, Policy::open_rays);
        } else if (sky.is_settled && survey.patches[face.patch].flatness() >= Policy::flat &&
                   census->loose * Policy::loose_patches >= census->open) {
            counts[index] = survey.rays_of(index, ray_rounds, 0, Policy::settled_rays);
        }
    }
};

/// For each ray.
struct NeighbourhoodTerms {
    using Sums = Neighbourhood;

    FaceSurvey survey;
    BoxBvh bvh;
    const u64* starts;
    const Neighbourhood* in_view;  ///< Null until those are known.

    [[nodiscard]] VX_HOST_DEVICE u64 size() const { return starts[survey.mesh.own_count()]; }

    VX_HOST_DEVICE Keyed<Sums> operator()(u64 index, Sharers sharers = {}) const {
        const FaceRay ray(survey, starts, ray_rounds, index);
        if (!ray.exists()) return {ray.patch, {}};
        if (survey.patches[ray.patch].is_closed()) return {ray.patch, shells_around(ray, sharers)};
        const SkyVerdict own = SkyVerdict::of(survey, ray.patch);
        Neighbourhood found{1, {}, {}, 0, 0};
        VX_NO_UNROLL
        for (i32 side = 1; side >= -1; side -= 2) {
            if (!own.is_settled || side != own.direction)
                (side > 0 ? found.front : found.back) =
                    seen_at(ray.patch, ray.from(side).first_hit(bvh, sharers));
        }
        return {ray.patch, found};
    }

private:
    /// Another open patch's front is its brighter side, so one that is out of view has none.
    [[nodiscard]] VX_HOST_DEVICE Neighbourhood::Side seen_at(u32 own, const Ray::Hit& hit) const {
        if (!hit.is_hit()) return {1, 0, 0, 0, 0, 0};
        const Face face = survey.faces[hit.triangle];
        const PatchSums& other = survey.patches[face.patch];
        const SkyVerdict sky = SkyVerdict::of(survey, face.patch);
        const bool is_neighbour = face.patch != own && !other.is_closed();
        i32 direction = is_neighbour ? 0 : sky.direction;
        if (is_neighbour && sky.is_seen) {
            direction = in_view != nullptr ? in_view[face.patch].weight(other, sky) : sky.brighter;
        }
        const i32 met = face.sign * (hit.is_front ? 1 : -1);
        const i64 area = survey.patches[own].area;
        const bool is_peer =
            is_neighbour && direction * met >= 0 &&
            greatest(area, other.area) / NeighbourhoodPolicy::peer_areas <= least(area, other.area);
        const auto one = [](bool holds) { return u64{holds ? 1U : 0U}; };
        return {0,
                one(direction * met > 0),
                one(direction * met < 0),
                one(direction == 0 && sky.direction * met > 0),
                one(is_peer),
                one(is_peer && direction != 0)};
    }

    /// The ray starts just outside its own shell, and goes in.
    [[nodiscard]] VX_HOST_DEVICE Neighbourhood shells_around(const FaceRay& ray,
                                                             Sharers sharers) const {
        const PatchSums& own = survey.patches[ray.patch];
        const i32 outward = own.outward();
        const Float3 step = ray.step.as<float>();
        const float touching = 2 * dot(step, step) / dot(step, ray.direction);
        const auto are_alike = [](i64 a, i64 b) { return magnitude(a - b) <= magnitude(a) >> 12; };
        i32 winding = 0;
        bool is_copy = false;
        const bool is_done =
            Ray(ray.point + ray.step * outward, ray.direction * static_cast<float>(-outward))
                .for_each_hit(bvh, sharers, [&](const Ray::Hit& hit, const BvhLeaf&) {
                    const Face face = survey.faces[hit.triangle];
                    const PatchSums& other = survey.patches[face.patch];
                    if (face.patch == ray.patch || !other.is_closed()) return;
                    const i32 direction = SkyVerdict::of(survey, face.patch).direction;
                    if (hit.distance() <= touching) {
                        is_copy |= face.patch < ray.patch && are_alike(own.area, other.area) &&
                                   are_alike(own.volume * survey.as_given(ray.patch),
                                             other.volume * survey.as_given(face.patch));
                    } else if (direction == -survey.as_given(face.patch) && !other.is_two_sided() &&
                               survey.files.of(face.patch) == survey.files.of(ray.patch)) {
                        winding += face.sign * direction * (hit.is_front ? -1 : 1);
                    }
                });
        if (!is_done) return {};
        return {1, {}, {}, sharers.sum(winding) > 0 ? 1U : 0U, sharers.any(is_copy) ? 1U : 0U};
    }
};

}  // namespace voxelize
