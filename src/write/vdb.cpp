// OpenVDB's file format, streamed from the bricks. Going through OpenVDB's own trees would take
// 2 KB for each brick and compress on one thread, and loading its library slows every start.
#include <blosc.h>
#include <fmt/format.h>

#include <mutex>

#include "write/json.hpp"
#include "write/vdb_grids.hpp"

namespace voxelize {
namespace writing {
namespace {

constexpr std::int64_t magic = 0x56444220;
constexpr std::uint32_t file_version = 224;
constexpr std::array<std::uint32_t, 2> library_version{10, 0};

/// OpenVDB's flags. With either, only active values are stored.
enum class Compression : std::uint8_t { active_mask = 2, blosc_and_active_mask = 6 };

/// The byte before a node's values, which says what its inactive ones are.
enum class Inactive : std::uint8_t { background = 0, signed_by_mask = 3 };

template <class T>
constexpr std::string_view type_name = std::is_same_v<T, float>    ? "float"
                                       : std::is_same_v<T, Flag>   ? "bool"
                                       : std::is_same_v<T, Normal> ? "vec3s"
                                                                   : "int32";

class Metadata {
public:
    void add(std::string_view name, std::string_view type, std::string_view value) {
        for (const std::string_view part : {name, type, value}) put_sized(entries_, part);
        ++count_;
    }

    [[nodiscard]] Bytes bytes() const { return packed(count_) + entries_; }

private:
    std::uint32_t count_ = 0;
    Bytes entries_;
};

Metadata describe(const Grid& grid) {
    Metadata metadata;
    metadata.add("creator", "string", "voxelize");
    metadata.add("dims", "vec3i", packed(grid.dims()));
    metadata.add("mode", "string", to_string(grid.mode()));
    metadata.add("format_version", "int32", packed(format_version));
    if (grid.channels().label) {
        metadata.add("labels", "string", json_list(grid.label_names(), Alphabet::utf8));
    }
    return metadata;
}

/// Readers show these without loading the tree.
void add_statistics(Metadata& metadata, const Grid& grid) {
    const auto [low, end] = set_bounds(grid);
    using Limits = std::numeric_limits<std::int32_t>;
    const auto corner = [&](const Index3& at, std::int32_t offset, std::int32_t if_empty) {
        if (grid.voxel_count() == 0) return packed(if_empty, if_empty, if_empty);
        return packed(at[0] + offset, at[1] + offset, at[2] + offset);
    };
    metadata.add("file_bbox_min", "vec3i", corner(low, 0, Limits::max()));
    metadata.add("file_bbox_max", "vec3i", corner(end, -1, Limits::min()));
    metadata.add("file_voxel_count", "int64", packed(grid.voxel_count()));
}

Bytes transform_of(const Grid& grid) {
    const Vec3 scale = vdb_scale(grid);
    const bool uniform = scale[0] == scale[1] && scale[0] == scale[2];
    Bytes out;
    put_sized(out, uniform ? "UniformScaleTranslateMap" : "ScaleTranslateMap");
    put(out, world_position(grid.placement(), 0.5), scale, scale);
    for (const double side : scale) put(out, 1 / side);
    for (const double side : scale) put(out, 1 / side / side);
    for (const double side : scale) put(out, 0.5 / side);
    return out;
}

/// A block is its size and its bytes. A size that is not positive marks it as not compressed.
void put_block(Bytes& out, std::string_view values, Compression compression) {
    if (compression == Compression::active_mask) {
        out += values;
        return;
    }
    constexpr std::size_t smallest_that_blosc_shrinks = 128;
    const std::size_t start = out.size();
    if (values.size() >= smallest_that_blosc_shrinks) {
        out.resize(start + 8 + values.size());
        const std::int64_t size =
            blosc_compress_ctx(9, BLOSC_SHUFFLE, 4, values.size(), values.data(), &out[start + 8],
                               values.size(), BLOSC_LZ4_COMPNAME, values.size(), 1);
        if (size > 0) {
            out.replace(start, 8, packed(size)).resize(start + 8 + size);
            return;
        }
        out.resize(start);
    }
    put(out, -static_cast<std::int64_t>(values.size()));
    out += values;
}

/// `interior` marks the inactive values that are minus the background.
template <std::size_t Words>
void put_inactive(Bytes& out, const std::array<std::uint64_t, Words>& interior) {
    if (interior == std::array<std::uint64_t, Words>{}) return put(out, Inactive::background);
    put(out, Inactive::signed_by_mask);
    for (const std::uint64_t word : interior) put(out, ~word);
}

template <class T>
class GridWriter {
public:
    GridWriter(const VdbGrid<T>& grid, Compression compression, const Meter& meter)
        : grid_(grid),
          compression_(compression),
          meter_(meter),
          tree_(build_tree(*grid.source, grid.contents, meter.part(0, 3))) {}

