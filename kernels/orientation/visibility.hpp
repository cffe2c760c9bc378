// The visibility of each side of a patch: the share of its occlusion rays that escape the mesh.
//
// Takayama et al., "A Simple Method for Correcting Facet Orientations in Polygon Meshes Based on
// Ray Casting", 2014.
#pragma once

#include "bvh/ray.hpp"
#include "geometry/brick.hpp"
#include "runtime/sum_by_key.hpp"
#include "topology/faces.hpp"

namespace voxelize {

struct FileSums {
    i64 volume;
    i64 two_sided_excess;  ///< The area that is double-sided, less that which is not.
};

/// The files that were merged into the mesh.
struct Files {
    const u64* starts;
    u64 count;
    const FileSums* sums;

    [[nodiscard]] VX_HOST_DEVICE u32 of(u64 face) const {
        return static_cast<u32>(upper_bound(starts, count, face) - 1);
    }

    /// Such a file of a merge is turned whole, since other files may hide any of it.
    [[nodiscard]] VX_HOST_DEVICE bool is_inside_out(u64 face) const {
        const FileSums own = sums[of(face)];
        return count > 1 && own.volume < 0 && own.two_sided_excess < 0;
    }
};

struct FileTerms {
    using Sums = FileSums;

    SnappedMesh mesh;
    const Face* faces;
    Files files;

    VX_HOST_DEVICE Keyed<Sums> operator()(u64 face) const {
        const u32 file = files.of(face);
        const Triangle triangle = mesh.triangle(face);
        const i64 area = faces[face].is_kept() ? area_of(triangle) : 0;
        return {file,
                {volume_from(mesh.triangle(files.starts[file]).a, triangle),
                 faces[face].copy == Copy::two_sided ? area : -area}};
    }
};

/// The thresholds by which rays decide a patch's direction.
struct VisibilityPolicy {
    /// A side is in view if one ray in this many escapes. Rays leak through the cracks of an open
    /// mesh, so it takes more there. None leaks into a closed one, where any sighting is proof.
    static constexpr u64 open_in_view = 50, closed_in_view = 500;

    /// The darker side counts only if one ray in this many escapes from it.
    static constexpr u64 second_side_in_view = 33;

    /// How many times brighter one side may be, for the two to count as alike.
    static constexpr u64 like_sides = 4;

    /// The same for a sheet, which includes cups. It takes this many rays to measure such a ratio.
    static constexpr u64 sheet_sides = 8, rays_for_sheet = 100;

    /// A patch whose front is the darker side is a basin if that sees this share of what its back
    /// does. If it sees less, the patch is a body with holes that is inside out.
    static constexpr u64 basin_sides = 10;

    /// Enough to measure any of these shares, however large the patch.
    static constexpr float most_rays_by_area = 2048;

    /// The rays that a patch in doubt gets in each round, and in all. A closed patch needs more,
    /// since a smaller share decides it.
    static constexpr float first_rays = 3, second_rays = 6;
    static constexpr float last_open_rays = 24, last_closed_rays = 96;
    static constexpr u64 most_open_rays = 24, most_closed_rays = 200;
};

/// Of the rays from each side of a patch, how many escaped.
struct Visibility {
    using Policy = VisibilityPolicy;

    u64 rays, front, back;

    [[nodiscard]] VX_HOST_DEVICE u64 more() const { return greatest(front, back); }
    [[nodiscard]] VX_HOST_DEVICE u64 less() const { return least(front, back); }

    [[nodiscard]] VX_HOST_DEVICE bool is_seen(bool is_closed) const {
        return more() >= 2 &&
               more() * (is_closed ? Policy::closed_in_view : Policy::open_in_view) >= rays;
    }

    /// Whether the darker side is in view, and sees over 1/`ratio` of what the other does.
    [[nodiscard]] VX_HOST_DEVICE bool is_seen_twice(u64 ratio) const {
        return less() * ratio > more() && less() * Policy::second_side_in_view > rays;
    }

    [[nodiscard]] VX_HOST_DEVICE bool has_like_sides() const {
        return is_seen_twice(Policy::like_sides);
    }

    [[nodiscard]] VX_HOST_DEVICE bool is_sheet() const {
        return is_seen_twice(rays >= Policy::rays_for_sheet ? Policy::sheet_sides
                                                            : Policy::like_sides);
    }

    [[nodiscard]] VX_HOST_DEVICE i32 to_viewer() const { return front > back ? 1 : -1; }
};

inline constexpr u32 ray_rounds = 3;

/// A face's corners in an order, and a seed, that depend neither on the order of faces nor on a
/// quarter turn or a mirror of the mesh. So neither do its rays.
struct SymmetricFace {
    VX_HOST_DEVICE SymmetricFace(const Triangle& triangle, Point middle) : corners(triangle) {
        const auto key_of = [&](Point corner) {
            // The odd number keeps round coordinates away from the steps.
            const Vector<u64> away = ((magnitudes(corner - middle) + 2749) >> 13).as<u64>();
            return mixed(away.x + 1) + mixed(away.y + 1) + mixed(away.z + 1);
        };
        Vector<u64> keys{key_of(triangle.a), key_of(triangle.b), key_of(triangle.c)};
        seed = sum(keys);
        const auto order = [](u64& first_key, Point& first, u64& second_key, Point& second) {
            if (first_key <= second_key) return;
            const u64 key = first_key;
            const Point corner = first;
            first_key = second_key;
            first = second;
            second_key = key;
            second = corner;
        };
        order(keys.x, corners.a, keys.y, corners.b);
        order(keys.y, corners.b, keys.z, corners.c);
        order(keys.x, corners.a, keys.y, corners.b);
    }

