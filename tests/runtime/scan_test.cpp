// The back ends' scans, against the standard library's.
#include <numeric>
#include <random>

#include "runtime/buffer.hpp"
#include "support/backends.hpp"

using namespace voxelize;

namespace {

/// Skips the first `start` counts, which moves the rest off their alignment.
template <class Sum>
void check_scan(Backend& backend, const std::vector<u32>& counts, u32 start) {
    const auto length = static_cast<u32>(counts.size() - start);
    std::vector<Sum> wanted(length);
    std::exclusive_scan(counts.begin() + start, counts.end(), wanted.begin(), Sum{0});
    backend.enter([&] {
        const auto own = Buffer<u32>::copy_of(backend, counts);
        const Buffer<Sum> sums(backend, length);
        backend.scan(own.data() + start, sums.data(), length);
        CHECK((sums.read_first(length) == wanted));
    });
}

}  // namespace

BACKEND_TEST("scans are right at any length and alignment, and past 32 bits") {
    Backend& backend = *BackendAccess::of(voxelizer);
    std::mt19937 random(1);
    for (const u32 length : {2, 3, 4, 5, 2047, 2048, 2049, 16'385, 90'000, 90'001, 90'002}) {
        std::vector<u32> large(length);
        std::vector<u32> small(length);
        for (u32& count : large) count = static_cast<u32>(random());
        for (u32& count : small) count = static_cast<u32>(random() % 513);
        for (const u32 start : {0, 1}) {
            INFO(length << " counts, from " << start);
            check_scan<u32>(backend, small, start);
            check_scan<u64>(backend, large, start);
        }
    }
}
