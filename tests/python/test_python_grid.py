"""What a grid gives: arrays, files, pictures and warnings."""

import ast
import pickle
import warnings
from pathlib import Path

import numpy as np
import pytest
from manual import examples
from numpy.testing import assert_array_equal
from python_support import BOX_OPTIONS, BOX_VOXELS, box, link_samples, rows, run_python

import voxelize


@pytest.fixture
def grid():
    return voxelize.voxelize(box(), device="cpu", **BOX_OPTIONS)


def test_placement_and_coordinates(grid):
    assert (grid.origin, grid.voxel_size, grid.dims) == ((0, 0, 0), (1, 1, 1), (6, 10, 14))
    assert grid.coords().dtype == np.int32
    assert rows(grid.coords()) == rows(np.argwhere(BOX_VOXELS))
    assert repr(grid) == "<voxelize.Grid 6x10x14 solid: 135 voxels on cpu>"


def test_array_protocols(grid):
    assert_array_equal(np.asarray(grid), BOX_VOXELS)
    assert_array_equal(np.from_dlpack(grid), BOX_VOXELS)
    assert_array_equal(np.from_dlpack(grid.coords("dlpack")), grid.coords())


def test_part_of_the_dense_array(grid):
    assert_array_equal(grid.numpy(box=((2, 1, 5), (5, 9, 13))), BOX_VOXELS[2:5, 1:9, 5:13])
    assert grid.numpy(box=(2, 1, 5, 2, 9, 13)).shape == (0, 8, 8)
    with pytest.raises(voxelize.OptionError, match="within"):
        grid.numpy(box=(0, 0, 0, 7, 10, 14))


def test_dense_array_of_several_slabs():
    options = {"bounds": (0, 0, 0, 20, 4200, 4200), "voxel_size": 1, "mode": "solid"}
    dense = voxelize.voxelize(box((3, 2, 3), (19, 7, 12)), **options).numpy()
    assert np.count_nonzero(dense) == np.count_nonzero(dense[3:19, 2:7, 3:12]) == 16 * 5 * 9


def test_dense_array_that_cannot_fit_is_refused():
    grid = voxelize.voxelize(box(), bounds=(0, 0, 0, 20_000, 20_000, 20_000), voxel_size=1)
    with pytest.raises(voxelize.LimitError, match="7.3 TiB"):
        grid.numpy()


@pytest.mark.parametrize("mode", ["surface", "solid", "sdf", "fraction"])
def test_values_follow_the_coordinates(mode):
    channels = ["normal", "color", "label"]
    mesh = box((0.3, 0.3, 0.3), (40, 45, 50))
    grid = voxelize.voxelize(mesh, voxel_size=1, mode=mode, channels=channels)
    copy = pickle.loads(pickle.dumps(grid))
    assert (copy.dims, copy.origin, copy.labels) == (grid.dims, grid.origin, grid.labels)
    for channel in (None, *channels):
        assert_array_equal(grid.values(channel), grid.numpy(channel)[tuple(grid.coords().T)])
        assert_array_equal(copy.numpy(channel), grid.numpy(channel))
    with pytest.raises(voxelize.OptionError, match="no channel 'count'"):
        grid.numpy("count")


def test_empty_grid_warns_at_the_callers_line():
    with pytest.warns(voxelize.VoxelizeWarning) as caught:
        grid = voxelize.voxelize(box(), bounds=(20, 20, 20, 24, 24, 24), voxel_size=1)
    assert caught[0].filename == __file__
    assert caught[0].message.code == grid.warnings[0].code != ""
    assert grid.coords().shape == (0, 3) and not grid.numpy().any()


def test_clean_mesh_does_not_warn():
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        assert voxelize.voxelize(box(), **BOX_OPTIONS).warnings == []


def test_save(grid, tmp_path):
    output = tmp_path / "new/box.npy"
    files = grid.save(output, preview=True)
    assert files[0] == output and sorted(files) == sorted(output.parent.iterdir())
    assert [file.name for file in sorted(files)] == ["box.npy", "box.npy.json", "box.npy.png"]
    assert_array_equal(np.load(output), BOX_VOXELS)

    grid.save(str(tmp_path / "box.bin"), format="raw")
    assert (tmp_path / "box.bin").read_bytes() == BOX_VOXELS.tobytes("F")
    with pytest.raises(voxelize.OutputError):
        grid.save(output / "below a file.vdb")
    with pytest.raises(voxelize.OptionError, match="vdb"):
        grid.save(output, format="tiff")


def test_notebook_picture_follows_the_files_up_axis(data_folder):
    grid = voxelize.voxelize(data_folder / "bracket.stl", resolution=16)
    assert grid._repr_png_().startswith(b"\x89PNG\r\n\x1a\n")
    assert grid._repr_png_() == grid.preview("z") != grid.preview("y")


def test_stub_names_what_the_module_has():
    def public(names):
        return {name for name in names if not name.startswith("_")}

    def defined(node):
        return {item.name: item for item in node.body if hasattr(item, "body")}

    package = Path(voxelize.__file__).parent
    assert (package / "py.typed").exists()
    stub = defined(ast.parse((package / "_core.pyi").read_text()))
    assert public(stub) == public(vars(voxelize._core))
    for name, node in stub.items():
        if isinstance(node, ast.ClassDef):
            assert public(defined(node)) == public(vars(getattr(voxelize._core, name)))


def test_manual(bunny, data_folder, tmp_path):
    names = "knot.ply", "vase.off", "rocket.obj", "rocket.mtl"
    link_samples(tmp_path, bunny, *(data_folder / name for name in names))
    sources = [source for source in examples("python.md", "python") if "torch" not in source]
    run_python("".join(sources), tmp_path)
    assert (tmp_path / "bunny.vdb").exists()


@pytest.mark.parametrize("name", ["rocket.obj", "rocket.mtl"])
def test_save_keeps_the_files_that_the_grid_came_from(name, data_folder, tmp_path, monkeypatch):
    for file in ("rocket.obj", "rocket.mtl"):
        (tmp_path / file).write_bytes((data_folder / file).read_bytes())
    monkeypatch.chdir(tmp_path)
    grid = pickle.loads(pickle.dumps(voxelize.voxelize("rocket.obj", res=8, device="cpu")))
    monkeypatch.chdir("..")
    with pytest.raises(voxelize.OptionError, match="would overwrite"):
        grid.save(tmp_path / name, format="obj")
    assert (tmp_path / name).read_bytes() == (data_folder / name).read_bytes()
    assert grid.save(tmp_path / "other.obj") == grid.save(tmp_path / "other.obj")
