#include "read/corner_tree.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>

namespace voxelize::reading {
namespace {

constexpr std::size_t leaf_size = 16;

struct Interval {
    double low = std::numeric_limits<double>::infinity();
    double high = -std::numeric_limits<double>::infinity();

    void include(double x) {
        low = std::min(low, x);
        high = std::max(high, x);
    }
    [[nodiscard]] double middle() const { return (low + high) / 2; }
    [[nodiscard]] double radius() const { return (high - low) / 2; }
};

}  // namespace

CornerTree::Real2 CornerTree::real(const Point& point) const {
    return {static_cast<double>(point.x - origin_.x), static_cast<double>(point.y - origin_.y)};
}

void CornerTree::build(std::span<const Point> outline) {
    const auto count = static_cast<std::uint32_t>(outline.size());
    origin_ = outline[0];
    work_ = 0;
    margin_ = 0;
    entries_.clear();
    for (std::uint32_t corner = 0; corner < count; ++corner) {
        const Real2 at = real(outline[corner]);
        entries_.push_back({at, corner, false});
        // Far more than all the rounding in a box's test.
        margin_ = std::max(margin_, (std::abs(at.x) + std::abs(at.y)) * 0x1p-45);
    }

    first_leaf_ = std::bit_ceil((count + leaf_size - 1) / leaf_size);
    nodes_.assign(2 * first_leaf_, Node{});
    nodes_[1].end = count;
    entry_of_.resize(count);
    leaf_of_.resize(count);
    for (std::size_t index = 1; index < nodes_.size(); ++index) {
        Node& node = nodes_[index];
        if (index > 1) fit(node);
        if (index < first_leaf_) {
            split(node);
            nodes_[2 * index].begin = node.begin;
            nodes_[2 * index].end = nodes_[2 * index + 1].begin = (node.begin + node.end) / 2;
            nodes_[2 * index + 1].end = node.end;
            continue;
        }
        for (std::uint32_t entry = node.begin; entry < node.end; ++entry) {
            entry_of_[entries_[entry].corner] = entry;
            leaf_of_[entries_[entry].corner] = static_cast<std::uint32_t>(index);
        }
    }
}

void CornerTree::split(const Node& node) {
    const auto first = entries_.begin() + node.begin;
    const auto last = entries_.begin() + node.end;
    Interval x;
    Interval y;
    for (auto entry = first; entry != last; ++entry) {
        x.include(entry->at.x);
        y.include(entry->at.y);
    }
    const auto axis = x.radius() > y.radius() ? &Real2::x : &Real2::y;
    std::nth_element(first, first + (last - first) / 2, last,
                     [axis](const Entry& a, const Entry& b) { return a.at.*axis < b.at.*axis; });
}

/// The box lies along the points' principal axis.
void CornerTree::fit(Node& node) const {
    const auto points = std::span(entries_).subspan(node.begin, node.end - node.begin);
    const auto count = static_cast<double>(points.size());
    Real2 total{};
    for (const Entry& entry : points) total = {total.x + entry.at.x, total.y + entry.at.y};
    const Real2 mean{total.x / count, total.y / count};
    double skew = 0;
    double stretch = 0;
    for (const Entry& entry : points) {
        const Real2 d{entry.at.x - mean.x, entry.at.y - mean.y};
        skew += 2 * d.x * d.y;
        stretch += d.x * d.x - d.y * d.y;
    }
    const double angle = std::atan2(skew, stretch) / 2;
    const Real2 along{std::cos(angle), std::sin(angle)};

    Interval u;
    Interval v;
    for (const Entry& entry : points) {
        u.include(entry.at.x * along.x + entry.at.y * along.y);
        v.include(entry.at.y * along.x - entry.at.x * along.y);
    }
    node.along = along;
    node.centre = {u.middle(), v.middle()};
    node.half_size = {u.radius() + margin_, v.radius() + margin_};
}

void CornerTree::mark(std::uint32_t corner, bool marked) {
    Entry& entry = entries_[entry_of_[corner]];
    if (entry.marked == marked) return;
    entry.marked = marked;
    for (std::size_t index = leaf_of_[corner]; index > 0; index /= 2) {
        nodes_[index].marked += marked ? 1 : -1;
    }
}

bool CornerTree::is_apart(const Node& node, const Triangle& triangle) {
    Triangle local;
    Interval u;
    Interval v;
    for (std::size_t i = 0; i < 3; ++i) {
        const Real2& p = triangle[i];
        local[i] = {p.x * node.along.x + p.y * node.along.y - node.centre.x,
                    p.y * node.along.x - p.x * node.along.y - node.centre.y};
        u.include(local[i].x);
        v.include(local[i].y);
    }
    const Real2& half = node.half_size;
    if (u.low > half.x || u.high < -half.x || v.low > half.y || v.high < -half.y) return true;

    for (std::size_t i = 0; i < 3; ++i) {
        const Real2& from = local[i];
        const Real2& to = local[(i + 1) % 3];
        const Real2 edge{to.x - from.x, to.y - from.y};
        const double reach = std::abs(edge.x) * half.y + std::abs(edge.y) * half.x;
        // Any direction that has the whole triangle on one side will do, so the rounding of
        // `edge` does no harm as long as all three corners are measured along it.
        Interval side;
        for (const Real2& p : local) side.include(edge.x * p.y - edge.y * p.x);
        if (side.low > reach) return true;
    }
    return false;
}

bool CornerTree::search(std::size_t index, const Triangle& triangle,
                        const std::function<bool(std::uint32_t)>& test) {
    const Node& node = nodes_[index];
    if (node.marked == 0) return false;
    ++work_;
    if (index > 1 && is_apart(node, triangle)) return false;
    if (index < first_leaf_) {
        return search(2 * index, triangle, test) || search(2 * index + 1, triangle, test);
    }
    work_ += node.marked;
    return std::any_of(entries_.begin() + node.begin, entries_.begin() + node.end,
                       [&](const Entry& entry) { return entry.marked && test(entry.corner); });
}

bool CornerTree::any_near(const std::array<Point, 3>& triangle,
                          const std::function<bool(std::uint32_t)>& test) {
    return search(1, {real(triangle[0]), real(triangle[1]), real(triangle[2])}, test);
}

}  // namespace voxelize::reading
