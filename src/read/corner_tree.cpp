#include "read/corner_tree.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>

namespace voxelize::reading {
namespace {

constexpr std::size_t leaf_size = 32;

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

/// Rounding can only make the triangle larger than it is.
struct CornerTree::Query {
    std::array<Real2, 3> corners;
    std::array<Real2, 3> inward;  ///< The edges' normals.
    std::array<double, 3> least;  ///< The lowest that a point inside measures along each.
    Interval x;
    Interval y;
    const std::function<bool(std::uint32_t)>& test;

    [[nodiscard]] double along(std::size_t edge, const Real2& p) const {
        return inward[edge].x * p.x + inward[edge].y * p.y;
    }

    [[nodiscard]] bool holds(const Real2& p) const {
        const auto depth = [&](std::size_t edge) { return along(edge, p) - least[edge]; };
        return std::min({depth(0), depth(1), depth(2)}) >= 0;
    }

    [[nodiscard]] bool meets(const Node& node) const {
        if (x.low > node.high.x || x.high < node.low.x || y.low > node.high.y ||
            y.high < node.low.y) {
            return false;
        }
        const auto depth = [&](std::size_t edge) {
            return along(edge, node.centre) + std::abs(along(edge, node.half_sides[0])) +
                   std::abs(along(edge, node.half_sides[1])) - least[edge];
        };
        return std::min({depth(0), depth(1), depth(2)}) >= 0;
    }
};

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
        entries_.push_back({at, corner});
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
        fit(node);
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
    const bool wide = node.high.x - node.low.x > node.high.y - node.low.y;
    const auto axis = wide ? &Real2::x : &Real2::y;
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

    Interval x;
    Interval y;
    Interval u;
    Interval v;
    for (const Entry& entry : points) {
        x.include(entry.at.x);
        y.include(entry.at.y);
        u.include(entry.at.x * along.x + entry.at.y * along.y);
        v.include(entry.at.y * along.x - entry.at.x * along.y);
    }
    node.low = {x.low, y.low};
    node.high = {x.high, y.high};
    node.centre = {u.middle() * along.x - v.middle() * along.y,
                   u.middle() * along.y + v.middle() * along.x};
    node.half_sides = {{{u.radius() * along.x, u.radius() * along.y},
                        {-v.radius() * along.y, v.radius() * along.x}}};
}

void CornerTree::mark(std::uint32_t corner, bool marked) {
    const Node& leaf = nodes_[leaf_of_[corner]];
    const std::uint32_t first_unmarked = leaf.begin + leaf.marked;
    const std::uint32_t from = entry_of_[corner];
    if ((from < first_unmarked) == marked) return;
    const std::uint32_t to = marked ? first_unmarked : first_unmarked - 1;
    std::swap(entries_[from], entries_[to]);
    entry_of_[entries_[from].corner] = from;
    entry_of_[corner] = to;
    for (std::size_t index = leaf_of_[corner]; index > 0; index /= 2) {
        nodes_[index].marked += marked ? 1 : -1;
    }
}

bool CornerTree::search(std::size_t index, const Query& query) {
    constexpr std::uint64_t box_effort = 3;
    constexpr std::uint64_t test_effort = 12;
    const Node& node = nodes_[index];
    if (node.marked == 0) return false;
    work_ += box_effort;
    if (!query.meets(node)) return false;
    if (index < first_leaf_) {
        const bool pile = node.low == node.high && std::ranges::count(query.corners, node.low) > 0;
        if (pile && nodes_[2 * index].marked > 0) return search(2 * index, query);
        return search(2 * index, query) || search(2 * index + 1, query);
    }

    work_ += node.marked;
    return std::ranges::any_of(std::span(entries_).subspan(node.begin, node.marked),
                               [&](const Entry& entry) {
                                   if (!query.holds(entry.at)) return false;
                                   work_ += test_effort;
                                   return query.test(entry.corner);
                               });
}

bool CornerTree::any_near(const std::array<Point, 3>& triangle,
                          const std::function<bool(std::uint32_t)>& test) {
    Query query{{}, {}, {}, {}, {}, test};
    for (std::size_t i = 0; i < 3; ++i) {
        const Point& from = triangle[i];
        const Point& to = triangle[(i + 1) % 3];
        const Real2 corner = query.corners[i] = real(from);
        const Real2 inward = query.inward[i] = {static_cast<double>(from.y - to.y),
                                                static_cast<double>(to.x - from.x)};
        query.least[i] =
            query.along(i, corner) - (std::abs(inward.x) + std::abs(inward.y)) * margin_;
        query.x.include(corner.x);
        query.y.include(corner.y);
    }
    return search(1, query);
}

}  // namespace voxelize::reading
