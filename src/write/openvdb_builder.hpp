// Builds OpenVDB's grids from ours. Only vdb.cpp includes it, since it is slow to compile.
#pragma once

#include <openvdb/openvdb.h>

#include <sstream>

#include "write/json.hpp"
#include "write/vdb_grids.hpp"

namespace voxelize::writing {

inline openvdb::MetaMap metadata_of(const Grid& grid) {
    openvdb::MetaMap metadata;
    metadata.insertMeta("creator", openvdb::StringMetadata("voxelize"));
    metadata.insertMeta("dims", openvdb::Vec3IMetadata(openvdb::Vec3i(grid.dims().data())));
    metadata.insertMeta("mode", openvdb::StringMetadata(std::string(to_string(grid.mode()))));
    metadata.insertMeta("format_version", openvdb::Int32Metadata(format_version));
    if (grid.channels().label) {
        metadata.insertMeta("labels",
                            openvdb::StringMetadata(json_list(grid.label_names(), Alphabet::utf8)));
        metadata.insertMeta("label_values",
                            openvdb::StringMetadata(json_list(grid.label_values())));
    }
    if (const auto space = grid.placement().space) {
        metadata.insertMeta("space", openvdb::StringMetadata(std::string(to_string(*space))));
    }
    return metadata;
}

inline openvdb::math::Transform::Ptr transform_of(const Grid& grid) {
    if (grid.placement().is_turned()) {
        // OpenVDB's matrices take rows.
        const Matrix4 matrix = to_matrix(vdb_transform(grid));
        return openvdb::math::Transform::createLinearTransform(
            openvdb::Mat4d(std::bit_cast<std::array<double, 16>>(matrix).data()).transpose());
    }
    const openvdb::Vec3d scale(vdb_scale(grid).data());
    const openvdb::Vec3d translation(world_position(grid.placement(), 0.5).data());
    // From a matrix, OpenVDB would work the scale out again, and lose digits far from the origin.
    auto transform = std::make_shared<openvdb::math::Transform>();
    try {
        transform->postScale(scale);
        transform->postTranslate(translation);
    } catch (const openvdb::ArithmeticError&) {
        // It will not construct a map for voxels under about 1.5e-5, but it reads and uses one.
        openvdb::initialize();
        std::stringstream saved;
        openvdb::io::setCurrentVersion(saved);
        openvdb::writeString(saved, openvdb::math::ScaleTranslateMap::mapType());
        const openvdb::Vec3d inverse = 1.0 / scale;
        for (const auto& member :
             {translation, scale, scale, inverse, inverse * inverse, inverse / 2}) {
            member.write(saved);
        }
        transform->read(saved);
    }
    return transform;
}

/// Leaves with their values take 2 KB or more each, and with their masks alone 100 bytes.
enum class LeafContent : std::uint8_t { values, masks };

template <class T>
class OpenVdbBuilder {
public:
    using Value =
        std::conditional_t<std::is_same_v<T, Flag>, bool,
                           std::conditional_t<std::is_same_v<T, Normal>, openvdb::Vec3s, T>>;
    using Tree = typename openvdb::tree::Tree4<Value>::Type;
    using Upper = typename Tree::RootNodeType::ChildNodeType;
    using Lower = typename Upper::ChildNodeType;
    using VdbLeaf = typename Tree::LeafNodeType;

    OpenVdbBuilder(const VdbGrid<T>& grid, const Meter& meter)
        : grid_(grid), shape_(build_tree(*grid.source, grid.contents, meter)) {}

    [[nodiscard]] const VdbTree& shape() const { return shape_; }
    [[nodiscard]] Value background() const { return value_of(grid_.background); }

