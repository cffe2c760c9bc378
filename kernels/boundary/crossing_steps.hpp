// Compares the faces with the solid along the lattice edges that join voxel centres.
//
// An edge belongs to the voxel at its upper end. A cell is the cube between eight centres, and
// belongs to the highest of them.
#pragma once

#include "bricks/contacts.hpp"
#include "geometry/crossing.hpp"
#include "grid/accessor.hpp"

namespace voxelize {

/// A brick has signs of a buried face, or one beside it has.
inline constexpr u32 own_doubt = 1, nearby_doubt = 2;

/// How faces count towards the inside.
struct FaceRules {
    Weights weights;
    const std::int8_t* is_distinct;  ///< As `Facing`'s. It may be null.
    bool by_parity;
    /// Whether the crossings of a line give the solid exactly, as they do with no holes.
    bool is_exact;
    /// Whether the solid is also behind every face, so that a gap has faces that look both ways.
    bool is_directed;
};

/// How many times faces cross the edges of each brick of the solid.
struct CrossingCounts {
    u64* by_brick;  ///< Null unless the rules are exact.

    /// In a crowd, lines would cost the square of the number of faces.
    [[nodiscard]] VX_HOST_DEVICE bool asks_lines(u64 slot) const {
        return by_brick != nullptr && by_brick[slot] <= 16 * brick_voxels;
    }
};

/// Masks over the bricks of the solid.
struct EdgeMasks {
    /// Whether a face crosses the edge along each axis. Directed rules put the faces that look
    /// back in the second masks, which are otherwise the first.
    Vector<u64*> crossed, crossed_back;
    u64* repeated;  ///< Whether several cross one of the three.
    CrossingCounts counts;
};

/// Narrows a triangle's bricks to those that lines through it lead to.
struct WithLines {
    VX_HOST_DEVICE Range operator()(const Triangle& triangle, const Range& bricks) const {
        const Range box = triangle.bounds();
        const Range voxels{(box.low - half_voxel - 1) >> 8, ((box.high - half_voxel) >> 8) + 1};
        const Point size = voxels.size();
        const bool has_any =
            (size.x > 2 ? 1 : 0) + (size.y > 2 ? 1 : 0) + (size.z > 2 ? 1 : 0) >= 2;
        return has_any ? bricks & Range{voxels.low >> 3, voxels.high >> 3}
                       : Range{{1, 1, 1}, {0, 0, 0}};
    }
};

/// Over contacts, whose bricks count from the solid's first.
struct MarkCrossings {
    Contacts work;
    FaceRules rules;
    Accessor solid;
    bool are_slots_its_own;  ///< Whether the tile's bricks are the solid's.
    Range doubted;
    const u32* doubts;  ///< Zero for the bricks that are passed over. Null if none is.
    EdgeMasks edges;

    VX_HOST_DEVICE void operator()(u64 index) const {
        const auto in_doubt = [&](const Triangle& small, const Range& bricks) {
            return WithLines{}(small, bricks & doubted);
        };
        work.for_each(
            index, in_doubt, [&](u32 number, const Triangle& triangle, Point brick, u32 own) {
                if (!doubted.contains(brick)) return;
                const Point first = voxel_centre(brick * 8);
                const Range spanned{first - voxel_units, first + 7 * voxel_units};
                if (number >= work.mesh.own_count() || (triangle.bounds() & spanned).empty())
                    return;
                if (rules.is_distinct != nullptr && rules.is_distinct[number] == 0) return;
                const BrickHandle slot =
                    are_slots_its_own ? own : solid.find(brick + (solid.voxels.low >> 3));
                if (!is_listed(slot) || (doubts != nullptr && doubts[slot] == 0)) return;
                const bool is_turned = rules.is_directed && rules.weights.of(number, ~0U) < 0;
                const u32 extent = triangle.extent();
                if (extent > MediumWidths::max_extent)
                    return mark_huge(edges, triangle, is_turned, first, slot);
                if (holds_for_warp(extent <= 4 * brick_units))
                    return mark<SmallWidths>(edges, triangle, is_turned, first, slot);
                mark<MediumWidths>(edges, triangle, is_turned, first, slot);
            });
    }

private:
    /// The other two axes stay in order, so that ties break as they do in `solid`.
    VX_HOST_DEVICE static Point with_last(Point p, i32 axis) {
        return axis == 1 ? Point{p.x, p.z, p.y} : with_last_axis(p, axis);
    }

