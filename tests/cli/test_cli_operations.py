"""Booleans and other operations, on meshes and on grids."""

import shlex

import numpy as np
import pytest
import SimpleITK as sitk
import trimesh
from cli_support import box_text, write, write_box
from manual import examples

COMMANDS = [
    shlex.split(line)[1:] for text in examples("operations.md", "sh") for line in text.splitlines()
]


@pytest.fixture(autouse=True)
def operands(voxelize):
    write_box("a.obj", 0, 10)
    write_box("b.obj", 6, 14)
    voxelize("b.obj --voxel-size 1 --mode solid -o b.nrrd")


@pytest.mark.parametrize("first", ["a.obj --voxel-size 1", "a.vdb"])
@pytest.mark.parametrize("second", ["b.obj", "b.nrrd"])
def test_booleans_apply_in_the_order_typed(voxelize, first, second):
    voxelize("a.obj --voxel-size 1 --mode solid")

    def count(line):
        return voxelize.report(f"{first} {line} -o out.npy")["voxels"]

    assert count(f"--union {second}") == 1000 + 512 - 64
    assert count(f"--intersect {second}") == 64
    assert count(f"--union {second} --subtract {second}") == 1000 - 64
    assert count(f"--subtract {second} --union {second}") == 1000 + 512 - 64


def test_an_operand_is_never_replaced_and_a_changed_one_is_not_skipped(voxelize):
    assert "b.nrrd" in voxelize.refuses("a.obj --subtract b.nrrd -o b.nrrd --force")
    line = "a.obj --voxel-size 1 --subtract b.obj -o out.npy --skip-existing"
    assert [voxelize.report(line)["status"] for _ in range(2)] == ["ok", "skipped"]
    write("b.obj", box_text(5, 14))
    assert voxelize.report(line)["voxels"] == 1000 - 125


def test_a_missing_operand_is_named(voxelize):
    assert "gone.obj" in voxelize("a.obj --union gone.obj", status=None).error


def test_the_manual_s_case(voxelize):
    trimesh.creation.box(bounds=[(0, 0, 0), (30, 30, 20)]).export("body.stl")
    trimesh.creation.box(bounds=[(10, 10, 10), (20, 20, 30)]).export("insert.stl")
    report = voxelize.report("--res 100", *COMMANDS[0])
    # Rounded edges are left out of this sum.
    wall = 30 * 30 * 20 - 10.6**2 * 10.3 - (26 * 26 * 16 - 14.6**2 * 10.3)
    assert report["mesh"]["volume"] == pytest.approx(wall, rel=0.02)
    assert report["mesh"]["shells"] == 2


def test_the_manual_s_tunnel(voxelize):
    trimesh.creation.box(bounds=[(0, 0, 0), (96, 20, 30)]).export("car.glb")
    report = voxelize.report("", *COMMANDS[1])
    assert (report["dims"], report["origin"]) == ([256, 60, 110], [-40, 0, -40])
    assert report["voxels"] == 256 * 60 * 110 - 96 * 20 * 30


def test_the_manual_s_organs(voxelize):
    labels = np.zeros((20, 20, 20), "u1")
    labels[2:10, 4:16, 4:16], labels[10:18, 4:16, 4:16] = 3, 8
    image = sitk.GetImageFromArray(labels)
    sitk.WriteImage(image, "organs.nii.gz")
    scan = sitk.Image(30, 30, 12, sitk.sitkFloat32)
    scan.SetSpacing((0.61, 0.67, 1.63))
    sitk.WriteImage(scan, "mr.nii.gz")
    assert voxelize.report("", *COMMANDS[2])["mesh"]["shells"] == 2
    voxelize("", *COMMANDS[3])
    expected = sitk.Resample(image, scan, interpolator=sitk.sitkNearestNeighbor)
    found = sitk.ReadImage("on-mr.nii.gz")
    np.testing.assert_array_equal(sitk.GetArrayFromImage(found), sitk.GetArrayFromImage(expected))
