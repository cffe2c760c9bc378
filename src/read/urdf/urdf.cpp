// A robot's URDF, in one pose. Meshes are placed as RViz places them.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cstdlib>
#include <numbers>
#include <ranges>
#include <utility>
#include <voxelize/error.hpp>

#include "read/colors.hpp"
#include "read/formats.hpp"
#include "read/scanner.hpp"
#include "read/scene.hpp"
#include "read/urdf/primitives.hpp"
#include "read/xml.hpp"

namespace voxelize::reading {
namespace {

namespace fs = std::filesystem;
using Node = pugi::xml_node;

std::string_view name_of(Node element, const char* attribute = "name") {
    return element.attribute(attribute).value();
}

/// Where a package's file may be: in or beside a folder above the URDF, or on `ROS_PACKAGE_PATH`.
std::vector<fs::path> places_in_package(const Source& source, const fs::path& name) {
    const fs::path within = name.lexically_relative(*name.begin());
    if (source.given != nullptr) return {name, within, ".." / within};
    std::vector<fs::path> places;
    std::error_code error;
    const fs::path own =
        fs::weakly_canonical(fs::absolute(source.folder.value_or("") / ".", error), error);
    for (fs::path folder = own; folder.has_relative_path(); folder = folder.parent_path())
        places.push_back(folder.parent_path() / name);
    const char* const listed =
        std::getenv("ROS_PACKAGE_PATH");  // NOLINT(concurrency-mt-unsafe): nothing here sets it
    for (const auto each :
         std::views::split(std::string_view(listed != nullptr ? listed : ""), ':')) {
        const fs::path folder = fs::path(std::string(each.begin(), each.end())) / "";
        if (!each.empty())
            places.insert(places.end(), {folder / name, folder.parent_path().parent_path() / name});
    }
    // A package's folder has often been renamed, or its files copied out.
    places.insert(places.end(), {own / name, own / within, own.parent_path() / within,
                                 own.parent_path().parent_path() / within});
    return places;
}

std::optional<fs::path> find_mesh(const Source& source, std::string_view name) {
    constexpr std::string_view package = "package://";
    if (name.starts_with("file://")) name.remove_prefix(7);
    if (!name.starts_with(package)) return find_side_file(source, name);
    // Some files have a third slash.
    const fs::path within = fs::path(name.substr(package.size())).relative_path();
    if (within.empty() || !source.folder) return std::nullopt;
    for (const fs::path& place : places_in_package(source, within)) {
        std::error_code error;
        if (source.given != nullptr ? source.given->find(place) != nullptr
                                    : fs::is_regular_file(place, error))
            return place;
    }
    return std::nullopt;
}

/// Runs `work` on a source for one of the robot's meshes.
template <class Work>
auto with_mesh_file(const Source& source, const fs::path& file, const ReadOptions& options,
                    Work work) {
    return with_side_model(source, file, options, [&](Source& side) {
        if (format_of(side).extension == ".urdf")
            side.fail("a link's mesh cannot be another URDF; name a mesh file");
        return work(side);
    });
}

class UrdfReader {
public:
    explicit UrdfReader(Source& source)
        : source_(source), file_(source, without_padding(source.contents)) {
        if (const Node macro = file_.root().find_node(
                [](Node each) { return std::string_view(each.name()).starts_with("xacro:"); }))
            file_.fail(macro, "this is a xacro file", "run xacro on it first");
        for (const Node joint : file_.root().children("joint")) {
            joints_.try_emplace(name_of(joint), joint);
            if (!joints_above_.try_emplace(name_of(joint.child("child"), "link"), joint).second)
                file_.fail(joint, "a link has two parents");
        }
    }

    Mesh read() {
        check_joints();
        const char* const kind =
            source_.options().scene.geometry == RobotGeometry::visual ? "visual" : "collision";
        Mesh robot;
        for (const Node link : file_.root().children("link")) {
            const auto own_part = static_cast<std::uint32_t>(link_names_.size());
            link_names_.emplace_back(name_of(link));
            for (const Node element : link.children(kind)) {
                Mesh mesh = shape_of(element.child("geometry").first_child());
                transform_mesh(mesh, pose_of(link) * origin_of(element));
                dress(mesh, element.child("material"));
                source_.require_mesh(mesh.vertex_count(), mesh.triangle_count());
                if (source_.labels_by(LabelBy::object))
                    triangle_links_.insert(triangle_links_.end(), mesh.triangle_count(), own_part);
                mesh.parts.file_starts = {0};
                append_mesh(robot, std::move(mesh));
            }
        }
        if (robot.indices.empty())
            source_.fail(fmt::format("the robot has no {} shapes; try the other `geometry`", kind));
        if (source_.labels_by(LabelBy::object)) {
            robot.parts.triangle_parts = std::move(triangle_links_);
            robot.parts.names = std::move(link_names_);
        }
        robot.parts.file_names.resize(robot.parts.file_starts.size());
        robot.frame = {.millimetres_per_unit = 1000, .up = UpAxis::z};
        return robot;
    }

private:
    static bool moves(Node joint) {
        return is_any_keyword(name_of(joint, "type"), "revolute continuous prismatic");
    }

