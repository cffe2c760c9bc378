// Finding the buried parts of faces to a quarter of a voxel.
#pragma once

#include "boundary/suspect_steps.hpp"

namespace voxelize {

/// A column of a patch has this many squares a side, each with one bit.
inline constexpr i32 squares_per_side = 4;
inline constexpr i32 square_units = voxel_units / squares_per_side;

struct SuspectColumns {
    MeshPatches patches;
    Burial burial;
    const Suspect* suspects;
    u32* findings;
    u32* squares;  ///< Half a word for each column of each suspect. Bit 4x + y.

    /// What a column holds of its triangle.
    struct Part {
        Patch patch;
        Real3 corner;
        Polygon outline;
    };

    [[nodiscard]] VX_HOST_DEVICE Part part(SuspectColumn own) const {
        const Patch patch = patches.patch(suspects[own.suspect].patch, suspects[own.suspect].owner);
        const Real3 corner =
            Vector<u32>{own.column / 8, own.column % 8, 0}.as<double>() * voxel_units;
        return {patch, corner,
                patch.outline().within(corner.x, corner.y, voxel_units, voxel_units)};
    }

    /// `buried` has the bits of the squares that were looked at, or none if those are exposed.
    VX_HOST_DEVICE void note(SuspectColumn own, const Patch& patch, u32 buried) const {
        u32* const found = &findings[suspects[own.suspect].owner];
        if (buried == 0) return Findings::add(found, Findings::exposed);
        const bool has_area = !(patch.triangle.normal() == Vector<i64>{0, 0, 0});
        Findings::add(found, Findings::buried | (has_area ? Findings::proven : 0));
        atomic_or(&squares[(u64{own.suspect} * brick_columns + own.column) / 2],
                  buried << 16 * (own.column % 2));
    }
};

/// Over the doubtful columns. Its corners tell whether one needs a closer look.
struct FindBuriedSquares {
    SuspectColumns columns;
    const SuspectColumn* listed;
    ListView<SuspectColumn> mixed;

    VX_HOST_DEVICE void operator()(u64 place, Sharers sharers = {}) const {
        const SuspectColumn own = listed[place];
        const SuspectColumns::Part part = columns.part(own);
        if (part.outline.size() == 0) return;
        const Samples samples(part.outline);
        const u32 buried = columns.burial.buried(own.suspect, part.patch, samples, sharers);
        if (!sharers.leads()) return;
        if (buried != 0 && buried != samples.present) {
            mixed.put(atomic_add(mixed.length, u64{1}), own);
        } else {
            columns.note(own, part.patch, buried != 0 ? 0xFFFF : 0);
        }
    }
};

/// Over the squares of the columns that are partly buried. One that is partly buried too is left
/// out, so that nothing but the boundary is ever measured to.
struct LookCloser {
    SuspectColumns columns;
    ListView<SuspectColumn> mixed;

    [[nodiscard]] VX_HOST_DEVICE u64 size() const { return 16 * *mixed.length; }

    VX_HOST_DEVICE void operator()(u64 index, Sharers sharers = {}) const {
        const SuspectColumn own = mixed.items[index / 16];
        const SuspectColumns::Part part = columns.part(own);
        const auto square = static_cast<i32>(index % 16);
        const Point at =
            Point{square / squares_per_side, square % squares_per_side, 0} * square_units;
        const Polygon piece = part.outline.within(part.corner.x + at.x, part.corner.y + at.y,
                                                  square_units, square_units);
        if (piece.size() == 0) return;
        const u32 buried = columns.burial.buried(own.suspect, part.patch, Samples(piece), sharers);
        if (sharers.leads()) columns.note(own, part.patch, buried != 0 ? 1U << square : 0);
    }
};

/// Over triangles: notes which stay whole.
struct KeepWholeTriangles {
    struct Tally {
        u32 kept, proven;
        VX_HOST_DEVICE void merge(const Tally& other) {
            kept += other.kept;
            proven += other.proven;
        }
    };

    const u32* findings;
    const std::int8_t* is_distinct;  ///< It may be null.
    std::int8_t* kept;
    Tally* total;

    VX_HOST_DEVICE void operator()(u64 triangle, Tally& tally) const {
        const bool is_whole = Findings::is_whole(findings[triangle]) &&
                              (is_distinct == nullptr || is_distinct[triangle] != 0);
        kept[triangle] = is_whole ? 1 : 0;
        tally.merge({is_whole ? 1U : 0U, (findings[triangle] & Findings::proven) != 0 ? 1U : 0U});
    }
    VX_HOST_DEVICE void commit(const Tally& tally) const {
        atomic_add(&total->kept, tally.kept);
        atomic_add(&total->proven, tally.proven);
    }
};

/// Over the mesh's own triangles and the added ones, which all count.
struct WeighTriangles {
    const std::int8_t* kept;
    u32 own_count;
    std::int8_t* weights;

    VX_HOST_DEVICE void operator()(u64 triangle) const {
        weights[triangle] = triangle < own_count ? kept[triangle] : std::int8_t{1};
    }
};

}  // namespace voxelize
