// What finding a tile's bricks needs in memory: the map, its counters and the large triangles.
#pragma once

#include "bricks/contacts.hpp"
#include "runtime/buffer.hpp"

namespace voxelize {

/// The memory of a large map, which one tile hands on to the next. Only the lines that have marks
/// are ever cleared, counted or ranked, so the time follows the surface and not the volume.
class LargeMapMemory {
public:
    /// A map with no marks.
    BrickMap take(Backend& backend, const Range& tile, u32 lines);
    void release() { *this = {}; }

private:
    Buffer<u32> memory_;
    u32 lines_ = 0;
};

class TileMap {
public:
    /// It starts with the last two sums of the scan.
    struct Counters {
        u32 unused;
        u32 bricks;
        ContactCounters contacts;
        u64 voxels;
        u32 is_table_full;
    };

    /// One allocation and one clear serve it all, and `spare_bytes` more for the caller.
    TileMap(Backend& backend, const Range& tile, u64 spare_bytes);

    /// The same with none to spare, in `large` if the tile is.
    TileMap(Backend& backend, const Range& tile, LargeMapMemory& large);

    [[nodiscard]] const BrickMap& view() const { return view_; }
    [[nodiscard]] Counters* counters() const;

    /// Zeros, aligned to a cache line.
    [[nodiscard]] std::byte* spare() const;

    /// Counts the marked bricks, which gives them their slots unless the map is large. With
    /// `found`, it waits for the counters, after `meanwhile` has queued work that needs none.
    void rank(Counters* found, const std::function<void()>& meanwhile = {}) const;

    /// Follows `rank`, after which every marked brick has its slot and its key.
    void list_bricks(BrickKey* keys) const;

private:
    void make_small(const Range& tile, u64 spare_bytes);

    Backend& backend_;
    u32 sums_ = 0;  ///< One for each word, or each line of a large map, and then some.
    Buffer<u32> memory_;
    BrickMap view_{};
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
