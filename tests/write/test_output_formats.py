"""Each format, opened by another project's reader, holds the right voxels in the right place."""

import re
import resource
import subprocess
import zlib

import numpy as np
import output_readers as readers
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from output_scene import BLUE, NAMES, ORIGIN, RED, Scene

DENSE = ["raw", "npy", "nrrd", "vti"]
VOLUMES = [*DENSE, "vdb", "nvdb"]
FORMATS = [*VOLUMES, "png", "binvox", "vox", "ply", "obj"]
PALETTE = np.array([(0, 0, 0), RED, BLUE])


@pytest.fixture
def scene(program, tmp_path):
    return Scene(program, tmp_path)


@pytest.fixture
def trimesh():
    return pytest.importorskip("trimesh")


def read(scene, path, *channel):
    """The file's values, after checking where it puts them."""
    extra = [scene.dims] if path.suffix == ".nvdb" else channel
    volume = getattr(readers, f"read_{path.suffix[1:]}")(path, *extra)
    assert volume.values.shape[:3] == scene.dims
    assert_allclose(volume.first_centre, scene.centres([0, 0, 0]), rtol=0, atol=1e-9)
    assert_allclose(volume.voxel_size, scene.size, rtol=1e-12)
    return volume


def sorted_rows(rows):
    rows = np.asarray(rows)
    return rows[np.lexsort(rows.T[::-1])]


@pytest.mark.parametrize("name", [*VOLUMES, "png"])
@pytest.mark.parametrize(
    "changes",
    [
        {"size": (0.25, 0.5, 0.125)},
        {"dims": (4, 5, 6), "boxes": [((1, 2, 3), (2, 3, 4))]},
        {"dims": (7, 1, 1), "boxes": [((1, 0, 0), (3, 1, 1))]},
        {"dims": (4, 5, 6), "boxes": [((9, 9, 9), (11, 11, 11))]},
    ],
    ids=["two boxes", "one voxel", "one row", "empty"],
)
def test_occupancy(program, tmp_path, name, changes):
    scene = Scene(program, tmp_path, **changes)
    volume = read(scene, scene.write(f"a.{name}", "--mode", "solid"))
    assert_array_equal(volume.values, scene.labels() > 0)
    assert name not in DENSE or volume.values.dtype == np.uint8


@pytest.mark.parametrize("name", DENSE)
def test_large_arrays_whose_pieces_end_within_a_slice_or_are_blank(scene, name):
    scene.dims = (1100, 1001, 5) if name != "npy" else (5, 1001, 1100)
    scene.boxes = [((1, 2, 1), (4, 30, 3)), ((2, 40, 0), (1200, 90, 1200))]
    volume = read(scene, scene.write(f"a.{name}", "--mode", "fraction"))
    assert np.array_equal(volume.values, scene.labels() > 0)


@pytest.mark.parametrize("name", VOLUMES)
@pytest.mark.parametrize("mode, band", [("sdf", "3"), ("udf", "2"), ("sdf", "full")])
def test_distances(scene, name, mode, band):
    volume = read(scene, scene.write(f"a.{name}", "--mode", mode, "--band", band))
    distances = scene.signed_distances().min(axis=0)
    limit = np.inf if band == "full" else float(band)
    expected = np.clip(distances if mode == "sdf" else abs(distances), -limit, limit)
    assert volume.values.dtype == np.float32
    assert_allclose(volume.values / scene.size[0], expected, atol=0.01)


@pytest.mark.parametrize("name", [*VOLUMES, "png"])
def test_fractions(scene, name):
    expected = (scene.labels() > 0).astype(float)
    expected[1] *= 0.25
    scene.boxes = [((1.75, 2, 3), scene.boxes[0][1]), scene.boxes[1]]
    volume = read(scene, scene.write(f"a.{name}", "--mode", "fraction"))
    assert_allclose(volume.values, expected, atol=0.002 if name == "png" else 1e-4)


@pytest.mark.parametrize("name", [*DENSE, "png"])
def test_labels_and_their_names(scene, name):
    path = scene.write(f"a.{name}", "--mode", "solid", "--channels", "label")
    volume = read(scene, path, "label")
    assert_array_equal(volume.values, scene.labels())
    assert volume.labels == NAMES


