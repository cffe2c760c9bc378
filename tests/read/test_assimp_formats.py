"""DAE, FBX and 3DS."""

import os
import signal
import threading
import time
from pathlib import Path

import numpy as np
import pytest
from sample_files import box_triangles
from sample_scenes import WRITERS, dae_of, fbx_of, png_of

import voxelize

BOX = box_triangles(0, (1, 2, 3))
each_format = pytest.mark.parametrize("kind", WRITERS)


@pytest.fixture(autouse=True)
def in_a_new_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def saved(name, contents):
    Path(name).write_bytes(contents)
    return name


def colors_of(mesh):
    grid = voxelize.voxelize(mesh, voxel_size=1, channels="color", device="cpu")
    return np.unique(grid.values("color"), axis=0).tolist()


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
