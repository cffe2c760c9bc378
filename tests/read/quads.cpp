#include "quads.hpp"

#include "files.hpp"

namespace voxelize::test {

std::vector<std::filesystem::path> write_quartered_quads(ScratchFolder& folder) {
    const std::string png = quartered_png(32);
    folder.write("four colours.png", png);
    folder.write("quad.mtl", "newmtl four\nmap_Kd four colours.png\n");
    const std::string obj =
        "mtllib quad.mtl\nusemtl four\nv 0 0 .5\nv 8 0 .5\nv 8 8 .5\nv 0 8 .5\n"
        "vt 0 0\nvt 1 0\nvt 1 1\nvt 0 1\nf 1/1 2/2 3/3 4/4\n";

    const std::string ply =
        "ply\nformat ascii 1.0\ncomment TextureFile four colours.png\nelement vertex 4\n"
        "property float x\nproperty float y\nproperty float z\n";
    const std::string faces = "element face 1\nproperty list uchar int vertex_indices\n";
    const std::string by_vertex =
        ply + "property float s\nproperty float t\n" + faces +
        "end_header\n0 0 .5 0 0\n8 0 .5 1 0\n8 8 .5 1 1\n0 8 .5 0 1\n4 0 1 2 3\n";
    const std::string by_corner = ply + faces + "property list uchar float texcoord\nend_header\n" +
                                  "0 0 .5\n8 0 .5\n8 8 .5\n0 8 .5\n4 0 1 2 3 8 0 0 1 0 1 1 0 1\n";

    // glTF alone counts v from the top.
    const Mesh quad{{0, 0, .5, 8, 0, .5, 8, 8, .5, 0, 8, .5}, {0, 1, 2, 0, 2, 3}};
    GltfBuilder data = gltf_data_of(quad);
    data.floats({0, 1, 1, 1, 1, 0, 0, 0}, 2);
    data.view(png);
    const std::string gltf =
        R"("meshes":[{"primitives":[{"attributes":{"POSITION":0,"TEXCOORD_0":2},
        "indices":1,"material":0}]}],"textures":[{"source":0}],
        "materials":[{"pbrMetallicRoughness":{"baseColorTexture":{"index":0}}}],"images":)";

    std::string mesh_xml =
        replaced(mesh_xml_of(quad), R"(v3="2")", R"(v3="2" p1="0" p2="1" p3="2")");
    mesh_xml = replaced(mesh_xml, R"(v3="3")", R"(v3="3" p1="0" p2="2" p3="3")");
    const std::string model = model_xml_of(R"(<m:texture2d id="1" path="/3D/four.png"/>
        <m:texture2dgroup id="2" texid="1"><m:tex2coord u="0" v="0"/><m:tex2coord u="1" v="0"/>
        <m:tex2coord u="1" v="1"/><m:tex2coord u="0" v="1"/></m:texture2dgroup>
        <object id="3" pid="2" pindex="0">)" + mesh_xml +
                                               "</object>",
                                           R"(<item objectid="3"/>)");

    return {folder.write("quad.obj", obj),
            folder.write("by-vertex.ply", by_vertex),
            folder.write("by-corner.ply", by_corner),
            folder.write("quad.gltf", data.gltf(gltf + R"([{"uri":"four%20colours.png"}])")),
            folder.write("quad.glb", data.glb(gltf + R"([{"bufferView":3}])")),
            folder.write("quad.3mf", zip_of(package_of(model, {{"3D/four.png", png}})))};
}

}  // namespace voxelize::test
