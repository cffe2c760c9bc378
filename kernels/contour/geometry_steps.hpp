// Placing the vertices, and joining them into triangles.
#pragma once

#include "contour/mesh_vertex.hpp"
#include "contour/qef.hpp"
#include "contour/topology_steps.hpp"
#include "runtime/step.hpp"

namespace voxelize {

/// Over vertices: each goes to the mean of the points where the surface crosses its loop's edges.
struct PlaceVertices {
    Cells cells;
    const CellLoop* loops;
    bool is_smooth;
    MeshVertex* vertices;
    VertexAnchor* anchors;  ///< May be null.
    ListView<u32> bent;     ///< Those in cells whose distances are not a plane's.

    VX_HOST_DEVICE void operator()(u64 index) const {
        const CellLoop own = loops[index];
        const Surroundings near = cells.surroundings(own.slot);
        const Point cell = voxel_in_brick(near.brick, own.bit);
        const bool is_alone = cells.cases[own.kind].loop_count == 1;
        MeshVertex vertex{
            cell * vertex_units, {255, 255, 255}, is_alone ? u8{0} : u8{MeshVertex::fixed}};
        float levels[8] = {};
        if (is_smooth || cells.volume.colors != nullptr) {
            VX_UNROLL
            for (u32 corner = 0; corner < 8; ++corner)
                levels[corner] = near.level(cell - 1 + corner_of(corner));
        }
        if (cells.volume.colors != nullptr) vertex.color = color_of(own, near, cell, levels);
        if (is_smooth) {
            const Float3 mean = mean_crossing(own, cell, levels);
            const bool is_cell_bent = is_bent(own, cell, levels);
            vertex.position = vertex_position(cell, mean);
            if (is_cell_bent || !is_alone) vertex.flags |= MeshVertex::rough;
            if (anchors != nullptr) {
                vertex.flags |= flags_of(own, near, cell, levels);
                anchors[index] = {packed_point(cell), (mean * 256).as<u8>(), safe_place(own), 0,
                                  is_alone};
            }
            if (is_cell_bent && !vertex.is(MeshVertex::terraced))
                bent.append(static_cast<u32>(index));
        }
        vertices[index] = vertex;
    }

private:
    /// Calls `visit(axis, inside corner, outside corner)`.
    template <class Visit>
    VX_HOST_DEVICE void for_each_edge(CellLoop own, Visit visit) const {
        const CellCase kind = cells.cases[own.kind];
        VX_UNROLL
        for (i32 axis = 0; axis < 3; ++axis) {
            VX_UNROLL
            for (u32 low = 0; low < 8; ++low) {
                const u32 high = low | 4U >> axis;
                const bool starts_inside = (own.kind >> low & 1) != 0;
                if (starts_inside == ((own.kind >> high & 1) != 0)) continue;
                if (kind.loop_of(axis, low) != own.loop) continue;
                starts_inside ? visit(axis, low, high) : visit(axis, high, low);
            }
        }
    }

    [[nodiscard]] VX_HOST_DEVICE Float3 mean_crossing(CellLoop own, Point cell,
                                                      const float* levels) const {
        const Volume& volume = cells.volume;
        const bool has_distances = volume.kind == GridKind::level_set;
        // Several loops in one cell keep clear of its corners, and so of one another.
        const float margin = cells.cases[own.kind].loop_count > 1 ? 0.125F : 0;
        Float3 total{0, 0, 0};
        float count = 0;
        Float3 to_border{-1, -1, -1};
        for_each_edge(own, [&](i32 axis, u32 inside, u32 outside) {
            const float depth = magnitude(levels[inside]);
            float share = depth / greatest(depth + magnitude(levels[outside]), 1e-20F);
            // Another label's voxel is inside too, and the two meet half way.
            if (levels[outside] < 0) share = 0.5F;
            if (!volume.solid.voxels.contains(cell - 1 + corner_of(outside))) {
                share = least(has_distances ? depth / volume.sides[axis] : depth, 0.5F);
                to_border = upper(to_border, along(axis).as<float>() * (share + 1) - 1.0F);
            }
            const Point way = corner_of(outside) - corner_of(inside);
            total = total + corner_of(inside).as<float>() +
                    way.as<float>() * clamped(share, margin, 1 - margin);
            ++count;
        });
        // Where the grid cuts the solid, the cut is flat up to its rim.
        const auto placed = [&](i32 axis) {
            float at = total[axis] / count;
            if (to_border[axis] >= 0) at = cell[axis] == 0 ? 1 - to_border[axis] : to_border[axis];
            return clamped(at, 0x1p-7F, 1 - 0x1p-7F);
        };
        return {placed(0), placed(1), placed(2)};
    }

