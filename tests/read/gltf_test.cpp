#include <cmath>

#include "reading.hpp"

namespace voxelize::test {
namespace {

/// The box from the origin to (1, 2, 3), as mesh 0.
GltfBuilder brick() { return gltf_data_of(box({0, 0, 0}, {1, 2, 3})); }

std::string with_mesh(std::string_view rest) {
    return std::string(one_mesh).append(",").append(rest);
}

void check_bounds(const Mesh& mesh, const Bounds& expected) {
    const Bounds bounds = mesh_bounds(mesh);
    for (std::size_t axis = 0; axis < 3; ++axis) {
        CHECK(bounds.min[axis] == doctest::Approx(expected.min[axis]).epsilon(1e-12));
        CHECK(bounds.max[axis] == doctest::Approx(expected.max[axis]).epsilon(1e-12));
    }
}

std::string primitive(std::string_view members) {
    return std::string(R"("meshes":[{"primitives":[{)").append(members) + "}]}]";
}

}  // namespace

TEST_CASE("gltf: nodes scale, then turn, then move, and their parents follow") {
    // A quarter turn about z takes (x, y) to (-y, x).
    const Mesh mesh = read_bytes("a.glb", brick().glb(with_mesh(R"("nodes":[
        {"children":[1],"matrix":[1,0,0,0, 0,1,0,0, 0,0,2,0, 5000000.125,0,0,1]},
        {"mesh":0,"scale":[3,1,1],"rotation":[0,0,0.7071,0.7071],"translation":[0,10,1]}])")));
    check_bounds(mesh, {{4'999'998.125, 10, 2}, {5'000'000.125, 13, 8}});
}

TEST_CASE("gltf: a mirror leaves the faces outward") {
    for (const std::string scale : {"[-1,1,1]", "[-1,-1,1]", "[-1,-1,-1]"}) {
        const std::string nodes =
            R"("nodes":[{"children":[1],"scale":)" + scale + R"(},{"mesh":0}])";
        CHECK(volume_of(read_bytes("a.glb", brick().glb(with_mesh(nodes)))) == 6);
    }
}

TEST_CASE("gltf: the default scene, else the first, else every root") {
    const auto names = [](const std::string& scenes) {
        const std::string nodes =
            R"("nodes":[{"mesh":0,"name":"a"},{"mesh":0,"children":[2]},{"mesh":0,"name":"a"}])";
        return read_bytes("a.glb", brick().glb(with_mesh(nodes + scenes)),
                          {.label_by = LabelBy::object})
            .parts.names;
    };
    const std::string scenes = R"(,"scenes":[{"nodes":[0]},{"nodes":[1]}])";
    CHECK(names(scenes + R"(,"scene":1)") == Names{"node 1", "a"});
    CHECK(names(scenes) == Names{"a"});
    CHECK(names("") == Names{"a", "node 1", "a"});
}

TEST_CASE("gltf: strips, fans, lists without indices, and lines") {
    GltfBuilder data;
    data.floats({0, 0, 0, 1, 0, 0, 0, 1, 0, 1, 1, 0, 0, 2, 0, 1, 2, 0}, 3);
    const auto read = [&](const std::string& mode) {
        return read_bytes("a.glb",
                          data.glb(primitive(R"("attributes":{"POSITION":0},"mode":)" + mode)));
    };
    CHECK(read("4").indices == Indices{0, 1, 2, 3, 4, 5});
    CHECK(read("5").indices == Indices{0, 1, 2, 1, 3, 2, 2, 3, 4, 3, 5, 4});
    CHECK(read("6").indices == Indices{1, 2, 0, 2, 3, 0, 3, 4, 0, 4, 5, 0});
    CHECK(warning_codes(read(R"(4},{"attributes":{"POSITION":0},"mode":1)")) ==
          Names{"points_and_lines"});
}

TEST_CASE("gltf: strided, quantized and sparse accessors") {
    GltfBuilder data;
    data.view(bytes_of<std::int16_t>({9, 32767, 0, 0, 9, 0, -32768, 0, 9, 5, 5, 5}),
              R"(,"byteStride":8)");
    data.view(bytes_of<std::int16_t>({2, 0, 0, 32767}));
    data.accessor(R"({"type":"VEC3","componentType":5122,"normalized":true,"count":3,"bufferView":0,
        "byteOffset":2,"sparse":{"count":1,"indices":{"bufferView":1,"componentType":5123},
        "values":{"bufferView":1,"byteOffset":2}}})");
    CHECK(read_bytes("a.glb", data.glb(primitive(R"("attributes":{"POSITION":0})"))).positions ==
          Doubles{1, 0, 0, 0, -1, 0, 0, 0, 1});
}

TEST_CASE("gltf: a primitive takes only the vertices that it uses") {
    Mesh few = box(0, 1);
    few.indices = {7, 2, 5};
    const Mesh mesh = read_bytes("a.glb", gltf_data_of(few).glb(one_mesh));
    CHECK(mesh.vertex_count() == 3);
    CHECK(corners_of(mesh) == corners_of(few));
}

TEST_CASE("gltf: morph targets at the node's weights, else the mesh's") {
    const auto read = [](const std::string& node) {
        return read_bytes("a.glb",
                          brick().glb(R"("meshes":[{"weights":[0.5],"primitives":[{"indices":1,
            "attributes":{"POSITION":0},"targets":[{"POSITION":0}]}]}],"nodes":[{"mesh":0)" +
                                      node + "}]"));
    };
    check_bounds(read(""), {{0, 0, 0}, {1.5, 3, 4.5}});
    check_bounds(read(R"(,"weights":[2])"), {{0, 0, 0}, {3, 6, 9}});
}