    void write(Sink& sink, Metadata metadata) {
        Bytes descriptor;
        put_sized(descriptor, grid_.name);
        put_sized(descriptor, fmt::format("Tree_{}_5_4_3", type_name<T>));
        put_sized(descriptor, "");  // It is no other grid's instance.
        const std::uint64_t positions_at = sink.size() + descriptor.size();
        std::array<std::uint64_t, 3> positions{};
        sink.append(descriptor + packed(positions));

        positions[0] = sink.size();
        add_identity(metadata);
        sink.append(packed(static_cast<std::uint32_t>(compression_)) + metadata.bytes() +
                    transform_of(*grid_.source));
        write_topology(sink);
        positions[1] = sink.size();
        append_in_order(sink, tree_.lowers.size(), PieceSize::small, meter_.part(2, 3),
                        [&](std::size_t node) { return buffers_of(*tree_.lowers[node]); });
        positions[2] = sink.size();
        sink.write_at(positions_at, packed(positions));
    }

private:
    void add_identity(Metadata& metadata) const {
        metadata.add("name", "string", grid_.name);
        if (grid_.grid_class != GridClass::none) {
            metadata.add("class", "string", grid_.is_level_set() ? "level set" : "fog volume");
        }
        if (grid_.name == "normal") metadata.add("vector_type", "string", "covariant normalize");
        const std::uint64_t slot_bytes = std::max<std::size_t>(8, sizeof(T));
        const std::uint64_t leaf_bytes = std::is_same_v<T, Flag> ? 144 : 96 + 512 * sizeof(T);
        const std::uint64_t slots =
            tree_.uppers.size() * UpperNode::slots + tree_.lowers.size() * LowerNode::slots;
        metadata.add("file_mem_bytes", "int64",
                     packed(slots * slot_bytes + slots / 4 + tree_.leaf_count * leaf_bytes));
    }

    [[nodiscard]] Bytes root_topology() const {
        constexpr std::int32_t buffers_in_a_leaf = 1;
        Bytes out = packed(buffers_in_a_leaf, grid_.background,
                           static_cast<std::uint32_t>(tree_.root.size() - tree_.uppers.size()),
                           static_cast<std::uint32_t>(tree_.uppers.size()));
        for (const UpperNode& node : tree_.root) {
            if (!node.tile) continue;
            put(out, node.origin, grid_.tile_value(*node.tile), !grid_.is_level_set());
        }
        return out;
    }

    template <class Node>
    void put_node(Bytes& out, const Node& node) const {
        SlotMask<Node> children;
        SlotMask<Node> active;
        SlotMask<Node> interior;
        std::vector<T> values;
        for_each_child(node, [&](std::size_t slot) { children.set(slot); });
        for_each_tile(node, [&](std::size_t slot, Tile tile) {
            if (grid_.is_level_set()) return interior.set(slot);
            active.set(slot);
            values.push_back(grid_.tile_value(tile));
        });
        put(out, children, active);
        put_inactive(out, interior.words);
        put_block(out, as_text(std::span(values)), compression_);
    }

