// Each face is split where other shells pass through it. A piece stays if the solid is on one side
// of it only. A ray says which closed shells hold a point, by parity, so the faces' directions do
// not matter. Many rays vote on an open one.
#include "mesh/cut/cut.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <voxelize/error.hpp>

#include "mesh/appearance.hpp"
#include "mesh/cut/box_tree.hpp"
#include "mesh/cut/seams.hpp"
#include "mesh/cut/split.hpp"
#include "mesh/subset.hpp"
#include "runtime/union_find.hpp"

namespace voxelize {
namespace cutting {
namespace {

/// Of a body's size. Slicers store floats, so faces that are meant to be flush are about this far
/// apart.
constexpr double relative_tolerance = 1e-6;

/// Spread over the sphere. No model is likely to have an edge in line with one.
std::vector<Vec3> ray_directions() {
    std::vector<Vec3> directions;
    for (int i = 0; i < 27; ++i) {
        if (i == 13) continue;
        const std::array<int, 3> steps{i % 3 - 1, i / 3 % 3 - 1, i / 9 - 1};
        directions.push_back(sum(sum(scaled(Vec3{0.5319427, 0.3170583, 0.7851706}, steps[0]),
                                     scaled(Vec3{-0.7930271, 0.5172157, 0.3242945}, steps[1])),
                                 scaled(Vec3{-0.3018282, -0.7960914, 0.5242136}, steps[2])));
    }
    return directions;
}

/// The weights of the corners at which the ray's line meets the triangle's plane, and how far on.
std::pair<Vec3, double> meeting(const Points& triangle, const Vec3& from, const Vec3& along) {
    const Vec3 a = difference(triangle[0], from);
    const Vec3 b = difference(triangle[1], from);
    const Vec3 c = difference(triangle[2], from);
    const Vec3 weights{dot(cross(b, c), along), dot(cross(c, a), along), dot(cross(a, b), along)};
    const double total = weights[0] + weights[1] + weights[2];
    if (total == 0) return {{1, 0, 0}, -1};
    return {scaled(weights, 1 / total), dot(cross(a, b), c) / total};
}

enum class Fate : std::uint8_t { dropped, kept, turned };

class Cutter {
public:
    Cutter(Surface& surface, const Meter& meter)
        : surface_(surface),
          meter_(meter),
          tolerance_(tolerance_of(surface)),
          tree_(face_boxes()),
          rays_(ray_directions()) {
        if (std::ranges::all_of(surface.shells, &Shell::is_closed)) rays_.resize(1);
    }

    /// The solid's surface, on `surface.vertices`, which grow.
    std::vector<FacePart> patches() {
        const auto faces = static_cast<std::uint32_t>(surface_.faces.size());
        std::vector<bool> is_touched(faces);
        for (std::uint32_t face = 0; face < faces; ++face)
            is_touched[face] = splitter_of(face).is_touched();
        // One ray decides for all the faces between the same seams.
        const HostUnionFind regions(faces);
        for (const auto& [a, b] : surface_.neighbours) {
            // A negative part may enter an open body through a hole, where there is no seam.
            if (rays_.size() > 1 && surface_.shells[surface_.shell_of_face[a]].owner != 0) continue;
            if (!is_touched[a] && !is_touched[b] && has_area(a) && has_area(b)) regions.join(a, b);
        }
        std::vector<Fate> fates(faces);
        for (std::uint32_t face = 0; face < faces; ++face) {
            if (is_touched[face]) {
                add_pieces(face);
                continue;
            }
            const std::uint32_t first = regions.root_of(face);
            fates[face] = first < face ? fates[first]
                                       : fate_of(face, centre_of(surface_.points_of(face)), false);
            add({{surface_.faces[face].begin(), surface_.faces[face].end()}, face, false},
                fates[face]);
        }
        close_seams(surface_.vertices, patches_, 3 * tolerance_);
        return std::move(patches_);
    }

private:
    static double tolerance_of(const Surface& surface) {
        // The body's vertices come first.
        std::uint32_t last = 0;
        for (std::size_t face = 0;
             face < surface.faces.size() && surface.shells[surface.shell_of_face[face]].owner == 0;
             ++face) {
            last = std::max(last, std::ranges::max(surface.faces[face]));
        }
        const Bounds box = box_around(std::span(surface.vertices).first(last + 1));
        const Vec3 sides = difference(box.max, box.min);
        return relative_tolerance * std::sqrt(dot(sides, sides));
    }

    [[nodiscard]] std::vector<Bounds> face_boxes() const {
        std::vector<Bounds> boxes(surface_.faces.size());
        for (std::size_t face = 0; face < boxes.size(); ++face)
            boxes[face] = box_around(surface_.points_of(face), tolerance_);
        return boxes;
    }

    [[nodiscard]] bool has_area(std::uint32_t face) const {
        return unit_normal(surface_.points_of(face)) != Vec3{};
    }

