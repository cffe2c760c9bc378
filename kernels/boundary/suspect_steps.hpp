// Sorting the columns of patches by their cells: exposed, buried, or in need of a closer look.
#pragma once

#include "boundary/burial.hpp"

namespace voxelize {

inline constexpr u32 no_suspect = 0xFFFF'FFFF;

/// What has been found of a triangle.
struct Findings {
    static constexpr u32 exposed = 1, buried = 2;
    /// Not so for a triangle with no area, which a line cannot be asked about.
    static constexpr u32 proven = 4;

    VX_HOST_DEVICE static void add(u32* findings, u32 found) {
        if ((relaxed_load(findings) & found) != found) atomic_or(findings, found);
    }
    VX_HOST_DEVICE static bool is_cut(u32 found) { return found == (exposed | buried | proven); }
    VX_HOST_DEVICE static bool is_whole(u32 found) {
        return (found & buried) == 0 || found == (exposed | buried);
    }
};

/// The cells that a patch may pass through, in float with slack. Positions count cells from its
/// first, with the columns along z.
class PatchCells {
public:
    VX_HOST_DEVICE explicit PatchCells(const Patch& patch) {
        const Real3 normal = with_last_axis(patch.triangle.normal().as<double>(), patch.axis);
        if (normal.z == 0) return;
        const auto at = [&](Point corner) {
            return patch.local(corner) * (1.0 / voxel_units) - Real3{0.5, 0.5, 0};
        };
        const auto edge = [&](Real3 from, Real3 to) {
            const Real3 inward{from.y - to.y, to.x - from.x, 0};
            const Real3 scaled = inward * ((normal.z > 0 ? 1 : -1) / sum(magnitudes(inward)));
            return Real3{scaled.x, scaled.y, -dot(scaled, from)}.as<float>();
        };
        const Real3 a = at(patch.triangle.a);
        const Real3 b = at(patch.triangle.b);
        const Real3 c = at(patch.triangle.c);
        edges_ = {edge(a, b), edge(b, c), edge(c, a)};
        const Real3 tilt = normal * (1 / normal.z);
        plane_ = Real3{-tilt.x, -tilt.y, dot(tilt, a)}.as<float>();
        half_height_ = (magnitude(plane_.x) + magnitude(plane_.y)) / 2 + slack;
    }

    [[nodiscard]] VX_HOST_DEVICE bool has_area() const { return half_height_ != everywhere; }

    struct Column {
        i32 low, high;  ///< Empty if the triangle misses it.
        bool is_sure;   ///< Whether it does meet it, clear of the centres above.
    };

    [[nodiscard]] VX_HOST_DEVICE Column column(i32 x, i32 y) const {
        const Float3 at{static_cast<float>(x), static_cast<float>(y), 1};
        const float within = least(dot(edges_.x, at), least(dot(edges_.y, at), dot(edges_.z, at)));
        if (within < -0.5F - slack) return {1, 0, false};
        const float middle = dot(plane_, at);
        const float top = floorf(middle + half_height_);
        const bool is_tied = middle + half_height_ + tie_units / voxel_units >= top + 1;
        return {static_cast<i32>(floorf(middle - half_height_)), static_cast<i32>(top),
                within > slack && !is_tied};
    }

private:
    static constexpr float slack = 0x1p-10F, everywhere = 0x1p20F;

    Vector<Float3> edges_{};
    Float3 plane_{};
    float half_height_ = everywhere;
};

/// A patch that is not plainly exposed. Bit 8x + y stands for a column.
struct Suspect {
    u64 buried, doubtful;
    u64 first_doubtful;  ///< Its place among those of all suspects.
    u32 patch, owner;
};

struct PatchPlace {
    u32 owner;
    u32 suspect;  ///< Or `no_suspect`.
};

/// Over patches.
struct FindSuspects {
    MeshPatches patches;
    CellMap cells;
    const std::int8_t* is_distinct;
    u32* findings;
    PatchPlace* places;
    Suspect* suspects;
    Range* beams;  ///< Of the first few.
    SuspectCounts* counts;