    /// The cell's middle, or near it towards the loop's own edges if there are several.
    [[nodiscard]] VX_HOST_DEVICE Vector<u8> safe_place(CellLoop own) const {
        if (cells.cases[own.kind].loop_count == 1) return {128, 128, 128};
        Point total{0, 0, 0};
        i32 count = 0;
        for_each_edge(own, [&](i32, u32 inside, u32 outside) {
            total = total + corner_of(inside) + corner_of(outside) - 1;
            ++count;
        });
        return (total * 64 / count + 128).as<u8>();
    }

    [[nodiscard]] VX_HOST_DEVICE u8 flags_of(CellLoop own, const Surroundings& near, Point cell,
                                             const float* levels) const {
        const Volume& volume = cells.volume;
        const bool has_distances = volume.kind == GridKind::level_set;
        bool is_halved = true;
        u8 flags = 0;
        for_each_edge(own, [&](i32, u32 inside, u32 outside) {
            // Another label's voxel is inside too.
            is_halved &= levels[outside] < 0 ||
                         magnitude(magnitude(levels[inside]) - levels[outside]) < 1e-4F;
            if (!has_distances || levels[inside] <= -0.499F) flags |= MeshVertex::deep;
        });
        VX_UNROLL
        for (u32 corner = 0; corner < 8; ++corner) {
            if (levels[corner] <= -1 && cells.cases[own.kind].loop_count == 1)
                flags |= MeshVertex::deep;
        }
        if (!volume.solid.voxels.contains(Range{cell - 1, cell})) flags |= MeshVertex::fixed;
        if (!is_halved || (has_distances && is_lattice_corner(levels))) return flags;
        const u32 signs = (own.kind & 1) != 0 ? ~own.kind & 0xFF : own.kind & 0xFF;
        const bool is_tread = signs == 0xF0 || signs == 0xCC || signs == 0xAA;
        flags |= MeshVertex::terraced | (has_distances && is_tread ? 0 : MeshVertex::relaxing);
        VX_NO_UNROLL
        for (u32 end = 0; end < 24; ++end) {
            const u32 corner = end % 8;
            const auto axis = static_cast<i32>(end / 8);
            const u32 other = corner ^ 4U >> axis;
            const bool is_inside = (own.kind >> corner & 1) != 0;
            if (is_inside != ((own.kind >> other & 1) != 0) &&
                is_inside != near.is_inside(cell - 1 + corner_of(corner) * 2 - corner_of(other)))
                return flags | MeshVertex::thin | MeshVertex::rough;
        }
        return flags;
    }

    /// Faces on the lattice halve their edges as a hole's closure does. But a closure is points,
    /// so no voxel is the root of a half or of three quarters from it.
    VX_HOST_DEVICE static bool is_lattice_corner(const float* levels) {
        bool is_corner = false;
        VX_UNROLL
        for (u32 corner = 0; corner < 8; ++corner)
            is_corner |= magnitude(magnitude(levels[corner]) - 0.79F) < 0.09F;
        return is_corner;
    }

    /// That of the voxel nearest to the surface, with a liking for those inside.
    [[nodiscard]] VX_HOST_DEVICE Vector<u8> color_of(CellLoop own, const Surroundings& near,
                                                     Point cell, const float* levels) const {
        u32 ends = 0;
        for_each_edge(own,
                      [&](i32, u32 inside, u32 outside) { ends |= 1U << inside | 1U << outside; });
        Vector<u8> color{255, 255, 255};
        float best = HUGE_VALF;
        VX_UNROLL
        for (u32 corner = 0; corner < 8; ++corner) {
            const float cost =
                magnitude(levels[corner]) + ((own.kind >> corner & 1) != 0 ? 0 : 0.5F);
            if ((ends >> corner & 1) == 0 || cost >= best) continue;
            const u64 index = near.index_of(cell - 1 + corner_of(corner));
            if (index == Surroundings::inactive) continue;
            best = cost;
            color = cells.volume.colors[index];
        }
        return color;
    }

