"""The buffers, material libraries and textures that inputs refer to."""

import json
import os
import struct
import time
from pathlib import Path

import pytest
from cli_support import box_text, write

TRIANGLE = struct.pack("<9f", 0, 0, 0, 1, 0, 0, 0, 1, 1)


def gltf(buffer="scene.bin", image="unused.png"):
    return json.dumps(
        {
            "asset": {"version": "2.0"},
            "buffers": [{"uri": buffer, "byteLength": 36}],
            "bufferViews": [{"buffer": 0, "byteLength": 36}],
            "accessors": [{"bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3"}],
            "meshes": [{"primitives": [{"attributes": {"POSITION": 0}}]}],
            "images": [{"uri": image}],
        }
    )


def glb(text):
    chunk = text.encode().ljust(100_000)
    return struct.pack("<4sIII4s", b"glTF", 2, 20 + len(chunk), len(chunk), b"JSON") + chunk


def contents():
    return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}


@pytest.fixture
def models(voxelize):
    write("scene.bin", TRIANGLE)
    write("scene.gltf", gltf(image="my%20paint.vdb.png"))
    write("packed.glb", glb(gltf()))
    write("cut.gltf", gltf()[:-30])
    write("late.obj", box_text() + "#\n" * 50_000 + "MTLLIB Paint.MTL\n")
    write("wide.obj", ("mtllib paint.mtl\n" + box_text()).encode("utf-16"))
    write(
        "paint.mtl",
        "newmtl a\nKd oops\nmap_Kd -s 2 2 maps\\skin_0003.png\nbump -bm 2 side.raw.json\n"
        "map_Ks coat.color_0001.png\nmap_Pr tile_1001.png\n",
    )
    write("scan.ply", "ply\nformat ascii 1.0\ncomment TextureFile scan.png\nelement vertex 0\n")
    images = ["my paint.vdb.png", "maps/skin_0003.png", "coat.color_0001.png", "tile_1001.png"]
    for name in [*images, "side.raw.json", "scan.png"]:
        write(name, "precious")
    os.symlink("scene.bin", "link.raw")
    then = time.time() - 60
    for path in contents():
        os.utime(path, (then, then))


@pytest.mark.parametrize(
    "line",
    [
        "scene.gltf -o scene.bin --format raw",
        "scene.gltf -o link.raw",
        "scene.gltf -o new/../scene.bin --format vdb",
        "scene.gltf -o 'my paint.vdb' --preview",
        "packed.glb -o scene.bin --format vdb",
        "box.obj cut.gltf --merge -o scene.bin --format vdb",
        "late.obj -o paint.mtl --format vdb",
        "wide.obj -o paint.mtl --format vdb",
        "late.obj -o side.raw",
        "late.obj -o maps/skin.png",
        "late.obj -o coat.png --channels color",
        "late.obj -o tile.png --res 2,2,1002",
        "scan.ply -o scan.png --format vdb",
    ],
)
def test_no_output_replaces_one(voxelize, models, line):
    before = contents()
    assert "refers to" in voxelize.refuses(f"--res 8 --force {line}")
    assert contents() == before


def test_another_shard_s_input_is_protected_too(voxelize):
    write("in/a.gltf", gltf(buffer="b.raw"))
    write("in/b.raw", TRIANGLE)
    write("in/b.obj", box_text())
    runs = [voxelize(f"in --format raw --res 8 --shard {i}/7", status=None) for i in range(7)]
    assert [run.status for run in runs].count(2) == 1
    assert Path("in/b.raw").read_bytes() == TRIANGLE


def test_a_piped_input_fails_instead(voxelize):
    buffer = write("scene.bin", TRIANGLE)
    write("scene.gltf", gltf(buffer=str(buffer.resolve())))
    result = voxelize(
        "/dev/stdin -o scene.bin --format vdb --force --res 8",
        shell='cat scene.gltf | "$@"',
        status=1,
    )
    assert "refers to" in result.error
    assert buffer.read_bytes() == TRIANGLE


def test_a_layer_that_is_not_written_is_no_obstacle(voxelize, models):
    for _ in range(2):
        voxelize("late.obj -o tile.png --res 8")
    assert Path("tile_1001.png").read_text() == "precious"


@pytest.mark.parametrize(
    ("model", "side_file"),
    [("scene.gltf", "scene.bin"), ("late.obj", "paint.mtl"), ("late.obj", "maps/skin_0003.png")],
)
def test_a_newer_one_is_not_skipped(voxelize, models, model, side_file):
    line = f"{model} -o out.vdb --res 8 --skip-existing"
    assert [voxelize.report(line)["status"] for _ in range(2)] == ["ok", "skipped"]
    os.utime(side_file, (time.time() + 60,) * 2)
    assert voxelize.report(line)["status"] == "ok"