    [[nodiscard]] Splitter splitter_of(std::uint32_t face) const {
        if (face % 1024 == 0) meter_.report(0);
        const Bounds own = box_around(surface_.points_of(face));
        Splitter splitter(surface_.points_of(face), tolerance_);
        tree_.search([&](const Bounds& box) { return overlap(box, own); },
                     [&](std::uint32_t other) {
                         if (surface_.shell_of_face[other] != surface_.shell_of_face[face])
                             splitter.add(surface_.points_of(other));
                     });
        return splitter;
    }

    void add_pieces(std::uint32_t face) {
        const Splitter splitter = splitter_of(face);
        for (const Polygon& piece : splitter.pieces()) {
            const Fate fate = fate_of(face, centre_of(piece), splitter.is_covered());
            if (fate == Fate::dropped) continue;
            FacePart patch{{}, face, true};
            for (const Vec3& point : piece) {
                const auto own = std::ranges::find(
                    surface_.faces[face], point,
                    [&](std::uint32_t vertex) { return surface_.vertices[vertex]; });
                const bool is_new = own == surface_.faces[face].end();
                patch.corners.push_back(is_new ? surface_.vertices.size() : *own);
                if (is_new) surface_.vertices.push_back(point);
            }
            add(std::move(patch), fate);
        }
    }

    void add(FacePart patch, Fate fate) {
        if (fate == Fate::turned) std::reverse(patch.corners.begin() + 1, patch.corners.end());
        if (fate != Fate::dropped) patches_.push_back(std::move(patch));
    }

    /// For each shell but `own`, the faces that the ray leaves by, less those that it enters by.
    [[nodiscard]] std::map<std::uint32_t, int> crossings(const Vec3& point, const Vec3& along,
                                                         std::uint32_t own) const {
        std::map<std::uint32_t, int> counts;
        tree_.search([&](const Bounds& box) { return meets_ray(box, point, along, HUGE_VAL); },
                     [&](std::uint32_t face) {
                         if (surface_.shell_of_face[face] == own) return;
                         const Points points = surface_.points_of(face);
                         const auto [weights, distance] = meeting(points, point, along);
                         if (distance <= 0 || std::ranges::min(weights) < 0) return;
                         counts[surface_.shell_of_face[face]] +=
                             dot(unit_normal(points), along) > 0 ? 1 : -1;
                     });
        return counts;
    }

    /// The shells but `own` that hold the point.
    [[nodiscard]] std::set<std::uint32_t> shells_around(const Vec3& point,
                                                        std::uint32_t own) const {
        std::map<std::uint32_t, std::size_t> votes;
        for (const Vec3& along : rays_) {
            for (const auto& [shell, count] : crossings(point, along, own))
                votes[shell] += surface_.shells[shell].is_closed ? count % 2 != 0 : count != 0;
        }
        std::set<std::uint32_t> shells;
        for (const auto& [shell, ayes] : votes) {
            if (2 * ayes > rays_.size()) shells.insert(shell);
        }
        return shells;
    }

    [[nodiscard]] bool is_solid(const std::set<std::uint32_t>& shells) const {
        std::map<std::uint32_t, int> windings{{0, 0}};
        for (const std::uint32_t shell : shells)
            windings[surface_.shells[shell].owner] += surface_.shells[shell].winding;
        return std::ranges::all_of(
            windings, [](const auto& entry) { return (entry.second > 0) == (entry.first == 0); });
    }

    [[nodiscard]] Fate fate_of(std::uint32_t face, const Vec3& point, bool is_covered) const {
        const std::uint32_t own = surface_.shell_of_face[face];
        const Vec3 step =
            scaled(unit_normal(surface_.points_of(face)), is_covered ? 3 * tolerance_ : 0);
        std::set<std::uint32_t> before = shells_around(sum(point, step), own);
        std::set<std::uint32_t> behind =
            is_covered ? shells_around(difference(point, step), own) : before;
        // Of faces that lie on one another, the first shell's stands for all.
        if (!std::ranges::equal(before.begin(), before.lower_bound(own), behind.begin(),
                                behind.lower_bound(own))) {
            return Fate::dropped;
        }
        (surface_.shells[own].faces_outward ? behind : before).insert(own);
        if (is_solid(before) == is_solid(behind)) return Fate::dropped;
        return is_solid(behind) ? Fate::kept : Fate::turned;
    }

