"""Extracted meshes as other programs read them: trimesh, Manifold and assimp."""

import json
import shutil
import struct
import subprocess
import zipfile
from xml.etree import ElementTree

import numpy as np
import pytest

trimesh = pytest.importorskip("trimesh")
manifold3d = pytest.importorskip("manifold3d")

FORMATS = ["stl", "glb", "obj", "ply"]
SIXTEEN = ["--bounds=0,0,0,16,16,16", "--res=16"]


@pytest.fixture
def run(program):
    def call(*arguments, status=0):
        result = subprocess.run([program, *arguments, "--json"], capture_output=True, text=True)
        assert result.returncode == status, result.stderr
        return json.loads(result.stdout) if status == 0 else result.stderr

    return call


def save_box(path, low=2, high=14, color=None):
    mesh = trimesh.creation.box(bounds=np.full((3, 2), (low, high), float).T)
    if color:
        mesh.visual.vertex_colors = color
    mesh.export(path)
    return path


def check_solid(mesh):
    assert mesh.is_watertight and mesh.is_winding_consistent and mesh.volume > 0
    arrays = np.array(mesh.vertices, np.float32), np.array(mesh.faces, np.uint32)
    assert manifold3d.Manifold(manifold3d.Mesh(*arrays)).status() == manifold3d.Error.NoError


