#include "seeds.hpp"

#include "files.hpp"
#include "platform/helper_protocol.hpp"
#include "read/imported_scene.hpp"

namespace voxelize::test {
namespace {

constexpr std::string_view obj = R"(mtllib a.mtl b\ c.mtl
o first # comment
v 0 0 0 1 0 0
v 2 0 0 1
v 2,5 1 0
v 1 1 +0
v 1 2 1E-3
v 0 2 \
 0
vt 0 1
vn 0 0 1
usemtl red
g a b
f 1/1/1 2/1/1 3//1 4/-1 5 -1
l 1 2
surf 0 1
)";

constexpr std::string_view mtl = R"(newmtl Material #2
Kd 1 0,5 0
map_Kd -s 2 2 -o 0.5 -clamp on -bm 1 my texture.png
newmtl b
KD 0.5
)";

constexpr std::string_view off = R"(# comment
STCNOFF4 2 0
0 0 0 0 0 1 255 0 0 255 0 0
1 0 0 0 0 1 0 255 0 255 1 0
.2 .2 0 0 0 1 0 0 255 255 1 1
0 1 0 0 0 1 9 9 9 255 0 1
4 1 2 3 0 .5 .5 1
2 0 1
)";

constexpr std::string_view ply = R"(ply
format ascii 1.0
comment TextureFile a.png
element face 1
property list uchar uint vertex_index
property list uchar float texcoord
property int texnumber
property float red
property float green
property float blue
element tristrips 1
property list int int vertex_indices
element vertex 4
property double x
property short y
property float z
property uchar r
property uchar g
property uchar b
property float s
property float t
element edge 1
property int vertex1
end_header
4 0 1 2 3 8 0 0 1 0 1 1 0 1 0 1 .5 0
8 0 1 2 3 -1 0 1 2
0 0 0 1 2 3 0 0
4 0 0 1 2 3 1 0
1 1 0 1 2 3 1 1
0 4 0 1 2 3 0 1
0
)";

constexpr std::string_view gltf = R"("scene":0,"scenes":[{"nodes":[0,3]}],
"extensionsRequired":["KHR_texture_transform"],
"nodes":[{"children":[1,2],"matrix":[-1,0,0,0,0,1,0,0,0,0,1,0,1,2,3,1]},
 {"name":"a","mesh":0,"skin":0,"weights":[1],"rotation":[0,0,1,0]},{"scale":[1,2,3]},
 {"mesh":0,"translation":[1,0,0],"extensions":{"EXT_mesh_gpu_instancing":
  {"attributes":{"TRANSLATION":0,"ROTATION":3,"SCALE":5}}}}],
"skins":[{"joints":[2],"inverseBindMatrices":4}],
"meshes":[{"weights":[0.5],"primitives":[{"mode":5,"indices":1,"material":0,"targets":[{"POSITION":5}],
 "attributes":{"POSITION":0,"JOINTS_0":2,"WEIGHTS_0":3,"COLOR_0":3,"TEXCOORD_1":0}},
 {"mode":6,"attributes":{"POSITION":5}},{"mode":1,"attributes":{"POSITION":0}}]}],
"materials":[{"pbrMetallicRoughness":{"baseColorFactor":[1,0.5,0,1],"baseColorTexture":{"index":0,
 "extensions":{"KHR_texture_transform":{"texCoord":1,"rotation":1,"scale":[2,2],"offset":[0,1]}}}}}],
"textures":[{"source":0,"sampler":0}],"samplers":[{"wrapS":33071}],
"images":[{"bufferView":5},{"uri":"a%20b.png"}])";

constexpr std::string_view resources = R"(
<basematerials id="1"><base name="a" displaycolor="#FF0000"/><base displaycolor="#00FF0080"/></basematerials>
<m:colorgroup id="2"><m:color color="#0000FF40"/></m:colorgroup>
<m:texture2d id="3" path="/t.png" tilestyleu="mirror"/>
<m:texture2dgroup id="4" texid="3"><m:tex2coord u="0.5" v="1"/></m:texture2dgroup>
<m:compositematerials id="5" matid="1" matindices="0 1"><m:composite values="1 3"/></m:compositematerials>
<m:multiproperties id="6" pids="5 4 2" blendmethods="mix multiply"><m:multi pindices="0 0"/></m:multiproperties>
<object id="7" name="leaf" pid="1" pindex="1"><mesh><vertices>
<vertex x="0" y="0" z="0"/><vertex x="1" y="0" z="0"/><vertex x="0" y="1" z="0"/></vertices><triangles>
<triangle v1="0" v2="1" v3="2"/><triangle v1="0" v2="2" v3="1" pid="6" p1="0" p2="0" p3="0"/>
</triangles></mesh></object>
<object id="8"><components><component objectid="7" transform="-1 0 0 0 1 0 0 0 1 1 2 3"/>
<component p:path="/3D/root.model" objectid="7"/></components></object>)";

