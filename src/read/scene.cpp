#include "read/scene.hpp"

#include <fmt/format.h>

#include "read/bytes.hpp"
#include "read/colors.hpp"

namespace voxelize::reading {
namespace {

/// The nodes, each after all of its children.
class BottomUp {
public:
    BottomUp(const Source& source, const Scene& scene)
        : source_(source), scene_(scene), heights_(scene.nodes.size(), unseen) {
        for (std::size_t node = 0; node < scene.nodes.size(); ++node) visit(node, 1);
    }

    std::vector<std::size_t> order;

private:
    static constexpr std::size_t unseen = 0;
    static constexpr std::size_t open = SIZE_MAX;

    std::size_t visit(std::size_t node, std::size_t depth) {
        if (heights_[node] == open) {
            source_.fail(fmt::format("{} contains itself, which is a cycle; {}",
                                     quote(scene_.nodes[node].name), advice_if_wrong));
        }
        if (depth + std::max<std::size_t>(heights_[node], 1) - 1 > deepest_nesting) {
            refuse_nesting(source_, "the scene");
        }
        if (heights_[node] != unseen) return heights_[node];
        heights_[node] = open;
        std::size_t below = 0;
        for (const Scene::Child& child : scene_.nodes[node].children) {
            below = std::max(below, visit(child.node, depth + 1));
        }
        order.push_back(node);
        return heights_[node] = below + 1;
    }

    const Source& source_;
    const Scene& scene_;
    std::vector<std::size_t> heights_;
};

/// In doubles, which cannot overflow, and are exact for every count within the limits.
struct Size {
    double vertices = 0;
    double triangles = 0;
    double copies = 0;

    void add(const Size& other) {
        constexpr double plenty = 1e15;
        vertices = std::min(vertices + other.vertices, plenty);
        triangles = std::min(triangles + other.triangles, plenty);
        copies = std::min(copies + other.copies, plenty);
    }
};

template <class T>
void copy_into(std::vector<T>& to, std::size_t at, const std::vector<T>& from) {
    if (!from.empty()) std::ranges::copy(from, &to[at]);
}

class Flattener {
public:
    Flattener(Source& source, Scene scene)
        : source_(source),
          scene_(std::move(scene)),
          order_(BottomUp(source, scene_).order),
          loaded_(scene_.shapes.size()) {}

    Mesh run() {
        require_room();
        load_shapes();
        require_room();
        for (const Scene::Child& root : scene_.roots) collect(root.node, root.transform, {});
        allocate_arrays();
        const std::size_t tasks = std::min<std::size_t>(copies_.size(), 256);
        source_.for_each(tasks, done::assembling, [&](std::size_t task) {
            for (std::size_t i = copies_.size() * task / tasks;
                 i < copies_.size() * (task + 1) / tasks; ++i) {
                place(copies_[i]);
            }
        });
        add_cut_bodies();
        return std::move(mesh_);
    }

private:
    struct Cutting {
        std::size_t object = 0;  ///< Counts the placed nodes that have negative children, from 1.
        bool is_negative = false;
    };

    struct Copy {
        const Mesh* shape;
        Transform transform;
        std::size_t first_vertex;
        std::size_t first_triangle;
        std::uint32_t part;
        Cutting cutting;
    };

    /// Sizes the scene without expanding it, and cuts off the branches that hold no triangles.
    void require_room() {
        std::vector<Size> sizes(scene_.nodes.size());
        const auto sum = [&](std::vector<Scene::Child>& children) {
            std::erase_if(children,
                          [&](const auto& child) { return sizes[child.node].copies == 0; });
            Size size;
            for (const Scene::Child& child : children) size.add(sizes[child.node]);
            return size;
        };
        for (const std::size_t index : order_) {
            Scene::Node& node = scene_.nodes[index];
            sizes[index] = sum(node.children);
            if (!node.shape) continue;
            const Scene::Shape& shape = scene_.shapes[*node.shape];
            const auto copies = static_cast<double>(node.instances);
            if (shape.triangles == 0 || node.instances == 0) {
                node.shape.reset();
                continue;
            }
            sizes[index].add({copies * static_cast<double>(shape.vertices),
                              copies * static_cast<double>(shape.triangles), copies});
        }
        const Size total = sum(scene_.roots);
        const auto vertices = static_cast<std::uint64_t>(total.vertices);
        const auto triangles = static_cast<std::uint64_t>(total.triangles);
        const auto copies = static_cast<std::uint64_t>(total.copies);
        source_.require_mesh(vertices, triangles, copies * sizeof(Copy));
        copies_.reserve(copies);
    }

    void load_shapes() {
        std::vector<bool> reached(scene_.nodes.size());
        for (const Scene::Child& root : scene_.roots) reached[root.node] = true;
        for (auto index = order_.rbegin(); index != order_.rend(); ++index) {
            if (!reached[*index]) continue;
            const Scene::Node& node = scene_.nodes[*index];
            for (const Scene::Child& child : node.children) reached[child.node] = true;
            if (!node.shape || loaded_[*node.shape]) continue;
            Scene::Shape& shape = scene_.shapes[*node.shape];
            const Mesh& mesh = loaded_[*node.shape].emplace(shape.load());
            shape.vertices = mesh.vertex_count();
            shape.triangles = mesh.triangle_count();
            source_.report(0);
        }
        source_.report(done::parsing);
    }

