"""What releases pickled opens whole."""

import pickle
from pathlib import Path

import numpy as np
from cli.cli_support import write_box
from numpy.testing import assert_array_equal

import voxelize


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
