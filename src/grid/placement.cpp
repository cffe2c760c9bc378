// The table in docs/geometry.md, row by row.
#include "grid/placement.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <tuple>
#include <voxelize/error.hpp>

namespace voxelize {
namespace {

double snap(double voxels) { return std::rint(256 * voxels) / 256; }

double cells(double voxels) { return std::max(1.0, std::ceil(snap(voxels))); }

template <class Failure>
std::int32_t checked_dim(double voxels, std::size_t axis, double voxel_size) {
    if (voxels <= max_voxels_per_axis) return static_cast<std::int32_t>(voxels);
    throw Failure(fmt::format(
        "the grid would have {:.0f} voxels along {}, and the limit is 65,536; use a voxel size "
        "above {:.3g}",
        voxels, "xyz"[axis], voxel_size * voxels / max_voxels_per_axis * 1.01));
}

/// On an axis where a voxel's longest side is `stretch` layers: the low side's, and the high
/// side's.
std::pair<std::int32_t, std::int32_t> padding_along(const Options& options, std::size_t axis,
                                                    double stretch) {
    const auto layers = [&](double voxels) {
        return static_cast<std::int32_t>(std::clamp(std::ceil(voxels * stretch), 0.0, 1e6));
    };
    const double band = options.band == full_band ? 3 : options.band;
    const Padding empty = options.pad.value_or(is_distance(options.mode) ? layers(band) : 0);
    const auto with_offset = [&](std::int32_t own) {
        if (own < 0 || own > max_voxels_per_axis) return own;
        return own + (options.offset.in_voxels ? layers(options.offset.value) : 0);
    };
    return {with_offset(empty.low[axis]), with_offset(empty.high[axis])};
}

/// With room for an offset in the mesh's units. One in voxels is left to the padding.
Bounds grown(Bounds mesh, const Length& offset) {
    if (offset.in_voxels || offset.value <= 0) return mesh;
    for (double& low : mesh.min) low -= offset.value;
    for (double& high : mesh.max) high += offset.value;
    return mesh;
}

Placement fit_resolution(const Bounds& mesh, const Options& options) {
    const Index3 wanted = resolution_of(options).voxels;
    const Padding pad = padding_of(options);
    const auto both = [&](std::size_t axis) { return pad.low[axis] + pad.high[axis]; };
    double h = 0;
    for (std::size_t axis = 0; axis < 3; ++axis) {
        h = std::max(h, (mesh.max[axis] - mesh.min[axis]) / (wanted[axis] - both(axis)));
    }
    if (!std::isnormal(h)) {
        throw InputError(std::isfinite(h) ? "the mesh has no extent to fit a grid to; give "
                                            "`voxel_size` or `bounds`"
                                          : "the mesh is too large to measure; scale it down");
    }
    Placement grid{.voxel_size = {h, h, h}};
    for (std::size_t axis = 0; axis < 3; ++axis) {
        const double extent = snap((mesh.max[axis] - mesh.min[axis]) / h);
        const double nearest = std::max(1.0, std::floor(extent + 0.5));
        const double layers =
            std::min<double>(nearest >= extent ? nearest : nearest + 2, wanted[axis] - both(axis));
        const double below =
            pad.low[axis] +
            (is_tight(options) ? 0 : std::floor((wanted[axis] - both(axis) - layers) / 2));
        const double centre = mesh.min[axis] / 2 + mesh.max[axis] / 2;
        grid.origin[axis] = centre - h * (layers / 2 + below);
        grid.dims[axis] =
            is_tight(options) ? static_cast<std::int32_t>(layers) + both(axis) : wanted[axis];
    }
    return grid;
}

Placement fit_voxel_size(const Bounds& mesh, const Vec3& sides, const Options& options) {
    Placement grid{.voxel_size = sides};
    for (std::size_t axis = 0; axis < 3; ++axis) {
        const double h = sides[axis];
        const auto padding =
            padding_along(options, axis, is_cubic(sides) ? 1 : longest_side(sides) / h);
        const std::int32_t pad = padding.first;
        double low = std::floor(snap(mesh.min[axis] / h));
        double high = std::max(low + 1, std::ceil(snap(mesh.max[axis] / h)));
        // Vertices snap from the origin, where a tie may round the other way.
        const auto snapped = [&](double position) {
            return snap((position - h * (low - pad)) / h) + (low - pad);
        };
        if (snapped(mesh.min[axis]) < low - pad) --low;
        if (snapped(mesh.max[axis]) > high + padding.second) ++high;
        grid.origin[axis] = h * (low - pad);
        grid.dims[axis] =
            checked_dim<LimitError>(std::max(1.0, high - low) + pad + padding.second, axis, h);
    }
    return grid;
}

}  // namespace

Padding padding_of(const Options& options) {
    Padding pad(0);
    for (std::size_t axis = 0; axis < 3; ++axis)
        std::tie(pad.low[axis], pad.high[axis]) = padding_along(options, axis, 1);
    return pad;
}

bool needs_filters(const Options& options) {
    const Mode mode = options.mode;
    return options.close.value != 0 || options.open.value != 0 || options.smooth.value != 0 ||
           options.fill_voids || options.keep != 0 ||
           (is_offset(options) && (mode == Mode::fraction || mode == Mode::enclosed)) ||
           (options.offset.value > 0 && options.inside == Inside::hidden);
}

Mode settled_mode(const Options& options) {
    const bool reshapes = needs_filters(options) || is_offset(options) || options.invert;
    if (options.mode.is_given) return options.mode;
    // Only that has all four voxels around each crossed edge.
    return reshapes ? Mode::solid : options.channels.dual ? Mode::conservative : options.mode.value;
}

bool is_cubic(const Vec3& sides) {
    return std::ranges::max(sides) <= std::ranges::min(sides) * (1 + 1e-9);
}

double length_in_voxels(std::string_view name, Length length, double unit) {
    const double voxels = length.in_voxels ? length.value : length.value / unit;
    if (std::abs(voxels) <= max_voxels_per_axis) return voxels;
    throw LimitError(fmt::format(
        "`{}` is {:.3g} voxels, and the limit is 65,536; check the input's units", name, voxels));
}

double longest_side(const Vec3& sides) {
    return is_cubic(sides) ? sides[0] : std::ranges::max(sides);
}

Resolution resolution_of(const Options& options) {
    return options.resolution.value_or(default_resolution);
}

Placement place_in_bounds(const Bounds& bounds, const Options& options) {
    const Resolution wanted = resolution_of(options);
    Vec3 sides{};
    for (std::size_t axis = 0; axis < 3; ++axis) sides[axis] = bounds.max[axis] - bounds.min[axis];
    Placement grid{.origin = bounds.min};
    for (std::size_t axis = 0; axis < 3; ++axis) {
        const double side = wanted.per_axis ? sides[axis] : std::ranges::max(sides);
        const double h =
            options.voxel_size ? options.voxel_size->sides[axis] : side / wanted.voxels[axis];
        grid.voxel_size[axis] = h;
        grid.dims[axis] = checked_dim<OptionError>(cells(sides[axis] / h), axis, h);
    }
    return grid;
}

Transform voxels_to_world(const Placement& grid) {
    return Transform{grid.directions, grid.origin} * scaling(grid.voxel_size);
}

Transform centres_to_world(const Placement& grid) {
    const Transform corners = voxels_to_world(grid);
    return {corners.axes, corners.point({0.5, 0.5, 0.5})};
}

Placement placement_of_centres(const Transform& centres, const std::array<std::int64_t, 3>& dims,
                               std::optional<PatientSpace> space) {
    if (centres.is_singular()) {
        throw InputError("the image's matrix is singular or not finite, so it places no voxels");
    }
    Placement grid{.origin = centres.point({-0.5, -0.5, -0.5}), .space = space};
    for (std::size_t axis = 0; axis < 3; ++axis) {
        if (dims[axis] < 1 || dims[axis] > max_voxels_per_axis) {
            throw InputError(fmt::format(
                "the image has {} voxels along an axis, and a grid has 1 to 65,536", dims[axis]));
        }
        grid.dims[axis] = static_cast<std::int32_t>(dims[axis]);
        grid.voxel_size[axis] = norm(centres.axes[axis]);
        for (std::size_t i = 0; i < 3; ++i) {
            grid.directions[axis][i] = centres.axes[axis][i] / grid.voxel_size[axis] + 0.0;
        }
    }
    return grid;
}

bool has_right_angles(const Placement& grid) {
    const auto& [x, y, z] = grid.directions;
    return std::max({std::abs(dot(x, y)), std::abs(dot(y, z)), std::abs(dot(z, x))}) < 1e-4;
}

Placement place_grid(const Bounds& mesh, const Options& options) {
    check_options(options);
    if (options.placement) return *options.placement;
    if (options.bounds) return place_in_bounds(*options.bounds, options);
    if (options.voxel_size) {
        return fit_voxel_size(grown(mesh, options.offset), options.voxel_size->sides, options);
    }
    return fit_resolution(grown(mesh, options.offset), options);
}

}  // namespace voxelize
