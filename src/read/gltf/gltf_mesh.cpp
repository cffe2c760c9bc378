#include "read/gltf/gltf_mesh.hpp"

#include <fmt/format.h>

#include <numeric>

#include "read/gltf/gltf_compression.hpp"
#include "read/scanner.hpp"

namespace voxelize::reading {
namespace {

constexpr std::uint64_t mode_triangles = 4;
constexpr std::uint64_t mode_strip = 5;
constexpr std::uint64_t mode_fan = 6;

std::uint64_t mode_of(const Json& primitive) {
    const std::uint64_t mode = primitive["mode"].whole(mode_triangles);
    if (mode > mode_fan) primitive["mode"].fail("is not a primitive mode");
    return mode;
}

bool has_faces(const Json& primitive) {
    return mode_of(primitive) >= mode_triangles && primitive["attributes"]["POSITION"];
}

std::uint64_t triangles_of(std::uint64_t mode, std::uint64_t corners) {
    return mode == mode_triangles ? corners / 3 : std::max<std::uint64_t>(corners, 2) - 2;
}

/// Which of the primitive's corners make triangle `t`.
std::array<std::size_t, 3> corners_of(std::uint64_t mode, std::size_t t) {
    if (mode == mode_strip) return {t, t + 1 + t % 2, t + 2 - t % 2};
    if (mode == mode_fan) return {t + 1, t + 2, 0};
    return {3 * t, 3 * t + 1, 3 * t + 2};
}

/// Appends one primitive to a mesh.
class PrimitiveLoader {
public:
    PrimitiveLoader(GltfData& data, const Json& primitive, Mesh& mesh)
        : data_(data),
          primitive_(primitive),
          extension_(primitive.extension("KHR_draco_mesh_compression")),
          mesh_(mesh),
          first_triangle_(mesh.triangle_count()) {}

    void load_geometry(const GltfPose& pose) {
        if (extension_) {
            draco_ = decode_draco(data_.source(), extension_, data_.view(extension_["bufferView"]));
        }
        const Accessor& positions = *attribute("POSITION", 3);
        data_.check_is_stored(primitive_["attributes"]["POSITION"], positions);
        count_ = positions.count;
        load_indices();
        choose_vertices();

        const std::size_t first_vertex = mesh_.vertex_count();
        mesh_.positions.resize(3 * (first_vertex + kept_.size()));
        const std::span<double> xyz = std::span(mesh_.positions).subspan(3 * first_vertex);
        for (std::size_t i = 0; i < kept_.size(); ++i) {
            std::ranges::copy(positions.vec3(kept_[i]), &xyz[3 * i]);
        }
        morph(pose.weights, xyz);
        if (!pose.joints.empty()) skin(pose.joints, xyz);
        if (!std::ranges::all_of(xyz, [](double x) { return std::isfinite(x); })) {
            primitive_.fail("has a coordinate that is not a finite number");
        }
        for (const std::uint32_t index : indices_) mesh_.indices.push_back(index + first_vertex);
    }

    void load_appearance(GltfMaterials& materials) {
        Appearance& appearance = mesh_.appearance;
        const GltfMaterials::Entry& entry = materials.entry(primitive_["material"]);
        const bool wants_color = data_.source().wants_color();
        const Accessor* const colors =
            wants_color || entry.has_alpha ? attribute("COLOR_0", 3) : nullptr;
        const auto add_colors = [&](std::vector<float>& values, std::size_t first,
                                    std::size_t count) {
            values.resize(3 * count * first_triangle_, 1);
            for (const std::uint32_t index : indices_) {
                for (std::size_t part = first; part < first + count; ++part)
                    values.push_back(static_cast<float>((*colors)(kept_[index], part)));
            }
        };
        if (colors != nullptr && wants_color) add_colors(appearance.corner_colors, 0, 3);
        if (colors != nullptr && entry.has_alpha && colors->components > 3)
            add_colors(appearance.corner_alphas, 3, 1);
        if (entry.material < 0) return;
        appearance.triangle_materials.resize(first_triangle_, -1);
        appearance.triangle_materials.resize(mesh_.triangle_count(), entry.material);
        for (std::size_t set = 0; set < entry.uv_sets.size(); ++set)
            load_uvs(entry.uv_sets[set], uvs_of(appearance, set));
    }