    VX_HOST_DEVICE void operator()(u64 number, Sharers sharers = {}) const {
        const u32 owner = patches.owner(number);
        const Patch patch = patches.patch(number, owner);
        if (sharers.leads()) places[number] = {owner, no_suspect};
        if (patch.cells.empty()) return;
        if (!cells.is_in_doubt(patch.cells, sharers))
            return Findings::add(&findings[owner], Findings::exposed);
        const PatchCells shape(patch);
        const Columns found =
            sort_columns(patch, shape, is_distinct != nullptr && is_distinct[owner] < 0, sharers);
        if (!sharers.leads()) return;
        const u64 others = found.deep | found.doubtful;
        const u64 buried = found.sure & found.deep & ~(found.exposed | found.doubtful);
        const u64 doubtful =
            shape.has_area() || others == 0 ? others & ~buried : others | found.exposed;
        const u32 seen = ((found.exposed & ~doubtful) != 0 ? Findings::exposed : 0) |
                         (buried != 0 ? Findings::buried | Findings::proven : 0);
        Findings::add(&findings[owner], seen);
        if (others == 0) return;
        const u64 place = atomic_add(&counts->suspects, u64{1});
        suspects[place] = {buried, doubtful,
                           atomic_add(&counts->doubtful, u64{count_bits(doubtful)}),
                           static_cast<u32>(number), owner};
        places[number].suspect = static_cast<u32>(place);
        if (place < Beams::most)
            beams[place] = doubtful != 0 ? patch.beam() : Range{{1, 1, 1}, {0, 0, 0}};
    }

private:
    /// Those that have a cell of each kind.
    struct Columns {
        u64 exposed, deep, doubtful, sure;
    };

    [[nodiscard]] VX_HOST_DEVICE Columns sort_columns(const Patch& patch, const PatchCells& shape,
                                                      bool is_two_sided, Sharers sharers) const {
        // Sharers take a brick in fours.
        const u32 together = least(sharers.count, 4U);
        const FacePlane plane(patch.triangle);
        Columns found{};
        const auto local = [&](Point cell) {
            return with_last_axis(cell - patch.first_cell, patch.axis);
        };
        for_each_point({patch.cells.low >> 3, patch.cells.high >> 3}, sharers.own / 4,
                       sharers.count / together, [&](Point brick) {
                           const BrickHandle handle = cells.solid.find(brick);
                           const Range own = patch.cells & voxels_of(brick);
                           const Point low = local(own.low);
                           const Point high = local(own.high);
                           for_each_point(
                               {{0, low.x, low.y}, {0, high.x, high.y}}, sharers.own % 4, together,
                               [&](Point at) {
                                   const PatchCells::Column column = shape.column(at.y, at.z);
                                   const u64 bit = u64{1} << (8 * at.y + at.z);
                                   if (column.is_sure) found.sure |= bit;
                                   VX_NO_UNROLL
                                   for (i32 z = greatest(column.low, low.z);
                                        z <= least(column.high, high.z); ++z) {
                                       CellKind kind = cells.kind_for(
                                           plane, handle,
                                           patch.first_cell +
                                               from_last_axis(Point{at.y, at.z, z}, patch.axis));
                                       // A face with two sides bounds no gap.
                                       if (is_two_sided && kind == CellKind::slit)
                                           kind = CellKind::buried;
                                       if (kind == CellKind::exposed) found.exposed |= bit;
                                       if (kind == CellKind::buried) found.deep |= bit;
                                       if (kind == CellKind::doubtful || kind == CellKind::slit)
                                           found.doubtful |= bit;
                                   }
                               });
                       });
        return {sharers.united(found.exposed), sharers.united(found.deep),
                sharers.united(found.doubtful), sharers.united(found.sure)};
    }
};

struct SuspectColumn {
    u32 suspect, column;
};

/// Over the columns of each suspect: settles the plain ones, and lists the others.
struct ListDoubtfulColumns {
    const Suspect* suspects;
    u32* squares;
    SuspectColumn* listed;

    VX_HOST_DEVICE void operator()(u64 index) const {
        const Suspect& suspect = suspects[index / brick_columns];
        const u64 bit = u64{1} << index % brick_columns;
        if (index % 2 == 0)
            squares[index / 2] = ((suspect.buried & bit) != 0 ? 0xFFFF : 0) |
                                 ((suspect.buried & bit << 1) != 0 ? 0xFFFF'0000 : 0);
        if ((suspect.doubtful & bit) == 0) return;
        listed[suspect.first_doubtful + count_bits(suspect.doubtful & (bit - 1))] = {
            static_cast<u32>(index / brick_columns), static_cast<u32>(index % brick_columns)};
    }
};

}  // namespace voxelize
