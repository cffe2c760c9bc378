// OBJ: a quad wherever a set voxel meets an unset one, on vertices that the quads share.
#include <fmt/format.h>

#include <numeric>

#include "write/mesh_files.hpp"
#include "write/sparse.hpp"

namespace voxelize::writing {
namespace {

/// A lattice point as one number that sorts by x, then y, then z.
using Corner = std::uint64_t;
using Quad = std::array<Corner, 4>;

constexpr std::array<unsigned, 3> corner_shifts{40, 20, 0};

Corner corner_at(const Index3& point) {
    Corner corner = 0;
    for (std::size_t axis = 0; axis < 3; ++axis)
        corner |= Corner(point[axis]) << corner_shifts[axis];
    return corner;
}

std::size_t coordinate_of(Corner corner, std::size_t axis) {
    return corner >> corner_shifts[axis] & 0xFFFFF;
}

/// Anticlockwise seen from outside.
Quad quad_of(const Index3& voxel, std::size_t axis, int step) {
    const auto unit = [axis](std::size_t next) {
        return Corner{1} << corner_shifts[(axis + next) % 3];
    };
    const Corner low = corner_at(voxel) + (step > 0 ? unit(0) : 0);
    const Corner u = unit(step > 0 ? 1 : 2);
    const Corner v = unit(step > 0 ? 2 : 1);
    return {low, low + u, low + u + v, low + v};
}

BrickMask mask_at(const Grid& grid, const Index3& origin) {
    const Index3 above{origin[0], origin[1], origin[2] + 8};
    const auto brick = sorted_between(grid.bricks(), origin, above);
    if (!brick.empty()) return brick.front().set;
    const auto below = sorted_between(grid.full_boxes(), {origin[0], origin[1], 0}, above);
    if (below.empty() || below.back().box.end[2] <= origin[2]) return {};
    return mask_within(origin, grid.dims());
}

/// Visits each brick of a layer with the voxels whose face shows, for each of six directions.
template <class Visit>
void for_each_side(const Grid& grid, std::size_t layer, Visit visit) {
    const auto visit_brick = [&](const Index3& origin, const BrickMask& mask) {
        for (std::size_t axis = 0; axis < 3; ++axis) {
            for (const int step : {-1, 1}) {
                Index3 next = origin;
                next[axis] += 8 * step;
                BrickMask shown = neighbours_of(mask, mask_at(grid, next), axis, step);
                for (std::size_t x = 0; x < 8; ++x) shown[x] = mask[x] & ~shown[x];
                visit(origin, shown, axis, step);
            }
        }
    };
    const auto x = static_cast<std::int32_t>(layer * 8);
    for (const Brick& brick : in_layer(grid.bricks(), x)) visit_brick(brick.origin, brick.set);
    for (const FullBox& full : in_layer(grid.full_boxes(), x)) {
        for (const Index3& origin : outer_bricks_of(grid, full)) {
            visit_brick(origin, mask_within(origin, grid.dims()));
        }
    }
}

template <class Visit>
void for_each_quad(const Grid& grid, std::size_t layer, Visit visit) {
    for_each_side(
        grid, layer, [&](const Index3& origin, const BrickMask& shown, std::size_t axis, int step) {
            for_each_bit(shown,
                         [&](unsigned bit) { visit(quad_of(voxel_of(origin, bit), axis, step)); });
        });
}

void sort_and_drop_repeats(std::vector<Corner>& corners) {
    std::ranges::sort(corners);
    corners.erase(std::unique(corners.begin(), corners.end()), corners.end());
    corners.shrink_to_fit();
}

/// The vertices, numbered in sorted order. Entry i has those of the planes x = 8i to 8i + 7.
class Vertices {
public:
    Vertices(const Grid& grid, std::size_t layers, const Meter& meter) : by_layer_(1), firsts_{1} {
        const auto corners_of = [&](std::size_t layer) {
            std::vector<Corner> corners;
            for_each_quad(grid, layer, [&](const Quad& quad) {
                corners.insert(corners.end(), quad.begin(), quad.end());
            });
            sort_and_drop_repeats(corners);
            return corners;
        };
        make_in_order(layers, PieceSize::large, meter, corners_of,
                      [&](const std::vector<Corner>& corners) { add_layer(corners); });
    }

