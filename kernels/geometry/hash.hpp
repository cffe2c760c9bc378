// Hashes of positions and edges, and the random numbers that are made of them.
#pragma once

#include "geometry/triangle.hpp"

namespace voxelize {

VX_HOST_DEVICE u64 mixed(u64 bits) {
    bits = (bits ^ bits >> 32) * 0x9E37'79B9'7F4A'7C15;
    bits = (bits ^ bits >> 29) * 0xBF58'476D'1CE4'E5B9;
    return bits ^ bits >> 32;
}

VX_HOST_DEVICE u64 hash_of(Point p) {
    const Vector<u64> parts = p.as<u32>().as<u64>();
    return mixed(mixed(parts.x << 32 | parts.y) + parts.z + 0x632B'E59B'D9B4'E019);
}

/// One use of an edge, from the hashes of its ends.
struct EdgeUse {
    u64 key;  ///< The same for both directions. It is odd, or zero for an edge of no length.
    bool is_forward;

    VX_HOST_DEVICE EdgeUse(u64 from, u64 to)
        : key(from == to ? 0 : mixed(least(from, to) + 3 * greatest(from, to)) | 1),
          is_forward(from < to) {}

    /// The terms of uses that pair off by direction add up to zero.
    [[nodiscard]] VX_HOST_DEVICE u64 term() const { return is_forward ? key : 0 - key; }
};

/// Calls `visit(from, to, use)` for each edge.
template <class Visit>
VX_HOST_DEVICE void for_each_edge(const Triangle& triangle, Visit visit) {
    const u64 a = hash_of(triangle.a);
    const u64 b = hash_of(triangle.b);
    const u64 c = hash_of(triangle.c);
    visit(triangle.a, triangle.b, EdgeUse(a, b));
    visit(triangle.b, triangle.c, EdgeUse(b, c));
    visit(triangle.c, triangle.a, EdgeUse(c, a));
}

/// Summed over some faces, it stands for their outline, and is zero if they are closed.
VX_HOST_DEVICE u64 outline_of(const Triangle& triangle) {
    u64 outline = 0;
    for_each_edge(triangle, [&](Point, Point, const EdgeUse& use) { outline += use.term(); });
    return outline;
}

class Random {
public:
    VX_HOST_DEVICE explicit Random(u64 seed) : state_(mixed(seed + 1)) {}

    VX_HOST_DEVICE u64 bits() { return mixed(state_ += 0x9E37'79B9'7F4A'7C15); }

    /// Three numbers from 0 up to 1.
    VX_HOST_DEVICE Float3 shares() {
        const u64 bits = this->bits();
        constexpr u32 mask = (1U << 21) - 1;
        const Vector<u32> parts =
            Vector<u64>{bits & mask, bits >> 21 & mask, bits >> 42 & mask}.as<u32>();
        return parts.as<float>() * 0x1p-21F;
    }

    /// A unit vector.
    VX_HOST_DEVICE Float3 direction() {
        while (true) {
            const Float3 point = shares() * 2 - 1;
            const float squared = dot(point, point);
            if (squared <= 1 && squared > 0.001F) return point / sqrtf(squared);
        }
    }

private:
    u64 state_;
};

}  // namespace voxelize
