#include "mesh/merge.hpp"

#include <algorithm>
#include <utility>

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
    if (options.move.to_up && !options.up) {
        all = turning_up(own.up.value_or(UpAxis::y), first.up.value_or(UpAxis::y)) * all;
    }
    return all;
}

}  // namespace

std::optional<StatedFrame> stated_frame(const MeshFrame& frame) {
    if (!frame.millimetres_per_unit) return std::nullopt;
    return StatedFrame{*frame.millimetres_per_unit, frame.up.value_or(UpAxis::y)};
}

void Merger::bring_to_common_frame(Mesh& mesh, const StatedFrame& own) {
    if (!common_) common_ = own;
    const double unit = wanted_unit(options_).value_or(common_->millimetres_per_unit);
    const UpAxis up = options_.up || options_.move.to_up ? own.up : common_->up;
    transform_mesh(mesh, turning_up(own.up, up) * scaling(own.millimetres_per_unit / unit));
    mesh.frame.millimetres_per_unit = unit;
    mesh.frame.up = up;
}

void Merger::add(Part part) {
    Mesh& mesh = part.mesh;
    check_move({.transform = part.transform});
    if (part.name) {
        mesh.parts.triangle_parts.assign(mesh.triangle_count(), 0);
        mesh.parts.names = {*part.name};
    }
    if (mesh.parts.file_starts.empty()) {
        mesh.parts.file_starts = {0};
        mesh.parts.file_names = {mesh.frame.files.empty() ? "" : mesh.frame.files.front()};
    }
    const std::optional<StatedFrame> stated = stated_frame(mesh.frame);
    if (stated) bring_to_common_frame(mesh, *stated);
    if (!is_empty_) transform_mesh(mesh, alignment(mesh.frame, all_.frame, options_));
    // A pose is the part's own, and not the whole mesh's.
    const Matrix4 from_file = mesh.frame.transform;
    transform_mesh(mesh, to_transform(part.transform));
    mesh.frame.transform = from_file;
    if (std::exchange(is_empty_, false)) {
        all_ = std::move(mesh);
        return;
    }
    if (stated) {
        all_.frame.millimetres_per_unit = mesh.frame.millimetres_per_unit;
        if (!options_.move.to_up) all_.frame.up = mesh.frame.up;
    }
    append_mesh(all_, std::move(mesh));
}

bool has_named_files(const Parts* parts) {
    return parts != nullptr && parts->file_starts.size() > 1 &&
           parts->file_names.size() == parts->file_starts.size() &&
           std::ranges::none_of(parts->file_names, &std::string::empty);
}

Mesh merge_meshes(std::vector<Mesh> meshes, const Options& options) {
    Merger merger(options);
    for (Mesh& mesh : meshes) merger.add({std::move(mesh)});
    return merger.take();
}

Mesh merge_parts(std::vector<Part> parts, const Options& options) {
    Merger merger(options);
    for (Part& part : parts) merger.add(std::move(part));
    return merger.take();
}

}  // namespace voxelize
