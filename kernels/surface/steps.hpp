// Setting the voxels of the surface modes.
#pragma once

#include "bricks/contacts.hpp"
#include "geometry/crossing.hpp"
#include "geometry/separating_axis.hpp"
#include "geometry/tiny_separating_axis.hpp"

namespace voxelize {

/// Both rules call `sink(triangle, brick, slot, x, word)` once for each word of a brick in which
/// the triangle sets voxels.
struct OverlapRule {
    i32 margin;    ///< 0 for `surface`, 1 for `conservative`.
    Range region;  ///< The voxels of the tile that lie within the grid.

    template <class Sink>
    VX_HOST_DEVICE void apply(const Contacts& work, u64 index, const Sink& sink) const {
        if (index < work.listed_count) {
            const Contact contact = work.listed[index];
            if (contact.triangle >= work.mesh.own_count()) return;
            const u32 slot = work.map.slot_of(contact.place);
            return apply_to_brick(contact.triangle,
                                  placed(work.mesh.triangle(contact.triangle), work.mesh_bounds),
                                  brick_of(work.keys[slot]), slot, sink);
        }
        const auto number = static_cast<u32>(index - work.listed_count);
        const Triangle triangle = work.mesh.triangle(number);
        if (number >= work.mesh.own_count() || !work.rules.is_small(triangle)) return;
        if (!apply_if_tiny(number, triangle, work.map, sink))
            apply_to_small(number, placed(triangle, work.mesh_bounds), work.map, sink);
    }

    /// Whether `placed` may move the triangle, and so needs the mesh's bounds.
    [[nodiscard]] VX_HOST_DEVICE bool is_on_lattice(const Triangle& triangle) const {
        return voxels_meeting(triangle.bounds(), margin).empty();
    }

    [[nodiscard]] VX_HOST_DEVICE Triangle placed(const Triangle& triangle,
                                                 const Range& mesh) const {
        return is_on_lattice(triangle) ? off_the_lattice(triangle, mesh) : triangle;
    }

    /// True if all of the warp's triangles are tiny, and now done. `slots` has a `slot_of` for
    /// each brick of the triangle's box.
    template <class Slots, class Sink>
    VX_HOST_DEVICE bool apply_if_tiny(u32 number, const Triangle& triangle, const Slots& slots,
                                      const Sink& sink) const {
        const Range box = voxels_meeting(triangle.bounds(), margin);
        // An empty box wraps around, and so is not tiny.
        const u32 steps = largest((box.high - box.low).as<u32>());
        if (!holds_for_warp(steps < tiny_side && region.contains(box))) return false;
        const TinyMask voxels = holds_for_warp(steps < 2)
                                    ? TinyOverlap<2>(triangle, box, margin).voxels()
                                    : TinyOverlap<3>(triangle, box, margin).voxels();
        spread(slots, number, box, voxels, sink);
        return true;
    }

    /// For a small triangle that is placed.
    template <class Slots, class Sink>
    VX_HOST_DEVICE void apply_to_small(u32 number, const Triangle& triangle, const Slots& slots,
                                       const Sink& sink) const {
        const Range patch = voxels_meeting(triangle.bounds(), margin) & region;
        if (patch.empty()) return;
        const auto emit = [&](i32 x, u64 word) {
            spill(slots, number, patch.low + Point{x, 0, 0}, word, sink);
        };
        if (holds_for_warp(greatest(patch.size().y, patch.size().z) <= 5))
            return overlap_patch<SmallWidths, 5>(triangle, patch, margin, emit);
        overlap_patch<SmallWidths, 8>(triangle, patch, margin, emit);
    }

