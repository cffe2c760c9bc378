#include "write/pieces.hpp"

#include <tbb/concurrent_queue.h>
#include <tbb/parallel_for.h>
#include <tbb/parallel_pipeline.h>
#include <tbb/task_arena.h>
#include <tbb/task_group.h>

#include <algorithm>
#include <atomic>
#include <thread>

namespace voxelize::writing {
namespace {

std::size_t wave_size(PieceSize size) {
    return static_cast<std::size_t>(size) * tbb::this_task_arena::max_concurrency();
}

}  // namespace

void with_threads(int threads, const std::function<void()>& work) {
    const int most = tbb::this_task_arena::max_concurrency();
    if (threads <= 0 || threads >= most) return tbb::this_task_arena::isolate(work);
    tbb::task_arena(threads).execute(work);
}

std::size_t pieces_in_flight(PieceSize size) { return 2 * wave_size(size); }

// The pieces go in waves: the caller takes one wave while the other threads make the next.
void for_each_piece(std::size_t count, PieceSize size, const Meter& meter, const PieceStep& make,
                    const PieceStep& take) {
    const std::size_t wave = wave_size(size);
    tbb::task_group makers;
    const auto start = [&](std::size_t first) {
        const std::size_t end = std::min(first + wave, count);
        if (first < end) makers.run([&make, first, end] { tbb::parallel_for(first, end, make); });
    };
    start(0);
    for (std::size_t first = 0; first < count; first += wave) {
        // A cancelled group above this call would otherwise leave pieces unmade, unnoticed.
        if (makers.wait() != tbb::complete) throw Cancelled();
        start(first + wave);
        const std::size_t end = std::min(first + wave, count);
        for (std::size_t piece = first; take && piece < end; ++piece) take(piece);
        meter.report(static_cast<double>(end) / static_cast<double>(count));
    }
}

void append_in_order(OutputFile& file, std::size_t count, const Meter& meter,
                     const std::function<void(std::size_t, Bytes&)>& fill) {
    struct Piece {
        Bytes bytes;
        std::uint64_t offset = 0;
    };
    // Fresh memory would cost a page fault for every few leaves or rows.
    tbb::concurrent_queue<Bytes> spares;
    std::size_t next = 0;
    std::atomic<std::size_t> written = 0;
    const std::thread::id caller = std::this_thread::get_id();
    const auto number = [&](tbb::flow_control& control) {
        if (next == count) control.stop();
        return next++;
    };
    const auto make = [&](std::size_t index) {
        Piece piece;
        spares.try_pop(piece.bytes);
        piece.bytes.clear();
        fill(index, piece.bytes);
        if (std::this_thread::get_id() == caller)
            meter.report(static_cast<double>(written) / static_cast<double>(count));
        return piece;
    };
    const auto place = [&](Piece piece) {
        piece.offset = file.set_aside(piece.bytes.size());
        return piece;
    };
    const auto write = [&](Piece piece) {
        file.write_at(piece.offset, piece.bytes);
        spares.push(std::move(piece.bytes));
        ++written;
    };
    using enum tbb::filter_mode;
    if (count == 1) {
        write(place(make(0)));
    } else {
        tbb::parallel_pipeline(wave_size(PieceSize::large),
                               tbb::make_filter<void, std::size_t>(serial_in_order, number) &
                                   tbb::make_filter<std::size_t, Piece>(parallel, make) &
                                   tbb::make_filter<Piece, Piece>(serial_in_order, place) &
                                   tbb::make_filter<Piece, void>(parallel, write));
    }
    // A cancelled group above this call would otherwise leave pieces unmade, unnoticed.
    if (written != count) throw Cancelled();
    meter.report(1);
}

}  // namespace voxelize::writing
