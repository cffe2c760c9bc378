#include "engine/job.hpp"

#include <limits>

#include "engine/advice.hpp"
#include "engine/channels.hpp"
#include "engine/enclosure.hpp"
#include "engine/one_pass.hpp"
#include "engine/stages.hpp"
#include "engine/surface_rule.hpp"
#include "geometry/distance_frame.hpp"

namespace voxelize {
namespace {

/// Past this, a brick's list of triangles costs more than searching a tree for each voxel.
constexpr double widest_listed_band = 6;

constexpr Reach surface_reach{brick_units / 2 + 1, 0};

bool needs_interior(Mode mode) {
    return mode == Mode::solid || mode == Mode::filled || mode == Mode::sdf ||
           mode == Mode::fraction;
}

u64 bytes_per_value(const Options& options) {
    const Channels& channels = options.channels;
    return (has_values(options.mode) ? sizeof(float) : 0) + (channels.count ? sizeof(u32) : 0) +
           (channels.normal ? sizeof(Normal) : 0) + (channels.color ? sizeof(Color) : 0) +
           (channels.label ? sizeof(u16) : 0);
}

/// The least float that is not below the band's width.
float band_background(double width) {
    const auto nearest = static_cast<float>(width);
    return nearest >= width ? nearest : std::nextafter(nearest, HUGE_VALF);
}

Placement place(LoadedMesh& mesh, const Options& options) {
    const bool is_given = options.placement || options.bounds;
    return place_grid(is_given ? Bounds{} : mesh.measure(), options);
}

class Job {
public:
    Job(LoadedMesh& mesh, const Options& options, const JobContext& context, DeviceResult& result)
        : backend_(result.backend()),
          options_(options),
          context_(context),
          result_(result),
          header_(result.header) {
        header_.placement = place(mesh, options);
        header_.mode = options.mode;
        header_.channels = options.channels;
        const Placement& grid = header_.placement;
        dims_ = to_point(grid.dims);
        if (is_distance(options.mode)) prepare_band();

        vertices_ = snap_vertices(backend_, mesh.source(), grid);
        mesh_ = {mesh.source(), vertices_.data(), nullptr, 0};
        if (needs_interior(options.mode)) {
            interior_ = plan_interior(backend_, mesh, mesh_, grid, options.inside);
            header_.warnings = interior_->warnings;
            mesh_.added = interior_->added.data();
            mesh_.added_count = static_cast<u32>(interior_->added.size());
        }
        if (is_distance(options.mode) && options.band > widest_listed_band) {
            tree_arrays_ = build_distance_tree(backend_, mesh_);
            tree_ = tree_arrays_.view();
        }
        if (options.channels.any()) channels_.emplace(backend_, mesh, grid, options);
    }

    void run() {
        if (!result_.is_on_device()) refuse_if_far_too_large();
        if (options_.mode == Mode::enclosed) {
            run_enclosed();
        } else if (is_surface(options_.mode) && !channels_) {
            run_surface(options_.mode, context_.share);
        } else {
            run_tiles(plan(), context_.share,
                      [&](Tile& tile, TileResult& part) { fill(tile, part); });
        }
        add_advice({mesh_bounds_, interior_ ? &*interior_ : nullptr, surface_voxels_}, header_);
    }

private:
    void prepare_band() {
        if (options_.band != full_band) {
            header_.background = band_background(options_.band * header_.placement.voxel_size[0]);
            return;
        }
        // The tiles and the grid that is made of them are in memory together.
        const double bytes = 2.0 * static_cast<double>(Box{{}, header_.placement.dims}.volume() *
                                                       bytes_per_value(options_));
        check_result_fits({bytes, bytes, 0, 3}, header_.placement.dims);
    }

    /// Spares the wait for memory to fill. A near miss is left to the tiles, which know for sure.
    void refuse_if_far_too_large() {
        const u64 per_brick =
            sizeof(BrickMask) + sizeof(Brick) + 2 * likely_set() * bytes_per_value(options_);
        const auto likely = static_cast<double>(sample_bricks(backend_, plan()) * per_brick);
        check_result_fits({likely / 3, likely, 0, 2}, header_.placement.dims);
    }

    /// How many of a marked brick's voxels are set, as a rule.
    [[nodiscard]] u64 likely_set() const {
        return is_surface(options_.mode) ? 64 : tree_ ? brick_voxels : brick_voxels / 2;
    }