constexpr std::string_view slicer_notes = R"(<config><object id="1">
<volume firstid="1" lastid="1"><metadata key="modifier" value="1"/></volume>
<volume firstid="2" lastid="3"><metadata key="volume_type" value="NegativeVolume"/></volume></object>
<object id="3"><part id="2" subtype="normal_part"/><part id="2" subtype="negative_part"/>
<part id="1" subtype="normal_part"/></object></config>)";

std::string slicer_project(const Mesh& mesh) {
    const std::string objects =
        R"(<object id="1">)" + mesh_xml_of(mesh) + R"(</object><object id="2">)" +
        mesh_xml_of(mesh) +
        R"(</object><object id="3"><components><component objectid="2"/><component objectid="1"/>
<component objectid="2" transform="1 0 0 0 1 0 0 0 1 .2 .2 0"/></components></object>)";
    return std::string(slicer_notes) + '\0' + model_xml_of(objects, R"(<item objectid="3"/>)");
}

std::string imported_scene(const Mesh& mesh) {
    struct {
        std::string bytes;
        void move(const void* from, std::size_t count) {
            bytes.append(static_cast<const char*>(from), count);
        }
        static void expect(std::uint64_t /*count*/, std::size_t /*item_bytes*/) {}
    } wire;
    reading::ImportedScene scene;
    scene.meshes = {{mesh.positions,
                     std::vector<float>(8, 0.5),
                     std::vector<float>(12, 1),
                     {3, 4, 2, 3},
                     mesh.indices}};
    scene.materials = {{"paint", {1, 0, 0}, "a.png", 0}};
    scene.objects = {{"a", {}, {0}}, {"b", scaling(-1), {0, 0}}};
    scene.images = {quartered_png()};
    Transfer transfer(wire);
    transfer(scene);
    return wire.bytes;
}

std::string rich_gltf(const Mesh& mesh, bool with_data_uri) {
    GltfBuilder data = gltf_data_of(mesh);
    data.floats(std::vector<float>(16, 0), 4);
    data.floats(std::vector<float>(16, 0.25), 4);
    data.floats({1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1}, 16);
    data.view(quartered_png(), R"(,"byteStride":4)");
    data.accessor(
        R"({"type":"VEC3","componentType":5122,"normalized":true,"count":4,"sparse":{"count":1,
 "indices":{"bufferView":1,"componentType":5121},"values":{"bufferView":0,"byteOffset":12}}})");
    return with_data_uri ? data.gltf(gltf) : data.json(gltf) + '\0' + data.binary();
}

}  // namespace

std::vector<std::string> seeds_for(std::string_view target) {
    const Mesh mesh{{0, 0, 0, 1.5, 0, 0, 0, 2, 0, 0, 0, -3}, {0, 1, 2, 0, 3, 1, 1, 3, 2, 2, 3, 0}};
    const std::string model =
        model_xml_of(resources, R"(<item objectid="8"/>)", R"(unit="inch" requiredextensions="p")");
    if (target == "mtl") return {std::string(mtl)};
    if (target == "polygon")
        return {"ABCDEFGH", bytes_of<char>({0, 8, 0x78, 0x70, 0, 0x22, 0x52, 0x25, 0x22})};
    if (target == "3mf-model") return {model};
    if (target == "3mf-slicer") return {slicer_project(mesh)};
    if (target == "assimp-scene") return {imported_scene(mesh)};
    if (auto seeds = grid_seeds_for(target); !seeds.empty()) return seeds;
    if (target == "gltf-scene") {
        const auto [draco_json, draco_binary] = draco_gltf_of(mesh);
        const auto [meshopt_json, meshopt_binary] = meshopt_gltf_of(mesh);
        return {rich_gltf(mesh, false), draco_json + '\0' + draco_binary,
                meshopt_json + '\0' + meshopt_binary};
    }

    std::vector<std::string> seeds;
    for (const SampleFile& file : in_every_format(mesh)) {
        const bool is_gltf = target == "gltf" && file.name.ends_with(".glb");
        if (is_gltf || file.name.ends_with(target)) seeds.push_back(file.bytes);
    }
    if (target == "obj") seeds.emplace_back(obj);
    if (target == "off") seeds.emplace_back(off);
    if (target == "gltf") seeds.push_back(rich_gltf(mesh, true));
    if (target == "3mf") seeds.push_back(zip_of({{"3D/3dmodel.model", model, true}}));
    if (target == "ply") {
        seeds.emplace_back(ply);
        seeds.push_back(replaced(std::string(ply), "ascii", "binary_big_endian") +
                        std::string(999, '\0'));
    }
    return seeds;
}

}  // namespace voxelize::test
