// Stream compaction: count, scan and list, for arrays whose size is not known in advance.
#pragma once

#include "runtime/run_step.hpp"

namespace voxelize {

/// Where each index's items start in a list of them all. The last start is the total.
struct Numbering {
    Buffer<u64> offsets;
    u64 total = 0;
};

/// The exclusive sums of counts, of which there is one more than there are indices.
template <class Sum>
Buffer<Sum> scanned(Backend& backend, const Buffer<u32>& counts) {
    Buffer<Sum> sums(backend, counts.size());
    backend.scan(counts.data(), sums.data(), static_cast<u32>(counts.size()));
    return sums;
}

/// Runs a step whose last member, `counts`, is left for this, over `count` indices and one more.
template <class Sum = u64, class Step>
Buffer<Sum> offsets_from(Backend& backend, u64 count, Step step) {
    if (count >= UINT32_MAX) throw OutOfMemory{count * (sizeof(u32) + sizeof(u64))};
    const Buffer<u32> counts(backend, count + 1);
    step.counts = counts.data();
    run_step(backend, counts.size(), step);
    return scanned<Sum>(backend, counts);
}

/// The same, and waits for the total. `meanwhile` is as `run_step`'s.
template <class Step>
Numbering number_items(Backend& backend, u64 count, const Step& step,
                       const std::function<void()>& meanwhile = {}) {
    Numbering numbering{offsets_from(backend, count, step)};
    run_step(backend, 0, cuda::Idle{}, read_back(numbering.total, numbering.offsets.data() + count),
             meanwhile);
    return numbering;
}

/// Over `count` indices, and one more. `source.for_each(index, visit)` gives an index's items.
template <class Source>
struct CountItems {
    Source source;
    u64 count;
    u32* counts;

    VX_HOST_DEVICE void operator()(u64 index) const {
        u32 found = 0;
        if (index < count) source.for_each(index, [&](const typename Source::Item&) { ++found; });
        counts[index] = found;
    }
};

template <class Source>
struct ListItems {
    Source source;
    const u64* offsets;
    typename Source::Item* items;

    VX_HOST_DEVICE void operator()(u64 index) const {
        u64 next = offsets[index];
        if (next == offsets[index + 1]) return;
        source.for_each(index, [&](const typename Source::Item& item) { items[next++] = item; });
    }
};

template <class Source>
Buffer<u64> count_items(Backend& backend, u64 count, const Source& source) {
    return offsets_from(backend, count, CountItems<Source>{source, count, nullptr});
}

/// The items of all the indices in order, outside the budget. `offsets` is from `count_items`. The
/// .cu file has `VX_LIST_KERNELS(Source)`.
template <class Source>
auto list_items(Backend& backend, const Buffer<u64>& offsets, const Source& source) {
    const u64 count = offsets.size() - 1;
    auto items = outside_budget<typename Source::Item>(backend, offsets.read(count));
    run_step(backend, items.size() != 0 ? count : 0,
             ListItems<Source>{source, offsets.data(), items.data()});
    return items;
}

template <class Source>
auto list_items(Backend& backend, u64 count, const Source& source) {
    return list_items(backend, count_items(backend, count, source), source);
}

/// The arrays that `array` picks of each part, one after another.
template <class Parts, class Array>
auto concatenated(Backend& backend, const Parts& parts, Array array) {
    u64 size = 0;
    for (const auto& part : parts) size += array(part).size();
    std::remove_cvref_t<decltype(array(parts[0]))> all(backend, size);
    for (auto* next = all.data(); const auto& part : parts) {
        if (array(part).size() != 0) backend.copy(next, array(part).data(), array(part).bytes());
        next += array(part).size();
    }
    return all;
}

/// The same for whole arrays, outside the budget.
template <class T>
Buffer<T> concatenated(Backend& backend, std::vector<Buffer<T>> parts) {
    const OutsideBudget outside(backend);
    if (parts.size() != 1) return concatenated(backend, parts, std::identity{});
    parts[0].leave_budget();
    return std::move(parts[0]);
}

}  // namespace voxelize

#define VX_LIST_KERNELS(Source)    \
    VX_KERNEL(CountItems<Source>); \
    VX_KERNEL(ListItems<Source>)
