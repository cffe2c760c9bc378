// Finds a sharp edge or corner from the signed distances around a cell, as the minimum of a
// quadratic error function (QEF). See Ju et al., "Dual Contouring of Hermite Data", 2002.
//
// A voxel's distance and gradient give a plane that touches the surface. Near an edge or a corner,
// every such plane passes through it.
#pragma once

#include "geometry/vector.hpp"

namespace voxelize {

/// The 6x6x6 distances around a cell, whose own corners are 0 and 1 on each axis. It holds the
/// last three layers along x that were read, and the signs of all.
struct DistanceBlock {
    float layers[3][36];
    u64 negative[6];
    float band;    ///< A value of this magnitude is only a sign.
    Float3 sides;  ///< Of a voxel. Like the values, they are in its longest one.

    /// `read_row(first, six)` gives the distances from a voxel up along z.
    template <class ReadRow>
    VX_HOST_DEVICE void read_layer(i32 x, ReadRow read_row) {
        u64 signs = 0;
        VX_NO_UNROLL
        for (i32 y = 0; y < 6; ++y) {
            float row[6];
            read_row(Point{x, y - 2, -2}, row);
            u32 own = 0;
            VX_UNROLL
            for (i32 z = 0; z < 6; ++z) {
                layers[(x + 3) % 3][6 * y + z] = row[z];
                own |= row[z] < 0 ? 1U << z : 0;
            }
            signs |= u64{own} << 6 * y;
        }
        negative[x + 2] = signs;
    }

    VX_HOST_DEVICE static i32 place(Point voxel) { return voxel.y * 6 + voxel.z + 14; }
    [[nodiscard]] VX_HOST_DEVICE float at(Point voxel) const {
        return layers[(voxel.x + 3) % 3][place(voxel)];
    }

    /// Whether no other cell that the surface passes through is clearly nearer to the point.
    [[nodiscard]] VX_HOST_DEVICE bool is_nearest_cell_to(Float3 point) const {
        const auto way = [&](Point cell) { return point - (cell.as<float>() + 0.5F) * sides; };
        const float own = length(way({0, 0, 0})) - 0.12F;
        if (own <= 0) return true;
        const auto cell_at = [&](Float3 at) {
            const Float3 cell{at.x / sides.x, at.y / sides.y, at.z / sides.z};
            return (lower(upper(cell, Float3{-2, -2, -2}), Float3{2, 2, 2}) + 2.0F).as<i32>() - 2;
        };
        bool is_nearest = true;
        for_each_point({cell_at(point - own), cell_at(point + own)}, [&](Point cell) {
            if (!is_nearest || dot(way(cell), way(cell)) >= own * own) return;
            constexpr u64 square = 0b11'000011;
            const u64 low = negative[cell.x + 2] >> place(cell) & square;
            const u64 high = negative[cell.x + 3] >> place(cell) & square;
            is_nearest = low == high && (low == 0 || low == square);
        });
        return is_nearest;
    }
};

/// The weighted sum of squared distances to some planes.
class Quadric {
public:
    /// The points x with dot(normal, x) == height.
    VX_HOST_DEVICE void add(Float3 normal, float height, float weight) {
        const Float3 weighted = normal * weight;
        diagonal_ = fused(weighted, normal, diagonal_);
        others_ =
            fused({weighted.y, weighted.z, weighted.x}, {normal.z, normal.x, normal.y}, others_);
        pull_ = fused(weighted, {height, height, height}, pull_);
        constant_ = fmaf(weight * height, height, constant_);
    }

    struct Fit {
        Float3 point;
        float error;  ///< The root of the mean squared distance.
        float rank;   ///< About 1 on a face, 2 on an edge and 3 at a corner.
    };

    /// The best point. Along a direction that the planes hardly fix, it stays at zero.
    [[nodiscard]] VX_HOST_DEVICE Fit fit() const {
        const float weight = sum(diagonal_);
        if (weight < 0.05F) return {{0, 0, 0}, HUGE_VALF, 0};
        const auto times = [&](Float3 v) {
            return (diagonal_ * v + Float3{others_.z * v.y + others_.y * v.z,
                                           others_.z * v.x + others_.x * v.z,
                                           others_.y * v.x + others_.x * v.y}) /
                   weight;
        };
        // Solving with a damping and squaring what it takes away cuts off small eigenvalues.
        constexpr float damping = 0.012F;
        const Float3 x = times({1, 0, 0}) + Float3{damping, 0, 0};
        const Float3 y = times({0, 1, 0}) + Float3{0, damping, 0};
        const Float3 z = times({0, 0, 1}) + Float3{0, 0, damping};
        const float scale = 1 / dot(x, cross(y, z));
        const Float3 rows[3] = {cross(y, z) * scale, cross(z, x) * scale, cross(x, y) * scale};
        const auto solve = [&](Float3 v) {
            return Float3{dot(rows[0], v), dot(rows[1], v), dot(rows[2], v)};
        };
        const Float3 pull = pull_ / weight;
        const Float3 once = solve(times(solve(pull)));
        const Float3 point = once * 3.0F - solve(times(once)) * 2.0F;
        const float squared = dot(point, times(point) - pull * 2.0F) + constant_ / weight;
        return {point, sqrtf(greatest(squared, 0.0F)),
                3 - damping * (rows[0].x + rows[1].y + rows[2].z)};
    }

private:
    VX_HOST_DEVICE static Float3 fused(Float3 a, Float3 b, Float3 c) {
        return {fmaf(a.x, b.x, c.x), fmaf(a.y, b.y, c.y), fmaf(a.z, b.z, c.z)};
    }

