// OpenVDB's `Archive::write` wants all leaves in memory, and compresses each twice, once on one
// thread. So its steps are taken here, on a few leaves at a time. They are no part of its API.
#pragma once

#include <openvdb/io/Archive.h>
#include <openvdb/io/GridDescriptor.h>

#include <mutex>

#include "write/file_buffer.hpp"
#include "write/openvdb_builder.hpp"

namespace voxelize::writing {

template <class Save>
Bytes saved_by(Save save) {
    std::ostringstream out;
    out.exceptions(std::ios::badbit);
    save(out);
    return std::move(out).str();
}

/// Has OpenVDB write the leaves of one lower node at a time. Many threads may use it at once.
template <class T>
class LeafWriter {
public:
    LeafWriter(const VdbGrid<T>& grid, const OpenVdbBuilder<T>& builder, std::uint32_t compression)
        : grid_(grid),
          builder_(builder),
          background_(builder.background()),
          compression_(compression) {}

    Bytes leaves_of(const LowerNode& node) {
        return saved_by([&](std::ostream& out) {
            VdbLeaf scratch;
            prepare(out);
            for (const Leaf& leaf : node.leaves) {
                if (std::is_same_v<T, float> && !grid_.read) {
                    write_constant(out, scratch, leaf);
                } else {
                    write(out, scratch, leaf);
                }
            }
        });
    }

private:
    using VdbLeaf = typename OpenVdbBuilder<T>::VdbLeaf;

    void prepare(std::ostream& out) const {
        openvdb::io::setDataCompression(out, compression_);
        openvdb::io::setGridBackgroundValuePtr(out, &background_);
    }

    void write(std::ostream& out, VdbLeaf& scratch, const Leaf& leaf) const {
        builder_.fill(scratch, leaf);
        scratch.writeBuffers(out);
    }

    /// A leaf is its mask and its active values, which in occupancy differ only in their number.
    void write_constant(std::ostream& out, VdbLeaf& scratch, const Leaf& leaf) {
        const BrickMask active = grid_.active_mask(leaf);
        SavedValues& values = by_count_[bit_count(active)];
        std::call_once(values.made, [&] {
            values.bytes = saved_by([&](std::ostream& whole) {
                               prepare(whole);
                               write(whole, scratch, leaf);
                           }).substr(sizeof active);
        });
        builder_.mask_of(active).save(out);
        out << values.bytes;
    }

    struct SavedValues {
        std::once_flag made;
        Bytes bytes;
    };

    const VdbGrid<T>& grid_;
    const OpenVdbBuilder<T>& builder_;
    typename OpenVdbBuilder<T>::Value background_;
    std::uint32_t compression_;
    std::array<SavedValues, 513> by_count_;
};

/// Readers show these without loading the tree.
inline void add_statistics(openvdb::GridBase& target, const Grid& grid, std::uint64_t value_bytes) {
    using Base = openvdb::GridBase;
    openvdb::CoordBBox box;
    if (const auto [begin, end] = set_bounds(grid); grid.voxel_count() > 0) {
        box = {begin[0], begin[1], begin[2], end[0] - 1, end[1] - 1, end[2] - 1};
    }
    const auto number = [](std::uint64_t n) { return openvdb::Int64Metadata(openvdb::Int64(n)); };
    target.insertMeta(Base::META_FILE_BBOX_MIN, openvdb::Vec3IMetadata(box.min().asVec3i()));
    target.insertMeta(Base::META_FILE_BBOX_MAX, openvdb::Vec3IMetadata(box.max().asVec3i()));
    target.insertMeta(Base::META_FILE_VOXEL_COUNT, number(grid.voxel_count()));
    target.insertMeta(Base::META_FILE_MEM_BYTES, number(value_bytes));
}

/// About what the tree takes in a reader's memory.
template <class T>
std::uint64_t memory_of(const VdbTree& shape) {
    using Builder = OpenVdbBuilder<T>;
    const std::size_t buffer = std::is_same_v<T, Flag> ? 0 : 512 * sizeof(T);
    return shape.uppers.size() * sizeof(typename Builder::Upper) +
           shape.lowers.size() * sizeof(typename Builder::Lower) +
           shape.leaf_count * (sizeof(typename Builder::VdbLeaf) + buffer);
}

class PiecewiseArchive final : public openvdb::io::Archive {
public:
    PiecewiseArchive(OutputFile& file, const openvdb::MetaMap& metadata, std::size_t grids)
        : file_(file) {
        file.append(saved_by([&](std::ostream& out) {
                        writeHeader(out, /*seekable=*/true);
                        metadata.writeMeta(out);
                    }) +
                    packed(static_cast<std::int32_t>(grids)));
    }

    template <class T>
    void add(const VdbGrid<T>& grid, const Meter& meter) {
        const OpenVdbBuilder<T> builder(grid, meter.part(0, 4));
        openvdb::GridBase::Ptr outline = builder.build(LeafContent::masks, meter.part(1, 4));
        add_statistics(*outline, *grid.source, memory_of<T>(builder.shape()));

        openvdb::io::GridDescriptor descriptor(outline->getName(), outline->type());
        const auto positions = [&](std::ostream& out) { descriptor.writeStreamPos(out); };
        file_.append(saved_by([&](std::ostream& out) { descriptor.writeHeader(out); }));
        const std::uint64_t positions_at = file_.size();
        file_.append(saved_by(positions));

        descriptor.setGridPos(position());
        LeafWriter<T> leaves(grid, builder, write_outline(*outline, meter.part(2, 4)));
        outline.reset();
        descriptor.setBlockPos(position());
        const auto& nodes = builder.shape().lowers;
        append_in_order(file_, nodes.size(), PieceSize::small, meter.part(3, 4),
                        [&](std::size_t i) { return leaves.leaves_of(*nodes[i]); });
        descriptor.setEndPos(position());
        file_.write_at(positions_at, saved_by(positions));
    }

private:
    [[nodiscard]] std::int64_t position() const { return static_cast<std::int64_t>(file_.size()); }

    /// All of a grid but its leaves' values. Returns the compression that OpenVDB chose for it.
    std::uint32_t write_outline(const openvdb::GridBase& outline, const Meter& meter) {
        FileBuffer buffer(file_, meter);
        std::ostream out(&buffer);
        out.exceptions(std::ios::badbit);  // Otherwise it would swallow the file's errors.
        setGridCompression(out, outline);
        outline.writeMeta(out);
        outline.writeTransform(out);
        outline.writeTopology(out);
        buffer.pubsync();
        return openvdb::io::getDataCompression(out);
    }

    OutputFile& file_;
};

inline void write_vdb_piecewise(OutputFile& file, const Grid& grid, VdbType type,
                                const Meter& meter) {
    const auto grids = vdb_grids(grid, type);
    PiecewiseArchive archive(file, metadata_of(grid), grids.size());
    for (std::size_t i = 0; i < grids.size(); ++i) {
        std::visit([&](const auto& one) { archive.add(one, meter.part(i, grids.size())); },
                   grids[i]);
    }
}

}  // namespace voxelize::writing
