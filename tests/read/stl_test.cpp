#include <cmath>

#include "reading.hpp"

namespace voxelize::test {
namespace {

const std::string facet =
    "facet normal nan -1.#IND 0\nouter loop\nvertex 0 0 0\nvertex 1 0 0\nvertex 0 1 "
    "0\nendloop\nendfacet\n";

std::string declaring(std::string stl, std::uint32_t count) {
    return stl.replace(80, 4, bytes_of({count}));
}

}  // namespace

TEST_CASE("stl: a binary file is read whatever its header says and whatever follows it") {
    using namespace std::string_literals;
    for (const std::string& header :
         {"solid x\nfacet normal 0 0 1\n"s, "ply\nformat"s, "OFF\n"s, "; FBX 7"s, "{"s,
          "\xFF\xFEs\0o\0l\0i\0d\0"s, "glTF export"s, std::string(80, '\0')}) {
        const std::string stl = binary_stl_of(lopsided(), header);
        for (const std::string& bytes :
             {stl, stl + "\n", stl + "endsolid x\n", declaring(stl, 0)}) {
            INFO(header, " in ", bytes.size(), " bytes");
            const Mesh mesh = read_bytes("a.stl", bytes);
            CHECK(corners_of(mesh) == corners_of(lopsided()));
            CHECK(mesh.warnings.empty());
        }
    }
}

TEST_CASE("stl: a binary file's count is held against its size") {
    const std::string stl = binary_stl_of(lopsided());
    check_contains(error_of("a.stl", declaring(stl, 5)), {"byte 284", "cut short", "declares 5"});
    check_contains(error_of("a.stl", declaring(stl, 0).substr(0, 200)), {"cut short"});
    check_contains(error_of("a.stl", declaring(stl, 0).substr(0, 84)), {"no triangles"});
    const Mesh fewer = read_bytes("a.stl", declaring(stl, 3));
    CHECK(fewer.triangle_count() == 3);
    CHECK(warning_codes(fewer) == Names{"trailing_data"});
}

TEST_CASE("stl: a coordinate that is not finite names its byte, and a normal does not matter") {
    const auto with_nan_at = [](std::size_t byte) {
        return binary_stl_of(lopsided()).replace(byte, 4, bytes_of({NAN}));
    };
    check_contains(error_of("a.stl", with_nan_at(146)), {"byte 146", "finite"});
    CHECK(corners_of(read_bytes("a.stl", with_nan_at(134))) == corners_of(lopsided()));
}

TEST_CASE("stl: each solid with facets is an object") {
    const std::string text = "solid left arm\n" + facet +
                             "endsolid left arm\nsolid empty\nendsolid\n" + "solid facet\n" +
                             facet + facet + "end solid\n";
    const Parts parts = read_bytes("a.stl", text, {.label_by = LabelBy::object}).parts;
    CHECK(parts.names == Names{"left arm", "facet"});
    CHECK(parts.triangle_parts == Indices{0, 1, 1});
}

TEST_CASE("stl: line breaks may be left out, but no vertex") {
    const std::string solid =
        "solid a\n" + replaced(facet + facet, "-1.#IND", "0") + "endsolid a\n";
    CHECK(read_bytes("a.stl", replaced(solid + solid, "\n", " ")).triangle_count() == 4);
    check_contains(error_of("a.stl", replaced(solid, "vertex 1 0 0\n", "")),
                   {"line 6:", "2 of its 3"});
    check_contains(error_of("a.stl", replaced(solid, "vertex 1", "vertx 1")), {"line 5:", "vertx"});
    check_contains(error_of("a.stl", "solid a\n" + facet), {"line 8:", "cut short"});
}

}  // namespace voxelize::test
