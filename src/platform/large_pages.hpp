// Fresh memory takes far fewer faults in large pages.
#pragma once

#include <sys/mman.h>

#include <algorithm>
#include <cstdlib>
#include <memory>
#include <span>

namespace voxelize {

inline constexpr std::size_t large_page = 2 << 20;

/// In large pages if it fills two. Null if there is no room; `std::free` takes it back.
inline void* allocate_aligned(std::size_t bytes, std::size_t alignment) {
    const bool is_large = bytes >= 2 * large_page;
    void* memory = nullptr;
    if (posix_memalign(&memory, is_large ? large_page : alignment, bytes) != 0) return nullptr;
    if (is_large) madvise(memory, bytes, MADV_HUGEPAGE);
    return memory;
}

/// Asks for large pages, and returns the part of the memory that they can cover.
inline std::span<char> use_large_pages(void* memory, std::size_t bytes) {
    if (std::align(large_page, 2 * large_page, memory, bytes) == nullptr) return {};
    bytes -= bytes % large_page;
    madvise(memory, bytes, MADV_HUGEPAGE);
    return {static_cast<char*>(memory), bytes};
}

/// Takes the faults of a large page's worth of `memory`, and overwrites some of it. Every small
/// page is touched, since large ones may not be had.
inline void touch_page(std::span<char> memory, std::size_t page) {
    volatile char* const first = memory.data();
    const std::size_t end = std::min((page + 1) * large_page, memory.size());
    for (std::size_t at = page * large_page; at < end; at += 4096) first[at] = 0;
}

}  // namespace voxelize
