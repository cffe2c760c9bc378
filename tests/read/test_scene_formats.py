"""DAE, FBX and 3DS."""

import os
import re
import signal
import threading
import time
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from read_support import box_of, colors_of, saved, volume_of
from sample_files import box_triangles, indexed
from sample_scenes import WRITERS, dae_of, fbx_of, png_of

import voxelize

BOX = box_triangles(0, (1, 2, 3))
each_format = pytest.mark.parametrize("kind", WRITERS)


@each_format
def test_nodes_are_placed_in_the_files_own_axes(kind):
    file = saved(f"a.{kind}", WRITERS[kind](BOX))
    grid = voxelize.voxelize(file, voxel_size=1, mode="solid", channels="label")
    expected = np.zeros((11, 2, 3))
    expected[0], expected[10] = 1, 2
    assert grid.origin == (0, 0, 0) and np.array_equal(grid.numpy("label"), expected)
    assert grid.labels == ["left", "right"]
    assert colors_of(file) == [[255, 0, 0]]


@each_format
def test_unit_and_up_axis(kind):
    file = saved(f"a.{kind}", WRITERS[kind](BOX))
    grid = voxelize.voxelize(file, resolution=8, units="mm", to_up="y")
    turn = np.array([[1, 0, 0], [0, 0, 1], [0, -1, 0]])
    assert np.array_equal(np.array(grid.transform)[:3, :3], turn * (1 if kind == "3ds" else 10))


@each_format
def test_textures_beside_the_file_and_from_memory(kind):
    contents = WRITERS[kind](BOX, "wood.png")
    side_files = {"wood.png": png_of((0, 9, 200))}
    mesh = voxelize.read_mesh(contents, color=True, side_files=side_files.get)
    assert colors_of(mesh) == [[0, 9, 200]]
    saved("wood.png", png_of((0, 200, 9)))
    assert colors_of(saved(f"a.{kind}", contents)) == [[0, 200, 9]]
    with pytest.raises(voxelize.OptionError, match="wood.png"):
        voxelize.voxelize(f"a.{kind}", resolution=8).save("wood.png", format="raw")


def test_embedded_texture():
    file = saved("a.fbx", fbx_of(BOX, "gone.png", png_of((7, 8, 9))))
    assert colors_of(file) == [[7, 8, 9]]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
@pytest.mark.parametrize("kind", ["dae", "fbx"])
def test_text_as_windows_saves_it(kind, encoding):
    text = WRITERS[kind](BOX).decode().replace("\n", "\r\n")
    assert len(voxelize.read_mesh(saved(f"a.{kind}", text.encode(encoding))).faces) == 24


