// The winding number of the caps that close an open mesh.
//
// The mesh and its caps together are closed, so their winding number is an exact integer. The
// mesh's own is that less the caps', and only the nearest whole number to the caps' matters.
// Far caps are summed by a series (Barill et al. 2018) that carries a bound on its error.
#pragma once

#include "geometry/solid_angle.hpp"
#include "geometry/tree.hpp"

namespace voxelize {

/// A perfect binary tree with no pointers: the root is node 1, node i has children 2i and 2i + 1,
/// and the leaves share the triangles evenly, in order.
struct TreeShape {
    u32 triangles = 0;
    u32 depth = 0;

    [[nodiscard]] VX_HOST_DEVICE u32 leaves() const { return 1U << depth; }
    [[nodiscard]] VX_HOST_DEVICE bool is_leaf(u32 node) const { return node >= leaves(); }

    /// Where a leaf's triangles start, which is where those of the leaf before it end.
    [[nodiscard]] VX_HOST_DEVICE u32 start_of(u32 leaf) const {
        return static_cast<u32>(u64{leaf - leaves()} * triangles >> depth);
    }

    /// The next node in depth-first order that is not below this one. After the last it is 1.
    VX_HOST_DEVICE static u32 after(u32 node) { return (node + 1) >> lowest_bit(node + 1); }
};

struct NumberedTriangle {
    Triangle triangle;
    u32 number;
};

/// What a group of caps looks like from afar. Lengths are in voxels.
struct CapGroup {
    Point centre;
    float radius;
    Float3 area_vector;
    Float3 diagonal,
        off_diagonal;  ///< The integral of offset x normal: xx, yy, zz; yz+zy, zx+xz, xy+yx.
    float area;
    float second_moment;
    float rim_length;  ///< Of the mesh's open edges among them.
};

/// A cap's `number` holds one bit for each of its edges ab, bc and ca that is open in the mesh.
struct CapTree {
    TreeShape shape{};
    const CapGroup* groups = nullptr;
    const NumberedTriangle* caps = nullptr;

    /// What `rounded_within` gives where the answer may vary.
    static constexpr i32 unsettled = INT32_MIN;

    [[nodiscard]] VX_HOST_DEVICE bool empty() const { return shape.triangles == 0; }

    /// The nearest whole number to the winding number, unless that is within `tolerance` of a half.
    [[nodiscard]] VX_HOST_DEVICE i32 rounded_at(Point point) const {
        for (i32 ratio = 2;; ratio *= 2) {
            const Estimate found = estimate<false>(point, 0, static_cast<float>(ratio));
            if (found.error < greatest(found.margin(), tolerance) || ratio > 1024)
                return found.rounded();
        }
    }

    /// What `rounded_at` gives all over the cube that extends `half_side` units from `centre`.
    [[nodiscard]] VX_HOST_DEVICE i32 rounded_within(Point centre, i32 half_side) const {
        const float radius = static_cast<float>(half_side) * (1.7321F / voxel_units);
        for (i32 ratio = 2; ratio <= 8; ratio *= 2) {
            const Estimate found = estimate<true>(centre, radius, static_cast<float>(ratio));
            const float needed = found.variation(radius) + tolerance;
            if (found.margin() > needed + found.error) return found.rounded();
            if (found.margin() + found.error < needed || needed > 0.5F) break;
        }
        return unsettled;
    }

private:
    static constexpr float tolerance = 0.005F;
    static constexpr float per_sphere = static_cast<float>(1 / (4 * pi));

    struct Estimate {
        double value = 0;
        float error = 0;
        // Two bounds on the gradient, in steradians a voxel: that of the caps as dipoles, and that
        // of their rim as a current (Biot and Savart). The first suits soups, the second holes.
        float by_area = 0, by_rim = 0;

        [[nodiscard]] VX_HOST_DEVICE i32 rounded() const { return static_cast<i32>(rint(value)); }
        [[nodiscard]] VX_HOST_DEVICE float margin() const {
            return static_cast<float>(0.5 - magnitude(value - rint(value)));
        }
        [[nodiscard]] VX_HOST_DEVICE float variation(float radius) const {
            return least(by_area, by_rim) * radius * per_sphere;
        }
    };

    /// A group counts as far from `ratio` times its radius on.
    template <bool OverBall>
    [[nodiscard]] VX_HOST_DEVICE Estimate estimate(Point point, float radius, float ratio) const {
        Estimate total;
        u32 node = 1;
        do {
            const CapGroup& group = groups[node];
            const Float3 offset = (group.centre - point).as<float>() * (1.0F / voxel_units);
            const float squared = dot(offset, offset);
            const float far = ratio * group.radius + radius;
            if (squared > far * far) {
                add_group<OverBall>(group, offset, sqrtf(squared), radius, total);
            } else if (shape.is_leaf(node)) {
                for (u32 i = shape.start_of(node); i < shape.start_of(node + 1); ++i) {
                    total.value += winding_of(caps[i].triangle, point);
                    if constexpr (OverBall) add_gradient(caps[i], point, radius, total);
                }
            } else {
                node *= 2;
                continue;
            }
            if (OverBall && total.variation(radius) > 0.5F) break;
            node = TreeShape::after(node);
        } while (node != 1);
        return total;
    }

    template <bool OverBall>
    VX_HOST_DEVICE static void add_group(const CapGroup& group, Float3 offset, float distance,
                                         float radius, Estimate& total) {
        const float inverse = 1 / distance;
        const Float3 to = offset * inverse;
        const float quadratic =
            dot(group.diagonal, to * to) +
            dot(group.off_diagonal, Float3{to.y * to.z, to.z * to.x, to.x * to.y});
        const float series =
            dot(group.area_vector, to) + (sum(group.diagonal) - 3 * quadratic) * inverse;
        total.value += series * inverse * inverse * per_sphere;
        const float squared_gap = (distance - group.radius) * (distance - group.radius);
        total.error += 3 * per_sphere * group.second_moment / (squared_gap * squared_gap);
        if constexpr (OverBall) {
            const float near = 1 / (distance - group.radius - radius);
            total.by_area += 2 * group.area * near * near * near;
            total.by_rim += group.rim_length * near * near;
        }
    }

    VX_HOST_DEVICE static void add_gradient(const NumberedTriangle& cap, Point point, float radius,
                                            Estimate& total) {
        const auto local = [&](Point p) { return (p - point).as<double>() * (1.0 / voxel_units); };
        const Real3 a = local(cap.triangle.a);
        const Real3 b = local(cap.triangle.b);
        const Real3 c = local(cap.triangle.c);
        const Real3 normal = cap.triangle.normal().as<double>() * (1.0 / voxel_units / voxel_units);
        const double gap = sqrt(nearest_on_triangle(a, b, c, normal).squared_distance) - radius;
        if (gap <= 0) {
            total.by_area = total.by_rim = HUGE_VALF;
            return;
        }
        // Each term is at most that of a whole plane, or of a whole line.
        total.by_area += static_cast<float>(least(length(normal) / (gap * gap), 4 * pi) / gap);
        const auto add_rim = [&](u32 bit, Real3 from, Real3 to) {
            if ((cap.number & bit) == 0) return;
            const double rim_gap = sqrt(nearest_on_segment(from, to).squared_distance) - radius;
            total.by_rim += static_cast<float>(least(length(to - from) / rim_gap, pi) / rim_gap);
        };
        add_rim(1, a, b);
        add_rim(2, b, c);
        add_rim(4, c, a);
    }
};

}  // namespace voxelize
