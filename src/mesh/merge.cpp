#include "mesh/merge.hpp"

#include "mesh/move.hpp"

namespace voxelize {
namespace {

bool are_in_other_spaces(const MeshFrame& a, const MeshFrame& b, const Options& options) {
    if (options.move.space) return false;
    // A mesh that does not say is taken to be in the grid's.
    const auto usual = options.placement ? options.placement->space : std::nullopt;
    const auto of_a = a.space ? a.space : usual;
    const auto of_b = b.space ? b.space : usual;
    return of_a && of_b && of_a != of_b;
}

/// What makes the run's own move, which goes by the first frame, right for another mesh too.
Transform alignment(const MeshFrame& own, const MeshFrame& first, const Options& options) {
    Transform all = are_in_other_spaces(own, first, options) ? other_patient_space : Transform{};
    if (options.move.units) {
        const double unstated = millimetres_in(*options.move.units);
        all = all * scaling(own.millimetres_per_unit.value_or(unstated) /
                            first.millimetres_per_unit.value_or(unstated));
    }
    if (options.move.to_up && !options.up) {
        all = turning_up(own.up.value_or(UpAxis::y), first.up.value_or(UpAxis::y)) * all;
    }
    return all;
}

}  // namespace

void Merger::add(Mesh mesh) {
    if (mesh.parts.file_starts.empty()) mesh.parts.file_starts = {0};
    if (mesh.frame.is_to_scale && !options_.move.units) {
        if (!first_unit_to_scale_) first_unit_to_scale_ = mesh.frame.millimetres_per_unit;
        if (first_unit_to_scale_) bring_to_unit(mesh, *first_unit_to_scale_);
    }
    if (is_empty_) {
        all_ = std::move(mesh);
        is_empty_ = false;
        return;
    }
    transform_mesh(mesh, alignment(mesh.frame, all_.frame, options_));
    append_mesh(all_, std::move(mesh));
}

void bring_to_unit(Mesh& mesh, double millimetres_per_unit) {
    std::optional<double>& own = mesh.frame.millimetres_per_unit;
    if (!mesh.frame.is_to_scale || !own) return;
    transform_mesh(mesh, scaling(*own / millimetres_per_unit));
    own = millimetres_per_unit;
}

Mesh merge_meshes(std::vector<Mesh> meshes, const Options& options) {
    Merger merger(options);
    for (Mesh& mesh : meshes) merger.add(std::move(mesh));
    return merger.take();
}

}  // namespace voxelize
