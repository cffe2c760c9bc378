// Questions about a solid at any points, and samples of it. docs/points.md says how exact they are.
#pragma once

#include <ranges>
#include <voxelize/device.hpp>

namespace VOXELIZE_EXPORT voxelize {

/// The caller's floats or doubles, in host memory or on the GPU that does the work. A point takes
/// three.
template <class Void>
struct RealArray {
    Void* data = nullptr;
    std::size_t size = 0;
    bool is_double = false;

    RealArray() = default;

    template <std::ranges::contiguous_range Numbers>
    requires std::is_floating_point_v<std::ranges::range_value_t<Numbers>> RealArray(
        Numbers&& numbers)
        : data(std::ranges::data(numbers)),
          size(std::ranges::size(numbers)),
          is_double(sizeof(std::ranges::range_value_t<Numbers>) == sizeof(double)) {}
};

using Reals = RealArray<const void>;
using RealsOut = RealArray<void>;

struct ShapeOptions {
    Inside inside = Inside::automatic;
    std::optional<UpAxis> up{};
    MoveOptions move{};
    /// Of the grid on which buried faces, closures and sealed space are found.
    std::int32_t resolution = default_resolution;
    Progress progress{};
};

struct QueryOptions {
    Stream stream = nullptr;  ///< Device arrays are read after the work that is queued on it.
    Progress progress{};
};

class PreparedShape;

/// A prepared mesh. It is immutable, cheap to copy, and may outlive its voxelizer and its mesh. It
/// works with that voxelizer's device and pools, so one thread at a time may use the two.
///
/// Each call returns when its arrays are filled, and throws `OptionError` unless their sizes agree.
/// An output that is left empty is not worked out.
class Shape {
public:
    Shape(Voxelizer& voxelizer, const MeshView& mesh, const ShapeOptions& options = {});
    Shape(Voxelizer& voxelizer, const DeviceMeshView& mesh, const ShapeOptions& options = {},
          Stream stream = nullptr);

    [[nodiscard]] const Bounds& bounds() const;
    [[nodiscard]] const MeshFrame& frame() const;
    [[nodiscard]] const std::vector<Warning>& warnings() const;
    [[nodiscard]] int gpu() const;  ///< The N of "cuda:N", or -1 for the CPU.

    void contains(Reals points, std::span<std::uint8_t> inside, const QueryOptions& how = {}) const;

    /// To the solid's boundary, and negative inside.
    void distance(Reals points, RealsOut distances, RealsOut gradients = {},
                  const QueryOptions& how = {}) const;
    void unsigned_distance(Reals points, RealsOut distances, RealsOut gradients = {},
                           const QueryOptions& how = {}) const;

    /// On the nearest triangle, buried or not.
    void closest(Reals points, RealsOut nearest, std::span<std::int32_t> faces = {},
                 RealsOut barycentric = {}, const QueryOptions& how = {}) const;

    /// Evenly by area, on the faces that are not buried. Gives false if there are none.
    bool sample_surface(RealsOut points, RealsOut normals, std::uint64_t seed = 0,
                        const QueryOptions& how = {}) const;

    /// The same by length, on the edges that bend by more than `degrees`.
    bool sample_edges(RealsOut points, RealsOut normals, double degrees = 15,
                      std::uint64_t seed = 0, const QueryOptions& how = {}) const;

private:
    friend class PreparedShape;
    std::shared_ptr<const PreparedShape> prepared_;
};

/// As for a mesh, with the shape's `inside` unless the options have another. Throws `DeviceError`
/// unless the voxelizer is on the shape's device.
[[nodiscard]] Grid run(Voxelizer& voxelizer, const Shape& shape, const Options& options = {});
[[nodiscard]] DeviceGrid run_on_device(Voxelizer& voxelizer, const Shape& shape,
                                       const Options& options = {});

/// Interpolates "values", which of occupancy are 0 and 1, or a channel. `label` and `count` are the
/// nearest voxel's. Only values have gradients.
void sample(Voxelizer& voxelizer, const Grid& grid, Reals points, std::string_view field,
            RealsOut out, RealsOut gradients = {}, const QueryOptions& how = {});
void sample(Voxelizer& voxelizer, const DeviceGrid& grid, Reals points, std::string_view field,
            RealsOut out, RealsOut gradients = {}, const QueryOptions& how = {});

/// How many points of each kind a training set has.
struct SampleOptions {
    std::uint32_t surface = 0, edges = 0, near = 0, uniform = 0;
    /// The deviations of every other point of `near`. By default 1/400 and 1/40 of the grid's side.
    std::optional<std::array<Length, 2>> near_sigma{};
    std::uint64_t seed = 0;

    [[nodiscard]] bool any() const { return (surface | edges | near | uniform) != 0; }
};

struct TrainingSet {
    std::vector<float> surface{}, edges{};  ///< Rows of a position and a normal.
    std::vector<float> near{}, uniform{};   ///< Rows of a position and a signed distance.
};

/// Taken on the grid's smooth mesh. `uniform` fills the grid's box.
[[nodiscard]] TrainingSet take_samples(Voxelizer& voxelizer, const Grid& grid,
                                       const SampleOptions& options, const Progress& progress = {});
[[nodiscard]] TrainingSet take_samples(Voxelizer& voxelizer, const DeviceGrid& grid,
                                       const SampleOptions& options, const Progress& progress = {});

}  // namespace voxelize
