#include <tbb/task_arena.h>

#include <new>
#include <voxelize/error.hpp>
#include <voxelize/read.hpp>

#include "base/names.hpp"
#include "grid/placement.hpp"
#include "mesh/move.hpp"
#include "read/bytes.hpp"
#include "read/formats.hpp"

namespace voxelize {

namespace {

/// `read` gets a source that is ready but for its contents.
template <class Read>
Mesh read_source(const std::filesystem::path& name, bool is_on_disk, const ReadOptions& options,
                 Read read) {
    if (options.threads < 0) throw OptionError("the number of threads cannot be negative");
    if (!(options.tolerance >= 0 && std::isfinite(options.tolerance)) || !(options.resolution > 0))
        throw OptionError(
            "`tolerance` must be a finite length, or 0 to suit a `resolution` above 0");
    reading::check_format_name(options.format);
    reading::Source source(name, options);
    reading::GivenFiles given(options);
    if (options.side_files) {
        source.given = &given;
        source.folder.emplace();
    } else if (is_on_disk) {
        source.folder = name.parent_path();
    }
    const auto run = [&] { return read(source); };
    try {
        const bool limited =
            options.threads > 1 && options.threads < tbb::this_task_arena::max_concurrency();
        return limited ? tbb::task_arena(options.threads).execute(run) : run();
    } catch (const std::bad_alloc&) {
        source.refuse("the mesh does not fit in memory; simplify or split the model");
    }
}

}  // namespace

Mesh reading::read_file(const std::filesystem::path& file, const ReadOptions& options,
                        FolderListings* listings,
                        std::multimap<std::string, std::string>* unmatched) {
    return read_source(file, true, options, [&](Source& source) {
        source.listings = listings;
        source.unmatched = unmatched;
        const Bytes bytes = load_file(source);
        source.contents = bytes.view();
        Mesh mesh = read_contents(source);
        mesh.frame.files = {file};
        if (std::error_code error; listings != nullptr || std::filesystem::is_fifo(file, error)) {
            source.contents = bytes.view();
            std::ranges::copy(source.references ? *source.references : references_in(source),
                              std::back_inserter(mesh.frame.files));
        }
        return mesh;
    });
}

Mesh read_mesh(std::span<const std::byte> contents, const ReadOptions& options) {
    return read_source(reading::name_in_memory, false, options, [&](reading::Source& source) {
        source.contents = {reinterpret_cast<const char*>(contents.data()), contents.size()};
        return reading::read_contents(source);
    });
}

Mesh read_mesh(const std::filesystem::path& file, const ReadOptions& options) {
    return reading::read_file(file, options, nullptr);
}

void ReadOptions::fit_to(const Options& options) {
    std::optional<Vec3> sides;
    if (options.placement) {
        sides = options.placement->voxel_size;
    } else if (options.bounds) {
        sides = place_in_bounds(*options.bounds, options).voxel_size;
    } else if (options.voxel_size) {
        sides = options.voxel_size->sides;
    }
    if (!sides) {
        resolution = std::ranges::max(options.resolution.value_or(default_resolution).voxels);
        return;
    }
    const MoveOptions& move = options.move;
    const double voxel = std::ranges::min(*sides);
    if (move.normalize) {
        resolution = *move.normalize / voxel;
        return;
    }
    const auto [x, y, z] = (move.transform ? to_transform(*move.transform)
                                           : scaling(move.scale.value_or(Vec3{1, 1, 1})))
                               .axes;
    tolerance =
        voxel / 10 * wanted_unit(options).value_or(1) / std::max({norm(x), norm(y), norm(z)});
    resolution =
        options.placement ? std::ranges::max(options.placement->dims) : max_voxels_per_axis;
}

LabelBy parse_label_by(std::string_view name) {
    constexpr std::array<std::string_view, 3> names{"file", "object", "material"};
    return parse_name<LabelBy>("kind of label", names, name);
}

}  // namespace voxelize
