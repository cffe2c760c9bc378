// Each format's colours, in the conventions of `Appearance`.
#include <algorithm>
#include <cmath>

#include "quads.hpp"
#include "reading.hpp"

namespace voxelize::test {
namespace {

using Floats = std::vector<float>;

const ReadOptions with_color{.channels = {.color = true}};

/// sRGB 128 and 0.5, by the standard's formula.
constexpr float light_of_128 = 0.2158605F;
constexpr float light_of_half = 0.2140411F;

void check_near(std::span<const float> values, const Floats& expected) {
    REQUIRE(values.size() == expected.size());
    for (std::size_t i = 0; i < values.size(); ++i)
        CHECK(values[i] == doctest::Approx(expected[i]));
}

Floats thrice(const Floats& rgb) {
    return {rgb[0], rgb[1], rgb[2], rgb[0], rgb[1], rgb[2], rgb[0], rgb[1], rgb[2]};
}

const Material& material_of(const Mesh& mesh, std::size_t triangle) {
    return mesh.appearance.materials.at(mesh.appearance.triangle_materials.at(triangle));
}

/// The one triangle of an OBJ whose material "m" is as given.
Mesh with_mtl(const std::string& statements, const std::string& face = "f 1/1 2/1 3/1") {
    ScratchFolder folder;
    std::filesystem::create_directory(folder.path() / "Maps");
    folder.write("Maps/My Map.png", quartered_png());
    folder.write("damaged.png", quartered_png().substr(0, 50));
    folder.write("b c.mtl", "\xEF\xBB\xBFNEWMTL m\r\n" + statements);
    folder.write("a.mtl", "newmtl other\n");
    return read_mesh(folder.write("x.obj", "mtllib a.mtl B C.mtl\nvt 0.25 0.125\nusemtl m\n" +
                                               std::string(three_vertices) + face),
                     with_color);
}

Mesh with_properties(const std::string& groups, const std::string& triangle) {
    const std::string object = R"(<object id="9" pid="1" pindex="0">)" +
                               replaced(mesh_xml_of(test::triangle({}, {1, 0, 0}, {0, 1, 0})),
                                        "<triangle ", "<triangle " + triangle) +
                               "</object>";
    const std::string bases = R"(<basematerials id="1"><base name="PLA" displaycolor="#800000"/>
        <base name="ABS" displaycolor="#0000FF"/></basematerials>)";
    return read_bytes(
        "a.3mf",
        zip_of(package_of(model_xml_of(bases + groups + object, R"(<item objectid="9"/>)"),
                          {{"t.png", quartered_png(1, 0)}})),
        {.channels = {.color = true}, .label_by = LabelBy::material});
}

}  // namespace

TEST_CASE("colour: each format's UVs put the texture the right way up") {
    ScratchFolder folder;
    for (const std::filesystem::path& file : write_quartered_quads(folder)) {
        INFO(file.filename().string());
        const Mesh mesh = read_mesh(file, with_color);
        CHECK(mesh.warnings.empty());
        const Doubles xyz = corners_of(mesh);
        Floats uvs;
        for (std::size_t i = 0; i < xyz.size(); i += 3) {
            uvs.insert(uvs.end(),
                       {static_cast<float>(xyz[i] / 8), static_cast<float>(1 - xyz[i + 1] / 8)});
        }
        check_near(mesh.appearance.corner_uvs, uvs);
        const Texture& texture = mesh.appearance.textures.at(material_of(mesh, 1).texture);
        CHECK(bytes_of(texture.rgb).starts_with(bytes_of<std::uint8_t>({255, 0, 0})));
        CHECK(bytes_of(texture.rgb).ends_with(bytes_of<std::uint8_t>({255, 255, 0})));
        check_near(material_of(mesh, 1).color, {1, 1, 1});

        const Appearance unasked = read_mesh(file, {.cut_outs = false}).appearance;
        CHECK(unasked.textures.size() + unasked.materials.size() + unasked.corner_uvs.size() == 0);
    }
}