def read_glb(path):
    """The JSON, once the file is seen to keep the specification's rules for what it holds."""
    data = path.read_bytes()
    magic, version, length, text_length, kind = struct.unpack_from("<4sIII4s", data)
    assert (magic, version, length, kind) == (b"glTF", 2, len(data), b"JSON")
    assert text_length % 4 == 0 and length % 4 == 0
    document = json.loads(data[20 : 20 + text_length].decode())
    assert document["asset"]["version"] == "2.0"
    assert all(value != [] for value in (*document.values(), *document["scenes"][0].values()))
    buffer = data[28 + text_length :]
    assert sum(each["byteLength"] for each in document.get("buffers", [])) == len(buffer)

    def array(number, dtype):
        accessor = document["accessors"][number]
        view = document["bufferViews"][accessor["bufferView"]]
        assert accessor["count"] * (12 if accessor["type"] == "VEC3" else 4) == view["byteLength"]
        return np.frombuffer(buffer, dtype, view["byteLength"] // 4, view["byteOffset"])

    for mesh in document.get("meshes", []):
        [primitive] = mesh["primitives"]
        number = primitive["attributes"]["POSITION"]
        positions = array(number, "<f4").reshape(-1, 3)
        assert document["accessors"][number]["min"] == positions.min(0).tolist()
        assert document["accessors"][number]["max"] == positions.max(0).tolist()
        assert array(primitive["indices"], "<u4").max() == len(positions) - 1
    return document


@pytest.mark.parametrize("kind", FORMATS)
@pytest.mark.parametrize(("mode", "style"), [("sdf", "smooth"), ("solid", "blocks")])
def test_a_box_comes_back(run, tmp_path, kind, mode, style):
    output = tmp_path / f"out.{kind}"
    chosen = [] if kind in ("stl", "glb") else ["--mesh", style]
    run(save_box(tmp_path / "box.stl"), *SIXTEEN, "--mode", mode, *chosen, "-o", output)
    mesh = trimesh.load_mesh(output)
    check_solid(mesh)
    # Its edges may be cut short by a quarter of a voxel.
    assert mesh.volume == pytest.approx(12**3, rel=1e-2 if style == "smooth" else 1e-9)
    assert mesh.area_faces.min() > 0


def test_public_meshes(run, tmp_path, shared_folder):
    files = [f for f in (shared_folder / "meshes").rglob("*") if f.suffix[1:] in FORMATS]
    assert files
    for file in files:
        run(file, "--mode=sdf", "--res=48", "--offset=1vx", "-o", tmp_path / "out.stl")
        check_solid(trimesh.load_mesh(tmp_path / "out.stl"))


def test_the_bunny_keeps_its_volume(run, tmp_path, bunny):
    run(bunny, "--mode=sdf", "--res=256", "-o", tmp_path / "out.stl")
    mesh = trimesh.load_mesh(tmp_path / "out.stl")
    check_solid(mesh)
    assert mesh.volume == pytest.approx(trimesh.load_mesh(bunny).volume, rel=1e-3)


@pytest.mark.parametrize("kind", ["glb", "obj", "ply"])
def test_colours(run, tmp_path, kind):
    source = save_box(tmp_path / "box.ply", color=(200, 128, 10, 255))
    output = tmp_path / f"out.{kind}"
    run(source, *SIXTEEN, "--mode=sdf", "--mesh=smooth", "--channels=color", "-o", output)
    wanted = np.array([200, 128, 10])
    if kind == "glb":
        [mesh] = trimesh.load_scene(output).geometry.values()
        found = np.asarray(mesh.visual.vertex_attributes["color"], float)[:, :3]
        assert np.allclose(found, ((wanted / 255 + 0.055) / 1.055) ** 2.4, atol=1e-4)
    else:
        assert np.all(trimesh.load_mesh(output).visual.vertex_colors[:, :3] == wanted)


def test_labels_are_named_meshes_whatever_the_name(run, tmp_path):
    name = 'a "b"\nv 99 99 99\\'
    files = save_box(tmp_path / "left.stl", 1, 6), save_box(tmp_path / f"{name}.stl", 6, 14)
    options = [*files, *SIXTEEN, "--merge", "--mode=solid", "--channels=label", "--mesh=blocks"]
    labels = run(*options, "-o", tmp_path / "out.glb")["labels"]
    assert name in labels[1]
    assert [node["name"] for node in read_glb(tmp_path / "out.glb")["nodes"]] == labels
    parts = trimesh.load_scene(tmp_path / "out.glb").geometry.values()
    assert [part.volume for part in parts] == pytest.approx([5**3, 8**3])

    run(*options, "-o", tmp_path / "out.obj")
    lines = (tmp_path / "out.obj").read_text().splitlines()
    assert sum(line.startswith("o ") for line in lines) == 2
    assert not any(line.endswith("\\") for line in lines)
    assert trimesh.load_mesh(tmp_path / "out.obj").bounds.tolist() == [[1] * 3, [14] * 3]


def test_far_from_the_origin(run, program, tmp_path):
    options = [save_box(tmp_path / "box.obj", 1e8, 1e8 + 12), "--voxel-size=1", "--mode=sdf"]
    assert run(*options, "-o", tmp_path / "out.glb")["warnings"] == []
    read_glb(tmp_path / "out.glb")
    bounds = trimesh.load_scene(tmp_path / "out.glb").bounds
    assert np.allclose(bounds - 1e8, [[0] * 3, [12] * 3], atol=0.02)
    refused = subprocess.run([program, *options, "-o", tmp_path / "out.stl"], capture_output=True)
    assert refused.returncode == 1 and b"float32" in refused.stderr
    assert not (tmp_path / "out.stl").exists()


@pytest.mark.skipif(not shutil.which("assimp"), reason="assimp is not installed")
def test_assimp_opens_glb(run, tmp_path):
    output = tmp_path / "out.glb"
    run(save_box(tmp_path / "box.stl"), *SIXTEEN, "--mode=solid", "--channels=color", "-o", output)
    info = subprocess.check_output(["assimp", "info", output], text=True)
    assert ["Faces:", "12"] in [line.split() for line in info.splitlines()]


def test_refusals(run, tmp_path):
    source = save_box(tmp_path / "box.stl")
    before = source.read_bytes()
    assert "input" in run(source, "-o", source, status=2)
    assert "--output" in run(source, "--format=glb", status=2)
    assert "stl, 3mf, glb" in run(source, "--mesh=smooth", "-o", tmp_path / "a.vdb", status=2)
    assert "color" in run(source, "--channels=color", "-o", tmp_path / "a.stl", status=2)
    assert "smooth, blocks" in run(source, "--mesh=round", status=2)
    assert source.read_bytes() == before
    assert list(tmp_path.iterdir()) == [source]


def test_3mf_is_z_up_with_its_unit_colours_and_an_object_for_each_label(run, tmp_path):
    scene = trimesh.Scene()
    for name, low, color in ("<a> & 'b'", 0, (255, 0, 0)), ("兔", 6, (0, 0, 255)):
        part = trimesh.creation.box(bounds=[(low, 0, 0), (low + 4, 8, 2)])
        part.visual.vertex_colors = color
        scene.add_geometry(part, node_name=name, geom_name=name)
    scene.export(tmp_path / "two.glb")
    for _ in range(2):
        report = run(
            tmp_path / "two.glb",
            "--voxel-size=1",
            "--channels=color,label",
            "-o",
            tmp_path / "two.3mf",
        )
    assert report["mesh"] == {"triangles": 24, "shells": 2, "volume": pytest.approx(128, abs=0.1)}
    with zipfile.ZipFile(tmp_path / "two.3mf") as archive:
        assert archive.testzip() is None
        model = ElementTree.fromstring(archive.read("3D/3dmodel.model"))
    assert model.get("unit") == "meter"
    colors = [each.get("color") for each in model.findall(".//{*}color")]
    found = {}
    for part in model.findall(".//{*}object"):
        vertices = [
            [float(each.get(axis)) for axis in "xyz"] for each in part.findall(".//{*}vertex")
        ]
        rows = part.findall(".//{*}triangle")
        mesh = trimesh.Trimesh(vertices, [[int(row.get(f"v{i}")) for i in "123"] for row in rows])
        check_solid(mesh)
        np.testing.assert_allclose(mesh.extents, (4, 2, 8), atol=0.01)
        found[part.get("name")] = {colors[int(row.get("p1"))] for row in rows}
    assert found == {"<a> & 'b'": {"#FF0000"}, "兔": {"#0000FF"}}
    assert len(model.findall(".//{*}item")) == 2
