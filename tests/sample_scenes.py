"""Small DAE, FBX and 3DS files. Each holds the same scene, from arrays of triangles:

"left" is the mesh as it is, and "right" is the same moved by 10 along x. The mesh is red, or else
has the texture that is named. The unit is 10 mm where the format has one, and z is up.
"""

import base64
import io
import struct

from PIL import Image
from sample_files import indexed


def png_of(color):
    stream = io.BytesIO()
    Image.new("RGB", (2, 2), color).save(stream, "PNG")
    return stream.getvalue()


def listed(array, separator):
    return separator.join(map(str, array.ravel().tolist()))


def dae_of(triangles, texture=None, more_nodes=""):
    points, faces = indexed(triangles)
    paint = '<texture texture="sampler" texcoord="uv"/>' if texture else "<color>1 0 0 1</color>"
    instance = """<instance_geometry url="#box"><bind_material><technique_common>
        <instance_material symbol="m" target="#paint"/>
        </technique_common></bind_material></instance_geometry>"""

    def source(name, values, axes):
        names = "".join(f'<param name="{axis}" type="float"/>' for axis in axes)
        return f"""<source id="{name}">
        <float_array id="{name}s" count="{values.size}">{listed(values, " ")}</float_array>
        <technique_common><accessor source="#{name}s" count="{len(values)}" stride="{len(axes)}">
        {names}</accessor></technique_common></source>"""

    return f"""<?xml version="1.0"?>
<COLLADA xmlns="http://www.collada.org/2005/11/COLLADASchema" version="1.4.1">
<asset><unit meter="0.01"/><up_axis>Z_UP</up_axis></asset>
<library_images><image id="image"><init_from>{texture or "unused.png"}</init_from></image>
</library_images>
<library_effects><effect id="effect"><profile_COMMON>
<newparam sid="surface"><surface type="2D"><init_from>image</init_from></surface></newparam>
<newparam sid="sampler"><sampler2D><source>surface</source></sampler2D></newparam>
<technique sid="common"><lambert><diffuse>{paint}</diffuse></lambert></technique>
</profile_COMMON></effect></library_effects>
<library_materials><material id="paint" name="paint"><instance_effect url="#effect"/></material>
</library_materials>
<library_geometries><geometry id="box"><mesh>
{source("point", points, "XYZ")}{source("uv", 0 * points[:, :2] + 0.5, "ST")}
<vertices id="corners"><input semantic="POSITION" source="#point"/></vertices>
<triangles material="m" count="{len(faces)}"><input semantic="VERTEX" source="#corners" offset="0"/>
<input semantic="TEXCOORD" source="#uv" offset="0" set="0"/><p>{listed(faces, " ")}</p></triangles>
</mesh></geometry></library_geometries>
<library_nodes>{more_nodes}</library_nodes>
<library_visual_scenes><visual_scene id="scene"><node name="left">{instance}</node>
<node name="arm"><translate>4 0 0</translate>
<node name="right"><translate>6 0 0</translate>{instance}</node></node>
{'<node><instance_node url="#n0"/></node>' if more_nodes else ""}
</visual_scene></library_visual_scenes>
<scene><instance_visual_scene url="#scene"/></scene></COLLADA>
""".encode()


def fbx_of(triangles, texture=None, embedded=None):
    points, faces = indexed(triangles)
    faces[:, 2] = ~faces[:, 2]
    content = f'Content: , "{base64.b64encode(embedded).decode()}"' if embedded else ""

    def model(number, name, x):
        return f"""Model: {number}, "Model::{name}", "Mesh" {{
        Properties70:  {{
        P: "Lcl Translation", "Lcl Translation", "", "A",{x},0,0
        }}
        }}"""

    return f"""; FBX 7.4.0 project file
FBXHeaderExtension:  {{
    FBXVersion: 7400
}}
GlobalSettings:  {{
    Properties70:  {{
        P: "UpAxis", "int", "Integer", "",2
        P: "FrontAxis", "int", "Integer", "",1
        P: "FrontAxisSign", "int", "Integer", "",-1
        P: "UnitScaleFactor", "double", "Number", "",1
    }}
}}
Objects:  {{
    Geometry: 1, "Geometry::", "Mesh" {{
        Vertices: *{points.size} {{
            a: {listed(points, ",")}
        }}
        PolygonVertexIndex: *{faces.size} {{
            a: {listed(faces, ",")}
        }}
        LayerElementUV: 0 {{
            MappingInformationType: "ByVertice"
            ReferenceInformationType: "Direct"
            UV: *{2 * len(points)} {{
                a: {listed(0 * points[:, :2] + 0.5, ",")}
            }}
        }}
        LayerElementMaterial: 0 {{
            MappingInformationType: "AllSame"
            ReferenceInformationType: "IndexToDirect"
            Materials: *1 {{
                a: 0
            }}
        }}
        Layer: 0 {{
            LayerElement:  {{
                Type: "LayerElementUV"
                TypedIndex: 0
            }}
            LayerElement:  {{
                Type: "LayerElementMaterial"
                TypedIndex: 0
            }}
        }}
    }}
    {model(2, "left", 0)}
    {model(3, "arm", 4)}
    {model(4, "right", 6)}
    Material: 5, "Material::paint", "" {{
        Properties70:  {{
            P: "DiffuseColor", "Color", "", "A",1,0,0
        }}
    }}
    Texture: 6, "Texture::t", "" {{
        RelativeFilename: "{texture}"
    }}
    Video: 7, "Video::t", "Clip" {{
        RelativeFilename: "{texture}"
        {content}
    }}
}}
Connections:  {{
    C: "OO",2,0
    C: "OO",3,0
    C: "OO",4,3
    C: "OO",1,2
    C: "OO",1,4
    C: "OO",5,2
    C: "OO",5,4
    C: "OO",7,6
    {'C: "OP",6,5,"DiffuseColor"' if texture else ""}
}}
""".encode()


def chunk(kind, *contents):
    data = b"".join(contents)
    return struct.pack("<HI", kind, 6 + len(data)) + data


def three_ds_of(triangles, texture=None):
    points, faces = indexed(triangles)
    vertex_count, face_count = struct.pack("<H", len(points)), struct.pack("<H", len(faces))

    def mesh(name, x):
        painted = chunk(
            0x4130, b"paint\0", face_count, struct.pack(f"<{len(faces)}H", *range(len(faces)))
        )
        corners = (struct.pack("<4H", *face, 0) for face in faces)
        parts = (
            chunk(0x4110, vertex_count, (points + (x, 0, 0)).astype("<f4").tobytes()),
            chunk(0x4140, vertex_count, struct.pack("<f", 0.5) * 2 * len(points)),
            chunk(0x4120, face_count, *corners, painted),
        )
        return chunk(0x4000, name + b"\0", chunk(0x4100, *parts))

    mapped = chunk(0xA200, chunk(0xA300, texture.encode() + b"\0")) if texture else b""
    red = chunk(0xA020, chunk(0x0011, b"\xff\0\0"))
    material = chunk(0xAFFF, chunk(0xA000, b"paint\0"), red, mapped)
    editor = chunk(0x3D3D, material, mesh(b"left", 0), mesh(b"right", 10))
    nodes = (
        chunk(0xB002, chunk(0xB010, name + b"\0", struct.pack("<HHh", 0, 0, -1)))
        for name in (b"left", b"right")
    )
    return chunk(0x4D4D, chunk(0x0002, struct.pack("<I", 3)), editor, chunk(0xB000, *nodes))


WRITERS = {"dae": dae_of, "fbx": fbx_of, "3ds": three_ds_of}
