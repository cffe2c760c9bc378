// Rewrites three things in a COLLADA file: polygons with holes, wrap modes and bound UV sets.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <map>
#include <sstream>

#include "read/assimp/assimp.hpp"
#include "read/bridges.hpp"
#include "read/scanner.hpp"
#include "read/xml.hpp"

namespace voxelize::reading {
namespace {

using Node = pugi::xml_node;

std::vector<Node> all_below(Node top, const char* name) {
    std::vector<Node> found;
    for (const pugi::xpath_node& each : top.select_nodes(fmt::format(".//{}", name).c_str()))
        found.push_back(each.node());
    return found;
}

struct Corner {
    std::string indices;
    Vec3 position;
};

using Loop = std::vector<Corner>;

class Rewriter {
public:
    explicit Rewriter(Source& source)
        : source_(source), file_(source, without_padding(source.contents)) {
        for (const pugi::xpath_node& each : file_.root().select_nodes("//*[@id]"))
            ids_.try_emplace(fmt::format("#{}", each.node().attribute("id").value()), each.node());
    }

    std::string rewritten() {
        for (const Node polygons : all_below(file_.root(), "polygons[ph]")) bridge_holes(polygons);
        for (const Node effect : all_below(file_.root(), "effect")) state_wraps(effect);
        for (const Node instance : all_below(file_.root(), "instance_material[bind_vertex_input]"))
            put_bound_uvs_first(instance);
        for (const Node faces : all_below(file_.root(), "mesh/*")) {
            int set = 0;
            for (const pugi::xpath_node& each :
                 faces.select_nodes("input[@semantic='TEXCOORD']/@set"))
                each.attribute() = set++;
        }
        std::ostringstream text;
        file_.root().print(text, "", pugi::format_raw);
        return text.str();
    }

private:
    [[nodiscard]] Node target_of(Node element, const char* attribute) const {
        const auto found = ids_.find(element.attribute(attribute).value());
        return found != ids_.end() ? found->second : Node();
    }

    void bridge_holes(Node polygons) {
        std::size_t stride = 1;
        for (const Node input : polygons.children("input"))
            stride = std::max<std::size_t>(stride, input.attribute("offset").as_uint() + 1UL);
        const Node vertex = polygons.find_child_by_attribute("input", "semantic", "VERTEX");
        const Node points = target_of(
            target_of(vertex, "source").find_child_by_attribute("input", "semantic", "POSITION"),
            "source");
        const std::vector<double> xyz = file_.numbers(points, points.child_value("float_array"));
        while (const Node polygon = polygons.child("ph")) {
            std::vector<Loop> loops;
            for (const Node list : polygon.children()) {
                const std::vector<double> indices = file_.numbers(list, list.child_value());
                if (indices.size() < 3 * stride) continue;
                Loop& loop = loops.emplace_back();
                for (std::span rest(indices); rest.size() >= stride; rest = rest.subspan(stride)) {
                    const double index = rest[vertex.attribute("offset").as_uint()];
                    if (!is_index(index, xyz.size() / 3))
                        file_.fail(list, index_out_of_range(index, xyz.size() / 3));
                    const double* const p = &xyz[3 * static_cast<std::size_t>(index)];
                    loop.push_back({fmt::format("{:.0f} ", fmt::join(rest.first(stride), " ")),
                                    {p[0], p[1], p[2]}});
                }
            }
            if (loops.empty()) file_.fail(polygon, "a polygon has no outline");
            while (loops.size() > 1) bridge_last(loops, [&] { source_.report(0); });
            std::string list;
            for (const Corner& corner : loops[0]) list += corner.indices;
            polygons.insert_child_before("p", polygon).text() = list.c_str();
            polygons.remove_child(polygon);
        }
    }

    /// assimp takes them only as Maya writes them.
    static void state_wraps(Node effect) {
        for (Node texture : all_below(effect, "texture")) {
            const Node sampler = effect
                                     .find_node([&](Node each) {
                                         return std::string_view(each.attribute("sid").value()) ==
                                                texture.attribute("texture").value();
                                     })
                                     .child("sampler2D");
            for (const auto& [element, axis] : {std::pair("wrap_s", 'U'), {"wrap_t", 'V'}}) {
                const std::string_view mode = trimmed(sampler.child_value(element));
                if (mode.empty() || mode == "WRAP") continue;
                Node technique = texture.append_child("extra").append_child("technique");
                technique.append_attribute("profile") = "MAYA";
                technique.append_child(fmt::format("wrap{}", axis).c_str()).text() =
                    mode == "MIRROR";
                technique.append_child(fmt::format("mirror{}", axis).c_str()).text() =
                    mode == "MIRROR";
            }
        }
    }

    void put_bound_uvs_first(Node instance) {
        const Node effect =
            target_of(target_of(instance, "target").child("instance_effect"), "url");
        const char* const name =
            effect.select_node(".//diffuse/texture").node().attribute("texcoord").value();
        pugi::xml_attribute set =
            instance.find_child_by_attribute("bind_vertex_input", "semantic", name)
                .attribute("input_set");
        if (!set) return;
        Node geometry = target_of(instance.parent().parent().parent(), "url");
        if (geometry.child("skin")) geometry = target_of(geometry.child("skin"), "source");
        for (Node faces : geometry.child("mesh").children()) {
            if (std::string_view(faces.attribute("material").value()) !=
                instance.attribute("symbol").value())
                continue;
            const Node first = faces.find_child_by_attribute("input", "semantic", "TEXCOORD");
            const Node bound = faces.find_child([&](Node input) {
                return std::string_view(input.attribute("semantic").value()) == "TEXCOORD" &&
                       input.attribute("set").as_int() == set.as_int();
            });
            if (bound && bound != first) faces.insert_move_before(bound, first);
        }
        set = 0;
    }

    Source& source_;
    XmlFile file_;
    std::map<std::string, Node> ids_;
};

}  // namespace

std::string plainer_collada(Source& source) {
    const auto has = [&](std::string_view part) {
        return source.contents.find(part) != std::string_view::npos;
    };
    return has("<ph>") || has("<wrap_") || has("input_set") ? Rewriter(source).rewritten() : "";
}

}  // namespace voxelize::reading
