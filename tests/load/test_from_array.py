"""`Grid.from_array` gives back the array that it was given, from any library."""

import numpy as np
import pytest

import voxelize
from voxelize import Grid

SHAPE = (21, 43, 35)
RADIUS = np.linalg.norm(np.indices(SHAPE) - np.reshape((10, 20, 18), (3, 1, 1, 1)), axis=0)
ARRAYS = {
    "occupancy": RADIUS < 17,
    "labels": np.int64(RADIUS < 17) + 300 * (RADIUS < 4),
    "fraction": np.float32(17 - RADIUS).clip(0, 1),
    "level_set": np.float32(RADIUS - 17).clip(-2, 2),
    "unsigned_distance": np.float32(abs(RADIUS - 17)).clip(0, 2),
}


def on_gpu(library):
    module = pytest.importorskip(library)
    if not voxelize.gpus():
        pytest.skip("there is no GPU")
    return module.asarray if library == "cupy" else lambda a: module.from_numpy(a).cuda()


@pytest.fixture(params=["numpy", "torch", "torch-gpu", "cupy-gpu"])
def convert(request):
    library, _, gpu = request.param.partition("-")
    function = on_gpu(library) if gpu else pytest.importorskip(library).asarray
    return function, "cuda:0" if gpu else "cpu"


@pytest.mark.parametrize("kind", ARRAYS)
def test_each_kind(convert, kind):
    array, (function, device) = ARRAYS[kind], convert
    grid = Grid.from_array(function(array), origin=(1, 2, 3), voxel_size=0.5, kind=kind)
    assert (grid.device, grid.dims, grid.origin) == (device, SHAPE, (1, 2, 3))
    assert grid.kind == kind.replace("labels", "occupancy")
    np.testing.assert_array_equal(grid.numpy("label" if kind == "labels" else None), array)
    is_set = abs(array) < 2 if kind in ("level_set", "unsigned_distance") else array != 0
    assert grid.voxel_count == is_set.sum()


def test_a_view_and_a_threshold(convert):
    view = convert[0](RADIUS)[::2, 1:].swapaxes(0, 2)
    grid = Grid.from_array(view, threshold=12.5)
    np.testing.assert_array_equal(grid.numpy(), RADIUS[::2, 1:].T >= 12.5)


def test_the_mesh_of_a_level_set_is_its_ball(convert):
    grid = Grid.from_array(convert[0](np.float32(RADIUS - 8)), origin=-0.5, kind="level_set")
    radii = np.linalg.norm(grid.mesh()[0] - (10, 20, 18), axis=1)
    np.testing.assert_allclose(radii, 8, atol=0.2)


def test_integers_need_no_kind(convert):
    assert Grid.from_array(convert[0](np.int32(ARRAYS["occupancy"]))).channels == ()
    grid = Grid.from_array(convert[0](ARRAYS["labels"]))
    assert (grid.labels, grid.label_values) == (["1", "301"], [1, 301])
    assert grid.label_voxels == [np.sum(ARRAYS["labels"] == value) for value in (1, 301)]


@pytest.mark.parametrize(
    ("array", "kind", "words"),
    [
        (RADIUS, None, "threshold"),
        (RADIUS, "fraction", "not fractions"),
        (RADIUS - 5, "unsigned_distance", "not unsigned"),
        (RADIUS * np.nan, "level_set", "NaN"),
        (ARRAYS["labels"] << 32, None, "labels"),
        (RADIUS[0], None, "shape"),
        (RADIUS * 1j, None, "real"),
    ],
)
def test_numbers_that_do_not_suit(convert, array, kind, words):
    with pytest.raises(voxelize.InputError, match=words):
        Grid.from_array(convert[0](array), kind=kind)


def test_options_that_do_not_suit():
    for options in ({"kind": "soup"}, {"voxel_size": 0}, {"origin": (1, 2)}):
        with pytest.raises(voxelize.OptionError):
            Grid.from_array(ARRAYS["occupancy"], **options)
