#include "mesh/cut/box_tree.hpp"

#include <algorithm>
#include <numeric>

namespace voxelize::cutting {
namespace {

void enclose(Bounds& box, const Bounds& other) {
    for (std::size_t axis = 0; axis < 3; ++axis) {
        box.min[axis] = std::min(box.min[axis], other.min[axis]);
        box.max[axis] = std::max(box.max[axis], other.max[axis]);
    }
}

}  // namespace

Bounds box_around(std::span<const Vec3> points, double margin) {
    Bounds box{points[0], points[0]};
    for (const Vec3& point : points) enclose(box, {point, point});
    return {difference(box.min, {margin, margin, margin}), sum(box.max, {margin, margin, margin})};
}

bool overlap(const Bounds& a, const Bounds& b) {
    for (std::size_t axis = 0; axis < 3; ++axis) {
        if (a.min[axis] > b.max[axis] || b.min[axis] > a.max[axis]) return false;
    }
    return true;
}

bool meets_ray(const Bounds& box, const Vec3& from, const Vec3& along, double reach) {
    double enters = 0;
    for (std::size_t axis = 0; axis < 3; ++axis) {
        const double low = box.min[axis] - from[axis];
        const double high = box.max[axis] - from[axis];
        if (along[axis] == 0) {
            if (low > 0 || high < 0) return false;
            continue;
        }
        enters = std::max(enters, (along[axis] > 0 ? low : high) / along[axis]);
        reach = std::min(reach, (along[axis] > 0 ? high : low) / along[axis]);
    }
    return enters <= reach;
}

BoxTree::BoxTree(std::span<const Bounds> boxes) {
    std::vector<std::uint32_t> items(boxes.size());
    std::iota(items.begin(), items.end(), 0U);
    nodes_.reserve(2 * boxes.size());
    if (!items.empty()) add(boxes, items);
}

void BoxTree::add(std::span<const Bounds> boxes, std::span<std::uint32_t> items) {
    const auto middle = [&](std::uint32_t item) { return sum(boxes[item].min, boxes[item].max); };
    Bounds all = boxes[items[0]];
    Bounds middles{middle(items[0]), middle(items[0])};
    for (const std::uint32_t item : items) {
        enclose(all, boxes[item]);
        enclose(middles, {middle(item), middle(item)});
    }
    nodes_.push_back({all, static_cast<std::uint32_t>(items.size()), items[0]});
    if (items.size() == 1) return;
    const Vec3 sides = difference(middles.max, middles.min);
    const auto axis = static_cast<std::size_t>(std::ranges::max_element(sides) - sides.begin());
    const std::size_t half = items.size() / 2;
    std::ranges::nth_element(
        items, items.begin() + static_cast<std::ptrdiff_t>(half), {},
        [&](std::uint32_t item) { return boxes[item].min[axis] + boxes[item].max[axis]; });
    add(boxes, items.first(half));
    add(boxes, items.subspan(half));
}

}  // namespace voxelize::cutting
