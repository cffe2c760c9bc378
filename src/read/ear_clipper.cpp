#include "read/ear_clipper.hpp"

#include <algorithm>
#include <cmath>

namespace voxelize::reading {
namespace {

using Wide = __int128;

/// Positive if `c` is to the left of the line from `a` to `b`.
Wide turn(const Point& a, const Point& b, const Point& c) {
    return Wide{b.x - a.x} * (c.y - a.y) - Wide{b.y - a.y} * (c.x - a.x);
}

/// Positive if `a` and `b` lie the same way from `from`.
Wide agreement(const Point& from, const Point& a, const Point& b) {
    return Wide{a.x - from.x} * (b.x - from.x) + Wide{a.y - from.y} * (b.y - from.y);
}

bool on_same_ray(const Point& from, const Point& a, const Point& b) {
    return turn(from, a, b) == 0 && agreement(from, a, b) > 0;
}

/// Whether the outline, where it runs from `before` through `p` to `after`, enters the triangle
/// or touches the new edge from its last corner to its first.
bool spoils(const std::array<Point, 3>& ear, const Point& before, const Point& p,
            const Point& after) {
    std::array<bool, 3> on_edge{};
    for (std::size_t i = 0; i < 3; ++i) {
        const Wide side = turn(ear[i], ear[(i + 1) % 3], p);
        if (side < 0) return false;
        on_edge[i] = side == 0;
    }
    if (!on_edge[0] && !on_edge[1]) return true;
    const auto leads_inside = [&](const Point& to) {
        for (std::size_t i = 0; i < 3; ++i) {
            if (on_edge[i] && turn(ear[i], ear[(i + 1) % 3], to) <= 0) return false;
        }
        return true;
    };
    return leads_inside(before) || leads_inside(after);
}

}  // namespace

std::array<Point, 3> EarClipper::triangle_at(std::uint32_t corner) const {
    return {outline_[links_[corner].previous], outline_[corner], outline_[links_[corner].next]};
}

/// Short new edges keep the triangles compact and the searches local. A forced triangle is wrong
/// by its area, so there the least area goes first.
void EarClipper::offer(std::uint32_t corner, Rank rank) {
    if (rank == Rank::forced && !forcing_) return;
    const auto [a, b, c] = triangle_at(corner);
    const Wide size = rank == Rank::forced ? turn(a, b, c) : agreement(a, c, c);
    heap_.push_back({rank, std::abs(static_cast<float>(size)), corner, links_[corner].version});
    std::ranges::push_heap(heap_, std::greater());
}

void EarClipper::assess(std::uint32_t corner) {
    ++links_[corner].version;
    const auto [a, b, c] = triangle_at(corner);
    const Wide bend = turn(a, b, c);
    tree_.mark(corner, bend <= 0);
    const bool spike = bend == 0 && agreement(b, a, c) >= 0;
    offer(corner, spike ? Rank::spike : bend > 0 ? Rank::convex : Rank::forced);
}

void EarClipper::assess_all() {
    std::uint32_t corner = any_corner_;
    do {
        assess(corner);
        corner = links_[corner].next;
    } while (corner != any_corner_);
}

EarClipper::Rank EarClipper::test_ear(std::uint32_t corner) {
    struct {
        std::array<Point, 3> ear;
        Link link;
        bool doubtful;
    } test{triangle_at(corner), links_[corner], false};
    const bool spoilt = tree_.any_near(test.ear, [this, &test](std::uint32_t other) {
        const auto& [a, b, c] = test.ear;
        const Point& p = outline_[other];
        if (turn(a, b, p) < 0 || turn(b, c, p) < 0) return false;
        if (other == test.link.previous || other == test.link.next) return false;
        const auto [before, same, after] = triangle_at(other);
        test.doubtful |= p == b && on_same_ray(b, before, c) && on_same_ray(b, after, a);
        return spoils(test.ear, before, p, after);
    });
    return spoilt ? Rank::forced : test.doubtful ? Rank::doubtful : Rank::convex;
}

void EarClipper::remove(std::uint32_t corner) {
    const Link link = links_[corner];
    triangles_.insert(triangles_.end(), {link.previous, corner, link.next});
    ++links_[corner].version;
    tree_.mark(corner, false);
    links_[link.previous].next = link.next;
    links_[link.next].previous = link.previous;
    any_corner_ = link.next;
    assess(link.previous);
    assess(link.next);
}

std::span<const std::uint32_t> EarClipper::clip(std::span<const Point> outline) {
    const auto count = static_cast<std::uint32_t>(outline.size());
    outline_ = outline;
    links_.clear();
    for (std::uint32_t i = 0; i < count; ++i) {
        links_.push_back({(i + count - 1) % count, (i + 1) % count, 0});
    }
    heap_.clear();
    triangles_.clear();
    tree_.build(outline);
    most_work_ = count * static_cast<std::uint64_t>(1000 + 4 * std::sqrt(count));
    any_corner_ = 0;
    forcing_ = false;
    assess_all();

    // Clipping an ear changes only whether its neighbours are ears. Removing a spike can free
    // others too, so a few fresh looks come before anything is forced.
    int fresh_looks = 4;
    bool spike_removed = false;
    while (triangles_.size() / 3 + 3 < count) {
        if (heap_.empty()) {
            forcing_ = !spike_removed || --fresh_looks < 0;
            spike_removed = false;
            assess_all();
            continue;
        }
        std::ranges::pop_heap(heap_, std::greater());
        const Candidate best = heap_.back();
        heap_.pop_back();
        if (best.version != links_[best.corner].version) continue;
        const bool untested = best.rank == Rank::convex && !gave_up();
        if (const Rank rank = untested ? test_ear(best.corner) : best.rank; rank != best.rank) {
            offer(best.corner, rank);
        } else {
            spike_removed |= rank == Rank::spike;
            remove(best.corner);
        }
    }
    const Link& last = links_[any_corner_];
    triangles_.insert(triangles_.end(), {last.previous, any_corner_, last.next});
    return triangles_;
}

}  // namespace voxelize::reading
