#include "grid/chunked_grid.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <voxelize/error.hpp>

#include "grid/grid_builder.hpp"
#include "platform/host_memory.hpp"

namespace voxelize {

ChunkedGrid::ChunkedGrid(std::shared_ptr<Backend> backend, bool on_device)
    : backend_(std::move(backend)), on_device_(on_device) {}

ChunkedGrid::~ChunkedGrid() {
    if (chunks_.empty() || storage_) return;
    try {
        backend_->enter([&] { chunks_.clear(); });
    } catch (const Error&) {  // NOLINT(bugprone-empty-catch): a GPU that is gone holds no memory
    }
}

Backend& ChunkedGrid::host() {
    if (!host_) host_ = make_cpu_backend({});
    return *host_;
}

void ChunkedGrid::add(Chunk chunk, Backend& from, double done) {
    header.voxel_count += chunk.voxels;
    if (chunk.keys.size() == 0) return;
    if (!on_device_) {
        grid_bytes_ += assembled_bytes(chunk);
        const auto so_far = static_cast<double>(held_bytes_ + chunk.bytes() + grid_bytes_);
        check_result_fits({so_far, so_far / done, static_cast<double>(held_bytes_), 2},
                          header.placement.dims);
        held_bytes_ += chunk.bytes();
    }
    if (from.is_gpu() != on_device_) {
        try {
            chunk = chunk.copied_to(on_device_ ? *backend_ : host(), *backend_);
        } catch (const OutOfMemory&) {
            throw LimitError("the result does not fit in memory; use a lower `resolution`");
        }
    }
    chunk.leave_budget();
    chunks_.push_back(std::move(chunk));
}

std::vector<Chunk> ChunkedGrid::take_chunks() {
    held_bytes_ = grid_bytes_ = 0;
    return std::exchange(chunks_, {});
}

void ChunkedGrid::move_into(std::shared_ptr<Backend> owner, std::shared_ptr<void> storage,
                            const std::function<void*(const void* array, u64 bytes)>& place) {
    const auto move = [&]<class T>(Buffer<T>& array) {
        if (array.data() == nullptr) return;
        void* const moved = array.size() != 0 ? place(array.data(), array.bytes()) : nullptr;
        array = Buffer<T>::borrowed(*owner, static_cast<T*>(moved), array.size());
    };
    for (Chunk& chunk : chunks_) Chunk::for_each_array(move, chunk);
    backend_ = std::move(owner);
    storage_ = std::move(storage);
}

Grid ChunkedGrid::take_grid() { return assemble(header, take_chunks()); }

void within_host_memory(const std::function<void()>& work) {
    try {
        work();
    } catch (const std::bad_alloc&) {
        throw LimitError(
            "this machine's memory ran out; try a lower `resolution` or a smaller mesh");
    }
}

void check_result_fits(const ResultSize& size, const Index3& dims) {
    // Asking the system takes longer than a small run does.
    if (size.certain < 0x1p27) return;
    const double room = static_cast<double>(free_host_memory()) + size.held;
    if (size.certain <= room) return;
    const double fitting =
        std::ranges::max(dims) * std::pow(0.7 * room / size.likely, 1.0 / size.power);
    throw LimitError(fmt::format(
        "the result needs about {} of memory, and {} is free; about {:.0f} voxels a side would fit",
        format_bytes(static_cast<u64>(size.likely)), format_bytes(static_cast<u64>(room)),
        std::floor(fitting)));
}

}  // namespace voxelize
