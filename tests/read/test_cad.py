"""STEP and IGES."""

import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest
import trimesh
from read_support import box_of, colors_of, saved, volume_of
from sample_cad import iges_of, ring, step_of, wedge

import voxelize


@pytest.fixture(autouse=True)
def needs_the_reader(build_folder):
    if not (build_folder / "voxelize_cad").exists():
        pytest.skip("this build has no Open CASCADE")


def test_an_assembly_has_its_instances_names_colours_and_unit():
    file = saved("a.step", step_of(1, 2, prefix=".CENTI."))
    mesh = voxelize.read_mesh(file)
    assert (mesh.millimetres_per_unit, mesh.up) == (1, "z")
    assert np.allclose(box_of(mesh), [[-10, -10, 0], [310, 10, 20]], atol=0.15)
    assert colors_of(file) == [[255, 0, 0]]
    grid = voxelize.voxelize(file, mode="solid", channels="label", voxel_size=1)
    assert grid.labels == ["pin", "pin"]
    assert np.allclose(np.bincount(grid.numpy("label").ravel())[1:], np.pi * 100 * 20, rtol=0.02)


def test_parts_in_other_files_have_their_own_units_and_colours():
    saved("sub/pins.stp", step_of(1, 2))
    saved("sub/pairs.stp", step_of(file="PINS.STP", prefix=".CENTI."))
    file = saved("a.step", step_of(file="sub/pairs.stp", prefix=".DECI."))
    grid = voxelize.voxelize(file, mode="solid", channels="label", voxel_size=1)
    assert grid.labels == ["pin"] * 8
    places = np.unique(np.round(voxelize.read_mesh(file).vertices[:, 0], -1))
    assert places.tolist() == [0, 30, 300, 330, 3000, 3030, 3300, 3330]
    assert colors_of(file) == [[255, 0, 0]]


def test_a_lone_part_has_the_name_that_the_assembly_gives_it():
    saved("box.igs", iges_of((1, 1, 1)))
    file = saved("a.step", step_of(file="box.igs"))
    assert set(voxelize.voxelize(file, channels="label", res=16).labels) == {"pin"}


@pytest.mark.parametrize(
    ("part", "cause"),
    [
        ("b.step", "'b.step' is missing"),
        ("./a.step", "holds itself"),
        ("b.obj", "must be STEP or IGES"),
    ],
)
def test_a_part_that_cannot_be_placed(part, cause):
    saved("b.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n")
    with pytest.raises(voxelize.InputError, match=cause):
        voxelize.read_mesh(saved("a.step", step_of(file=part)))


def test_an_assembly_past_the_limit_of_parts():
    saved("0.step", step_of(1, 1))
    for level in range(1, 20):
        saved(f"{level}.step", step_of(file=f"{level - 1}.step"))
    with pytest.raises(voxelize.LimitError, match="over 1,000,000 parts"):
        voxelize.read_mesh("19.step")


def test_an_assembly_in_memory_opens_no_file():
    part = Path(saved("b.step", step_of(1, 1))).resolve()
    with pytest.raises(voxelize.InputError, match="is missing"):
        voxelize.read_mesh(step_of(file=part))


def test_a_part_is_never_overwritten(program):
    saved("b.step", step_of(file="c.vdb"))
    part = Path(saved("c.vdb", step_of(1, 1)))
    command = [program, saved("a.step", step_of(file="b.step")), "--force", "-o"]
    assert subprocess.run([*command, "d.vdb"]).returncode == 0
    assert subprocess.run([*command, part]).returncode != 0
    assert part.read_bytes() == step_of(1, 1)


@pytest.mark.parametrize("tolerance", [0.05, 0.002])
def test_faces_keep_the_tolerance_and_the_solid_stays_closed(tolerance):
    mesh = voxelize.read_mesh(step_of(10, 5), tolerance=tolerance)
    assert trimesh.Trimesh(mesh.vertices, mesh.faces).is_watertight
    corners = mesh.vertices[mesh.faces]
    side = corners[(np.ptp(corners[..., 2], axis=1) > 0) & (corners[:, 0, 0] < 15)]
    middles = (side + np.roll(side, 1, axis=1))[..., :2] / 2
    assert tolerance / 8 < 10 - np.linalg.norm(middles, axis=2).min() <= tolerance


def read_rounded(random, shape, *sizes):
    """The first instance, from a file with the rounding errors that CAD programs leave."""
    file = step_of(*sizes, shape=shape, noise=lambda: random.uniform(-5e-15, 5e-15, 3))
    mesh = voxelize.read_mesh(file, tolerance=0.01)
    part = trimesh.Trimesh(mesh.vertices, mesh.faces[mesh.vertices[mesh.faces[:, 0], 0] < 15])
    assert part.is_volume
    return part


@pytest.mark.parametrize("seed", range(12))
def test_a_countersink_is_whole(seed):
    """Open CASCADE's mesher fails on most such cones."""
    random = np.random.default_rng(seed)
    narrow, wide, height = random.uniform([1, 5, 1], [4, 9, 6])
    profile = [(narrow, 0), (10, 0), (10, height), (wide, height)]
    part = read_rounded(random, ring, profile, (-1, 0, 0))
    hole = np.pi * height / 3 * (narrow**2 + narrow * wide + wide**2)
    assert part.volume == pytest.approx(np.pi * 100 * height - hole, abs=0.01 * part.area)
    centres = part.triangles_center[np.hypot(*part.triangles_center.T[:2]) < 9.9]
    x, y, z = centres[(centres[:, 2] > 1e-6) & (centres[:, 2] < height - 1e-6)].T
    slope = (wide - narrow) / height
    assert np.abs(np.hypot(x, y) - narrow - slope * z).max() <= 0.01 * np.hypot(1, slope)


@pytest.mark.parametrize("on_seam", [True, False])
@pytest.mark.parametrize("seed", range(12))
def test_a_face_from_pole_to_pole_takes_the_right_side_of_its_sphere(seed, on_seam):
    """Open CASCADE takes the wrong side of many that start on the seam. Sound ones must stay."""
    random = np.random.default_rng(seed)
    first, width = 0 if on_seam else random.uniform(0, 360), random.uniform(20, 340)
    part = read_rounded(random, wedge, 10, 8, first, first + width)
    assert part.volume == pytest.approx(4 / 3 * np.pi * (10**3 - 8**3) * width / 360, rel=0.01)


def test_a_finer_grid_gets_a_finer_mesh():
    file = saved("a.stp", step_of(10, 0.1))
    for size in 0.5, 0.02:
        grid = voxelize.voxelize(file, mode="sdf", voxel_size=(size, size, size), band=2)
        turns = np.linspace(0, 6, 500)
        on_rim = np.stack([10 * np.cos(turns), 10 * np.sin(turns), 0 * turns + 0.05], axis=1)
        away = grid.sample(on_rim * (1 + size / 10, 1 + size / 10, 1))
        assert np.allclose(away, size, atol=0.25 * size)


def test_loose_iges_faces_are_sewn_into_one_part():
    file = saved("a.igs", iges_of((1, 2, 3), gap=2e-5))
    mesh = voxelize.read_mesh(file)
    assert len(np.unique(mesh.vertices, axis=0)) == 8
    assert len(voxelize.voxelize(file, channels="label", res=16).labels) == 1


def test_iges_is_in_millimetres():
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
