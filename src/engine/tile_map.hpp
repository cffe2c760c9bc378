// What finding a tile's bricks needs in memory: the map, its counters and the large triangles.
#pragma once

#include "engine/buffer.hpp"
#include "steps/contacts.hpp"

namespace voxelize {

class TileMap {
public:
    /// It starts with the map's last two ranks.
    struct Counters {
        u32 unused;
        u32 bricks;
        ContactCounters contacts;
        u64 voxels;
        u32 is_table_full;
    };

    /// One allocation and one clear serve it all, and `spare_bytes` more for the caller.
    TileMap(Backend& backend, const Range& tile, u64 spare_bytes = 0);

    [[nodiscard]] BrickMap view() const;
    [[nodiscard]] u32 words() const { return words_; }
    [[nodiscard]] Counters* counters() const;

    /// Zeros, aligned to a cache line.
    [[nodiscard]] std::byte* spare() const;

    /// Gives the marked bricks their slots. With `found`, it waits for the counters, after
    /// `meanwhile` has queued any work that does not need them.
    void rank(Counters* found, const std::function<void()>& meanwhile = {}) const;

private:
    Backend& backend_;
    Range tile_;
    u32 words_;
    Buffer<u32> memory_;
};

class LargeTriangles {
public:
    /// Room for `most` of them. The list declines more stacks than `max_stacks`, or can count.
    LargeTriangles(Backend& backend, u64 most, u64 max_stacks, ContactCounters* counters);

    [[nodiscard]] const LargeList& view() const { return view_; }

private:
    Buffer<u64> first_stacks_;
    Buffer<u32> triangles_;
    LargeList view_;
};

/// Throws if a triangle is faulty, or one was not taken up.
void check_triangles(const TriangleTally& tally, const SnappedMesh& mesh);

}  // namespace voxelize