@each_format
def test_a_file_cut_short(kind):
    contents = WRITERS[kind](BOX)
    with pytest.raises(voxelize.InputError, match=f"a.{kind}: "):
        voxelize.read_mesh(saved(f"a.{kind}", contents[: len(contents) // 2]))


def with_property(fbx, owner, *values):
    start = fbx.index(b"{", fbx.index(owner.encode())) + 1
    row = 'P: "{}", "", "", "",{}\n'.format(values[0], ",".join(map(str, values[1:]))).encode()
    if fbx[start:].lstrip().startswith(b"Properties70"):
        start = fbx.index(b"}", start)
        return fbx[:start] + row + fbx[start:]
    return fbx[:start] + b"\nProperties70: {\n" + row + b"}" + fbx[start:]


@pytest.mark.parametrize("node", ["arm", "right"])
def test_a_hidden_node_hides_what_is_below_it(node):
    mesh = voxelize.read_mesh(with_property(fbx_of(BOX), f"Model::{node}", "Visibility", 0))
    assert np.array_equal(box_of(mesh), [[0, 0, 0], [1, 2, 3]])


@pytest.mark.parametrize("inherit", range(3))
def test_inherited_scale(inherit):
    fbx = with_property(fbx_of(BOX), "Model::arm", "Lcl Scaling", 2, 1, 1)
    fbx = with_property(fbx, "Model::right", "Lcl Rotation", 0, 0, 90)
    mesh = voxelize.read_mesh(
        with_property(fbx, "Model::right", "InheritType", inherit), exclude="left"
    )
    # Turned, the box is 2 by 1. Its parent's scale goes along its own x, the parent's, or nowhere.
    sides = [(2, 2, 3), (4, 1, 3), (2, 1, 3)][inherit]
    assert np.allclose(np.ptp(box_of(mesh), axis=0), sides) and box_of(mesh)[1, 0] == 16


def test_map_coordinates_are_kept_or_refused():
    far = BOX.astype(float) * 0.1 + 5e6
    assert volume_of(voxelize.read_mesh(fbx_of(far))) == pytest.approx(0.012, rel=1e-5)
    with pytest.raises(voxelize.InputError, match="precision"):
        voxelize.read_mesh(dae_of(far))


def test_a_skin_takes_its_bones_pose_and_a_blend_shape_its_weight():
    # The bone "arm" is at 4, and was bound at 1. Half of the shape lifts one corner by 5.
    objects = f"""Deformer: 10, "Deformer::", "Skin" {{ }}
        Deformer: 11, "SubDeformer::", "Cluster" {{
        Indexes: *8 {{ a: 0,1,2,3,4,5,6,7 }} Weights: *8 {{ a: {",".join("1" * 8)} }}
        Transform: *16 {{ a: 1,0,0,0,0,1,0,0,0,0,1,0,-1,0,0,1 }} }}
        Deformer: 12, "Deformer::", "BlendShape" {{ }}
        Deformer: 13, "SubDeformer::", "BlendShapeChannel" {{ DeformPercent: 50 }}
        Geometry: 14, "Geometry::", "Shape" {{
        Indexes: *1 {{ a: 0 }} Vertices: *3 {{ a: 0,0,-10 }} }}
    Material: 5"""
    pairs = (10, 1), (11, 10), (3, 11), (12, 1), (13, 12), (14, 13)
    links = "".join(f'C: "OO",{a},{b}\n' for a, b in pairs)
    fbx = fbx_of(BOX).decode().replace("Material: 5", objects).replace('C: "OO",1,4', links)
    assert np.allclose(box_of(voxelize.read_mesh(fbx.encode())), [[3, 0, -5], [4, 2, 3]])


STRIP = np.array([[[0, 0, 0], [4, 0, 0], [4, 1, 0]], [[0, 0, 0], [4, 1, 0], [0, 1, 0]]])


def along_strip(contents):
    """The first four voxels' colours, from a texture that is red and then blue."""
    Image.fromarray(np.repeat([[[255, 0, 0], [0, 0, 255]]], 32, axis=1).astype("u1")).save("t.png")
    grid = voxelize.voxelize(
        saved("a", contents), voxel_size=1, channels="color", bounds=(0, 0, -0.5, 4, 1, 0.5)
    )
    return "".join("R" if red > blue else "B" for red, _, blue in grid.numpy("color")[:, 0, 0])


def strip_uvs(length, separator):
    uvs = indexed(STRIP)[0][:, :2] * (length / 4, 1)
    return separator.join(map(str, uvs.ravel().tolist())).encode()


@pytest.mark.parametrize(
    ("name", "values", "expected"),
    [
        ("Scaling", (2, 1, 1), "RBRB"),
        ("Rotation", (0, 0, 360), "RRBB"),
        ("Rotation", (0, 0, 180), "BBRR"),
        ("Translation", (0.25, 0, 0), "RBBR"),
    ],
)
def test_a_textures_transform(name, values, expected):
    fbx = fbx_of(STRIP, "t.png").replace(b",".join([b"0.5"] * 8), strip_uvs(1, ","))
    assert along_strip(with_property(fbx, "Texture::t", name, *values)) == expected


def dae_strip(length):
    return dae_of(STRIP, "t.png").replace(b" ".join([b"0.5"] * 8), strip_uvs(length, " "))


@pytest.mark.parametrize(
    ("wrap", "expected"), [("WRAP", "RBRB"), ("CLAMP", "RBBB"), ("MIRROR", "RBBR")]
)
def test_wrap_modes(wrap, expected):
    sampler = f"<wrap_s>{wrap}</wrap_s></sampler2D>".encode()
    assert along_strip(dae_strip(2).replace(b"</sampler2D>", sampler)) == expected


@pytest.mark.parametrize(("bound", "expected"), [(0, "RRBB"), (1, "BBRR")])
def test_the_bound_uv_set(bound, expected):
    first, second = (
        re.search(b'<source id="uv">.*?</source>', dae_strip(x), re.S)[0] for x in (1, -1)
    )
    dae = dae_strip(1).replace(first, first + second.replace(b"uv", b"other"))
    dae = dae.replace(b"<p>", b'<input semantic="TEXCOORD" source="#other" offset="0" set="1"/><p>')
    binding = (
        f'"#paint"><bind_vertex_input semantic="uv" input_semantic="TEXCOORD" input_set="{bound}"/>'
    )
    assert (
        along_strip(dae.replace(b'"#paint"/>', binding.encode() + b"</instance_material>"))
        == expected
    )


def test_a_polygon_with_a_hole():
    squares = np.concatenate([STRIP * (1, 4, 1), STRIP * (0.5, 1, 1) + (1, 1, 0)])
    outline, hole = (
        " ".join(map(str, [*a, b[2]])) for a, b in indexed(squares)[1].reshape(2, 2, 3)
    )
    dae = (
        dae_of(squares)
        .decode()
        .replace("triangles", "polygons")
        .replace('"m" count="4"', '"m" count="1"')
    )
    mesh = voxelize.read_mesh(
        re.sub("<p>.*</p>", f"<ph><p>{outline}</p><h>{hole}</h></ph>", dae).encode()
    )
    a, b, c = mesh.vertices[mesh.faces].transpose(1, 0, 2)
    assert np.abs(np.cross(b - a, c - a)[:, 2]).sum() / 2 == 2 * (16 - 2)


def doubling_nodes(depth):
    pair = '<node id="n{0}"><instance_node url="#n{1}"/><instance_node url="#n{1}"/></node>'
    return "".join(pair.format(level, level + 1) for level in range(depth))


def test_endless_recursion_fails_that_file_alone():
    endless = '<node id="n0"><instance_node url="#n0"/></node>'
    with pytest.raises(voxelize.Error, match="a.dae: assimp"):
        voxelize.read_mesh(saved("a.dae", dae_of(BOX, more_nodes=endless)))
    assert len(voxelize.read_mesh(dae_of(BOX)).faces) == 24


def test_runaway_allocation_is_stopped():
    with pytest.raises(voxelize.Error, match="a.dae: assimp (ran out of memory|did not finish)"):
        voxelize.read_mesh(saved("a.dae", dae_of(BOX, more_nodes=doubling_nodes(40))))


def test_a_spent_time_limit_is_told():
    children = Path(f"/proc/self/task/{threading.get_native_id()}/children")
    if not children.exists():
        pytest.skip("this kernel does not list children")
    others = set(children.read_text().split())

    def end_its_time():
        for _ in range(10_000):
            for child in set(children.read_text().split()) - others:
                return os.kill(int(child), signal.SIGXCPU)
            time.sleep(0.001)

    threading.Thread(target=end_its_time, daemon=True).start()
    with pytest.raises(voxelize.InputError, match="did not finish it in 10 s"):
        voxelize.read_mesh(dae_of(BOX, more_nodes=doubling_nodes(40)))


def test_assimp_is_never_loaded_into_the_caller():
    voxelize.read_mesh(dae_of(BOX))
    assert "libassimp" not in Path("/proc/self/maps").read_text()
