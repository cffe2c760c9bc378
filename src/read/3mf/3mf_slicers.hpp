// What PrusaSlicer, OrcaSlicer and Bambu Studio note of the meshes that are not to be printed.
#pragma once

#include <span>

#include "read/3mf/3mf_package.hpp"

namespace voxelize::reading {

/// A helper is a modifier, a support blocker or a support enforcer.
enum class PartRole : std::uint8_t { solid, negative, helper };

struct TriangleRange {
    std::uint64_t first;
    std::uint64_t count;
    PartRole role;
};

/// Objects go by their ids in the root model.
class SlicerParts {
public:
    explicit SlicerParts(const Package& package);

    /// PrusaSlicer keeps an object's parts in one mesh. These are the ones that are not solid.
    [[nodiscard]] std::span<const TriangleRange> ranges_of(std::uint64_t object) const;

    /// The others keep them as components. Call it once for each, in their order.
    PartRole next_role(std::uint64_t object, std::uint64_t component);

private:
    void read_ranges(const XmlPart& xml);
    void read_components(const XmlPart& xml);

    std::map<std::uint64_t, std::vector<TriangleRange>> ranges_;
    std::multimap<std::pair<std::uint64_t, std::uint64_t>, PartRole> components_;
};

}  // namespace voxelize::reading