TEST_CASE("gltf: a skinned mesh follows its joints and not its node") {
    GltfBuilder data = brick();
    std::vector<float> joints;
    std::vector<float> weights;
    for (int i = 0; i < 8; ++i) {
        joints.insert(joints.end(), {0, 1, 99, 0});
        weights.insert(weights.end(), {0.75, 0.25, 0, 0});
    }
    data.floats(joints, 4);
    data.floats(weights, 4);
    data.floats({1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0,  1,
                 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, -8, 1},
                16);
    const Mesh mesh = read_bytes(
        "a.glb",
        data.glb(
            primitive(R"("attributes":{"POSITION":0,"JOINTS_0":2,"WEIGHTS_0":3},"indices":1)") +
            R"(,
        "skins":[{"joints":[1,2],"inverseBindMatrices":4}],
        "nodes":[{"mesh":0,"skin":0,"translation":[100,0,0]},
                 {"children":[2],"scale":[-1,1,1]},{"translation":[0,4,0]}])"));
    check_bounds(mesh, {{-1, 1, -2}, {0, 3, 1}});
    CHECK(volume_of(mesh) == 6);
}

TEST_CASE("gltf: instances lie within their node") {
    GltfBuilder data = brick();
    data.floats({0, 0, 0, 10, 0, 0}, 3);
    data.floats({1, 1, 1, 1, -1, 2}, 3);
    const Mesh mesh = read_bytes("a.glb", data.glb(with_mesh(R"("nodes":[{"mesh":0,"scale":[2,1,1],
        "extensions":{"EXT_mesh_gpu_instancing":{"attributes":{"TRANSLATION":2,"SCALE":3}}}}])")));
    check_bounds(mesh, {{0, -2, 0}, {22, 2, 6}});
    CHECK(volume_of(mesh) == 12 + 24);
}

TEST_CASE("gltf: Draco") {
    const auto [json, binary] = draco_gltf_of(lopsided());
    const Mesh mesh = read_bytes("a.glb", glb_of(json, binary));
    CHECK(mesh.triangle_count() == 4);
    CHECK(mesh_bounds(mesh) == mesh_bounds(lopsided()));
    CHECK(volume_of(mesh) == doctest::Approx(volume_of(lopsided())));
    check_contains(error_of("a.glb", glb_of(json, std::string(binary.size(), 'x'))), {"Draco"});
}

TEST_CASE("gltf: a buffer is a regular local file") {
    ScratchFolder folder;
    const GltfBuilder data = brick();
    folder.write("my data.bin", data.binary());
    folder.write("short.bin", data.binary().substr(0, 100));
    const auto file = [&](std::string_view uri) {
        return folder.write("a.gltf", data.json(one_mesh, uri));
    };
    for (const char* uri : {"my%20data.bin", "my data.bin", "./MY DATA.BIN"}) {
        CHECK(volume_of(read_mesh(file(uri))) == 6);
    }
    check_contains(error_of(file("none.bin")), {"buffers[0].uri", "none.bin", "missing"});
    check_contains(error_of(file("short.bin")), {"cut short"});
    check_contains(error_of(file(".")), {"not a regular file"});
    check_contains(error_of(file("https://models.invalid/my data.bin")), {"URL", "never followed"});
}

TEST_CASE("gltf: faults and unknown extensions are named") {
    const std::string good =
        brick().gltf(with_mesh(R"("extensionsRequired":["KHR_materials_unlit"])"));
    CHECK(error_of("a.gltf", good) == "no error");
    const auto error = [&](std::string_view from, std::string_view to) {
        return error_of("a.gltf", replaced(good, from, to));
    };
    check_contains(error("KHR_materials_unlit", "VENDOR_bend"), {"VENDOR_bend"});
    check_contains(error(R"("2.0")", R"("1.0")"), {"version '1.0'"});
    check_contains(error(R"("count":8)", R"("count":9)"), {"accessors[0]", "can hold"});
    check_contains(error(R"("count":8)", R"("count":7)"), {"primitives[0]", "out of range"});
    check_contains(error(R"("count":8)", R"("count":"8")"), {"accessors[0].count"});
    check_contains(error(R"("indices":1)", R"("indices":2)"), {"meshes[0].primitives[0].indices"});
    check_contains(error(R"("accessors")", "accessors"), {"line 5:", "JSON"});
    check_contains(error_of("a.gltf", R"({"name":"x"})"), {"not glTF"});
    check_contains(error_of("a.glb", gltf_data_of(triangle({NAN, 0, 0}, {}, {})).glb(one_mesh)),
                   {"finite"});
}

}  // namespace voxelize::test
