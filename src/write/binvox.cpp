// binvox: runs of equal voxels in a cube, y fastest, then z, then x.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include "write/json.hpp"
#include "write/sparse.hpp"

namespace voxelize::writing {
namespace {

/// Turns stretches of set voxels, given in order, into pairs of a value and a count.
class RunEncoder {
public:
    void add(std::uint64_t begin, std::uint64_t end) {
        if (begin != end_) {
            close(begin);
            begin_ = begin;
        }
        end_ = end;
    }

    /// Adds the set bits of a word that starts at `position`.
    void add_bits(std::uint64_t position, std::uint64_t word) {
        while (word != 0) {
            const int begin = std::countr_zero(word);
            const int end = begin + std::countr_one(word >> begin);
            add(position + begin, position + end);
            word &= word + (std::uint64_t{1} << begin);
        }
    }

    Bytes finish(std::uint64_t size) {
        close(size);
        return std::move(out_);
    }

private:
    void close(std::uint64_t empty_end) {
        put_runs(1, end_ - begin_);
        put_runs(0, empty_end - end_);
    }

    void put_runs(char value, std::uint64_t length) {
        if (length == 0) return;
        const std::size_t start = out_.size();
        out_.resize(start + 2 * divide_up(length, 255), '\xFF');
        for (std::size_t at = start; at < out_.size(); at += 2) out_[at] = value;
        out_.back() = static_cast<char>((length - 1) % 255 + 1);
    }

    Bytes out_;
    std::uint64_t begin_ = 0;
    std::uint64_t end_ = 0;
};

/// Swaps the rows and columns of an 8x8 matrix of bits.
std::uint64_t transposed(std::uint64_t bits) {
    const auto swap = [&bits](std::uint64_t mask, int distance) {
        const std::uint64_t differing = (bits ^ bits >> distance) & mask;
        bits ^= differing | differing << distance;
    };
    swap(0x00AA'00AA'00AA'00AA, 7);
    swap(0x0000'CCCC'0000'CCCC, 14);
    swap(0x0000'0000'F0F0'F0F0, 28);
    return bits;
}

/// A brick within a strip along y. Null stands for a full one.
struct StripBrick {
    std::int32_t y;
    const BrickMask* mask;
};

/// The runs of the eight planes from `x` on.
Bytes layer_runs(const Grid& grid, std::int32_t x, std::uint64_t side) {
    std::vector<std::vector<StripBrick>> strips(divide_up(grid.dims()[2], 8));
    for (const Brick& brick : in_layer(grid.bricks(), x)) {
        strips[brick.origin[2] / 8].push_back({brick.origin[1], &brick.set});
    }
    for (const FullBox& full : in_layer(grid.full_boxes(), x)) {
        for_each_brick_of(full, [&](const Index3& at) {
            strips[at[2] / 8].push_back({at[1], {}});
        });
    }

    std::array<RunEncoder, 8> planes;
    for (std::size_t strip = 0; strip < strips.size(); ++strip) {
        auto& bricks = strips[strip];
        const auto z = static_cast<std::int32_t>(strip * 8);
        std::ranges::sort(bricks, {}, &StripBrick::y);
        // For each 64 voxels along y that hold any, a word for each of the strip's 64 rows.
        std::vector<std::pair<std::int32_t, std::array<std::uint64_t, 64>>> words;
        for (const auto& [y, own_mask] : bricks) {
            if (words.empty() || words.back().first != (y & ~63)) words.push_back({y & ~63, {}});
            const BrickMask mask = own_mask ? *own_mask : mask_within({x, y, z}, grid.dims());
            for (std::size_t plane = 0; plane < 8; ++plane) {
                const std::uint64_t rows = transposed(mask[plane]);
                for (std::size_t row = 0; row < 8; ++row) {
                    words.back().second[plane * 8 + row] |= (rows >> 8 * row & 0xFF) << (y & 63);
                }
            }
        }
        for (std::size_t row = 0; row < 64; ++row) {
            for (const auto& [y, rows] : words) {
                planes[row / 8].add_bits((z + row % 8) * side + y, rows[row]);
            }
        }
    }

    Bytes out;
    for (std::size_t plane = 0; plane < 8 && x + plane < side; ++plane) {
        out += planes[plane].finish(side * side);
    }
    return out;
}

}  // namespace

void write_binvox(WriteTask& task) {
    const Grid& grid = task.grid;
    const std::int32_t side = std::ranges::max(grid.dims());
    std::uint64_t bytes = 0;
    task.files.add(task.output, [&](OutputFile& file) {
        file.append(fmt::format("#binvox 1\ndim {0} {0} {0}\ntranslate {1}\nscale {2}\ndata\n",
                                side, fmt::join(grid.origin(), " "), side * grid.voxel_size()[0]));
        append_in_order(file, divide_up(side, 8), task.meter, [&](std::size_t layer, Bytes& out) {
            out = layer_runs(grid, static_cast<std::int32_t>(layer * 8), side);
        });
        bytes = file.size();
    });
    add_sidecar(task, "runs", "uint8", bytes);
}

}  // namespace voxelize::writing
