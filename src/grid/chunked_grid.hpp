// A grid: its header and its chunks, on the host or on a device. A `DeviceGrid` is a handle to one,
// and a `Grid` is assembled from one.
#pragma once

#include "grid/chunk.hpp"
#include "grid/grid_data.hpp"

namespace voxelize {

class ChunkedGrid {
public:
    /// The chunks stay in the back end's memory if `on_device`, and otherwise move to the host.
    ChunkedGrid(std::shared_ptr<Backend> backend, bool on_device);
    ChunkedGrid(const ChunkedGrid&) = delete;
    ChunkedGrid& operator=(const ChunkedGrid&) = delete;
    ~ChunkedGrid();

    static const ChunkedGrid& of(const DeviceGrid& grid) { return *grid.result_; }

    [[nodiscard]] Backend& backend() const { return *backend_; }
    [[nodiscard]] const std::shared_ptr<Backend>& shared_backend() const { return backend_; }

    [[nodiscard]] bool is_on_device() const { return on_device_; }

    /// A CPU back end with no limit, which owns what is in host memory.
    [[nodiscard]] Backend& host();

    /// Before any chunk: those that move to the host go to `pool` while it has room.
    void download_to(std::shared_ptr<HostPool> pool) {
        host_ = make_cpu_backend({}, std::move(pool));
    }

    /// Takes a chunk that is in the memory of `from`. `done` is the share of the grid that is
    /// covered with it, from which a result that the host cannot hold is refused early.
    void add(Chunk chunk, Backend& from, double done);

    [[nodiscard]] u64 host_bytes() const { return held_bytes_; }

    /// Gives the chunks up. The header keeps their count of voxels.
    [[nodiscard]] std::vector<Chunk> take_chunks();
    [[nodiscard]] const std::vector<Chunk>& chunks() const { return chunks_; }

    /// Gives the result to `owner`. `place` copies each array into `storage`, and says where to.
    void move_into(std::shared_ptr<Backend> owner, std::shared_ptr<void> storage,
                   const std::function<void*(const void* array, u64 bytes)>& place);

    /// Takes chunks that are in host memory.
    [[nodiscard]] Grid take_grid();

    GridHeader header;

private:
    std::shared_ptr<Backend> backend_, host_;
    bool on_device_;
    std::shared_ptr<void> storage_;
    std::vector<Chunk> chunks_;
    u64 held_bytes_ = 0, grid_bytes_ = 0;
};

struct ResultSize {
    double certain;  ///< Bytes that it is known to need.
    double likely;   ///< The best guess at all that it needs.
    double held;     ///< Those that it has already.
    int power;       ///< It grows as the resolution does to this power.
};

/// Throws `LimitError`, with a resolution that would fit, if the host has no room for a result.
void check_result_fits(const ResultSize& size, const Index3& dims);

/// Runs `work`, and throws `LimitError` in place of `std::bad_alloc`.
void within_host_memory(const std::function<void()>& work);

}  // namespace voxelize