    /// For any triangle that is placed.
    template <class Sink>
    VX_HOST_DEVICE void apply_to_brick(u32 number, const Triangle& triangle, Point brick, u32 slot,
                                       const Sink& sink) const {
        const Range patch = voxels_meeting(triangle.bounds(), margin) & region & voxels_of(brick);
        if (patch.empty()) return;
        const u32 corner = bit_in_brick(patch.low);
        const auto emit = [=](i32 x, u64 word) {
            sink(number, brick, slot, corner / 64 + static_cast<u32>(x), word << corner % 64);
        };
        if (triangle.extent() > MediumWidths::max_extent)
            return overlap_huge(triangle, patch, margin, emit);
        overlap_patch<MediumWidths, 8>(triangle, patch, margin, emit);
    }

private:
    template <class Emit>
    VX_HOST_DEVICE_RARE static void overlap_huge(Triangle triangle, Range patch, i32 margin,
                                                 Emit emit) {
        overlap_patch<HugeWidths, 8>(triangle, patch, margin, emit);
    }

    /// Hands on a word that starts at `voxel`, and so may lie across four bricks.
    template <class Slots, class Sink>
    VX_HOST_DEVICE static void spill(const Slots& slots, u32 number, Point voxel, u64 word,
                                     const Sink& sink) {
        const i32 y = voxel.y & 7;
        const i32 z = voxel.z & 7;
        const u64 staying = every_column * (0xFFU >> z);
        const auto put = [&](Point step, u64 part) {
            const Point brick = (voxel >> 3) + step;
            if (part != 0)
                sink(number, brick, slots.slot_of(brick), static_cast<u32>(voxel.x & 7), part);
        };
        const auto put_layer = [&](i32 step_z, u64 layer) {
            put({0, 0, step_z}, layer << 8 * y);
            put({0, 1, step_z}, layer >> 8 >> (56 - 8 * y));
        };
        put_layer(0, (word & staying) << z);
        put_layer(1, (word & ~staying) >> (8 - z));
    }

    /// Hands on the voxels of a tiny box a brick at a time, which is mostly once.
    template <class Slots, class Sink>
    VX_HOST_DEVICE static void spread(const Slots& slots, u32 number, const Range& box,
                                      TinyMask voxels, const Sink& sink) {
        const Point first = box.low >> 3;
        const Point more = (box.high >> 3) - first;
        const i32 crossed = 4 * more.x + 2 * more.y + more.z;
        const u32 layers[tiny_side] = {layer_of(voxels, 0), layer_of(voxels, 1),
                                       layer_of(voxels, 2)};
        const Point within{box.low.x & 7, box.low.y & 7, box.low.z & 7};
        const u32 near_z = 0x01'0101U * (0xFFU >> within.z);
        const u32 near_y = ~0U >> 8 * greatest(within.y - 4, 0);
        const u32 first_place = slots.place_of(first);
        const auto put = [&](Point step) {
            const u32 slot = slots.slot_of(first_place + slots.places_over(step));
            const Point at = within - step * 8;
            const u32 own = (step.y != 0 ? ~near_y : near_y) & (step.z != 0 ? ~near_z : near_z);
            const i32 shift = 8 * at.y + at.z;
            const i32 up = greatest(shift, 0);
            VX_UNROLL
            for (i32 layer = 0; layer < tiny_side; ++layer) {
                const auto x = static_cast<u32>(at.x + layer);
                const u32 bits = layers[layer] & own;
                if (x < 8 && bits != 0)
                    sink(number, first + step, slot, x, u64{bits >> (up - shift)} << up);
            }
        };
        put({0, 0, 0});
        VX_NO_UNROLL
        for (i32 axes = crossed; axes != 0; axes = (axes - 1) & crossed)
            put({axes >> 2, axes >> 1 & 1, axes & 1});
    }
};

struct ThinRule {
    template <class Sink>
    VX_HOST_DEVICE void apply(const Contacts& work, u64 index, const Sink& sink) const {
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

    VX_HOST_DEVICE void operator()(u32, Point, u32 slot, u32 x, u64 word) const {
        atomic_or(&masks[slot * brick_words + x], word);
    }
};

/// Over contacts.
template <class Rule, class Sink>
struct Rasterize {
    Contacts work;
    Rule rule;
    Sink sink;

    VX_HOST_DEVICE void operator()(u64 index) const { rule.apply(work, index, sink); }
};

}  // namespace voxelize
