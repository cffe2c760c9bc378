#include <cmath>

#include "reading.hpp"

namespace voxelize::test {
namespace {

std::string with_vertices(const std::string& format, const std::string& elements) {
    return "ply\nformat " + format + " 1.0\n" + elements +
           "element vertex 5\nproperty double x\nproperty short y\nproperty list uchar char tags\n"
           "property float32 z\nend_header\n";
}

const std::string text_vertices = "0.1 0 0 0\n1 0 2 7 7 0\n0 1 0 0\n1 1 0 0\n0 2 0 0\n";

std::string binary_vertices() {
    std::string bytes;
    for (std::int16_t i = 0; i < 5; ++i) {
        bytes += bytes_of({0.1 * i}) + bytes_of({static_cast<std::int16_t>(-i)}) + "\2ab" +
                 bytes_of({2.5F});
    }
    return bytes;
}

}  // namespace

TEST_CASE("ply: elements come in any order, with any types and further properties") {
    const std::string elements =
        "element camera 1\nproperty list ushort double view\nelement nothing 99999999999\n"
        "element face 1\nproperty uchar flag\nproperty list int ushort vertex_index\nproperty int "
        "id\n";
    const Mesh binary = read_bytes(
        "a.ply", with_vertices("binary_little_endian", elements) + bytes_of<std::uint16_t>({1}) +
                     bytes_of({9.0}) + "f" + bytes_of({3}) + bytes_of<std::uint16_t>({4, 1, 2}) +
                     bytes_of({7}) + binary_vertices());
    CHECK(corners_of(binary) == Doubles{0.4, -4, 2.5, 0.1, -1, 2.5, 0.2, -2, 2.5});
    const Mesh text = read_bytes(
        "a.ply", with_vertices("ascii", elements) + "1 9\n5 3 4 1 0 7\n" + text_vertices);
    CHECK(corners_of(text) == Doubles{0, 2, 0, 1, 0, 0, 0.1, 0, 0});
}

TEST_CASE("ply: strips alternate their direction and restart on -1") {
    const std::string strips = "element tristrips 1\nproperty list int int vertex_indices\n";
    const Indices expected{0, 1, 2, 2, 1, 3, 2, 3, 4, 4, 3, 0};
    CHECK(read_bytes("a.ply",
                     with_vertices("ascii", strips) + "9 0 1 2 3 4 -1 4 3 0\n" + text_vertices)
              .indices == expected);
    CHECK(read_bytes("a.ply", with_vertices("binary_little_endian", strips) +
                                  bytes_of({9, 0, 1, 2, 3, 4, -1, 4, 3, 0}) + binary_vertices())
              .indices == expected);
}

TEST_CASE("ply: binary data may start with a line feed, after any line ends") {
    Mesh mesh = lopsided();
    mesh.positions[0] = 1 + 10 * 0x1p-23;
    const std::string ply = binary_ply_of(mesh, false);
    const std::size_t end = ply.find("end_header") + 10;
    REQUIRE(ply[end + 1] == '\n');
    for (const auto& [within, after] : {std::pair("\n", "\n"),
                                        {"\r\n", "\r\n"},
                                        {"\n", "\r\n"},
                                        {"\r\n", "\n"},
                                        {"\r", "\r"},
                                        {"\r", "\n"},
                                        {"\n", " \n"}}) {
        const std::string bytes =
            replaced(ply.substr(0, end), "\n", within) + after + ply.substr(end + 1);
        CHECK(corners_of(read_bytes("a.ply", bytes)) == corners_of(mesh));
    }
}

TEST_CASE("ply: blocks of records land in their places") {
    Mesh mesh = lopsided();
    for (int i = 0; i < 7; ++i) mesh = subdivided(mesh);
    for (const bool big_endian : {false, true}) {
        const Mesh read = read_bytes("a.ply", binary_ply_of(mesh, big_endian));
        CHECK(read.positions == mesh.positions);
        CHECK(read.indices == mesh.indices);
    }
}

TEST_CASE("ply: faults name their line or byte") {
    const std::string faces = "element face 1\nproperty list uchar int vertex_indices\n";
    for (const char* face : {"3 0 1 5\n", "3 0 1 -1\n", "3 0 1\n"}) {
        check_contains(error_of("a.ply", with_vertices("ascii", faces) + face + text_vertices),
                       {"line 11:"});
    }
    const std::string good = binary_ply_of(lopsided(), false);
    const auto check_fault = [&](std::size_t at, const std::string& bytes, std::string_view cause) {
        check_contains(error_of("a.ply", std::string(good).replace(at, 4, bytes)),
                       {"byte " + std::to_string(at), cause});
    };
    check_fault(good.size() - 4, bytes_of({4}), "out of range");
    check_fault(good.size() - 4, bytes_of({-1}), "out of range");
    check_fault(good.size() - 56, bytes_of({INFINITY}), "finite");
    check_contains(error_of("a.ply", replaced(good, "float z", "float w")), {"'z'"});
    check_contains(error_of("a.ply", replaced(good, "float z", "real z")), {"line 6:", "real"});
    check_contains(error_of("a.ply", replaced(good, "face 4", "face 0")),
                   {"points", "no triangles"});
}

}  // namespace voxelize::test