    Surface& surface_;
    const Meter& meter_;
    double tolerance_;
    BoxTree tree_;
    std::vector<Vec3> rays_;
    std::vector<FacePart> patches_;
};

/// Gives the last triangle's corners the mixtures that `weights` say of their present values.
void mix_corners(std::vector<float>& values, std::size_t width,
                 const std::array<Vec3, 3>& weights) {
    if (values.empty()) return;
    const std::span last = std::span(values).last(3 * width);
    for (std::size_t i = 0; i < width; ++i) {
        const Vec3 corners{last[i], last[width + i], last[2 * width + i]};
        for (std::size_t corner = 0; corner < 3; ++corner)
            last[corner * width + i] = static_cast<float>(dot(corners, weights[corner]));
    }
}

/// A negative part's faces look like the body's first corner.
void append_patches(const Mesh& from, const CutBody& body, const Surface& surface,
                    const std::vector<FacePart>& patches, Mesh& to) {
    const auto first = static_cast<std::uint32_t>(to.vertex_count());
    for (const Vec3& vertex : surface.vertices)
        to.positions.insert(to.positions.end(), vertex.begin(), vertex.end());
    for (const FacePart& patch : patches) {
        const bool is_own = patch.face < body.triangle_count;
        const Points whole = surface.points_of(patch.face);
        const auto add = [&](const Corners& corners) {
            to.indices.insert(to.indices.end(), corners.begin(), corners.end());
            append_attributes(to, from, body.first_triangle + (is_own ? patch.face : 0));
            std::array<Vec3, 3> weights{{{1, 0, 0}, {1, 0, 0}, {1, 0, 0}}};
            for (std::size_t i = 0; i < 3 && is_own; ++i)
                weights[i] = meeting(whole, position_of(to, corners[i]), unit_normal(whole)).first;
            for_each_corner_array([&](const CornerArray& kind,
                                      auto& values) { mix_corners(values, kind.width, weights); },
                                  to.appearance);
        };
        const std::vector<std::uint32_t>& corners = patch.corners;
        if (corners.size() == 3) {
            add({first + corners[0], first + corners[1], first + corners[2]});
            continue;
        }
        // Several corners may be in line, so the fan is from the middle.
        Polygon outline;
        for (const std::uint32_t corner : corners) outline.push_back(surface.vertices[corner]);
        const auto middle = static_cast<std::uint32_t>(to.vertex_count());
        for (const double coordinate : centre_of(outline)) to.positions.push_back(coordinate);
        for (std::size_t i = 0; i < corners.size(); ++i)
            add({middle, first + corners[i], first + corners[(i + 1) % corners.size()]});
    }
}

bool loses_a_shell(const Surface& surface, const std::vector<FacePart>& patches) {
    std::vector<bool> is_seen(surface.shells.size());
    for (const FacePart& patch : patches) is_seen[surface.shell_of_face[patch.face]] = true;
    for (std::size_t shell = 0; shell < is_seen.size(); ++shell) {
        if (!is_seen[shell] && surface.shells[shell].owner == 0 &&
            surface.shells[shell].winding < 0)
            return true;
    }
    return false;
}

}  // namespace
}  // namespace cutting

bool needs_cut(const CutBody& body, const Options& options) {
    // A rule that is asked for by name goes before the file's own, and a surface needs none.
    const bool follows_fill_rule = options.inside != Inside::winding &&
                                   options.inside != Inside::parity && !is_surface(options.mode) &&
                                   options.mode != Mode::udf;
    return body.triangle_count > 0 && (!body.negative_parts.empty() || follows_fill_rule);
}

void cut_bodies(Mesh& mesh, const Options& options, const Meter& meter) {
    using namespace cutting;
    // Once vertices are added, an index out of range could name one of them.
    static_cast<void>(mesh_bounds(mesh));
    Mesh cut{.positions = mesh.positions, .frame = mesh.frame};
    std::size_t next = 0;
    std::vector<std::uint32_t>& starts = cut.parts.file_starts;
    const auto note_files = [&] {
        const std::vector<std::uint32_t>& given = mesh.parts.file_starts;
        while (starts.size() < given.size() && given[starts.size()] <= next)
            starts.push_back(static_cast<std::uint32_t>(cut.triangle_count()));
    };
    const auto keep_up_to = [&](std::size_t end) {
        for (note_files(); next < end; ++next, note_files()) {
            for (std::size_t i = 0; i < 3; ++i) cut.indices.push_back(mesh.indices[3 * next + i]);
            append_attributes(cut, mesh, next);
        }
    };
    bool has_lost_a_shell = false;
    for (const CutBody& body : mesh.cut_bodies) {
        const std::size_t end = std::size_t{body.first_triangle} + body.triangle_count;
        if (body.first_triangle < next || end > mesh.triangle_count()) {
            throw InputError(
                "cut bodies must be in the order of their triangles, and within the mesh");
        }
        if (!needs_cut(body, options)) continue;
        Surface surface = find_shells(mesh, body);
        const auto is_plain = [](const Shell& shell) {
            return shell.owner == 0 && shell.winding > 0;
        };
        if (std::ranges::all_of(surface.shells, is_plain)) continue;
        const std::vector<FacePart> patches = Cutter(surface, meter).patches();
        has_lost_a_shell |= body.negative_parts.empty() && loses_a_shell(surface, patches);
        keep_up_to(body.first_triangle);
        append_patches(mesh, body, surface, patches, cut);
        next = end;
    }
    keep_up_to(mesh.triangle_count());
    if (cut.indices.empty())
        throw InputError("negative parts and inside-out shells leave nothing of the mesh");
    if (has_lost_a_shell) {
        cut.warnings.push_back(
            {"inverted_shell",
             "a shell is inside out, so by 3MF's fill rule it is not solid; turn its "
             "faces round, or try `inside=winding`"});
    }
    cut.appearance.materials = std::move(mesh.appearance.materials);
    cut.appearance.textures = std::move(mesh.appearance.textures);
    cut.parts.names = std::move(mesh.parts.names);
    cut.parts.file_names = std::move(mesh.parts.file_names);
    mesh = std::move(cut);
}

}  // namespace voxelize
