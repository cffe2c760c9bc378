// The caller's arrays of floats or doubles, as steps see them.
#pragma once

#include "geometry/vector.hpp"

namespace voxelize {

/// Some neighbouring columns of a table.
struct RealColumns {
    void* data;  ///< Null if they are not wanted.
    bool is_double;
    u32 stride;  ///< In numbers.

    [[nodiscard]] VX_HOST_DEVICE Real3 point(u64 row) const {
        return {at(row * stride), at(row * stride + 1), at(row * stride + 2)};
    }

    VX_HOST_DEVICE void put(u64 row, double number, u32 column = 0) const {
        if (data == nullptr) return;
        if (is_double) {
            static_cast<double*>(data)[row * stride + column] = number;
        } else {
            static_cast<float*>(data)[row * stride + column] = static_cast<float>(number);
        }
    }

    VX_HOST_DEVICE void put(u64 row, Real3 point) const {
        put(row, point.x, 0);
        put(row, point.y, 1);
        put(row, point.z, 2);
    }

private:
    [[nodiscard]] VX_HOST_DEVICE double at(u64 place) const {
        return is_double ? static_cast<const double*>(data)[place]
                         : static_cast<const float*>(data)[place];
    }
};

VX_HOST_DEVICE bool is_finite(Real3 point) { return sum(point * 0.0) == 0; }

/// With the same bits on both processors.
VX_HOST_DEVICE Real3 not_a_point() {
    const auto nan = bits_as<double>(u64{0x7FF8'0000'0000'0000});
    return {nan, nan, nan};
}

/// It does not overflow.
VX_HOST_DEVICE double scaled_length(Real3 way) {
    const double scale = largest(magnitudes(way));
    return scale == 0 ? 0 : length(way / scale) * scale;
}

/// Along z if it has no length.
VX_HOST_DEVICE Real3 unit_vector(Real3 way) {
    const double size = scaled_length(way);
    return size == 0 ? Real3{0, 0, 1} : way / size;
}

}  // namespace voxelize
