"""MetaImage, and the headers of scans, against SimpleITK."""

import struct

import nibabel
import numpy as np
import pytest
import SimpleITK as sitk
from scipy.spatial.transform import Rotation

import voxelize


def oblique_labels(dtype="u2"):
    image = sitk.GetImageFromArray(np.random.default_rng(1).integers(0, 4, (5, 6, 7)).astype(dtype))
    image.SetOrigin((1, -2, 3))
    image.SetSpacing((0.5, 1, 2))
    image.SetDirection(Rotation.from_rotvec((0.3, 0.2, 0.1)).as_matrix().ravel())
    return image


def assert_placed_alike(ours, theirs):
    assert ours.GetSize() == theirs.GetSize()[:3]
    for index in (0, 0, 0), (1, 2, 3):
        expected = theirs.TransformIndexToPhysicalPoint(index + (0,) * (theirs.GetDimension() - 3))
        assert np.allclose(ours.TransformIndexToPhysicalPoint(index), expected[:3], atol=1e-5)


@pytest.mark.parametrize("compressed", [False, True])
@pytest.mark.parametrize(("name", "dtype"), [("a.mha", "u1"), ("a.mhd", "i2"), ("a.mha", "i8")])
def test_from_itk_and_back(tmp_path, name, dtype, compressed):
    image = oblique_labels(dtype)
    sitk.WriteImage(image, tmp_path / name, compressed)
    voxelize.load(tmp_path / name).save(tmp_path / "b.mha")
    back = sitk.ReadImage(tmp_path / "b.mha")
    assert_placed_alike(back, image)
    assert np.array_equal(sitk.GetArrayFromImage(back), sitk.GetArrayFromImage(image))


def test_ours_is_replaced_until_itk_has_saved_it(tmp_path):
    grid, file = voxelize.Grid.from_array(np.ones((2, 3, 4), bool)), tmp_path / "a.mha"
    grid.save(file)
    grid.save(file)
    sitk.WriteImage(sitk.ReadImage(file), file)
    with pytest.raises(voxelize.Error, match="force"):
        grid.save(file)


def test_a_file_cut_short(tmp_path):
    file = tmp_path / "a.mha"
    for compressed in False, True:
        sitk.WriteImage(oblique_labels(), file, compressed)
        file.write_bytes(file.read_bytes()[:-20])
        with pytest.raises(voxelize.InputError, match="a.mha: .*cut short"):
            voxelize.load(file)


def assert_like(file):
    tetrahedron = np.eye(4, 3) * 3, [[0, 1, 2], [0, 3, 1], [1, 3, 2], [2, 3, 0]]
    voxelize.voxelize(tetrahedron, like=file).save(file.parent / "mask.nrrd")
    assert_placed_alike(sitk.ReadImage(file.parent / "mask.nrrd"), sitk.ReadImage(file))


@pytest.mark.filterwarnings("ignore")
class TestLike:
    @pytest.mark.parametrize("name", ["a.mha", "a.mhd", "a.nrrd"])
    def test_three_and_four_dimensions(self, tmp_path, name):
        for image in oblique_labels(), sitk.JoinSeries([oblique_labels()] * 2):
            sitk.WriteImage(image, tmp_path / name)
            assert_like(tmp_path / name)

    @pytest.mark.parametrize("more", ["", "centers: node cell node\n", "spacings: 1 2 3\n"])
    def test_axis_maxs(self, tmp_path, more):
        header = "NRRD0004\ntype: uchar\ndimension: 3\nsizes: 4 3 2\nencoding: raw\n"
        header += f"axis mins: 1 2 3\naxis maxs: 9 8 7\n{more}\n"
        (tmp_path / "a.nrrd").write_bytes(header.encode() + bytes(24))
        assert_like(tmp_path / "a.nrrd")

    @pytest.mark.parametrize("codes", [(0, 0), (1, 0), (0, 1), (1, 1)])
    def test_a_negative_pixdim(self, tmp_path, codes):
        image = nibabel.Nifti1Image(np.zeros((4, 3, 2), "u1"), np.diag([1.0, 2, 3, 1]))
        image.set_qform(image.affine, codes[0])
        image.set_sform(image.affine, codes[1])
        stored = image.to_bytes()
        (tmp_path / "a.nii").write_bytes(stored[:84] + struct.pack("<f", -2) + stored[88:])
        assert_like(tmp_path / "a.nii")
