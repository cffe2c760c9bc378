// How much host memory there is, for refusing a job before its large allocation.
#pragma once

#include <cstdint>
#include <string>

namespace voxelize {

/// Bytes that this process can still take: the least that the system, its control group and its
/// resource limits allow. It reads a few small files, so ask only before a large allocation.
std::uint64_t free_host_memory();

/// Such as "1.5 GiB".
std::string format_bytes(std::uint64_t bytes);

}  // namespace voxelize
