#include "modes/filtering.hpp"

#include <fmt/format.h>

#include <voxelize/error.hpp>

#include "contour/host_grid.hpp"
#include "filters/filters.hpp"
#include "operations/relist.hpp"

namespace voxelize {
namespace {

void require_inside(const WholeGrid& grid, std::string_view operation) {
    if (grid.kind() != GridKind::unsigned_distance) return;
    throw OptionError(fmt::format(
        "`{}` takes occupancy, fractions and level sets, and this grid has unsigned distances",
        operation));
}

void require_right_angles(const Placement& placement, std::string_view operation) {
    if (has_right_angles(placement)) return;
    throw OptionError(
        fmt::format("`{}` measures lengths, and this grid is sheared; resample it with `like` or "
                    "`bounds` first",
                    operation));
}

/// A grid that may grow while it is worked on, and knows the extent that it had.
class Workpiece {
public:
    Workpiece(Backend& backend, WholeGrid start)
        : grid(std::move(start)), backend_(backend), placement_(grid.header.placement) {}

    [[nodiscard]] double in_voxels(std::string_view name, Length length) const {
        require_inside(grid, name);
        require_right_angles(placement_, name);
        return length_in_voxels(name, length, grid.unit());
    }

    /// So that what it holds can spread so far.
    void make_room(double voxels) {
        const Range contents = contents_of(backend_, grid);
        if (contents.empty() || voxels <= 0) return;
        const Point margin = grid.layers_within(voxels) + (has_values(grid.kind()) ? 1 : 0);
        Range room = hull(grid.voxels(), {contents.low - margin, contents.high + margin});
        // Whole bricks are the quickest to move.
        room.low = (room.low >> 3) * 8;
        cut_to(room);
    }

    /// Back to the extent that it had, or with `grows` to the least that holds that and its
    /// contents.
    void fit(bool grows) {
        Range wanted{low_ * -1, to_point(placement_.dims) - 1 - low_};
        if (grows && !grid.header.provenance.has_fixed_bounds && !(wanted.size() == grid.dims()))
            wanted = hull(wanted, contents_of(backend_, grid));
        cut_to(wanted);
        placement_ = grid.header.placement;
        low_ = {0, 0, 0};
    }

    void offset(double voxels) { grid = offset_by(backend_, std::move(grid), voxels); }

    /// Closes it if `voxels` is positive, and otherwise opens it. The original bounds the result,
    /// so what needs no change keeps its corners and channels.
    void there_and_back(double voxels) {
        make_room(voxels);
        const WholeGrid moved =
            offset_by(backend_, offset_by(backend_, grid.view(), voxels), -voxels);
        grid = combined(backend_, grid, moved,
                        voxels > 0 ? SetOperation::unite : SetOperation::intersect, true);
        fit(false);
    }

    WholeGrid grid;

private:
    void cut_to(const Range& voxels) {
        grid = recut(backend_, std::move(grid), voxels);
        low_ = low_ + voxels.low;
        grid.header.placement = part_of(placement_, {low_, low_ + voxels.size() - 1});
    }

