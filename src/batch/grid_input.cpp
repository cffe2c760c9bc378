#include "batch/grid_input.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <voxelize/error.hpp>

#include "grid/grid_data.hpp"
#include "load/read_grid.hpp"
#include "mesh/units.hpp"
#include "write/formats.hpp"

namespace voxelize::batch {
namespace {

/// The first option that says how to voxelize a mesh, or null.
const char* mesh_option_in(const BatchOptions& options) {
    const Options usual;
    const Options& its = options.voxels;
    const MoveOptions& move = its.move;
    const auto given = std::to_array<std::pair<const char*, bool>>({
        {"merge", options.merge},
        {"shared_grid", options.shared_grid},
        {"exclude", !options.scene.exclude.empty()},
        {"tight", its.tight},
        {"inside", its.inside != usual.inside},
        {"alpha_cutoff", its.alpha_cutoff != usual.alpha_cutoff},
        {"label_by", options.label_by.has_value()},
        {"label_priority", its.label_priority != usual.label_priority},
        {"label_values", !its.label_values.empty()},
        {"to_up", move.to_up.has_value()},
        {"scale", move.scale != usual.move.scale},
        {"rotate", move.rotate != usual.move.rotate},
        {"translate", move.translate != usual.move.translate},
        {"transform", move.transform.has_value()},
        {"normalize", move.normalize.has_value()},
        {"space", move.space.has_value()},
    });
    const auto first = std::ranges::find(given, true, &std::pair<const char*, bool>::second);
    return first == given.end() ? nullptr : first->first;
}

Channels channels_to_keep(Channels present, const Job& job, const BatchOptions& options,
                          std::vector<Warning>& warnings) {
    const Channels asked = options.voxels.channels;
    if (asked.any() || !options.adds_channels) {
        for (const Field& field : fields_in(asked)) {
            if (!(present.*field.flag))
                throw InputError(fmt::format("it has no {} channel", field.name));
        }
        return asked;
    }
    const Channels held = writing::row_of(job.format, options.mesh).channels;
    Channels kept;
    std::vector<std::string_view> lost;
    for (const Field& field : fields_in(present)) {
        // vox has one palette.
        kept.*field.flag = held.*field.flag && !(job.format == Format::vox && kept.color);
        if (!(kept.*field.flag)) lost.push_back(field.name);
    }
    if (!lost.empty()) {
        warnings.push_back(
            {"channels_left_out", fmt::format("{} has no room for its {}", to_string(job.format),
                                              fmt::join(lost, ", "))});
    }
    return kept;
}

}  // namespace

bool is_grid_file(const std::string& file) { return !loading::grid_extension_of(file).empty(); }

bool has_grid_input(const Job& job) { return std::ranges::any_of(job.inputs, is_grid_file); }

void check_grid_inputs(std::span<const Job> jobs, const BatchOptions& options) {
    const auto job = std::ranges::find_if(jobs, has_grid_input);
    if (job == jobs.end()) {
        const auto is_grid = [](const Operand& operand) { return is_grid_file(operand.file); };
        if (!options.threshold || std::ranges::any_of(options.operands, is_grid)) return;
        throw OptionError("`threshold` is for inputs that are grids, and there is none");
    }
    if (const char* const option = mesh_option_in(options)) {
        throw OptionError(fmt::format("`{}` is for meshes, and {} is a grid", option,
                                      *std::ranges::find_if(job->inputs, is_grid_file)));
    }
}

Grid read_grid_input(const Job& job, const BatchOptions& options, const GridReadOptions& how) {
    std::vector<Warning> warnings;
    Grid grid = loading::read_grid(job.inputs.front(), how, [&](Channels present) {
        return channels_to_keep(present, job, options, warnings);
    });
    GridHeader& header = GridAccess::data_of_fresh(grid);
    header.warnings.insert(header.warnings.end(), warnings.begin(), warnings.end());
    header.up = options.voxels.up.value_or(header.up);
    if (const auto units = options.voxels.move.units) {
        const double asked = unit_table.at(static_cast<std::size_t>(*units)).millimetres;
        std::optional<double>& own = header.placement.millimetres_per_unit;
        if (own && unit_name(*own) != unit_name(asked))
            throw InputError("it states another unit, and `units` does not convert a grid");
        own = asked;
    }
    return grid;
}

}  // namespace voxelize::batch
