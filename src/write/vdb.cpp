// VDB files. A node stores its masks and its active values, which is what a brick holds already, so
// no tree of OpenVDB's is built.
#include <blosc.h>
#include <fmt/format.h>

#include <cstring>

#include "write/json.hpp"
#include "write/vdb_header.hpp"
#include "write/write_task.hpp"

namespace voxelize::writing {
namespace {

constexpr std::uint32_t active_values_in_blosc = 2 | 4;

/// What a node's inactive values are.
enum class Inactive : std::uint8_t { background = 0, minus_background = 1, either_by_mask = 3 };

template <class T>
constexpr std::string_view tree_name = std::is_same_v<T, float>    ? "Tree_float_5_4_3"
                                       : std::is_same_v<T, Flag>   ? "Tree_bool_5_4_3"
                                       : std::is_same_v<T, Normal> ? "Tree_vec3s_5_4_3"
                                                                   : "Tree_int32_5_4_3";

/// The size comes first, and is negative for bytes that did not shrink and are stored as they are.
void put_compressed(Bytes& out, std::string_view bytes) {
    constexpr std::size_t least_that_shrinks = 128;
    const std::size_t start = out.size() + sizeof(std::int64_t);
    out.resize(start + bytes.size());
    std::int64_t size = 0;
    if (bytes.size() >= least_that_shrinks) {
        size = blosc_compress_ctx(9, BLOSC_SHUFFLE, sizeof(float), bytes.size(), bytes.data(),
                                  &out[start], bytes.size(), BLOSC_LZ4_COMPNAME, bytes.size(), 1);
    }
    if (size > 0) {
        out.resize(start + size);
    } else {
        size = -static_cast<std::int64_t>(bytes.copy(&out[start], bytes.size()));
    }
    std::memcpy(&out[start - sizeof size], &size, sizeof size);
}

/// The values of occupancy's leaves differ only in their number.
const Bytes& compressed_ones(unsigned count) {
    static const auto table = [] {
        const std::vector<float> ones(512, 1);
        std::array<Bytes, 513> made;
        for (std::size_t n = 0; n < made.size(); ++n)
            put_compressed(made[n], as_text(std::span(ones).first(n)));
        return made;
    }();
    return table[count];
}

/// `taken` are the slots that are active or have a child.
template <class Mask>
void put_inactive(Bytes& out, const Mask& taken, const Mask& interior) {
    if (is_empty(interior)) return put(out, Inactive::background);
    Mask exterior;
    for (std::size_t i = 0; i < exterior.size(); ++i) exterior[i] = ~(taken[i] | interior[i]);
    if (is_empty(exterior)) return put(out, Inactive::minus_background);
    put(out, Inactive::either_by_mask, exterior);
}

/// Appends what `put_node` makes of each, in pieces of about `enough` leaves.
template <class PutNode>
void append_nodes(OutputFile& file, std::span<const LowerNode* const> nodes, std::size_t enough,
                  const Meter& meter, PutNode put_node) {
    std::vector<std::size_t> starts;
    for (std::size_t i = 0, leaves = enough; i < nodes.size(); ++i) {
        if (leaves >= enough) {
            starts.push_back(i);
            leaves = 0;
        }
        leaves += nodes[i]->leaves.size() + 16;
    }
    starts.push_back(nodes.size());
    append_in_order(file, starts.size() - 1, meter, [&](std::size_t piece, Bytes& out) {
        for (std::size_t i = starts[piece]; i < starts[piece + 1]; ++i) put_node(out, *nodes[i]);
    });
}

template <class T>
class GridWriter {
public:
    GridWriter(const VdbGrid<T>& grid, const Meter& meter)
        : grid_(grid),
          meter_(meter),
          tree_(build_tree(*grid.source, grid.contents, meter.slice(0, 0.1))) {}

    void write(OutputFile& file, const VdbMetadata& shared) const {
        using Offsets = std::array<std::uint64_t, 3>;
        Bytes out;
        for (const std::string_view text : {grid_.name, tree_name<T>, std::string_view("")})
            put_sized(out, text);
        const std::uint64_t offsets_at = file.size() + out.size();
        put(out, Offsets{}, active_values_in_blosc);
        put_metadata(out, metadata(shared));
        put_vdb_map(out, *grid_.source);
        append_topology(file, std::move(out));

        const std::uint64_t leaves_at = file.size();
        append_nodes(file, tree_.lowers, grid_.read ? 512 : 4096, meter_.slice(0.3, 1),
                     [&](Bytes& piece, const LowerNode& node) {
                         for_each_leaf(node, [&](const Leaf& leaf) { put_leaf(piece, leaf); });
                     });
        file.write_at(offsets_at,
                      packed(Offsets{offsets_at + sizeof(Offsets), leaves_at, file.size()}));
    }

private:
    static constexpr bool is_bool = std::is_same_v<T, Flag>;

