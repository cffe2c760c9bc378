"""A grid survives every format and back, and so do those that a release stored."""

import json
import subprocess

import numpy as np
import pytest
from grid_support import assert_same_grid, assert_same_placement, random_parts
from manual import examples

import voxelize

EVERYTHING = ["vdb", "npy", "raw", "npz", "nrrd", "seg.nrrd", "mha"]
NIFTI = ["nii", "nii.gz"]
CASES = [
    *[(f, m, "") for f in EVERYTHING + NIFTI for m in ("solid", "fraction", "sdf", "udf")],
    *[(f, m, "label") for f in EVERYTHING + NIFTI for m in ("solid", "fraction", "sdf")],
    *[(f, m, "color,normal,label") for f in EVERYTHING for m in ("surface", "filled")],
    *[(f, m, "") for f in ("binvox", "vox") for m in ("surface", "solid")],
    ("vox", "solid", "label"),
]


@pytest.mark.parametrize(("extension", "mode", "channels"), CASES)
def test_a_grid_comes_back_whole(tmp_path, extension, mode, channels):
    for seed in range(3):
        grid = voxelize.voxelize(
            random_parts(seed),
            resolution=37 + 6 * seed,
            mode=mode,
            channels=channels.split(",") if channels else (),
            up="yz"[seed % 2],
            device="cpu",
        )
        file = grid.save(tmp_path / f"{seed}.{extension}")[0]
        assert_same_grid(voxelize.load(file), grid)


@pytest.mark.parametrize("extension", EVERYTHING + NIFTI)
def test_a_turned_grid_of_unequal_sides_comes_back(tmp_path, extension):
    sitk = pytest.importorskip("SimpleITK")
    scan = sitk.Image(30, 41, 23, sitk.sitkInt16)
    scan.SetSpacing((1.5, 1.25, 2.5))
    scan.SetOrigin((110, 75, 75))
    scan.SetDirection((0.6, -0.8, 0, 0.8, 0.6, 0, 0, 0, 1))
    sitk.WriteImage(scan, tmp_path / "scan.nrrd")
    for mode in ("solid", "sdf"):
        grid = voxelize.voxelize(random_parts(0), like=tmp_path / "scan.nrrd", mode=mode)
        assert grid.voxel_count > 100
        assert_same_grid(voxelize.load(grid.save(tmp_path / f"{mode}.{extension}")[0]), grid)


@pytest.mark.parametrize("extension", ["vdb", "npy", "npz", "nrrd", "nii.gz", "mha"])
def test_a_full_band_stays_active(tmp_path, extension):
    grid = voxelize.voxelize(random_parts(1), resolution=20, mode="sdf", band="full")
    assert grid.voxel_count == 20**3
    assert_same_grid(voxelize.load(grid.save(tmp_path / f"a.{extension}")[0]), grid)


def test_vox_keeps_few_colours_and_a_grid_of_several_models(tmp_path):
    grid = voxelize.voxelize(random_parts(2, (10, 20, 255)), resolution=300, channels="color")
    assert_same_grid(voxelize.load(grid.save(tmp_path / "a.vox")[0]), grid)


def test_a_loaded_grid_is_not_saved_over_its_file(tmp_path):
    file = voxelize.voxelize(random_parts(0), resolution=8).save(tmp_path / "a.npy")[0]
    with pytest.raises(voxelize.Error, match="input"):
        voxelize.load(file).save(file, force=True)


def test_a_lost_channel_file_is_named(tmp_path):
    grid = voxelize.voxelize(random_parts(0), resolution=8, channels="normal")
    grid.save(tmp_path / "a.npy")
    (tmp_path / "a.normal.npy").unlink()
    with pytest.warns(voxelize.VoxelizeWarning, match=r"a\.normal\.npy is missing"):
        assert voxelize.load(tmp_path / "a.npy").channels == ()


RELEASED = {
    "surface.vdb": {"channels": ["color", "normal"]},
    "solid.vdb": {"mode": "solid", "channels": "label", "label_by": "material"},
    "sdf.vdb": {"mode": "sdf"},
    "solid.raw": {"mode": "solid"},
    "fraction.npy": {"mode": "fraction"},
    "sdf.npz": {"mode": "sdf", "band": 1},
    "solid.nrrd": {"mode": "solid"},
    "parts.seg.nrrd": {"mode": "solid", "channels": "label", "label_by": "material"},
    "sdf.nii.gz": {"mode": "sdf"},
    "solid.binvox": {"mode": "solid"},
}


@pytest.mark.parametrize("name", RELEASED)
def test_a_released_file_opens_whole(shared_folder, data_folder, name):
    stored = voxelize.load(shared_folder / "released" / name)
    made = voxelize.voxelize(data_folder / "rocket.obj", resolution=24, **RELEASED[name])
    assert (stored.kind, set(stored.channels)) == (made.kind, set(made.channels))
    assert stored.dims == made.dims
    # NIfTI's header is of floats.
    np.testing.assert_allclose(stored.origin, made.origin, rtol=1e-6)
    np.testing.assert_allclose(stored.voxel_size, made.voxel_size, rtol=1e-6)
    assert stored.labels == made.labels
    for channel in (None, *made.channels):
        np.testing.assert_allclose(stored.numpy(channel), made.numpy(channel), rtol=2e-6)


def test_a_released_vox_keeps_its_voxels_and_colours(shared_folder, data_folder):
    stored = voxelize.load(shared_folder / "released/surface.vox")
    made = voxelize.voxelize(data_folder / "rocket.obj", resolution=24, channels="color")
    # It holds no placement, and z is up in it.
    np.testing.assert_array_equal(stored.numpy("color"), np.rot90(made.numpy("color"), 1, (1, 2)))


def test_the_report_of_a_conversion_places_the_grid(program, tmp_path):
    grid = voxelize.voxelize(random_parts(0), resolution=16, mode="sdf")
    grid.save(tmp_path / "a.vdb")
    command = [program, tmp_path / "a.vdb", "-o", tmp_path / "b.nrrd", "--json"]
    report = json.loads(subprocess.run(command, capture_output=True, check=True).stdout)
    assert (report["mode"], report["voxels"]) == ("sdf", grid.voxel_count)
    assert_same_placement(voxelize.load(tmp_path / "b.nrrd"), grid)


def test_the_manuals_example(data_folder, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "knot.ply").symlink_to(data_folder / "knot.ply")
    names = {}
    exec(examples("grids.md", "python")[0], names)
    assert names["thicker"].dims == (64, 64, 64)