    void write_topology(Sink& sink) const {
        sink.append(root_topology());
        using Node = std::pair<const UpperNode*, const LowerNode*>;
        std::vector<Node> depth_first;
        for (const UpperNode* upper : tree_.uppers) {
            depth_first.emplace_back(upper, nullptr);
            for (const LowerNode& lower : upper->children) {
                if (!lower.tile) depth_first.emplace_back(nullptr, &lower);
            }
        }
        const auto topology_of = [&](std::size_t index) {
            const auto [upper, lower] = depth_first[index];
            Bytes out;
            if (upper != nullptr) {
                put(out, upper->origin);
                put_node(out, *upper);
                return out;
            }
            put_node(out, *lower);
            for (const Leaf& leaf : lower->leaves) put(out, grid_.active_mask(leaf));
            return out;
        };
        append_in_order(sink, depth_first.size(), PieceSize::small, meter_.part(1, 3), topology_of);
    }

    Bytes buffers_of(const LowerNode& node) {
        Bytes out;
        std::array<T, 512> room{};
        for (const Leaf& leaf : node.leaves) {
            const BrickMask active = grid_.active_mask(leaf);
            put(out, active);
            if constexpr (std::is_same_v<T, Flag>) {
                put(out, leaf.origin, active);
                continue;
            }
            put_inactive(out, grid_.interior_mask(leaf));
            const std::span values(room.data(), bit_count(active));
            const auto put_values = [&](Bytes& block) {
                grid_.active_values(leaf, values);
                put_block(block, as_text(values), compression_);
            };
            if (grid_.read) {
                put_values(out);
            } else {
                SharedBlock& block = blocks_by_count_[values.size()];
                std::call_once(block.made, put_values, block.bytes);
                out += block.bytes;
            }
        }
        return out;
    }

    /// Where all values are the same, a leaf's block depends only on how many there are.
    struct SharedBlock {
        std::once_flag made;
        Bytes bytes;
    };

    const VdbGrid<T>& grid_;
    Compression compression_;
    Meter meter_;
    VdbTree tree_;
    std::array<SharedBlock, 513> blocks_by_count_;
};

/// Programs that cache a file tell its versions apart by this.
std::string random_uuid() {
    std::string digits = fmt::format("{:016x}{:016x}", random_bits(), random_bits());
    digits[12] = '4';
    digits[16] = 'a';
    for (const std::size_t dash : {8, 13, 18, 23}) digits.insert(dash, 1, '-');
    return digits;
}

void write_archive(Sink& sink, const Grid& grid, VdbType type, Compression compression,
                   const Meter& meter) {
    constexpr bool has_grid_positions = true;
    const auto grids = vdb_grids(grid, type);
    Metadata metadata = describe(grid);
    sink.append(packed(magic, file_version, library_version, has_grid_positions) + random_uuid() +
                metadata.bytes() + packed(static_cast<std::int32_t>(grids.size())));
    add_statistics(metadata, grid);
    for (std::size_t i = 0; i < grids.size(); ++i) {
        const Meter share = meter.part(i, grids.size());
        std::visit(
            [&](const auto& one) { GridWriter(one, compression, share).write(sink, metadata); },
            grids[i]);
    }
}

struct MemorySink final : Sink {
    Bytes all;

    void write_at(std::uint64_t offset, std::string_view bytes) override {
        all.replace(offset, bytes.size(), bytes);
    }
    void append(std::string_view bytes) override { all += bytes; }
    [[nodiscard]] std::uint64_t size() const override { return all.size(); }
};

}  // namespace

void write_vdb(Job& job) {
    job.files.add(job.output, [&](OutputFile& file) {
        write_archive(file, job.grid, job.options.vdb_type, Compression::blosc_and_active_mask,
                      job.meter);
    });
}

}  // namespace writing

// Declared in voxelize/openvdb.hpp, which needs OpenVDB's headers.
namespace detail {

std::string vdb_stream(const Grid& grid, VdbType type) {
    writing::MemorySink sink;
    writing::write_archive(sink, grid, type, writing::Compression::active_mask, {});
    return std::move(sink.all);
}

}  // namespace detail

std::string openvdb_version() {
    return fmt::format("{}.{} (file format {})", writing::library_version[0],
                       writing::library_version[1], writing::file_version);
}

}  // namespace voxelize
