// Draws boxes of voxels into a depth buffer, through an orthographic camera.
#pragma once

#include <atomic>

#include "preview/panel.hpp"

namespace voxelize::preview {

/// Along the picture's x (right) and y (down), and towards the viewer.
using ViewVector = std::array<float, 3>;

class Camera {
public:
    /// It starts with about one unit to a voxel.
    Camera(const Vec3& voxel_size, const ViewAxes& axes);

    /// Moves and zooms so that this range, of what `project` gave so far, fills a square picture.
    void frame(const Bounds& seen, std::int32_t side);

    [[nodiscard]] Vec3 project(const Index3& point) const;

    /// The range that a box covers.
    [[nodiscard]] Bounds project(const Box& box) const;

    /// How the picture's coordinates change with one step along a grid axis.
    [[nodiscard]] const Vec3& step(std::size_t axis) const { return steps_[axis]; }

    /// The unit normal of the faces across `axis` that the camera sees.
    [[nodiscard]] ViewVector face_normal(std::size_t axis) const;

    /// A voxel's longest side, in samples.
    [[nodiscard]] double voxel_side() const;

private:
    std::array<Vec3, 3> steps_{};
    Vec3 offset_{};
};

struct Sample {
    bool hit = false;
    float depth = 0;  ///< Larger is nearer.
    Color color{};
    std::uint8_t face_axis = 0;
};

class Canvas {
public:
    Canvas(const Camera& camera, std::int32_t side);

    /// Many threads may draw at once, and the result does not depend on their order.
    void draw(const Box& box, const Color& color);
    void draw(const Index3& voxel, const Color& color);

    /// Whether what has been drawn is known to cover the box.
    [[nodiscard]] bool hides(const Box& box) const;

    /// Outside the canvas nothing is hit.
    [[nodiscard]] Sample at(std::int32_t x, std::int32_t y) const {
        if (x < 0 || y < 0 || x >= side_ || y >= side_) return {};
        const std::uint64_t bits = samples_[y * side_ + x].load(std::memory_order_relaxed);
        const auto byte = [bits](int n) { return static_cast<std::uint8_t>(bits >> 8 * n); };
        return {bits != 0, std::bit_cast<float>(static_cast<std::uint32_t>(bits >> 32)),
                Color{byte(3), byte(2), byte(1)}, byte(0)};
    }

private:
    /// Where a line of sight crosses the plane through a box's corner across one axis:
    /// its depth changes by these for each sample along x and y, and for each voxel along the axis.
    struct Slab {
        float per_x;
        float per_y;
        float per_voxel;
    };

    /// The samples that a box may cover, and a bound on what it stores in them.
    struct Footprint {
        int left;
        int right;
        int top;
        int bottom;
        std::uint64_t nearest;
    };

    [[nodiscard]] Footprint footprint_of(const Bounds& range) const;
    void draw(const Vec3& corner, const Bounds& range, const ViewVector& thickness,
              const Color& color);

    Camera camera_;
    Bounds voxel_range_;  ///< From its corner.
    std::int32_t side_;
    std::array<Slab, 3> slabs_{};
    std::vector<std::atomic<std::uint64_t>> samples_;  ///< Depth, colour and face, from the top.
};

}  // namespace voxelize::preview