    void check_joints() const {
        std::vector<std::string> free;
        for (const auto& [name, joint] : joints_) {
            if (moves(joint) && !joint.child("mimic")) free.push_back(quote(name));
        }
        for (const auto& [name, position] : source_.options().scene.joints) {
            const auto found = joints_.find(name);
            if (found == joints_.end() || !moves(found->second) || found->second.child("mimic") ||
                !std::isfinite(position))
                source_.fail(
                    fmt::format("`joints` cannot set {}; give finite numbers for any of: {}",
                                quote(name), fmt::join(free, ", ")));
            const Node limit = name_of(found->second, "type") != "continuous"
                                   ? found->second.child("limit")
                                   : Node();
            if (position < number(limit, "lower", position) ||
                position > number(limit, "upper", position))
                source_.warn(
                    "joint_limit",
                    fmt::format(
                        "the joint {} is past its limit; positions are in radians or metres",
                        quote(name)));
        }
    }

    [[nodiscard]] std::vector<double> numbers(Node element, const char* attribute,
                                              std::vector<double> otherwise,
                                              std::size_t count) const {
        std::vector<double> found = element.attribute(attribute)
                                        ? file_.numbers(element, name_of(element, attribute))
                                        : std::move(otherwise);
        if (found.size() != count)
            file_.fail(element, fmt::format("'{}' needs {} number{}", attribute, count,
                                            count > 1 ? "s" : ""));
        return found;
    }

    [[nodiscard]] double number(Node element, const char* attribute, double otherwise) const {
        return numbers(element, attribute, {otherwise}, 1)[0];
    }

    [[nodiscard]] Vec3 vector(Node element, const char* attribute,
                              std::vector<double> otherwise) const {
        const std::vector<double> found = numbers(element, attribute, std::move(otherwise), 3);
        return {found[0], found[1], found[2]};
    }

    [[nodiscard]] Transform origin_of(Node element) const {
        const Vec3 degrees =
            scaled(vector(element.child("origin"), "rpy", {0, 0, 0}), 180 / std::numbers::pi);
        const Transform turn =
            rotation(2, degrees[2]) * rotation(1, degrees[1]) * rotation(0, degrees[0]);
        return {turn.axes, vector(element.child("origin"), "xyz", {0, 0, 0})};
    }

    [[nodiscard]] double position_of(Node joint, std::size_t depth = 0) const {
        const Node mimic = joint.child("mimic");
        if (!mimic) {
            const auto& asked = source_.options().scene.joints;
            const auto found = asked.find(std::string(name_of(joint)));
            return found != asked.end() ? found->second : 0;
        }
        const auto leader = joints_.find(name_of(mimic, "joint"));
        if (leader == joints_.end())
            file_.fail(mimic, fmt::format("the joint {} to mimic is missing",
                                          quote(name_of(mimic, "joint"))));
        if (depth > deepest_nesting) file_.fail(mimic, "a joint mimics itself");
        return position_of(leader->second, depth + 1) * number(mimic, "multiplier", 1) +
               number(mimic, "offset", 0);
    }

    [[nodiscard]] Transform motion_of(Node joint) const {
        const double position = moves(joint) ? position_of(joint) : 0;
        if (position == 0) return {};
        Vec3 axis = vector(joint.child("axis"), "xyz", {1, 0, 0});
        if (norm(axis) == 0) file_.fail(joint, "a joint's axis has no length");
        axis = scaled(axis, 1 / norm(axis));
        if (name_of(joint, "type") == "prismatic") return {.offset = scaled(axis, position)};
        Transform turn;
        for (Vec3& own : turn.axes) {
            own = sum(
                sum(scaled(own, std::cos(position)), scaled(cross(axis, own), std::sin(position))),
                scaled(axis, dot(axis, own) * (1 - std::cos(position))));
        }
        return turn;
    }

    [[nodiscard]] Transform pose_of(Node link) const {
        Transform pose;
        auto above = joints_above_.find(name_of(link));
        for (std::size_t depth = 0; above != joints_above_.end(); ++depth) {
            const Node joint = above->second;
            if (depth > joints_above_.size()) file_.fail(joint, "the joints form a cycle");
            pose = origin_of(joint) * motion_of(joint) * pose;
            above = joints_above_.find(name_of(joint.child("parent"), "link"));
        }
        return pose;
    }

