// The flexible dual grid of O-Voxel: each voxel's vertex, and which of its three far edges are
// crossed.
//
// Xiang et al., "Native and Compact Structured Latents for 3D Generation", 2025.
#pragma once

#include "bvh/bvh.hpp"
#include "geometry/brick_shift.hpp"
#include "geometry/crossing.hpp"
#include "grid/chunk_views.hpp"

namespace voxelize {

/// A quadratic error function over one voxel, whose corners are at 0 and 1.
class VoxelQef {
public:
    VX_HOST_DEVICE void add_plane(Float3 normal, float height, float weight) {
        const Float3 pull = normal * weight;
        rows_ = {rows_.x + pull * normal.x, rows_.y + pull * normal.y, rows_.z + pull * normal.z};
        pull_ = pull_ + pull * height;
    }

    VX_HOST_DEVICE void add_point(Float3 point, float weight) {
        for (i32 axis = 0; axis < 3; ++axis)
            add_plane(along(axis).as<float>(), point[axis], weight);
    }

    /// Each axis is free, or held at one of its ends.
    [[nodiscard]] VX_HOST_DEVICE Float3 least_within() const {
        Float3 best{0.5F, 0.5F, 0.5F};
        float least_error = HUGE_VALF;
        VX_NO_UNROLL
        for (i32 choice = 0; choice < 27; ++choice) {
            const Point held{choice % 3, choice / 3 % 3, choice / 9};
            const auto row = [&](i32 axis) {
                return held[axis] == 0 ? rows_[axis] : along(axis).as<float>();
            };
            const auto side = [&](i32 axis) {
                return held[axis] == 0 ? pull_[axis] : static_cast<float>(held[axis] - 1);
            };
            const Float3 point =
                (cross(row(1), row(2)) * side(0) + cross(row(2), row(0)) * side(1) +
                 cross(row(0), row(1)) * side(2)) /
                dot(row(0), cross(row(1), row(2)));
            const Float3 product{dot(rows_.x, point), dot(rows_.y, point), dot(rows_.z, point)};
            const float error = dot(point, product - pull_ * 2.0F);
            if (!(largest(magnitudes(point - 0.5F)) <= 0.501F && error < least_error)) continue;
            if (choice == 0) return point;
            best = point;
            least_error = error;
        }
        return best;
    }

private:
    Vector<Float3> rows_{};
    Float3 pull_{};
};

/// Over the voxels of a chunk that are set.
struct PlaceDualVertices {
    /// Those of TRELLIS.2's datasets. A face weighs 1, and 1 more for each edge that it crosses.
    static constexpr float rim_weight = 0.2F, mean_weight = 0.01F;

    BrickList bricks;
    Packing packing;
    BoxBvh faces, rims;
    u32* out;

    VX_HOST_DEVICE void operator()(u64 index) const {
        const u64 slot = upper_bound(packing.offsets, static_cast<u32>(bricks.count), index) - 1;
        const u32 bit = bit_of_rank(packing.set + slot * brick_words,
                                    static_cast<u32>(index - packing.offsets[slot]));
        const Point low = voxel_in_brick(bricks.brick(slot), bit) * voxel_units;
        const Range box{low, low + voxel_units};
        Sums sums{};
        VX_NO_UNROLL
        for (u32 part = 0; part < 2; ++part) {
            (part == 0 ? faces : rims)
                .walk([&](const BoxNode& node) { return !(node.box & box).empty(); },
                      [&](const BvhLeaf& leaf) {
                          if ((leaf.triangle.bounds() & box).empty()) return false;
                          part == 0 ? add_face(leaf.triangle, low, sums)
                                    : add_rim(leaf.triangle, low, sums);
                          return false;
                      });
        }
        const Float3 mean =
            sums.crossings > 0 ? sums.places / sums.crossings : Float3{0.5F, 0.5F, 0.5F};
        sums.qef.add_point(mean, mean_weight * greatest(sums.crossings, 1.0F));
        const Float3 place =
            lower(upper(sums.qef.least_within(), Float3{0, 0, 0}), Float3{1, 1, 1});
        const Vector<u32> bytes = (place * 255.0F + 0.5F).as<u32>();
        out[index] = bytes.x | bytes.y << 8 | bytes.z << 16 | sums.edges << 24;
    }

private:
    struct Sums {
        VoxelQef qef;
        Float3 places;
        float crossings;
        u32 edges;
    };

