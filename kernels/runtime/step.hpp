// A step is the body of a kernel: a small struct of pointers that a back end calls once for each
// index of a range, in any order and on any number of threads.
//
//   void operator()(u64 index) const;
//
// A step that counts declares a `Tally`, which each thread keeps for itself. The back end merges
// tallies within a block, and commits each block's with a few atomics.
//
//   void operator()(u64 index, Tally& tally) const;
//   void commit(const Tally& tally) const;
//
// A step whose range an earlier step decided gives `u64 size() const`, which spares a read-back.
//
// A step that is quicker over a run of indices gives the CPU `void batch(begin, end) const`.
//
// `run_persistent` lets several threads share each index of a step that takes them, if it has
// threads to spare. One that returns false has given up and changed nothing, and a whole warp then
// tries. For such a step it must do no harm to run an index again.
//
//   void operator()(u64 index, Sharers sharers = {}) const;
//   bool operator()(u64 index, Sharers sharers = {}) const;
#pragma once

#include "geometry/warp.hpp"

namespace voxelize {

template <class Step>
concept Tallies = requires {
    typename Step::Tally;
};

template <class Step>
concept SizesItself = requires(const Step& step) {
    step.size();
};

template <class Step>
concept TakesBatches = requires(const Step& step) {
    step.batch(0, 0);
};

template <class Step>
concept TakesSharers = requires(const Step& step) {
    step(0, Sharers{});
};

template <class Step>
concept MayGiveUp = requires(const Step& step) {
    bool{step(0, Sharers{})};
};

/// The threads of such a step's warp work together, on 32 indices in a row.
template <class Step>
concept TakesWholeWarps = Step::takes_whole_warps;

/// The tally of a step that adds up one number.
struct Sum {
    u64 total;
    VX_HOST_DEVICE void merge(const Sum& other) { total += other.total; }
};

/// A list that steps add to. The length goes on counting when the list is full.
template <class T>
struct ListView {
    T* items;
    u64 capacity;
    u64* length;

    VX_HOST_DEVICE void put(u64 place, const T& item) const {
        if (place < capacity) items[place] = item;
    }
    VX_HOST_DEVICE void append(const T& item) const { put(reserve(length, 1), item); }
};

}  // namespace voxelize