    [[nodiscard]] const DistanceTree* tree() const { return tree_ ? &*tree_ : nullptr; }

    [[nodiscard]] Reach reach() const {
        if (is_surface(options_.mode)) return surface_reach;
        if (is_distance(options_.mode) || channels_) {
            // Two voxels from the brick's outer centres cover the volume modes' own needs too.
            const double voxels =
                is_distance(options_.mode) && !tree_ ? greatest(options_.band + 0.01, 2.0) : 2;
            return {brick_units / 2 - half_voxel,
                    static_cast<i32>(std::ceil(voxels * voxel_units))};
        }
        // A crossing counts at the next centre above it, and a share in the next voxel.
        return {
            surface_reach.half_side + (options_.mode == Mode::fraction ? voxel_units : half_voxel),
            0};
    }

    [[nodiscard]] TilePlan plan() const {
        TilePlan plan{.mesh = mesh_,
                      .dims = dims_,
                      .reach = reach(),
                      .has_floor = interior_.has_value(),
                      .is_sparse = context_.is_sparse};
        u64 scratch_per_voxel = interior_ || is_distance(options_.mode) ? sizeof(u32) : 0;
        if (options_.mode == Mode::fraction) scratch_per_voxel += sizeof(u64);
        const u64 per_value = bytes_per_value(options_) + (channels_ ? sizeof(u64) : 0);
        plan.bytes_per_brick = sizeof(BrickKey) + sizeof(BrickMask) * (interior_ ? 2 : 1) +
                               brick_voxels * scratch_per_voxel + likely_set() * per_value;
        if (is_distance(options_.mode) && !tree_) plan.bytes_per_contact = sizeof(DistanceFrame);

        const CapTree caps = interior_ ? interior_->cap_tree.view() : CapTree{};
        if (caps.empty() && !tree_) return plan;
        plan.mark_more = [this, caps](const BrickMap& map) {
            if (!caps.empty()) mark_open_interior(backend_, caps, map);
            if (tree_) mark_band(backend_, *tree_, options_.band, map);
        };
        return plan;
    }

    void take_note_of(const TriangleTally& triangles) {
        header_.triangles_processed = triangles.processed;
        mesh_bounds_ = triangles.bounds.range();
    }

    void run_tiles(const TilePlan& plan, double share,
                   const std::function<void(Tile&, TileResult&)>& fill) {
        for_each_tile(backend_, plan, context_.meter, share, [&](Tile& tile) {
            take_note_of(tile.triangles);
            if (tile.bricks.count == 0) return;
            TileResult part{.range = tile.bricks.tile};
            fill(tile, part);
            const u16* set_runs = options_.mode != Mode::sdf ? part.runs.data() : nullptr;
            run_step(backend_, tile.bricks.count,
                     CountVoxels{tile.bricks, part.set.data(), set_runs, tile.voxel_counter()},
                     read_back(part.voxels, tile.voxel_counter()));
            part.keys = std::move(tile.keys);
            result_.add(std::move(part), backend_, context_.meter.next_mark());
        });
    }

    /// A surface mode with no channels.
    void run_surface(Mode mode, double share) {
        const TilePlan plan{.mesh = mesh_,
                            .dims = dims_,
                            .reach = surface_reach,
                            .bytes_per_brick = sizeof(BrickKey) + sizeof(BrickMask)};
        context_.meter.begin(share);
        if (auto whole = rasterize_in_one_pass(backend_, plan, mode)) {
            take_note_of(whole->triangles);
            result_.add(std::move(whole->tile), backend_, context_.meter.next_mark());
            return context_.meter.finish();
        }
        run_tiles(plan, share,
                  [&](Tile& tile, TileResult& part) { set_surface(tile, mode, part); });
    }

    void set_nothing(const Tile& tile, TileResult& part) {
        part.set = Buffer<u64>::zeroed(backend_, tile.bricks.count * brick_words);
    }

    void set_surface(const Tile& tile, Mode mode, TileResult& part) {
        set_nothing(tile, part);
        rasterize(backend_, tile, mode, SetBits{part.set.data()});
    }

