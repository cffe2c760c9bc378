#include "operations/channels.hpp"

#include "grid/bricks.hpp"
#include "mesh/transform.hpp"
#include "operations/channel_steps.hpp"
#include "runtime/run_step.hpp"

namespace voxelize {

void turn_normals(Backend& backend, const Placement& grid, Chunk& chunk) {
    if (!grid.is_turned()) return;
    const auto [x, y, z] = Transform{grid.directions}.for_normals().axes;
    run_step(
        backend, chunk.fields[FieldId::normal].size() / sizeof(Float3),
        TurnNormals{{to_real3(x), to_real3(y), to_real3(z)}, chunk.field<Float3>(FieldId::normal)});
}

LabelNumbering::LabelNumbering(Backend& backend, GridHeader& header)
    : backend_(backend), header_(header) {
    std::vector<u16> values = header.label_values;
    for (std::size_t part = 0; part < header.label_names.size(); ++part) {
        if (part == values.size()) values.push_back(static_cast<u16>(part + 1));
        are_numbers_ &= values[part] == part + 1;
    }
    header.label_values = values;
    values.insert(values.begin(), header.label_values.front());
    const OutsideBudget outside(backend);
    values_ = Buffer<u16>::copy_of(backend, values);
    if (header.label_names.size() > 1) voxels_ = Buffer<u64>::zeroed(backend, values.size());
}

void LabelNumbering::apply_to(Chunk& chunk) {
    const bool is_unpainted = chunk.run_labels.size() == 0;
    if (is_unpainted) chunk.run_labels = Buffer<u16>::zeroed(backend_, chunk.runs.size());
    u16* const labels = chunk.field<u16>(FieldId::label);
    if (voxels_.size() != 0) {
        run_step(backend_, chunk.keys.size(),
                 CountLabels{chunk.bricks(to_point(header_.placement.dims)), chunk.offsets.data(),
                             labels, is_level_set(header_.kind()) ? nullptr : chunk.runs.data(),
                             chunk.run_labels.data(), voxels_.data()});
    }
    const auto map = [&](u64 count, u16* array) {  // NOLINT(readability-non-const-parameter)
        run_step(backend_, count, MapLabels{values_.data(), array});
    };
    map(chunk.run_labels.size(), chunk.run_labels.data());
    if (are_numbers_) return;
    map(chunk.packed_voxels, labels);
    map(chunk.inside_labels.size(), chunk.inside_labels.data());
}

void LabelNumbering::finish() {
    header_.label_voxels = {header_.voxel_count};
    if (voxels_.size() == 0) return;
    const std::vector<u64> voxels = voxels_.read_first(voxels_.size());
    header_.label_voxels.assign(voxels.begin() + 1, voxels.end());
    header_.label_voxels.front() += voxels.front();
}

}  // namespace voxelize
