// A vector for results, whose pages are first touched by the threads that fill them.
#pragma once

#include <cstdlib>
#include <new>
#include <vector>

#include "platform/large_pages.hpp"

namespace voxelize {

template <class T>
struct UntouchedAllocator {
    using value_type = T;

    UntouchedAllocator() = default;
    template <class U>
    explicit UntouchedAllocator(const UntouchedAllocator<U>& /*other*/) {}

    [[nodiscard]] T* allocate(std::size_t count) const {
        void* const memory = allocate_aligned(count * sizeof(T), 16);
        if (memory == nullptr) throw std::bad_alloc();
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
