// Fresh memory takes far fewer faults in large pages.
#pragma once

#include <sys/mman.h>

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

/// Takes the faults of one of `pages`. Every small page is touched, since large ones may not be
/// had.
inline void touch_page(std::span<char> pages, std::size_t page) {
    volatile char* const first = &pages[page * large_page];
    for (std::size_t at = 0; at < large_page; at += 4096) first[at] = 0;
}

}  // namespace voxelize
