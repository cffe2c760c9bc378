"""`Grid.mesh`, and saving a grid as a mesh."""

import pickle

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from python_support import BOX_OPTIONS, box

import voxelize


def volume(vertices, faces):
    return np.linalg.det(vertices[faces]).sum() / 6


def test_arrays():
    grid = voxelize.voxelize(box(), **BOX_OPTIONS)
    vertices, faces = grid.mesh()
    assert (vertices.dtype, faces.dtype) == (np.float64, np.int32)
    assert faces.shape == (12, 3)
    assert grid.mesh(tolerance=0)[1].shape == (4 * (3 * 5 + 5 * 9 + 9 * 3), 3)
    assert volume(vertices, faces) == pytest.approx(3 * 5 * 9)
    assert volume(*grid.mesh("smooth")) < 3 * 5 * 9
    assert_array_equal(grid.mesh(dtype="float32")[0], vertices.astype(np.float32), strict=True)
    assert_array_equal(pickle.loads(pickle.dumps(grid)).mesh()[0], vertices)
    on_host = voxelize.voxelize(box(), device="cpu", **BOX_OPTIONS).mesh(library="dlpack")
    assert_array_equal(np.from_dlpack(on_host[1]), faces)
    for wrong in {"style": "round"}, {"library": "jax"}, {"dtype": "int8"}:
        with pytest.raises(voxelize.OptionError):
            grid.mesh(**wrong)


def test_an_empty_grid():
    with pytest.warns(voxelize.VoxelizeWarning):
        grid = voxelize.voxelize(box((40, 40, 40), (50, 50, 50)), **BOX_OPTIONS)
    assert [array.shape for array in grid.mesh()] == [(0, 3), (0, 3)]


def test_saving(tmp_path):
    trimesh = pytest.importorskip("trimesh")
    grid = voxelize.voxelize(box(), **BOX_OPTIONS)
    [file] = grid.save(tmp_path / "box.ply", mesh="smooth")
    saved = trimesh.load_mesh(file, process=False)
    vertices, faces = grid.mesh("smooth")
    assert_array_equal(saved.vertices, vertices)
    assert_array_equal(saved.faces, faces)
    with pytest.raises(voxelize.OptionError, match="input"):
        voxelize.voxelize(file, resolution=8).save(file, mesh="blocks")


@pytest.mark.parametrize("library", ["torch", "cupy"])
def test_gpu_arrays(library):
    module = pytest.importorskip(library)
    if not voxelize.gpus():
        pytest.skip("there is no GPU")
    options = {"mode": "sdf", "resolution": 40}
    wanted = voxelize.voxelize(box(), device="cpu", **options).mesh()
    grid = voxelize.voxelize(box(), device="cuda", **options)
    through_dlpack = map(module.from_dlpack, grid.mesh(library="dlpack"))
    for arrays in grid.mesh(library=library), through_dlpack:
        for array, expected in zip(arrays, wanted, strict=True):
            assert array.__dlpack_device__()[0] == 2
            assert array.tolist() == expected.tolist()
    assert_array_equal(grid.mesh()[0], wanted[0])
