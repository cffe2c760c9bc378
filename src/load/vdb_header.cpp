// The first grid of a VDB file: all of it if we wrote it, and else the box of its active voxels.
#include <map>

#include "load/cursor.hpp"

namespace voxelize::loading {
namespace {

/// Each value's bytes, under its name and its type.
using Metadata = std::map<std::pair<std::string_view, std::string_view>, std::string_view>;

Metadata metadata_at(Cursor& in) {
    Metadata all;
    for (auto left = in.next<std::uint32_t>(); left > 0; --left) {
        const std::string_view name = in.text();
        const std::string_view type = in.text();
        all[{name, type}] = in.text();
    }
    return all;
}

/// From an index to the world.
Transform map_at(Cursor& in) {
    const std::string_view type = in.text();
    Transform map;
    if (type == "AffineMap" || type == "UnitaryMap") {
        for (Vec3& axis : map.axes) {
            axis = in.next<Vec3>();
            in.take(sizeof(double));
        }
        map.offset = in.next<Vec3>();
    } else if (type == "TranslationMap") {
        map.offset = in.next<Vec3>();
    } else if (type == "ScaleMap" || type == "UniformScaleMap") {
        map = scaling(in.next<Vec3>());
    } else if (type == "ScaleTranslateMap" || type == "UniformScaleTranslateMap") {
        const auto offset = in.next<Vec3>();
        map = {scaling(in.next<Vec3>()).axes, offset};
    } else if (type == "NonlinearFrustumMap") {
        throw InputError("the VDB grid is a frustum, not a box of voxels");
    } else {
        fail_damaged("the VDB grid's transform is of no known kind");
    }
    return map;
}

[[noreturn]] void fail_empty() {
    throw InputError("the VDB file has no active voxels to take a size from");
}

/// Passes over all that comes before the first grid's metadata.
void skip_to_grid(Cursor& in) {
    in.take(8);
    if (in.next<std::uint32_t>() < 222)
        throw InputError("the VDB file is of a version before OpenVDB 1; save it again");
    constexpr std::size_t library_flag_and_uuid = 8 + 1 + 36;
    in.take(library_flag_and_uuid);
    metadata_at(in);
    if (in.next<std::uint32_t>() == 0) fail_empty();
    for (int name_type_and_parent = 0; name_type_and_parent < 3; ++name_type_and_parent) in.text();
    constexpr std::size_t offsets_and_compression = 3 * 8 + 4;
    in.take(offsets_and_compression);
}

}  // namespace

Placement vdb_grid(std::string_view start) {
    Cursor in(start);
    skip_to_grid(in);
    Metadata metadata = metadata_at(in);
    const bool is_ours = metadata[{"creator", "string"}] == "voxelize";
    const auto triple = [&](std::string_view name) {
        if (!metadata.contains({name, "vec3i"})) fail_empty();
        return Cursor(metadata[{name, "vec3i"}]).next<Index3>();
    };
    const bool is_whole = is_ours && metadata.contains({"dims", "vec3i"});
    Index3 low = is_whole ? Index3{} : triple("file_bbox_min");
    Index3 high = triple(is_whole ? "dims" : "file_bbox_max");
    // Another program may have grown one of ours.
    for (std::size_t axis = 0;
         is_whole && metadata.contains({"file_bbox_max", "vec3i"}) && axis < 3; ++axis) {
        low[axis] = std::min(0, triple("file_bbox_min")[axis]);
        high[axis] =
            std::max(high[axis], std::min(triple("file_bbox_max")[axis], INT32_MAX - 1) + 1);
    }
    std::array<std::int64_t, 3> dims{};
    for (std::size_t axis = 0; axis < 3; ++axis) {
        dims[axis] = std::int64_t{high[axis]} - low[axis] + (is_whole ? 0 : 1);
        if (dims[axis] <= 0) fail_empty();
    }
    Transform centres = map_at(in);
    centres.offset = centres.point({1.0 * low[0], 1.0 * low[1], 1.0 * low[2]});
    const std::string_view space = is_ours ? metadata[{"space", "string"}] : "";
    Placement grid = placement_of_centres(
        centres, dims, space.empty() ? std::nullopt : std::optional(parse_patient_space(space)));
    if (const std::string_view unit = metadata[{"millimetres_per_unit", "double"}]; !unit.empty())
        grid.millimetres_per_unit = Cursor(unit).next<double>();
    return grid;
}

}  // namespace voxelize::loading