    Mesh shape_of(Node shape) {
        source_.report(0);
        const std::string_view kind = shape.name();
        const auto size = [&](const char* name) { return numbers(shape, name, {}, 1)[0]; };
        const ReadOptions& options = source_.options();
        Mesh mesh;
        Vec3 scale{};
        if (kind == "mesh") {
            mesh = mesh_in(shape);
            scale = vector(shape, "scale", {1, 1, 1});
        } else if (kind == "box") {
            mesh = unit_box();
            scale = vector(shape, "size", {});
        } else if (is_any_keyword(kind, "sphere capsule cylinder")) {
            const double radius = std::abs(size("radius"));
            // A tolerance that was worked out from a voxel in metres is only finer.
            const double share = std::max(options.tolerance / 1000 / (radius + 1e-30),
                                          0.2 / std::min(options.resolution, 1024.0));
            const double length = kind == "sphere" ? 0 : std::abs(size("length"));
            mesh = kind == "cylinder" ? unit_cylinder(share)
                                      : unit_capsule(length / (radius + 1e-30), share);
            scale = {radius, radius, kind == "cylinder" ? length : radius};
        } else {
            file_.fail(shape, fmt::format("{} is no shape of a URDF", quote(kind)),
                       "use a box, a cylinder, a sphere, a capsule or a mesh");
        }
        transform_mesh(mesh, scaling(scale));
        return mesh;
    }

    Mesh mesh_in(Node shape) {
        const std::string_view name = name_of(shape, "filename");
        const std::optional<fs::path> file = find_mesh(source_, name);
        if (!file)
            file_.fail(shape, fmt::format("the mesh {} is missing", quote(name)),
                       "put it beside the URDF, or its package on ROS_PACKAGE_PATH");
        if (const auto known = meshes_.find(*file); known != meshes_.end()) return known->second;
        const ReadOptions& given = source_.options();
        const ReadOptions options{
            .channels = source_.appearance_channels(),
            .label_by = source_.labels_by(LabelBy::material) ? given.label_by : std::nullopt,
            .threads = given.threads,
            .cut_outs = false,
            .resolution = given.resolution};
        Mesh mesh = with_mesh_file(source_, *file, options, [](Source& side) {
            const bool is_gltf = format_of(side).extension.starts_with(".gl");
            Mesh own = read_contents(side);
            // A file's unit counts, and but for glTF its up axis does not.
            const Transform turn = is_gltf ? turning_up(UpAxis::y, UpAxis::z)
                                           : to_transform(own.frame.transform).inverse();
            transform_mesh(own,
                           scaling(own.frame.millimetres_per_unit.value_or(1000) / 1000) * turn);
            return own;
        });
        for (const Warning& warning : std::exchange(mesh.warnings, {})) {
            if (warning.code != "unusual_up_axis")
                source_.warn(warning.code, fmt::format("in {}, {}", quote(name), warning.message));
        }
        // Its material's name then comes from the URDF.
        if (mesh.parts.names == std::vector{file->filename().string()}) mesh.parts = {};
        return meshes_[*file] = std::move(mesh);
    }

    /// A mesh's own colours go first.
    void dress(Mesh& mesh, Node material) const {
        if (source_.labels_by(LabelBy::material) && mesh.parts.names.empty())
            mesh.parts = {std::vector<std::uint32_t>(mesh.triangle_count()),
                          {std::string(name_of(material))}};
        if (!material.child("color"))
            material = file_.root().find_child_by_attribute("material", "name",
                                                            material.attribute("name").value());
        Appearance& looks = mesh.appearance;
        if (!source_.wants_color() || !material.child("color") || !looks.materials.empty() ||
            !looks.corner_colors.empty())
            return;
        const std::vector<double> rgba = numbers(material.child("color"), "rgba", {}, 4);
        Material& own = looks.materials.emplace_back();
        for (std::size_t i = 0; i < 3; ++i)
            own.color.at(i) = linear_from_srgb(std::clamp(rgba[i], 0.0, 1.0));
        looks.triangle_materials.assign(mesh.triangle_count(), 0);
    }

    Source& source_;
    XmlFile file_;
    std::map<std::string_view, Node> joints_;
    std::map<std::string_view, Node> joints_above_;  ///< By link.
    std::map<fs::path, Mesh> meshes_;
    std::vector<std::uint32_t> triangle_links_;
    std::vector<std::string> link_names_;
};

}  // namespace

bool is_urdf(const Opening& opening) { return has_xml_root(opening, "<robot"); }

Mesh read_urdf(Source& source) { return UrdfReader(source).read(); }

void urdf_references(Source& source, Paths& found) {
    const XmlFile file(source, without_padding(source.contents));
    for (const pugi::xpath_node& named : file.root().select_nodes("//@filename")) {
        const std::optional<fs::path> mesh = find_mesh(source, named.attribute().value());
        if (!mesh || std::ranges::count(found, *mesh) != 0) continue;
        found.push_back(*mesh);
        try {
            std::ranges::copy(with_mesh_file(source, *mesh, {.threads = 1}, references_in),
                              std::back_inserter(found));
        } catch (const InputError&) {  // NOLINT(bugprone-empty-catch): reading it will say so
        }
    }
}

}  // namespace voxelize::reading