    [[nodiscard]] VX_HOST_DEVICE bool is_bent(CellLoop own, Point cell, const float* levels) const {
        const Volume& volume = cells.volume;
        if (volume.kind != GridKind::level_set || cells.cases[own.kind].loop_count > 1 ||
            !volume.solid.voxels.contains(Range{cell - 1, cell}))
            return false;
        Float3 slope{0, 0, 0};
        float mean = 0;
        u32 negative = 0;
        VX_UNROLL
        for (u32 corner = 0; corner < 8; ++corner) {
            slope = slope + (corner_of(corner).as<float>() - 0.5F) * (levels[corner] / 2);
            mean += levels[corner] / 8;
            negative |= levels[corner] < 0 ? 1U << corner : 0;
        }
        const Float3 gradient{slope.x / volume.sides.x, slope.y / volume.sides.y,
                              slope.z / volume.sides.z};
        float bend = magnitude(length(gradient) - 1);
        VX_UNROLL
        for (u32 corner = 0; corner < 8; ++corner) {
            const float on_plane = mean + dot(slope, corner_of(corner).as<float>() - 0.5F);
            bend = greatest(bend, magnitude(levels[corner] - on_plane));
        }
        return bend > 0.04F && negative == own.kind % 256;
    }
};

/// Over the vertices in bent cells.
struct SharpenVertices {
    Cells cells;
    const CellLoop* loops;
    ListView<u32> bent;
    MeshVertex* vertices;
    VertexAnchor* anchors;  ///< May be null.

    [[nodiscard]] VX_HOST_DEVICE u64 size() const { return *bent.length; }

    VX_HOST_DEVICE void operator()(u64 index) const {
        const Volume& volume = cells.volume;
        const CellLoop own = loops[bent.items[index]];
        MeshVertex& vertex = vertices[bent.items[index]];
        const Surroundings near = cells.surroundings(own.slot);
        const Point cell = voxel_in_brick(near.brick, own.bit);
        DistanceBlock
            block;  // NOLINT(cppcoreguidelines-pro-type-member-init): filled as it is used
        block.band = volume.band;
        block.sides = volume.sides;
        const auto read_row = [&](Point first, float* six) {
            near.six_levels(cell - 1 + first, six);
        };
        Float3 point = ((vertex.position - cell * vertex_units).as<float>() / vertex_units + 0.5F) *
                       volume.sides;
        const Feature feature = move_to_sharp_point(block, read_row, point);
        const Float3 within{point.x / volume.sides.x, point.y / volume.sides.y,
                            point.z / volume.sides.z};
        if (!(largest(magnitudes(within - 0.5F)) < 1.95F)) return;
        const Point position = vertex_position(cell, within);
        if (!Range{{0, 0, 0}, volume.solid.voxels.size() * vertex_units}.contains(position)) return;
        vertex.position = position;
        if (feature != Feature::none) vertex.flags |= MeshVertex::sharp;
        // In a fold, a corner is the last to give way.
        if (feature == Feature::corner && anchors != nullptr)
            anchors[bent.items[index]].retreats = -2 * VertexAnchor::last_retreat;
    }
};

/// The bricks of all the cells that the surface passes through.
struct AllCells : BrickMap {
    VX_HOST_DEVICE static bool has_quad(Point /*cell*/, u32 /*far_corner*/) { return true; }
};

/// Only some of them. A quad that reaches past those is left with no area.
struct SomeCells {
    Accessor bricks;

    [[nodiscard]] VX_HOST_DEVICE u32 slot_of(Point brick) const { return bricks.find(brick); }

    [[nodiscard]] VX_HOST_DEVICE bool has_quad(Point cell, u32 far_corner) const {
        bool has_all = true;
        for_each_point({(cell - corner_of(far_corner)) >> 3, cell >> 3}, [&](Point brick) {
            has_all &= brick == cell >> 3 || is_listed(bricks.find(brick));
        });
        return has_all;
    }
};

/// Over a tile's own vertices, which come after the `skipped` ones of the layer before it.
template <class Map>
struct MakeQuads {
    Cells cells;
    Map map;  ///< `AllCells` or `SomeCells`.
    CellNumbers numbers;
    const CellLoop* loops;
    const MeshVertex* vertices;
    MeshCounts skipped;
    u32 first_vertex;  ///< The number of its first own vertex in the whole mesh.
    bool is_mirrored;
    Vector<u32>* triangles;
    FaceTag* tags;  ///< Null but for blocks.

