// raw and npy: uncompressed arrays, one a file, that differ in their order and their header.
#include <fmt/format.h>

#include <cstring>

#include "write/dense.hpp"
#include "write/json.hpp"

namespace voxelize::writing {
namespace {

bool is_zero(std::string_view bytes) {
    return bytes[0] == 0 && std::memcmp(bytes.data(), bytes.data() + 1, bytes.size() - 1) == 0;
}

/// Leaves long stretches of zeros as the holes that they already are.
void write_nonzero(OutputFile& file, std::uint64_t offset, std::string_view bytes) {
    constexpr std::size_t block = 1 << 16;
    for (std::size_t begin = 0; begin < bytes.size();) {
        std::size_t end = begin;
        while (end < bytes.size() && !is_zero(bytes.substr(end, block))) end += block;
        file.write_at(offset + begin, bytes.substr(begin, end - begin));
        begin = end + block;
    }
}

using Header = Bytes (*)(const Index3& dims, const DenseArray& array);

void write_arrays(WriteTask& task, Order order, Header header) {
    const auto arrays = dense_arrays(task.grid.mode(), task.grid.channels());
    for (std::size_t i = 0; i < arrays.size(); ++i) {
        task.files.add(channel_file(task.output, arrays[i].channel()), [&](OutputFile& file) {
            const DensePieces pieces(task.grid, arrays[i], order);
            file.append(header(task.grid.dims(), arrays[i]));
            const std::uint64_t start = file.size();
            file.append_zeros(pieces.total_bytes());
            const auto write_piece = [&](std::size_t piece) {
                if (pieces.background_is_zero() && pieces.is_blank(piece)) return;
                write_nonzero(file, start + piece * pieces.piece_bytes(), pieces.read(piece));
            };
            for_each_piece(pieces.count(), PieceSize::large, task.meter.part(i, arrays.size()),
                           write_piece);
        });
    }
    add_sidecar(task, order, arrays.front().scalar.numpy);
}

Bytes npy_header(const Index3& dims, const DenseArray& array) {
    constexpr std::string_view magic{"\x93NUMPY\x01\x00", 8};
    constexpr std::uint16_t text_length = 118;  // The data then starts at a multiple of 64.
    const std::string text =
        fmt::format("{{'descr': '{}', 'fortran_order': False, 'shape': ({}, {}, {}{}), }}",
                    array.scalar.npy, dims[0], dims[1], dims[2], array.components > 1 ? ", 3" : "");
    return Bytes(magic) + packed(text_length) + fmt::format("{:{}}\n", text, text_length - 1);
}

}  // namespace

void write_raw(WriteTask& task) {
    write_arrays(task, Order::x_fastest, [](const Index3&, const DenseArray&) { return Bytes(); });
}

void write_npy(WriteTask& task) { write_arrays(task, Order::z_fastest, npy_header); }

}  // namespace voxelize::writing
