// Builds OpenVDB's grids from ours. Nothing else links to OpenVDB, which takes long to load.
#include <sstream>
#include <voxelize/openvdb.hpp>

#include "write/vdb_grids.hpp"
#include "write/write_task.hpp"

namespace voxelize {
namespace {

using namespace writing;

template <class T>
openvdb::TypedMetadata<T> as_metadata(const T& value) {
    return openvdb::TypedMetadata<T>(value);
}

openvdb::Vec3IMetadata as_metadata(const Index3& value) {
    return as_metadata(openvdb::Vec3i(value.data()));
}

openvdb::math::Transform::Ptr transform_of(const Grid& grid) {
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

    explicit OpenVdbBuilder(const VdbGrid<T>& grid)
        : grid_(grid), shape_(build_tree(*grid.source, grid.contents, {})) {}

    [[nodiscard]] openvdb::GridBase::Ptr build() const {
        std::vector<std::unique_ptr<Lower>> lowers(shape_.lowers.size());
        for_each_piece(lowers.size(), PieceSize::small, {},
                       [&](std::size_t i) { lowers[i] = lower_of(*shape_.lowers[i]); });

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

private:
    [[nodiscard]] Value background() const { return value_of(grid_.background); }

    void fill(VdbLeaf& out, const Leaf& leaf) const {
        const BrickMask active = grid_.active_mask(leaf);
        out.setValueMask(mask_of(active));
        auto& buffer = out.buffer();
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

    [[nodiscard]] std::unique_ptr<Lower> lower_of(const LowerNode& node) const {
        auto lower = with_tiles<Lower>(node);
        for (const Leaf& leaf : node.leaves) {
            auto made = std::make_unique<VdbLeaf>(coord_of(leaf.origin), background());
            fill(*made, leaf);
            lower->addChild(made.release());
        }
        return lower;
    }

    void describe(openvdb::GridBase& result) const {
        for (const auto& item : vdb_metadata(*grid_.source)) {
            std::visit(
                [&](const auto& value) { result.insertMeta(item.first, as_metadata(value)); },
                item.second);
        }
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

}  // namespace

openvdb::GridPtrVec to_openvdb(const Grid& grid, VdbType type) {
    openvdb::GridPtrVec grids;
    for (const AnyVdbGrid& source : vdb_grids(grid, type))
        grids.push_back(
            std::visit([](const auto& one) { return OpenVdbBuilder(one).build(); }, source));
    return grids;
}

}  // namespace voxelize