    VX_HOST_DEVICE void operator()(u64 index) const {
        const auto vertex = static_cast<u32>(index + skipped.vertices);
        const CellLoop own = loops[vertex];
        const u32 axes = crossed_axes(own.kind);
        if (axes == 0) return;
        const Point cell = voxel_in_brick(brick_of(cells.keys[own.slot]), own.bit);
        const u64 first = numbers.first_quads[u64{own.slot} * brick_words + own.bit / 64] +
                          own.quads_before - skipped.quads;
        for (u32 left = axes; left != 0; left &= left - 1) {
            const i32 axis = lowest_bit(left);
            if (cells.cases[own.kind].loop_of(axis, 0) != own.loop) continue;
            const u32 u = 4U >> (axis + 1) % 3;
            const u32 v = 4U >> (axis + 2) % 3;
            const bool faces_up = ((own.kind & 1) != 0) != is_mirrored;
            const u64 quad = first + count_bits(axes & ~left);
            if (tags != nullptr) tags[2 * quad] = tags[2 * quad + 1] = tag_of(own, cell, axis);
            if (!map.has_quad(cell, u | v)) {
                triangles[2 * quad] = triangles[2 * quad + 1] = {vertex, vertex, vertex};
                continue;
            }
            add_quad(quad, vertex, find(cell, axis, faces_up ? u : v), find(cell, axis, u | v),
                     find(cell, axis, faces_up ? v : u));
        }
    }

private:
    [[nodiscard]] VX_HOST_DEVICE FaceTag tag_of(CellLoop own, Point cell, i32 axis) const {
        const i32 step = (own.kind & 1) != 0 ? 0 : 1;
        FaceTag tag{{255, 255, 255}, static_cast<u8>(2 * axis + step)};
        if (cells.volume.colors == nullptr) return tag;
        const u64 index = cells.surroundings(own.slot).index_of(cell - 1 + along(axis) * step);
        if (index != Surroundings::inactive) tag.color = cells.volume.colors[index];
        return tag;
    }

    /// The vertex of the cell that has the edge from `cell`'s lowest corner at its own `corner`.
    [[nodiscard]] VX_HOST_DEVICE u32 find(Point cell, i32 axis, u32 corner) const {
        const Point other = cell - corner_of(corner);
        const u32 bit = bit_in_brick(other);
        const u64 word = u64{map.slot_of(other >> 3)} * brick_words + bit / 64;
        auto vertex = static_cast<u32>(numbers.first_loops[word]) +
                      count_bits(numbers.mixed[word] & ((u64{1} << bit % 64) - 1));
        CellLoop found = loops[vertex];
        while (found.bit != bit) found = loops[++vertex];
        return vertex + cells.cases[found.kind].loop_of(axis, corner);
    }

    /// It is cut along a sharp edge if that folds neither half over, and else where it is flatter.
    VX_HOST_DEVICE void add_quad(u64 quad, u32 a, u32 b, u32 c, u32 d) const {
        const MeshVertex corners[4] = {vertices[a], vertices[b], vertices[c], vertices[d]};
        const auto from_a = [&](u32 i) {
            return (corners[i].position - corners[0].position).as<float>();
        };
        const Float3 normal = cross(from_a(2), from_a(3) - from_a(1));
        const float whole = dot(normal, normal);
        const auto smaller_half = [&](Float3 half) {
            return least(dot(half, normal), whole - dot(half, normal));
        };
        const auto merit = [&](float half, u32 end) {
            const bool is_edge =
                corners[end].is(MeshVertex::sharp) && corners[end + 2].is(MeshVertex::sharp);
            return half + (is_edge && half > 0.01F * whole ? whole : 0);
        };
        // Labels that share a wall must cut it alike.
        const u32 flags = corners[0].flags | corners[1].flags | corners[2].flags | corners[3].flags;
        const bool is_along_ac = (flags & MeshVertex::terraced) != 0 ||
                                 merit(smaller_half(cross(from_a(1), from_a(2))), 0) >=
                                     merit(smaller_half(cross(from_a(1), from_a(3))), 1);
        const u32 shift = first_vertex - static_cast<u32>(skipped.vertices);
        triangles[2 * quad] = Vector<u32>{a, b, is_along_ac ? c : d} + shift;
        triangles[2 * quad + 1] = Vector<u32>{is_along_ac ? a : b, c, d} + shift;
    }
};

/// From vertices to the world.
struct VertexFrame {
    Real3 origin;
    Vector<Real3> axes;  ///< A voxel's sides.

    [[nodiscard]] VX_HOST_DEVICE Real3 world(Point position) const {
        const Real3 voxels = position.as<double>() * (1.0 / vertex_units);
        return origin + (axes.x * voxels.x + axes.y * voxels.y + axes.z * voxels.z);
    }
};

/// Over vertices.
template <class T>
struct CopyPositions {
    const MeshVertex* vertices;
    VertexFrame frame;
    Vector<T>* out;

    VX_HOST_DEVICE void operator()(u64 index) const {
        out[index] = frame.world(vertices[index].position).template as<T>();
    }
};

/// Over vertices or faces.
template <class Colored>
struct CopyColors {
    const Colored* items;
    Vector<u8>* out;

    VX_HOST_DEVICE void operator()(u64 index) const { out[index] = items[index].color; }
};

}  // namespace voxelize
