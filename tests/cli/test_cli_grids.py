"""Grids as the command's inputs."""

from pathlib import Path

import numpy as np
import pytest
from cli_support import EIGHT, files_in, write, write_box


def test_a_grid_becomes_a_mesh(voxelize):
    trimesh = pytest.importorskip("trimesh")
    voxelize(f"box.obj {EIGHT} --mode solid -o a.vdb")
    voxelize("a.vdb -o a.glb")
    mesh = trimesh.load("a.glb", force="mesh")
    assert mesh.volume == pytest.approx(512)
    assert mesh.bounds.tolist() == [[0, 0, 0], [8, 8, 8]]


def test_a_folder_gives_meshes_unless_only_names_others(voxelize):
    write_box("in/mesh.obj")
    voxelize(f"box.obj {EIGHT} --channels normal -o in/one.npy")
    voxelize(f"box.obj {EIGHT} -o in/two.nii.gz")
    voxelize(f"box.obj {EIGHT} -o in/three.vdb")
    assert list(voxelize.reports("in -r 8 -o meshes")) == ["in/mesh.obj"]
    assert set(voxelize.reports("in --only npy,.NII.gz -o grids")) == {
        "in/one.npy",
        "in/two.nii.gz",
    }
    assert files_in("grids") == ["one.vdb", "two.vdb"]
    assert "vdbb" in voxelize.refuses("in --only vdbb")


def test_a_scan_needs_a_threshold(voxelize):
    np.save("ct.npy", np.arange(-4.0, 4).reshape(2, 2, 2))
    assert "--threshold" in voxelize("ct.npy", status=1).error
    assert voxelize.report("ct.npy --threshold=-1")["voxels"] == 5
    assert "--threshold" in voxelize.refuses("box.obj --threshold 1")


def test_a_grid_is_never_its_own_output(voxelize):
    voxelize(f"box.obj {EIGHT} --channels normal -o a.npy")
    voxelize(f"box.obj {EIGHT} -o b.vdb")
    voxelize.refuses("b.vdb")
    voxelize.refuses("b.vdb -o b.vdb --force")
    voxelize.refuses("a.npy -o a.normal.npy --force")


def test_an_option_for_meshes_is_not_ignored(voxelize):
    voxelize(f"box.obj {EIGHT} -o a.vdb")
    assert "--rotate is for meshes" in voxelize.refuses("a.vdb -o b.npy --rotate 0,0,90")


def test_a_channel_that_the_format_cannot_hold_is_named(voxelize):
    voxelize(f"box.obj {EIGHT} --channels normal -o a.vdb")
    assert "normal" in voxelize("a.vdb -o a.binvox").err
    voxelize.refuses("a.vdb -o b.binvox --channels normal")


def test_one_damaged_grid_does_not_stop_the_others(voxelize):
    voxelize(f"box.obj {EIGHT} -o in/good.vdb")
    write("in/bad.vdb", Path("in/good.vdb").read_bytes()[:600])
    assert "in/bad.vdb" in voxelize("in --only vdb -o out --format npz", status=1).err
    assert files_in("out") == ["good.npz", "good.npz.json"]