    [[nodiscard]] openvdb::GridBase::Ptr build(LeafContent content, const Meter& meter) const {
        std::vector<std::unique_ptr<Lower>> lowers(shape_.lowers.size());
        for_each_piece(lowers.size(), PieceSize::small, meter,
                       [&](std::size_t i) { lowers[i] = lower_of(*shape_.lowers[i], content); });

        auto result = openvdb::Grid<Tree>::create(background());
        auto& root = result->tree().root();
        auto next_lower = lowers.begin();
        for (const UpperNode& node : shape_.root) {
            if (node.tile) {
                root.addTile(coord_of(node.origin), tile_value(*node.tile), tiles_are_active());
                continue;
            }
            auto upper = with_tiles<Upper>(node);
            for_each_child(node, [&](std::size_t) { upper->addChild(next_lower++->release()); });
            root.addChild(upper.release());
        }
        describe(*result);
        return result;
    }

    /// Makes `out` this leaf, whatever it was before.
    void fill(VdbLeaf& out, const Leaf& leaf) const {
        const BrickMask active = grid_.active_mask(leaf);
        out.setOrigin(coord_of(leaf.origin));
        out.setValueMask(mask_of(active));
        auto& buffer = out.buffer();
        buffer.fill(background());
        for_each_bit(grid_.interior_mask(leaf),
                     [&](unsigned bit) { buffer.setValue(bit, value_of(grid_.full)); });
        std::array<T, 512> values;
        grid_.active_values(leaf, {values.data(), bit_count(active)});
        const T* next = values.data();
        for_each_bit(active, [&](unsigned bit) { buffer.setValue(bit, value_of(*next++)); });
    }

    static openvdb::util::NodeMask<3> mask_of(const BrickMask& bits) {
        openvdb::util::NodeMask<3> mask;
        for (openvdb::Index x = 0; x < 8; ++x) mask.getWord<openvdb::Index64>(x) = bits[x];
        return mask;
    }

private:
    static openvdb::Coord coord_of(const Index3& at) { return {at[0], at[1], at[2]}; }

    static Value value_of(const T& value) {
        if constexpr (std::is_same_v<T, Normal>) {
            return {value[0], value[1], value[2]};
        } else {
            return value;
        }
    }

    [[nodiscard]] Value tile_value(TileLabel tile) const {
        return value_of(grid_.tile_value(tile));
    }
    [[nodiscard]] bool tiles_are_active() const { return !grid_.is_level_set(); }

    template <class VdbNode, class Node>
    [[nodiscard]] std::unique_ptr<VdbNode> with_tiles(const Node& node) const {
        auto result = std::make_unique<VdbNode>(coord_of(node.origin), background());
        for_each_tile(node, [&](std::size_t slot, TileLabel tile) {
            result->addTile(static_cast<openvdb::Index>(slot), tile_value(tile),
                            tiles_are_active());
        });
        return result;
    }

    [[nodiscard]] std::unique_ptr<Lower> lower_of(const LowerNode& node,
                                                  LeafContent content) const {
        auto lower = with_tiles<Lower>(node);
        for (const Leaf& leaf : node.leaves) {
            auto made = std::make_unique<VdbLeaf>(openvdb::PartialCreate(), coord_of(leaf.origin),
                                                  background());
            if (content == LeafContent::values) {
                made->allocate();
                fill(*made, leaf);
            } else {
                made->setValueMask(mask_of(grid_.active_mask(leaf)));
            }
            lower->addChild(made.release());
        }
        return lower;
    }

    void describe(openvdb::GridBase& result) const {
        result.insertMeta(metadata_of(*grid_.source));
        result.setName(std::string(grid_.name));
        result.setTransform(transform_of(*grid_.source));
        if (grid_.grid_class != GridClass::none) {
            result.setGridClass(grid_.is_level_set() ? openvdb::GRID_LEVEL_SET
                                                     : openvdb::GRID_FOG_VOLUME);
        }
        if (grid_.name == "normal") result.setVectorType(openvdb::VEC_COVARIANT_NORMALIZE);
    }

    const VdbGrid<T>& grid_;
    VdbTree shape_;
};

}  // namespace voxelize::writing
