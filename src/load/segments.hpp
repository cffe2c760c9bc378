// 3D Slicer's segments as the parts of one label channel.
#pragma once

#include "load/image.hpp"

namespace voxelize::loading {

class SegmentLayers {
public:
    /// Names the description's parts. A segment keeps its value, unless an earlier one has that.
    SegmentLayers(std::span<const Segment> segments, std::size_t layers, Description& description);

    /// Takes each voxel's number in every layer, to learn the segments' sizes.
    void count(std::span<const float> numbers);
    [[nodiscard]] bool overlap() const { return overlap_; }

    /// Gives each voxel the label of its smallest segment.
    void flatten(std::span<const float> numbers, float* labels) const;

private:
    /// 0 if there is no such segment.
    [[nodiscard]] std::uint16_t label_of(std::size_t layer, float number) const;

    std::vector<std::map<float, std::uint16_t>> labels_;  ///< For each layer, by value.
    std::vector<std::uint64_t> voxels_ = std::vector<std::uint64_t>(max_parts + 1);
    bool overlap_ = false;
};

}  // namespace voxelize::loading
