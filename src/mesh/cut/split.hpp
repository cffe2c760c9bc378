// Splits a triangle where others pass through it. Points within `tolerance` of a plane lie in it.
#pragma once

#include "mesh/cut/shells.hpp"

namespace voxelize::cutting {

using Polygon = std::vector<Vec3>;

/// Zero if the triangle has no area.
Vec3 unit_normal(const Points& triangle);

Vec3 centre_of(std::span<const Vec3> points);

class Splitter {
public:
    Splitter(const Points& triangle, double tolerance);

    void add(const Points& other);

    /// Whether another triangle reaches it, and whether one may lie flat on it.
    [[nodiscard]] bool is_touched() const { return !cuts_.empty() || is_covered_; }
    [[nodiscard]] bool is_covered() const { return is_covered_; }

    /// Convex pieces, through which none of the others passes.
    [[nodiscard]] std::vector<Polygon> pieces() const;

private:
    /// A segment in the triangle's plane.
    struct Cut {
        std::array<Vec3, 2> ends;
        Vec3 across;  ///< The unit normal of its line, in that plane.
    };

    Points triangle_;
    Vec3 normal_;
    double tolerance_;
    std::vector<Cut> cuts_;
    bool is_covered_ = false;
};

}  // namespace voxelize::cutting
