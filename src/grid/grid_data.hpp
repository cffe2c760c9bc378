// What a Grid holds. Grid's accessors state the contract of each member.
#pragma once

#include <voxelize/grid.hpp>

#include "base/large_array.hpp"
#include "grid/fields.hpp"
#include "grid/mode_table.hpp"

namespace voxelize {

inline constexpr Color white{255, 255, 255};

struct GridData {
    Placement placement{};
    Mode mode = Mode::surface;
    Channels channels{};
    float background = 0;
    std::uint64_t voxel_count = 0;
    std::uint64_t triangles_processed = 0;
    std::vector<Warning> warnings{};
    std::vector<std::string> label_names{};

    LargeArray<Brick> bricks{};
    std::vector<FullBox> full_boxes{};
    PerField<LargeArray<std::byte>> fields{};

    Matrix4 transform = identity_matrix;
    std::optional<double> millimetres_per_unit{};
    std::vector<std::uint16_t> label_values{};
    std::vector<std::uint64_t> label_voxels{};
};

}  // namespace voxelize
