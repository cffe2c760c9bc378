#include "grid/labels.hpp"

#include <tbb/parallel_sort.h>

#include <algorithm>
#include <deque>
#include <numeric>

#include "grid/bricks.hpp"
#include "grid/grid_builder.hpp"
#include "grid/grid_data.hpp"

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

/// Calls `visit` with each brick and run.
template <class Visit>
void for_each_piece(const Grid& grid, Visit visit) {
    for (const Brick& brick : grid.bricks()) visit(Piece{brick.origin, 1, &brick, 0, false});
    for (const auto& [box, label] : grid.full_boxes())
        visit(Piece{box.begin, (box.end[2] - box.begin[2] + 7) / 8, nullptr, label, false});
}

/// Moves the pieces of the parts to where they belong, and drops what lies outside `dims`.
void add_paint(const PartSolids& parts, Point dims, std::vector<Piece>& pieces) {
    const PartLayout& layout = parts.layout;
    for_each_piece(parts.solids, [&](const Piece& piece) {
        std::size_t index = 0;
        for (std::size_t axis = 0; axis < 3; ++axis)
            index = index * static_cast<std::size_t>(layout.counts[axis]) +
                    static_cast<std::size_t>(piece.origin[axis] / layout.pitch[axis]);
        if (index >= layout.cells.size()) return;
        const auto& [label, shift] = layout.cells[index];
        const Point low = (to_point(piece.origin) + to_point(shift)) >> 3;
        const Range kept = Range{low, low + Point{0, 0, piece.bricks - 1}} & all_bricks(dims);
        if (!kept.empty())
            pieces.push_back({to_index3(kept.low * 8), kept.size().z, piece.partial, label, true});
    });
}

/// For each label, a number that is larger for those that win.
std::vector<i64> ranks_of(std::span<const Piece> paint, Point dims, LabelPriority priority) {
    std::vector<i64> ranks(std::size_t{UINT16_MAX} + 1);
    std::iota(ranks.begin(), ranks.end(), 0);
    if (priority == LabelPriority::first) std::ranges::reverse(ranks);
    if (priority != LabelPriority::smallest) return ranks;
    for (const Piece& piece : paint) {
        const Point low = to_point(piece.origin);
        u64 voxels = 0;
        for (u32 x = 0; piece.partial != nullptr && x < brick_words; ++x)
            voxels += count_bits(piece.partial->set[x] & word_within(low, x, dims));
        if (piece.partial == nullptr)
            voxels = Range{low, lower(low + Point{8, 8, 8 * piece.bricks}, dims) - 1}.volume();
        ranks[piece.label] -= static_cast<i64>(voxels << 16);
    }
    return ranks;
}

/// One column of bricks, opened up so that paint can land anywhere in it.
class Column {
public:
    Column(const Grid& grid, const PartPaint& paint, GridBuilder& builder)
        : grid_(grid),
          paint_(paint),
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
        label_the_rest(origin);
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
                     [&](unsigned bit) { (*cell.labels)[bit] = labels_in(grid_)[index++]; });
    }

    [[nodiscard]] bool has_set_voxels(const Cell& cell) const {
        return cell.partial != nullptr || (cell.is_there && !is_level_set(grid_.mode()));
    }

    Labels& labels_of(Cell& cell) {
        if (cell.labels == nullptr) {
            cell.labels = &mixed_.emplace_back();
            cell.labels->fill(cell.label);
        }
        return *cell.labels;
    }

    void paint(Cell& cell, const Piece& piece) {
        if (!has_set_voxels(cell)) return;
        if (piece.partial == nullptr) {
            cell.label = piece.label;
            cell.labels = nullptr;
            return;
        }
        Labels& labels = labels_of(cell);
        for_each_bit(piece.partial->set, [&](unsigned bit) { labels[bit] = piece.label; });
    }

    [[nodiscard]] BrickMask unlabelled_in(const Cell& cell, const Index3& origin) const {
        if (!has_set_voxels(cell) || (cell.labels == nullptr && cell.label != 0)) return {};
        const BrickMask set =
            cell.partial != nullptr ? cell.partial->set : mask_within(origin, grid_.dims());
        if (cell.labels == nullptr) return set;
        BrickMask rest{};
        for_each_bit(set, [&](unsigned bit) {
            if ((*cell.labels)[bit] == 0) rest[bit / 64] |= u64{1} << bit % 64;
        });
        return rest;
    }

    void label_the_rest(Index3 origin) {
        std::vector<Index3> origins;
        std::vector<BrickMask> masks;
        for (const Cell& cell : cells_) {
            if (const BrickMask rest = unlabelled_in(cell, origin); !is_empty(rest)) {
                origins.push_back(origin);
                masks.push_back(rest);
            }
            origin[2] += 8;
        }
        if (origins.empty()) return;
        if (!nearest_part_) nearest_part_ = paint_.prepare_search();
        const std::vector<u16> found = nearest_part_(origins, masks);
        auto next = found.begin();
        for (std::size_t i = 0; i < origins.size(); ++i) {
            Labels& labels = labels_of(cells_[static_cast<std::size_t>(origins[i][2] / 8)]);
            for_each_bit(masks[i], [&](unsigned bit) { labels[bit] = *next++; });
        }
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
    const PartPaint& paint_;
    NearestPart nearest_part_;
    GridBuilder& builder_;
    std::vector<Cell> cells_;
    std::deque<Labels> mixed_;
    std::vector<Field> fields_;
    BrickFields stored_{};
    /// The elements of a run's voxels, for when paint turns one of its bricks into a partial one.
    PerField<std::vector<std::byte>> plain_{};
};

}  // namespace

Grid paint_labels(const Grid& grid, const PartPaint& paint) {
    const Point dims = to_point(grid.dims());
    std::vector<Piece> pieces;
    for (const PartSolids& some : paint.solids) add_paint(some, dims, pieces);
    const std::vector<i64> ranks = ranks_of(pieces, dims, paint.priority);
    for_each_piece(grid, [&](const Piece& piece) { pieces.push_back(piece); });
    const auto column_of = [](const Piece& piece) {
        return std::pair(piece.origin[0], piece.origin[1]);
    };
    const auto order_of = [&](const Piece& piece) {
        return std::pair(column_of(piece), piece.is_paint ? ranks[piece.label] : INT64_MIN);
    };
    tbb::parallel_sort(pieces,
                       [&](const Piece& a, const Piece& b) { return order_of(a) < order_of(b); });

    GridBuilder builder(GridAccess::data_of(grid).header(), grid.bricks().size(),
                        labels_in(grid).size());
    Column column(grid, paint, builder);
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
