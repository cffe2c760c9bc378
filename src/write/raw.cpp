// raw and npy: uncompressed arrays, one a file, that differ in their order and their header.
#include <fmt/format.h>

#include "write/json.hpp"
#include "write/names.hpp"
#include "write/npy.hpp"

namespace voxelize::writing {
namespace {

using Header = Bytes (*)(const Index3& dims, const DenseArray& array);

void write_arrays(WriteTask& task, Order order, Header header) {
    const auto arrays = dense_arrays(task.grid.kind(), task.grid.channels());
    for (std::size_t i = 0; i < arrays.size(); ++i) {
        task.files.add(channel_file(task.output, arrays[i].channel()), [&](OutputFile& file) {
            file.append(header(task.grid.dims(), arrays[i]));
            append_plain(file, DensePieces(task.grid, arrays[i], order),
                         task.meter.part(i, arrays.size()));
        });
    }
    add_sidecar(task, order == Order::x_fastest ? "x-fastest" : "z-fastest",
                arrays.front().scalar.numpy);
}

Bytes dense_header(const Index3& dims, const DenseArray& array) {
    return npy_header(array, fmt::format("{}, {}, {}", dims[0], dims[1], dims[2]));
}

}  // namespace

void write_raw(WriteTask& task) {
    write_arrays(task, Order::x_fastest, [](const Index3&, const DenseArray&) { return Bytes(); });
}

void write_npy(WriteTask& task) { write_arrays(task, Order::z_fastest, dense_header); }

}  // namespace voxelize::writing