    Float3 diagonal_{}, others_{}, pull_{};
    float constant_ = 0;
};

struct TangentPlane {
    Float3 normal, foot;
    float trust;  ///< 0 where the voxel's neighbours are nearest to another part of the surface.
};

VX_HOST_DEVICE TangentPlane tangent_plane(const DistanceBlock& block, Point voxel) {
    const float own = block.at(voxel);
    const Float3 after{block.at(voxel + Point{1, 0, 0}), block.at(voxel + Point{0, 1, 0}),
                       block.at(voxel + Point{0, 0, 1})};
    const Float3 before{block.at(voxel - Point{1, 0, 0}), block.at(voxel - Point{0, 1, 0}),
                        block.at(voxel - Point{0, 0, 1})};
    if (largest(upper(magnitudes(after), magnitudes(before))) >= block.band) return {};
    // Squared distances to a face, an edge or a corner are quadratic, so their differences are
    // exact. Near the surface they are too small to tell a direction.
    Float3 gradient = after - before;
    if (magnitude(own) > 0.5F) gradient = gradient * (after + before) * (0.5F / own);
    gradient = gradient * Float3{0.5F / block.sides.x, 0.5F / block.sides.y, 0.5F / block.sides.z};
    const float squared = fused_dot(gradient, gradient);
    if (squared < 0.96F * 0.96F || squared > 1.04F * 1.04F) return {};
    const float inverse = inverse_root(squared);
    const float trust = 1 - magnitude(fmaf(squared, inverse, -1)) * 25;
    const Float3 normal = gradient * inverse;
    return {normal, voxel.as<float>() * block.sides - normal * own, trust * trust};
}

enum class Feature : u8 { none, edge, corner };

/// Moves `point`, which is on the smoothed surface in the cell, onto an edge or corner near it, and
/// tells which.
template <class ReadRow>
VX_HOST_DEVICE Feature move_to_sharp_point(DistanceBlock& block, ReadRow read_row, Float3& point) {
    Quadric wide;
    Quadric close;
    Float3 nearest{1, 1, 1};
    const auto add_plane = [&](Point voxel) {
        const TangentPlane plane = tangent_plane(block, voxel);
        if (plane.trust == 0) return;
        const Float3 offset = plane.foot - point;
        const float squared = fused_dot(offset, offset);
        const auto within = [&](float radius) {
            const float share = greatest(fmaf(squared, -1 / (radius * radius), 1), 0.0F);
            return share * share * plane.trust;
        };
        const float height = fused_dot(plane.normal, offset);
        wide.add(plane.normal, height, within(3));
        close.add(plane.normal, height, within(1.6F));
        if (plane.trust > 0.25F && squared < fused_dot(nearest, nearest)) nearest = offset;
    };
    VX_NO_UNROLL
    for (i32 x = -2; x <= 3; ++x) {
        block.read_layer(x, read_row);
        VX_NO_UNROLL
        for (i32 y = -1; y <= 2 && x >= 0; ++y) {
            VX_UNROLL
            for (i32 z = -1; z <= 2; ++z) add_plane({x - 1, y, z});
        }
    }
    // It stops a little short, so that vertices which find the same point stay apart.
    constexpr float share = 0.98F;
    const Quadric::Fit corner = wide.fit();
    if (corner.rank > 2.55F && corner.error < 0.06F &&
        block.is_nearest_cell_to(point + corner.point)) {
        point = point + corner.point * share;
        return Feature::corner;
    }
    const Quadric::Fit edge = close.fit();
    const float way = length(edge.point);
    const bool is_own = way <= (edge.rank > 2.4F ? 0.3F : 0.65F) ||
                        (way <= 1.2F && block.is_nearest_cell_to(point + edge.point));
    if (edge.error > 0.06F || !is_own) {
        if (edge.error <= 0.12F && length(nearest) < 0.75F) point = point + nearest * share;
        return Feature::none;
    }
    point = point + edge.point * share;
    return edge.rank > 1.6F ? Feature::edge : Feature::none;
}

}  // namespace voxelize
