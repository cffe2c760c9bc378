#include "batch/fingerprint.hpp"

#include <ranges>

#include "base/fnv.hpp"
#include "batch/defaults.hpp"
#include "batch/grid_input.hpp"
#include "platform/files.hpp"
#include "write/mark.hpp"

namespace voxelize::batch {
namespace {

/// Structs are taken apart by bindings, so a new member does not compile until it is listed here.
class Hasher {
public:
    template <class... T>
    void add_all(const T&... values) {
        (add(values), ...);
    }

    /// A file is known by its name, size, time and two ends, so a folder may move.
    bool add_file(const std::filesystem::path& file) {
        const auto facts = facts_of(file);
        if (!facts || !facts->is_regular) return false;
        const writing::FileEnds ends(file, 1024);
        add_all(file.filename().native(), facts->size, facts->modified.first,
                facts->modified.second, ends.head, ends.tail);
        return true;
    }

    std::uint64_t hash = fnv1a({});

private:
    template <class T>
    requires std::is_arithmetic_v<T> || std::is_enum_v<T>
    void add(T number) {
        hash = fnv1a({reinterpret_cast<const char*>(&number), sizeof number}, hash);
    }

    template <std::ranges::range Items>
    void add(const Items& items) {
        add(std::size(items));
        for (const auto& item : items) add(item);
    }

    template <class T>
    void add(const std::optional<T>& value) {
        add(value.has_value());
        if (value) add(*value);
    }

    void add(const Resolution& its) { add_all(its.voxels, its.per_axis); }
    void add(const VoxelSize& its) { add(its.sides); }
    void add(const Bounds& its) { add_all(its.min, its.max); }
    void add(const Padding& its) { add_all(its.low, its.high); }
    void add(const Length& its) { add_all(its.value, its.in_voxels); }

    void add(const Channels& its) {
        const auto& [count, normal, color, label, alpha, metallic, roughness, emissive, dual] = its;
        add_all(count, normal, color, label, alpha, metallic, roughness, emissive, dual);
    }

    void add(const Placement& its) {
        const auto& [origin, voxel_size, dims, directions, space, unit] = its;
        add_all(origin, voxel_size, dims, directions, space, unit);
    }

    void add(const MoveOptions& its) {
        const auto& [units, to_up, scale, rotate, translate, transform, normalize, space] = its;
        add_all(units, to_up, scale, rotate, translate, transform, normalize, space);
    }

    void add(const Options& its) {
        const auto& [resolution, voxel_size, bounds, pad, tight, mode, inside, band, channels,
                     placement, progress, label_priority, up, move, label_values, offset, hollow,
                     invert, alpha_cutoff, close, open, smooth, fill_voids, keep] = its;
        add_all(resolution, voxel_size, bounds, pad, tight, mode.value, inside, band, channels,
                placement, label_priority, up, move, label_values, offset, hollow, invert,
                alpha_cutoff, close, open, smooth, fill_voids, keep);
    }
};

}  // namespace

std::uint64_t fingerprint_of(const Job& job, const BatchOptions& options) {
    Hasher hasher;
    hasher.add_all(options_for(job, options), job.format, job.millimetres_per_unit, job.up,
                   options.label_by, options.vdb_type, options.preview, options.merge, options.mesh,
                   colors_unasked(job.format, options),
                   options.adds_channels && has_grid_input(job), options.threshold,
                   options.simplify.tolerance, options.simplify.faces, options.clearance,
                   options.voxels.mode.is_given && has_grid_input(job));
    const auto& [surface, edges, near, uniform, near_sigma, seed] = options.samples;
    hasher.add_all(surface, edges, near, uniform, near_sigma, seed);
    const auto& [exclude, joints, geometry] = options.scene;
    hasher.add_all(exclude, geometry);
    for (const auto& [name, position] : joints) hasher.add_all(name, position);
    for (const auto& [operation, file] : options.operands) {
        hasher.add_all(operation);
        if (!hasher.add_file(file)) return 0;
    }
    for (const std::string& input : job.inputs) {
        if (!hasher.add_file(input)) return 0;
    }
    return hasher.hash;
}

std::uint64_t with_side_files(std::uint64_t fingerprint,
                              std::span<const std::filesystem::path> files) {
    if (fingerprint == 0) return 0;
    for (const std::filesystem::path& file : files) {
        Hasher own;
        own.add_file(file);
        fingerprint += own.hash;
    }
    return fingerprint;
}

}  // namespace voxelize::batch