@pytest.mark.parametrize("name", [*DENSE, "png"])
def test_colors(scene, name):
    volume = read(scene, scene.write(f"a.{name}", "--channels", "color"), "color")
    assert_array_equal(volume.values, PALETTE[scene.shell_labels()])


@pytest.mark.parametrize("name", DENSE)
def test_normals_and_counts(scene, name):
    path = scene.write(f"a.{name}", "--channels", "normal,count")
    normals, counts = read(scene, path, "normal").values, read(scene, path, "count").values
    assert normals[1, 9, 9].tolist() == [-1, 0, 0]
    assert normals[9, 29, 20].tolist() == [0, 1, 0]
    assert normals[9, 9, 3].tolist() == [0, 0, -1]
    assert counts.dtype == np.uint32
    assert_array_equal(counts > 0, scene.shell_labels() > 0)


@pytest.mark.parametrize("name, order", [("raw", "x-fastest"), ("npy", "z-fastest")])
def test_sidecar(scene, name, order):
    sidecar = readers.read_sidecar(scene.write(f"a.{name}", "--mode", "udf"))
    assert sidecar.pop("mark").startswith("voxelize:")
    distances = getattr(readers, f"read_{name}")(scene.write(f"a.{name}", "--mode", "udf")).values
    assert sidecar == {
        "voxels": np.sum(distances < 0.75),
        "format_version": 1,
        "dims": [45, 38, 53],
        "origin": [10, -20, 30],
        "voxel_size": [0.25, 0.25, 0.25],
        "directions": np.eye(3).tolist(),
        "transform": np.eye(4).tolist(),
        "dtype": "float32",
        "order": order,
        "mode": "udf",
        "background": 0.75,
        "up": "y",
    }


def test_nrrd_is_one_gzip_member_with_the_right_checksum(scene):
    scene.dims = (200, 100, 90)
    stream = zlib.decompressobj(wbits=31)
    data = stream.decompress(scene.write("a.nrrd").read_bytes().split(b"\n\n", 1)[1])
    assert (len(data), stream.eof, stream.unused_data) == (200 * 100 * 90, True, b"")


@pytest.mark.parametrize("dims", [(45, 38, 53), (70, 141, 29)])
def test_binvox_is_padded_to_a_cube(scene, trimesh, dims):
    scene.dims, scene.boxes = dims, [((1, 2, 3), (34, 130, 60)), scene.boxes[1]]
    expected = np.pad(scene.labels() > 0, [(0, max(dims) - side) for side in dims])
    assert_array_equal(trimesh.load(scene.write("a.binvox", "--mode", "solid")).matrix, expected)


def test_binvox_lies_at_the_right_place_in_octomap(scene):
    scene.dims, scene.boxes = (4, 5, 6), [((1, 2, 3), (2, 3, 5))]
    path = scene.write("a.binvox")
    readers.tool("binvox2bt", "-o", path.with_suffix(".bt"), path)
    readers.tool("bt2vrml", path.with_suffix(".bt"))
    found = re.findall(r"translation (\S+) (\S+) (\S+)", path.with_suffix(".bt.wrl").read_text())
    assert_allclose(sorted_rows(np.array(found, float)), scene.centres([(1, 2, 3), (1, 2, 4)]))


