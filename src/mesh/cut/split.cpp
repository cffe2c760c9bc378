#include "mesh/cut/split.hpp"

#include <algorithm>

namespace voxelize::cutting {
namespace {

using Segment = std::array<Vec3, 2>;

Vec3 unit(const Vec3& v) {
    const double length = std::sqrt(dot(v, v));
    return length > 0 ? scaled(v, 1 / length) : Vec3{};
}

struct Plane {
    Vec3 point;
    Vec3 normal;
    double tolerance;

    [[nodiscard]] double height_of(const Vec3& p) const {
        const double height = dot(difference(p, point), normal);
        return std::abs(height) <= tolerance ? 0 : height;
    }

    [[nodiscard]] bool holds(const Points& points) const {
        return std::ranges::all_of(points, [&](const Vec3& p) { return height_of(p) == 0; });
    }
};

/// The heights of `a` and `b` differ in sign.
Vec3 crossing(const Vec3& a, double of_a, const Vec3& b, double of_b) {
    return sum(a, scaled(difference(b, a), of_a / (of_a - of_b)));
}

/// Calls `visit` with each corner and each crossing in turn, and its height.
template <class Visit>
void walk_outline(std::span<const Vec3> outline, const Plane& plane, Visit visit) {
    for (std::size_t i = 0; i < outline.size(); ++i) {
        const Vec3& a = outline[i];
        const Vec3& b = outline[(i + 1) % outline.size()];
        const double of_a = plane.height_of(a);
        const double of_b = plane.height_of(b);
        visit(a, of_a);
        if (of_a * of_b < 0) visit(crossing(a, of_a, b, of_b), 0.0);
    }
}

/// What lies strictly on the side with this sign, if anything does.
std::optional<Segment> part_on(Segment ends, const Plane& plane, double sign) {
    const double of_a = sign * plane.height_of(ends[0]);
    const double of_b = sign * plane.height_of(ends[1]);
    if (of_a <= 0 && of_b <= 0) return std::nullopt;
    if (of_a * of_b < 0) ends[of_a < 0 ? 0 : 1] = crossing(ends[0], of_a, ends[1], of_b);
    return ends;
}

}  // namespace

Vec3 unit_normal(const Points& triangle) {
    return unit(cross(difference(triangle[1], triangle[0]), difference(triangle[2], triangle[0])));
}

Vec3 centre_of(std::span<const Vec3> points) {
    Vec3 total{};
    for (const Vec3& point : points) total = sum(total, point);
    return scaled(total, 1 / static_cast<double>(points.size()));
}

Splitter::Splitter(const Points& triangle, double tolerance)
    : triangle_(triangle), normal_(unit_normal(triangle)), tolerance_(tolerance) {}

void Splitter::add(const Points& other) {
    const Plane own{triangle_[0], normal_, tolerance_};
    const Plane theirs{other[0], unit_normal(other), tolerance_};
    if (normal_ == Vec3{} || theirs.normal == Vec3{}) return;
    if (own.holds(other) || theirs.holds(triangle_)) {
        is_covered_ = true;
        return;
    }
    std::optional<Segment> ends = Segment{};
    std::size_t found = 0;
    walk_outline(other, own, [&](const Vec3& point, double height) {
        if (height == 0 && found < 2) (*ends)[found++] = point;
    });
    if (found < 2) return;
    for (std::size_t i = 0; i < 3 && ends; ++i) {
        const Vec3 inward = unit(cross(normal_, difference(triangle_[(i + 1) % 3], triangle_[i])));
        ends = part_on(*ends, {difference(triangle_[i], scaled(inward, 2 * tolerance_)), inward, 0},
                       1);
    }
    // A short segment's own direction would be too rough.
    const Vec3 across =
        unit(difference(theirs.normal, scaled(normal_, dot(theirs.normal, normal_))));
    if (ends) cuts_.push_back({*ends, across});
}

std::vector<Polygon> Splitter::pieces() const {
    struct Pending {
        Polygon outline;
        std::vector<Cut> cuts;
    };
    std::vector<Polygon> done;
    std::vector<Pending> pending{{{triangle_.begin(), triangle_.end()}, cuts_}};
    // Cuts that are taken in their order round a hole would each split all that is left.
    for (std::uint64_t shuffle = 1; !pending.empty(); shuffle = shuffle * 48'271 % 0x7FFF'FFFF) {
        Pending whole = std::move(pending.back());
        pending.pop_back();
        if (whole.cuts.empty()) {
            done.push_back(std::move(whole.outline));
            continue;
        }
        std::swap(whole.cuts[shuffle % whole.cuts.size()], whole.cuts.back());
        const Plane line{centre_of(whole.cuts.back().ends), whole.cuts.back().across, tolerance_};
        whole.cuts.pop_back();
        const auto reaches = [&](double sign) {
            return std::ranges::any_of(whole.outline,
                                       [&](const Vec3& p) { return sign * line.height_of(p) > 0; });
        };
        if (!reaches(1) || !reaches(-1)) {
            pending.push_back(std::move(whole));
            continue;
        }
        for (const double sign : {1.0, -1.0}) {
            Pending& half = pending.emplace_back();
            walk_outline(whole.outline, line, [&](const Vec3& point, double height) {
                if (sign * height >= 0) half.outline.push_back(point);
            });
            for (const Cut& cut : whole.cuts) {
                if (const auto ends = part_on(cut.ends, line, sign))
                    half.cuts.push_back({*ends, cut.across});
            }
        }
    }
    return done;
}

}  // namespace voxelize::cutting
