// The sparse result: bricks of 8x8x8 voxels where something changes, and full boxes between them.
#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>
#include <voxelize/options.hpp>
#include <voxelize/types.hpp>

namespace VOXELIZE_EXPORT voxelize {

using Normal = std::array<float, 3>;
using Color = std::array<std::uint8_t, 3>;  ///< sRGB.

/// One bit a voxel in OpenVDB's leaf order: word x, bit 8y + z.
using BrickMask = std::array<std::uint64_t, 8>;

struct Brick {
    Index3 origin{};     ///< Its lowest voxel, a multiple of 8.
    BrickMask set{};     ///< The voxels that are set, or active. None lies past the grid's dims.
    BrickMask inside{};  ///< In `sdf`, the voxels that are negative, active or not.
    /// Where its set voxels start in `Grid::field_bytes`. They follow in bit order.
    std::uint64_t first = 0;
};

/// A column of whole bricks along z, clipped to the grid. Its voxels are set, with a fraction of 1,
/// a zero normal and a plain white material. In `sdf` they are not active, and hold minus the
/// background.
struct FullBox {
    Box box{};
    std::uint16_t label = 0;
    bool operator==(const FullBox&) const = default;
};

/// Everything that a grid knows of one voxel. A channel is zero where it is absent or unset.
struct Voxel {
    bool set = false;
    float value = 0;  ///< The distance or fraction; otherwise 1 if set.
    std::uint32_t count = 0;
    Normal normal{};
    Color color{};
    std::uint16_t label = 0;
    std::uint8_t alpha = 0;
    std::uint8_t metallic = 0;
    std::uint8_t roughness = 0;
    Color emissive{};
    bool operator==(const Voxel&) const = default;
};

enum class Order : std::uint8_t { x_fastest, z_fastest };

struct GridData;

/// Immutable, cheap to copy, and safe to read from many threads.
class Grid {
public:
    /// For the library's own use: callers get a grid from a `Voxelizer`, a file or an array.
    explicit Grid(std::shared_ptr<const GridData> data);

    [[nodiscard]] const Placement& placement() const;
    [[nodiscard]] const Vec3& origin() const { return placement().origin; }
    [[nodiscard]] const Vec3& voxel_size() const { return placement().voxel_size; }
    [[nodiscard]] const Index3& dims() const { return placement().dims; }
    [[nodiscard]] Box box() const { return {{}, dims()}; }
    [[nodiscard]] Mode mode() const;
    [[nodiscard]] GridKind kind() const;
    [[nodiscard]] Channels channels() const;

    /// The magnitude of a distance outside the band (with `full_band`, the largest one); else 0.
    [[nodiscard]] float background() const;

    /// The back end's own counters: voxels set or active, and triangles taken up.
    [[nodiscard]] std::uint64_t voxel_count() const;
    [[nodiscard]] std::uint64_t triangles_processed() const;

    [[nodiscard]] const std::vector<Warning>& warnings() const;

    /// With the `label` channel, each part's name, its label, and how many voxels have that.
    /// Part i has the label i + 1, unless `Options::label_values` said otherwise.
    [[nodiscard]] const std::vector<std::string>& label_names() const;
    [[nodiscard]] const std::vector<std::uint16_t>& label_values() const;
    [[nodiscard]] const std::vector<std::uint64_t>& label_voxels() const;

    /// From the coordinates of the mesh, or of its file, to those that the grid is placed in.
    [[nodiscard]] const Matrix4& transform() const;

    /// The length of the placement's unit, if the file or `MoveOptions::units` gave it.
    [[nodiscard]] std::optional<double> millimetres_per_unit() const;

    /// The axis of the world that points up.
    [[nodiscard]] UpAxis up() const;

    /// One voxel. Outside the grid it is unset.
    [[nodiscard]] Voxel at(const Index3& index) const;

    /// Both are sorted by x, then y, then z, and nothing overlaps.
    [[nodiscard]] std::span<const Brick> bricks() const;
    [[nodiscard]] std::span<const FullBox> full_boxes() const;

    /// "values" or a channel: one element for each set voxel of `bricks()`, or none if the grid has
    /// no such data.
    [[nodiscard]] std::span<const std::byte> field_bytes(std::string_view name) const;

    /// Fills `out`, of `box.volume()` elements, with what `at` gives for the voxels of `box`.
    void copy_occupancy(const Box& box, std::span<std::uint8_t> out, Order order) const;

    /// The same for "occupancy", "values" or any channel by its name, as bytes.
    void copy_field_bytes(std::string_view name, const Box& box, std::span<std::byte> out,
                          Order order) const;

    /// Fills `out`, of `voxel_count()` elements, with the indices of the set voxels: those of
    /// `bricks()` in the order of their values, then those of `full_boxes()`, z fastest.
    void copy_coordinates(std::span<Index3> out) const;

private:
    friend struct GridAccess;
    std::shared_ptr<const GridData> data_;
};

}  // namespace voxelize
