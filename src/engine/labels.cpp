#include "engine/labels.hpp"

#include <algorithm>
#include <deque>

#include "core/bricks.hpp"
#include "engine/grid_builder.hpp"

namespace voxelize {
namespace {

using Labels = std::array<u16, brick_voxels>;

/// A brick, or a run of full ones, of the grid or of a part.
struct Piece {
    Index3 origin;
    i32 bricks;
    const Brick* partial;  ///< Null for a run.
    u16 label;
    bool is_paint;
};

void add_pieces(const Grid& grid, u16 paint, std::vector<Piece>& pieces) {
    for (const Brick& brick : grid.bricks())
        pieces.push_back({brick.origin, 1, &brick, paint, paint != 0});
    for (const auto& [box, label] : grid.full_boxes()) {
        pieces.push_back({box.begin, (box.end[2] - box.begin[2] + 7) / 8, nullptr,
                          paint != 0 ? paint : label, paint != 0});
    }
}

/// One column of bricks, opened up so that paint can land anywhere in it.
class Column {
public:
    Column(const Grid& grid, GridBuilder& builder)
        : grid_(grid), builder_(builder), cells_(static_cast<std::size_t>(grid.dims()[2] + 7) / 8) {
        ones_.fill(1);
        whites_.fill(white);
    }

    void repaint(std::span<const Piece> pieces) {
        for (const Piece& piece : pieces) {
            const auto first = cells_.begin() + piece.origin[2] / 8;
            std::for_each(first, first + piece.bricks, [&](Cell& cell) {
                piece.is_paint ? paint(cell, piece) : open(cell, piece);
            });
        }
        Index3 origin{pieces[0].origin[0], pieces[0].origin[1], 0};
        for (Cell& cell : cells_) {
            if (cell.is_there) close(cell, origin);
            cell = {};
            origin[2] += 8;
        }
        mixed_.clear();
    }

private:
    struct Cell {
        bool is_there = false;
        const Brick* partial = nullptr;
        u16 label = 0;
        Labels* labels = nullptr;  ///< Null if all are `label`.
    };

    void open(Cell& cell, const Piece& piece) {
        cell = {true, piece.partial, piece.label};
        if (piece.partial == nullptr) return;
        cell.labels = &mixed_.emplace_back();
        u64 index = piece.partial->first;
        for_each_bit(piece.partial->set,
                     [&](unsigned bit) { (*cell.labels)[bit] = grid_.labels()[index++]; });
    }

    void paint(Cell& cell, const Piece& piece) {
        const bool has_set_voxels =
            cell.partial != nullptr || (cell.is_there && grid_.mode() != Mode::sdf);
        if (!has_set_voxels) return;
        if (piece.partial == nullptr) {
            cell.label = piece.label;
            cell.labels = nullptr;
            return;
        }
        if (cell.labels == nullptr) {
            cell.labels = &mixed_.emplace_back();
            cell.labels->fill(cell.label);
        }
        for_each_bit(piece.partial->set, [&](unsigned bit) { (*cell.labels)[bit] = piece.label; });
    }

    void close(const Cell& cell, const Index3& origin) {
        if (cell.partial == nullptr && cell.labels == nullptr)
            return builder_.add_run(origin, 1, cell.label);
        const Brick brick = cell.partial != nullptr ? *cell.partial : full_brick(origin);
        Labels packed{};
        std::size_t count = 0;
        for_each_bit(brick.set, [&](unsigned bit) {
            packed[count++] = cell.labels != nullptr ? (*cell.labels)[bit] : cell.label;
        });
        const auto source = [&](bool is_wanted, auto stored, const auto& plain) {
            return !is_wanted                ? nullptr
                   : cell.partial != nullptr ? stored.data() + brick.first
                                             : plain.data();
        };
        builder_.add_brick(
            origin, brick.set, brick.inside,
            {source(has_values(grid_.mode()), grid_.values(), ones_), nullptr,
             source(grid_.channels().normal, grid_.normals(), zeros_),
             source(grid_.channels().color, grid_.colors(), whites_), packed.data()});
    }

    [[nodiscard]] Brick full_brick(const Index3& origin) const {
        Brick brick{origin};
        for (u32 column = 0; column < brick_columns; ++column) {
            const u64 bits = column_within(bits_as<Point>(voxel_of(origin, 8 * column)),
                                           bits_as<Point>(grid_.dims()));
            brick.set[column / 8] |= bits << 8 * (column % 8);
        }
        return brick;
    }

    const Grid& grid_;
    GridBuilder& builder_;
    std::vector<Cell> cells_;
    std::deque<Labels> mixed_;

    // The values of a run's voxels, for when paint turns one of its bricks into a partial one.
    std::array<float, brick_voxels> ones_{};
    std::array<Normal, brick_voxels> zeros_{};
    std::array<Color, brick_voxels> whites_{};
};

}  // namespace

std::vector<std::vector<u32>> triangles_by_part(const Parts& parts) {
    std::vector<std::vector<u32>> triangles(parts.names.size());
    for (u32 triangle = 0; triangle < parts.triangle_parts.size(); ++triangle)
        triangles[parts.triangle_parts[triangle]].push_back(triangle);
    return triangles;
}

Mesh mesh_of(const SourceMesh& mesh, const std::vector<u32>& triangles) {
    Mesh part;
    for (const u32 triangle : triangles) {
        for (u32 corner = 0; corner < 3; ++corner) {
            const Real3 position = mesh.corner(triangle, corner);
            part.indices.push_back(static_cast<u32>(part.indices.size()));
            part.positions.insert(part.positions.end(), {position.x, position.y, position.z});
        }
    }
    return part;
}

Grid paint_labels(const GridData& header, const Grid& grid, const std::vector<PartSolid>& parts) {
    std::vector<Piece> pieces;
    add_pieces(grid, 0, pieces);
    for (const PartSolid& part : parts) add_pieces(part.solid, part.label, pieces);
    const auto column_of = [](const Piece& piece) {
        return std::pair(piece.origin[0], piece.origin[1]);
    };
    std::ranges::stable_sort(pieces, {}, column_of);

    GridBuilder builder(header, grid.bricks().size(), grid.labels().size());
    Column column(grid, builder);
    for (auto begin = pieces.begin(); begin != pieces.end();) {
        const auto end = std::find_if(begin, pieces.end(), [&](const Piece& piece) {
            return column_of(piece) != column_of(*begin);
        });
        column.repaint({begin, end});
        begin = end;
    }
    return builder.finish();
}

}  // namespace voxelize
