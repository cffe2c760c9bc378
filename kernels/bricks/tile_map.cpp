#include "bricks/tile_map.hpp"

#include <fmt/format.h>

#include <bit>
#include <voxelize/error.hpp>

#include "bricks/map_lines.hpp"
#include "prepare/prepared_mesh.hpp"
#include "runtime/run_step.hpp"

namespace voxelize {
namespace {

constexpr u64 counter_words = Backend::max_counter_bytes / sizeof(u32);

/// Up to 2048 voxels a side, going over every word is quicker than telling which to skip.
constexpr u64 most_places_of_small_map = u64{1} << 24;

/// In whole cache lines. The last has nothing to count, so the sum before it is the total.
u32 sums_for(u64 places, u64 places_each) {
    return static_cast<u32>((places / places_each + 17) / 16 * 16);
}

}  // namespace

// The memory holds the ranks, the marks and the lines' counts.
BrickMap LargeMapMemory::take(Backend& backend, const Range& tile, u32 lines) {
    const bool is_kept = lines <= lines_ && lines_ / 4 <= lines;
    if (!is_kept) {
        release();
        // The next tile may be a slab thicker.
        const u32 capacity = lines + lines / 128 * 16;
        memory_ = Buffer<u32>(backend, u64{capacity} * (2 * line_words + 1));
        lines_ = capacity;
    }
    const u64 words = u64{lines_} * line_words;
    const BrickMap map{tile, memory_.data() + words, memory_.data(), memory_.data() + 2 * words};
    is_kept ? run_step(backend, lines_, WipeLines{map})
            : backend.clear(map.marks, (words + lines_) * sizeof(u32));
    return map;
}

TileMap::TileMap(Backend& backend, const Range& tile, u64 spare_bytes) : backend_(backend) {
    make_small(tile, spare_bytes);
}

TileMap::TileMap(Backend& backend, const Range& tile, LargeMapMemory& large) : backend_(backend) {
    if (tile.volume() <= most_places_of_small_map) {
        large.release();
        make_small(tile, 0);
        return;
    }
    sums_ = sums_for(tile.volume(), u64{32} * line_words);
    view_ = large.take(backend, tile, sums_);
    memory_ = Buffer<u32>::zeroed(backend, sums_ + counter_words);
}

// The memory holds the ranks, the counters, the marks and the spare bytes.
void TileMap::make_small(const Range& tile, u64 spare_bytes) {
    sums_ = sums_for(tile.volume(), 32);
    memory_ =
        Buffer<u32>::zeroed(backend_, 2 * u64{sums_} + counter_words + spare_bytes / sizeof(u32));
    view_ = {tile, memory_.data() + sums_ + counter_words, memory_.data(), nullptr};
}

TileMap::Counters* TileMap::counters() const {
    static_assert(sizeof(Counters) <= Backend::max_counter_bytes);
    return reinterpret_cast<Counters*>(memory_.data() + sums_ - 2);
}

std::byte* TileMap::spare() const { return reinterpret_cast<std::byte*>(view_.marks + sums_); }

void TileMap::rank(Counters* found, const std::function<void()>& meanwhile) const {
    const Readback wanted = found != nullptr ? read_back(*found, counters()) : Readback{};
    const cuda::Publication at_end = backend_.expect(wanted);
    if (view_.line_counts == nullptr) {
        backend_.scan_bits(view_.marks, view_.ranks, sums_, found != nullptr ? &at_end : nullptr);
    } else {
        run_step(backend_, sums_, CountLines{view_});
        backend_.scan(view_.line_counts, memory_.data(), sums_);
        if (found != nullptr) queue_step(backend_, 0, cuda::Idle{}, at_end);
    }
    if (meanwhile) meanwhile();
    if (found != nullptr) backend_.receive(wanted);
}

void TileMap::list_bricks(BrickKey* keys) const {
    const ListBricks list{view_, keys};
    view_.line_counts == nullptr ? run_step(backend_, sums_, list)
                                 : run_step(backend_, sums_, ListLines{list, memory_.data()});
}

LargeTriangles::LargeTriangles(Backend& backend, u64 most, u64 max_stacks,
                               ContactCounters* counters)
    : first_stacks_(backend, most), triangles_(backend, most) {
    const auto place_bits = static_cast<u32>(std::bit_width(most));
    view_ = {first_stacks_.data(), triangles_.data(), place_bits,
             least(max_stacks, ~u64{0} >> place_bits), counters};
}

void check_triangles(const TriangleTally& tally, const SnappedMesh& mesh) {
    check_fault(tally.fault, mesh.source);
    if (tally.processed == mesh.own_count()) return;
    throw DeviceError(
        fmt::format("the back end took up {} of {} triangles; this is a fault in voxelize or "
                    "the GPU, so try `device=cpu`",
                    tally.processed, mesh.own_count()));
}

}  // namespace voxelize
