// Making a file's pieces in parallel and taking them in order, with progress and cancelling.
#pragma once

#include <cstddef>
#include <functional>
#include <utility>
#include <vector>

#include "base/meter.hpp"
#include "platform/output_files.hpp"
#include "write/bytes.hpp"

namespace voxelize::writing {

/// Runs `work` on the calling thread, with at most `threads` sharing its parallel loops.
void with_threads(int threads, const std::function<void()>& work);

/// How many pieces each thread takes between two reports of progress.
enum class PieceSize : std::uint8_t { large = 2, small = 32 };

/// The most pieces that are made and not yet taken.
std::size_t pieces_in_flight(PieceSize size);

using PieceStep = std::function<void(std::size_t)>;

/// Calls `make` for 0 to `count` on any thread, and `take`, if given, in order on the calling one.
void for_each_piece(std::size_t count, PieceSize size, const Meter& meter, const PieceStep& make,
                    const PieceStep& take = {});

/// The same, handing `take` what `make` returned.
template <class Make, class Take>
void make_in_order(std::size_t count, PieceSize size, const Meter& meter, Make make, Take take) {
    using Piece = std::invoke_result_t<Make, std::size_t>;
    std::vector<Piece> slots(pieces_in_flight(size));
    for_each_piece(
        count, size, meter, [&](std::size_t i) { slots[i % slots.size()] = make(i); },
        [&](std::size_t i) { take(Piece(std::move(slots[i % slots.size()]))); });
}

/// Appends what `fill` puts in an empty buffer for 0 to `count`. Each thread writes what it made.
void append_in_order(OutputFile& file, std::size_t count, const Meter& meter,
                     const std::function<void(std::size_t, Bytes&)>& fill);

}  // namespace voxelize::writing
