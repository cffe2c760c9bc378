#include "write/pieces.hpp"

#include <tbb/parallel_for.h>
#include <tbb/task_arena.h>
#include <tbb/task_group.h>

#include <algorithm>

namespace voxelize::writing {
namespace {

std::size_t wave_size(PieceSize size) {
    return static_cast<std::size_t>(size) * tbb::this_task_arena::max_concurrency();
}

}  // namespace

void with_threads(int threads, const std::function<void()>& work) {
    const int most = tbb::this_task_arena::max_concurrency();
    tbb::task_arena(threads > 0 ? std::min(threads, most) : most).execute(work);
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

}  // namespace voxelize::writing
