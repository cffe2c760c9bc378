#include "inside/layers.hpp"

namespace voxelize {
namespace {

/// In voxels. The sums that a field needs go by the length of its boundary edges.
constexpr u64 longest_fine_boundary = 4096;

}  // namespace

void Layers::add_closed(const Facing& facing) {
    note_touching(facing);
    all.push_back({rule.weights(facing), {.is_signed = rule.is_signed()}});
}

void Layers::note_touching(const Facing& facing) {
    if (rule.turns_faces() && rule.kind != Inside::below && facing.parts > 1)
        touching = rule.weights(facing);
}

void Layers::take(Closure closure) {
    closure_ = std::move(closure);
    mesh.added = closure_.triangles.data();
    mesh.added_count = static_cast<u32>(closure_.triangles.size());
}

void Layers::add_open(Backend& backend, const Facing& facing, double area) {
    note_touching(facing);
    const EdgeTerms terms{mesh, rule.weights(facing), rule.is_parity()};
    const Buffer<Triangle> boundary_edges = find_boundary_edges(backend, terms);
    open_edges = boundary_edges.size();
    if (rule.is_parity() || rule.kind == Inside::below) {
        take(rule.is_parity() ? close_for_parity(backend, boundary_edges, dims)
                              : close_from_below(backend, boundary_edges, terms, rule.up));
        add_closed(facing);
        all.back().weights.added = closure_.weights.data();
        return;
    }
    if (facing.closed_weights.size() != 0)
        all.push_back({{facing.closed_weights.data(), nullptr, 0}, {.is_signed = true}});
    Layer layer{
        .field = {.is_signed = rule.turns_faces(), .is_strict = rule.kind == Inside::winding}};
    layer.is_fine =
        layer.field.is_strict || boundary_length(backend, boundary_edges) <= longest_fine_boundary;
    // Caps are worth having only if they are less to sum than the mesh.
    if (auto caps = boundary_edges.size() < facing.counted
                        ? fill_holes(backend, boundary_edges, 2 * area)
                        : std::nullopt) {
        take(std::move(caps->closure));
        cap_weights_ = std::move(caps->weights);
        const SnappedMesh alone{{}, nullptr, mesh.added, mesh.added_count};
        winding_bvh_ = build_bvh<WindingNode>(backend, {alone, cap_weights_.data()}, caps->counted);
        layer.weights = {terms.weights.own, closure_.weights.data(), 1};
        layer.field.is_partial = true;
        layer.field_weights = {nullptr, cap_weights_.data(), 0};
    } else {
        winding_bvh_ =
            build_bvh<WindingNode>(backend, {mesh, facing.weights.data()}, facing.counted);
        layer.field_weights = terms.weights;
    }
    layer.field.bvh = winding_bvh_.view();
    if (layer.field.is_strict && !layer.is_closed()) {
        const SnappedMesh edges{
            {}, nullptr, boundary_edges.data(), static_cast<u32>(boundary_edges.size())};
        boundary_edge_bvh_ =
            build_bvh<BoundaryEdgeNode>(backend, {edges, nullptr}, boundary_edges.size());
        layer.boundary_edges = boundary_edge_bvh_.view();
    }
    all.push_back(layer);
}

}  // namespace voxelize
