#include <cstdint>

#include "seeds.hpp"

namespace voxelize::test {
namespace {

using namespace std::string_literals;

constexpr const char* text_fbx = R"(; FBX
GlobalSettings: { Properties70: { P: "UpAxis","","","",0 P: "UnitScaleFactor","","","",2 } }
Definitions: { ObjectType: "Model" { PropertyTemplate: { Properties70: { P: "InheritType","","","",0 } } } }
Objects: {
Geometry: 1,"G::","Mesh" { Vertices: *12 { a: 0,0,0,1,0,0,1,1,0,0,1,0 } PolygonVertexIndex: *4 { a: 0,1,2,-4 }
 Shape: "s" { Indexes: 1 Vertices: 0,0,1 } Properties70: { P: "s","","","",50 }
 LayerElementUV: { MappingInformationType: "ByPolygonVertex" UV: 0,0,1,1 UVIndex: 0,1,0,1 }
 LayerElementColor: { MappingInformationType: "ByVertice" Colors: 1,0,0,1 ColorIndex: 0,0,0,0 }
 LayerElementMaterial: { Materials: 0 } }
Model: 2,"M::a&quot;","Mesh" { Properties70: { P: "Lcl Rotation","","","",1,2,3 P: "RotationOrder","","","",4 } }
Model: 3,"M::b","" { Properties70: { P: "Lcl Scaling","","","",-1,2,3 P: "Visibility","","","",1 } }
Material: 4,"M::m" { } Texture: 5,"T::" { FileName: "t" Content: ,"AAAA" }
Deformer: 6,"","Skin" { SkinningType: "Blend" Indexes: 0,1 BlendWeights: 1,0.5 }
Deformer: 7,"","Cluster" { Indexes: 0,1 Weights: 1,0.5 Transform: 1,0,0,0,0,1,0,0,0,0,1,0,1,2,3,1 }
Deformer: 8,"","BlendShape" { } Deformer: 9,"","" { DeformPercent: 30 FullWeights: 60 }
Geometry: 10,"","Shape" { Indexes: 0 Vertices: 1,1,1 }
}
Connections: { C: "OO",3,0 C: "OO",2,3 C: "OO",1,2 C: "OO",4,2 C: "OP",5,4,"DiffuseColor"
C: "OO",6,1 C: "OO",7,6 C: "OO",3,7 C: "OO",8,1 C: "OO",9,8 C: "OO",10,9 }
)";

template <class T>
std::string bytes_of(T number) {
    return {reinterpret_cast<const char*>(&number), sizeof number};
}

std::string binary_fbx() {
    std::string file = "Kaydara FBX Binary  \0\x1A\0"s + bytes_of(7400);
    std::vector<std::size_t> starts;
    const auto open = [&](const std::string& name, int count, const std::string& values) {
        starts.push_back(file.size());
        file += bytes_of(0) + bytes_of(count) + bytes_of(0) + static_cast<char>(name.size()) +
                name + values;
    };
    const auto close = [&] {
        file.replace(starts.back(), 4, bytes_of(static_cast<std::uint32_t>(file.size())));
        starts.pop_back();
    };
    const auto id = [](std::int64_t number) { return "L" + bytes_of(number); };
    const auto text = [](const std::string& own) {
        return "S" + bytes_of(static_cast<int>(own.size())) + own;
    };
    open("Objects", 0, "");
    open("Geometry", 3, id(1) + text("") + text("Mesh"));
    open("Vertices", 1, "b" + bytes_of(9) + bytes_of(0) + bytes_of(9) + "\0\0\0\1\0\0\0\1\0"s);
    close();
    open("PolygonVertexIndex", 3, "I" + bytes_of(0) + "D" + bytes_of(1.0) + "F" + bytes_of(-3.0F));
    close();
    close();
    open("Model", 1, id(2));
    close();
    close();
    open("Connections", 0, "");
    for (const int from : {1, 2}) {
        open("C", 3, text("OO") + id(from) + id(from == 1 ? 2 : 0));
        close();
    }
    close();
    return file + std::string(13, 0);
}

constexpr const char* collada = R"(<COLLADA><effect id="e"><newparam sid="s"><sampler2D>
<wrap_s>MIRROR</wrap_s></sampler2D></newparam><diffuse><texture texture="s" texcoord="u"/></diffuse></effect>
<material id="m"><instance_effect url="#e"/></material><geometry id="g"><mesh>
<source id="p"><float_array>0 0 0 9 0 0 0 9 0 1 1 0 2 1 0 1 2 0</float_array></source>
<vertices id="v"><input semantic="POSITION" source="#p"/></vertices><polygons material="a">
<input semantic="VERTEX" source="#v" offset="0"/><input semantic="TEXCOORD" set="1" offset="0"/>
<ph><p>0 1 2</p><h>3 4 5</h></ph></polygons></mesh></geometry><i url="#g"><b><t>
<instance_material symbol="a" target="#m"><bind_vertex_input semantic="u" input_set="1"/></instance_material>
</t></b></i></COLLADA>)";

