#include "grid/labels.hpp"

#include <algorithm>
#include <deque>

#include "grid/bricks.hpp"
#include "grid/grid_builder.hpp"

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
        : grid_(grid),
          builder_(builder),
          cells_(static_cast<std::size_t>(grid.dims()[2] + 7) / 8),
          fields_(fields_in(grid.mode(), grid.channels())) {
        for (const Field& field : fields_) {
            stored_[field.id] = grid.field_bytes(field.name).data();
            const Element element = field.in_full_box(0);
            for (u32 voxel = 0; voxel < brick_voxels; ++voxel)
                std::copy_n(element.begin(), field.bytes(), std::back_inserter(plain_[field.id]));
        }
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
            cell.partial != nullptr || (cell.is_there && !is_level_set(grid_.mode()));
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
        const Brick brick = cell.partial != nullptr
                                ? *cell.partial
                                : Brick{origin, mask_within(origin, grid_.dims())};
        Labels packed{};
        std::size_t count = 0;
        for_each_bit(brick.set, [&](unsigned bit) {
            packed[count++] = cell.labels != nullptr ? (*cell.labels)[bit] : cell.label;
        });
        BrickFields own{};
        for (const Field& field : fields_) {
            own[field.id] = cell.partial != nullptr
                                ? stored_[field.id] + brick.first * field.bytes()
                                : plain_[field.id].data();
        }
        own[FieldId::label] = reinterpret_cast<const std::byte*>(packed.data());
        builder_.add_brick(origin, brick.set, brick.inside, own);
    }

    const Grid& grid_;
    GridBuilder& builder_;
    std::vector<Cell> cells_;
    std::deque<Labels> mixed_;
    std::vector<Field> fields_;
    BrickFields stored_{};
    /// The elements of a run's voxels, for when paint turns one of its bricks into a partial one.
    PerField<std::vector<std::byte>> plain_{};
};

}  // namespace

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
