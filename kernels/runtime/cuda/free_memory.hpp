// CUDA tells a card's free memory only once it has taken some. The driver's NVML needs none.
#pragma once

#include <cstdint>
#include <optional>

namespace voxelize::cuda {

/// Empty where NVML is missing or will not say.
std::optional<std::uint64_t> free_memory_of(int gpu);

}  // namespace voxelize::cuda
