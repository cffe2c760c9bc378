// A vector for results, whose pages are first touched by the threads that fill them.
#pragma once

#include <sys/mman.h>

#include <cstdlib>
#include <new>
#include <vector>

namespace voxelize {

template <class T>
struct UntouchedAllocator {
    using value_type = T;

    UntouchedAllocator() = default;
    template <class U>
    explicit UntouchedAllocator(const UntouchedAllocator<U>& /*other*/) {}

    [[nodiscard]] T* allocate(std::size_t count) const {
        constexpr std::size_t huge_page = 2 << 20;
        const std::size_t bytes = count * sizeof(T);
        const bool is_large = bytes >= 2 * huge_page;
        void* memory = nullptr;
        if (posix_memalign(&memory, is_large ? huge_page : 16, bytes) != 0) throw std::bad_alloc();
        if (is_large) madvise(memory, bytes, MADV_HUGEPAGE);
        return static_cast<T*>(memory);
    }

    void deallocate(T* memory, std::size_t /*count*/) const { std::free(memory); }
    void construct(T* /*element*/) const {}
    bool operator==(const UntouchedAllocator&) const = default;
};

/// `resize` leaves the new elements unset.
template <class T>
using LargeArray = std::vector<T, UntouchedAllocator<T>>;

}  // namespace voxelize
