// What to compute, and on which grid. docs/geometry.md has the rules.
#pragma once

#include <limits>
#include <optional>
#include <string_view>
#include <vector>
#include <voxelize/types.hpp>

namespace VOXELIZE_EXPORT voxelize {

enum class Mode : std::uint8_t {
    surface,
    conservative,
    thin,
    solid,
    filled,
    enclosed,
    sdf,
    udf,
    fraction
};

/// What a grid's values are. Every mode but `fraction`, `sdf` and `udf` gives occupancy.
enum class GridKind : std::uint8_t { occupancy, fraction, level_set, unsigned_distance };

/// A `Mode` that knows whether it was chosen. If not, it is `surface`, unless an option that
/// reshapes the solid or a batch's output calls for another.
struct ModeChoice {
    Mode value = Mode::surface;
    bool is_given = false;

    constexpr ModeChoice() = default;
    constexpr ModeChoice(Mode mode) : value(mode), is_given(true) {}
    constexpr operator Mode() const { return value; }
};

/// What counts as inside. `automatic` is spelled "auto" in text.
enum class Inside : std::uint8_t { automatic, winding, parity, hidden, below };

/// Which part labels a voxel that several hold. `smallest` is the one with the fewest voxels.
enum class LabelPriority : std::uint8_t { last, first, smallest };

/// Voxels per side: one number, or one for each axis.
struct Resolution {
    Index3 voxels;
    bool per_axis;  ///< With `bounds`, three numbers stretch the voxels and one keeps them cubic.

    constexpr Resolution(std::int32_t n) : voxels{n, n, n}, per_axis(false) {}
    constexpr Resolution(std::int32_t x, std::int32_t y, std::int32_t z)
        : voxels{x, y, z}, per_axis(true) {}
};

/// A voxel's sides in the mesh's units: one number, or one for each axis.
struct VoxelSize {
    Vec3 sides;

    constexpr VoxelSize(double h) : sides{h, h, h} {}
    constexpr VoxelSize(double x, double y, double z) : sides{x, y, z} {}
};

/// Empty layers: one number, or the low and the high side of x, y and z.
struct Padding {
    Index3 low, high;

    constexpr Padding(std::int32_t n) : low{n, n, n}, high{n, n, n} {}
    constexpr Padding(std::int32_t x_low, std::int32_t x_high, std::int32_t y_low,
                      std::int32_t y_high, std::int32_t z_low, std::int32_t z_high)
        : low{x_low, y_low, z_low}, high{x_high, y_high, z_high} {}
};

/// In the mesh's units, or in the longest side of a voxel.
struct Length {
    double value;
    bool in_voxels;

    constexpr Length(double length = 0, bool in_voxels = false)
        : value(length), in_voxels(in_voxels) {}
    static constexpr Length voxels(double count) { return {count, true}; }
};

/// Extra values for each set voxel.
struct Channels {
    bool count = false;
    bool normal = false;
    bool color = false;
    bool label = false;
    bool alpha = false;
    bool metallic = false;
    bool roughness = false;
    bool emissive = false;
    bool dual = false;

    bool operator==(const Channels&) const = default;
    [[nodiscard]] constexpr bool any() const { return *this != Channels{}; }
};

enum class LengthUnit : std::uint8_t { mm, cm, m, inch };

/// What is done to the mesh before it is voxelized, in this order. A mirror keeps the outside
/// outside.
struct MoveOptions {
    std::optional<LengthUnit> units{};  ///< A mesh that states no unit is taken to be in this one.
    std::optional<UpAxis> to_up{};      ///< Turns it about x, from `Options::up` to this.
    std::optional<Vec3> scale{};
    std::optional<Vec3> rotate{};  ///< Degrees, right-handed: about x, then y, then z.
    std::optional<Vec3> translate{};
    std::optional<Matrix4> transform{};   ///< Excludes the three above.
    std::optional<double> normalize{};    ///< Centres its box, and makes this the longest side.
    std::optional<PatientSpace> space{};  ///< The one it is in. By default its file's, else `lps`.
};

inline constexpr std::int32_t default_resolution = 256;

/// The `band` that clamps no distance.
inline constexpr double full_band = std::numeric_limits<double>::infinity();

/// The `alpha_cutoff` that takes each material's own, and always cuts what is wholly invisible.
inline constexpr double auto_cutoff = -1;

struct Options {
    std::optional<Resolution> resolution{};  ///< `default_resolution` if no size is given either.
    std::optional<VoxelSize> voxel_size{};   ///< Excludes `resolution`.
    std::optional<Bounds> bounds{};          ///< Fixes the region. Excludes `pad` and `tight`.
    std::optional<Padding> pad{};            ///< By default 0, or the band.
    bool tight = false;                      ///< Drops the layers that only make the grid a cube.
    ModeChoice mode{};
    Inside inside = Inside::automatic;
    double band = 3;  ///< Half-width of a distance band, in a voxel's longest side.
    Channels channels{};
    std::optional<Placement> placement{};  ///< Exactly this grid; the first five fields are unused.
    Progress progress{};
    LabelPriority label_priority = LabelPriority::smallest;
    std::optional<UpAxis> up{};  ///< The mesh's up axis. By default its file's, else `y`.
    MoveOptions move{};
    std::vector<std::uint16_t> label_values{};  ///< Each part's label. By default 1, 2 and so on.
    Length offset{};                            ///< Moves the surface outward.
    Length hollow{};      ///< Unless it is 0, keeps only a wall this thick inside that surface.
    bool invert = false;  ///< Swaps inside and outside, in the modes that have an inside.
    /// In the surface modes and `filled`, a triangle sets a voxel only where its alpha reaches
    /// this. 0 cuts nothing.
    double alpha_cutoff = auto_cutoff;

    // docs/operations.md has these. The first three come before `offset`, and the others last.
    Length close{};
    Length open{};
    Length smooth{};
    bool fill_voids = false;
    std::uint32_t keep = 0;  ///< So many of the largest pieces, or 0 for all.
};

/// Throws `OptionError` if the options are wrong for every mesh.
void check_options(const Options& options);

/// The grid that `options` give a mesh with these bounds.
[[nodiscard]] Placement place_grid(const Bounds& mesh, const Options& options);

/// Whether the mode gives a float for each voxel, not just set or unset.
[[nodiscard]] constexpr bool has_values(Mode mode) {
    return mode == Mode::sdf || mode == Mode::udf || mode == Mode::fraction;
}

[[nodiscard]] constexpr bool is_distance(Mode mode) {
    return mode == Mode::sdf || mode == Mode::udf;
}

[[nodiscard]] constexpr bool is_surface(Mode mode) {
    return mode == Mode::surface || mode == Mode::conservative || mode == Mode::thin;
}

// The command line's spellings. A parser throws `OptionError` with the valid names.
[[nodiscard]] std::string_view to_string(Mode mode);
[[nodiscard]] std::string_view to_string(Inside inside);
[[nodiscard]] Mode parse_mode(std::string_view name);
[[nodiscard]] Inside parse_inside(std::string_view name);
[[nodiscard]] std::string_view to_string(PatientSpace space);
[[nodiscard]] PatientSpace parse_patient_space(std::string_view name);
[[nodiscard]] LengthUnit parse_length_unit(std::string_view name);
[[nodiscard]] Channels parse_channels(std::string_view comma_separated);
[[nodiscard]] std::uint64_t parse_memory_size(std::string_view size);  ///< Such as "512M" or "2G".

}  // namespace voxelize
