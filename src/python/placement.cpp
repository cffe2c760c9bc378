// Placements as tuples, and those of images.
#include "load/headers.hpp"
#include "python/bindings.hpp"

namespace voxelize::python {
namespace {

/// The grid, and the file that holds the voxels if that is another.
nb::tuple read_header(const nb::bytes& file) {
    const loading::Header header = loading::read_header(from_bytes(file));
    return nb::make_tuple(to_tuple(header.grid), to_bytes(header.data_file.native()));
}

/// `to_lps` takes an index to its voxel's centre, in millimetres.
PlacementTuple image_placement(const Matrix4& to_lps, const std::array<std::int64_t, 3>& dims) {
    Placement grid = placement_of_centres(to_transform(to_lps), dims, PatientSpace::lps);
    grid.millimetres_per_unit = 1;
    return to_tuple(grid);
}

}  // namespace

PlacementTuple to_tuple(const Placement& placement) {
    const auto& [origin, voxel_size, dims, directions, space, unit] = placement;
    return {origin,
            voxel_size,
            dims,
            directions,
            space ? std::optional<std::string>(to_string(*space)) : std::nullopt,
            unit};
}

std::optional<Placement> to_placement(const std::optional<PlacementTuple>& tuple) {
    if (!tuple) return std::nullopt;
    const auto& [origin, voxel_size, dims, directions, space, unit] = *tuple;
    return Placement{origin,
                     voxel_size,
                     dims,
                     directions,
                     space ? std::optional(parse_patient_space(*space)) : std::nullopt,
                     unit};
}

void bind_placement(nb::module_& module) {
    module.def("read_header", &read_header);
    module.def("image_placement", &image_placement);
}

}  // namespace voxelize::python
