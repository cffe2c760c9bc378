// NanoVDB's file format: each grid as the memory image that its readers use in place.
// The layout is that of version 32.4, from OpenVDB 10, which later versions read too.
// NanoVDB's own headers are not used, since some packages of OpenVDB leave them out.
#include <cstring>

#include "write/vdb_grids.hpp"
#include "write/write_task.hpp"

namespace voxelize::writing {
namespace {

constexpr std::string_view magic = "NanoVDB0";
constexpr std::uint32_t abi_version = 32 << 21 | 4 << 10 | 2;
constexpr std::uint16_t no_codec = 0;
constexpr std::uint64_t no_checksum = ~std::uint64_t{0};
constexpr std::uint32_t has_boxes_and_extrema_and_is_breadth_first = 2 | 4 | 32;

constexpr std::size_t alignment = 32;
constexpr std::size_t grid_bytes = 672;
constexpr std::size_t tree_bytes = 64;
constexpr std::size_t root_tile_bytes = 32;

template <class T>
constexpr std::uint32_t grid_type = std::is_same_v<T, float>    ? 1
                                    : std::is_same_v<T, Flag>   ? 11
                                    : std::is_same_v<T, Normal> ? 6
                                                                : 4;

/// Vectors are ordered by their length.
double rank_of(const Normal& v) { return v[0] * v[0] + v[1] * v[1] + v[2] * v[2]; }
double rank_of(double value) { return value; }

/// What a node records of the active values below it, so that rays can skip it.
template <class T>
struct Summary {
    Box box = no_box;
    T least{};
    T most{};

    [[nodiscard]] bool is_empty() const { return box.end[0] == 0; }

    void add(const Summary& other) {
        if (other.is_empty()) return;
        if (is_empty() || rank_of(other.least) < rank_of(least)) least = other.least;
        if (is_empty() || rank_of(other.most) > rank_of(most)) most = other.most;
        enclose(box, other.box);
    }

    /// The first and last voxel. Readers find a node's origin from the first, even if it is empty.
    [[nodiscard]] std::array<Index3, 2> corners(const Index3& origin) const {
        const auto [begin, end] = is_empty() ? Box{origin, origin} : box;
        return {begin, Index3{end[0] - 1, end[1] - 1, end[2] - 1}};
    }

    /// Says either "skip me" or "my box is valid".
    [[nodiscard]] std::uint8_t flags() const { return is_empty() ? 1 : 2; }

    /// The mean and deviation follow the extrema, and are not computed.
    void put_values(Bytes& out) const {
        put(out, least, most, std::array<std::conditional_t<sizeof(T) == 1, Flag, float>, 2>{});
        pad_to(out, alignment);
    }
};

std::uint64_t name_key(std::string_view name) {
    std::uint64_t key = 0;
    for (const char letter : name) key = key * 67 + (letter & 0xFF) + (key >> 56);
    return key;
}

/// The matrix, its inverse, the translation and an unused taper.
template <class Real>
void put_map(Bytes& out, const Transform& transform) {
    std::array<Real, 22> map{};
    const Matrix4 forth = to_matrix(transform);
    const Matrix4 back = to_matrix(transform.inverse());
    for (std::size_t row = 0; row < 3; ++row) {
        for (std::size_t column = 0; column < 3; ++column) {
            map[3 * row + column] = static_cast<Real>(forth[row][column]);
            map[9 + 3 * row + column] = static_cast<Real>(back[row][column]);
        }
        map[18 + row] = static_cast<Real>(transform.offset[row]);
    }
    map.back() = 1;
    put(out, map);
}

/// The order is grid, tree, root, upper nodes, lower nodes, leaves. Offsets count from the tree.
template <class T>
class ImageWriter {
public:
    ImageWriter(const VdbGrid<T>& grid, const Meter& meter)
        : grid_(grid),
          meter_(meter),
          tree_(build_tree(*grid.source, grid.contents, meter.part(0, 4))) {
        summarize();
        uppers_at_ = tree_bytes + root_header().size() + tree_.root.size() * root_tile_bytes;
        lowers_at_ = uppers_at_ + tree_.uppers.size() * node_bytes<UpperNode>;
        leaves_at_ = lowers_at_ + tree_.lowers.size() * node_bytes<LowerNode>;
    }