    [[nodiscard]] const std::vector<std::vector<Corner>>& by_layer() const { return by_layer_; }

    [[nodiscard]] std::uint64_t number_of(Corner corner) const {
        const std::size_t layer = coordinate_of(corner, 0) / 8;
        const auto& corners = by_layer_[layer];
        return firsts_[layer] + (std::ranges::lower_bound(corners, corner) - corners.begin());
    }

private:
    /// A layer's last plane is the next one's first.
    void add_layer(const std::vector<Corner>& corners) {
        const auto next_x = static_cast<std::int32_t>(by_layer_.size() * 8);
        const auto last_plane = std::ranges::lower_bound(corners, corner_at({next_x, 0, 0}));
        std::vector<Corner> merged;
        std::set_union(by_layer_.back().begin(), by_layer_.back().end(), corners.begin(),
                       last_plane, std::back_inserter(merged));
        firsts_.push_back(firsts_.back() + merged.size());
        by_layer_.back() = std::move(merged);
        by_layer_.emplace_back(last_plane, corners.end());
    }

    std::vector<std::vector<Corner>> by_layer_;
    std::vector<std::uint64_t> firsts_;
};

std::uint64_t count_quads(const Grid& grid, std::size_t layers, const Meter& meter) {
    std::vector<std::uint64_t> counts(layers);
    for_each_piece(layers, PieceSize::large, meter, [&](std::size_t layer) {
        for_each_side(grid, layer, [&](const Index3&, const BrickMask& shown, std::size_t, int) {
            counts[layer] += bit_count(shown);
        });
    });
    return std::reduce(counts.begin(), counts.end());
}

/// The text of each lattice plane's position, after a space.
std::array<std::vector<std::string>, 3> plane_texts(const Placement& placement) {
    std::array<std::vector<std::string>, 3> texts;
    for (std::size_t axis = 0; axis < 3; ++axis) {
        for (std::int32_t plane = 0; plane <= placement.dims[axis]; ++plane) {
            texts[axis].push_back(
                fmt::format(" {}", placement.origin[axis] + plane * placement.voxel_size[axis]));
        }
    }
    return texts;
}

}  // namespace

void write_obj(WriteTask& task) {
    const Grid& grid = task.grid;
    const std::size_t layers = divide_up(grid.dims()[0], 8);
    const std::uint64_t quads = count_quads(grid, layers, task.meter.part(0, 4));
    if (quads == 0) refuse_empty_mesh(task);
    const std::uint64_t face_line_bytes = 2 + 4 * fmt::formatted_size("{}", quads);
    task.require_space(quads * face_line_bytes);

    const Vertices vertices(grid, layers, task.meter.part(1, 4));
    const auto texts = plane_texts(grid.placement());
    const auto vertex_lines = [&](std::size_t layer, Bytes& out) {
        for (const Corner corner : vertices.by_layer()[layer]) {
            out += 'v';
            for (std::size_t axis = 0; axis < 3; ++axis)
                out += texts[axis][coordinate_of(corner, axis)];
            out += '\n';
        }
    };
    const auto face_lines = [&](std::size_t layer, Bytes& out) {
        for_each_quad(grid, layer, [&](const Quad& quad) {
            out += 'f';
            for (const Corner corner : quad) {
                const fmt::format_int number(vertices.number_of(corner));
                (out += ' ').append(number.data(), number.size());
            }
            out += '\n';
        });
    };
    task.files.add(task.output, [&](OutputFile& file) {
        file.append(fmt::format("# {}\n# The visible faces of {} voxels\n", task.mesh_comment(),
                                grid.voxel_count()));
        append_in_order(file, layers + 1, task.meter.part(2, 4), vertex_lines);
        append_in_order(file, layers, task.meter.part(3, 4), face_lines);
    });
}

}  // namespace voxelize::writing
