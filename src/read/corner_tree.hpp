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
    /// whose corners run anticlockwise, and on a few that are near it.
    bool any_near(const std::array<Point, 3>& triangle,
                  const std::function<bool(std::uint32_t)>& test);

    /// How many boxes and corners have been looked at since `build`.
    [[nodiscard]] std::uint64_t work() const { return work_; }

private:
    struct Real2 {
        double x;
        double y;
    };
    struct Entry {
        Real2 at;
        std::uint32_t corner;
        bool marked;
    };
    /// Node i has the children 2i and 2i + 1, which halve its entries.
    struct Node {
        Real2 centre;  ///< Measured along the box's sides.
        Real2 along;   ///< The unit direction of the box's first side.
        Real2 half_size;
        std::uint32_t begin;
        std::uint32_t end;
        std::uint32_t marked;
    };
    using Triangle = std::array<Real2, 3>;

    [[nodiscard]] Real2 real(const Point& point) const;
    [[nodiscard]] static bool is_apart(const Node& node, const Triangle& triangle);
    void fit(Node& node) const;
    void split(const Node& node);
    bool search(std::size_t index, const Triangle& triangle,
                const std::function<bool(std::uint32_t)>& test);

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
