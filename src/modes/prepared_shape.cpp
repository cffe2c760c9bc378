#include "modes/prepared_shape.hpp"

#include <bit>

#include "mesh/copy.hpp"
#include "mesh/cut/cut.hpp"
#include "mesh/move.hpp"

namespace voxelize {
namespace {

Options options_of(const ShapeOptions& shape) {
    return {.resolution = shape.resolution,
            .pad = 2,
            .tight = true,
            .mode = Mode::sdf,
            .inside = shape.inside,
            .band = 1,
            .up = shape.up,
            .move = shape.move};
}

template <class T>
Buffer<T> copy_on_device(Backend& backend, const void* from, u64 count) {
    Buffer<T> copy(backend, count);
    backend.copy(copy.data(), from, copy.bytes());
    return copy;
}

}  // namespace

PreparedShape::PreparedShape(std::shared_ptr<Backend> owner, const MeshView& mesh,
                             const ShapeOptions& options, const Meter& meter)
    : backend(std::move(owner)), copy_(copy_mesh(mesh, {.appearance = true, .parts = true})) {
    // Negative parts are cut out for every mode, since any may come.
    if (!copy_.cut_bodies.empty()) cut_bodies(copy_, {.mode = Mode::surface}, meter.slice(0, 0));
    frame = copy_.frame;
    warnings = copy_.warnings;
    mesh_.emplace(*backend, MeshView(copy_));
    prepare(options, meter);
}

PreparedShape::PreparedShape(std::shared_ptr<Backend> owner, const DeviceMeshView& mesh,
                             const ShapeOptions& options, const Meter& meter)
    : backend(std::move(owner)) {
    const SourceMesh source = PreparedMesh(*backend, mesh).source();
    device_positions_ = copy_on_device<std::byte>(
        *backend, source.positions,
        source.vertex_count * (source.is_double ? sizeof(Real3) : sizeof(Float3)));
    device_indices_ = copy_on_device<u32>(*backend, source.indices, u64{3} * source.triangle_count);
    DeviceMeshView own = mesh;
    std::visit(
        [&](auto*& positions) {
            positions = reinterpret_cast<std::remove_reference_t<decltype(positions)>>(
                device_positions_.data());
        },
        own.positions);
    own.indices = device_indices_.data();
    if (mesh.appearance != nullptr) own.appearance = &(copy_.appearance = *mesh.appearance);
    if (mesh.parts != nullptr) own.parts = &(copy_.parts = *mesh.parts);
    mesh_.emplace(*backend, own);
    prepare(options, meter);
}

PreparedShape::PreparedShape(std::shared_ptr<Backend> owner, PreparedMesh mesh)
    : backend(std::move(owner)), mesh_(std::move(mesh)), is_clean_(true) {
    snap(default_resolution);
    interior_.emplace(Interior{{snapped_, to_point(lattice_.dims), {Inside::winding, 1}}});
    interior_->layers.add_closed(interior_->facing);
    take_layers();
    fit_slabs();
}

void PreparedShape::prepare(const ShapeOptions& options, const Meter& meter) {
    check_options(options_of(options));
    inside = options.inside;
    frame = Motion(frame, options_of(options))
                .apply(
                    [&](const Transform& transform) {
                        *mesh_ = std::move(*mesh_).moved(transform);
                        is_mirrored ^= transform.mirrors();
                    },
                    [&] { return mesh_->measure(); });
    const Placement coarse = snap(options.resolution);
    const InsideRule rule{inside, frame.up == UpAxis::z ? 2 : 1};
    interior_.emplace(plan_unsealed(*backend, *mesh_, snapped_, lattice_, rule));
    if (interior_->is_faced) mesh_->known_facing = {rule.kind, rule.up, &interior_->facing};
    std::ranges::copy(interior_->warnings, std::back_inserter(warnings));
    take_layers();
    find_boundary(coarse, meter.slice(0.3, 1));
    fit_slabs();
}

Placement PreparedShape::snap(std::int32_t resolution) {
    bounds = mesh_->measure();
    const Placement coarse = place_grid(bounds, options_of({.resolution = resolution}));
    const auto scale =
        static_cast<i32>(max_voxels_per_axis / std::bit_ceil(static_cast<u32>(resolution)));
    lattice_ = {coarse.origin, scaled(coarse.voxel_size, 1.0 / scale),
                to_index3(to_point(coarse.dims) * scale)};
    vertices_ = snap_vertices(*backend, mesh_->source(), lattice_);
    snapped_ = {mesh_->source(), vertices_.data(), nullptr, 0};
    own_ = build_bvh<BoxNode>(*backend, {snapped_, nullptr}, snapped_.count());
    const double unit = lattice_.voxel_size[0] / voxel_units;
    view_ = {.source = mesh_->source(),
             .origin = to_real3(lattice_.origin),
             .unit = unit,
             .per_unit = 1 / unit,
             .side = to_point(lattice_.dims) * voxel_units,
             .voxel_shift = std::countr_zero(static_cast<u32>(scale * voxel_units)),
             .own = own_.view(),
             .caps = {},
             .boundary = own_.view(),
             .layers = {},
             .layer_count = 0,
             .by_parity = false,
             .solid = {},
             .has_seal = false};
    return coarse;
}

void PreparedShape::take_layers() {
    const Layers& layers = interior_->layers;
    const SnappedMesh caps{{}, nullptr, layers.mesh.added, layers.mesh.added_count};
    caps_ = build_bvh<BoxNode>(*backend, {caps, nullptr}, caps.count());
    view_.caps = caps_.view();
    std::ranges::copy(layers.all, view_.layers);
    view_.layer_count = layers.all.size();
    view_.by_parity = layers.rule.is_parity();
}

void PreparedShape::find_boundary(const Placement& coarse, const Meter& meter) {
    const Options options{
        .mode = Mode::sdf, .inside = inside, .band = 1, .placement = coarse, .up = frame.up};
    ChunkedGrid unused(backend, backend->is_gpu());
    Run run(*mesh_, options, meter, unused);
    Boundary boundary(*backend, run.bvh);
    WholeSolid whole = trim_to_solid(run, boundary);
    const SnappedMesh& trimmed = boundary.mesh();
    const bool is_whole = boundary.kept() == nullptr && trimmed.added_count == 0;
    is_clean_ = is_whole && !whole.has_seal && !interior_->is_faced &&
                interior_->facing.parts == 1 && inside == Inside::automatic;
    if (is_whole && !whole.has_seal) return;
    survey_ = {.voxels = whole.survey.voxels,
               .keys = std::move(whole.survey.keys),
               .set = std::move(whole.survey.set),
               .runs = std::move(whole.survey.runs)};
    view_.solid = survey_.solid();
    view_.has_seal = whole.has_seal;
    if (is_whole) return;

    const Buffer<Triangle> added(*backend, trimmed.added_count);
    const Buffer<std::int8_t> weights(*backend, trimmed.count());
    const u64 count =
        run_for_total(*backend, trimmed.count(),
                      RefineBoundary{trimmed, boundary.kept(), 1 << (view_.voxel_shift - 8),
                                     added.data(), weights.data(), nullptr});
    if (count == 0) return;
    const SnappedMesh refined{snapped_.source, snapped_.vertices, added.data(),
                              trimmed.added_count};
    boundary_ = build_bvh<BoxNode>(*backend, {refined, weights.data()}, count);
    view_.boundary = boundary_.view();
}

void PreparedShape::fit_slabs() {
    const BoxBvh& bvh = view_.boundary;
    slabs_ = {*backend, bvh.count != 0 ? u64{2} * bvh.count - 1 : 0};
    run_step(*backend, slabs_.size(), FitSlabs{bvh, {1, 1, 1}, nullptr, slabs_.data()});
    view_.slabs = slabs_.data();
}

BoundarySampler PreparedShape::sampler(std::optional<double> degrees) const {
    return {*backend, view_, snapped_, facing(), is_clean_, degrees};
}

}  // namespace voxelize
