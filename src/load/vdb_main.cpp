// The helper program in which OpenVDB reads a file. Its argument is the file's path.
#include <openvdb/openvdb.h>
#include <tbb/global_control.h>

#include "grid/fields.hpp"
#include "load/vdb_reply.hpp"
#include "platform/helper_main.hpp"

namespace voxelize::loading {
namespace {

using openvdb::GridBase;

Index3 index_of(const openvdb::Coord& at) { return {at.x(), at.y(), at.z()}; }

/// Far past any grid's limit, and safe to subtract.
Box box_of(openvdb::CoordBBox box) {
    box.intersect({openvdb::Coord(-(1 << 29)), openvdb::Coord(1 << 29)});
    return box.empty() ? Box{} : Box{index_of(box.min()), index_of(box.max().offsetBy(1))};
}

template <class T>
std::array<float, 3> floats_of(const T& value) {
    if constexpr (openvdb::VecTraits<T>::IsVec) {
        return {value[0], value[1], value[2]};
    } else {
        return {static_cast<float>(value), 0, 0};
    }
}

template <class Node>
void add_node(const Node& node, VdbTree& tree) {
    if constexpr (Node::LEVEL == 0) {
        VdbLeaf& leaf = tree.leaves.emplace_back(VdbLeaf{index_of(node.origin()), {}, {}});
        std::array<float, 3 * Node::SIZE> packed;
        float* next = packed.data();
        for (openvdb::Index bit = 0; bit < Node::SIZE; ++bit) {
            const std::array<float, 3> value = floats_of(node.getValue(bit));
            const bool is_active = node.isValueOn(bit);
            leaf.negative[bit / 64] |= std::uint64_t{value[0] < 0} << bit % 64;
            leaf.active[bit / 64] |= std::uint64_t{is_active} << bit % 64;
            std::ranges::copy(value, next);
            next += is_active ? tree.components : 0;
        }
        tree.values.insert(tree.values.end(), packed.data(), next);
    } else {
        for (auto child = node.cbeginChildOn(); child; ++child) add_node(*child, tree);
        for (auto tile = node.cbeginValueAll(); tile; ++tile) {
            const std::array<float, 3> value = floats_of(*tile);
            if (!tile.isValueOn() && !(value[0] < 0)) continue;
            const auto cube = openvdb::CoordBBox::createCube(tile.getCoord(), Node::getChildDim());
            tree.tiles.push_back({box_of(cube), value, tile.isValueOn()});
        }
    }
}

/// Whether the grid is of one of the types, which have that many components.
template <class... Grids>
bool add_tree(const GridBase& any, std::uint32_t components, VdbReply& reply) {
    const auto add = [&]<class Grid>(const Grid* grid) {
        if (!any.isType<Grid>()) return false;
        if (reply.trees.empty()) {
            reply.background = floats_of(grid->background())[0];
            reply.is_integer = std::is_integral_v<typename Grid::ValueType>;
        }
        VdbTree& tree = reply.trees.emplace_back(VdbTree{any.getName(), components, {}, {}, {}});
        tree.values.reserve(grid->tree().activeLeafVoxelCount() * components);
        add_node(grid->tree().root(), tree);
        return true;
    };
    return (add(static_cast<const Grids*>(any.isType<Grids>() ? &any : nullptr)) || ...);
}

bool add_scalars(const GridBase& grid, VdbReply& reply) {
    using namespace openvdb;
    return add_tree<FloatGrid, DoubleGrid, Int32Grid, Int64Grid, BoolGrid, MaskGrid>(grid, 1,
                                                                                     reply);
}

/// Higher for the grid that a user most likely means. 0 if it cannot be the main one.
int rank_of(const GridBase& grid) {
    const std::string type = grid.valueType();
    if (type != "float" && type != "double" && type != "int32" && type != "int64" &&
        type != "bool" && type != "mask")
        return 0;
    if (grid.getGridClass() == openvdb::GRID_LEVEL_SET) return 3;
    return grid.getName() == "density" || grid.getName() == "distance" ? 2 : 1;
}

void describe(const GridBase& grid, VdbReply& reply) {
    if (!grid.transform().isLinear()) throw std::runtime_error("the grid is a frustum");
    const openvdb::Mat4d rows = grid.transform().baseMap()->getAffineMap()->getMat4();
    const auto row = [&](int i) { return Vec3{rows(i, 0), rows(i, 1), rows(i, 2)}; };
    reply.centres.axes = {row(0), row(1), row(2)};
    reply.centres.offset = row(3);
    reply.active_box = box_of(grid.evalActiveVoxelBoundingBox());
    reply.is_level_set = grid.getGridClass() == openvdb::GRID_LEVEL_SET;
    reply.is_fog = grid.getGridClass() == openvdb::GRID_FOG_VOLUME;
}

VdbReply read(const std::string& path) {
    openvdb::initialize();
    openvdb::io::File file(path);
    file.open(false);
    VdbReply reply;
    const openvdb::MetaMap::Ptr metadata = file.getMetadata();
    for (auto each = metadata->beginMeta(); each != metadata->endMeta(); ++each)
        reply.metadata.push_back({each->first, each->second->str()});
    if (const auto dims = metadata->getMetadata<openvdb::Vec3IMetadata>("dims"))
        reply.dims = index_of(openvdb::Coord(dims->value()));

    const openvdb::GridPtrVecPtr grids = file.readAllGridMetadata();
    const auto main =
        std::ranges::max_element(*grids, {}, [](const auto& grid) { return rank_of(*grid); });
    if (main == grids->end() || rank_of(**main) == 0)
        throw std::runtime_error("it has no grid of single numbers");
    const GridBase::Ptr whole = file.readGrid((*main)->getName());
    describe(*whole, reply);
    add_scalars(*whole, reply);
    for (const GridBase::Ptr& grid : *grids) {
        if (grid == *main) continue;
        // Houdini's name for colour.
        const std::string name = grid->getName() == "Cd" ? "color" : grid->getName();
        const auto field = std::ranges::find(fields, name, &Field::name);
        const bool is_taken =
            field != fields.end() && field->flag != nullptr &&
            grid->transform() == whole->transform() &&
            (field->components == 1
                 ? add_scalars(*file.readGrid(grid->getName()), reply)
                 : add_tree<openvdb::Vec3SGrid>(*file.readGrid(grid->getName()), 3, reply));
        if (is_taken) reply.trees.back().name = name;
        if (!is_taken) reply.left_out.push_back(grid->getName());
    }
    return reply;
}

}  // namespace
}  // namespace voxelize::loading

int main(int count, char** words) {
    // Each thread's stack and heap would count against the limit on addresses.
    const tbb::global_control one_thread(tbb::global_control::max_allowed_parallelism, 1);
    return voxelize::serve(count, words, [](const std::string&, const char* path) {
        try {
            return voxelize::loading::read(path);
        } catch (const std::exception& error) {
            voxelize::loading::VdbReply reply;
            reply.error = error.what();
            return reply;
        }
    });
}
