// What a Grid holds. Grid's accessors state the contract of each member.
#pragma once

#include <voxelize/grid.hpp>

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

    std::vector<Brick> bricks{};
    std::vector<FullBox> full_boxes{};

    std::vector<float> values{};
    std::vector<std::uint32_t> counts{};
    std::vector<Normal> normals{};
    std::vector<Color> colors{};
    std::vector<std::uint16_t> labels{};
};

}  // namespace voxelize
