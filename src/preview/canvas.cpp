#include "preview/canvas.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>

namespace voxelize::preview {
namespace {

constexpr double degree = std::numbers::pi / 180;
constexpr double azimuth = 32 * degree;
constexpr double elevation = 24 * degree;

double length_of(const Vec3& v) { return std::hypot(v[0], v[1], v[2]); }

std::uint64_t depth_bits(float depth) {
    return std::uint64_t{std::bit_cast<std::uint32_t>(depth)} << 32;
}

}  // namespace

Camera::Camera(const Vec3& voxel_size, const ViewAxes& axes) {
    const double sin_a = std::sin(azimuth);
    const double cos_a = std::cos(azimuth);
    const double sin_e = std::sin(elevation);
    const double cos_e = std::cos(elevation);
    steps_[0] = {cos_a, sin_a * sin_e, sin_a * cos_e};
    steps_[axes.up] = {0, -cos_e, sin_e};
    steps_[axes.depth] = {-sin_a, cos_a * sin_e, cos_a * cos_e};
    for (std::size_t axis = 0; axis < 3; ++axis) {
        const double side = std::max(1e-6, voxel_size[axis] / std::ranges::max(voxel_size));
        for (double& part : steps_[axis]) part *= axis == axes.depth ? side * axes.front : side;
    }
}

void Camera::frame(const Bounds& seen, std::int32_t side) {
    const double zoom =
        0.88 * side / std::max(seen.max[0] - seen.min[0], seen.max[1] - seen.min[1]);
    for (std::size_t i = 0; i < 3; ++i) {
        for (Vec3& step : steps_) step[i] *= zoom;
        // Depths stay positive, so that their bits sort as they do.
        offset_[i] =
            i < 2 ? (side - zoom * (seen.min[i] + seen.max[i])) / 2 : side - zoom * seen.min[i];
    }
}

Vec3 Camera::project(const Index3& point) const {
    Vec3 seen = offset_;
    for (std::size_t i = 0; i < 3; ++i) {
        seen[i] += point[0] * steps_[0][i] + point[1] * steps_[1][i] + point[2] * steps_[2][i];
    }
    return seen;
}

Bounds Camera::project(const Box& box) const {
    const Vec3 corner = project(box.begin);
    Bounds range{corner, corner};
    for (std::size_t axis = 0; axis < 3; ++axis) {
        for (std::size_t i = 0; i < 3; ++i) {
            const double reach = (box.end[axis] - box.begin[axis]) * steps_[axis][i];
            (reach < 0 ? range.min : range.max)[i] += reach;
        }
    }
    return range;
}

ViewVector Camera::face_normal(std::size_t axis) const {
    const Vec3& step = steps_[axis];
    const double scale = std::copysign(1 / length_of(step), step[2]);
    return {static_cast<float>(step[0] * scale), static_cast<float>(step[1] * scale),
            static_cast<float>(step[2] * scale)};
}

double Camera::voxel_side() const {
    return std::max({length_of(steps_[0]), length_of(steps_[1]), length_of(steps_[2])});
}

Canvas::Canvas(const Camera& camera, std::int32_t side)
    : camera_(camera), side_(side), samples_(static_cast<std::size_t>(side) * side) {
    const Vec3 zero = camera.project(Index3{});
    voxel_range_ = camera.project(Box{{}, {1, 1, 1}});
    for (std::size_t axis = 0; axis < 3; ++axis) {
        voxel_range_.min[axis] -= zero[axis];
        voxel_range_.max[axis] -= zero[axis];
        const Vec3& step = camera.step(axis);
        slabs_[axis] = {static_cast<float>(-step[0] / step[2]),
                        static_cast<float>(-step[1] / step[2]),
                        static_cast<float>(length_of(step) * length_of(step) / step[2])};
    }
}

Canvas::Footprint Canvas::footprint_of(const Bounds& range) const {
    const auto first = [&](std::size_t i) {
        return std::max(0, static_cast<int>(range.min[i]) + 1);
    };
    const auto end = [&](std::size_t i) {
        return std::min(side_, static_cast<int>(range.max[i]) + 1);
    };
    return {first(0), end(0), first(1), end(1),
            depth_bits(static_cast<float>(range.max[2] + 0.01))};
}

bool Canvas::hides(const Box& box) const {
    const Footprint area = footprint_of(camera_.project(box));
    for (int y = area.top; y < area.bottom; ++y) {
        for (int x = area.left; x < area.right; ++x) {
            if (samples_[y * side_ + x].load(std::memory_order_relaxed) <= area.nearest)
                return false;
        }
    }
    return true;
}

void Canvas::draw(const Box& box, const Color& color) {
    const Vec3 corner = camera_.project(box.begin);
    ViewVector thickness{};
    for (std::size_t axis = 0; axis < 3; ++axis) {
        thickness[axis] = (box.end[axis] - box.begin[axis]) * slabs_[axis].per_voxel;
    }
    draw(corner, camera_.project(box), thickness, color);
}

void Canvas::draw(const Index3& voxel, const Color& color) {
    const Vec3 corner = camera_.project(voxel);
    Bounds range = voxel_range_;
    for (std::size_t i = 0; i < 3; ++i) {
        range.min[i] += corner[i];
        range.max[i] += corner[i];
    }
    draw(corner, range, {slabs_[0].per_voxel, slabs_[1].per_voxel, slabs_[2].per_voxel}, color);
}

void Canvas::draw(const Vec3& corner, const Bounds& range, const ViewVector& thickness,
                  const Color& color) {
    constexpr float overlap = 1e-3F;  // Leaves no crack between neighbours.
    const Footprint area = footprint_of(range);
    const std::uint32_t paint = std::uint32_t{color[0]} << 24 | color[1] << 16 | color[2] << 8;
    for (int y = area.top; y < area.bottom; ++y) {
        for (int x = area.left; x < area.right; ++x) {
            auto& sample = samples_[y * side_ + x];
            std::uint64_t held = sample.load(std::memory_order_relaxed);
            if (held > area.nearest) continue;
            const auto dx = static_cast<float>(x - corner[0]);
            const auto dy = static_cast<float>(y - corner[1]);
            float entry = std::numeric_limits<float>::max();
            float exit = -entry;
            std::uint32_t face_axis = 0;
            for (std::uint32_t axis = 0; axis < 3; ++axis) {
                const Slab& slab = slabs_[axis];
                const float low = dx * slab.per_x + dy * slab.per_y;
                const float high = low + thickness[axis];
                face_axis = std::max(low, high) < entry ? axis : face_axis;
                entry = std::min(entry, std::max(low, high));
                exit = std::max(exit, std::min(low, high));
            }
            if (exit > entry + overlap) continue;
            const auto bits = depth_bits(static_cast<float>(corner[2]) + entry) | paint | face_axis;
            while (held < bits && !sample.compare_exchange_weak(held, bits)) {
            }
        }
    }
}

}  // namespace voxelize::preview
