#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <cfloat>
#include <charconv>
#include <cmath>
#include <voxelize/error.hpp>
#include <voxelize/options.hpp>

#include "base/names.hpp"
#include "grid/fields.hpp"
#include "grid/mode_table.hpp"
#include "grid/placement.hpp"
#include "mesh/move.hpp"

namespace voxelize {
namespace {

constexpr std::array<std::string_view, 5> inside_names{"auto", "winding", "parity", "hidden",
                                                       "below"};
constexpr std::array<std::string_view, 2> space_names{"lps", "ras"};

void require(bool holds, const char* message) {
    if (!holds) throw OptionError(message);
}

bool are_finite(const Vec3& v) {
    return std::ranges::all_of(v, [](double x) { return std::isfinite(x); });
}

void check_sides(const Vec3& sides) {
    require(are_finite(sides) && std::ranges::min(sides) > 0,
            "the voxel size must be a finite number above 0");
}

void check_dims(const Index3& dims) {
    require(std::ranges::min(dims) >= 1 && std::ranges::max(dims) <= max_voxels_per_axis,
            "the resolution must be from 1 to 65,536 voxels on each axis");
}

void check_bounds(const Options& options, const Bounds& bounds) {
    require(!options.pad && !options.tight,
            "`bounds` fixes the region, so it excludes `pad` and `tight`");
    for (std::size_t axis = 0; axis < 3; ++axis) {
        const double side = bounds.max[axis] - bounds.min[axis];
        require(std::isfinite(side) && side > 0,
                "`bounds` needs finite X0,Y0,Z0,X1,Y1,Z1, each low end below its high end");
    }
    // Such a grid is too large for any mesh, or for none.
    static_cast<void>(place_in_bounds(bounds, options));
}

void check_fitting(const Options& options) {
    require(!options.resolution || !options.voxel_size,
            "give `resolution` or `voxel_size`, not both");
    if (options.resolution) check_dims(options.resolution->voxels);
    if (options.voxel_size) check_sides(options.voxel_size->sides);
    if (options.bounds) return check_bounds(options, *options.bounds);
    const auto [low, high] = padding_of(options);
    for (std::size_t axis = 0; axis < 3; ++axis) {
        require(std::min(low[axis], high[axis]) >= 0 &&
                    std::max(low[axis], high[axis]) < max_voxels_per_axis / 2,
                "`pad` must be from 0 to 32,767");
        const std::int32_t wanted = resolution_of(options).voxels[axis];
        if (options.voxel_size || wanted > low[axis] + high[axis]) continue;
        throw OptionError(
            fmt::format("a resolution of {} leaves no room inside {} layers of padding; raise "
                        "`resolution` or lower `pad`{}",
                        wanted, low[axis] + high[axis],
                        options.offset.in_voxels && options.offset.value > 0 ? " or `offset`"
                        : options.pad                                        ? ""
                                      : ", which follows `band`"));
    }
}

void check_directions(const Placement& grid, bool has_distances) {
    const auto is_unit = [](const Vec3& axis) { return std::abs(norm(axis) - 1) < 1e-4; };
    require(
        std::ranges::all_of(grid.directions, is_unit) && !Transform{grid.directions}.is_singular(),
        "the grid's directions must be unit vectors, and their matrix not singular");
    require(!has_distances || has_right_angles(grid),
            "distances need a grid whose axes are at right angles, and this one is sheared; "
            "resample the image, or use another `mode`");
}

void check_label_values(const Options& options) {
    if (options.label_values.empty()) return;
    require(options.channels.label, "`label_values` needs `channels=label`");
    std::vector<std::uint16_t> sorted = options.label_values;
    std::ranges::sort(sorted);
    require(sorted.front() > 0 && std::ranges::adjacent_find(sorted) == sorted.end(),
            "`label_values` must be different numbers from 1 to 65,535, since 0 is the background");
}

void check_reshaping(const Options& options) {
    const Mode mode = settled_mode(options);
    const bool has_inside = row_of(mode).has_volume;
    for (const auto& [name, length] : {std::pair("offset", options.offset),
                                       {"hollow", options.hollow},
                                       {"close", options.close},
                                       {"open", options.open},
                                       {"smooth", options.smooth}}) {
        const double limit = length.in_voxels ? max_voxels_per_axis : DBL_MAX;
        if (!(std::abs(length.value) <= limit))
            throw OptionError(fmt::format("`{}` must be finite, and at most 65,536 voxels", name));
        if (length.value < 0 && name != std::string_view("offset"))
            throw OptionError(fmt::format("`{}` is a length, so it cannot be negative", name));
        if (length.value != 0 && !has_inside)
            throw OptionError(
                fmt::format("`{}` needs `mode` solid, filled, enclosed, sdf or fraction", name));
    }
    require(!options.invert || has_inside,
            "`invert` needs `mode` solid, filled, enclosed, sdf or fraction");
    require(mode != Mode::udf || (!options.fill_voids && options.keep == 0),
            "`fill_voids` and `keep` take occupancy, fractions and level sets, and not `mode=udf`");
}

}  // namespace

void check_options(const Options& options) {
    require(options.band == full_band || (options.band > 0 && options.band <= max_voxels_per_axis),
            "`band` must be above 0 and at most 65,536 voxels, or 'full'");
    require(!options.channels.count || is_surface(settled_mode(options)),
            "the count channel needs `mode` surface, conservative or thin");
    require(
        !options.channels.dual || (is_surface(settled_mode(options)) && !needs_filters(options)),
        "the dual channel needs `mode` surface, conservative or thin, and no operation");
    require(options.alpha_cutoff == auto_cutoff ||
                (options.alpha_cutoff >= 0 && options.alpha_cutoff <= 1),
            "`alpha_cutoff` must be auto, off, or a number from 0 to 1");
    require(options.alpha_cutoff <= 0 || heeds_alpha(options.mode),
            "a number for `alpha_cutoff` needs `mode` surface, conservative, thin or filled");
    check_move(options.move);
    check_label_values(options);
    check_reshaping(options);
    if (options.placement) {
        check_directions(*options.placement, is_distance(options.mode) || is_offset(options));
        check_dims(options.placement->dims);
        check_sides(options.placement->voxel_size);
        require(are_finite(options.placement->origin), "the grid's origin must be finite");
        const double unit = options.placement->millimetres_per_unit.value_or(1);
        require(std::isnormal(unit) && unit > 0, "the grid's unit must be a length above 0");
    } else {
        check_fitting(options);
    }
}

std::string_view to_string(Mode mode) { return row_of(mode).name; }

std::string_view to_string(Inside inside) {
    return inside_names.at(static_cast<std::size_t>(inside));
}

Mode parse_mode(std::string_view name) { return row_named("mode", mode_table, name).mode; }

Inside parse_inside(std::string_view name) {
    return parse_name<Inside>("inside rule", inside_names, name);
}

std::string_view to_string(PatientSpace space) {
    return space_names.at(static_cast<std::size_t>(space));
}

PatientSpace parse_patient_space(std::string_view name) {
    return parse_name<PatientSpace>("space", space_names, name);
}

LengthUnit parse_length_unit(std::string_view name) {
    constexpr std::array<std::string_view, 4> names{"mm", "cm", "m", "in"};
    return parse_name<LengthUnit>("unit", names, name);
}

std::uint64_t parse_memory_size(std::string_view size) {
    double number = 0;
    std::string unit(std::from_chars(size.data(), size.data() + size.size(), number).ptr,
                     size.data() + size.size());
    for (char& letter : unit) letter = static_cast<char>(std::toupper(letter & 0xFF));
    int shift = 0;
    for (const std::string prefix : {"", "K", "M", "G", "T"}) {
        const double bytes = std::ldexp(number, shift);
        const bool named = unit == prefix || unit == prefix + "B" || unit == prefix + "IB";
        if (named && bytes >= 1 && bytes < 0x1p63) return static_cast<std::uint64_t>(bytes);
        shift += 10;
    }
    throw OptionError(fmt::format("'{}' is not a memory size; write it as 512M or 2G", size));
}

}  // namespace voxelize