    template <class Widths>
    VX_HOST_DEVICE static void mark(const EdgeMasks& edges, const Triangle& t, bool is_turned,
                                    Point first, u64 slot) {
        using Volume = typename Widths::Volume;
        u32 count = 0;
        VX_NO_UNROLL
        for (i32 axis = 0; axis < 3; ++axis) {
            const Lines<Widths> lines(
                {with_last(t.a, axis), with_last(t.b, axis), with_last(t.c, axis)},
                with_last(first, axis));
            const auto up = lines.up();
            const bool is_lifted = axis == 2 ? nudge_raises(up) : axis == 0 || up.x >= 0;
            const Volume lift = lines.voxel_height() - (is_lifted ? 1 : 0);
            u64 words[brick_words] = {};
            lines.for_each_crossing(false, [&](i32 u, i32 v, Volume height) {
                if (height + lift < 0 || height + lift >= 8 * lines.voxel_height()) return;
                const i32 w = lines.whole_voxels(height + lift);
                const u32 bit =
                    bit_in_brick(axis == 1 ? Point{u, w, v} : from_last_axis(Point{u, v, w}, axis));
                words[bit / 64] |= u64{1} << bit % 64;
                ++count;
            });
            u64* const crossed =
                lines.faces_up() != is_turned ? edges.crossed[axis] : edges.crossed_back[axis];
            // All the atomics start before the first is waited for.
            u64 before[brick_words] = {};
            VX_UNROLL
            for (u32 x = 0; x < brick_words; ++x) {
                if (words[x] != 0)
                    before[x] = atomic_or(&crossed[slot * brick_words + x], words[x]);
            }
            VX_UNROLL
            for (u32 x = 0; x < brick_words; ++x) {
                if ((before[x] & words[x]) != 0)
                    atomic_or(&edges.repeated[slot * brick_words + x], before[x] & words[x]);
            }
        }
        if (edges.counts.by_brick != nullptr && count != 0)
            atomic_add(&edges.counts.by_brick[slot], u64{count});
    }

    VX_HOST_DEVICE_RARE static void mark_huge(EdgeMasks edges, Triangle triangle, bool is_turned,
                                              Point first, u64 slot) {
        mark<HugeWidths>(edges, triangle, is_turned, first, slot);
    }
};

/// The eight bricks that end at each of the solid's, within a range. Beyond it no face is in doubt,
/// and the masks stay zero.
struct LowerBricks {
    Accessor solid;
    Range wanted;  ///< Counted as the keys are.
    BrickHandle* handles;

    [[nodiscard]] VX_HOST_DEVICE bool are_found(u64 slot) const {
        return wanted.contains(brick_of(solid.keys[slot]));
    }
    [[nodiscard]] VX_HOST_DEVICE const BrickHandle* of_word(u64 word) const {
        return handles + word / brick_words * 8;
    }
};

/// Over the handles.
struct FindLowerBricks {
    LowerBricks lower;

    VX_HOST_DEVICE void operator()(u64 index) const {
        if (!lower.are_found(index / 8)) return;
        lower.handles[index] =
            lower.solid.find(lower.solid.brick(index / 8) - corner_of(index % 8));
    }
};

/// Over words: the voxels with an edge that a face crosses though both its ends are inside, and
/// those with one that is crossed both ways.
struct FindInnerCrossings {
    LowerBricks lower;
    EdgeMasks edges;
    u64* inner;
    u64* opposed;  ///< Null unless the rules are directed.

    VX_HOST_DEVICE void operator()(u64 word) const {
        if (!lower.are_found(word / brick_words)) return;
        const Accessor& solid = lower.solid;
        const BrickHandle* around = lower.of_word(word);
        u64 found = 0;
        u64 both = 0;
        VX_UNROLL
        for (i32 axis = 0; axis < 3; ++axis) {
            const u64 forth = edges.crossed[axis][word];
            const u64 back = edges.crossed_back[axis][word];
            both |= forth & back;
            found |=
                (forth | back) & word_beside(solid.words(around[0]), solid.words(around[4 >> axis]),
                                             word % brick_words, axis, -1);
        }
        inner[word] = found & solid.set[word];
        if (opposed == nullptr) return;
        opposed[word] = both;
        edges.repeated[word] |= both;
    }
};

/// What can be said of the faces in a cell from its corners and edges alone.
enum class CellKind : u8 {
    exposed,
    doubtful,  ///< It is on the boundary, and has other faces too.
    buried,
    slit  ///< Its corners are inside, but its faces may bound a gap between them.
};

/// The two bits of each cell's kind.
struct CellMasks {
    u64* doubtful;
    u64* deep;
};

/// Over words.
struct ClassifyCells {
    LowerBricks lower;
    const u64* inner;
    const u64* opposed;  ///< If null, any edge with repeats may pass through a gap.
    const u64* repeated;
    CrossingCounts crossings;
    const u32* doubts;  ///< May be null.
    CellMasks cells;

