// Triangles cut into patches: what 8x8 columns of cells hold of one, along the axis it faces most.
#pragma once

#include "geometry/footprint.hpp"
#include "geometry/polygon.hpp"
#include "prepare/mesh_views.hpp"

namespace voxelize {

/// Added to a position, it makes cells count as voxels do. A face through centres is below them.
inline constexpr i32 cell_shift = half_voxel - 1;

struct Patch {
    Triangle triangle;
    i32 axis;
    Point first_cell;  ///< The corner of its columns, level with its lowest brick.
    Range cells;       ///< That it may reach. Empty if the patch misses the triangle.

    [[nodiscard]] VX_HOST_DEVICE Point origin() const {
        return first_cell * voxel_units - cell_shift;
    }

    /// A position from the origin, with the columns along z.
    [[nodiscard]] VX_HOST_DEVICE Real3 local(Point position) const {
        return with_last_axis(position.as<double>() - origin().as<double>(), axis);
    }

    [[nodiscard]] VX_HOST_DEVICE Point snapped(Real3 local) const {
        const Real3 whole{rint(local.x), rint(local.y), rint(local.z)};
        return origin() + from_last_axis(whole.as<i32>(), axis);
    }

    [[nodiscard]] VX_HOST_DEVICE Point cell_at(Real3 local) const {
        const Real3 whole{floor(local.x), floor(local.y), floor(local.z)};
        return first_cell + (from_last_axis(whole.as<i32>(), axis) >> 8);
    }

    /// In units: it holds every line along the axis up to the patch.
    [[nodiscard]] VX_HOST_DEVICE Range beam() const {
        const Range own = triangle.bounds() & Range{cells.low * voxel_units - cell_shift,
                                                    (cells.high + 1) * voxel_units - cell_shift};
        return with_all_in_front({own.low - 1, own.high + 1});
    }

    /// A box, with what touches it from behind along the axis, and all that is in front of it.
    /// Lines from that side cross the fewest faces.
    [[nodiscard]] VX_HOST_DEVICE Range with_all_in_front(const Range& box) const {
        const Point across = Point{1, 1, 1} - along(axis);
        const Point far = along(axis) * (max_coordinate + brick_units);
        const Point near = along(axis) * (touching_units + 2);
        return triangle.normal()[axis] > 0 ? Range{box.low - near, box.high * across + far}
                                           : Range{box.low * across - far, box.high + near};
    }

    [[nodiscard]] VX_HOST_DEVICE Polygon outline() const {
        return {local(triangle.a), local(triangle.b), local(triangle.c)};
    }
};

VX_HOST_DEVICE Range cells_of(const Triangle& triangle) {
    const Range box = triangle.bounds();
    return {(box.low + cell_shift) >> 8, (box.high + cell_shift) >> 8};
}

/// One triangle's patches within some cells. They start at its own lowest cell, so that a crop
/// cuts it as the whole grid does.
class PatchCutter {
public:
    VX_HOST_DEVICE PatchCutter(const Triangle& triangle, const Range& cells)
        : triangle_(triangle), own_(cells_of(triangle)) {
        phase_ = {own_.low.x & 7, own_.low.y & 7, own_.low.z & 7};
        const Range wanted = own_ & cells;
        bricks_ = wanted.empty() ? wanted
                                 : Range{(wanted.low - phase_) >> 3, (wanted.high - phase_) >> 3};
    }

    [[nodiscard]] VX_HOST_DEVICE u32 count() const {
        if (bricks_.empty()) return 0;
        return is_one_patch() ? 1 : footprint().stacks();
    }

    [[nodiscard]] VX_HOST_DEVICE Patch patch(u32 index) const {
        if (is_one_patch())
            return {triangle_, largest_axis(magnitudes(triangle_.normal())), own_.low, own_};
        const Footprint::Stack stack = footprint().stack(index);
        if (stack.bricks == 0) return {triangle_, 0, {0, 0, 0}, {{1, 1, 1}, {0, 0, 0}}};
        i32 height = 0;
        while (stack.bricks >> height > 1) ++height;
        const Range cells = voxels_of(Range{stack.first + stack.step * lowest_bit(stack.bricks),
                                            stack.first + stack.step * height});
        return {triangle_, largest_axis(stack.step), cells.low + phase_,
                Range{cells.low + phase_, cells.high + phase_} & own_};
    }

private:
    [[nodiscard]] VX_HOST_DEVICE bool is_one_patch() const { return largest(own_.size()) <= 8; }

    [[nodiscard]] VX_HOST_DEVICE Footprint footprint() const {
        const Point move = phase_ * -voxel_units + cell_shift;
        return {{triangle_.a + move, triangle_.b + move, triangle_.c + move},
                bricks_,
                {brick_units / 2, 0}};
    }

    Triangle triangle_;
    Range own_, bricks_{};
    Point phase_{};
};

/// Over triangles, and one more. Those that are far from the `doubted` cells get none, and nor do
/// copies.
struct CountPatches {
    SnappedMesh mesh;
    const std::int8_t* is_distinct;  ///< It may be null.
    Range cells, doubted;
    u32* counts;

    VX_HOST_DEVICE void operator()(u64 index) const {
        counts[index] = 0;
        if (index == mesh.own_count() || (is_distinct != nullptr && is_distinct[index] == 0))
            return;
        const Triangle triangle = mesh.triangle(index);
        if (!(cells_of(triangle) & doubted).empty())
            counts[index] = PatchCutter(triangle, cells).count();
    }
};

/// All the patches of a mesh, by number.
struct MeshPatches {
    SnappedMesh mesh;
    Range cells;
    const u64* offsets;  ///< Of each triangle.

    [[nodiscard]] VX_HOST_DEVICE u32 owner(u64 number) const {
        return static_cast<u32>(upper_bound(offsets, mesh.own_count(), number) - 1);
    }

    [[nodiscard]] VX_HOST_DEVICE Patch patch(u64 number, u32 owner) const {
        return PatchCutter(mesh.triangle(owner), cells)
            .patch(static_cast<u32>(number - offsets[owner]));
    }
};

}  // namespace voxelize