    [[nodiscard]] std::uint64_t size() const {
        return grid_bytes + leaves_at_ + tree_.leaf_count * leaf_bytes;
    }

    void write(OutputFile& file, const std::string& mark) const {
        file.append(segment_header() + grid_header(mark) + tree_header() + root_header() +
                    root_tiles());
        for (std::size_t i = 0; i < tree_.uppers.size(); ++i) {
            const std::uint64_t children_at =
                lowers_at_ + uppers_[i].first_child * node_bytes<LowerNode>;
            file.append(node_image(*tree_.uppers[i], uppers_[i].summary,
                                   children_at - (uppers_at_ + i * node_bytes<UpperNode>),
                                   node_bytes<LowerNode>));
            meter_.part(2, 4).report(0);
        }
        append_in_order(file, lowers_.size(), meter_.part(2, 4), [&](std::size_t i, Bytes& out) {
            const std::uint64_t children_at = leaves_at_ + lowers_[i].first_child * leaf_bytes;
            out = node_image(*tree_.lowers[i], lowers_[i].summary,
                             children_at - (lowers_at_ + i * node_bytes<LowerNode>), leaf_bytes);
        });
        append_in_order(file, lowers_.size(), meter_.part(3, 4), [&](std::size_t i, Bytes& out) {
            out.reserve(tree_.lowers[i]->leaves.size() * leaf_bytes);
            for (const Leaf& leaf : tree_.lowers[i]->leaves) put_leaf(out, leaf);
        });
    }

private:
    static constexpr bool is_bool = std::is_same_v<T, Flag>;
    static constexpr std::size_t slot_bytes = sizeof(T) > 8 ? 16 : 8;
    static constexpr std::size_t leaf_bytes =
        is_bool ? 160 : (sizeof(T) > 4 ? 128 : 96) + 512 * sizeof(T);
    template <class Node>
    static constexpr std::size_t node_bytes = 64 + Node::slots / 4 + Node::slots* slot_bytes;

    struct NodeFacts {
        Summary<T> summary{};
        std::uint64_t first_child = 0;  ///< Among all the nodes of the level below.
    };

    [[nodiscard]] Summary<T> tile_summary(const Box& box, TileLabel tile) const {
        if (grid_.is_level_set()) return {};
        return {box, grid_.tile_value(tile), grid_.tile_value(tile)};
    }

    /// Leaves the active values at the start of `room`.
    Summary<T> leaf_summary(const Leaf& leaf, std::array<T, 512>& room) const {
        const BrickMask active = grid_.active_mask(leaf);
        const std::span values(room.data(), bit_count(active));
        if (values.empty()) return {};
        grid_.active_values(leaf, values);
        const auto [least, most] =
            std::ranges::minmax(values, {}, [](const T& value) { return rank_of(value); });
        return {bounds_of(leaf.origin, active), least, most};
    }

    [[nodiscard]] Summary<T> lower_summary(const LowerNode& node) const {
        Summary<T> summary;
        std::array<T, 512> room{};
        for (const Leaf& leaf : node.leaves) summary.add(leaf_summary(leaf, room));
        for_each_tile(node, [&](std::size_t slot, TileLabel tile) {
            summary.add(tile_summary(cube_at(node.origin_of(slot), 8), tile));
        });
        return summary;
    }

