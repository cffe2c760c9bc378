// The opt-in header of release 0.1.0. tests/write checks what the grids hold.
#include <concepts>
#include <voxelize/openvdb.hpp>

namespace {

using Grid = const voxelize::Grid&;

static_assert(requires(Grid grid) {
    { voxelize::to_openvdb(grid) } -> std::same_as<openvdb::GridPtrVec>;
    voxelize::to_openvdb(grid, voxelize::VdbType::boolean);
});

}  // namespace
