"""City tiles, ZBrush's files, large textures and grown VDB files."""

import json
import resource
import subprocess
from pathlib import Path

import numpy as np
import pytest
import trimesh
from PIL import Image
from read_support import box_of, saved

import voxelize


def test_a_city_tile_is_at_its_centre():
    files = trimesh.creation.box(bounds=[[0, 0, 0], [1, 2, 3]]).export(file_type="gltf")
    tile = json.loads(files["model.gltf"])
    tile["extensions"] = {"CESIUM_RTC": {"center": [4e6, 5e5, 3e6]}}
    tile["extensionsUsed"] = tile["extensionsRequired"] = ["CESIUM_RTC"]
    mesh = voxelize.read_mesh(json.dumps(tile).encode(), side_files=files)
    # The centre has z up, and glTF has y up.
    assert np.array_equal(box_of(mesh) - (4e6, 3e6, -5e5), [[0, 0, 0], [1, 2, 3]])


@pytest.mark.parametrize("end", [b"\0", b"\0\n", b"\0\r\n"])
def test_an_obj_that_ends_in_a_zero_byte(end):
    assert len(voxelize.read_mesh(b"v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n" + end).faces) == 1


def test_fifty_large_textures_fit_in_four_gigabytes(program):
    # Stripes of one texel, whose mean is half of white's light.
    stripes = np.zeros((4096, 4096), np.uint8)
    stripes[::2] = 255
    Image.fromarray(stripes).save("0.png")
    obj, mtl = "mtllib a.mtl\nvt 0 0\nvt 1 0\nvt 0 1\n", ""
    for i in range(50):
        saved(f"{i + 1}.png", Path("0.png").read_bytes())
        mtl += f"newmtl m{i}\nmap_Kd {i + 1}.png\n"
        obj += f"v 0 0 {i}\nv 50 0 {i}\nv 0 50 {i}\nusemtl m{i}\nf -3/1 -2/2 -1/3\n"
    saved("a.mtl", mtl)
    options = "--res 32 --channels color --device cpu --threads 2 -o a.npz".split()
    subprocess.run(
        [program, saved("a.obj", obj), *options],
        check=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (4 << 30, 4 << 30)),
    )
    assert abs(np.median(np.load("a.npz")["color"]) - 187.5) < 2


def test_like_a_vdb_that_another_program_has_grown():
    openvdb = pytest.importorskip("pyopenvdb")
    cube = trimesh.creation.box(bounds=[[0, 0, 0], [4, 4, 4]])
    voxelize.voxelize(cube, voxel_size=1, mode="solid").save("a.vdb")
    grids, metadata = openvdb.readAll("a.vdb")
    grids[0].fill((-2, 0, 0), (5, 1, 1), 1.0)
    openvdb.write("a.vdb", grids, metadata)
    grid = voxelize.voxelize(cube, like="a.vdb")
    assert (grid.dims, grid.origin) == ((8, 4, 4), (-2, 0, 0))
