"""STEP and IGES."""

import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest
import trimesh
from read_support import box_of, colors_of, saved, volume_of
from sample_cad import iges_of, step_of

import voxelize


@pytest.fixture(autouse=True)
def needs_the_reader(build_folder):
    if not (build_folder / "voxelize_cad").exists():
        pytest.skip("this build has no Open CASCADE")


def test_an_assembly_has_its_instances_names_colours_and_unit():
    file = saved("a.step", step_of(1, 2, ".CENTI."))
    mesh = voxelize.read_mesh(file)
    assert (mesh.millimetres_per_unit, mesh.up) == (1, "z")
    assert np.allclose(box_of(mesh), [[-10, -10, 0], [310, 10, 20]], atol=0.15)
    assert colors_of(file) == [[255, 0, 0]]
    grid = voxelize.voxelize(file, mode="solid", channels="label", voxel_size=1)
    assert grid.labels == ["pin", "pin"]
    assert np.allclose(np.bincount(grid.numpy("label").ravel())[1:], np.pi * 100 * 20, rtol=0.02)


@pytest.mark.parametrize("tolerance", [0.05, 0.002])
def test_faces_keep_the_tolerance_and_the_solid_stays_closed(tolerance):
    mesh = voxelize.read_mesh(step_of(10, 5), tolerance=tolerance)
    assert trimesh.Trimesh(mesh.vertices, mesh.faces).is_watertight
    corners = mesh.vertices[mesh.faces]
    side = corners[(np.ptp(corners[..., 2], axis=1) > 0) & (corners[:, 0, 0] < 15)]
    middles = (side + np.roll(side, 1, axis=1))[..., :2] / 2
    assert tolerance / 8 < 10 - np.linalg.norm(middles, axis=2).min() <= tolerance


def test_a_finer_grid_gets_a_finer_mesh():
    file = saved("a.stp", step_of(10, 0.1))
    for size in 0.5, 0.02:
        grid = voxelize.voxelize(file, mode="sdf", voxel_size=(size, size, size), band=2)
        turns = np.linspace(0, 6, 500)
        on_rim = np.stack([10 * np.cos(turns), 10 * np.sin(turns), 0 * turns + 0.05], axis=1)
        away = grid.sample(on_rim * (1 + size / 10, 1 + size / 10, 1))
        assert np.allclose(away, size, atol=0.25 * size)


def test_loose_iges_faces_are_sewn_and_in_millimetres():
    mesh = voxelize.read_mesh(saved("a.igs", iges_of((1, 2, 3))))
    assert np.allclose(box_of(mesh), [[0, 0, 0], [25.4, 50.8, 76.2]])
    assert abs(volume_of(mesh)) == pytest.approx(6 * 25.4**3)
    assert voxelize.voxelize(mesh, mode="solid", voxel_size=2.54).numpy().sum() == 6000


@pytest.mark.parametrize("name", ["a.step", "a.iges"])
def test_a_file_cut_short(name):
    contents = step_of(1, 1) if name == "a.step" else iges_of((1, 1, 1))
    with pytest.raises(voxelize.InputError, match=f"{name}: .*cut short"):
        voxelize.read_mesh(saved(name, contents[: len(contents) * 9 // 10]))


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_text_as_windows_saves_it(encoding):
    for contents in step_of(1, 1), iges_of((1, 1, 1)):
        text = contents.decode().replace("\n", "\r\n").encode(encoding)
        assert np.array_equal(voxelize.read_mesh(text).faces, voxelize.read_mesh(contents).faces)


def test_open_cascade_is_never_loaded_into_the_caller():
    voxelize.read_mesh(step_of(1, 1))
    assert "libTKernel" not in Path("/proc/self/maps").read_text()


def test_without_the_reader_the_error_says_how_to_add_it(program):
    alone = Path(shutil.copy(program, ".")).resolve()
    command = [alone, saved("a.step", step_of(1, 1))]
    run = subprocess.run(command, capture_output=True, text=True, env={"PATH": str(alone.parent)})
    assert run.returncode == 1 and "scripts/run --with-cad" in run.stderr
