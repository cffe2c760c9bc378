// Adds up terms for each of many keys, of which neighbouring indices mostly share one.
#pragma once

#include "runtime/step.hpp"

namespace voxelize {

template <class Sums>
struct Keyed {
    u32 key;
    Sums sums;
};

/// `Terms::Sums` is a struct of 64-bit integers, and `terms(index)` gives a `Keyed` one.
template <class Terms>
struct SumByKey {
    using Sums = typename Terms::Sums;

    Terms terms;
    Sums* totals;  ///< Zeroed.

    [[nodiscard]] VX_HOST_DEVICE u64 size() const requires SizesItself<Terms> {
        return terms.size();
    }

    VX_HOST_DEVICE void operator()(u64 index, [[maybe_unused]] Sharers sharers = {}) const {
        Keyed<Sums> own;
        if constexpr (TakesSharers<Terms>) {
            own = terms(index, sharers);
        } else {
            own = terms(index);
        }
        auto words = sharers.leads() ? bits_as<Words>(own.sums) : Words{};
#ifdef __CUDA_ARCH__
        // Without this, a mesh of one part would queue all of its threads at one address.
        if (__activemask() == whole_warp && __match_any_sync(whole_warp, own.key) == whole_warp) {
            const Sharers warp{thread_in_block() % 32, 32};
            for (u64& word : words.items) word = warp.sum(word);
            if (!warp.leads()) return;
        }
#endif
        commit(own.key, words);
    }

    void batch(u64 begin, u64 end) const {
        u32 key = 0;
        Words held{};
        for (u64 index = begin; index < end; ++index) {
            const Keyed<Sums> own = terms(index);
            if (own.key != key) {
                commit(key, held);
                key = own.key;
                held = {};
            }
            const auto words = bits_as<Words>(own.sums);
            for (u32 i = 0; i < word_count; ++i) held.items[i] += words.items[i];
        }
        commit(key, held);
    }

private:
    static constexpr u32 word_count = sizeof(Sums) / sizeof(u64);
    struct Words {
        u64 items[word_count];
    };

    VX_HOST_DEVICE void commit(u32 key, const Words& words) const {
        VX_UNROLL
        for (u32 i = 0; i < word_count; ++i) {
            if (words.items[i] != 0)
                atomic_add(reinterpret_cast<u64*>(totals + key) + i, words.items[i]);
        }
    }
};

}  // namespace voxelize