    void fill(const Tile& tile, TileResult& part) {
        const Mode mode = options_.mode;
        if (interior_) part.runs = Buffer<u16>::zeroed(backend_, tile.bricks.count);
        if (mode == Mode::solid && !channels_) {
            fill_inside(backend_, tile, *interior_, part);
            part.set = std::move(part.inside);
            return;
        }
        is_surface(mode) || mode == Mode::filled ? set_surface(tile, mode, part)
                                                 : set_nothing(tile, part);
        Buffer<float> values;
        if (mode == Mode::fraction) values = measure_shares(backend_, tile, *interior_, part);
        if (interior_ && (mode != Mode::fraction || options_.channels.label))
            fill_inside(backend_, tile, *interior_, part);
        if (is_distance(mode))
            values = measure_distances(backend_, tile, tree(), options_.band, part);
        if (mode == Mode::solid || mode == Mode::filled)
            run_step(backend_, part.set.size(), UniteMasks{part.inside.data(), part.set.data()});
        add_values(tile, values, part);
    }

    void add_values(const Tile& tile, const Buffer<float>& values, TileResult& part) {
        if (has_values(options_.mode) || channels_) {
            const u64 bricks = tile.bricks.count;
            const auto counts = Buffer<u32>::zeroed(backend_, bricks + 1);
            part.firsts = Buffer<u32>(backend_, bricks + 1);
            run_step(backend_, bricks, CountBrickVoxels{part.set.data(), counts.data()});
            backend_.scan(counts.data(), part.firsts.data(), static_cast<u32>(bricks + 1));
            const u32 voxels = part.firsts.read(bricks);
            if (has_values(options_.mode)) pack_values(values, voxels, part);
            if (channels_) channels_->fill(tile, tree(), voxels, part);
        }
        if (options_.mode != Mode::sdf) part.inside = {};
    }

    void pack_values(const Buffer<float>& values, u32 voxels, TileResult& part) {
        const bool is_length = is_distance(options_.mode);
        const bool is_full = is_length && options_.band == full_band;
        const float limit = is_length && !is_full ? std::nextafter(header_.background, 0.0F)
                                                  : std::numeric_limits<float>::max();
        part.values = Buffer<float>(backend_, voxels);
        run_step(
            backend_, values.size() / 8,
            PackValues{part.packing(), values.data(),
                       options_.mode == Mode::sdf ? columns_of(part.inside) : nullptr,
                       is_length ? header_.placement.voxel_size[0] : 1, limit, part.values.data()});
        if (!is_full) return;
        const u32 largest =
            run_for_total(backend_, voxels, FindLargestValue{part.values.data(), nullptr});
        header_.background = greatest(header_.background, bits_as<float>(largest));
    }

    void run_enclosed() {
        const double share = context_.share / (channels_ ? 3 : 2);
        run_surface(Mode::surface, share);
        surface_voxels_ = std::exchange(header_.voxel_count, 0);

        context_.meter.begin(share);
        Backend* where = &backend_;
        TileResult filled = flood_where_it_fits(result_.take_tiles(), where);
        context_.meter.finish();
        if (!channels_) return result_.add(std::move(filled), *where, 1);

        // Channels need the bricks near the surface too, so the tiles are gone through again.
        if (where->is_gpu()) filled = filled.copied_to(result_.host(), backend_);
        filled.leave_budget();
        run_tiles(plan(), share, [&](Tile& tile, TileResult& part) {
            part.runs = Buffer<u16>::zeroed(backend_, tile.bricks.count);
            set_surface(tile, Mode::surface, part);
            copy_enclosed(backend_, tile, filled, part);
            add_values(tile, {}, part);
        });
    }

    /// A surface that is too large for the back end's memory is flooded as part of the host's
    /// result.
    TileResult flood_where_it_fits(const std::vector<TileResult>& surface, Backend*& where) {
        try {
            return flood(backend_, backend_, surface, dims_);
        } catch (const OutOfMemory&) {
            where = &result_.host();
            where->on_wait = backend_.on_wait;
            return flood(*where, backend_, surface, dims_);
        }
    }

    Backend& backend_;
    const Options& options_;
    const JobContext& context_;
    DeviceResult& result_;
    GridData& header_;

    Point dims_{};
    Buffer<SnappedVertex> vertices_;
    SnappedMesh mesh_{};
    std::optional<Interior> interior_;
    OwnedDistanceTree tree_arrays_;
    std::optional<DistanceTree> tree_;
    std::optional<ChannelMaker> channels_;

    Range mesh_bounds_{};
    u64 surface_voxels_ = 0;
};

}  // namespace

void run_job(LoadedMesh& mesh, const Options& options, const JobContext& context,
             DeviceResult& result) {
    Job(mesh, options, context, result).run();
}

}  // namespace voxelize
