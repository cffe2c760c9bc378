// Exclusive prefix sums and sorts, by CUB. With no `scratch`, each only sets `scratch_bytes`.
#pragma once

#include <cstddef>

#include "runtime/queue.hpp"

namespace voxelize::cuda {

struct ScanSpace {
    void* scratch = nullptr;
    std::size_t scratch_bytes = 0;
    Stream stream = nullptr;
};

void scan(ScanSpace& space, const u32* counts, u32* sums, u32 length);
void scan(ScanSpace& space, const u32* counts, u64* sums, u32 length);

/// Sums the set bits of each word.
void scan_bits(ScanSpace& space, const u32* words, u32* sums, u32 length);

/// Whether the next three can take these, in one launch and with no scratch.
inline bool are_few(const u32* items, u32 length) {
    return length <= 90'000 && reinterpret_cast<u64>(items) % 16 == 0;
}
void scan_few(const Queue& queue, const u32* counts, u32* sums, u32 length);
void scan_few(const Queue& queue, const u32* counts, u64* sums, u32 length);
void scan_few_bits(const Queue& queue, const u32* words, u32* sums, u32 length,
                   const Publication* at_end);

/// As `Backend::sort`.
bool sort(ScanSpace& space, PairArrays pairs, PairArrays spare, u64 count);

/// The same for at most `few_pairs`, in a quarter of the launches, which a launch batch can share.
inline constexpr u32 few_pairs = 1 << 18;
bool sort_few(const Queue& queue, PairArrays pairs, PairArrays spare, u32 count);

}  // namespace voxelize::cuda
