#include "batch/operands.hpp"

#include "batch/grid_input.hpp"
#include "filters/filters.hpp"
#include "mesh/move.hpp"
#include "modes/filtering.hpp"

namespace voxelize::batch {
namespace {

/// From an operand's coordinates to those of the input's file.
Transform into_frame(const MeshFrame& own, const MeshFrame& input, const Options& voxels) {
    Transform all;
    if (own.millimetres_per_unit) {
        const double unit = input.millimetres_per_unit.value_or(
            wanted_unit(voxels).value_or(*own.millimetres_per_unit));
        all = scaling(*own.millimetres_per_unit / unit);
        if (input.millimetres_per_unit)
            all = turning_up(own.up.value_or(UpAxis::y), input.up.value_or(UpAxis::y)) * all;
    }
    return own.space && input.space && own.space != input.space ? other_patient_space * all : all;
}

/// The box of another's corners, once they are moved.
Bounds moved_box(const Bounds& box, const Transform& transform) {
    Bounds moved{transform.point(box.min), transform.point(box.min)};
    for (u32 corner = 1; corner < 8; ++corner) {
        const auto side = [&](std::size_t axis) {
            return (corner >> axis & 1) != 0 ? box.max[axis] : box.min[axis];
        };
        const Vec3 point = transform.point({side(0), side(1), side(2)});
        for (std::size_t axis = 0; axis < 3; ++axis) {
            moved.min[axis] = std::min(moved.min[axis], point[axis]);
            moved.max[axis] = std::max(moved.max[axis], point[axis]);
        }
    }
    return moved;
}

Bounds bounds_of(const Mesh& mesh) { return mesh_bounds(mesh); }

Bounds bounds_of(const Grid& grid) {
    const Real3 dims = to_point(grid.dims()).as<double>();
    return moved_box({{}, {dims.x, dims.y, dims.z}}, voxels_to_world(grid.placement()));
}

/// The lattice, grown to hold a mesh that is in its frame.
Placement grown_for(const Placement& lattice, const Mesh& mesh, double margin) {
    const Bounds box = moved_box(mesh_bounds(mesh), voxels_to_world(lattice).inverse());
    const Range held{LatticeMap::voxel_at(to_real3(box.min) - margin + 1e-6),
                     LatticeMap::voxel_at(to_real3(box.max) + margin - 1e-6)};
    return part_of(lattice, hull({{0, 0, 0}, to_point(lattice.dims) - 1}, held));
}

}  // namespace

Operands::Operands(const BatchOptions& options, ReadOptions reading, const Inputs* input,
                   std::vector<Warning>& warnings)
    : options_(options) {
    reading.scene = {};
    for (const Operand& operand : options.operands) {
        if (is_grid_file(operand.file)) {
            items_.emplace_back(
                read_grid(operand.file, {options.threshold, reading.threads, reading.progress}));
            continue;
        }
        Mesh mesh = read_mesh(operand.file, reading);
        for (const Warning& warning : mesh.warnings)
            warnings.push_back({warning.code, operand.file + ": " + warning.message});
        if (input != nullptr) {
            const MeshFrame& given = input->first_frame;
            const Transform motion =
                to_transform(input->mesh.frame.transform) * to_transform(given.transform).inverse();
            transform_mesh(mesh, motion * into_frame(mesh.frame, given, options.voxels));
            mesh.frame = input->mesh.frame;
            mesh.frame.files = {operand.file};
        }
        items_.emplace_back(std::move(mesh));
    }
}

Bounds Operands::bounds_with(Bounds input) const {
    for (std::size_t i = 0; i < items_.size(); ++i) {
        const Boolean operation = options_.operands[i].operation;
        const Bounds own = std::visit([](const auto& item) { return bounds_of(item); }, items_[i]);
        Bounds both = input;
        bool is_empty = false;
        for (std::size_t axis = 0; axis < 3; ++axis) {
            const auto [low, inner_low] = std::minmax(input.min[axis], own.min[axis]);
            const auto [inner_high, high] = std::minmax(input.max[axis], own.max[axis]);
            both.min[axis] = operation == Boolean::unite ? low : inner_low;
            both.max[axis] = operation == Boolean::unite ? high : inner_high;
            is_empty |= both.min[axis] >= both.max[axis];
        }
        if (operation != Boolean::subtract && !is_empty) input = both;
    }
    return input;
}

template <class AnyGrid, class Voxelize>
AnyGrid Operands::combined(AnyGrid grid, const Options& voxels, Voxelizer& voxelizer,
                           Voxelize voxelize) const {
    for (std::size_t i = 0; i < items_.size(); ++i) {
        const Boolean operation = options_.operands[i].operation;
        CombineOptions how{operation == Boolean::subtract ? options_.clearance : 0,
                           voxels.progress};
        if (const Grid* const other = std::get_if<Grid>(&items_[i])) {
            if constexpr (std::is_same_v<AnyGrid, Grid>)
                grid = combine(grid, operation, *other, how, &voxelizer);
            continue;
        }
        const double band = grid.background() / longest_side(grid.placement().voxel_size);
        Options own{.mode = operation == Boolean::unite ? grid.mode() : row_of(grid.kind()).mode,
                    .inside = voxels.inside,
                    .band = is_distance(grid.kind()) ? band : Options{}.band,
                    .channels = grid.channels(),
                    .placement = grid.placement(),
                    .progress = voxels.progress};
        own.channels.label &= operation == Boolean::unite;
        own.channels.count &= operation == Boolean::unite;
        // The triangles give a clearance more exactly than the voxels do.
        own.offset = std::exchange(how.clearance, {});
        Mesh mesh = std::get<Mesh>(items_[i]);
        Motion(mesh.frame, own).apply_to(mesh);
        if (operation == Boolean::unite && !has_fixed_bounds(options_.voxels) &&
            options_.like.empty())
            own.placement = grown_for(*own.placement, mesh, band);
        grid = combine(grid, operation, voxelize(mesh, own), how, &voxelizer);
    }
    return process(grid, only_reshaping(voxels), &voxelizer);
}

Grid Operands::applied_to(const Mesh& mesh, const Options& voxels, Voxelizer& voxelizer) const {
    const auto is_mesh = [](const auto& item) { return std::holds_alternative<Mesh>(item); };
    if (voxelizer.device() != "cpu" && std::ranges::all_of(items_, is_mesh)) {
        const auto on_device = [&](const Mesh& own, const Options& how) {
            return run_on_device(voxelizer, own, how);
        };
        return combined(on_device(mesh, without_reshaping(voxels)), voxels, voxelizer, on_device)
            .download();
    }
    const auto on_host = [&](const Mesh& own, const Options& how) {
        return voxelizer.run(own, how);
    };
    return combined(on_host(mesh, without_reshaping(voxels)), voxels, voxelizer, on_host);
}

Grid Operands::applied_to(const Grid& grid, const Options& voxels, Voxelizer& voxelizer) const {
    if (items_.empty()) return process(grid, voxels, &voxelizer);
    return combined(process(grid, without_reshaping(voxels), &voxelizer), voxels, voxelizer,
                    [&](const Mesh& own, const Options& how) { return voxelizer.run(own, how); });
}

bool asks_for_operations(const Options& voxels, const BatchOptions& options) {
    return !options.operands.empty() || needs_filters(voxels) || is_offset(voxels) ||
           voxels.invert || voxels.mode.is_given || voxels.band != Options{}.band ||
           voxels.placement || voxels.resolution || voxels.voxel_size || voxels.bounds ||
           voxels.pad;
}

}  // namespace voxelize::batch
