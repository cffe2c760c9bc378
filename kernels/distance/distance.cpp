#include "distance/distance.hpp"

#include <limits>

#include "bricks/refine.hpp"
#include "distance/bvh_steps.hpp"
#include "distance/offset_steps.hpp"
#include "distance/sign_steps.hpp"
#include "distance/tiny_steps.hpp"
#include "runtime/compaction.hpp"
#include "runtime/persistent_threads.hpp"

namespace voxelize {
namespace {

/// Past this, a brick's list of triangles costs more than searching a BVH.
constexpr double widest_listed_band = 10;

/// From these on, enough triangles are tiny to be worth measuring apart. Fewer leave a GPU idle.
constexpr u32 least_triangles_for_tiny = 200'000;
constexpr double least_crowding_for_tiny = 3;
constexpr double least_crowding_on_gpu = 10;
constexpr u32 tiny_extent = 3 * voxel_units;

constexpr u64 bytes_per_frame = sizeof(FrameHead) + sizeof(DistanceFrame) + sizeof(ListEntry) +
                                brick_voxels * sizeof(float) / stretch_frames;
constexpr u64 most_frames_of_tile = u64{1} << 22;

/// Past this, a cell has more candidates than it can list.
constexpr double most_crowding_for_candidates = 6;

float rounded_up(double length) {
    const auto nearest = static_cast<float>(length);
    return nearest >= length ? nearest : std::nextafter(nearest, HUGE_VALF);
}

Buffer<u16> runs_above(const BinnedTile& tile, const Buffer<u64>& inside) {
    Buffer<u16> runs(tile.backend, tile.bricks.count);
    run_step(tile.backend, runs.size(), ExtendRuns{tile.bricks, inside.data(), runs.data()});
    return runs;
}

/// Triangles for each voxel of the grid's largest side.
double crowding_of(u64 triangles, Point dims) {
    return static_cast<double>(triangles) / std::pow(largest(dims), 2);
}

/// `mesh` has the BVH's triangles.
void measure_octets(Backend& backend, const LevelBand& band, const Octets& octets,
                    const SnappedMesh& mesh) {
    const Buffer<Candidates> cells(backend, octets.bricks.count * cells_per_brick);
    const bool lists_them =
        crowding_of(mesh.own_count(), band.dims) <= most_crowding_for_candidates;
    run_persistent(backend, cells.size(),
                   GatherCandidates{band, octets.bricks, lists_them, cells.data()});
    const Buffer<u32> listed(backend, octets.bricks.count * octets_per_brick);
    if (listed.size() > UINT32_MAX) throw OutOfMemory{listed.bytes()};
    const auto length = Buffer<u64>::zeroed(backend, 1);
    run_persistent(
        backend, listed.size(),
        MeasureOctets{octets, cells.data(), {listed.data(), listed.size(), length.data()}});
    const u64 count = length.read();
    if (count == 0) return;
    const auto ranks = Buffer<u64>::zeroed(backend, 8 * count);
    const HardOctets hard{listed.data(), count, ranks.data()};
    const u64 shares = (octets.search.bvh.count + leaves_per_share - 1) / leaves_per_share;
    run_persistent(backend, count * shares, SearchShares{octets, hard});
    run_step(backend, ranks.size(), FinishHardOctets{octets, hard, mesh});
}

}  // namespace

bool BandShape::is_narrow(u64 triangles) const {
    // Tiny triangles are in no list, and the voxels on a level need the lists again.
    const bool suits_level = has_values && triangles < least_triangles_for_tiny;
    return reach() <= widest_listed_band && (level.is_plain() || suits_level) &&
           scale == Real3{1, 1, 1};
}

double share_in_band(Backend& backend, const BoxBvh& bvh, const BandShape& shape) {
    const double middle = magnitude(shape.level.offset);
    const OwnedSearch search(backend, bvh, shape.scale, middle + shape.width);
    const SampleBand step{search.view(), shape.dims, static_cast<float>(middle - shape.width),
                          nullptr};
    return static_cast<double>(run_for_total(backend, SampleBand::samples, step)) /
           SampleBand::samples;
}

void claim_nearest(Backend& backend, const BrickList& bricks, const SnappedMesh& mesh,
                   const NearestSearch& search, const Packing& packing, u64* claims) {
    const Buffer<float> scratch(backend, bricks.count * brick_voxels);
    measure_octets(backend, {search, {}, {}, search.limit + 0.01F, bricks.dims},
                   {search, {}, bricks, nullptr, scratch.data(), packing, claims}, mesh);
}

Band::Band(Backend& backend, Boundary& boundary, const Accessor& solid, const BandShape& shape,
           bool has_floor)
    : backend_(backend),
      mesh_(boundary.mesh()),
      kept_(boundary.kept()),
      solid_(solid),
      shape_(shape),
      has_floor_(has_floor),
      background_(shape.width != full_band ? rounded_up(shape.width * shape.unit) : 0) {
    if (shape.is_narrow(mesh_.own_count())) return;
    search_.emplace(backend, boundary.bvh(), shape.scale, shape.reach() + 0.02);
}

bool Band::is_crowded() const {
    return mesh_.own_count() >= least_triangles_for_tiny &&
           crowding_of(mesh_.own_count(), shape_.dims) >= least_crowding_for_tiny;
}

bool Band::takes_tiny_apart() const {
    return is_crowded() && (!backend_.is_gpu() ||
                            crowding_of(mesh_.own_count(), shape_.dims) >= least_crowding_on_gpu);
}

TileNeeds Band::needs() const {
    TileNeeds needs{
        .bytes_per_brick = 2 * sizeof(BrickWords),
        .scratch_per_brick = brick_voxels * sizeof(float),
        .likely_set = shape_.width > widest_listed_band ? brick_voxels : brick_voxels / 2};
    if (search_) {
        needs.scratch_per_brick +=
            cells_per_brick * sizeof(Candidates) + octets_per_brick * sizeof(u32);
        needs.markers.emplace_back([this](const BrickMap& map) {
            mark_by_refining(backend_, map,
                             LevelBand{search_->view(), solid_, shape_.level,
                                       static_cast<float>(shape_.width), shape_.dims});
        });
        return needs;
    }
    needs.reach = reach_from_centres(shape_.reach() + 0.01);
    if (!takes_tiny_apart()) needs.bytes_per_contact = bytes_per_frame;
    if (!has_floor_) return needs;
    needs.markers.emplace_back([this](const BrickMap& map) {
        run_step(backend_, solid_.count, MarkSolidFloor{solid_, map});
    });
    return needs;
}

Buffer<u64> Band::solid_in(const BinnedTile& tile) const {
    Buffer<u64> inside(backend_, tile.bricks.count * brick_words);
    run_step(backend_, tile.bricks.count, CopySolid{solid_, tile.bricks, inside.data()});
    return inside;
}

void Band::measure_from_tiny(const BinnedTile& tile, float* squared) const {
    const auto band = static_cast<float>(shape_.width);
    run_step(backend_, tile.bricks.count * brick_voxels,
             FillSquares{squared, band * band * 1.0001F});
    // A sample goes first, so that the others find most voxels already lower than they could.
    for (const u64 stride : {512, 64, 8, 1}) {
        if (stride != 1 &&
            static_cast<double>(stride) > 4 * crowding_of(mesh_.own_count(), shape_.dims))
            continue;
        run_persistent(
            backend_, (mesh_.count() + stride - 1) / stride,
            LowerFromTiny{
                {tile.work, kept_, tiny_extent}, stride, band, reinterpret_cast<u32*>(squared)});
    }
}

void Band::measure_from_lists(const BinnedTile& tile, const u8* inside, float* distances,
                              u8* active) const {
    const u64 bricks = tile.bricks.count;
    const bool has_tiny = takes_tiny_apart();
    // Only a single column of bricks can get this far with more contacts than `starts` can count.
    if (tile.contact_count > UINT32_MAX - stretch_frames)
        throw OutOfMemory{tile.contact_count * bytes_per_frame};
    const auto counts = Buffer<u32>::zeroed(backend_, bricks + 1);
    const BandContacts contacts{tile.spread_work, kept_, has_tiny ? tiny_extent : 0};
    run_step(backend_, contacts.work.count, CountFrames{contacts, counts.data()});
    const auto starts = scanned<u32>(backend_, counts);
    const u64 most = has_tiny ? starts.read(bricks) : tile.contact_count;
    if (has_tiny && most > most_frames_of_tile && can_split(tile.bricks.tile))
        throw OutOfMemory{most * bytes_per_frame};

    const Buffer<ListEntry> entries(backend_, most);
    const Buffer<FrameHead> heads(backend_, most);
    const Buffer<DistanceFrame> frames(backend_,
                                       cuda::divided_up(most, stretch_frames) * stretch_frames);
    const Buffer<float> stretches(backend_, most / stretch_frames * brick_voxels);
    const FrameLists lists{tile.bricks,
                           starts.data(),
                           entries.data(),
                           {heads.data(), frames.data()},
                           stretches.data()};
    const auto band = static_cast<float>(shape_.reach());
    if (has_tiny) measure_from_tiny(tile, distances);
    run_step(backend_, most != 0 ? contacts.work.count : 0,
             ListEntries{contacts, starts.data(), counts.data(), entries.data()});
    run_step(backend_, most, MakeFrames{tile.work.mesh, lists, band});
    const BandDistances result{lists, band, distances, active};
    run_persistent(backend_, (bricks + most / stretch_frames) * brick_columns,
                   MeasureFromFrames{result, has_tiny}, {.is_short = true});
    run_step(backend_, bricks * brick_columns, AddStretches{result});
    if (shape_.level.is_plain()) return;
    run_step(backend_, bricks * brick_columns,
             MoveToLevel{tile.work.mesh, lists, shape_.level, active, inside, distances});
}

void Band::measure_from_bvh(const BinnedTile& tile, const u64* inside, float* values) const {
    const NearestSearch& search = search_->view();  // NOLINT(bugprone-unchecked-optional-access)
    const LevelBand band{search, solid_, shape_.level, static_cast<float>(shape_.width + 0.01),
                         shape_.dims};
    measure_octets(backend_, band, {search, shape_.level, tile.bricks, inside, values}, mesh_);
}

Chunk Band::distances(const BinnedTile& tile, bool is_signed) {
    Chunk chunk{.range = tile.bricks.tile, .set = {backend_, tile.bricks.count * brick_words}};
    if (is_signed) chunk.inside = solid_in(tile);
    const Buffer<float> scratch(backend_, tile.bricks.count * brick_voxels);
    if (search_) {
        measure_from_bvh(tile, chunk.inside.data(), scratch.data());
    } else {
        measure_from_lists(tile, columns_of(chunk.inside), scratch.data(), columns_of(chunk.set));
    }
    if (search_ || !shape_.level.is_plain()) {
        run_step(backend_, tile.bricks.count * brick_columns,
                 SplitValues{tile.bricks, static_cast<float>(shape_.width), scratch.data(),
                             columns_of(chunk.set), columns_of(chunk.inside)});
    }
    if (is_signed) chunk.runs = runs_above(tile, chunk.inside);

    const bool is_full = shape_.width == full_band;
    const float limit =
        is_full ? std::numeric_limits<float>::max() : std::nextafter(background_, 0.0F);
    pack_values(tile.backend, scratch, shape_.unit, limit, chunk.inside.data(), chunk);
    if (is_full) {
        const FindLargestValue largest{chunk.field<float>(FieldId::values), nullptr};
        background_ = greatest(
            background_, bits_as<float>(run_for_total(backend_, chunk.packed_voxels, largest)));
    }
    return chunk;
}

Chunk Band::occupancy(const BinnedTile& tile, const Chunk* surface) const {
    Chunk chunk{.range = tile.bricks.tile,
                .set = {backend_, tile.bricks.count * brick_words},
                .inside = solid_in(tile)};
    const Buffer<float> scratch(backend_, tile.bricks.count * brick_voxels);
    measure_from_bvh(tile, chunk.inside.data(), scratch.data());
    run_step(backend_, tile.bricks.count * brick_columns,
             SplitValues{tile.bricks, 0, scratch.data(), nullptr, columns_of(chunk.set)});
    chunk.runs = runs_above(tile, chunk.set);
    if (surface != nullptr) {
        run_step(backend_, chunk.set.size(),
                 AddOuterSurface{surface->set.data(), chunk.inside.data(), chunk.set.data()});
    }
    return chunk;
}

}  // namespace voxelize
