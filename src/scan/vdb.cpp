// The first grid of a VDB file: all of it if we wrote it, and else the box of its active voxels.
#include <openvdb/io/File.h>
#include <openvdb/openvdb.h>

#include "scan/headers.hpp"

namespace voxelize::scan {
namespace {

openvdb::GridBase::Ptr first_grid(const std::filesystem::path& path) {
    try {
        openvdb::initialize();
        openvdb::io::File file(path);
        file.open(false);
        if (file.beginName() == file.endName()) return nullptr;
        return file.readGridMetadata(*file.beginName());
    } catch (const std::exception&) {
        fail_damaged("OpenVDB cannot read it");
    }
}

openvdb::CoordBBox box_of(const openvdb::GridBase& grid) {
    const auto corner = [&](const char* key) {
        return grid.getMetadata<openvdb::Vec3IMetadata>(key);
    };
    if (const auto dims = corner("dims"); dims && grid.getCreator() == "voxelize") {
        return {openvdb::Coord(0), openvdb::Coord(dims->value()).offsetBy(-1)};
    }
    const auto low = corner(openvdb::GridBase::META_FILE_BBOX_MIN);
    const auto high = corner(openvdb::GridBase::META_FILE_BBOX_MAX);
    if (!low || !high) return {};
    return {openvdb::Coord(low->value()), openvdb::Coord(high->value())};
}

Vec3 to_vec3(const openvdb::Vec3d& v) { return {v[0], v[1], v[2]}; }

}  // namespace

Placement vdb_grid(const std::filesystem::path& file) {
    const openvdb::GridBase::Ptr grid = first_grid(file);
    const openvdb::CoordBBox box = grid ? box_of(*grid) : openvdb::CoordBBox();
    if (box.empty()) throw InputError("the VDB file has no active voxels to take a size from");
    const openvdb::math::Transform& transform = grid->transform();
    if (!transform.isLinear()) throw InputError("the VDB grid is a frustum, not a box of voxels");

    Transform centres{.offset = to_vec3(transform.indexToWorld(box.min()))};
    std::array<std::int64_t, 3> dims{};
    for (int axis = 0; axis < 3; ++axis) {
        const openvdb::Vec3d step(world_axes[axis].data());
        centres.axes[axis] = to_vec3(transform.baseMap()->applyJacobian(step));
        dims[axis] = std::int64_t{box.max()[axis]} - box.min()[axis] + 1;
    }
    const auto space = grid->getMetadata<openvdb::StringMetadata>("space");
    const bool is_ours = space && grid->getCreator() == "voxelize";
    return placement_of_centres(
        centres, dims, is_ours ? std::optional(parse_patient_space(space->value())) : std::nullopt);
}

}  // namespace voxelize::scan