    /// Turns round the triangles whose joints mirror them. The mesh's arrays must be complete.
    void undo_mirroring() {
        for (std::size_t t = 0; !mirrored_.empty() && t < indices_.size() / 3; ++t) {
            if (mirrored_[indices_[3 * t]]) turn_round(mesh_, first_triangle_ + t, 1);
        }
    }

private:
    void load_uvs(const GltfMaterials::UvSet& set, std::vector<float>& values) {
        const Accessor* const uvs = attribute(fmt::format("TEXCOORD_{}", set.number), 2);
        if (uvs == nullptr) return;
        values.resize(6 * first_triangle_, no_uv);
        const std::array<double, 6>& m = set.transform;
        for (const std::uint32_t index : indices_) {
            const double u = (*uvs)(kept_[index], 0);
            const double v = (*uvs)(kept_[index], 1);
            values.push_back(static_cast<float>(m[0] * u + m[1] * v + m[2]));
            values.push_back(static_cast<float>(m[3] * u + m[4] * v + m[5]));
        }
    }

    const Accessor* attribute(std::string_view name, std::size_t components) {
        const Json index = primitive_["attributes"][name];
        if (!index) return nullptr;
        const Json number = extension_["attributes"][name];
        if (!number) return &data_.accessor(index, components, count_);

        const auto found = draco_.attributes.find(number.whole());
        if (found == draco_.attributes.end() || found->second.components < components ||
            found->second.count < count_) {
            number.fail("names no such attribute of the Draco data");
        }
        found->second.normalized =
            index.item_of(data_.root()["accessors"])["normalized"].flag(false);
        return &found->second;
    }

    [[nodiscard]] std::uint32_t checked(double index) const {
        if (!is_index(index, std::min(count_, max_mesh_elements))) {
            primitive_.fail(fmt::format("is wrong: {}", index_out_of_range(index, count_)));
        }
        return static_cast<std::uint32_t>(index);
    }

    void load_indices() {
        if (extension_) {
            indices_ = std::move(draco_.indices);
            for (std::uint32_t& index : indices_) index = checked(index);
            return;
        }
        const Json index = primitive_["indices"];
        const Accessor* const given = index ? &data_.accessor(index, 1) : nullptr;
        if (given != nullptr) data_.check_is_stored(index, *given);
        const std::uint64_t mode = mode_of(primitive_);
        const std::uint64_t triangles = triangles_of(mode, given ? given->count : count_);
        indices_.reserve(3 * triangles);
        for (std::size_t t = 0; t < triangles; ++t) {
            for (const std::size_t corner : corners_of(mode, t)) {
                indices_.push_back(checked(given ? (*given)(corner) : static_cast<double>(corner)));
            }
        }
    }

    /// Many primitives may each use a little of one large accessor, and must not each copy it all.
    void choose_vertices() {
        if (count_ <= indices_.size()) {
            kept_.resize(count_);
            std::iota(kept_.begin(), kept_.end(), 0);
            return;
        }
        kept_ = indices_;
        std::ranges::sort(kept_);
        kept_.erase(std::unique(kept_.begin(), kept_.end()), kept_.end());
        for (std::uint32_t& index : indices_) {
            index = std::ranges::lower_bound(kept_, index) - kept_.begin();
        }
    }

    void morph(const Json& weights, std::span<double> xyz) {
        const Json targets = primitive_["targets"];
        for (std::size_t t = 0; t < std::min(targets.size(), weights.size()); ++t) {
            const double weight = weights.at(t).number();
            const Json index = targets.at(t)["POSITION"];
            if (weight == 0 || !index) continue;
            const Accessor& offsets = data_.accessor(index, 3, count_);
            for (std::size_t i = 0; i < xyz.size(); ++i)
                xyz[i] += weight * offsets(kept_[i / 3], i % 3);
        }
    }

