// Samples of a grid: its values at points, and a training set from its mesh.
#include <fmt/format.h>

#include "modes/device_choice.hpp"
#include "modes/extract.hpp"
#include "modes/filtering.hpp"
#include "modes/prepared_shape.hpp"
#include "modes/staged_rows.hpp"
#include "platform/host_memory.hpp"
#include "points/interpolation.hpp"

namespace voxelize {
namespace {

constexpr double sharp_degrees = 15;

LatticeMap map_of(const Transform& transform) {
    const auto& [x, y, z] = transform.axes;
    return {{to_real3(x), to_real3(y), to_real3(z)}, to_real3(transform.offset)};
}

Interpolate interpolation_of(const ReadableGrid& readable, std::string_view name) {
    const WholeGrid& grid = readable.grid;
    const Field& field = field_named(name);
    if (field.flag != nullptr && !(grid.header.channels.*field.flag))
        throw OptionError(fmt::format("this grid has no {} channel", name));
    if (field.id == FieldId::dual) throw OptionError("the dual channel cannot be interpolated");
    using enum Interpolate::Of;
    const auto of = field.flag == nullptr           ? values
                    : field.id == FieldId::label    ? labels
                    : field.id == FieldId::count    ? counts
                    : field.scalar == scalar::uint8 ? bytes
                                                    : floats;
    return {readable.view(),
            map_of(voxels_to_world(grid.header.placement).inverse()),
            of,
            grid.chunk.fields[field.id].data(),
            static_cast<u32>(field.components),
            field.full,
            {},
            {},
            {}};
}

template <class AnyGrid>
void sample_grid(Voxelizer& voxelizer, const AnyGrid& grid, Reals points, std::string_view field,
                 RealsOut out, RealsOut gradients, const QueryOptions& how) {
    const InUse in_use(voxelizer);
    Backend& backend = *working_backend(voxelizer);
    run_query(backend, how, [&](const Meter& meter) {
        const OutsideBudget outside(backend);
        const WholeGrid whole = taken_up(backend, grid);
        const ReadableGrid readable(backend, whole);
        Interpolate step = interpolation_of(readable, field);
        if (gradients.size != 0 && step.of != Interpolate::Of::values)
            throw OptionError("a channel has no gradient");
        in_batches(backend, points.size, meter, [&](StagedRows& rows) {
            step.points = rows.input(points);
            step.out = rows.output(out, step.components);
            step.gradients = rows.output(gradients, 3);
            run_step(backend, rows.count, step);
        });
    });
}

/// One array of a training set, whose first three columns are a position.
class Table {
public:
    Table(Backend& backend, u64 rows, u32 columns)
        : numbers_(backend, rows * columns), columns_(columns) {}

