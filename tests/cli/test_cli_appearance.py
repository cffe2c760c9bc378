"""Materials as each format defines them, read back from npz."""

import base64
import io
import json
import struct
import zipfile
import zlib

import numpy as np
import pytest
from cli_support import files_in, write
from PIL import Image
from sample_files import box_triangles, gltf_of, obj_of, package_3mf

GRID = "--bounds 0,0,0,16,16,16 --res 16"
ALL = "color,alpha,metallic,roughness,emissive"
CORNERS = np.array([(0, 0), (1, 0), (1, 1), (0, 0), (1, 1), (0, 1)], float)
SHEET = np.c_[16 * CORNERS, np.full(6, 0.5)]
GREEN = [0, 255, 0]


def png(texels, gamma=None):
    stream = io.BytesIO()
    Image.fromarray(np.asarray(texels, "u1")).save(stream, "png")
    data = stream.getvalue()
    if gamma is None:
        return data
    chunk = b"gAMA" + struct.pack(">I", round(gamma * 100_000))
    return (
        data[:33] + struct.pack(">I", 4) + chunk + struct.pack(">I", zlib.crc32(chunk)) + data[33:]
    )


def leaf(inside=(0, 255, 0, 255), outside=(0, 0, 0, 0), side=64):
    texels = np.full((side, side, *np.shape(outside)), outside)
    texels[side // 4 : -side // 4, side // 4 : -side // 4] = inside
    return png(texels)


def write_sheet(material, *images, **attributes):
    """An image is its bytes, or a file's name."""
    gltf = json.loads(gltf_of(SHEET))
    primitive = gltf["meshes"][0]["primitives"][0]
    for name, values in {"TEXCOORD_0": CORNERS, **attributes}.items():
        data = np.asarray(values, "<f4").tobytes()
        number = primitive["attributes"][name] = len(gltf["accessors"])
        kind = f"VEC{len(data) // 24}"
        gltf["accessors"].append({**gltf["accessors"][0], "bufferView": number, "type": kind})
        gltf["bufferViews"].append({"buffer": number, "byteLength": len(data)})
        gltf["buffers"].append({"uri": data_uri(data), "byteLength": len(data)})
    if material is not None:
        primitive["material"] = 0
        gltf["materials"] = [material]
    gltf["images"] = [{"uri": x if isinstance(x, str) else data_uri(x)} for x in images]
    gltf["textures"] = [{"source": i} for i in range(len(images))]
    write("a.gltf", json.dumps(gltf))


def data_uri(data):
    return "data:application/octet-stream;base64," + base64.b64encode(data).decode()


def write_obj(statements):
    lines = [f"v {x} {y} {z}\nvt {x / 16} {y / 16}" for x, y, z in SHEET]
    write("a.obj", "\n".join(["mtllib a.mtl\nusemtl it", *lines, "f 1/1 2/2 3/3\nf 4/4 5/5 6/6\n"]))
    write("a.mtl", f"newmtl it\n{statements}\n")


def textured(**material):
    return {"pbrMetallicRoughness": {"baseColorTexture": {"index": 0}}, **material}


class Voxels:
    def __init__(self, report):
        with np.load(report["output"], allow_pickle=False) as arrays:
            self.arrays = dict(arrays)
        self.warnings = [warning["code"] for warning in report["warnings"]]

    def __len__(self):
        return len(self.arrays["coord"])

    def at(self, x, y):
        (row,) = np.flatnonzero((self.arrays["coord"] == (x, y, 0)).all(1))
        return {name: a[row].tolist() for name, a in self.arrays.items() if name != "coord"}

    def only(self, channel):
        (value,) = np.unique(self.arrays[channel], axis=0).tolist()
        return value


@pytest.fixture
def run(voxelize):
    return lambda line: Voxels(voxelize.report(f"{line} {GRID} -o out.npz"))


@pytest.mark.parametrize(("mode", "kept"), [("MASK", 64), ("BLEND", 64), ("OPAQUE", 256)])
def test_gltf_alpha_modes(run, mode, kept):
    write_sheet(textured(alphaMode=mode), leaf())
    assert len(run("a.gltf")) == len(run("a.gltf --alpha-cutoff 0.9")) == kept
    whole = run("a.gltf --channels color,alpha --alpha-cutoff off")
    assert len(whole) == 256
    assert (whole.arrays["alpha"] == 255).sum() == (kept)


def test_gltf_cutoff_and_vertex_alpha(run):
    colors = np.c_[np.ones((6, 3)), CORNERS[:, 0]]
    factor = {"baseColorFactor": [1, 1, 1, 0.5]}
    write_sheet(
        {"alphaMode": "MASK", "alphaCutoff": 0.375, "pbrMetallicRoughness": factor}, COLOR_0=colors
    )
    assert set(run("a.gltf --alpha-cutoff auto").arrays["coord"][:, 0]) == {12, 13, 14, 15}
    write_sheet({"alphaMode": "BLEND", "pbrMetallicRoughness": factor}, COLOR_0=colors)
    glass = run("a.gltf --alpha-cutoff auto --channels color,alpha")
    assert len(glass) == 256
    assert glass.at(7, 0)["alpha"] == round(255 * 0.5 * 7.5 / 16)


def test_gltf_maps_have_their_own_uvs(run):
    moved = {"KHR_texture_transform": {"offset": [0.5, 0]}}
    write_sheet(
        {
            "pbrMetallicRoughness": {
                "metallicFactor": 0.5,
                "metallicRoughnessTexture": {"index": 0, "texCoord": 1},
            },
            "emissiveFactor": [1, 0.25, 0],
            "emissiveTexture": {"index": 0, "extensions": moved},
            "extensions": {"KHR_materials_emissive_strength": {"emissiveStrength": 2}},
        },
        png([[(0, 30, 200), (255, 255, 0)]]),
        TEXCOORD_1=CORNERS[:, ::-1],
    )
    voxels = run(f"a.gltf --channels {ALL}")
    plain = {"color": [255] * 3, "alpha": 255}
    assert voxels.at(2, 2) == {**plain, "metallic": 100, "roughness": 30, "emissive": [255, 188, 0]}
    assert voxels.at(2, 12) == {**plain, "metallic": 0, "roughness": 255, "emissive": [255, 188, 0]}


def test_a_preview_shows_what_glows(run):
    write_obj("Kd 0 0 0\nKe 0 1 0")
    greens = []
    for channels in ("color", "color,emissive"):
        run(f"a.obj --channels {channels} --preview")
        picture = np.array(Image.open("out.npz.png")).astype(int)
        greens.append((picture[..., 1] > picture[..., 0] + 100).sum())
    assert greens[0] == 0 and greens[1] > 10_000


def test_defaults(run):
    write("b.obj", obj_of(box_triangles(2, 9)))
    write_obj("Kd 1 1 1")
    for file, material, metallic in (
        ("a.obj", None, 0),
        ("b.obj", None, 0),
        ("a.gltf", None, 255),
        ("a.gltf", {}, 255),
    ):
        write_sheet(material)
        voxels = run(f"{file} --channels {ALL}")
        assert list(map(voxels.only, ALL.split(","))) == [[255] * 3, 255, metallic, 255, [0] * 3]


def test_only_what_is_asked_for_is_read(run):
    material = textured(emissiveFactor=[1, 1, 1], emissiveTexture={"index": 1})
    material["pbrMetallicRoughness"]["metallicRoughnessTexture"] = {"index": 2}
    write_sheet(material, png([[GREEN]]), b"\x89PNG damaged", "absent.png")
    assert run("a.gltf --channels color,alpha").warnings == []
    voxels = run(f"a.gltf --channels {ALL}")
    assert voxels.warnings == ["missing_texture"] * 2
    assert (voxels.only("color"), voxels.only("emissive")) == (GREEN, [0, 0, 0])


def test_gltf_ignores_gamma(run):
    write_sheet(textured(), png(np.full((4, 4, 3), 128), gamma=1.0))
    assert run("a.gltf --channels color").only("color") == [128] * 3


def test_3mf_blends_corners_in_srgb(run):
    vertices = "".join(
        f'<vertex x="{x}" y="{y}" z="0.5"/>' for x, y in [(0.5, 0.5), (14.5, 0.5), (0.5, 14.5)]
    )
    resources = (
        '<colorgroup id="2"><color color="#000000"/><color color="#FFFFFF"/></colorgroup>'
        f'<object id="1"><mesh><vertices>{vertices}</vertices><triangles>'
        '<triangle v1="0" v2="1" v3="2" pid="2" p1="0" p2="1" p3="0"/></triangles></mesh></object>'
    )
    write("a.3mf", package_3mf(resources, 1))
    voxels = run("a.3mf --channels color")
    assert [voxels.at(x, 0)["color"][0] for x in (0, 2, 7, 14)] == [0, 36, 128, 255]


def test_mtl_factors(run):
    write_obj("d 0.2\nPm 0.4\npr 0.6\nKe 1 0.2 0\nNs nonsense")
    voxels = run(f"a.obj --channels {ALL} --alpha-cutoff auto")
    assert len(voxels) == 256
    assert list(map(voxels.only, ALL.split(",")[1:])) == [51, 102, 153, [255, 51, 0]]


def test_mtl_maps(run):
    write("halves.png", png([[(10, 20, 30), (40, 50, 60)]]))
    write_obj("map_Pm halves.png\nmap_Pr -imfchan b -o 0.5 0 halves.png\nmap_Ke halves.png")
    voxel = run("a.obj --channels metallic,roughness,emissive").at(1, 1)
    assert voxel == {"metallic": 10, "roughness": 60, "emissive": [10, 20, 30]}


@pytest.mark.parametrize(
    ("maps", "kept"),
    [
        ("leaf.png leaf.png", 64),
        ("plain.png leaf.png", 64),
        ("plain.png grey.png", 64),
        ("plain.png plain.png", 256),
    ],
)
def test_map_d_is_alpha_or_grey(run, maps, kept):
    write("leaf.png", leaf())
    write("plain.png", leaf(GREEN, (255, 0, 255)))
    write("grey.png", leaf(255, 0, side=32))
    write_obj("map_Kd {}\nmap_d {}".format(*maps.split()))
    cut = run("a.obj --channels color --alpha-cutoff auto")
    assert len(cut) == len(run("a.obj")) == kept
    assert (cut.arrays["color"] == GREEN).all(1).sum() == 64


def test_a_separate_mask_weighs_the_colours(run):
    checks = np.indices((64, 64)).sum(0) % 2
    write("colors.png", png(np.where(checks[..., None], GREEN, (255, 0, 255))))
    write("mask.png", png(255 * checks))
    write_obj("map_Kd colors.png\nmap_d mask.png")
    assert run("a.obj --channels color").only("color") == GREEN


@pytest.mark.parametrize("words", ["2", "-1", "on", "0.5 --mode solid"])
def test_wrong_cutoffs(voxelize, words):
    write_sheet(None)
    assert "--alpha-cutoff" in voxelize.refuses(f"a.gltf --alpha-cutoff={words}")


@pytest.mark.parametrize("mode", ["surface", "solid", "sdf", "fraction"])
def test_npz_lists_what_npy_holds(voxelize, mode):
    write("box.obj", obj_of(box_triangles(0.5, 90.25)))
    line = f"box.obj --bounds 0,0,0,93,91,99 --voxel-size 1 --mode {mode}"
    line += " --channels normal,label,alpha"
    count = voxelize.report(f"{line} -o sparse/a.npz")["voxels"]
    voxelize(f"{line} -o a.npy")
    assert files_in("sparse") == ["a.npz", "a.npz.json"]
    assert zipfile.ZipFile("sparse/a.npz").testzip() is None
    with np.load("sparse/a.npz", allow_pickle=False) as arrays:
        has_values = mode in ("sdf", "fraction")
        names = [*["values"] * has_values, "normal", "label", "alpha"]
        assert arrays.files == ["coord", *names, *["inside", "background"] * (mode == "sdf")]
        coord = arrays["coord"]
        assert (coord.dtype, coord.shape) == (np.uint16, (count, 3))
        listed = np.load("a.label.npy")
        assert np.count_nonzero(listed) == count
        listed[tuple(coord.T)] = 0
        assert not listed.any()
        for name in names:
            dense = np.load("a.npy" if name == "values" else f"a.{name}.npy")
            np.testing.assert_array_equal(arrays[name], dense[tuple(coord.T)], strict=True)
    with open("sparse/a.npz.json") as file:
        sidecar = json.load(file)
    assert (sidecar["dims"], sidecar["order"]) == ([93, 91, 99], "sparse")


def test_an_empty_npz(run):
    write("far.obj", obj_of(box_triangles(20, 30)))
    arrays = run("far.obj --channels color").arrays
    assert {name: a.shape for name, a in arrays.items()} == {"coord": (0, 3), "color": (0, 3)}
