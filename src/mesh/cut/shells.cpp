#include "mesh/cut/shells.hpp"

#include <algorithm>
#include <map>
#include <voxelize/error.hpp>

#include "mesh/cut/box_tree.hpp"
#include "mesh/subset.hpp"
#include "runtime/union_find.hpp"

namespace voxelize::cutting {
namespace {

/// Six times that of the tetrahedron between a triangle and `apex`.
double volume_of(const Points& points, const Vec3& apex) {
    return dot(cross(difference(points[0], apex), difference(points[1], apex)),
               difference(points[2], apex));
}

void add_faces(const Mesh& mesh, std::span<const std::uint32_t> indices, Surface& surface) {
    std::vector<std::pair<Vec3, std::uint32_t>> corners;
    corners.reserve(indices.size());
    for (const std::uint32_t index : indices) {
        if (index >= mesh.vertex_count() || indices.size() % 3 != 0 ||
            !(norm(position_of(mesh, index)) < 1e100)) {
            throw InputError(
                "a cut body has an index out of range, or a coordinate that is not finite");
        }
        corners.emplace_back(position_of(mesh, index), corners.size());
    }
    std::ranges::sort(corners);
    const std::size_t first = surface.faces.size();
    surface.faces.resize(first + indices.size() / 3);
    for (std::size_t i = 0; i < corners.size(); ++i) {
        const auto& [position, corner] = corners[i];
        if (i == 0 || position != corners[i - 1].first) surface.vertices.push_back(position);
        surface.faces[first + corner / 3][corner % 3] = surface.vertices.size() - 1;
    }
}

struct Side {
    std::uint64_t edge;
    std::uint32_t face;  ///< Counted from its owner's first.
    bool goes_up;
    auto operator<=>(const Side&) const = default;
};

std::vector<Side> sorted_sides(std::span<const Corners> faces) {
    std::vector<Side> sides;
    sides.reserve(3 * faces.size());
    for (std::uint32_t face = 0; face < faces.size(); ++face) {
        const auto [a, b, c] = faces[face];
        if (a == b || b == c || c == a) continue;
        sides.insert(sides.end(), {{edge_key(a, b), face, a < b},
                                   {edge_key(b, c), face, b < c},
                                   {edge_key(c, a), face, c < a}});
    }
    std::ranges::sort(sides);
    return sides;
}

template <class Visit>
void for_each_edge(const std::vector<Side>& sides, Visit visit) {
    for (auto begin = sides.begin(); begin != sides.end();) {
        const auto end = std::find_if(begin, sides.end(),
                                      [&](const Side& side) { return side.edge != begin->edge; });
        visit(std::span(begin, end));
        begin = end;
    }
}

struct Piece {
    bool is_closed = true;
    bool is_oriented = true;
    double volume = 0;
    std::vector<Vec3> extremes{};
};

/// Whether the largest piece is inverted and has all the others within its box.
bool is_inside_out(const std::map<std::uint32_t, Piece>& pieces) {
    const Piece& largest = std::ranges::max_element(pieces, {}, [](const auto& entry) {
                               return std::abs(entry.second.volume);
                           })->second;
    const Bounds box = box_around(largest.extremes);
    return largest.volume < 0 && std::ranges::all_of(pieces, [&](const auto& entry) {
               return std::ranges::all_of(entry.second.extremes, [&](const Vec3& p) {
                   return overlap(box, {p, p});
               });
           });
}

void add_owner(const Mesh& mesh, std::span<const std::uint32_t> indices, std::uint32_t owner,
               Surface& surface) {
    const auto first = static_cast<std::uint32_t>(surface.faces.size());
    add_faces(mesh, indices, surface);
    const auto count = static_cast<std::uint32_t>(indices.size() / 3);
    if (count == 0) return;
    const std::vector<Side> sides = sorted_sides(std::span(surface.faces).subspan(first));
    const HostUnionFind groups(count);
    for_each_edge(sides, [&](std::span<const Side> edge) {
        if (edge.size() != 2) return;
        groups.join(edge[0].face, edge[1].face);
        surface.neighbours.push_back({first + edge[0].face, first + edge[1].face});
    });

    // Pieces that are open by themselves may close one another.
    std::vector<std::uint32_t> open_pieces;
    std::vector<std::uint32_t> disagreeing;
    for_each_edge(sides, [&](std::span<const Side> edge) {
        if (edge.size() == 2 && edge[0].goes_up == edge[1].goes_up)
            disagreeing.push_back(edge[0].face);
        if (edge.size() == 2) return;
        std::map<std::uint32_t, bool> is_odd;
        for (const Side& side : edge) is_odd[groups.root_of(side.face)] ^= true;
        for (const auto& [piece, odd] : is_odd) {
            if (odd) open_pieces.push_back(piece);
        }
    });
    for (const std::uint32_t piece : open_pieces) groups.join(open_pieces[0], piece);

    std::map<std::uint32_t, Piece> pieces;
    for (std::uint32_t face = 0; face < count; ++face) {
        const Points points = surface.points_of(first + face);
        Piece& piece = pieces[groups.root_of(face)];
        piece.volume += volume_of(points, surface.points_of(first + groups.root_of(face))[0]);
        piece.extremes.insert(piece.extremes.end(), points.begin(), points.end());
        const Bounds box = box_around(piece.extremes);
        piece.extremes = {box.min, box.max};
    }
    if (!open_pieces.empty()) pieces[groups.root_of(open_pieces[0])].is_closed = false;
    for (const std::uint32_t face : disagreeing) pieces[groups.root_of(face)].is_oriented = false;

    const bool is_turned = is_inside_out(pieces);
    std::map<std::uint32_t, std::uint32_t> shell_of_piece;
    for (const auto& [name, piece] : pieces) {
        const bool is_sure = piece.is_closed && piece.is_oriented && piece.volume != 0;
        const bool faces_outward = piece.volume >= 0;
        shell_of_piece[name] = surface.shells.size();
        surface.shells.push_back({owner, is_sure && faces_outward == is_turned ? -1 : 1,
                                  faces_outward, piece.is_closed});
    }
    for (std::uint32_t face = 0; face < count; ++face) {
        surface.shell_of_face.push_back(shell_of_piece[groups.root_of(face)]);
    }
}

}  // namespace

Surface find_shells(const Mesh& mesh, const CutBody& body) {
    Surface surface;
    const auto own =
        std::span(mesh.indices)
            .subspan(std::size_t{3} * body.first_triangle, std::size_t{3} * body.triangle_count);
    add_owner(mesh, own, 0, surface);
    for (std::uint32_t part = 0; part < body.negative_parts.size(); ++part) {
        add_owner(mesh, body.negative_parts[part], part + 1, surface);
    }
    return surface;
}

bool may_have_inverted_shell(const Mesh& mesh) {
    const HostUnionFind groups(mesh.vertex_count());
    for (std::size_t corner = 0; corner < mesh.indices.size(); ++corner) {
        groups.join(mesh.indices[corner], mesh.indices[corner - corner % 3]);
    }
    std::vector<double> volumes(mesh.vertex_count());
    for (std::size_t first = 0; first < mesh.indices.size(); first += 3) {
        const std::uint32_t* const corners = &mesh.indices[first];
        const std::uint32_t piece = groups.root_of(corners[0]);
        volumes[piece] += volume_of({position_of(mesh, corners[0]), position_of(mesh, corners[1]),
                                     position_of(mesh, corners[2])},
                                    position_of(mesh, piece));
    }
    return std::ranges::any_of(volumes, [](double volume) { return volume < 0; }) &&
           std::ranges::any_of(volumes, [](double volume) { return volume > 0; });
}

}  // namespace voxelize::cutting
