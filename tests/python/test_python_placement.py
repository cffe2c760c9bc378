"""Moving the mesh, `like` and labels' numbers, in Python."""

import pickle

import nibabel
import numpy as np
import pytest
import SimpleITK as itk
from python_support import box
from sample_files import indexed
from sample_scans import TO_RAS, box_in, geometry_of, oblique_scan, voxels_of, wanted

import voxelize

SOLID = {"bounds": (0, 0, 0, 16, 16, 16), "res": 16, "mode": "solid"}


def test_arrays_are_moved_in_a_copy():
    vertices, faces = box((0, 0, 0), (1, 2, 3))
    grid = voxelize.voxelize(
        (vertices, faces), scale=2, rotate=(0, 0, 90), translate=(8, 1, 1), **SOLID
    )
    assert grid.voxel_count == 48 and grid.numpy()[4:8, 1:3, 1:7].all()
    assert vertices.max(0).tolist() == [1, 2, 3]
    again = voxelize.voxelize((vertices, faces), transform=np.array(grid.transform), **SOLID)
    assert np.array_equal(again.numpy(), grid.numpy())
    upright = voxelize.voxelize((vertices, faces), up="z", to_up="y", normalize=6, voxel_size=1)
    assert (upright.dims, upright.origin) == ((2, 6, 4), (-1, -3, -2))
    with pytest.raises(voxelize.OptionError, match="singular"):
        voxelize.voxelize((vertices, faces), transform=np.diag([1, 1, 0, 1]))


@pytest.mark.parametrize("seed", [0, 1])
def test_like_takes_paths_images_and_grids(tmp_path, seed):
    scan, file = oblique_scan(seed), tmp_path / "ct.nii.gz"
    itk.WriteImage(scan, str(file))
    mesh = indexed(box_in(scan))
    first = voxelize.voxelize(mesh, like=scan)
    for like in (file, str(file), scan, nibabel.load(file), pickle.loads(pickle.dumps(first))):
        grid = pickle.loads(pickle.dumps(voxelize.voxelize(mesh, like=like, mode="solid")))
        assert np.array_equal(grid.numpy(), wanted(scan))
        centre = grid.origin + (np.full(3, 0.5) * grid.voxel_size) @ grid.directions
        assert np.allclose(centre, scan.GetOrigin(), atol=1e-4)
        grid.save(tmp_path / "a.seg.nrrd")
        written = itk.ReadImage(str(tmp_path / "a.seg.nrrd"))
        assert np.allclose(geometry_of(written), geometry_of(scan), atol=1e-4)
        assert written.GetMetaData("Segment0_Name") == "a"

    grid = voxelize.voxelize(
        indexed(box_in(scan) * (-1, -1, 1)), like=file, space="ras", mode="solid"
    )
    assert np.array_equal(voxels_of(grid.save(tmp_path / "a.nii")[0]), wanted(scan))
    assert np.array_equal(grid.transform, TO_RAS)
    with pytest.raises(voxelize.OptionError, match="overwrite"):
        grid.save(file)
    with pytest.raises(voxelize.OptionError, match="turned"):
        grid.save(tmp_path / "a.vox")


def test_like_refuses_what_is_no_grid():
    for flat in (itk.Image(4, 4, itk.sitkUInt8), nibabel.Nifti1Image(np.zeros((4, 4)), np.eye(4))):
        with pytest.raises(voxelize.InputError, match="2D image"):
            voxelize.voxelize(box(), like=flat)
    with pytest.raises(voxelize.InputError, match="missing.nii"):
        voxelize.voxelize(box(), like="missing.nii")
    with pytest.raises(TypeError, match="nibabel"):
        voxelize.voxelize(box(), like=np.zeros((4, 4, 4)))


def test_label_values_and_counts():
    organ, tumour = box((2, 2, 2), (14, 14, 14)), box((5, 5, 5), (11, 11, 11))
    grid = voxelize.voxelize([organ, tumour], merge=True, label_values=[7, 3], **SOLID)
    grid = pickle.loads(pickle.dumps(grid))
    assert (grid.label_values, grid.label_voxels) == ([7, 3], [1512, 216])
    assert np.bincount(grid.values("label")).tolist() == [0, 0, 0, 216, 0, 0, 0, 1512]
    with pytest.warns(voxelize.VoxelizeWarning, match="no voxel has label 1"):
        voxelize.voxelize(
            [tumour, organ], merge=True, channels="label", label_priority="last", **SOLID
        )
