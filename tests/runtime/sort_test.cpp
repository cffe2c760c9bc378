// The back ends' sorts, against the standard library's.
#include <algorithm>
#include <numeric>
#include <random>

#include "runtime/pairs.hpp"
#include "support/backends.hpp"

using namespace voxelize;

BACKEND_TEST("pairs are sorted by key, and those with equal keys keep their order") {
    Backend& backend = *BackendAccess::of(voxelizer);
    std::mt19937_64 random(1);
    for (const u32 count :
         {2, 7, 8, 9, 513, 2047, 2048, 2049, 4096, 40'001, 1 << 18, (1 << 18) + 1}) {
        std::vector<u64> keys(count);
        for (u64& key : keys) key = ~(random() % (count / 3 + 1) * 0x9E37'79B9'7F4A'7C15);
        std::vector<u32> found(count);
        std::iota(found.begin(), found.end(), 0);
        std::vector<u32> wanted = found;
        std::ranges::stable_sort(wanted, {}, [&](u32 place) { return keys[place]; });
        backend.enter([&] {
            Pairs pairs(backend, count);
            backend.copy(pairs.arrays().keys, keys.data(), count * sizeof(u64));
            backend.copy(pairs.arrays().values, found.data(), count * sizeof(u32));
            pairs.sort(backend);
            backend.copy(found.data(), pairs.arrays().values, count * sizeof(u32));
            backend.wait();
        });
        INFO(count << " pairs");
        CHECK(std::ranges::equal(found, wanted));
    }
}
