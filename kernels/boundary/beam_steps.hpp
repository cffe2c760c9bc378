// The faces that lines through a suspect may cross. They are found in a BVH, unless the suspects
// are so few that listing the faces in each one's beam is quicker than building it.
#pragma once

#include "bvh/traversal.hpp"
#include "prepare/mesh_views.hpp"
#include "runtime/step.hpp"

namespace voxelize {

struct SuspectCounts {
    u64 suspects, doubtful;
    u64 overflows;  ///< Not zero if a beam has more faces than it can list.
};

struct Beams {
    static constexpr u32 most = 256, capacity = 512;

    u32* lengths;
    u32* faces;
};

/// Over 2 to the power of `share_bits` indices for each triangle.
struct ListFacesInBeams {
    SnappedMesh mesh;
    Range hub;  ///< Every beam goes through it.
    const Range* boxes;
    u32 share_bits;
    Beams beams;
    SuspectCounts* counts;

    VX_HOST_DEVICE void operator()(u64 index) const {
        if (counts->doubtful == 0 || counts->suspects > Beams::most) return;
        const u64 number = index >> share_bits;
        const u32 shares = 1U << share_bits;
        const Range box = mesh.triangle(number).bounds();
        const Range both = box & hub;
        const auto misses = [&](i32 axis) { return both.low[axis] > both.high[axis] ? 1 : 0; };
        if (misses(0) + misses(1) + misses(2) > 1) return;
        const auto count = static_cast<u32>(counts->suspects);
        for (u32 beam = index & (shares - 1); beam < count; beam += shares) {
            if ((box & boxes[beam]).empty()) continue;
            const u32 place = atomic_add(&beams.lengths[beam], 1U);
            if (place >= Beams::capacity)
                return static_cast<void>(atomic_or(&counts->overflows, u64{1}));
            beams.faces[beam * Beams::capacity + place] = static_cast<u32>(number);
        }
    }
};

struct FaceFinder {
    SnappedMesh mesh;
    BoxBvh bvh;
    Beams beams;  ///< Null if there is a BVH.

    /// Calls `visit(number, triangle)` for the faces whose boxes meet `lines`, each in one of the
    /// sharers. False if it gave up, which a search that is not thorough does soon.
    template <class Visit>
    VX_HOST_DEVICE bool for_each(u32 suspect, const Range& lines, Sharers sharers, bool is_thorough,
                                 Visit visit) const {
        const auto is_met = [&](const Range& box, u32 = 0) { return !(box & lines).empty(); };
        if (beams.faces == nullptr) {
            const auto visit_leaf = [&](u32 position) {
                visit(bvh.leaves[position].number, bvh.leaves[position].triangle);
                return true;
            };
            return is_thorough ? search_slices(sharers, is_met, visit_leaf)
                               : search_wanted(bvh, quick_effort, is_met, visit_leaf);
        }
        const u32* const faces = beams.faces + u64{suspect} * Beams::capacity;
        const u32 length = beams.lengths[suspect];
        // They are found first, so that the sharers then visit theirs together.
        for (u32 first = sharers.own; first < length; first += 32 * sharers.count) {
            u32 met = 0;
            for (u32 i = 0; i < 32 && first + i * sharers.count < length; i += 4) {
                VX_UNROLL
                for (u32 j = i; j < i + 4; ++j) {
                    const u32 place = first + j * sharers.count;
                    Fault unused{};
                    const Range box =
                        mesh.own_triangle(faces[least(place, length - 1)], unused).bounds();
                    met |= is_met(box) && place < length ? 1U << j : 0;
                }
            }
            for (; met != 0; met &= met - 1) {
                const u32 number = faces[first + lowest_bit(met) * sharers.count];
                visit(number, mesh.triangle(number));
            }
        }
        return true;
    }

private:
    /// In boxes. The limits keep launches short.
    static constexpr u32 quick_effort = 1024, slice_effort = 4096, whole_effort = 40'000;
    static constexpr u32 slices = 128;

    template <class Wants, class Visit>
    VX_HOST_DEVICE bool search_slices(Sharers sharers, Wants wants, Visit visit) const {
        u32 spent = 0;
        for (u64 slice = sharers.own; slice < slices && spent <= whole_effort;
             slice += sharers.count) {
            const auto begin = static_cast<u32>(bvh.count * slice / slices);
            const auto end = static_cast<u32>(bvh.count * (slice + 1) / slices);
            u32 boxes = 0;
            if (begin != end)
                search_among(
                    bvh, begin, end,
                    [&](const Range& box, u32) { return ++boxes < slice_effort && wants(box); },
                    visit);
            spent += boxes < slice_effort ? boxes : whole_effort + 1;
        }
        return sharers.sum(spent) <= whole_effort;
    }
};

}  // namespace voxelize
