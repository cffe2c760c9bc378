// Takes the voxels of any format in any order, and makes a sparse grid of them.
#pragma once

#include <atomic>
#include <map>
#include <mutex>

#include "grid/bricks.hpp"
#include "load/description.hpp"
#include "read/source.hpp"

namespace voxelize {
class GridBuilder;
}

namespace voxelize::loading {

/// One file being read as a grid.
struct Request {
    reading::Source& source;
    std::optional<double> threshold{};
    /// Given the channels that there are, says which to load. By default all are.
    std::function<Channels(Channels)> choose_channels{};
};

class Canvas {
public:
    /// A brick with room for all of its voxels.
    struct Cell {
        BrickMask set{}, inside{};
        PerField<std::unique_ptr<std::byte[]>> fields{};
    };

    /// Paints for one thread. Several may work at once, in separate columns of bricks.
    class Brush {
    public:
        explicit Brush(Canvas& canvas)
            : canvas_(canvas), keeps_values_(has_values(canvas.header_.kind())) {}

        /// Voxels outside the grid are an error. One that is not active gives only its sign.
        void paint(const Index3& voxel, float value, bool is_active = true);

        /// The same for the part of a box that lies in the grid. `label` is for a grid whose values
        /// are not its labels.
        void fill(Box box, float value, bool is_active = true, std::uint16_t label = 0);

        /// Gives a voxel its element of a channel, if that is to be loaded.
        void store(const Index3& voxel, const Field& field, const void* element);

    private:
        Cell& cell_of(const Index3& voxel);
        void move_to(const Index3& voxel);

        Canvas& canvas_;
        bool keeps_values_;
        Range bounds_{};  ///< Of the cell, within the grid.
        Cell* cell_ = nullptr;
    };

    /// `range` is that of the values to come. The description's channels must come too.
    Canvas(const Request& request, Description description, const ValueRange& range);

    /// Throws `OptionError` if the threshold would set the voxels that a sparse file leaves out.
    void check_background(float value) const;

    [[nodiscard]] const GridHeader& header() const { return header_; }
    [[nodiscard]] const Classifier& classifier() const { return classifier_; }

    [[nodiscard]] Grid finish();

private:
    /// Where some of a column's 64 lines start or stop being full.
    struct Edge {
        std::int32_t z;
        bool opens;
        std::uint16_t label;
        std::uint64_t lines;
    };

    struct Column {
        std::vector<Edge> edges;
        std::map<std::int32_t, Cell> cells;
    };

    /// The lines that are full at some height, and the label of each. Boxes may overlap.
    struct FullLines {
        void cross(const Edge& edge);

        std::array<std::int32_t, brick_columns> depths{};
        std::uint64_t mask = 0;
        std::array<std::uint16_t, brick_columns> labels{};
    };

    Column& column_at(const Index3& voxel);
    void reserve(std::uint64_t bytes);
    void add_field(Cell& cell, const Field& field);
    void add_lines(const Box& box, std::uint16_t label);
    void build_column(GridBuilder& builder, Index3 origin, Column& column);
    void build_brick(GridBuilder& builder, const Index3& origin, const Cell& cell,
                     const FullLines& full);

    const Request& request_;
    GridHeader header_;
    Classifier classifier_;
    std::vector<Field> fields_;
    std::mutex mutex_;
    std::map<std::array<std::int32_t, 2>, Column> columns_;
    std::atomic<std::uint64_t> held_bytes_ = 0;
};

}  // namespace voxelize::loading