    void collect(std::size_t index, const Transform& world, Cutting cutting) {
        const Scene::Node& node = scene_.nodes[index];
        if (!cutting.is_negative &&
            std::ranges::any_of(node.children, &Scene::Child::is_negative)) {
            cutting.object = ++cut_objects_;
        }
        std::vector<std::string>& names = mesh_.parts.names;
        for (std::size_t i = 0; node.shape && i < node.instances; ++i) {
            const Mesh& shape = *loaded_[*node.shape];
            const Transform outer = node.shape_is_placed ? Transform{} : world;
            copies_.push_back({&shape, node.instance ? outer * node.instance(i) : outer, vertices_,
                               triangles_, static_cast<std::uint32_t>(names.size()), cutting});
            vertices_ += shape.vertex_count();
            if (!cutting.is_negative) triangles_ += shape.triangle_count();
        }
        if (node.shape && source_.labels_by(LabelBy::object)) {
            // Past the limit only the number of parts is needed, for the refusal.
            names.push_back(names.size() < max_parts ? node.name : "");
        }
        for (const Scene::Child& child : node.children) {
            collect(child.node, world * child.transform,
                    {cutting.object, cutting.is_negative || child.is_negative});
        }
    }

    void add_cut_bodies() {
        std::vector<std::vector<const Copy*>> negatives(cut_objects_ + 1);
        for (const Copy& copy : copies_) {
            if (copy.cutting.is_negative) negatives[copy.cutting.object].push_back(&copy);
        }
        for (const Copy& copy : copies_) {
            const bool is_whole = copy.cutting.object == 0 && copy.shape->cut_bodies.empty();
            if (is_whole || copy.cutting.is_negative) continue;
            CutBody& body = mesh_.cut_bodies.emplace_back(
                CutBody{static_cast<std::uint32_t>(copy.first_triangle),
                        static_cast<std::uint32_t>(copy.shape->triangle_count())});
            for (const Copy* negative : negatives[copy.cutting.object]) {
                source_.require_memory(64 + 4 * negative->shape->indices.size(), "a negative part");
                for (std::uint32_t& index :
                     body.negative_parts.emplace_back(negative->shape->indices)) {
                    index += negative->first_vertex;
                }
            }
        }
    }

    void allocate_arrays() {
        allocate(source_, mesh_.positions, 3 * vertices_);
        allocate(source_, mesh_.indices, 3 * triangles_);
        Appearance& all = mesh_.appearance;
        for (const std::optional<Mesh>& shape : loaded_) {
            if (!shape) continue;
            const Appearance& its = shape->appearance;
            for_each_corner_array(
                [](const CornerArray& kind, auto& values, const auto& own) {
                    if (!own.empty()) values.resize(1, kind.neutral);
                },
                all, its);
            if (!its.triangle_materials.empty()) all.triangle_materials.resize(1, -1);
        }
        if (source_.labels_by(LabelBy::object) || source_.labels_by(LabelBy::material)) {
            mesh_.parts.triangle_parts.resize(1);
        }
        complete_arrays(mesh_);
    }

    void place(const Copy& copy) {
        const Mesh& shape = *copy.shape;
        for (std::size_t i = 0; i < shape.positions.size(); i += 3) {
            const double* const p = &shape.positions[i];
            std::ranges::copy(copy.transform.point({p[0], p[1], p[2]}),
                              &mesh_.positions[3 * copy.first_vertex + i]);
        }
        if (copy.cutting.is_negative) return;
        const std::size_t first = copy.first_triangle;
        for (std::size_t i = 0; i < shape.indices.size(); ++i) {
            mesh_.indices[3 * first + i] = shape.indices[i] + copy.first_vertex;
        }
        for_each_corner_array(
            [&](const CornerArray& kind, auto& values, const auto& own) {
                copy_into(values, 3 * kind.width * first, own);
            },
            mesh_.appearance, shape.appearance);
        copy_into(mesh_.appearance.triangle_materials, first, shape.appearance.triangle_materials);
        copy_into(mesh_.parts.triangle_parts, first, shape.parts.triangle_parts);
        if (source_.labels_by(LabelBy::object)) {
            std::fill_n(&mesh_.parts.triangle_parts[first], shape.triangle_count(), copy.part);
        }
        if (copy.transform.mirrors()) turn_round(mesh_, first, shape.triangle_count());
    }

    Source& source_;
    Scene scene_;
    std::vector<std::size_t> order_;
    std::vector<std::optional<Mesh>> loaded_;
    std::vector<Copy> copies_;
    std::size_t vertices_ = 0;
    std::size_t triangles_ = 0;
    std::size_t cut_objects_ = 0;
    Mesh mesh_;
};

}  // namespace

void refuse_nesting(const Source& source, std::string_view what) {
    source.refuse(fmt::format("{} is nested deeper than the limit of {} levels; flatten it", what,
                              deepest_nesting));
}

Mesh flatten(Source& source, Scene scene) { return Flattener(source, std::move(scene)).run(); }

void complete_arrays(Mesh& mesh) {
    const auto complete = [&](auto& values, std::size_t width, auto neutral) {
        if (!values.empty()) values.resize(width * mesh.triangle_count(), neutral);
    };
    for_each_corner_array([&](const CornerArray& kind,
                              auto& values) { complete(values, 3 * kind.width, kind.neutral); },
                          mesh.appearance);
    complete(mesh.appearance.triangle_materials, 1, -1);
    complete(mesh.parts.triangle_parts, 1, 0U);
}

}  // namespace voxelize::reading