    Triangle corners;
    u64 seed;
};

/// All that is known of the faces before their weights are.
struct FaceSurvey {
    SnappedMesh mesh;
    const Face* faces;
    const PatchSums* patches;
    Files files;
    const Visibility* visibilities;
    Point middle;  ///< Of the mesh's box.

    [[nodiscard]] VX_HOST_DEVICE i32 as_given(u32 patch) const {
        return files.is_inside_out(patch) ? -patches[patch].as_given() : patches[patch].as_given();
    }

    /// Such a patch faces outward whether it can be seen or not.
    [[nodiscard]] VX_HOST_DEVICE bool is_sound(u32 patch) const {
        const PatchSums& sums = patches[patch];
        return sums.is_closed() && sums.agreeing_area == sums.area && sums.volume > 0 &&
               !files.is_inside_out(patch);
    }

    /// A face's share of so many rays for each area and for its patch.
    [[nodiscard]] VX_HOST_DEVICE u32 rays_of(u64 face, u32 round, float per_area,
                                             float per_patch) const {
        const u32 patch = faces[face].patch;
        const Triangle triangle = mesh.triangle(face);
        const auto area = static_cast<float>(patches[patch].area);
        const float rays = least(per_area * area, VisibilityPolicy::most_rays_by_area) + per_patch;
        const float share = static_cast<float>(area_of(triangle)) * (rays / area);
        Random random(SymmetricFace(triangle, middle).seed + round);
        return static_cast<u32>(share + random.shares().x);
    }
};

/// Over faces. The first round deals rays by area, and each gives more to the patches still in
/// doubt.
struct CountRays {
    using Policy = VisibilityPolicy;

    FaceSurvey survey;
    u32 round;
    float rays_per_area;
    u32* counts;

    VX_HOST_DEVICE void operator()(u64 index) const {
        const Face face = survey.faces[index];
        counts[index] = 0;
        if (!face.is_kept() || survey.is_sound(face.patch)) return;
        const PatchSums& patch = survey.patches[face.patch];
        const Visibility visibility = survey.visibilities[face.patch];
        const bool is_plain = visibility.more() >= 3 &&
                              (patch.is_closed() || 8 * visibility.less() <= visibility.more());
        // Where solids touch, many faces are double-sided and out of view.
        const bool is_buried =
            round != 0 && visibility.more() == 0 && patch.is_two_sided() && !patch.is_closed();
        if (is_plain || is_buried ||
            visibility.rays >=
                (patch.is_closed() ? Policy::most_closed_rays : Policy::most_open_rays))
            return;
        const float per_patch = round == 0          ? Policy::first_rays
                                : round == 1        ? Policy::second_rays
                                : patch.is_closed() ? Policy::last_closed_rays
                                                    : Policy::last_open_rays;
        counts[index] = survey.rays_of(index, round, rays_per_area, per_patch);
    }
};

/// A ray from a point of a face, which goes both ways. Its front is the patch's.
struct FaceRay {
    /// `starts` has the number of each face's first ray.
    VX_HOST_DEVICE FaceRay(const FaceSurvey& survey, const u64* starts, u32 round, u64 ray) {
        const u64 index = upper_bound(starts, survey.mesh.own_count(), ray) - 1;
        const Face face = survey.faces[index];
        const Triangle triangle = survey.mesh.triangle(index);
        const Float3 scaled = scaled_normal(triangle);
        patch = face.patch;
        if (length(scaled) == 0) return;
        const Float3 normal = scaled / length(scaled);
        const auto [corners, seed] = SymmetricFace(triangle, survey.middle);
        const Float3 ab = between(corners.a, corners.b);
        const Float3 ac = between(corners.a, corners.c);

        Random random(mixed(seed + round) + ray - starts[index]);
        Float3 at = random.shares();
        if (at.x + at.y > 1) at = Float3{1, 1, 1} - at;
        point = corners.a + (ab * at.x + ac * at.y).as<i32>();
        const auto clearance = clamped<u32>(triangle.extent() / 128, 8, shape_units / 100'000);
        step = (normal * static_cast<float>(clearance)).as<i32>() * face.sign;
        const Float3 tangent = ab / length(ab);
        const Float3 across = cross(normal, tangent);
        const Float3 way = random.direction();
        direction = (tangent * way.x + across * (dot(across, ac) > 0 ? way.y : -way.y) +
                     normal * (way.z + 1.001F)) *
                    static_cast<float>(face.sign);
    }

    [[nodiscard]] VX_HOST_DEVICE bool exists() const { return !(step == Point{0, 0, 0}); }

    /// From the front with 1, and from the back with -1.
    [[nodiscard]] VX_HOST_DEVICE Ray from(i32 side) const {
        return {point + step * side, direction * static_cast<float>(side)};
    }

    u32 patch;
    Point point{};
    Point step{};  ///< It starts past any face that lies in the same place but for rounding.
    Float3 direction{};
};

/// For each ray.
struct VisibilityTerms {
    using Sums = Visibility;

    FaceSurvey survey;
    BoxBvh bvh;
    const u64* starts;
    u32 round;

    [[nodiscard]] VX_HOST_DEVICE u64 size() const { return starts[survey.mesh.own_count()]; }

    VX_HOST_DEVICE Keyed<Sums> operator()(u64 index, Sharers sharers = {}) const {
        const FaceRay ray(survey, starts, round, index);
        if (!ray.exists()) return {ray.patch, {}};
        Visibility found{1, 0, 0};
        VX_NO_UNROLL
        for (i32 side = 1; side >= -1; side -= 2)
            (side > 0 ? found.front : found.back) = ray.from(side).is_blocked(bvh, sharers) ? 0 : 1;
        return {ray.patch, found};
    }
};

}  // namespace voxelize
