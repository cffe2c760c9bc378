"""A script written against release 0.1.0, with every public name. Never edit it to make it pass."""

import inspect
import json
import pickle
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from cli.cli_support import write_box
from numpy.testing import assert_array_equal

import voxelize

EIGHT = {"bounds": (0, 0, 0, 8, 8, 8), "resolution": 8, "device": "cpu"}


@pytest.fixture
def box(tmp_path):
    write_box(tmp_path / "box.obj", 2, 6)
    return tmp_path / "box.obj"


def test_errors_and_warnings():
    for name, base in {
        "OptionError": ValueError,
        "InputError": ValueError,
        "OutputError": OSError,
        "DeviceError": RuntimeError,
        "LimitError": Exception,
        "Cancelled": Exception,
    }.items():
        assert issubclass(getattr(voxelize, name), voxelize.Error)
        assert issubclass(getattr(voxelize, name), base)
    warning = voxelize.VoxelizeWarning("text", code="open_mesh")
    assert isinstance(warning, UserWarning) and warning.code == "open_mesh"
    assert voxelize.__version__[0].isdigit() and isinstance(voxelize.gpus(), list)


def test_keywords(box):
    shares = []
    options = voxelize.Options(
        res=6,
        voxel_size=None,
        bounds=None,
        pad=1,
        tight=True,
        mode="sdf",
        inside="winding",
        band="full",
        channels=["label"],
        label_by="file",
        merge=True,
        progress=shares.append,
    )
    grid = voxelize.voxelize([box], device="cpu", threads=1, max_memory="64M", **options)
    assert (grid.origin, grid.voxel_size, grid.dims) == ((1, 1, 1), (1, 1, 1), (6, 6, 6))
    assert grid.numpy()[2, 2, 2] == -1.5 and grid.labels == ["box.obj"] and shares[-1] == 1
    again = voxelize.voxelize(mesh=box, like=grid, mode="udf", band=2.0, device="cpu")
    assert (again.dims, again.background) == (grid.dims, 2)


def test_meshes_and_voxelizers(box):
    mesh = voxelize.read_mesh(file=box, color=True, label_by="object", threads=1)
    assert isinstance(mesh, voxelize.Mesh)
    assert (mesh.vertices.shape, mesh.faces.shape) == ((8, 3), (12, 3))
    voxelizer = pickle.loads(pickle.dumps(voxelize.Voxelizer("cpu", 1, 2**26)))
    assert voxelizer.run(mesh, voxel_size=1, mode="solid", channels="color").voxel_count == 64
    assert voxelizer((mesh.vertices, mesh.faces), voxel_size=(1, 1, 2), mode="solid").dims[2] == 2
    assert voxelizer.device == "cpu" and voxelizer.peak_memory > 0
    assert voxelize.Voxelizer(device="cpu", threads=None, max_memory=None).device == "cpu"


def test_grids(box, tmp_path):
    grid = voxelize.voxelize(box, mode="solid", channels="color,label", **EIGHT)
    expected = np.pad(np.ones((4, 4, 4), np.uint8), 2)
    assert isinstance(grid, voxelize.Grid)
    assert (grid.mode, grid.channels, grid.device) == ("solid", ("color", "label"), "cpu")
    assert (grid.voxel_count, grid.triangles_processed, grid.warnings) == (64, 12, [])
    for array in grid.numpy(), grid.numpy(channel="label"), np.asarray(grid), np.from_dlpack(grid):
        assert_array_equal(array, expected)
    assert grid.numpy("color", box=(2, 2, 2, 3, 3, 3)).tolist() == [[[[255] * 3]]]
    assert_array_equal(grid.coords(), np.argwhere(expected))
    assert_array_equal(np.from_dlpack(grid.coords(library="dlpack")), grid.coords())
    assert grid.values().tolist() == grid.values(channel="label").tolist() == [1] * 64
    for method in grid.torch, grid.cupy:
        assert "channel" in inspect.signature(method).parameters
    assert grid.preview(up="z")[:4] == grid._repr_png_()[:4] == b"\x89PNG"
    files = grid.save(output=tmp_path / "a", format="vdb", vdb_type="bool", up="z", preview=True)
    assert files == [tmp_path / "a", tmp_path / "a.png"]


def test_grids_that_the_release_pickled(tmp_path):
    """Both are of the cube from 0 to 32, on unit voxels from 0."""
    shell, sdf = pickle.loads(Path(__file__).with_name("grids.pickle").read_bytes())
    depth = np.minimum(np.indices((32,) * 3), 31 - np.indices((32,) * 3)).min(axis=0)
    assert (shell.dims, shell.origin, shell.labels) == ((32,) * 3, (0,) * 3, ["cube.obj"])
    assert_array_equal(shell.numpy(), depth == 0)
    assert_array_equal(shell.numpy("label"), depth == 0)
    assert shell.numpy("count")[0, 5, 9] == 1
    assert shell.numpy("normal")[0, 5, 9].tolist() == [-1, 0, 0]
    assert shell.numpy("color")[0, 5, 9].tolist() == [255] * 3
    assert (sdf.mode, sdf.background, sdf.voxel_count) == ("sdf", 1, 32**3 - 30**3)
    sdf = pickle.loads(pickle.dumps(sdf))
    assert_array_equal(np.load(sdf.save(tmp_path / "a.npy")[0]), np.where(depth == 0, -0.5, -1))
    assert len(shell.save(tmp_path / "b.raw", preview=True)) == 7
    write_box(tmp_path / "box.obj", 2, 6)
    assert voxelize.voxelize(tmp_path / "box.obj", like=sdf, device="cpu").dims == sdf.dims


def test_cluster(box, tmp_path):
    pytest.importorskip("distributed")
    from voxelize import cluster

    for function in cluster.voxelize_files, cluster.iter_reports:
        inspect.signature(function).bind(client=0, inputs=0, output=0, chunk_size=1, format="npy")
    command = [sys.executable, "-m", "voxelize._cluster_command", box, "-o", tmp_path / "a.npy"]
    options = "--workers 1 --chunk-size 1 --voxel-size 1 --mode solid --device cpu".split()
    assert json.loads(subprocess.check_output([*command, *options], timeout=300))["voxels"] == 64
    assert b"--scheduler" in subprocess.check_output([*command, "--help"])
