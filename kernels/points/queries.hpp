// Point queries and samples, on arrays in the back end's memory.
#pragma once

#include "points/sample_steps.hpp"
#include "runtime/compaction.hpp"

namespace voxelize {

void test_points(Backend& backend, const ShapeView& shape, RealColumns points, u64 count,
                 u8* inside);

enum class NearestOf : u8 { faces, boundary, signed_boundary };

void find_nearest(Backend& backend, const ShapeView& shape, const Facing& facing, NearestOf of,
                  RealColumns points, u64 count, const NearestOutputs& out);

/// Draws points on a shape's boundary, or with `degrees` on the edges that bend by more.
class BoundarySampler {
public:
    BoundarySampler(Backend& backend, const ShapeView& shape, const SnappedMesh& mesh,
                    const Facing& facing, bool is_clean, std::optional<double> degrees = {});

    /// False if there is nothing to draw from.
    [[nodiscard]] bool draw(u64 seed, u64 first_row, u64 count, RealColumns points,
                            RealColumns normals) const;

private:
    Backend& backend_;
    const ShapeView& shape_;
    bool is_clean_;
    Pairs edge_uses_;
    Numbering weights_;
};

}  // namespace voxelize
