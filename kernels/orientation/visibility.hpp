// The visibility of each side of a patch: the share of its occlusion rays that escape the mesh.
//
// Takayama et al., "A Simple Method for Correcting Facet Orientations in Polygon Meshes Based on
// Ray Casting", 2014.
#pragma once

#include "bvh/fast_winding_number.hpp"
#include "bvh/occlusion_ray.hpp"
#include "geometry/brick.hpp"
#include "runtime/sum_by_key.hpp"
#include "topology/faces.hpp"

namespace voxelize {

struct FileSums {
    u64 outline;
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

    /// What cannot be seen of such a file is turned too. A lone open file gives too little proof.
    [[nodiscard]] VX_HOST_DEVICE bool is_inside_out(u64 face) const {
        const FileSums own = sums[of(face)];
        return own.volume < 0 && own.two_sided_excess < 0 && (count > 1 || own.outline == 0);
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
                {outline_of(triangle), volume_from(mesh.triangle(files.starts[file]).a, triangle),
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

    /// The rays that a patch in doubt gets in each round, and in all. A closed patch needs more,
    /// since a smaller share decides it.
    static constexpr float first_rays = 2, second_rays = 5;
    static constexpr float last_open_rays = 23, last_closed_rays = 95;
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
};

/// All that is known of the faces before their weights are.
struct FaceSurvey {
    SnappedMesh mesh;
    const Face* faces;
    const PatchSums* patches;
    Files files;
    const Visibility* visibilities;

    /// Such a patch faces outward whether it can be seen or not.
    [[nodiscard]] VX_HOST_DEVICE bool is_sound(u32 patch) const {
        const PatchSums& sums = patches[patch];
        return sums.is_closed() && sums.agreeing_area == sums.area && sums.volume > 0 &&
               !files.is_inside_out(patch);
    }
};

inline constexpr u32 ray_rounds = 3;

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
        if (is_plain || visibility.rays >=
                            (patch.is_closed() ? Policy::most_closed_rays : Policy::most_open_rays))
            return;
        const float per_patch = round == 0          ? Policy::first_rays
                                : round == 1        ? Policy::second_rays
                                : patch.is_closed() ? Policy::last_closed_rays
                                                    : Policy::last_open_rays;
        const float share = static_cast<float>(area_of(survey.mesh.triangle(index))) *
                            (rays_per_area + per_patch / static_cast<float>(patch.area));
        counts[index] = static_cast<u32>(share + Random(ray_rounds * index + round).shares().x) +
                        (index == face.patch ? 1 : 0);
    }
};

/// For each ray, which goes both ways from a point of a face.
struct VisibilityTerms {
    using Sums = Visibility;

    FaceSurvey survey;
    BoxBvh bvh;
    const u64* starts;
    u32 round;

    VX_HOST_DEVICE Keyed<Sums> operator()(u64 ray) const {
        const u64 index = upper_bound(starts, survey.mesh.own_count(), ray) - 1;
        const Face face = survey.faces[index];
        const Triangle triangle = survey.mesh.triangle(index);
        const Float3 scaled = scaled_normal(triangle);
        if (length(scaled) == 0) return {face.patch, {}};
        const Float3 normal = scaled * (static_cast<float>(face.sign) / length(scaled));

        Random random((ray_rounds * index + round) << 24 ^ (ray - starts[index]));
        Float3 at = random.shares();
        if (at.x + at.y > 1) at = Float3{1, 1, 1} - at;
        const Point point = triangle.a + (between(triangle.a, triangle.b) * at.x +
                                          between(triangle.a, triangle.c) * at.y)
                                             .as<i32>();
        // It starts past any face that lies in the same place but for rounding.
        const auto clearance = clamped<u32>(triangle.extent() / 128, 8, shape_units / 100'000);
        const Point step = (normal * static_cast<float>(clearance)).as<i32>();
        const Float3 direction = random.direction() + normal * 1.001F;
        return {face.patch,
                {1, Ray(point + step, direction).is_blocked(bvh) ? 0U : 1U,
                 Ray(point - step, direction * -1).is_blocked(bvh) ? 0U : 1U}};
    }
};

/// Points all through the mesh's box.
struct ScatteredPoints {
    static constexpr u64 count = 4096;

    Float3 sides;
    u8* is_inside;

    [[nodiscard]] VX_HOST_DEVICE Point point(u64 index) const {
        return (Random(index).shares() * sides).as<i32>();
    }
};

/// Over those points.
struct FindInnerPoints {
    ScatteredPoints points;
    WindingField field;

    VX_HOST_DEVICE bool operator()(u64 index, Walk walk = Walk::apart) const {
        const WindingField::Estimate found =
            field.at(points.point(index), WindingField::rough(), walk);
        if (found.is_done) points.is_inside[index] = field.depth(found.value) >= 0 ? 1 : 0;
        return found.is_done;
    }
};

/// Over rays from them: how much of the sky those inside see.
struct ProbeInside {
    static constexpr u64 rays_per_point = 4;

    struct Counts {
        u64 rays, escapes;
    };

    ScatteredPoints points;
    BoxBvh bvh;
    Counts* total;

    VX_HOST_DEVICE void operator()(u64 index) const {
        if (points.is_inside[index / rays_per_point] == 0) return;
        atomic_add(&total->rays, u64{1});
        const Ray ray(points.point(index / rays_per_point),
                      Random(ScatteredPoints::count + index).direction());
        if (!ray.is_blocked(bvh)) atomic_add(&total->escapes, u64{1});
    }
};

}  // namespace voxelize
