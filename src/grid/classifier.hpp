// How the numbers of an image or an array become the voxels of a grid.
#pragma once

#include <optional>

#include "geometry/portable.hpp"
#include "grid/grid_data.hpp"

namespace voxelize {

/// What numbers an array holds. It starts as zeros, and every member merges by its maximum.
struct ValueRange {
    u32 positive, negative;  ///< The bits of the largest magnitude of each sign. NaN's are larger.
    u32 has_fractions;

    VX_HOST_DEVICE void add(float value) {
        const u32 size = bits_as<u32>(magnitude(value));
        positive = greatest(positive, value < 0 ? 0 : size);
        negative = greatest(negative, value < 0 ? size : 0);
        // From 2^23 on, every float is whole.
        const float low = magnitude(value) < 0x1p23F ? value : 0;
        has_fractions |= static_cast<float>(static_cast<i32>(low)) != low ? 1 : 0;
    }

    VX_HOST_DEVICE void merge(const ValueRange& other) {
        positive = greatest(positive, other.positive);
        negative = greatest(negative, other.negative);
        has_fractions |= other.has_fractions;
    }
};

/// Which voxels are set, and which lie inside a level set.
struct Classifier {
    enum class Test : u8 { nonzero, at_least, below, in_band, always };

    Test test;
    bool is_signed;
    bool is_label;  ///< Whether a set voxel's number is its label.
    float level;

    [[nodiscard]] VX_HOST_DEVICE bool is_set(float value) const {
        if (test == Test::nonzero) return value != 0;
        if (test == Test::at_least) return value >= level;
        if (test == Test::below) return value < level;
        return test == Test::always || magnitude(value) < level;
    }

    [[nodiscard]] VX_HOST_DEVICE bool is_inside(float value) const {
        return is_signed && value < 0;
    }
};

/// What a file or a caller says of the numbers.
struct Meaning {
    std::optional<Mode> mode{};
    bool is_integer = false;  ///< By their type.
    bool is_labels = false;
    bool is_mask = false;        ///< Any integer but 0 is just a set voxel.
    bool is_all_active = false;  ///< Distances of the largest magnitude are in the band too.
    float background = 0;        ///< Of distances, if it is more than their largest magnitude.
    std::optional<double> threshold{};

    [[nodiscard]] GridKind kind() const { return kind_of(mode.value_or(Mode::solid)); }
};

/// Sets the header's mode and background, and adds the label channel if the numbers are labels.
/// Throws `InputError` if they are nothing that a grid holds.
Classifier classify(const Meaning& meaning, const ValueRange& range, GridHeader& header);

}  // namespace voxelize
