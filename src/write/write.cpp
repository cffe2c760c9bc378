#include "write/write.hpp"

#include <fmt/format.h>

#include "platform/host_memory.hpp"
#include "read/references.hpp"
#include "write/doomed.hpp"
#include "write/formats.hpp"
#include "write/mesh_files.hpp"
#include "write/names.hpp"

namespace voxelize {
namespace fs = std::filesystem;
using namespace writing;
namespace {

std::vector<fs::path> files_to_write(const Grid& grid, const fs::path& output, Format format,
                                     bool preview) {
    std::vector<fs::path> files =
        output_files(output, format, grid.channels(), preview, grid.mode());
    if (format != Format::png) return files;
    for (const DenseArray& array : dense_arrays(grid.kind(), grid.channels())) {
        for (std::int32_t z = 0; z < grid.dims()[2]; ++z)
            files.push_back(layer_file(output, array.channel(), z, grid.dims()[2]));
    }
    return files;
}

void protect_inputs(const DoomedFiles& doomed, std::span<const std::string> inputs) {
    if (doomed.empty()) return;
    reading::FolderListings listings;
    for (const std::string& input : inputs) {
        doomed.check_input(input);
        // An image is large, and names no side file.
        if (has_mesh_extension(input) || !format_of(input))
            doomed.check_references(input, reading::references_of(input, listings));
    }
}

}  // namespace

std::string WriteTask::mesh_comment() const {
    const auto space = grid.placement().space;
    return mark() + (!space ? "" : space == PatientSpace::ras ? " SPACE=RAS" : " SPACE=LPS");
}

void WriteTask::require_space(std::uint64_t bytes) const {
    const std::uint64_t space = free_disk_space(output);
    if (bytes <= space) return;
    throw LimitError(fmt::format(
        "{}: it needs at least {}, but the disk has {} free, which would fit {:.1f}% of these "
        "voxels; lower `resolution`, or use `format=vdb`, which is smaller",
        output.native(), format_bytes(bytes), format_bytes(space),
        100 * static_cast<double>(space) / static_cast<double>(bytes)));
}

void remove_leftovers(const fs::path& output) { remove_abandoned_files(output.parent_path()); }

GridWrite::GridWrite(const Grid& grid, const fs::path& output, const WriteOptions& options,
                     Provenance provenance)
    : grid_(grid),
      output_(output),
      options_(options),
      provenance_(std::move(provenance)),
      format_(format_to_write(output, options.format)),
      earlier_(output, format_) {
    const Options contents{
        .mode = grid.mode(), .channels = grid.channels(), .placement = grid.placement()};
    check_format(format_, contents, options.mesh);
    check_simplification(format_, options.mesh, options.simplify);
    const std::vector<fs::path> files = files_to_write(grid, output, format_, options.preview);
    std::ranges::for_each(files, check_target);
    DoomedFiles doomed;
    doomed.add(earlier_, files);
    protect_inputs(doomed, provenance_.files);
    protect_inputs(doomed, options.inputs);
    if (!options.force) doomed.check_none_is_foreign();
    with_advice_for(provenance_.sizing,
                    [&] { check_output_fits(output, format_, grid.placement(), contents); });
}

bool GridWrite::needs_mesh() const { return row_of(format_, options_.mesh).has(trait::mesh); }

Mesh GridWrite::extract(Voxelizer* voxelizer, const Meter& meter) const {
    const WriteTask task{grid_, output_, options_, provenance_, meter};
    return with_advice_for(provenance_.sizing,
                           [&] { return mesh_to_write(task, format_, voxelizer); });
}

Written GridWrite::write(const Derived& derived, int threads, const Meter& meter) const {
    const Mesh* const mesh = derived.mesh;
    meter.report(0);
    WriteTask task{grid_, output_, options_, provenance_, meter.part(0, options_.preview ? 2 : 1)};
    task.mesh = mesh;
    task.samples = derived.samples;
    const auto add_files = [&] {
        row_of(format_, options_.mesh).write(task);
        if (!options_.preview) return;
        const auto png = render_preview(grid_, task.up(), meter.part(1, 2).as_progress());
        task.files.add(preview_file(output_), as_text(std::span(png)));
    };
    with_advice_for(provenance_.sizing, [&] {
        try {
            with_threads(threads, add_files);
        } catch (const std::bad_alloc&) {
            throw LimitError(fmt::format(
                "{}: memory ran out while writing it; lower `resolution`, or use fewer `threads`",
                output_.native()));
        }
    });
    if (provenance_.has_default_mode && (mesh != nullptr || format_ == Format::seg_nrrd)) {
        task.warnings.push_back({"surface_only",
                                 "the grid holds only the surface, so this is hollow; voxelize "
                                 "with `mode=filled`, `mode=solid` or `mode=sdf`"});
    }
    for (Warning& warning : task.warnings)
        warning.message = advice_for(provenance_.sizing, warning.message);
    meter.report(1);
    const fs::path main = main_file(output_, format_);
    return {main, task.files.commit(main, sidecar_file(output_), earlier_.files()),
            std::move(task.warnings),
            mesh != nullptr ? std::optional(summary_of(*mesh)) : std::nullopt};
}

Written write_grid(const Grid& grid, const fs::path& output, const WriteOptions& options) {
    remove_leftovers(output);  // They may be what fills the disk.
    const GridWrite checked(grid, output, options, GridAccess::data_of(grid).provenance);
    const Meter meter(options.progress);
    if (!checked.needs_mesh()) return checked.write({}, options.threads, meter);
    const Mesh mesh = checked.extract(options.voxelizer, meter.part(0, 2));
    return checked.write({&mesh}, options.threads, meter.part(1, 2));
}

}  // namespace voxelize
