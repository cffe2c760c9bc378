#include "read/polygons.hpp"

#include <algorithm>
#include <atomic>
#include <cmath>

#include "mesh/appearance.hpp"
#include "mesh/transform.hpp"
#include "read/ear_clipper.hpp"

namespace voxelize::reading {
namespace {

/// Where the fan holds the polygon's corner, counted in places from the fan's first.
std::size_t place_of(std::size_t corner) { return corner < 2 ? corner : 3 * (corner - 2) + 2; }

class Triangulator {
public:
    explicit Triangulator(Mesh& mesh) : mesh_(mesh) {}

    /// False if the polygon was too tangled to be cut with care.
    bool recut(const Fan& fan) {
        gather(fan);
        Vec3 normal{};
        for (std::size_t t = 0; t + 2 < corners_.size(); ++t) normal = sum(normal, fan_normal(t));
        if (fan_is_exact(normal)) return true;

        project(normal);
        const std::span<const std::uint32_t> order = clipper_.clip(outline_);
        rearrange(mesh_.indices, 1, fan, order);
        for_each_corner_array([&](const CornerArray& kind,
                                  auto& values) { rearrange(values, kind.width, fan, order); },
                              mesh_.appearance);
        return !clipper_.gave_up();
    }

private:
    void gather(const Fan& fan) {
        corners_.resize(fan.corners);
        const std::uint32_t* const indices = &mesh_.indices[std::size_t{3} * fan.first_triangle];
        for (std::size_t corner = 0; corner < fan.corners; ++corner) {
            const double* const xyz = &mesh_.positions[std::size_t{3} * indices[place_of(corner)]];
            corners_[corner] = {xyz[0], xyz[1], xyz[2]};
        }
    }

    [[nodiscard]] Vec3 fan_normal(std::size_t t) const {
        return cross(difference(corners_[t + 1], corners_[0]),
                     difference(corners_[t + 2], corners_[0]));
    }

    /// Triangles that all face the polygon's way cannot overlap or reach outside it.
    [[nodiscard]] bool fan_is_exact(const Vec3& normal) const {
        for (std::size_t t = 0; t + 2 < corners_.size(); ++t) {
            if (!(dot(fan_normal(t), normal) > 0)) return false;
        }
        return true;
    }

    /// Drops the normal's largest axis so that the outline runs anticlockwise. Scaling by a power
    /// of two keeps corners that are in line exactly so.
    void project(const Vec3& normal) {
        std::size_t axis = 0;
        for (const std::size_t other : {1, 2}) {
            if (std::abs(normal[other]) > std::abs(normal[axis])) axis = other;
        }
        std::size_t u = (axis + 1) % 3;
        std::size_t v = (axis + 2) % 3;
        if (normal[axis] < 0) std::swap(u, v);

        double largest = 0;
        for (const Vec3& p : corners_)
            largest = std::max({largest, std::abs(p[u]), std::abs(p[v])});
        int exponent = 0;
        std::frexp(largest, &exponent);
        const auto fixed = [&](double x) {
            return static_cast<std::int64_t>(std::ldexp(x, Point::bits - exponent));
        };
        outline_.clear();
        for (const Vec3& p : corners_) outline_.push_back({fixed(p[u]), fixed(p[v])});
    }

    template <class T>
    static void rearrange(std::vector<T>& values, std::size_t width, const Fan& fan,
                          std::span<const std::uint32_t> order) {
        if (values.empty()) return;
        T* const first = &values[width * 3 * fan.first_triangle];
        const std::vector<T> as_fan(first, first + width * order.size());
        for (std::size_t place = 0; place < order.size(); ++place) {
            std::copy_n(&as_fan[width * place_of(order[place])], width, first + width * place);
        }
    }

    Mesh& mesh_;
    std::vector<Vec3> corners_;
    std::vector<Point> outline_;
    EarClipper clipper_;
};

}  // namespace

void append_face(Mesh& mesh, std::vector<Fan>& fans, std::span<const std::uint32_t> corners) {
    if (corners.size() > 3) {
        fans.push_back({static_cast<std::uint32_t>(mesh.triangle_count()),
                        static_cast<std::uint32_t>(corners.size())});
    }
    for (std::size_t t = 0; t + 2 < corners.size(); ++t) {
        for (const std::size_t corner : fan_corners(t)) mesh.indices.push_back(corners[corner]);
    }
}

void triangulate(Source& source, Mesh& mesh, std::span<const Fan> fans) {
    std::atomic<bool> tangled = false;
    source.for_ranges(fans.size(), done::assembling, [&](std::size_t begin, std::size_t end) {
        Triangulator triangulator(mesh);
        for (const Fan& fan : fans.subspan(begin, end - begin)) {
            if (!triangulator.recut(fan)) tangled = true;
        }
    });
    if (tangled) {
        source.warn("tangled_polygon",
                    "a polygon runs over itself so often that its triangles may not match it; "
                    "triangulate the model before exporting it");
    }
}

}  // namespace voxelize::reading
