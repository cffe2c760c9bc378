// Public files, against the counts and bounds that other readers found in them.
#include <algorithm>
#include <cmath>
#include <fstream>
#include <sstream>

#include "mesh/checks.hpp"
#include "reading.hpp"

namespace voxelize::test {

TEST_CASE("corpus: triangle counts and bounds" *
          doctest::skip(!exists(shared_path("corpus/expected.tsv")))) {
    std::ifstream table(shared_path("corpus/expected.tsv"));
    std::string line;
    std::getline(table, line);
    int files = 0;
    for (; std::getline(table, line); ++files) {
        const std::string name = line.substr(0, line.find('\t'));
        const std::filesystem::path file = shared_path("corpus") / name;
        INFO(name);
        if (name.starts_with("off") && file_bytes(file).starts_with("OFF BINARY")) {
            check_contains(error_of(file), {"binary OFF"});
            continue;
        }
        std::istringstream row(line.substr(name.size()));
        std::size_t triangles = 0;
        std::array<double, 6> expected{};
        row >> triangles;
        double largest = 0;
        for (double& bound : expected) {
            row >> bound;
            largest = std::max(largest, std::abs(bound));
        }

        const Mesh mesh =
            read_mesh(file, {.channels = {.color = true}, .label_by = LabelBy::material});
        CHECK(mesh.triangle_count() == triangles);
        CHECK_NOTHROW(check_appearance(mesh.appearance, triangles));
        CHECK_NOTHROW(check_parts(mesh.parts, triangles));
        const Bounds bounds = mesh_bounds(mesh);
        for (std::size_t axis = 0; axis < 3; ++axis) {
            CHECK(std::abs(bounds.min[axis] - expected[axis]) <= 1e-5 * largest);
            CHECK(std::abs(bounds.max[axis] - expected[3 + axis]) <= 1e-5 * largest);
        }
    }
    CHECK(files > 100);
}

TEST_CASE("corpus: JPEG textures by paths with spaces and backslashes" *
          doctest::skip(!exists(shared_path("corpus")))) {
    for (const char* name :
         {"obj/trimesh/fuze.obj", "ply/trimesh/fuze.ply", "obj/assimp/spider.obj"}) {
        const Mesh mesh = read_mesh(shared_path("corpus") / name, {.channels = {.color = true}});
        CHECK_FALSE(mesh.appearance.textures.empty());
        CHECK(mesh.warnings.empty());
    }
}

TEST_CASE("corpus: the bunny" * doctest::skip(!exists(bunny_file()))) {
    CHECK(read_mesh(bunny_file()).triangle_count() == 69'666);
}

}  // namespace voxelize::test
