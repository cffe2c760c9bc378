#include "engine/tile_map.hpp"

#include <fmt/format.h>

#include <bit>
#include <voxelize/error.hpp>

#include "engine/loaded_mesh.hpp"

namespace voxelize {
namespace {

constexpr u64 counter_words = Backend::max_counter_bytes / sizeof(u32);
constexpr u64 line_words = 16;

}  // namespace

// The memory holds the ranks, the counters, the marks and the spare bytes.
TileMap::TileMap(Backend& backend, const Range& tile, u64 spare_bytes)
    : backend_(backend),
      tile_(tile),
      // The last word has no marks, so its rank is the number of bricks.
      words_(static_cast<u32>((tile.volume() / 32 + 1 + line_words) / line_words * line_words)),
      memory_(backend, 2 * u64{words_} + counter_words + spare_bytes / sizeof(u32)) {
    static_assert(sizeof(Counters) <= Backend::max_counter_bytes);
    backend.clear(memory_.data() + words_, memory_.bytes() - words_ * sizeof(u32));
}

BrickMap TileMap::view() const {
    return {tile_, memory_.data() + words_ + counter_words, memory_.data()};
}

TileMap::Counters* TileMap::counters() const {
    return reinterpret_cast<Counters*>(memory_.data() + words_ - 2);
}

std::byte* TileMap::spare() const { return reinterpret_cast<std::byte*>(view().marks + words_); }

void TileMap::rank(Counters* found, const std::function<void()>& meanwhile) const {
    const Readback wanted = found != nullptr ? read_back(*found, counters()) : Readback{};
    const cuda::Publication at_end = backend_.expect(wanted);
    backend_.scan_bits(view().marks, memory_.data(), words_, found != nullptr ? &at_end : nullptr);
    if (meanwhile) meanwhile();
    if (found != nullptr) backend_.receive(wanted);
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
                    "the GPU, so try --device cpu",
                    tally.processed, mesh.own_count()));
}

}  // namespace voxelize
