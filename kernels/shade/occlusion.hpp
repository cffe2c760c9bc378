// Ambient occlusion of each side of a triangle, for the few triangles that compete for a voxel.
#pragma once

#include "bvh/ray.hpp"
#include "geometry/hash.hpp"
#include "prepare/mesh_views.hpp"
#include "runtime/step.hpp"

namespace voxelize {

/// Of `rays` from each side, how many got away.
struct FaceVisibility {
    static constexpr u32 rays = 16;
    static constexpr u32 first_rays = 4;  ///< If these all agree, the rest are taken to.

    static constexpr u32 wanted_bit = 1U << 31;
    static constexpr u32 first_round_shift = 16;

    u32 front, back;

    /// A word has a byte for each side in each round.
    VX_HOST_DEVICE static bool is_settled(u32 word) {
        const u32 first = word >> first_round_shift & 0x1F1F;
        return first == first_rays || first == first_rays << 8;
    }

    VX_HOST_DEVICE static FaceVisibility of(u32 word) {
        const u32 first = word >> first_round_shift & 0x1F1F;
        const u32 both = is_settled(word) ? first * (rays / first_rays) : first + (word & 0x1F1F);
        return {both & 0xFF, both >> 8};
    }

    [[nodiscard]] VX_HOST_DEVICE u32 most() const { return greatest(front, back); }
};

struct FaceVisibilities {
    u32* words;  ///< One for each triangle, zeroed.
    ListView<u32> wanted;

    [[nodiscard]] VX_HOST_DEVICE bool is_wanted(u32 triangle) const {
        return relaxed_load(&words[triangle]) != 0;
    }

    VX_HOST_DEVICE void ask_for(u32 triangle) const {
        if (is_wanted(triangle)) return;
        if (atomic_or(&words[triangle], FaceVisibility::wanted_bit) == 0)
            wanted.put(atomic_add(wanted.length, u64{1}), triangle);
    }
};

/// Over some of the rays from both sides of some triangles. All triangles use the same
/// directions, so that a flat face's neighbours agree.
struct CastRays {
    SnappedMesh mesh;
    BoxBvh bvh;
    const u32* triangles;
    u64 count;
    u32 first_ray, end_ray;
    u32* words;

    [[nodiscard]] VX_HOST_DEVICE u64 size() const { return 2 * count * (end_ray - first_ray); }

    VX_HOST_DEVICE void operator()(u64 index) const {
        const u32 number = triangles[index % count];
        if (first_ray != 0 && FaceVisibility::is_settled(relaxed_load(&words[number]))) return;
        const bool is_back = index / count % 2 != 0;
        const u32 ray = first_ray + static_cast<u32>(index / count / 2);
        const bool is_first_round = ray < FaceVisibility::first_rays;
        const Triangle triangle = mesh.triangle(number);
        const Float3 ab = between(triangle.a, triangle.b);
        const Float3 ac = between(triangle.a, triangle.c);
        const Float3 across = triangle.normal().as<float>() * 0x1p-16F;
        if (length(across) == 0) return;
        const Float3 normal = across * ((is_back ? -1.0F : 1.0F) / length(across));

        Random random(ray);
        Float3 at = random.shares();
        if (at.x + at.y > 1) at = Float3{1, 1, 1} - at;
        // It starts past any face that lies in the same place but for rounding.
        const auto clearance = static_cast<float>(4 + (triangle.extent() >> 16));
        const Float3 start = ab * at.x + ac * at.y + normal * clearance;
        const Point origin =
            triangle.a + Float3{rintf(start.x), rintf(start.y), rintf(start.z)}.as<i32>();
        if (Ray(origin, random.direction() + normal * 1.05F).is_blocked(bvh)) return;
        atomic_add(
            &words[number],
            1U << ((is_back ? 8 : 0) + (is_first_round ? FaceVisibility::first_round_shift : 0)));
    }
};

}  // namespace voxelize
