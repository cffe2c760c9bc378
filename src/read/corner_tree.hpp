// Finds the marked corners of an outline that may lie in a triangle.
#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <span>
#include <vector>

namespace voxelize::reading {

struct Point {
    static constexpr int bits = 60;  ///< Products of differences then fit 128 bits.
    std::int64_t x;
    std::int64_t y;
    bool operator==(const Point&) const = default;
};

/// A k-d tree whose boxes are turned to fit their points. Upright boxes would all be hit by the
/// long slivers that run beside a slanted row of corners.
class CornerTree {
public:
    /// No corner is marked at first.
    void build(std::span<const Point> outline);

    void mark(std::uint32_t corner, bool marked);

    /// Whether `test` holds for a marked corner. It is tried on all that are in the triangle,
    /// whose corners run anticlockwise, and on any that are very near it. Where dozens lie on one
    /// of the triangle's own corners, only some of them are tried.
    bool any_near(const std::array<Point, 3>& triangle,
                  const std::function<bool(std::uint32_t)>& test);

    /// The effort of all searches since `build`, in units of one corner looked at.
    [[nodiscard]] std::uint64_t work() const { return work_; }

private:
    struct Real2 {
        double x;
        double y;
        bool operator==(const Real2&) const = default;
    };
    struct Entry {
        Real2 at;
        std::uint32_t corner;
    };
    /// Node i has the children 2i and 2i + 1, which halve its entries.
    struct Node {
        Real2 low;
        Real2 high;
        Real2 centre;  ///< Of the turned box.
        std::array<Real2, 2> half_sides;
        std::uint32_t begin;
        std::uint32_t end;
        std::uint32_t marked;  ///< A leaf keeps its marked entries first.
    };
    struct Query;

    [[nodiscard]] Real2 real(const Point& point) const;
    void fit(Node& node) const;
    void split(const Node& node);
    bool search(std::size_t index, const Query& query);

    std::vector<Entry> entries_;
    std::vector<Node> nodes_;
    std::vector<std::uint32_t> entry_of_;
    std::vector<std::uint32_t> leaf_of_;
    std::size_t first_leaf_ = 1;
    Point origin_{};
    double margin_ = 0;
    std::uint64_t work_ = 0;
};

}  // namespace voxelize::reading
