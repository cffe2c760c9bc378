// Which bricks a large triangle may matter to, as pieces of work of about equal size.
//
// The tests here are in float with slack: they may name a brick too many, and never one too few.
#pragma once

#include "geometry/brick.hpp"

namespace voxelize {

/// A triangle matters to a brick if it comes within `radius` of the cube about the brick's centre
/// that extends `half_side` each way. Both are in units.
struct Reach {
    i32 half_side, radius;

    [[nodiscard]] VX_HOST_DEVICE Range bricks_near(const Range& box) const {
        const i32 both = half_side + radius;
        return {(box.low + (brick_units / 2 - 1 - both)) >> 11,
                (box.high + (both - brick_units / 2)) >> 11};
    }
};

/// A triangle cut into stacks of bricks along the axis that it faces most. The stacks form a
/// parallelogram along its longest edge, so a diagonal sliver costs its length and not its box.
/// Below, z is the stacks' axis, and x the one of the others along which the triangle is longer.
class Footprint {
public:
    /// Only the bricks of `wanted` are considered, which must not be empty.
    VX_HOST_DEVICE Footprint(const Triangle& triangle, const Range& wanted, Reach reach) {
        const Range box = triangle.bounds();
        const Vector<u32> sides = box.high.as<u32>() - box.low.as<u32>();
        const Float3 normal = triangle.normal().as<float>();
        const bool has_area = !(normal == Float3{0, 0, 0});
        axis_ = has_area ? largest_axis(magnitudes(normal)) : (largest_axis(sides) + 1) % 3;
        swapped_ = with_last_axis(sides, axis_).y > with_last_axis(sides, axis_).x;
        wanted_ = {to_local(wanted.low), to_local(wanted.high)};

        Point a = to_local(triangle.a);
        Point b = to_local(triangle.b);
        Point c = to_local(triangle.c);
        sort_by_x(a, c);
        sort_by_x(a, b);
        sort_by_x(c, b);
        start_ = a;
        end_ = (b.as<i64>() - a.as<i64>()).as<float>();
        middle_ = (c.as<i64>() - a.as<i64>()).as<float>();
        // Any plane through a segment serves as its own.
        const Float3 plane =
            has_area ? to_local(normal) : Float3{-end_.z, 0, greatest(end_.x, 1.0F)};
        tilt_ = plane / plane.z;

        half_side_ =
            static_cast<float>(reach.half_side + 1) + static_cast<float>(largest(sides)) * 0x1p-20F;
        radius_ = static_cast<float>(reach.radius);
        slope_ = end_.y / greatest(end_.x, 1.0F);
        const float bulge = middle_.y - slope_ * middle_.x;
        const float spread = reach_along(slope_, 1);
        row_start_ = least(bulge, 0.0F) - spread;
        const auto across = static_cast<i32>((magnitude(bulge) + 2 * spread + 2) / brick_units) + 1;
        across_ = static_cast<u32>(least(across, wanted_.size().y));
    }

    [[nodiscard]] VX_HOST_DEVICE u32 stacks() const {
        return static_cast<u32>(wanted_.size().x) * across_;
    }

    /// Bit i of `bricks` stands for the brick `first + i * step`.
    struct Stack {
        Point first, step;
        u32 bricks;
    };

    [[nodiscard]] VX_HOST_DEVICE Stack stack(u32 index) const {
        const i32 x = wanted_.low.x + static_cast<i32>(index / across_);
        Float3 centre{centre_of(x, start_.x), 0, 0};
        const i32 row =
            greatest(first_brick(slope_ * centre.x + row_start_, start_.y), wanted_.low.y);
        const i32 y = row + static_cast<i32>(index % across_);
        if (y > wanted_.high.y) return {};
        centre.y = centre_of(y, start_.y);
        if (is_apart<0, 1>(centre)) return {};

        const float height = -(tilt_.x * centre.x + tilt_.y * centre.y);
        const float spread = half_side_ * sum(magnitudes(tilt_)) + radius_ * length(tilt_);
        const i32 low = greatest(first_brick(height - spread, start_.z), wanted_.low.z);
        const i32 high = least(first_brick(height + spread + 2, start_.z) - 1, wanted_.high.z);
        u32 bricks = 0;
        for (i32 z = low; z <= high; ++z) {
            centre.z = centre_of(z, start_.z);
            if (!is_apart<0, 2>(centre) && !is_apart<1, 2>(centre)) bricks |= 1U << (z - low);
        }
        return {from_local({x, y, low}), from_local({0, 0, 1}), bricks};
    }

private:
    template <class T>
    [[nodiscard]] VX_HOST_DEVICE Vector<T> to_local(Vector<T> v) const {
        v = with_last_axis(v, axis_);
        return swapped_ ? Vector<T>{v.y, v.x, v.z} : v;
    }

    [[nodiscard]] VX_HOST_DEVICE Point from_local(Point v) const {
        return from_last_axis(swapped_ ? Point{v.y, v.x, v.z} : v, axis_);
    }

    VX_HOST_DEVICE static void sort_by_x(Point& first, Point& second) {
        if (first.x <= second.x) return;
        const Point held = first;
        first = second;
        second = held;
    }

    VX_HOST_DEVICE static float centre_of(i32 brick, i32 origin) {
        const i32 centre = brick * brick_units + brick_units / 2;
        return static_cast<float>(centre - origin);
    }

    /// The first brick whose centre is at least `offset` from `origin`.
    VX_HOST_DEVICE static i32 first_brick(float offset, i32 origin) {
        return static_cast<i32>((static_cast<i64>(offset) + origin + (brick_units / 2 - 1)) >> 11);
    }

    /// How far a brick's reach extends along the axis (p, q), times that axis's length.
    [[nodiscard]] VX_HOST_DEVICE float reach_along(float p, float q) const {
        p = magnitude(p);
        q = magnitude(q);
        const float at_least_length = greatest(p, q) + 0.42F * least(p, q);
        return half_side_ * (p + q) + radius_ * at_least_length;
    }

    /// Whether an edge separates the triangle from the brick, seen on the axes P and Q.
    template <i32 P, i32 Q>
    [[nodiscard]] VX_HOST_DEVICE bool is_apart(Float3 centre) const {
        const auto separates = [&](Float3 from, Float3 to, Float3 other) {
            const Float3 edge = to - from;
            const auto across = [&](Float3 point) {
                return edge[P] * (point[Q] - from[Q]) - edge[Q] * (point[P] - from[P]);
            };
            const float half_width = across(other) / 2;
            return magnitude(across(centre) - half_width) >
                   magnitude(half_width) + reach_along(edge[P], edge[Q]);
        };
        const Float3 start{0, 0, 0};
        return separates(start, end_, middle_) || separates(end_, middle_, start) ||
               separates(start, middle_, end_);
    }

    i32 axis_;
    bool swapped_;
    Range wanted_;
    Point start_;          ///< The corner with the lowest x.
    Float3 end_, middle_;  ///< The one with the highest and the third, from `start_`.
    Float3 tilt_;          ///< The normal, scaled to a z of 1.
    float half_side_, radius_;
    float slope_, row_start_;  ///< The parallelogram's lower side.
    u32 across_;
};

}  // namespace voxelize