    [[nodiscard]] RealColumns positions() const { return {numbers_.data(), false, columns_}; }
    [[nodiscard]] RealColumns rest() const { return {numbers_.data() + 3, false, columns_}; }
    [[nodiscard]] std::vector<float> download() const {
        return numbers_.read_first(numbers_.size());
    }

private:
    Buffer<float> numbers_;
    u32 columns_;
};

TrainingSet samples_of(const PreparedShape& shape, const Placement& grid,
                       const SampleOptions& options) {
    Backend& backend = *shape.backend;
    const BoundarySampler faces = shape.sampler();
    // No two arrays share their random numbers.
    const auto seed = [&](u64 array) { return mixed(options.seed + 1) + array; };
    const auto on_faces = [&](u64 array, u64 rows, RealColumns points, RealColumns normals) {
        if (!faces.draw(seed(array), 0, rows, points, normals))
            throw InputError("the mesh has no area to sample");
    };
    const auto with_distances = [&](const Table& table, u64 rows) {
        find_nearest(backend, shape.view(), shape.facing(), NearestOf::signed_boundary,
                     table.positions(), rows, {table.rest(), {}, {}, {}, nullptr});
        return table.download();
    };
    TrainingSet samples;
    if (const u64 rows = options.surface) {
        const Table table(backend, rows, 6);
        on_faces(0, rows, table.positions(), table.rest());
        samples.surface = table.download();
    }
    if (const u64 rows = options.edges) {
        const Table table(backend, rows, 6);
        if (!shape.sampler(sharp_degrees).draw(seed(1), 0, rows, table.positions(), table.rest()))
            on_faces(1, rows, table.positions(), table.rest());
        samples.edges = table.download();
    }
    const Real3 dims = to_point(grid.dims).as<double>();
    if (const u64 rows = options.near) {
        const double side = largest(dims * to_real3(grid.voxel_size));
        const auto [even, odd] =
            options.near_sigma.value_or(std::array<Length, 2>{side / 400, side / 40});
        const auto in_world = [&](Length sigma) {
            return sigma.value * (sigma.in_voxels ? longest_side(grid.voxel_size) : 1);
        };
        const Table table(backend, rows, 4);
        on_faces(2, rows, table.positions(), {});
        run_step(backend, rows,
                 JitterPoints{table.positions(), in_world(even), in_world(odd), seed(3)});
        samples.near = with_distances(table, rows);
    }
    if (const u64 rows = options.uniform) {
        const auto [axes, corner] = map_of(voxels_to_world(grid));
        const Table table(backend, rows, 4);
        run_step(backend, rows,
                 FillBox{table.positions(),
                         corner,
                         {axes.x * dims.x, axes.y * dims.y, axes.z * dims.z},
                         seed(4)});
        samples.uniform = with_distances(table, rows);
    }
    return samples;
}

template <class AnyGrid>
TrainingSet training_set(Voxelizer& voxelizer, const AnyGrid& grid, const SampleOptions& options,
                         const Progress& progress) {
    check_sample_options(options);
    const u64 bytes =
        24 * (u64{options.surface} + options.edges) + 48 * (u64{options.near} + options.uniform);
    if (bytes >> 28 != 0 && bytes > free_host_memory())
        throw LimitError(
            fmt::format("the samples need {} of memory; ask for fewer", format_bytes(bytes)));
    const InUse in_use(voxelizer);
    const std::shared_ptr<Backend>& backend = working_backend(voxelizer);
    TrainingSet samples;
    run_query(*backend, {.progress = progress}, [&](const Meter& meter) {
        const OutsideBudget outside(*backend);
        const ClosedMesh mesh =
            closed_mesh(*backend, taken_up(*backend, grid), meter.slice(0, 0.7));
        if (mesh.triangles.size() == 0)
            throw InputError("the grid holds nothing, so it has no samples");
        backend->meter = meter.slice(0.7, 0.7);
        const SourceMesh source{mesh.positions.data(), true,
                                static_cast<u32>(mesh.positions.size()), &mesh.triangles.data()->x,
                                static_cast<u32>(mesh.triangles.size())};
        samples = samples_of(PreparedShape(backend, PreparedMesh(*backend, source)),
                             grid.placement(), options);
    });
    return samples;
}

}  // namespace

void check_sample_options(const SampleOptions& options) {
    for (const Length sigma : options.near_sigma.value_or(std::array<Length, 2>{})) {
        if (!(sigma.value >= 0 && sigma.value < 1e30))
            throw OptionError("`near_sigma` takes finite lengths of 0 or more");
    }
}

void sample(Voxelizer& voxelizer, const Grid& grid, Reals points, std::string_view field,
            RealsOut out, RealsOut gradients, const QueryOptions& how) {
    sample_grid(voxelizer, grid, points, field, out, gradients, how);
}

void sample(Voxelizer& voxelizer, const DeviceGrid& grid, Reals points, std::string_view field,
            RealsOut out, RealsOut gradients, const QueryOptions& how) {
    sample_grid(voxelizer, grid, points, field, out, gradients, how);
}

TrainingSet take_samples(Voxelizer& voxelizer, const Grid& grid, const SampleOptions& options,
                         const Progress& progress) {
    return training_set(voxelizer, grid, options, progress);
}

TrainingSet take_samples(Voxelizer& voxelizer, const DeviceGrid& grid, const SampleOptions& options,
                         const Progress& progress) {
    return training_set(voxelizer, grid, options, progress);
}

}  // namespace voxelize
