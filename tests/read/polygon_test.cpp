// Triangles that cover a polygon exactly have its area; any overlap or overhang adds to that.
#include <cmath>
#include <numbers>
#include <random>
#include <set>

#include "read/polygons.hpp"
#include "reading.hpp"

namespace voxelize::test {
namespace {

using Corner = std::array<double, 2>;
using Outline = std::vector<Corner>;

double shoelace_area(const Outline& outline) {
    long double twice = 0;
    for (std::size_t i = 0; i < outline.size(); ++i) {
        const Corner& next = outline[(i + 1) % outline.size()];
        twice += static_cast<long double>(outline[i][0]) * next[1] -
                 static_cast<long double>(outline[i][1]) * next[0];
    }
    return static_cast<double>(std::abs(twice) / 2);
}

/// The outline in the plane that lacks `axis`.
Mesh triangulated(const Outline& outline, std::size_t axis = 2) {
    Mesh mesh;
    Indices corners;
    for (const Corner& corner : outline) {
        Vec3 position{};
        position[(axis + 1) % 3] = corner[0];
        position[(axis + 2) % 3] = corner[1];
        corners.push_back(mesh.vertex_count());
        mesh.positions.insert(mesh.positions.end(), position.begin(), position.end());
    }
    std::vector<reading::Fan> fans;
    reading::append_face(mesh, fans, corners);
    const ReadOptions options;
    reading::Source source("polygon", options);
    reading::triangulate(source, mesh, fans);
    mesh.warnings = source.take_warnings();
    return mesh;
}

void check_covered(const Outline& outline, std::size_t axis = 2) {
    const Mesh mesh = triangulated(outline, axis);
    REQUIRE(mesh.triangle_count() == outline.size() - 2);
    REQUIRE(area_of(mesh) == doctest::Approx(shoelace_area(outline)).epsilon(1e-9));
    REQUIRE(mesh.warnings.empty());
}

void check_from_every_corner(Outline outline) {
    for (std::size_t start = 0; start < 2 * outline.size(); ++start) {
        std::rotate(outline.begin(), outline.begin() + 1, outline.end());
        if (start == outline.size()) std::reverse(outline.begin(), outline.end());
        check_covered(outline, start % 3);
    }
}

/// The outline of a random tree of squares. Where branches meet it runs back along itself, which
/// makes slits, corners that touch, and holes with bridges.
class Maze {
public:
    explicit Maze(unsigned seed) : random_(seed), side_(2 + static_cast<int>(seed % 9)) {
        taken_.insert({0, 0});
        for (int side = 0; side < 4; ++side) follow(0, 0, side);
    }

    Outline outline;

private:
    void follow(int x, int y, int side) {
        constexpr std::array dx{0, 1, 0, -1};
        constexpr std::array dy{-1, 0, 1, 0};
        const int to_x = x + dx[side];
        const int to_y = y + dy[side];
        const bool in_bounds = to_x >= 0 && to_y >= 0 && to_x < side_ && to_y < side_;
        if (in_bounds && random_() % 4 != 0 && taken_.insert({to_x, to_y}).second) {
            for (const int turn : {3, 0, 1}) follow(to_x, to_y, (side + turn) % 4);
        } else {
            outline.push_back(
                {x + (side == 1 || side == 2 ? 1.0 : 0.0), y + (side >= 2 ? 1.0 : 0.0)});
        }
    }

