// What the helper program in which OpenVDB runs hands back.
#pragma once

#include <string>
#include <vector>
#include <voxelize/grid.hpp>

#include "mesh/transform.hpp"

namespace voxelize::loading {

struct VdbLeaf {
    Index3 origin;
    BrickMask active, negative;
};

/// One that is active or negative.
struct VdbTile {
    Box box;
    std::array<float, 3> value;
    std::int32_t is_active;
};

struct VdbTree {
    std::string name;
    std::uint32_t components = 1;
    std::vector<VdbLeaf> leaves;
    std::vector<float> values;  ///< Those of the leaves' active voxels, in order.
    std::vector<VdbTile> tiles;

    void transfer(auto& each) { each(name, components, leaves, values, tiles); }
};

struct VdbMetadatum {
    std::string name, text;

    void transfer(auto& each) { each(name, text); }
};

struct VdbReply {
    std::string error;
    std::vector<VdbMetadatum> metadata;  ///< The file's.
    /// The main grid, then those that have its transform and a channel's name.
    std::vector<VdbTree> trees;
    std::vector<std::string> left_out;  ///< The names of the others.

    // Of the main grid.
    Transform centres;
    Box active_box;
    Index3 dims{};  ///< If voxelize wrote it.
    float background = 0;
    bool is_level_set = false, is_fog = false, is_integer = false;

    void transfer(auto& each) {
        each(error, metadata, trees, left_out, centres, active_box, dims, background, is_level_set,
             is_fog, is_integer);
    }
};

}  // namespace voxelize::loading