TEST_CASE("colour: MTL colours, options and paths") {
    check_near(material_of(with_mtl("kd 0,5 1 0"), 0).color, {light_of_half, 1, 0});
    check_near(material_of(with_mtl("Kd 0.5"), 0).color, Floats(3, light_of_half));
    for (const char* path :
         {"Maps/My Map.png", ".\\maps\\my map.PNG", "C:\\Users\\me\\Maps\\My Map.png"}) {
        const Mesh mesh =
            with_mtl(std::string("Kd 0 0 0\nmap_Kd -s 2 4 -clamp on -o 0.25 -bm 1 ") + path);
        CHECK(material_of(mesh, 0).texture == 0);
        CHECK(material_of(mesh, 0).wrap_v == Wrap::clamp);
        check_near(material_of(mesh, 0).color, {1, 1, 1});
        check_near(std::span(mesh.appearance.corner_uvs).first(2), {0.75, 0.5});
    }
    CHECK(material_of(with_mtl("map_Kd Maps/My Map.png", "f 1 2 3"), 0).texture == -1);
    CHECK(warning_codes(with_mtl("map_Kd Maps/My Map.png", "f 1/2 2/2 3/2")) ==
          Names{"missing_uv"});
}

TEST_CASE("colour: what is missing is a warning") {
    for (const char* path :
         {"none.png", "damaged.png", "Maps", "https://models.invalid/Maps/My Map.png"}) {
        const Mesh mesh = with_mtl(std::string("Kd 1 0 0\nmap_Kd ") + path);
        CHECK(warning_codes(mesh) == Names{"missing_texture"});
        CHECK(material_of(mesh, 0).texture == -1);
        check_near(material_of(mesh, 0).color, {1, 0, 0});
    }
    const Mesh mesh = with_mtl("", "usemtl unknown\nf 1 2 3");
    CHECK(warning_codes(mesh) == Names{"missing_material"});
    check_near(material_of(mesh, 0).color, {1, 1, 1});
}

TEST_CASE("colour: OBJ, OFF and PLY hold sRGB, as bytes or fractions") {
    const auto colors = [](const std::string& name, const std::string& text) {
        return read_bytes(name, text, with_color).appearance.corner_colors;
    };
    const auto vertices = [](const std::string& rgb) {
        return replaced("0 0 0@1 0 0@0 1 0@", "@", rgb + "\n");
    };
    const auto ply = [](const std::string& of_vertex, const std::string& of_face) {
        return "ply\nformat ascii 1.0\nelement vertex 3\nproperty int x\nproperty int y\nproperty "
               "int z\n" +
               of_vertex + "element face 1\nproperty list uchar int vertex_indices\n" + of_face +
               "end_header\n";
    };
    for (const bool bytes : {false, true}) {
        const std::string rgb = bytes ? " 128 255 0" : " 0.5 1 0";
        const Floats light = thrice({bytes ? light_of_128 : light_of_half, 1, 0});
        const std::string properties = replaced(
            "property @ red\nproperty @ green\nproperty @ blue\n", "@", bytes ? "uchar" : "float");
        check_near(
            colors("a.obj", replaced(std::string(three_vertices), "\n", rgb + "\n") + "f 1 2 3"),
            light);
        check_near(colors("a.off", "CNOFF 3 1 0\n" + vertices(" 0 0 1" + rgb + " 1") + "3 0 1 2"),
                   light);
        check_near(colors("a.off", "OFF 3 1 0\n" + vertices("") + "3 0 1 2" + rgb), light);
        check_near(colors("a.ply", ply(properties, "") + vertices(rgb) + "3 0 1 2"), light);
        check_near(colors("a.ply", ply("", properties) + vertices("") + "3 0 1 2" + rgb), light);
    }
}

TEST_CASE("colour: it stays with its corner through triangulation and mirrors") {
    // Red is 1 exactly where x is not 0.
    GltfBuilder data = gltf_data_of(box(0, 1));
    for (const Mesh& mesh :
         {read_bytes("a.obj",
                     "v 4 0 0 1 0 0\nv 1 1 0 1 0 0\nv 0 4 0 0 0 0\nv 0 0 0 0 0 0\nf 1 2 3 4",
                     with_color),
          read_bytes("a.glb",
                     data.glb(R"("meshes":[{"primitives":[{"attributes":{"POSITION":0,"COLOR_0":0},
              "indices":1}]}],"nodes":[{"mesh":0,"scale":[1,-1,1]}])"),
                     with_color)}) {
        const Doubles xyz = corners_of(mesh);
        for (std::size_t i = 0; i < xyz.size(); i += 3) {
            CHECK(mesh.appearance.corner_colors.at(i) == doctest::Approx(std::min(xyz[i], 1.0)));
        }
    }
}