    std::mt19937 random_;
    int side_;
    std::set<std::pair<int, int>> taken_;
};

/// Leaves corners that touch the middle of an edge.
Outline without_straight_corners(const Outline& outline) {
    Outline bends;
    for (std::size_t i = 0, n = outline.size(); i < n; ++i) {
        const Corner& before = outline[(i + n - 1) % n];
        const Corner& after = outline[(i + 1) % n];
        if (Corner{(before[0] + after[0]) / 2, (before[1] + after[1]) / 2} != outline[i]) {
            bends.push_back(outline[i]);
        }
    }
    return bends;
}

Corner polar(double radius, double turns) {
    return {radius * std::cos(2 * std::numbers::pi * turns),
            radius * std::sin(2 * std::numbers::pi * turns)};
}

Outline turned(Outline outline) {
    for (Corner& p : outline) p = {0.6 * p[0] - 0.8 * p[1], 0.8 * p[0] + 0.6 * p[1]};
    return outline;
}

}  // namespace

TEST_CASE("polygons: concave ones and those with holes, from each corner and both ways round") {
    check_from_every_corner({{0, 0}, {2, 0}, {2, 1}, {1, 1}, {1, 2}, {0, 2}});
    check_from_every_corner({{0, 0}, {4, 0}, {1, 1}, {0, 4}});
    check_from_every_corner(
        {{0, 0}, {9, 0}, {9, 9}, {0, 9}, {0, 0}, {3, 3}, {3, 6}, {6, 6}, {6, 3}, {3, 3}});
    // A hole that touches a corner, corners given twice, and a whisker.
    check_from_every_corner({{0, 0}, {9, 0}, {9, 9}, {0, 9}, {0, 0}, {2, 5}, {5, 2}});
    check_from_every_corner({{0, 0}, {0, 0}, {4, 0}, {1, 1}, {1, 1}, {0, 4}, {-3, 7}, {0, 4}});
    // Two islands, joined by a bridge with a bend.
    check_from_every_corner(
        {{0, 0}, {2, 0}, {2, 2}, {3, 2}, {3, 3}, {6, 3}, {6, 6}, {3, 3}, {3, 2}, {2, 2}, {0, 2}});
}

TEST_CASE("polygons: the L alone comes from an OBJ, an OFF and a PLY") {
    const std::string points = "2 1 0\n1 1 0\n1 2 0\n0 2 0\n0 0 0\n2 0 0\n";
    const std::string body = points + "6 0 1 2 3 4 5\n";
    CHECK(area_of(read_bytes("a.obj",
                             "v " + replaced(points, "\n", "\nv ") + "0 0 0\nf 1 2 3 4 5 6")) == 3);
    CHECK(area_of(read_bytes("a.off", "OFF\n6 1 0\n" + body)) == 3);
    CHECK(area_of(
              read_bytes("a.ply",
                         "ply\nformat ascii 1.0\nelement vertex 6\nproperty int x\nproperty int y\n"
                         "property int z\nelement face 1\nproperty list int int vertex_indices\n"
                         "end_header\n" +
                             body)) == 3);
}

TEST_CASE("polygons: corners along an edge make no triangles without area") {
    const Mesh mesh =
        triangulated({{0, 0}, {1, 0}, {2, 0}, {3, 0}, {3, 1}, {3, 2}, {1, 2}, {0, 2}, {0, 1}});
    for (auto first = mesh.indices.begin(); first != mesh.indices.end(); first += 3) {
        CHECK(area_of({mesh.positions, {first, first + 3}}) > 0);
    }
}

TEST_CASE("polygons: random outlines that touch themselves") {
    for (unsigned seed = 0; seed < 1500; ++seed) {
        CAPTURE(seed);
        Outline outline = Maze(seed).outline;
        check_covered(outline);
        check_covered(without_straight_corners(outline));
        check_covered(turned(outline));
        for (Corner& p : outline) {
            p = {p[0] + 0.2 * std::sin(seed + 7 * p[0] + 13 * p[1]),
                 p[1] + 0.2 * std::sin(p[0] * p[1] + 3 * p[0])};
        }
        check_covered(outline);
    }
}

TEST_CASE("polygons: 100,000 corners, without giving up on the work") {
    constexpr int half = 50'000;
    Outline comb{{half, -1}, {0, -1}};
    Outline spiral(2UL * half);
    Outline square_spiral(2UL * half);
    Outline star;
    Outline crescent{{0, -1}};
    Outline flower;
    std::mt19937 random(1);
    for (int i = 0; i < half; ++i) {
        const double x = i;
        if (i % 2 == 0)
            flower.insert(flower.end(), {{0, 0}, polar(9, x / half), polar(9, (x + 1) / half)});
        comb.insert(comb.end(), {{x, i % 2 == 0 ? 0.0 : 900}, {x, i % 2 == 0 ? 900 : 0.0}});
        for (const auto& [outline, turns] :
             {std::pair(&spiral, x / 300), std::pair(&square_spiral, x / 4)}) {
            (*outline)[i] = polar(1.5 + turns, turns);
            outline->rbegin()[i] = polar(1 + turns, turns);
        }
        for (const double step : {x, x + 0.5}) {
            star.push_back(polar(1.0 + static_cast<double>(random() % 1000), step / half));
            crescent.push_back({2 * step - half, std::pow(2 * step / half - 1, 2)});
        }
    }
    for (const Outline& outline :
         {comb, turned(comb), spiral, square_spiral, star, turned(crescent), flower}) {
        check_covered(outline);
    }
}

TEST_CASE("polygons: one with no true area still gets n - 2 triangles") {
    std::mt19937 random(2);
    for (const unsigned lattice : {1, 2, 1000}) {
        Outline tangle(3000);
        for (Corner& p : tangle) p = {1.0 * (random() % lattice), 1.0 * (random() % lattice)};
        CHECK(triangulated(tangle).triangle_count() == 2998);
    }
}

}  // namespace voxelize::test
