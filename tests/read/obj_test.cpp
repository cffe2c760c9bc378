#include "reading.hpp"

namespace voxelize::test {
namespace {

std::string after_vertices(std::string_view rest) {
    return std::string(three_vertices).append(rest);
}

/// Far larger than a chunk. Triangle i lies at z = i, in object i / 7000.
std::string long_file(int triangles) {
    std::string text;
    for (int i = 0; i < triangles; ++i) {
        const std::string z = std::to_string(i);
        if (i % 7000 == 0) text.append("o part ").append(z) += '\n';
        for (const char* xy : {"v 0 0 \\\r\n", "v 1 \\\n0 ", "v 0 1 "})
            text.append(xy).append(z) += '\n';
        text += "f -3 \\\n -2 \\\n -1\n";
    }
    return text;
}

}  // namespace

TEST_CASE("obj: each way of writing a corner names the same vertex") {
    for (const char* face :
         {"f 1 2 3", "f 1/1 2/2 3/3", "f 1//1 2//1 3//1", "f 1/1/1 2/1/1 3/1/1", "f 1// 2// 3//",
          "f -3 -2 -1", "f +1 00000000002 3", "f 1 \\\n 2\\\r\n3"}) {
        CHECK(read_bytes("a.obj", after_vertices(face)).indices == Indices{0, 1, 2});
    }
}

TEST_CASE("obj: negative indices count back from the vertices so far, and others may look ahead") {
    const Mesh mesh =
        read_bytes("a.obj", "f 4 1 2\n" + after_vertices("f -1 -2 -3\nv 0 0 1\nf -1 -2 -3"));
    CHECK(mesh.indices == Indices{3, 0, 1, 2, 1, 0, 3, 2, 1});
}

TEST_CASE("obj: an index out of range is an error with its line") {
    for (const std::string index :
         {"9", "4", "-9", "-4", "0", "4294967299", "-4294967295", "2147483648",
          "99999999999999999999999", "3.5", "x", "3/1/1/1", "/1"}) {
        check_contains(
            error_of("a.obj", after_vertices("f 1 2 3\n\n# note\nf 1 2 " + index + "\n")),
            {"InputError", "a.obj", "line 7:", index});
    }
}

TEST_CASE("obj: a weight or a colour does not move a vertex") {
    CHECK(read_bytes("a.obj", "v 2 4 6 2\nv 1 0 0 .5 .5 .5\nv 0 1 0 1 1 1 1\nf 1 2 3").positions ==
          Doubles{2, 4, 6, 1, 0, 0, 0, 1, 0});
}

TEST_CASE("obj: what is not a face is ignored with a warning") {
    const auto codes = [](std::string_view line) {
        const Mesh mesh = read_bytes("a.obj", after_vertices(line) + "\nf 1 2 3\n");
        CHECK(mesh.indices == Indices{0, 1, 2});
        return warning_codes(mesh);
    };
    for (const char* line : {"l 1 \\\n2", "p 1", "f 1 2"})
        CHECK(codes(line) == Names{"points_and_lines"});
    CHECK(codes("surf 0 1 0 1 1 2 3") == Names{"free_form"});
    CHECK(codes("vendor_data 1 2") == Names{"unknown_statement"});
    CHECK(codes("mtllib missing.mtl\nusemtl x\ns off\nvn nan nan nan\nvt 0 0").empty());
    check_contains(error_of("a.obj", after_vertices("l 1 2\n")), {"no triangles"});
}

TEST_CASE("obj: a damaged statement is never passed over") {
    using namespace std::string_literals;
    for (const std::string& line :
         {"v1 2 3"s, "v,1,2,3"s, "\"v 1 2 3\""s, "1 2 3"s, "v 1 2 .5 .5 .5"s, "\0\0\0\0v 1 2 3"s}) {
        check_contains(error_of("a.obj", after_vertices(line + "\nf 1 2 3\n")), {"line 4:"});
    }
    for (const char* end : {"f 1 2", "f 1/1 2/2 3", "f 1//1 2//2 3//", "v 1 2"}) {
        check_contains(error_of("a.obj", after_vertices("f 1 2 3\n") + end),
                       {"line 5:", "cut short"});
    }
}

TEST_CASE("obj: chunks and threads change nothing") {
    constexpr int triangles = 30'000;
    const std::string text = long_file(triangles);
    Doubles corners;
    Indices parts;
    for (int i = 0; i < triangles; ++i) {
        const double z = i;
        corners.insert(corners.end(), {0, 0, z, 1, 0, z, 0, 1, z});
        parts.push_back(i / 7000);
    }
    for (const int threads : {0, 1, 2}) {
        const Mesh mesh =
            read_bytes("a.obj", text, {.label_by = LabelBy::object, .threads = threads});
        CHECK(corners_of(mesh) == corners);
        CHECK(mesh.parts.triangle_parts == parts);
        // Each triangle takes eight lines, and two objects have begun before the first fault.
        const std::string faulty =
            replaced(replaced(text, "1 9000\n", "1 nan\n"), "1 29000\n", "1\n");
        check_contains(error_of("a.obj", faulty, {.threads = threads}), {"line 72007:", "nan"});
    }
}

TEST_CASE("obj: parts are numbered by first use, and empty ones are dropped") {
    const std::string text = after_vertices(
        "f 1 2 3\no empty\no left wing # note\ng a\nusemtl Material #2\nf 1 2 3 1\n"
        "o b\nf 1 2 3\nO left wing\nusemtl z\nf 1 2 3\n");
    const auto parts = [](const std::string& obj, LabelBy by) {
        return read_bytes("plane.obj", obj, {.label_by = by}).parts;
    };
    CHECK(parts(text, LabelBy::object).names == Names{"default", "left wing", "b"});
    CHECK(parts(text, LabelBy::object).triangle_parts == Indices{0, 1, 1, 2, 1});
    CHECK(parts(text, LabelBy::material).names == Names{"default", "Material #2", "z"});
    CHECK(parts(text, LabelBy::material).triangle_parts == Indices{0, 1, 1, 1, 2});
    CHECK(parts(text, LabelBy::file).names == Names{"plane.obj"});
    CHECK(parts(after_vertices("g x y\nf 1 2 3\ng\nf 1 2 3"), LabelBy::object).names ==
          Names{"x y", "default"});
}

}  // namespace voxelize::test
