// Runs a test on the CPU, and again on a GPU if there is one.
#pragma once

#include <doctest/doctest.h>

#include <voxelize/error.hpp>
#include <voxelize/voxelizer.hpp>

#include "support/grids.hpp"
#include "support/meshes.hpp"

namespace voxelize::test {

bool has_gpu();

/// One voxelizer for each device, shared by the tests, since starting CUDA is slow.
Voxelizer& voxelizer_on(const std::string& device);

/// With VOXELIZE_BLOCKS, it takes a GPU to be full with that many blocks.
Voxelizer for_many_launches(const DeviceOptions& options);

/// How many of a property test's seeds to try: all, unless VOXELIZE_SEEDS is fewer.
unsigned seeds(unsigned all);

/// The 8x8x8 grid from 0 to 8.
Options eight(Mode mode = Mode::surface);

/// A grid of unit voxels at the origin.
Options unit_grid(const Index3& dims, Mode mode);

bool has_warning(const Grid& grid, std::string_view code, std::string_view mentioning = {});

std::vector<std::uint8_t> occupancy(const Grid& grid);
std::vector<float> values(const Grid& grid);

/// The position of a voxel in `occupancy` and `values`.
inline std::size_t offset_of(const Index3& voxel, const Index3& dims) {
    return (static_cast<std::size_t>(voxel[0]) * dims[1] + voxel[1]) * dims[2] + voxel[2];
}

template <class Visit>
void for_each_voxel(const Index3& dims, Visit visit) {
    for (int x = 0; x < dims[0]; ++x) {
        for (int y = 0; y < dims[1]; ++y) {
            for (int z = 0; z < dims[2]; ++z) visit(Index3{x, y, z});
        }
    }
}

}  // namespace voxelize::test

// NOLINTBEGIN(bugprone-macro-parentheses): names are string literals, which get joined
#define GPU_TEST_IF(can_run, name)               \
    TEST_CASE(name* doctest::test_suite("gpu") * \
              doctest::skip(!(can_run) || !voxelize::test::has_gpu()))

#define GPU_TEST(name) GPU_TEST_IF(true, name)

#define BACKEND_TEST_AS(body, can_run, name)                                                  \
    static void body(Voxelizer&);                                                             \
    TEST_CASE(name* doctest::skip(!(can_run))) { body(voxelize::test::voxelizer_on("cpu")); } \
    GPU_TEST_IF(can_run, name " (GPU)") { body(voxelize::test::voxelizer_on("cuda")); }       \
    static void body(Voxelizer& voxelizer)

// NOLINTEND(bugprone-macro-parentheses)

/// The body gets a `voxelizer`.
#define BACKEND_TEST_IF(can_run, name) \
    BACKEND_TEST_AS(DOCTEST_ANONYMOUS(backend_test_), can_run, name)
#define BACKEND_TEST(name) BACKEND_TEST_IF(true, name)
