#include "load/segments.hpp"

#include <utility>

#include "load/headers.hpp"

namespace voxelize::loading {

SegmentLayers::SegmentLayers(std::span<const Segment> segments, std::size_t layers,
                             Description& description)
    : labels_(layers) {
    GridHeader& header = description.header;
    header.label_names.clear();
    header.label_values.clear();
    description.meaning.is_labels = true;
    std::vector<bool> is_taken(max_parts + 1);
    for (const Segment& segment : segments) {
        if (segment.layer >= layers) fail_damaged("a segment lies in a layer that is not there");
        header.label_names.push_back(segment.name);
        header.label_values.push_back(is_taken[segment.value] ? 0 : segment.value);
        is_taken[segment.value] = true;
    }
    std::uint16_t next = 1;
    for (std::size_t i = 0; i < segments.size(); ++i) {
        std::uint16_t& label = header.label_values[i];
        while (label == 0 && is_taken[next]) ++next;
        if (label == 0) label = next++;
        labels_[segments[i].layer].emplace(segments[i].value, label);
    }
}

std::uint16_t SegmentLayers::label_of(std::size_t layer, float number) const {
    if (!(number >= 1)) return 0;
    const auto found = labels_[layer].find(number);
    return found == labels_[layer].end() ? 0 : found->second;
}

void SegmentLayers::count(std::span<const float> numbers) {
    for (; !numbers.empty(); numbers = numbers.subspan(labels_.size())) {
        bool is_held = false;
        for (std::size_t layer = 0; layer < labels_.size(); ++layer) {
            const std::uint16_t label = label_of(layer, numbers[layer]);
            if (label == 0) continue;
            ++voxels_[label];
            overlap_ |= std::exchange(is_held, true);
        }
    }
}

void SegmentLayers::flatten(std::span<const float> numbers, float* labels) const {
    for (; !numbers.empty(); numbers = numbers.subspan(labels_.size())) {
        std::uint16_t best = 0;
        for (std::size_t layer = 0; layer < labels_.size(); ++layer) {
            const std::uint16_t label = label_of(layer, numbers[layer]);
            if (label != 0 && (best == 0 || voxels_[label] <= voxels_[best])) best = label;
        }
        *labels++ = best;
    }
}

}  // namespace voxelize::loading
