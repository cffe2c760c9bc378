"""Training sets over folders."""

import shlex
from pathlib import Path

import numpy as np
import pytest
from cli_support import write_box
from manual import examples

SMALL = "--normalize 2 --res 32 --samples surface=300,edges=100,near=500,uniform=200"


def arrays_in(file):
    with np.load(file) as archive:
        return {name: array.tobytes() for name, array in archive.items()}


def test_a_file_s_samples_depend_only_on_it_and_the_options(voxelize):
    write_box("assets/a.obj", 0, (8, 4, 2))
    write_box("assets/b.obj", 3, 9)
    voxelize(f"assets/ -o data/ {SMALL}")
    with np.load("data/b.npz") as found:
        assert {name: (array.dtype.name, array.shape[1]) for name, array in found.items()} == {
            "surface": ("float32", 6),
            "edges": ("float32", 6),
            "near": ("float32", 4),
            "uniform": ("float32", 4),
        }
        np.testing.assert_allclose(abs(found["surface"][:, :3]).max(1), 1, atol=0.01)
        inside = found["uniform"][found["uniform"][:, 3] < 0]
        np.testing.assert_allclose(inside[:, 3], abs(inside[:, :3]).max(1) - 1, atol=0.01)
    voxelize(f"assets/b.obj -o alone.npz {SMALL} --threads 1")
    assert arrays_in("alone.npz") == arrays_in("data/b.npz")
    again = f"assets/b.obj -o alone.npz {SMALL} --skip-existing"
    assert voxelize.report(again)["status"] == "skipped"
    assert voxelize.report(f"{again} --seed 1")["status"] == "ok"
    assert arrays_in("alone.npz") != arrays_in("data/b.npz")
    assert "alone.npz" in voxelize("alone.npz -o a.vdb", status=1).error


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("--samples volume=5", "uniform"),
        ("--samples near=-1", "uniform"),
        ("--samples near=5 -o a.vdb", "npz"),
        ("--seed 4", "--samples"),
        ("--samples near=5 --near-sigma=-1,2", "--near-sigma"),
        ("--channels dual --mode sdf", "conservative"),
    ],
)
def test_wrong_command_lines(voxelize, line, cause):
    write_box("box.obj")
    assert cause in voxelize.refuses(f"box.obj {line}")


@pytest.mark.parametrize("text", examples("points.md", "sh"))
def test_the_manual_s_commands(voxelize, text):
    write_box("assets/box.obj")
    voxelize("", *shlex.split(text.replace("\\\n", ""))[1:], "--res=32")
    assert Path("data/box.npz").exists()
