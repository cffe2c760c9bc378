"""Small mesh files, written from arrays of triangles."""

import base64
import io
import json
import struct
import zipfile

import numpy as np

SIDES = (0, 1, 3, 2), (4, 6, 7, 5), (0, 4, 5, 1), (2, 3, 7, 6), (0, 2, 6, 4), (1, 5, 7, 3)


def box_triangles(low, high):
    """(12, 3, 3), facing outward. A corner is one number or three."""
    corners = np.where(np.array(list(np.ndindex(2, 2, 2))), high, low).astype(float)
    return corners[[face for a, b, c, d in SIDES for face in ((a, b, c), (a, c, d))]]


def indexed(triangles):
    points, index = np.unique(triangles.reshape(-1, 3), axis=0, return_inverse=True)
    return points, index.reshape(-1, 3)


def obj_of(triangles, comment=""):
    points, faces = indexed(triangles)
    lines = [f"v {x!r} {y!r} {z!r}" for x, y, z in points.tolist()]
    return "\n".join([f"# {comment}", *lines, *(f"f {a} {b} {c}" for a, b, c in faces + 1), ""])


def stl_of(triangles, header=""):
    records = (bytes(12) + each.astype("<f4").tobytes() + bytes(2) for each in triangles)
    return header.encode().ljust(80) + struct.pack("<I", len(triangles)) + b"".join(records)


def gltf_of(triangles, uri=None):
    """With a `uri`, the buffer is to be the triangles as little-endian floats."""
    data = triangles.astype("<f4").tobytes()
    accessor = {"bufferView": 0, "componentType": 5126, "count": len(data) // 12, "type": "VEC3"}
    inline = "data:application/octet-stream;base64," + base64.b64encode(data).decode()
    return json.dumps(
        {
            "asset": {"version": "2.0"},
            "scenes": [{"nodes": [0]}],
            "nodes": [{"mesh": 0}],
            "meshes": [{"primitives": [{"attributes": {"POSITION": 0}}]}],
            "accessors": [accessor],
            "bufferViews": [{"buffer": 0, "byteLength": len(data)}],
            "buffers": [{"uri": uri or inline, "byteLength": len(data)}],
        }
    )


def object_3mf(number, triangles, attributes=""):
    points, faces = indexed(triangles)
    vertices = "".join(f'<vertex x="{x!r}" y="{y!r}" z="{z!r}"/>' for x, y, z in points.tolist())
    listed = "".join(f'<triangle v1="{a}" v2="{b}" v3="{c}"/>' for a, b, c in faces)
    mesh = f"<mesh><vertices>{vertices}</vertices><triangles>{listed}</triangles></mesh>"
    return f'<object id="{number}" {attributes}>{mesh}</object>'


def package_3mf(resources, items, unit="millimeter", more=None):
    """`items` is an object's id, or the XML of the build items."""
    build = f'<item objectid="{items}"/>' if isinstance(items, int) else items
    model = f'<model unit="{unit}"><resources>{resources}</resources><build>{build}</build></model>'
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w") as package:
        for name, text in {"3D/3dmodel.model": model, **(more or {})}.items():
            package.writestr(name, text)
    return stream.getvalue()
