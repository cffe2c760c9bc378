// Distances from a BVH. A thread takes an octet, which is 2x2x2 voxels of a cell.
#pragma once

#include "distance/cell_steps.hpp"
#include "prepare/mesh_views.hpp"

namespace voxelize {

inline constexpr u32 octets_per_brick = 8 * cells_per_brick;

/// The octets of a tile, and where their signed values go.
struct Octets {
    NearestSearch search;
    Level level;
    BrickList bricks;
    const u64* inside;  ///< Null with no sign.
    float* values;
    Packing packing{};
    u64* claims = nullptr;  ///< Unless null, it gets the nearest triangles of `packing`'s voxels.

    [[nodiscard]] VX_HOST_DEVICE Point first_voxel(u64 octet) const {
        return first_voxel_of_cell(bricks, octet / 8) + corner_of(octet % 8) * 2;
    }
    [[nodiscard]] VX_HOST_DEVICE Point centre(u64 octet) const {
        return (first_voxel(octet) + 1) * voxel_units;
    }

    [[nodiscard]] VX_HOST_DEVICE float& value(u64 octet, Point voxel) const {
        const u32 bit = bit_in_brick(voxel);
        return values[scratch_index(octet / octets_per_brick, bit / 8, bit % 8)];
    }

    /// `nearest` is null if it is not known.
    VX_HOST_DEVICE void put(u64 octet, Point voxel, float distance, const Triangle* nearest) const {
        const bool is_inside =
            inside != nullptr &&
            is_set(inside + octet / octets_per_brick * brick_words, bit_in_brick(voxel));
        value(octet, voxel) =
            level.value_at(voxel_centre(voxel), distance, is_inside ? -1 : 1, nearest, search.scale,
                           search.per_unit * static_cast<float>(voxel_units));
    }

    VX_HOST_DEVICE void put(u64 octet, Point voxel, const ExactNearest& found,
                            const Triangle* nearest) const {
        if (claims == nullptr) return put(octet, voxel, found.distance(), nearest);
        const u64 slot = octet / octets_per_brick;
        if (packing.has(slot, bit_in_brick(voxel)) && found.distance() <= search.limit)
            claims[packing.index(slot, bit_in_brick(voxel))] = found.rank();
    }
};

/// Over octets. One that takes too much effort is listed as hard, with its reaches as its values.
struct MeasureOctets {
    Octets octets;
    const Candidates* cells;
    ListView<u32> hard;

    VX_HOST_DEVICE void operator()(u64 octet) const {
        const Candidates& cell = cells[octet / 8];
        const Point first = octets.first_voxel(octet);
        const u32 count = cell.count;
        if (count == 0) {
            VX_NO_UNROLL
            for (u32 i = 0; i < 8; ++i)
                octets.put(octet, first + corner_of(i), cell.distance, nullptr);
            return;
        }
        Shortlist<half_voxel>::Notes notes;
        Shortlist<half_voxel> list(octets.search, octets.centre(octet), notes);
        const bool searches = count == Candidates::too_many;
        const u32 listed = !searches ? count : cell.positions[0] != no_link ? 1 : 0;
        VX_NO_UNROLL
        for (u32 i = 0; i < listed; ++i) list.offer(cell.positions[i]);
        if (searches && !list.search(search_effort)) {
            VX_UNROLL
            for (u32 i = 0; i < 8; ++i)
                octets.value(octet, first + corner_of(i)) = list.probes.squared_reach[i];
            return hard.put(atomic_add(hard.length, u64{1}), static_cast<u32>(octet));
        }
        list.finish();
        VX_NO_UNROLL
        for (u32 i = 0; i < 8; ++i) {
            const ExactNearest& found = notes.nearest[i];
            const BvhLeaf& leaf = octets.search.bvh.leaves[found.best.position];
            octets.put(octet, first + corner_of(i), found,
                       found.rank() != 0 ? &leaf.triangle : nullptr);
        }
    }
};

/// The search for a hard octet is shared among threads, each with this many of the BVH's leaves.
inline constexpr u32 leaves_per_share = 512;

struct HardOctets {
    const u32* listed;
    u64 count;
    u64* ranks;  ///< Of the nearest triangle to each voxel.
};

/// Over the hard octets, once for each share of the BVH.
struct SearchShares {
    Octets octets;
    HardOctets hard;

    VX_HOST_DEVICE void operator()(u64 index) const {
        const u64 place = index % hard.count;
        const u64 octet = hard.listed[place];
        const Point first = octets.first_voxel(octet);
        Shortlist<half_voxel>::Notes notes;
        Shortlist<half_voxel> list(octets.search, octets.centre(octet), notes);
        VX_UNROLL
        for (u32 i = 0; i < 8; ++i)
            list.probes.squared_reach[i] = octets.value(octet, first + corner_of(i));
        const auto begin = static_cast<u32>(index / hard.count * leaves_per_share);
        search_among(
            octets.search.bvh, begin, begin + leaves_per_share,
            [&](const Range& box, u32 link) { return list.probes.reaches(box, link); },
            [&](u32 position) { list.offer(position); });
        list.finish();
        VX_NO_UNROLL
        for (u32 i = 0; i < 8; ++i) {
            const u64 rank = notes.nearest[i].rank();
            if (rank > atomic_load(&hard.ranks[8 * place + i]))
                atomic_max(&hard.ranks[8 * place + i], rank);
        }
    }
};

/// Over the voxels of the hard octets.
struct FinishHardOctets {
    Octets octets;
    HardOctets hard;
    SnappedMesh mesh;

    VX_HOST_DEVICE void operator()(u64 index) const {
        const u64 octet = hard.listed[index / 8];
        const Point voxel = octets.first_voxel(octet) + corner_of(index % 8);
        const u64 rank = hard.ranks[index];
        if (rank == 0) return octets.put(octet, voxel, HUGE_VALF, nullptr);
        const Triangle triangle = mesh.triangle(claimant(rank));
        const NearestPoint nearest =
            TriangleProbe(triangle, octets.search.scale).nearest_to(voxel_centre(voxel));
        octets.put(octet, voxel, ExactNearest{{nearest.squared_distance, rank, 0}}, &triangle);
    }
};

/// Over the columns of bricks: leaves magnitudes in place of signed values.
struct SplitValues {
    BrickList bricks;
    float band;
    float* values;
    u8* active;  ///< Null if only the sign is wanted.
    u8* inside;  ///< Null if there is none.

    VX_HOST_DEVICE void operator()(u64 index) const {
        u32 near = 0;
        u32 negative = 0;
        VX_UNROLL
        for (u32 z = 0; z < 8; ++z) {
            float& value = values[scratch_index(index / brick_columns, index % brick_columns, z)];
            negative |= bits_as<u32>(value) >> 31 << z;
            if (magnitude(value) >= band) continue;
            near |= 1U << z;
            value = magnitude(value);
        }
        const u32 within = column_within(bricks.column_bottom(index), bricks.dims);
        if (active != nullptr) active[index] = static_cast<u8>(near & within);
        if (inside != nullptr) inside[index] = static_cast<u8>(negative & within);
    }
};

}  // namespace voxelize
