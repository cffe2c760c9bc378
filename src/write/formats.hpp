// The table of output formats.
#pragma once

#include "write/write_task.hpp"

namespace voxelize::writing {

/// The modes that a format can hold. Each step adds to the one before.
enum class Holds : std::uint8_t { occupancy, fractions, distances };

/// The fewest bytes that a grid of these dims takes, whatever it holds.
using SizeFloor = std::uint64_t (*)(const Index3& dims, std::uint64_t bytes_per_voxel);

struct FormatRow {
    std::string_view name;
    void (*write)(WriteTask&);
    Holds holds;
    Channels channels;
    SizeFloor size_floor = nullptr;
    bool sidecar = false;
    bool channel_files = false;
};

const FormatRow& row_of(Format format);

}  // namespace voxelize::writing
