// The whole API but for the opt-in headers: array.hpp, extract.hpp, many.hpp and
// openvdb.hpp.
#pragma once

#include <voxelize/batch.hpp>
#include <voxelize/error.hpp>
#include <voxelize/grid.hpp>
#include <voxelize/mesh.hpp>
#include <voxelize/operations.hpp>
#include <voxelize/options.hpp>
#include <voxelize/read.hpp>
#include <voxelize/shape.hpp>
#include <voxelize/types.hpp>
#include <voxelize/version.hpp>
#include <voxelize/voxelizer.hpp>
#include <voxelize/write.hpp>
