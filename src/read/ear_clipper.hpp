// Cuts an outline into triangles by clipping ears, the smallest first, in exact arithmetic.
#pragma once

#include "read/corner_tree.hpp"

namespace voxelize::reading {

/// The outline may touch itself, as the bridge to a hole does. One that crosses itself has no
/// true area, but still gets n - 2 triangles whose outer edges are its own.
class EarClipper {
public:
    /// Three corners for each triangle, valid until the next call. `outline` runs anticlockwise.
    std::span<const std::uint32_t> clip(std::span<const Point> outline);

    /// Whether the last outline took so much work that ears were clipped untested.
    [[nodiscard]] bool gave_up() const { return tree_.work() > most_work_; }

private:
    /// The order in which corners are taken.
    enum class Rank : std::uint8_t {
        spike,     ///< The outline stops or turns straight back, so the triangle has no area.
        convex,    ///< An ear, unless the test finds something in it.
        doubtful,  ///< Both edges are also run backwards, and the triangle may be outside.
        forced,    ///< Not an ear, but there is none.
    };

    struct Candidate {
        Rank rank;
        float size;
        std::uint32_t corner;
        std::uint32_t version;
        auto operator<=>(const Candidate&) const = default;
    };

    struct Link {
        std::uint32_t previous;
        std::uint32_t next;
        std::uint32_t version;  ///< Goes up with each change, which voids older candidates.
    };

    [[nodiscard]] std::array<Point, 3> triangle_at(std::uint32_t corner) const;
    void offer(std::uint32_t corner, Rank rank);
    void assess(std::uint32_t corner);
    void assess_all();
    Rank test_ear(std::uint32_t corner);
    void remove(std::uint32_t corner);

    std::span<const Point> outline_;
    std::vector<Link> links_;
    std::vector<Candidate> heap_;
    std::vector<std::uint32_t> triangles_;
    CornerTree tree_;  ///< Marks the corners that are not convex: only they can spoil an ear.
    std::uint32_t any_corner_ = 0;
    std::uint64_t most_work_ = 0;
    bool forcing_ = false;
};

}  // namespace voxelize::reading