constexpr const char* robot = R"(<robot><material name="m"><color rgba="1 0 0 1"/></material>
<link name="a"><visual><origin xyz="1 2 3" rpy="1 0 2"/><geometry><box size="1 2 3"/></geometry>
<material name="m"/></visual><visual><geometry><cylinder radius="1" length="2"/></geometry></visual>
<collision><geometry><capsule radius="1" length="2"/></geometry></collision></link>
<link name="b"><visual><geometry><box size="1 1 1"/></geometry></visual></link>
<joint name="j" type="prismatic"><parent link="a"/><child link="c"/></joint>
<joint name="k" type="revolute"><parent link="c"/><child link="b"/><axis xyz="0 1 1"/>
<mimic joint="j" multiplier="2" offset="1"/></joint></robot>)";

std::vector<std::string> legacy_surfaces() {
    const std::string header = "# vtk DataFile Version 5.1\nSPACE=RAS\n";
    return {header +
                "ASCII\nDATASET POLYDATA\nFIELD f 2\na 1 1 string\nx\nb 1 2 int\n1 2\n"
                "POINTS 4 float\n0 0 0 1 0 0 1 1 0 0 1 0\nMETADATA\nx\n\nPOLYGONS 2 4\nOFFSETS "
                "int\n0 4\n"
                "CONNECTIVITY int\n0 1 2 3\nTRIANGLE_STRIPS 1 5\n4 0 1 3 2\nLINES 1 3\n2 0 1\n"
                "POINT_DATA 4\nCOLOR_SCALARS c 3\n1 0 0 1 0 0 1 0 0 1 0 0\n",
            header +
                "BINARY\nDATASET POLYDATA\nFIELD f 1\na 1 1 string\n\xC1x\nPOINTS 3 "
                "char\n\0\0\0\1\0\0\0\1\0\n"
                "POLYGONS 1 4\n\0\0\0\3\0\0\0\0\0\0\0\1\0\0\0\2\n"s};
}

std::vector<std::string> xml_surfaces() {
    const std::string piece =
        R"(><PolyData><FieldData><Array Name="SPACE" format="ascii">82 65 83 0</Array></FieldData>
<Piece NumberOfPolys="1"><Points><DataArray type="Int8" format="appended" offset="0"/></Points>
<Polys><DataArray Name="connectivity" format="ascii">0 1 2</DataArray>
<DataArray Name="offsets" format="ascii">3</DataArray></Polys></Piece></PolyData><AppendedData encoding=)";
    const std::string points = "\0\0\0\1\0\0\0\1\0"s;
    return {"<VTKFile" + piece + "\"raw\">_" + bytes_of(9) + points,
            "<VTKFile" + piece + "\"base64\">_CQAAAAAAAAEAAAABAA==</AppendedData></VTKFile>",
            "<VTKFile compressor=\"vtkZLibDataCompressor\"" + piece + "\"raw\">_" + bytes_of(1) +
                bytes_of(9) + bytes_of(0) + bytes_of(20) + "\x78\1\1\x09\0\xF6\xFF"s + points +
                "\0\x11\0\3"s};
}

}  // namespace

std::vector<std::string> scene_seeds_for(std::string_view target) {
    if (target == "fbx") return {text_fbx, binary_fbx()};
    if (target == "dae") return {collada};
    if (target == "urdf") return {robot};
    if (target == "vtk") return legacy_surfaces();
    if (target == "vtp") return xml_surfaces();
    return {};
}

}  // namespace voxelize::test