    void skin(std::span<const Transform> joints, std::span<double> xyz) {
        std::vector<std::pair<const Accessor*, const Accessor*>> sets;
        while (true) {
            const Accessor* const numbers = attribute(fmt::format("JOINTS_{}", sets.size()), 4);
            const Accessor* const weights = attribute(fmt::format("WEIGHTS_{}", sets.size()), 4);
            if (numbers == nullptr || weights == nullptr) break;
            sets.emplace_back(numbers, weights);
        }
        for (std::size_t i = 0; i < kept_.size(); ++i) {
            Transform blend{.axes = {}};
            double total = 0;
            for (const auto& [numbers, weights] : sets) {
                for (std::size_t k = 0; k < 4; ++k) {
                    const double weight = (*weights)(kept_[i], k);
                    const double joint = (*numbers)(kept_[i], k);
                    if (weight == 0) continue;
                    if (!is_index(joint, joints.size())) {
                        primitive_.fail("has a joint index out of range");
                    }
                    blend.add(joints[static_cast<std::size_t>(joint)], weight);
                    total += weight;
                }
            }
            // Quantized weights do not quite sum to one. With none, the vertex stays where it is.
            if (total == 0) blend = {};
            const Vec3 moved = blend.point({xyz[3 * i], xyz[3 * i + 1], xyz[3 * i + 2]});
            std::ranges::copy(scaled(moved, total == 0 ? 1 : 1 / total), &xyz[3 * i]);
            mirrored_.push_back(blend.mirrors());
        }
    }

    GltfData& data_;
    Json primitive_;
    Json extension_;
    Mesh& mesh_;
    std::size_t first_triangle_;
    DracoPrimitive draco_;
    std::uint64_t count_ = 0;             ///< Of the positions' accessor.
    std::vector<std::uint32_t> kept_;     ///< The accessors' elements that become vertices.
    std::vector<std::uint32_t> indices_;  ///< Into `kept_`.
    std::vector<bool> mirrored_;
};

}  // namespace

Scene::Shape measure_gltf_mesh(GltfData& data, const Json& mesh) {
    const auto count_of = [&](const Json& index) {
        return index.item_of(data.root()["accessors"])["count"].whole();
    };
    Scene::Shape shape;
    for (const Json& primitive : mesh["primitives"].items()) {
        if (mode_of(primitive) < mode_triangles) data.source().warn_of_points_and_lines();
        if (!has_faces(primitive)) continue;
        const std::uint64_t vertices = count_of(primitive["attributes"]["POSITION"]);
        const Json indices = primitive["indices"];
        const std::uint64_t triangles =
            triangles_of(mode_of(primitive), indices ? count_of(indices) : vertices);
        // Past the limit the sums need only stay past it.
        shape.triangles += std::min(triangles, max_mesh_elements + 1);
        shape.vertices += std::min({vertices, 3 * triangles, max_mesh_elements + 1});
    }
    return shape;
}

Mesh load_gltf_mesh(GltfData& data, GltfMaterials& materials, const Json& mesh,
                    const GltfPose& pose) {
    Mesh shape;
    for (const Json& primitive : mesh["primitives"].items()) {
        if (!has_faces(primitive)) continue;
        PrimitiveLoader loader(data, primitive, shape);
        loader.load_geometry(pose);
        if (data.source().wants_appearance()) loader.load_appearance(materials);
        if (data.source().labels_by(LabelBy::material)) {
            const Json material = primitive["material"];
            shape.parts.triangle_parts.resize(
                shape.triangle_count(),
                material ? material.index_into(data.root()["materials"]) + 1 : 0);
        }
        complete_arrays(shape);
        loader.undo_mirroring();
    }
    return shape;
}

}  // namespace voxelize::reading
