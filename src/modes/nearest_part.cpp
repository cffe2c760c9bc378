#include "modes/nearest_part.hpp"

#include "bvh/build.hpp"
#include "distance/distance.hpp"
#include "grid/bricks.hpp"
#include "grid/placement.hpp"

namespace voxelize {
namespace {

class PartSearch {
public:
    PartSearch(std::span<const Triangle> triangles, std::span<const u32> parts,
               const Placement& grid)
        : mesh_{{}, nullptr, triangles.data(), static_cast<u32>(triangles.size())},
          parts_(parts),
          dims_(to_point(grid.dims)),
          bvh_{build_bvh<BoxNode>(*host_, {mesh_, nullptr}, triangles.size())},
          search_(*host_, bvh_.view(), to_real3(grid.voxel_size) / longest_side(grid.voxel_size),
                  HUGE_VAL) {}

    [[nodiscard]] std::vector<u16> labels(std::span<const Index3> origins,
                                          std::span<const BrickMask> masks) const {
        std::vector<BrickKey> keys;
        std::vector<u32> offsets{0};
        for (std::size_t i = 0; i < origins.size(); ++i) {
            keys.push_back(key_of(to_point(origins[i]) >> 3));
            offsets.push_back(offsets.back() + bit_count(masks[i]));
        }
        std::vector<u64> claims(offsets.back());
        claim_nearest(*host_, {keys.data(), keys.size(), all_bricks(dims_), dims_}, mesh_,
                      search_.view(), {masks.front().data(), offsets.data()}, claims.data());
        std::vector<u16> found(claims.size());
        std::ranges::transform(claims, found.begin(), [&](u64 claim) {
            return static_cast<u16>(parts_[claimant(claim)] + 1);
        });
        return found;
    }

private:
    std::shared_ptr<Backend> host_ = make_cpu_backend({});
    SnappedMesh mesh_;
    std::span<const u32> parts_;
    Point dims_;
    OwnedBoxBvh bvh_;
    OwnedSearch search_;
};

}  // namespace

NearestPart nearest_part(std::span<const Triangle> triangles, std::span<const u32> triangle_parts,
                         const Placement& grid) {
    return std::bind_front(&PartSearch::labels,
                           std::make_shared<const PartSearch>(triangles, triangle_parts, grid));
}

}  // namespace voxelize
