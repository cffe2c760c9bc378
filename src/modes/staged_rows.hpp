// The caller's arrays, a batch of rows at a time. One in host memory is copied to or from a GPU.
#pragma once

#include <voxelize/error.hpp>
#include <voxelize/shape.hpp>

#include "modes/run_mesh.hpp"
#include "points/columns.hpp"

namespace voxelize {

class StagedRows {
public:
    StagedRows(Backend& backend, u64 first, u64 count, u64 all_rows)
        : first(first), count(count), backend_(backend), all_rows_(all_rows) {}

    RealColumns input(Reals points) {
        return {stage(const_cast<void*>(points.data), points.size, 3, bytes_of(points), true),
                points.is_double, 3};
    }

    RealColumns output(RealsOut out, u32 columns) {
        return {stage(out.data, out.size, columns, bytes_of(out), false), out.is_double, columns};
    }

    template <class T>
    T* output(std::span<T> out) {
        return static_cast<T*>(stage(out.data(), out.size(), 1, sizeof(T), false));
    }

    void finish() {
        for (const auto& [to, from, bytes] : downloads_) backend_.copy(to, from, bytes);
        backend_.wait();
    }

    const u64 first, count;

private:
    static u64 bytes_of(const auto& array) {
        return array.is_double ? sizeof(double) : sizeof(float);
    }

    void* stage(void* array, u64 size, u32 columns, u64 bytes, bool is_input) {
        if (size == 0) return nullptr;
        if (size != all_rows_ * columns)
            throw OptionError("the arrays must have one row for each point");
        void* const rows = static_cast<std::byte*>(array) + first * columns * bytes;
        if (!backend_.is_gpu() || backend_.can_reach(rows)) return rows;
        const Buffer<std::byte>& copy = copies_.emplace_back(backend_, count * columns * bytes);
        if (is_input) {
            backend_.upload(copy.data(), rows, copy.bytes());
        } else {
            downloads_.push_back({rows, copy.data(), copy.bytes()});
        }
        return copy.data();
    }

    Backend& backend_;
    u64 all_rows_;
    std::vector<Buffer<std::byte>> copies_;
    std::vector<Upload> downloads_;
};

/// Runs `work(meter)` in the back end, after the stream's work, with progress and errors.
template <class Work>
void run_query(Backend& backend, const QueryOptions& how, Work work) {
    within_host_memory([&] {
        backend.enter([&] {
            backend.order(how.stream, backend.queue().stream);
            run_watched(backend, how.progress, work);
        });
    });
}

/// Calls `work(rows)` for each batch of the points that have these coordinates.
template <class Work>
void in_batches(Backend& backend, u64 coordinates, const Meter& meter, Work work) {
    if (coordinates % 3 != 0) throw OptionError("each point needs three coordinates");
    constexpr u64 most_bytes_per_row = 160;
    const u64 rows = coordinates / 3;
    const u64 at_once = clamped<u64>(backend.budget.left() / most_bytes_per_row, 1, 1 << 21);
    for (u64 first = 0; first < rows; first += at_once) {
        backend.meter = meter.part(first / at_once, (rows + at_once - 1) / at_once).slice(0, 0);
        backend.meter.report(0);
        StagedRows batch(backend, first, least(at_once, rows - first), rows);
        work(batch);
        batch.finish();
    }
}

}  // namespace voxelize
