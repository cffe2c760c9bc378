#include "prepare/prepared_mesh.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <voxelize/error.hpp>

#include "mesh/checks.hpp"
#include "mesh/merge.hpp"
#include "mesh/move.hpp"
#include "prepare/steps.hpp"
#include "runtime/run_step.hpp"

namespace voxelize {
namespace {

SourceMesh source_of(const void* positions, bool is_double, u64 coordinates, const u32* indices,
                     u64 index_count) {
    check_mesh_sizes(coordinates, index_count);
    if (coordinates == 0) throw_bad_index(0, 0);
    return {positions, is_double, static_cast<u32>(coordinates / 3), indices,
            static_cast<u32>(index_count / 3)};
}

bool is_power_of_two(double number) {
    int exponent = 0;
    return std::frexp(number, &exponent) == 0.5;
}

}  // namespace

FarTriangle::FarTriangle(u64 triangle)
    : LimitError(fmt::format("triangle {} has a vertex more than 4,194,304 voxels from the grid's "
                             "origin; check the units of `bounds`, or use larger voxels",
                             triangle)),
      triangle(triangle) {}

PreparedMesh::PreparedMesh(Backend& backend, const MeshView& mesh)
    : backend_(&backend), appearance_(mesh.appearance), parts_(mesh.parts) {
    std::visit(
        [&](auto positions) {
            const bool is_double = sizeof(positions[0]) == sizeof(double);
            host_ = source_ = source_of(positions.data(), is_double, positions.size(),
                                        mesh.indices.data(), mesh.indices.size());
            positions_ = Buffer<std::byte>::view_of(backend, std::as_bytes(positions));
        },
        mesh.positions);
    indices_ = Buffer<u32>::view_of(backend, mesh.indices);
    source_.positions = positions_.data();
    source_.indices = indices_.data();
}

PreparedMesh::PreparedMesh(Backend& backend, const DeviceMeshView& mesh)
    : backend_(&backend), appearance_(mesh.appearance), parts_(mesh.parts) {
    std::visit(
        [&](auto* positions) {
            source_ = source_of(positions, sizeof(*positions) == sizeof(double),
                                3 * mesh.vertex_count, mesh.indices, 3 * mesh.triangle_count);
        },
        mesh.positions);
    if (!backend.can_reach(source_.positions) || !backend.can_reach(source_.indices)) {
        throw DeviceError(fmt::format(
            "the mesh's arrays are not in the memory of cuda:{}; move them there", backend.gpu()));
    }
}

PreparedMesh::PreparedMesh(Backend& backend, const PreparedMesh& other)
    : known_facing(other.known_facing),
      backend_(&backend),
      source_(other.source_),
      appearance_(other.appearance_),
      parts_(other.parts_) {}

PreparedMesh PreparedMesh::moved(const Transform& transform) && {
    known_facing = {};
    const auto& [x, y, z] = transform.axes;
    Buffer<std::byte> positions(*backend_, source_.vertex_count * sizeof(Real3));
    run_step(*backend_, source_.vertex_count,
             TransformVertices{source_,
                               {to_real3(x), to_real3(y), to_real3(z)},
                               to_real3(transform.offset),
                               reinterpret_cast<Real3*>(positions.data())});
    positions_ = std::move(positions);
    source_.positions = positions_.data();
    source_.is_double = true;
    if (transform.mirrors()) {
        Buffer<u32> indices(*backend_, u64{3} * source_.triangle_count);
        run_step(*backend_, indices.size(), ReverseTriangles{source_.indices, indices.data()});
        indices_ = std::move(indices);
        source_.indices = indices_.data();
    }
    if (transform.mirrors() && appearance_ != nullptr) {
        check_appearance(*appearance_, source_.triangle_count);
        if (!mirrored_appearance_)
            mirrored_appearance_ = std::make_unique<Appearance>(*appearance_);
        turn_round(*mirrored_appearance_, 0, source_.triangle_count);
        appearance_ = mirrored_appearance_.get();
    }
    host_ = backend_->is_gpu() ? std::nullopt : std::optional(source_);
    return std::move(*this);
}

MergedFiles PreparedMesh::files() const {
    MergedFiles files;
    if (parts_ == nullptr) return files;
    for (const u32 start : parts_->file_starts) {
        if (start > files.starts.back() && start < source_.triangle_count)
            files.starts.push_back(start);
    }
    if (has_named_files(parts_) && parts_->file_names.size() == files.starts.size())
        files.names = parts_->file_names;
    return files;
}

Bounds PreparedMesh::measure() const {
    const MeasureMesh::Tally found =
        run_for_total(*backend_, source_.triangle_count, MeasureMesh{source_, nullptr});
    check_fault(found.fault, source_);
    Bounds bounds;
    for (std::size_t axis = 0; axis < 3; ++axis) {
        bounds.min[axis] = -MeasureMesh::number_of(found.negated_low[axis]);
        bounds.max[axis] = MeasureMesh::number_of(found.high[axis]);
    }
    return bounds;
}

SourceMesh PreparedMesh::on_host() const {
    static_cast<void>(measure());
    if (host_) return *host_;
    const u64 bytes = source_.vertex_count * (source_.is_double ? sizeof(Real3) : sizeof(Float3));
    host_positions_.resize(bytes / sizeof(double) + 1);
    host_indices_.resize(u64{3} * source_.triangle_count);
    backend_->copy(host_positions_.data(), source_.positions, bytes);
    backend_->copy(host_indices_.data(), source_.indices, host_indices_.size() * sizeof(u32));
    backend_->wait();
    host_ = source_;
    host_->positions = host_positions_.data();
    host_->indices = host_indices_.data();
    return *host_;
}

void check_fault(u64 code, const SourceMesh& mesh) {
    const auto triangle = static_cast<u32>(~(code >> 8));
    switch (static_cast<Fault>(code & 0xFF)) {
        case Fault::none:
            return;
        case Fault::bad_index:
            throw_bad_index(triangle, mesh.vertex_count);
        case Fault::not_finite:
            throw_not_finite(triangle);
        case Fault::too_far:
            throw FarTriangle(triangle);
    }
}

Buffer<SnappedVertex> snap_vertices(Backend& backend, const SourceMesh& mesh,
                                    const Placement& grid) {
    Buffer<SnappedVertex> snapped(backend, mesh.vertex_count);
    run_step(backend, mesh.vertex_count,
             SnapVertices{mesh, to_real3(grid.origin), to_real3(grid.voxel_size),
                          per_voxel(grid) * voxel_units,
                          std::ranges::all_of(grid.voxel_size, is_power_of_two), snapped.data()});
    return snapped;
}

Range snapped_bounds(Backend& backend, const SnappedMesh& mesh) {
    return run_for_total(backend, mesh.own_count(), BoundTriangles{mesh, nullptr}).range();
}

std::optional<MovedMesh> MovedMesh::of(Backend& backend, const SnappedMesh& mesh,
                                       const Range& bounds, i32 scale, Point shift) {
    for (const Point corner : {bounds.low, bounds.high}) {
        if (largest(magnitudes(corner.as<i64>() * scale + shift.as<i64>())) > max_coordinate)
            return std::nullopt;
    }
    Buffer<SnappedVertex> vertices(backend, mesh.source.vertex_count);
    run_step(backend, vertices.size(), MoveVertices{mesh.vertices, scale, shift, vertices.data()});
    const SnappedMesh moved{mesh.source, vertices.data(), nullptr, 0};
    return MovedMesh{std::move(vertices), moved};
}

}  // namespace voxelize