    void summarize() {
        lowers_.resize(tree_.lowers.size());
        for_each_piece(lowers_.size(), PieceSize::small, meter_.part(1, 4), [&](std::size_t i) {
            lowers_[i].summary = lower_summary(*tree_.lowers[i]);
        });
        std::uint64_t lowers = 0;
        std::uint64_t leaves = 0;
        for (const UpperNode& upper : tree_.root) {
            if (upper.tile) {
                root_.add(tile_summary(cube_at(upper.origin, UpperNode::side), *upper.tile));
                ++tile_counts_[2];
                continue;
            }
            Summary<T>& summary = uppers_.emplace_back(NodeFacts{{}, lowers}).summary;
            for (const LowerNode& lower : upper.children) {
                if (lower.tile) {
                    summary.add(tile_summary(cube_at(lower.origin, LowerNode::side), *lower.tile));
                    ++tile_counts_[1];
                    continue;
                }
                lowers_[lowers].first_child = leaves;
                summary.add(lowers_[lowers++].summary);
                leaves += lower.leaves.size();
                for (const TileRun& run : lower.runs) tile_counts_[0] += run.count;
            }
            root_.add(summary);
        }
        if (grid_.is_level_set()) tile_counts_ = {};  // Only active ones count.
    }

    [[nodiscard]] std::array<std::uint32_t, 3> node_counts() const {
        return {static_cast<std::uint32_t>(tree_.leaf_count),
                static_cast<std::uint32_t>(lowers_.size()),
                static_cast<std::uint32_t>(uppers_.size())};
    }

    /// NanoVDB takes voxel i to span the indices i to i + 1.
    [[nodiscard]] Bounds world_box() const {
        const auto [axes, zero] = vdb_transform(*grid_.source);
        Bounds bounds{zero, zero};
        for (std::size_t axis = 0; axis < 3; ++axis) {
            for (std::size_t i = 0; i < 3; ++i) {
                const double from = root_.box.begin[axis] * axes[axis][i];
                const double to = root_.box.end[axis] * axes[axis][i];
                bounds.min[i] += axes[axis][i] < 0 ? to : from;
                bounds.max[i] += axes[axis][i] < 0 ? from : to;
            }
        }
        return bounds;
    }

    [[nodiscard]] std::uint32_t grid_class() const {
        return static_cast<std::uint32_t>(grid_.grid_class);
    }

    [[nodiscard]] Bytes segment_header() const {
        constexpr std::uint16_t grids = 1;
        constexpr std::uint32_t roots = 1;
        Bytes out(magic);
        put(out, abi_version, grids, no_codec);
        put(out, size(), size(), name_key(grid_.name), grid_.source->voxel_count(), grid_type<T>,
            grid_class(), world_box(), root_.corners({}), vdb_scale(*grid_.source),
            static_cast<std::uint32_t>(grid_.name.size() + 1), node_counts(), roots, tile_counts_,
            no_codec, std::uint16_t{0}, abi_version);
        return out.append(grid_.name) + '\0';
    }

    [[nodiscard]] Bytes grid_header(const std::string& mark) const {
        constexpr std::array<std::uint32_t, 2> first_of_one{0, 1};
        constexpr std::size_t name_bytes = 256;
        const Vec3 scale = vdb_scale(*grid_.source);
        const Transform transform = vdb_transform(*grid_.source);
        Bytes out(magic);
        put(out, no_checksum, abi_version, has_boxes_and_extrema_and_is_breadth_first, first_of_one,
            size());
        // Readers stop at the zero, and nothing else has room for the mark.
        const Bytes name = Bytes(grid_.name) + '\0' + mark;
        out.append(name).append(name_bytes - name.size(), 0);
        put_map<float>(out, transform);
        put_map<double>(out, transform);
        put(out, world_box(), scale, grid_class(), grid_type<T>, size());
        out.resize(grid_bytes);
        return out;
    }

    [[nodiscard]] Bytes tree_header() const {
        const auto counts = node_counts();
        return packed(counts[0] > 0 ? leaves_at_ : 0, counts[1] > 0 ? lowers_at_ : 0,
                      counts[2] > 0 ? uppers_at_ : 0, std::uint64_t{tree_bytes}, counts,
                      tile_counts_, grid_.source->voxel_count());
    }

