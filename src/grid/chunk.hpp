// A piece of a sparse result, laid out the same in host and device memory. Stages take and give it.
#pragma once

#include "grid/chunk_views.hpp"
#include "grid/fields.hpp"
#include "runtime/buffer.hpp"

namespace voxelize {

/// Each array is empty if the mode or the channels have no use for it.
struct Chunk {
    Range range{};          ///< In bricks.
    u64 voxels = 0;         ///< That are set, in bricks and runs.
    u32 packed_voxels = 0;  ///< Those in bricks, once `offsets` is made.

    // One element for each brick, or eight words.
    Buffer<BrickKey> keys{};
    Buffer<u64> set{};
    Buffer<u64> inside{};
    Buffer<u16> runs{};     ///< How many full bricks lie on top of it.
    Buffer<u32> offsets{};  ///< Where its set voxels start in the fields.

    /// One element for each set voxel of the bricks.
    PerField<Buffer<std::byte>> fields{};

    [[nodiscard]] BrickList bricks(Point dims) const {
        return {keys.data(), keys.size(), range, dims};
    }
    [[nodiscard]] Packing packing() const { return {set.data(), offsets.data()}; }

    template <class T>
    [[nodiscard]] T* field(FieldId id) const {
        return reinterpret_cast<T*>(fields[id].data());
    }

    /// Makes room for a field, which is not initialised.
    void add_field(Backend& backend, FieldId id) {
        fields[id] = {backend, field_of(id).bytes() * packed_voxels};
    }

    /// Calls `visit` with the same array of each of the chunks, for every array.
    template <class Visit, class... Chunks>
    static void for_each_array(Visit visit, Chunks&... chunks) {
        visit(chunks.keys...);
        visit(chunks.set...);
        visit(chunks.inside...);
        visit(chunks.runs...);
        visit(chunks.offsets...);
        for (std::size_t i = 0; i < field_count; ++i) visit(chunks.fields.items[i]...);
    }

    [[nodiscard]] u64 bytes() const {
        u64 total = 0;
        for_each_array([&](const auto& array) { total += array.bytes(); }, *this);
        return total;
    }

    void leave_budget() {
        for_each_array([](auto& array) { array.leave_budget(); }, *this);
    }

    /// A copy in the memory of `to`. `gpu` is whichever of the two back ends is one, and copies.
    [[nodiscard]] Chunk copied_to(Backend& to, Backend& gpu) const {
        Chunk copy{.range = range, .voxels = voxels, .packed_voxels = packed_voxels};
        const auto copy_array = [&](const auto& from, auto& into) {
            into = {to, from.size()};
            if (from.size() != 0) gpu.copy(into.data(), from.data(), from.bytes());
        };
        for_each_array(copy_array, *this, copy);
        gpu.wait();
        return copy;
    }
};

}  // namespace voxelize
