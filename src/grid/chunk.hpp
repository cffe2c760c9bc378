// A piece of a sparse result, laid out the same in host and device memory. Stages take and give it.
#pragma once

#include "grid/accessor.hpp"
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
    Buffer<u16> run_labels{};

    /// One element for each set voxel of the bricks.
    PerField<Buffer<std::byte>> fields{};

    /// For a level set of several parts, one for each voxel of `inside`.
    Buffer<u16> inside_labels{};

    [[nodiscard]] Accessor accessor(Point dims) const {
        return {keys.data(), set.data(), runs.data(), keys.size(), {{0, 0, 0}, dims - 1}};
    }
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
        visit(chunks.run_labels...);
        visit(chunks.inside_labels...);
        for (std::size_t i = 0; i < field_count; ++i) visit(chunks.fields.items[i]...);
    }

    [[nodiscard]] u64 bytes() const {
        u64 total = 0;
        for_each_array([&](const auto& array) { total += array.bytes(); }, *this);
        return total;
    }

    /// The same arrays, for as long as this keeps them.
    [[nodiscard]] Chunk view() const {
        Chunk same{.range = range, .voxels = voxels, .packed_voxels = packed_voxels};
        for_each_array([](const auto& from, auto& into) { into = from.view(); }, *this, same);
        return same;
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

/// A field of a chunk as bytes, and what a run has in it but for its label.
struct PlainField {
    const u8* stored;  ///< Null if the chunk has no such field.
    u32 bytes;
    u8 element[sizeof(Element)];

    static PlainField of(const Chunk& chunk, const Field& field) {
        PlainField plain{chunk.field<u8>(field.id), static_cast<u32>(field.bytes()), {}};
        std::memcpy(plain.element, field.in_full_box(0).data(), sizeof plain.element);
        return plain;
    }
};

}  // namespace voxelize