    [[nodiscard]] Bytes root_header() const {
        Bytes out = packed(root_.corners({}), static_cast<std::uint32_t>(tree_.root.size()),
                           grid_.background);
        root_.put_values(out);
        return out;
    }

    [[nodiscard]] Bytes root_tiles() const {
        Bytes out;
        std::uint64_t next_child = uppers_at_ - tree_bytes;
        for (const UpperNode& node : tree_.root) {
            std::uint64_t key = 0;
            for (const std::int32_t at : node.origin) key = key << 21 | at / UpperNode::side;
            if (node.tile) {
                put(out, key, std::uint64_t{0}, std::uint32_t{!grid_.is_level_set()},
                    grid_.tile_value(*node.tile));
            } else {
                put(out, key, next_child);
                next_child += node_bytes<UpperNode>;
            }
            pad_to(out, root_tile_bytes);
        }
        return out;
    }

    /// `child_offset` leads from this node to its first child.
    template <class Node>
    [[nodiscard]] Bytes node_image(const Node& node, const Summary<T>& summary,
                                   std::uint64_t child_offset, std::size_t child_bytes) const {
        Bytes table(Node::slots * slot_bytes, 0);
        const auto store = [&](std::size_t slot, const auto& value) {
            std::memcpy(&table[slot * slot_bytes], &value, sizeof value);
        };
        SlotMask<Node> active;
        SlotMask<Node> children;
        for (std::size_t slot = 0; slot < Node::slots; ++slot) store(slot, grid_.background);
        for_each_tile(node, [&](std::size_t slot, TileLabel tile) {
            if (!grid_.is_level_set()) active.set(slot);
            store(slot, grid_.tile_value(tile));
        });
        for_each_child(node, [&](std::size_t slot) {
            children.set(slot);
            store(slot, child_offset);
            child_offset += child_bytes;
        });
        Bytes out =
            packed(summary.corners(node.origin), std::uint64_t{summary.flags()}, active, children);
        summary.put_values(out);
        return out + table;
    }

    void put_leaf(Bytes& out, const Leaf& leaf) const {
        std::array<T, 512> active_values;
        const Summary<T> summary = leaf_summary(leaf, active_values);
        const BrickMask active = grid_.active_mask(leaf);
        const auto [first, last] = summary.corners(leaf.origin);
        put(out, first);
        for (std::size_t axis = 0; axis < 3; ++axis) {
            put(out, static_cast<std::uint8_t>(std::max(0, last[axis] - first[axis])));
        }
        put(out, summary.flags(), active);
        if constexpr (is_bool) {
            put(out, active);
            return pad_to(out, alignment);
        }
        summary.put_values(out);
        std::array<T, 512> values;
        values.fill(grid_.background);
        for_each_bit(grid_.interior_mask(leaf), [&](unsigned bit) { values[bit] = grid_.full; });
        const T* next = active_values.data();
        for_each_bit(active, [&](unsigned bit) { values[bit] = *next++; });
        put(out, values);
    }

    const VdbGrid<T>& grid_;
    Meter meter_;
    VdbTree tree_;
    Summary<T> root_;
    std::vector<NodeFacts> uppers_;
    std::vector<NodeFacts> lowers_;
    std::array<std::uint32_t, 3> tile_counts_{};
    std::uint64_t uppers_at_ = 0;
    std::uint64_t lowers_at_ = 0;
    std::uint64_t leaves_at_ = 0;
};

}  // namespace

void write_nvdb(WriteTask& task) {
    const auto grids = vdb_grids(task.grid, task.options.vdb_type);
    task.files.add(task.output, [&](OutputFile& file) {
        for (std::size_t i = 0; i < grids.size(); ++i) {
            const auto write_image = [&](const auto& grid) {
                const ImageWriter image(grid, task.meter.part(i, grids.size()));
                task.require_space(image.size());
                image.write(file, task.mark());
            };
            std::visit(write_image, grids[i]);
        }
    });
}

}  // namespace voxelize::writing