@pytest.mark.parametrize("up", ["y", "z"])
def test_vox_is_upright_centred_and_coloured(scene, up):
    scene.dims = (45, 38, 301)
    scene.boxes = [((1, 2, 3), (9, 30, 290)), scene.boxes[1]]
    positions, colors = readers.read_vox(scene.write("a.vox", "--channels", "color", "--up", up))
    labels = scene.shell_labels()
    if up == "y":
        labels = np.rot90(labels, axes=(1, 2))  # From y towards z: a turn, so no mirror.
    expected = np.hstack(
        [np.argwhere(labels) - np.array(labels.shape) // 2, PALETTE[labels[labels > 0]]]
    )
    assert_array_equal(sorted_rows(np.hstack([positions, colors])), expected)


def test_vox_gives_each_part_of_a_solid_a_colour(scene):
    scene.dims = (45, 38, 301)
    scene.boxes = [((1, 2, 3), (34, 30, 310)), scene.boxes[1]]
    path = scene.write("a.vox", "--mode", "solid", "--channels", "label", "--up", "z")
    positions, colors = readers.read_vox(path)
    assert_array_equal(sorted_rows(positions + (22, 19, 150)), np.argwhere(scene.labels()))
    counts = np.unique(colors @ [65536, 256, 1], return_counts=True)[1]
    assert sorted(counts) == [6 * 17 * 7, 33 * 28 * 298]


def test_ply_has_a_point_at_each_centre(scene, trimesh):
    path = scene.write("a.ply", "--mode", "fraction", "--channels", "label,color,normal")
    points = trimesh.load(path).metadata["_ply_raw"]["vertex"]["data"]
    points = points[np.lexsort([points[axis] for axis in "zyx"])]
    labels = scene.labels()
    assert_array_equal([points[axis] for axis in "xyz"], scene.centres(np.argwhere(labels)).T)
    assert_array_equal(points["label"], labels[labels > 0])
    assert_array_equal(points["fraction"], 1)
    on_a_wall = points[np.argwhere(labels).tolist().index([1, 9, 9])]
    assert on_a_wall[["nx", "ny", "nz", "red", "green", "blue"]].tolist() == (-1, 0, 0, *RED)


@pytest.mark.parametrize("mode", ["solid", "surface"])
def test_obj_is_a_closed_mesh_of_the_visible_faces(scene, trimesh, mode):
    mesh = trimesh.load(scene.write("a.obj", "--mode", mode), process=False)
    occupied = (scene.labels() if mode == "solid" else scene.shell_labels()) > 0
    faces = sum(np.diff(np.pad(occupied, 1), axis=axis).sum() for axis in range(3))
    assert mesh.is_watertight and mesh.is_winding_consistent
    assert len(mesh.faces) == 2 * faces
    assert mesh.volume == pytest.approx(occupied.sum() * 0.25**3)
    assert_allclose(mesh.center_mass, scene.centres(np.argwhere(occupied)).mean(axis=0))
    assert_allclose(mesh.bounds, ORIGIN + np.array([(1, 2, 3), (43, 37, 53)]) * 0.25)


@pytest.mark.parametrize("name", FORMATS)
@pytest.mark.parametrize("bytes_short", [1, 100])
def test_a_write_that_fails_leaves_the_earlier_output(scene, name, bytes_short):
    def contents():
        return {file.name: file.read_bytes() for file in (scene.folder / "out").iterdir()}

    scene.write(f"a.{name}", "--mode", "solid")
    limit = max(map(len, contents().values())) - bytes_short
    scene.write(f"a.{name}", "--mode", "thin")
    earlier = contents()
    result = scene.run(
        f"a.{name}",
        "--mode=solid",
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (limit, limit)),
    )
    assert result.returncode == 1
    assert "File too large" in result.stderr
    assert contents() == earlier


def test_the_bunny_in_openvdb(program, bunny, tmp_path):
    path = tmp_path / "bunny.vdb"
    subprocess.run([program, bunny, "-o", path, "--res", "256", "--device", "cpu"], check=True)
    volume = readers.read_vdb(path)
    assert readers.openvdb().read(str(path), "density").activeVoxelCount() == 228_399
    assert volume.values.sum() == 228_399

    lines = bunny.read_text().splitlines()
    vertices = np.array([line.split()[1:] for line in lines if line.startswith("v ")], float)
    assert_allclose(volume.voxel_size, np.ptp(vertices, axis=0).max() / 256)
    # Snapping may move a vertex that is this near to a voxel's side.
    indices = (vertices - volume.first_centre) / volume.voxel_size
    clear = indices[(abs(indices - np.rint(indices)) < 0.49).all(axis=1)]
    assert len(clear) > 30_000
    assert volume.values[tuple(np.rint(clear).astype(int).T)].all()