    VX_HOST_DEVICE void operator()(u64 word) const {
        if (!lower.are_found(word / brick_words)) return;
        const bool is_exact = crossings.asks_lines(word / brick_words);
        u64 inside[8];
        u64 deep = ~u64{0};
        u64 touched = 0;
        u64 has_inner = 0;
        u64 has_repeats = 0;
        u64 has_gaps = 0;
        VX_UNROLL
        for (u32 corner = 0; corner < 8; ++corner) {
            inside[corner] = at_corner(corner, word, lower.solid.set, ~u64{0});
            deep &= inside[corner];
            touched |= inside[corner];
            has_inner |= at_corner(corner, word, inner, 0);
            has_repeats |= at_corner(corner, word, repeated, 0);
            if (opposed != nullptr) has_gaps |= at_corner(corner, word, opposed, 0);
        }
        // `CellMap::kind_for` buries no face unless a corner is inside with the three next to it.
        u64 is_thick = 0;
        VX_UNROLL
        for (u32 corner = 0; corner < 8; ++corner)
            is_thick |=
                inside[corner] & inside[corner ^ 1] & inside[corner ^ 2] & inside[corner ^ 4];
        if (opposed == nullptr) has_gaps = has_repeats;
        const u64 slits = is_exact ? deep & (has_gaps | ~has_inner) : 0;
        const bool is_doubted = doubts != nullptr && (doubts[word / brick_words] & own_doubt) != 0;
        const u64 has_others = is_doubted ? ~u64{0} : has_inner | has_repeats;
        cells.deep[word] = deep;
        cells.doubtful[word] = slits | ((is_exact ? touched : is_thick) & ~deep & has_others);
    }

private:
    /// The masks' bit for that corner of each of the word's cells.
    [[nodiscard]] VX_HOST_DEVICE u64 at_corner(u32 corner, u64 word, const u64* masks,
                                               u64 in_run) const {
        const BrickHandle* around = lower.of_word(word);
        const auto x = static_cast<u32>(word % brick_words);
        const auto along_x = [&](u32 brick) {
            const MaskReader own{masks, around[brick], in_run};
            const MaskReader before{masks, around[brick + 4], in_run};
            return (corner & 4) != 0 ? word_beside(own, before, x, 0, -1) : own(x);
        };
        const auto along_y = [&](u32 brick) {
            return (corner & 2) != 0 ? from_before(along_x(brick), along_x(brick + 2), 1)
                                     : along_x(brick);
        };
        return (corner & 1) != 0 ? from_before(along_y(0), along_y(1), 2) : along_y(0);
    }
};

/// The middles of the edges that leave the solid and cross no face, which is where a hole's closure
/// is. An index stands for one of the six directions out of a brick and the run above it.
struct Closures {
    using Item = Triangle;  ///< Whose corners are one point.

    Accessor solid;
    EdgeMasks edges;

    template <class Visit>
    VX_HOST_DEVICE void for_each(u64 index, Visit visit) const {
        for_each_word(index, [&](Point brick, u32 x, u64 bits, Point way) {
            for (; bits != 0; bits &= bits - 1) {
                const Point voxel = voxel_in_brick(brick, 64 * x + lowest_bit(bits));
                const Point middle = voxel_centre(voxel) + way * half_voxel;
                visit(Triangle{middle, middle, middle});
            }
        });
    }

private:
    template <class Visit>
    VX_HOST_DEVICE void for_each_word(u64 index, Visit visit) const {
        const u64 slot = index / 6;
        const auto axis = static_cast<i32>(index % 6 / 2);
        const i32 step = index % 2 == 0 ? -1 : 1;
        const Point way = along(axis) * step;
        const Range starts = solid.voxels & Range{solid.voxels.low - way, solid.voxels.high - way};
        const Point bottom = solid.brick(slot);
        const i32 top = bottom.z + solid.runs[slot];
        for (Point brick = bottom; brick.z <= top; ++brick.z) {
            const BrickHandle own = brick == bottom ? static_cast<BrickHandle>(slot) : full_brick;
            i32 last = 0;
            const BrickHandle next = solid.find(brick + way, &last);
            if (own == full_brick && next == full_brick) {
                brick.z = greatest(brick.z, last - way.z);
                continue;
            }
            const MaskReader crossed{edges.crossed[axis], own};
            const MaskReader next_crossed{edges.crossed[axis], next};
            for (u32 x = 0; x < brick_words; ++x) {
                const u64 leaving =
                    solid.words(own)(x) &
                    ~word_beside(solid.words(own), solid.words(next), x, axis, step);
                if (leaving == 0) continue;
                const u64 covered =
                    step < 0 ? crossed(x) : word_beside(crossed, next_crossed, x, axis, 1);
                visit(brick, x, leaving & ~covered & word_in_range(brick * 8, x, starts), way);
            }
        }
    }
};

}  // namespace voxelize
