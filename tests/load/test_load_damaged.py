"""A damaged file is an error that names it, and one too large is refused before it is read."""

import re
import struct
import zipfile

import numpy as np
import pytest
from grid_support import random_parts

import voxelize

EXTENSIONS = "vdb npy raw npz nrrd seg.nrrd nii nii.gz mha binvox vox".split()
REFUSED = (voxelize.InputError, voxelize.LimitError)


@pytest.fixture(scope="module")
def grid():
    return voxelize.voxelize(random_parts(0), resolution=24, mode="solid")


@pytest.mark.parametrize("extension", EXTENSIONS)
def test_a_file_that_is_cut_short(grid, tmp_path, extension):
    file = grid.save(tmp_path / f"a.{extension}")[0]
    whole = file.read_bytes()
    for length in (0, 3, 40, len(whole) // 2, len(whole) - 9):
        file.write_bytes(whole[:length])
        with pytest.raises(REFUSED, match=re.escape(file.name)):
            voxelize.load(file)


@pytest.mark.filterwarnings("ignore::voxelize.VoxelizeWarning")
@pytest.mark.parametrize("extension", EXTENSIONS)
def test_changed_bytes_give_a_grid_or_an_error(grid, tmp_path, extension):
    file = grid.save(tmp_path / f"a.{extension}")[0]
    whole, random = np.frombuffer(file.read_bytes(), np.uint8), np.random.default_rng(1)
    for _ in range(12):
        changed = whole.copy()
        changed[random.integers(0, min(len(whole), 2000), 3)] = random.integers(0, 256, 3)
        file.write_bytes(changed.tobytes())
        try:
            loaded = voxelize.load(file)
        except REFUSED as error:
            assert file.name in str(error)
        else:
            assert len(loaded.coords()) == loaded.voxel_count


def npy_header(shape):
    text = f"{{'descr': '|u1', 'fortran_order': False, 'shape': {shape}}}\n".encode()
    return b"\x93NUMPY\x01\x00" + struct.pack("<H", len(text)) + text


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.npy", npy_header((60000, 60000, 60000))),
        ("a.npy", npy_header((10**12, 1, 1))),
        ("a.binvox", b"#binvox 1\ndim 60000 60000 60000\ndata\n\x01\xff"),
        (
            "a.nrrd",
            b"NRRD0004\ntype: float\ndimension: 3\nsizes: 60000 60000 60000\n"
            b"endian: little\nencoding: gzip\n\n\x1f\x8b",
        ),
    ],
)
def test_a_header_that_asks_for_too_much(tmp_path, name, content):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(REFUSED, match=re.escape(name)):
        voxelize.load(tmp_path / name)


def test_a_file_as_long_as_its_header_says_but_larger_than_memory(tmp_path):
    with open(tmp_path / "a.npy", "wb") as file:
        file.write(npy_header((20000, 20000, 20000)))
        try:
            file.truncate(file.tell() + 20000**3)
        except OSError:
            pytest.skip("this file system has no sparse files of 8 TB")
    with pytest.raises(voxelize.LimitError, match="memory"):
        voxelize.load(tmp_path / "a.npy")


def test_an_archive_whose_rows_are_not_there(tmp_path):
    with zipfile.ZipFile(tmp_path / "a.npz", "w") as archive:
        archive.writestr("coord.npy", npy_header((10**12, 3)))
    with pytest.raises(REFUSED, match=r"a\.npz"):
        voxelize.load(tmp_path / "a.npz")


def test_a_pickle_in_an_npy_is_not_run(tmp_path):
    np.save(tmp_path / "a.npy", np.full((1, 1, 1), None))
    with pytest.raises(voxelize.InputError, match="real numbers"):
        voxelize.load(tmp_path / "a.npy")


def test_a_sidecar_of_another_grid(grid, tmp_path):
    grid.save(tmp_path / "a.npy")
    np.save(tmp_path / "a.npy", np.ones((2, 2, 2), np.uint8))
    with pytest.raises(voxelize.InputError, match=r"a\.npy\.json is of another grid"):
        voxelize.load(tmp_path / "a.npy")


def test_what_is_no_grid(tmp_path, data_folder):
    for file in (tmp_path / "missing.vdb", tmp_path, data_folder / "rocket.obj"):
        with pytest.raises(voxelize.InputError, match=re.escape(file.name)):
            voxelize.load(file)