    Backend& backend_;
    Placement placement_;
    Point low_{0, 0, 0};
};

/// The grid's own box with other voxels, or else `bounds`.
Placement asked_placement(const Placement& own, Options options) {
    if (options.placement) return *options.placement;
    if (!options.resolution && !options.voxel_size)
        options.voxel_size = VoxelSize(own.voxel_size[0], own.voxel_size[1], own.voxel_size[2]);
    const Vec3 sides =
        scaling(own.voxel_size).point({1.0 * own.dims[0], 1.0 * own.dims[1], 1.0 * own.dims[2]});
    Placement asked = place_in_bounds(options.bounds.value_or(Bounds{{}, sides}), options);
    if (!options.bounds) {
        asked.origin = own.origin;
        asked.directions = own.directions;
    }
    return asked;
}

/// Where the second grid's first voxel is on the first one's lattice, if they have the same.
std::optional<Point> shift_between(const Placement& first, const Placement& second) {
    const LatticeMap map = map_between(second, first);
    const Point shift = LatticeMap::voxel_at(map.offset + 0.5);
    for (u32 corner = 0; corner < 8; ++corner) {
        const Real3 own = (corner_of(corner) * to_point(second.dims)).as<double>();
        if (largest(magnitudes(map(own) - own - shift.as<double>())) > 1e-3) return std::nullopt;
    }
    const bool have_other_units = first.millimetres_per_unit && second.millimetres_per_unit &&
                                  first.millimetres_per_unit != second.millimetres_per_unit;
    return have_other_units ? std::nullopt : std::optional(shift);
}

/// As it is, unless it is of another kind or has another band.
WholeGrid as_kind_of(Backend& backend, WholeGrid grid, const WholeGrid& model) {
    if (grid.kind() == model.kind() && !is_level_set(model.kind())) return grid;
    require_inside(model, "union");
    require_inside(grid, "union");
    return converted(backend, std::move(grid), row_of(model.kind()).mode, model.band());
}

}  // namespace

WholeGrid on_asked_lattice(Backend& backend, WholeGrid grid, const Options& options) {
    const Mode mode = options.mode.is_given ? options.mode.value : grid.header.mode;
    const bool has_other_band = is_level_set(kind_of(mode)) && options.band != Options{}.band;
    const bool converts = mode != grid.header.mode || has_other_band;
    if (converts) require_inside(grid, "mode");
    if (converts && mode != Mode::solid && mode != Mode::surface && mode != Mode::sdf &&
        mode != Mode::fraction)
        throw OptionError(fmt::format("a grid takes `mode` solid, surface, sdf or fraction, not {}",
                                      to_string(mode)));

    if (options.placement || options.resolution || options.voxel_size || options.bounds) {
        const Placement asked = asked_placement(grid.header.placement, options);
        if (is_distance(grid.kind())) require_right_angles(asked, "like");
        // A coarser solid's shares are best taken from the finer voxels.
        if (mode == Mode::fraction) grid = converted(backend, std::move(grid), mode, 0);
        const std::optional<Point> shift = shift_between(grid.header.placement, asked);
        if (shift) {
            grid = recut(backend, std::move(grid), {*shift, *shift + to_point(asked.dims) - 1});
            grid.header.placement.origin = asked.origin;
        } else {
            grid = resampled(backend, std::move(grid), asked);
        }
        grid.header.provenance.has_fixed_bounds = options.placement || options.bounds;
    }
    if (const auto& pad = options.pad) {
        const Range padded{to_point(pad->low) * -1, grid.dims() - 1 + to_point(pad->high)};
        grid = recut(backend, std::move(grid), padded);
    }
    if (!converts) return grid;
    const double band = options.band == full_band ? length(grid.dims().as<double>()) : options.band;
    Workpiece work(backend, std::move(grid));
    if (mode == Mode::sdf) require_right_angles(work.grid.header.placement, "mode=sdf");
    if (mode == Mode::sdf && options.band != full_band) work.make_room(band - work.grid.band());
    work.grid = converted(backend, std::move(work.grid), mode, band);
    work.fit(true);
    return std::move(work.grid);
}

WholeGrid reshaped(Backend& backend, WholeGrid grid, const Options& options, const Meter& meter) {
    Workpiece work(backend, std::move(grid));
    auto step = [&, done = 0](bool is_asked) mutable {
        if (is_asked) backend.meter = meter.part(done, 8);
        ++done;
        return is_asked;
    };
    if (step(options.close.value != 0)) work.there_and_back(work.in_voxels("close", options.close));
    if (step(options.open.value != 0)) work.there_and_back(-work.in_voxels("open", options.open));
    if (step(options.smooth.value != 0)) {
        const double length = work.in_voxels("smooth", options.smooth);
        work.make_room(1.25 * length + 2);
        work.grid = smoothed(backend, work.grid, length / 2);
        work.fit(true);
    }
    if (step(options.offset.value != 0)) {
        const double voxels = work.in_voxels("offset", options.offset);
        work.make_room(voxels);
        work.offset(voxels);
        work.fit(true);
    }
    if (options.inside == Inside::hidden)
        work.grid = with_voids_filled(backend, std::move(work.grid));
    if (step(options.hollow.value != 0)) {
        const WholeGrid core =
            offset_by(backend, work.grid.view(), -work.in_voxels("hollow", options.hollow));
        work.grid = combined(backend, work.grid, core, SetOperation::subtract, true);
    }
    if (step(options.invert)) {
        require_inside(work.grid, "invert");
        work.grid = complement(backend, work.grid);
    }
    if (step(options.fill_voids)) {
        require_inside(work.grid, "fill_voids");
        work.grid = with_voids_filled(backend, std::move(work.grid));
    }
    if (step(options.keep != 0)) {
        require_inside(work.grid, "keep");
        work.grid = largest_components(backend, std::move(work.grid), options.keep);
    }
    return std::move(work.grid);
}

WholeGrid combined(Backend& backend, WholeGrid first, Boolean operation, WholeGrid second,
                   Length clearance) {
    if (operation != Boolean::unite) {
        for (const WholeGrid* grid : {&first, &second})
            require_inside(*grid, operation == Boolean::subtract ? "subtract" : "intersect");
    }
    const Placement& lattice = first.header.placement;
    const double growth = operation == Boolean::subtract && clearance.value != 0
                              ? Workpiece(backend, first.view()).in_voxels("clearance", clearance)
                              : 0;
    // What a change of kind and the clearance add to the second must be there too.
    const Point margin = first.layers_within(first.band() + magnitude(growth)) + 2;
    Range reach = contents_of(backend, second);
    if (reach.empty()) reach = {{0, 0, 0}, {0, 0, 0}};
    reach = map_between(second.header.placement, lattice)(reach);
    const bool grows = operation == Boolean::unite && !first.header.provenance.has_fixed_bounds;
    const std::optional<Point> shift = shift_between(lattice, second.header.placement);
    const bool is_ready = shift && growth == 0 && second.kind() == first.kind() &&
                          second.header.background == first.header.background;
    Range extent = grows ? hull(first.voxels(), reach) : first.voxels();
    const Range room = is_ready ? extent : Range{extent.low - margin, extent.high + margin};

    if (first.kind() == GridKind::fraction) second = as_kind_of(backend, std::move(second), first);
    second = shift ? recut(backend, std::move(second), {room.low - *shift, room.high - *shift})
                   : resampled(backend, std::move(second), part_of(lattice, room));
    second = offset_by(backend, as_kind_of(backend, std::move(second), first), growth);
    if (const Range held = grows && !is_ready ? contents_of(backend, second) : extent; !is_ready) {
        extent = grows && !held.empty()
                     ? hull(first.voxels(), {held.low + room.low, held.high + room.low})
                     : first.voxels();
    }
    second = recut(backend, std::move(second), {extent.low - room.low, extent.high - room.low});
    first = recut(backend, std::move(first), extent);
    return combined(backend, first, second, static_cast<SetOperation>(operation));
}

Options without_reshaping(Options options) {
    options.close = options.open = options.smooth = options.offset = options.hollow = {};
    options.invert = options.fill_voids = false;
    options.keep = 0;
    return options;
}

Options only_reshaping(const Options& options) {
    return {.progress = options.progress,
            .offset = options.offset,
            .hollow = options.hollow,
            .invert = options.invert,
            .close = options.close,
            .open = options.open,
            .smooth = options.smooth,
            .fill_voids = options.fill_voids,
            .keep = options.keep};
}

WholeGrid whole_grid_of(Backend& backend, const ChunkedGrid& grid) {
    const OutsideBudget outside(backend);
    return {grid.header, concatenated(backend, grid.chunks())};
}

WholeGrid taken_up(Backend& backend, const Grid& grid) {
    return {GridAccess::data_of(grid), chunk_of(backend, grid)};
}

WholeGrid taken_up(Backend& backend, const DeviceGrid& grid) {
    if (backend.gpu() == grid.gpu()) return whole_grid_of(backend, ChunkedGrid::of(grid));
    throw DeviceError(fmt::format("a grid is on cuda:{}, and the voxelizer is not", grid.gpu()));
}

void hand_over(Backend& backend, WholeGrid grid, ChunkedGrid& result) {
    // A dual vertex holds only for the voxel and the surface that it was made for.
    grid.header.channels.dual = false;
    grid.chunk.fields[FieldId::dual] = {};
    // Only a filter gives a chunk that has its own memory, and in the layout of a result.
    if (!grid.is_derived) grid = copied(backend, grid);
    count_contents(backend, grid);
    std::erase_if(grid.header.warnings, [](const Warning& warning) {
        return warning.code == "empty_result" || warning.code == "empty_label" ||
               warning.code == "thin_solid";
    });
    if (grid.header.voxel_count == 0 && contents_of(backend, grid).empty())
        grid.header.warnings.push_back({"empty_result",
                                        "no voxel is set: nothing is left in the grid; check the "
                                        "lengths' units, and that the operands overlap"});
    result.header = std::move(grid.header);
    result.header.voxel_count = 0;
    result.add(std::move(grid.chunk), backend, 1);
    backend.wait();
}

}  // namespace voxelize
