// Setting the voxels of the surface modes.
#pragma once

#include "geometry/crossing.hpp"
#include "geometry/overlap.hpp"
#include "steps/contacts.hpp"

namespace voxelize {

/// Both rules call `sink(triangle, brick, slot, x, word)` once for each word of a brick in which
/// the triangle sets voxels.
struct OverlapRule {
    i32 margin;  ///< 0 for `surface`, 1 for `conservative`.

    template <class Sink>
    VX_SHARED void apply(const Contacts& work, u64 index, const Sink& sink) const {
        if (index < work.listed_count) return apply_to_contact(work, work.listed[index], sink);
        const auto number = static_cast<u32>(index - work.listed_count);
        const Triangle snapped = work.mesh.triangle(number);
        if (number >= work.mesh.own_count() || !work.rules.is_small(snapped)) return;
        const Triangle triangle = placed(snapped, work);
        const Range patch = voxels_within(triangle, voxels_of(work.rules.tile), work);
        if (patch.empty()) return;
        const auto emit = [&](i32 x, u64 word) {
            spill(work.map, number, patch.low + Point{x, 0, 0}, word, sink);
        };
        const i32 width = greatest(patch.size().y, patch.size().z);
        if (holds_for_warp(width <= 3))
            return overlap_patch<SmallWidths, 3>(triangle, patch, margin, emit);
        if (holds_for_warp(width <= 5))
            return overlap_patch<SmallWidths, 5>(triangle, patch, margin, emit);
        overlap_patch<SmallWidths, 8>(triangle, patch, margin, emit);
    }

private:
    [[nodiscard]] VX_SHARED Triangle placed(const Triangle& triangle, const Contacts& work) const {
        return margin == 0 ? off_the_lattice(triangle, work.mesh_bounds) : triangle;
    }

    [[nodiscard]] VX_SHARED Range voxels_within(const Triangle& triangle, const Range& region,
                                                const Contacts& work) const {
        return voxels_meeting(triangle.bounds(), margin) &
               Range{region.low, lower(region.high, work.dims - 1)};
    }

    template <class Sink>
    VX_SHARED void apply_to_contact(const Contacts& work, Contact contact, const Sink& sink) const {
        if (contact.triangle >= work.mesh.own_count()) return;
        const u32 slot = work.map.slot_of(contact.place);
        const Point brick = brick_of(work.keys[slot]);
        const Triangle triangle = placed(work.mesh.triangle(contact.triangle), work);
        const Range patch = voxels_within(triangle, voxels_of(brick), work);
        if (patch.empty()) return;
        const u32 corner = bit_in_brick(patch.low);
        const auto emit = [=](i32 x, u64 word) {
            sink(contact.triangle, brick, slot, corner / 64 + static_cast<u32>(x),
                 word << corner % 64);
        };
        if (triangle.extent() > MediumWidths::max_extent)
            return overlap_huge(triangle, patch, margin, emit);
        overlap_patch<MediumWidths, 8>(triangle, patch, margin, emit);
    }

    template <class Emit>
    VX_SHARED_RARE static void overlap_huge(Triangle triangle, Range patch, i32 margin, Emit emit) {
        overlap_patch<HugeWidths, 8>(triangle, patch, margin, emit);
    }

    /// Hands on a word that starts at `voxel`, and so may lie across four bricks.
    template <class Sink>
    VX_SHARED static void spill(const BrickMap& map, u32 number, Point voxel, u64 word,
                                const Sink& sink) {
        const i32 y = voxel.y & 7;
        const i32 z = voxel.z & 7;
        const u64 staying = every_column * (0xFFU >> z);
        const auto put = [&](Point step, u64 part) {
            const Point brick = (voxel >> 3) + step;
            if (part != 0)
                sink(number, brick, map.slot_of(brick), static_cast<u32>(voxel.x & 7), part);
        };
        const auto put_layer = [&](i32 step_z, u64 layer) {
            put({0, 0, step_z}, layer << 8 * y);
            put({0, 1, step_z}, layer >> 8 >> (56 - 8 * y));
        };
        put_layer(0, (word & staying) << z);
        put_layer(1, (word & ~staying) >> (8 - z));
    }
};

struct ThinRule {
    template <class Sink>
    VX_SHARED void apply(const Contacts& work, u64 index, const Sink& sink) const {
        work.for_each(index, [&](u32 number, const Triangle& triangle, Point brick, u32 slot) {
            u64 words[brick_words] = {};
            if (triangle.extent() <= MediumWidths::max_extent) {
                thin_voxels<MediumWidths>(triangle, brick, work.mesh_bounds, words);
            } else {
                thin_voxels<HugeWidths>(triangle, brick, work.mesh_bounds, words);
            }
            const Point room = lower(work.dims - brick * 8, Point{8, 8, 8});
            const u64 within = every_column * ((1U << room.z) - 1) >> 8 * (8 - room.y);
            for (u32 x = 0; x < static_cast<u32>(room.x); ++x) {
                if ((words[x] & within) != 0) sink(number, brick, slot, x, words[x] & within);
            }
        });
    }
};

struct SetBits {
    u64* masks;

    VX_SHARED void operator()(u32, Point, u32 slot, u32 x, u64 word) const {
        atomic_or(&masks[u64{slot} * brick_words + x], word);
    }
};

/// Over contacts.
template <class Rule, class Sink>
struct Rasterize {
    Contacts work;
    Rule rule;
    Sink sink;

    VX_SHARED void operator()(u64 index) const { rule.apply(work, index, sink); }
};

}  // namespace voxelize