TEST_CASE("colour: glTF is linear, and has samplers and texture transforms") {
    GltfBuilder data = gltf_data_of(triangle({}, {1, 0, 0}, {0, 1, 0}));
    data.floats(Floats(12, 0.5), 4);
    const Mesh mesh = read_bytes("a.glb",
                                 data.glb(R"("meshes":[{"primitives":[{"attributes":{"POSITION":0}},
        {"attributes":{"POSITION":0,"COLOR_0":2,"TEXCOORD_1":0},"material":1}]}],
        "materials":[{},{"name":"paint","pbrMetallicRoughness":{"baseColorFactor":[0.5,0.25,1,1],
          "baseColorTexture":{"index":0,"extensions":{"KHR_texture_transform":
            {"texCoord":1,"scale":[2,3],"rotation":1.5707963267948966,"offset":[10,20]}}}}}],
        "textures":[{"source":0,"sampler":0}],"samplers":[{"wrapS":33648,"wrapT":33071}],
        "images":[{"uri":"data:image/png;base64,)" +
                                          base64_of(quartered_png()) + "\"}]"),
                                 {.channels = {.color = true}, .label_by = LabelBy::material});
    CHECK(mesh.parts.names == Names{"default", "paint"});
    CHECK(mesh.appearance.triangle_materials.at(0) == -1);
    check_near(material_of(mesh, 1).color, {0.5, 0.25, 1});
    CHECK(material_of(mesh, 1).wrap_u == Wrap::mirror);
    CHECK(material_of(mesh, 1).wrap_v == Wrap::clamp);
    check_near(std::span(mesh.appearance.corner_colors).first(9), Floats(9, 1));
    check_near(std::span(mesh.appearance.corner_colors).subspan(9), Floats(9, 0.5));
    check_near(std::span(mesh.appearance.corner_uvs).subspan(6), {10, 20, 10, 18, 13, 20});
}

TEST_CASE("colour: 3MF's kinds of property") {
    const Mesh base = with_properties("", "");
    check_near(base.appearance.corner_colors, thrice({light_of_128, 0, 0}));
    CHECK(base.parts.names == Names{"PLA"});
    CHECK(with_properties("", R"(p1="1" )").parts.names == Names{"ABS"});
    CHECK(warning_codes(with_properties("", R"(p1="2" )")) == Names{"missing_material"});

    check_near(
        with_properties(
            R"(<m:colorgroup id="2"><m:color color="#FF0000"/><m:color color="#00ff0080"/></m:colorgroup>)",
            R"(pid="2" p1="1" p2="0" p3="1" )")
            .appearance.corner_colors,
        {0, 1, 0, 1, 0, 0, 0, 1, 0});
    check_near(with_properties(R"(<m:compositematerials id="2" matid="1" matindices="0 1">
                                  <m:composite values="1 3"/></m:compositematerials>)",
                               R"(pid="2" p1="0" )")
                   .appearance.corner_colors,
               thrice({light_of_128 / 4, 0, 0.75}));

    // The texture is quite transparent, so the base material shows through it.
    const Mesh layers = with_properties(R"(<m:texture2d id="2" path="/t.png" tilestyleu="mirror"/>
        <m:texture2dgroup id="3" texid="2"><m:tex2coord u="0" v="0"/></m:texture2dgroup>
        <m:multiproperties id="4" pids="1 3"><m:multi pindices="0 0"/></m:multiproperties>)",
                                        R"(pid="4" p1="0" )");
    CHECK(bytes_of(layers.appearance.textures.at(0).rgb)
              .ends_with(bytes_of<std::uint8_t>({128, 0, 0})));
    CHECK(material_of(layers, 0).wrap_u == Wrap::mirror);
    CHECK(layers.parts.names == Names{"PLA"});
}

}  // namespace voxelize::test
