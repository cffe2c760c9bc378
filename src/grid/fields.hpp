// The table of what a grid can hold for each set voxel: its mode's value, and the channels.
#pragma once

#include <array>
#include <cstddef>
#include <cstring>
#include <string_view>
#include <vector>

#include "grid/mode_table.hpp"

namespace voxelize {

/// One number's type, as each format spells it.
struct Scalar {
    std::size_t bytes;
    std::string_view numpy, npy, nrrd, vtk, ply;
    constexpr bool operator==(const Scalar&) const = default;
};

namespace scalar {
inline constexpr Scalar uint8{1, "uint8", "|u1", "uint8", "UInt8", "uchar"};
inline constexpr Scalar uint16{2, "uint16", "<u2", "uint16", "UInt16", "ushort"};
inline constexpr Scalar uint32{4, "uint32", "<u4", "uint32", "UInt32", "uint"};
inline constexpr Scalar float32{4, "float32", "<f4", "float", "Float32", "float"};
}  // namespace scalar

/// The rows of `fields`. Pickles hold the arrays in this order, so new ones go last.
enum class FieldId : std::uint8_t {
    values,
    count,
    normal,
    color,
    label,
    alpha,
    metallic,
    roughness,
    emissive,
    dual
};

/// The stage of `kernels/` that fills a field. `material` is shading from the mesh's appearance.
enum class FilledBy : std::uint8_t { recipe, rasterizing, shading, material };

/// One voxel's element of any field, at the start of these bytes.
using Element = std::array<std::byte, 12>;

struct Field {
    FieldId id;
    std::string_view name;
    bool Channels::*flag;  ///< Null for the mode's value.
    Scalar scalar;
    std::size_t components;
    float full;  ///< Each component in a full box, which has a label of its own.
    FilledBy filled_by;
    std::array<std::string_view, 4> component_names{};  ///< Of several, as PLY has them.
    bool is_srgb = false;

    [[nodiscard]] constexpr std::size_t bytes() const { return scalar.bytes * components; }

    [[nodiscard]] constexpr bool is_in(GridKind kind, Channels channels) const {
        return flag != nullptr ? channels.*flag : has_values(kind);
    }

    /// The element whose components are all `value`.
    [[nodiscard]] Element element_of(float value) const {
        Element element{};
        // Little-endian, so a narrower integer is the start of a wider one.
        const auto whole = static_cast<std::uint32_t>(value > 0 ? value : 0);
        const void* number = scalar == scalar::float32 ? static_cast<const void*>(&value) : &whole;
        for (std::size_t i = 0; i < components; ++i)
            std::memcpy(&element[i * scalar.bytes], number, scalar.bytes);
        return element;
    }

    [[nodiscard]] Element in_full_box(std::uint16_t label) const {
        return element_of(id == FieldId::label ? static_cast<float>(label) : full);
    }
};

// clang-format off
inline constexpr std::array fields{
    Field{FieldId::values, "values", nullptr, scalar::float32, 1, 1, FilledBy::recipe},
    Field{FieldId::count, "count", &Channels::count, scalar::uint32, 1, 0, FilledBy::rasterizing},
    Field{FieldId::normal, "normal", &Channels::normal, scalar::float32, 3, 0, FilledBy::shading,
          {"nx", "ny", "nz"}},
    Field{FieldId::color, "color", &Channels::color, scalar::uint8, 3, 255, FilledBy::material,
          {"red", "green", "blue"}, true},
    Field{FieldId::label, "label", &Channels::label, scalar::uint16, 1, 1, FilledBy::shading},
    Field{FieldId::alpha, "alpha", &Channels::alpha, scalar::uint8, 1, 255, FilledBy::material},
    Field{FieldId::metallic, "metallic", &Channels::metallic, scalar::uint8, 1, 0,
          FilledBy::material},
    Field{FieldId::roughness, "roughness", &Channels::roughness, scalar::uint8, 1, 255,
          FilledBy::material},
    Field{FieldId::emissive, "emissive", &Channels::emissive, scalar::uint8, 3, 0,
          FilledBy::material, {"emissive_red", "emissive_green", "emissive_blue"}, true},
    Field{FieldId::dual, "dual", &Channels::dual, scalar::uint8, 4, 0, FilledBy::rasterizing,
          {"dual_x", "dual_y", "dual_z", "dual_edges"}},
};
// clang-format on

inline constexpr std::size_t field_count = fields.size();

/// It is not stored, but is copied as a field is.
inline constexpr Field occupancy_field{FieldId::values, "occupancy", nullptr, scalar::uint8, 1, 1,
                                       FilledBy::recipe};

/// One `T` for each field.
template <class T>
struct PerField {
    T items[field_count];

    constexpr T& operator[](FieldId id) { return items[static_cast<std::size_t>(id)]; }
    constexpr const T& operator[](FieldId id) const { return items[static_cast<std::size_t>(id)]; }
};

constexpr const Field& field_of(FieldId id) { return fields[static_cast<std::size_t>(id)]; }

/// "occupancy", "values" or a channel. Throws `OptionError` with the valid names.
const Field& field_named(std::string_view name);

/// The fields of such a grid, in the table's order.
std::vector<Field> fields_in(GridKind kind, Channels channels);

/// Those that are channels.
inline std::vector<Field> fields_in(Channels channels) {
    return fields_in(GridKind::occupancy, channels);
}

/// What a set voxel takes in all of them.
std::size_t bytes_per_voxel(GridKind kind, Channels channels);

/// Which channels' share of a mesh's appearance is needed for these, or for cutting by alpha.
constexpr Channels appearance_for(Channels channels, bool cuts = false) {
    Channels needed;
    for (const Field& field : fields) {
        if (field.filled_by == FilledBy::material) needed.*field.flag = channels.*field.flag;
    }
    needed.alpha |= cuts || needed.color;
    return needed;
}

constexpr bool heeds_alpha(Mode mode) { return is_surface(mode) || mode == Mode::filled; }

inline bool cuts_by_alpha(const Options& options) {
    return options.alpha_cutoff != 0 && heeds_alpha(options.mode);
}

inline Channels appearance_for(const Options& options) {
    return appearance_for(options.channels, cuts_by_alpha(options));
}

/// What a file must be read with. The cut-outs of `auto_cutoff` come unasked.
inline Channels appearance_to_read(const Options& options) {
    return appearance_for(options.channels, options.alpha_cutoff > 0);
}

/// Whether a run goes through `kernels/shade`.
inline bool is_shaded(const Options& options) {
    return options.channels.any() || cuts_by_alpha(options);
}

constexpr Channels every_channel() {
    Channels channels;
    for (const Field& field : fields) {
        if (field.flag != nullptr) channels.*field.flag = true;
    }
    return channels;
}

}  // namespace voxelize
