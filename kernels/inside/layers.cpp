#include "inside/layers.hpp"

namespace voxelize {

void Layers::add_closed(const Facing& facing) {
    all.push_back({rule.weights(facing), {.is_signed = rule.is_signed()}});
}

void Layers::add_open(Backend& backend, const Facing& facing) {
    const EdgeTerms terms{mesh, rule.weights(facing), rule.is_parity()};
    const Buffer<Triangle> rim = find_rim(backend, terms);
    open_edges = rim.size();
    if (rule.is_parity() || rule.kind == Inside::below) {
        closure_ = rule.is_parity() ? close_for_parity(backend, rim, dims)
                                    : close_from_below(backend, rim, terms, rule.up);
        mesh.added = closure_.triangles.data();
        mesh.added_count = static_cast<u32>(closure_.triangles.size());
        add_closed(facing);
        all.back().weights.added = closure_.weights.data();
        return;
    }
    if (facing.closed_weights.size() != 0)
        all.push_back({{facing.closed_weights.data(), nullptr, 0}, {.is_signed = true}});
    const bool is_strict = rule.kind == Inside::winding;
    if (is_strict) {
        const SnappedMesh edges{{}, nullptr, rim.data(), static_cast<u32>(rim.size())};
        rim_tree_ = build_tree<RimNode>(backend, {edges, nullptr}, rim.size());
    }
    winding_tree_ = build_tree<WindingNode>(backend, {mesh, facing.weights.data()}, facing.counted);
    all.push_back(
        {terms.weights, {winding_tree_.view(), rule.is_signed(), is_strict}, rim_tree_.view()});
}

}  // namespace voxelize