    [[nodiscard]] VdbMetadata metadata(VdbMetadata all) const {
        all["name"] = std::string(grid_.name);
        if (grid_.grid_class != GridClass::none)
            all["class"] = grid_.is_level_set() ? "level set" : "fog volume";
        if (grid_.name == "normal") all["vector_type"] = "covariant normalize";
        // About what the tree takes in a reader's memory.
        const std::uint64_t slots =
            tree_.uppers.size() * UpperNode::slots + tree_.lowers.size() * LowerNode::slots;
        all["file_mem_bytes"] =
            static_cast<std::int64_t>(slots / 4 + slots * (sizeof(T) > 8 ? 16 : 8) +
                                      tree_.leaf_count * (96 + (is_bool ? 64 : 512 * sizeof(T))));
        return all;
    }

    /// `out` is what comes before it.
    void append_topology(OutputFile& file, Bytes out) const {
        constexpr std::uint32_t buffers = 1;
        put(out, buffers, grid_.background,
            static_cast<std::uint32_t>(tree_.root.size() - tree_.uppers.size()),
            static_cast<std::uint32_t>(tree_.uppers.size()));
        for (const UpperNode& node : tree_.root) {
            if (node.tile)
                put(out, node.origin, grid_.tile_value(*node.tile), Flag{!grid_.is_level_set()});
        }
        std::span<const LowerNode* const> lowers = tree_.lowers;
        for (std::size_t i = 0; i < tree_.uppers.size(); ++i) {
            put(out, tree_.uppers[i]->origin);
            const std::size_t children = put_node(out, *tree_.uppers[i]);
            file.append(std::exchange(out, {}));
            append_nodes(file, lowers.first(children), 8192,
                         meter_.slice(0.1, 0.3).part(i, tree_.uppers.size()),
                         [&](Bytes& piece, const LowerNode& node) {
                             put_node(piece, node);
                             for_each_leaf(node, [&](const Leaf& leaf) {
                                 put(piece, grid_.active_mask(leaf));
                             });
                         });
            lowers = lowers.subspan(children);
        }
        file.append(out);
    }

    /// Returns the number of its children.
    template <class Node>
    std::size_t put_node(Bytes& out, const Node& node) const {
        SlotMask<Node> children;
        SlotMask<Node> active;
        SlotMask<Node> interior;
        std::vector<T> values;
        std::size_t count = 0;
        for_each_child(node, [&](std::size_t slot) {
            children.set(slot);
            ++count;
        });
        for_each_tile(node, [&](std::size_t slot, TileLabel tile) {
            if (grid_.is_level_set()) return interior.set(slot);
            active.set(slot);
            values.push_back(grid_.tile_value(tile));
        });
        put(out, children, active);
        put_inactive(out, children.words, interior.words);
        put_compressed(out, as_text(std::span(values)));
        return count;
    }

    void put_leaf(Bytes& out, const Leaf& leaf) const {
        const BrickMask active = grid_.active_mask(leaf);
        if constexpr (is_bool) return put(out, active, leaf.origin, active);
        put(out, active);
        put_inactive(out, active, grid_.interior_mask(leaf));
        if (!grid_.read) {
            out += compressed_ones(bit_count(active));
            return;
        }
        std::array<T, 512> room;
        const std::span values(room.data(), bit_count(active));
        grid_.active_values(leaf, values);
        put_compressed(out, as_text(values));
    }

    const VdbGrid<T>& grid_;
    Meter meter_;
    VdbTree tree_;
};

/// Readers show these without loading a tree.
void add_statistics(VdbMetadata& metadata, const Grid& grid) {
    constexpr Index3 highest{INT32_MAX, INT32_MAX, INT32_MAX};
    constexpr Index3 lowest{INT32_MIN, INT32_MIN, INT32_MIN};
    const auto [begin, end] = set_bounds(grid);
    const bool is_empty = grid.voxel_count() == 0;
    metadata["file_bbox_min"] = is_empty ? highest : begin;
    metadata["file_bbox_max"] = is_empty ? lowest : Index3{end[0] - 1, end[1] - 1, end[2] - 1};
    metadata["file_voxel_count"] = static_cast<std::int64_t>(grid.voxel_count());
}

}  // namespace

void write_vdb(WriteTask& task) {
    if (!has_vdb_map(task.grid)) {
        throw OutputError(fmt::format(
            "{}: OpenVDB cannot load a turned grid with voxels this small; try another format",
            task.output.native()));
    }
    const auto grids = vdb_grids(task.grid, task.options.vdb_type);
    VdbMetadata metadata = vdb_metadata(task.grid);
    task.files.add(task.output, [&](OutputFile& file) {
        // The grids have none, since their metadata goes with them into other programs' files.
        VdbMetadata marked = metadata;
        marked["file_mark"] = task.mark();
        marked["grid_description"] = description_text(task);
        file.append(vdb_file_header(marked, grids.size()));
        add_statistics(metadata, task.grid);
        for (std::size_t i = 0; i < grids.size(); ++i) {
            const Meter meter = task.meter.part(i, grids.size());
            std::visit([&](const auto& one) { GridWriter(one, meter).write(file, metadata); },
                       grids[i]);
        }
    });
}

}  // namespace voxelize::writing