    VX_HOST_DEVICE static Float3 local(Point point, Point low) {
        return difference<i64>(point, low).as<float>() / voxel_units;
    }

    /// A face in the grid's lowest plane would be nudged out of it.
    VX_HOST_DEVICE static Point lifted(Point point) {
        return {point.x == 0 ? 1 : point.x, point.y == 0 ? 1 : point.y, point.z == 0 ? 1 : point.z};
    }

    VX_HOST_DEVICE static void add_face(const Triangle& given, Point low, Sums& sums) {
        const Triangle triangle{lifted(given.a), lifted(given.b), lifted(given.c)};
        const Vector<i64> normal = triangle.normal();
        if (normal == Vector<i64>{0, 0, 0}) return;
        const auto height_of = [&](Point point) {
            return dot(normal.as<i128>(), difference<i64>(point, triangle.a).as<i128>());
        };
        const auto is_above = [&](Point point) {
            const i128 height = height_of(point);
            return height != 0 ? height > 0 : nudge_raises(normal);
        };
        const Real3 unit = normal.as<double>() / length(normal.as<double>());
        const auto height = static_cast<float>(
            dot(unit, difference<i64>(triangle.a, low).as<double>()) / voxel_units);
        const Float3 plane = unit.as<float>();
        float weight = overlaps(triangle, low, plane, height) ? 1 : 0;
        VX_NO_UNROLL
        for (i32 edge = 0; edge < 12; ++edge) {
            const i32 axis = edge / 4;
            const Point corner = from_last_axis(Point{edge / 2 % 2, edge % 2, 0}, axis);
            const Point start = low + corner * voxel_units;
            if (is_above(start) == is_above(start + along(axis) * voxel_units) ||
                !is_on_line(triangle.turned(axis), with_last_axis(start, axis), axis))
                continue;
            const float share = (height - dot(plane, corner.as<float>())) / plane[axis];
            sums.places = sums.places + corner.as<float>() +
                          along(axis).as<float>() * clamped(share, 0.0F, 1.0F);
            ++sums.crossings;
            ++weight;
            sums.edges |= edge % 4 == 3 ? 1U << axis : 0;
        }
        sums.qef.add_plane(plane, height, weight);
    }

    /// By separating axes, in float, since only a weight depends on it.
    VX_HOST_DEVICE static bool overlaps(const Triangle& triangle, Point low, Float3 normal,
                                        float height) {
        const Vector<Float3> corners{local(triangle.a, low) - 0.5F, local(triangle.b, low) - 0.5F,
                                     local(triangle.c, low) - 0.5F};
        bool is_apart = magnitude(height - sum(normal) / 2) > sum(magnitudes(normal)) / 2;
        VX_NO_UNROLL
        for (i32 pair = 0; pair < 9 && !is_apart; ++pair) {
            const Float3 axis =
                cross(corners[(pair + 1) % 3] - corners[pair % 3], along(pair / 3).as<float>());
            const Float3 spans{dot(axis, corners.x), dot(axis, corners.y), dot(axis, corners.z)};
            const float reach = sum(magnitudes(axis)) / 2;
            is_apart = largest(spans) < -reach || largest(spans * -1.0F) < -reach;
        }
        return !is_apart;
    }

    VX_HOST_DEVICE static void add_rim(const Triangle& edge, Point low, Sums& sums) {
        const Float3 from = local(edge.a, low);
        const Float3 way = local(edge.b, edge.a) / length(local(edge.b, edge.a));
        const Float3 moment = cross(from - 0.5F, way);
        const Float3 reach = magnitudes(way) / 2;
        if (largest(magnitudes(moment) - (Float3{0, 0, 0} + sum(reach) - reach)) > 0) return;
        // The distance from a line is that from a point on it, less its part along the line.
        const Float3 foot = cross(way, moment) + 0.5F;
        sums.qef.add_point(foot, rim_weight);
        sums.qef.add_plane(way, dot(way, foot), -rim_weight);
    }
};

}  // namespace voxelize
