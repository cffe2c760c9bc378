"""Files that other programs wrote, checked against what those programs hold."""

import gzip
import struct

import numpy as np
import pytest
from grid_support import centres, sorted_rows

import voxelize

LABELS = np.random.default_rng(0).choice([0, 0, 0, 1, 2, 117], (11, 19, 9))


@pytest.fixture
def sitk():
    return pytest.importorskip("SimpleITK")


@pytest.fixture
def vdb():
    for name in ("pyopenvdb", "openvdb"):
        try:
            return __import__(name)
        except ImportError:
            continue
    pytest.skip("OpenVDB's Python module is not installed")


def oblique_image(sitk, array):
    image = sitk.GetImageFromArray(array.T)
    image.SetSpacing((0.5, 1.25, 3))
    image.SetOrigin((-20, 7.5, 300))
    image.SetDirection((0, -0.8, 0.6, 0, 0.6, 0.8, 1, 0, 0))
    return image


@pytest.mark.parametrize("name", ["a.nii", "a.nii.gz", "a.nrrd", "a.nhdr"])
@pytest.mark.parametrize("dtype", ["u1", "i1", "i2", "u2", "i4", "u8"])
def test_an_integer_image_is_labels_where_itk_has_them(sitk, tmp_path, name, dtype):
    image = oblique_image(sitk, LABELS.astype(dtype))
    sitk.WriteImage(image, tmp_path / name, useCompression=dtype[0] == "u")
    grid = voxelize.load(tmp_path / name)
    assert (grid.kind, grid.label_values) == ("occupancy", [1, 2, 117])
    assert grid.label_voxels == [np.sum(LABELS == value) for value in (1, 2, 117)]
    np.testing.assert_array_equal(grid.numpy("label"), LABELS)
    places = [image.TransformIndexToPhysicalPoint(at) for at in np.argwhere(LABELS).tolist()]
    np.testing.assert_allclose(centres(grid), sorted_rows(places), atol=2e-4)


def test_zeros_and_ones_are_occupancy(sitk, tmp_path):
    sitk.WriteImage(oblique_image(sitk, np.int16(LABELS > 0)), tmp_path / "a.nii")
    grid = voxelize.load(tmp_path / "a.nii")
    assert grid.channels == ()
    np.testing.assert_array_equal(grid.numpy(), LABELS > 0)


@pytest.mark.parametrize("dtype", ["i2", "f4", "f8"])
def test_a_scan_needs_a_threshold(sitk, tmp_path, dtype):
    scan = (10 * LABELS - 1000).astype(dtype)
    sitk.WriteImage(oblique_image(sitk, scan), tmp_path / "ct.nrrd")
    with pytest.raises(voxelize.InputError, match=r"ct\.nrrd: .*-1000 to 170.*threshold"):
        voxelize.load(tmp_path / "ct.nrrd")
    grid = voxelize.load(tmp_path / "ct.nrrd", threshold=-980)
    np.testing.assert_array_equal(grid.numpy(), LABELS >= 2)


@pytest.mark.parametrize("version", ["Nifti1Image", "Nifti2Image"])
@pytest.mark.parametrize("order", "<>")
def test_nifti_is_scaled_before_the_threshold(tmp_path, version, order):
    kind = getattr(pytest.importorskip("nibabel"), version)
    image = kind(0.37 * LABELS - 5, np.eye(4), kind.header_class(endianness=order))
    image.set_data_dtype(np.int16)
    image.to_filename(tmp_path / "a.nii.gz")
    grid = voxelize.load(tmp_path / "a.nii.gz", threshold=-4.5)
    np.testing.assert_array_equal(grid.numpy(), LABELS >= 2)


def test_an_image_of_ours_that_itk_has_moved_is_where_itk_put_it(sitk, tmp_path):
    voxelize.Grid.from_array(LABELS).save(tmp_path / "a.nrrd")
    image = sitk.ReadImage(tmp_path / "a.nrrd")
    image.SetOrigin((10, 20, 30))
    sitk.WriteImage(image, tmp_path / "b.nrrd")
    assert voxelize.load(tmp_path / "b.nrrd").origin == (9.5, 19.5, 29.5)


def test_slicers_layers_become_one_label_for_each_voxel(tmp_path):
    layers = np.zeros((1, 1, 6, 2), np.uint8)
    layers[0, 0, :5, 0] = layers[0, 0, 3:5, 1] = 1
    header = """NRRD0004
type: unsigned char
dimension: 4
space: left-posterior-superior
sizes: 2 6 1 1
space directions: none (1,0,0) (0,1,0) (0,0,1)
kinds: list domain domain domain
encoding: gzip
space origin: (0,0,0)
Segment0_Name:=liver
Segment0_Layer:=0
Segment0_LabelValue:=1
Segment1_Name:=tumeur é
Segment1_Layer:=1
Segment1_LabelValue:=1

"""
    (tmp_path / "a.seg.nrrd").write_bytes(header.encode() + gzip.compress(layers.tobytes()))
    with pytest.warns(voxelize.VoxelizeWarning, match="overlap"):
        grid = voxelize.load(tmp_path / "a.seg.nrrd")
    assert grid.labels == ["liver", "tumeur é"]
    assert grid.numpy("label").ravel().tolist() == [1, 1, 1, 2, 2, 0]


@pytest.mark.parametrize(
    "array",
    [
        LABELS,
        np.asfortranarray(LABELS),
        LABELS.astype(">i2"),
        LABELS[None, None],
        LABELS[..., None],
    ],
)
def test_numpys_own_files(tmp_path, array):
    np.save(tmp_path / "a.npy", array)
    np.savez_compressed(tmp_path / "b.npz", any_name=array)
    for name in ("a.npy", "b.npz"):
        np.testing.assert_array_equal(voxelize.load(tmp_path / name).numpy("label"), LABELS)


def test_trimeshs_binvox(tmp_path):
    trimesh = pytest.importorskip("trimesh")
    dense = LABELS[:9, :9, :9] > 0
    (tmp_path / "a.binvox").write_bytes(trimesh.voxel.VoxelGrid(dense).export(file_type="binvox"))
    np.testing.assert_array_equal(voxelize.load(tmp_path / "a.binvox").numpy(), dense)


def test_openvdbs_level_set(vdb, tmp_path):
    ball = vdb.createLevelSetSphere(radius=10, center=(-3, 40, 1), voxelSize=0.25)
    vdb.write(str(tmp_path / "a.vdb"), ball)
    grid = voxelize.load(tmp_path / "a.vdb")
    assert (grid.kind, grid.background) == ("level_set", 0.75)
    assert grid.voxel_count == ball.activeVoxelCount()
    places = grid.origin + (np.moveaxis(np.indices(grid.dims), 0, -1) + 0.5) * 0.25
    distances = np.linalg.norm(places - (-3, 40, 1), axis=-1) - 10
    np.testing.assert_allclose(grid.numpy(), distances.clip(-0.75, 0.75), atol=1e-4)


def test_a_simulations_vdb_gives_its_density_and_names_the_rest(vdb, tmp_path):
    density, velocity = vdb.FloatGrid(), vdb.Vec3SGrid()
    density.name, velocity.name = "density", "vel"
    density.saveFloatAsHalf = True
    density.fill((-16, -16, -16), (15, 15, 15), 4.0)
    density.fill((16, 0, 0), (17, 0, 0), 0.5)
    vdb.write(str(tmp_path / "a.vdb"), [velocity, density])
    with pytest.raises(voxelize.InputError, match="threshold"):
        voxelize.load(tmp_path / "a.vdb")
    with pytest.warns(voxelize.VoxelizeWarning, match="vel"):
        grid = voxelize.load(tmp_path / "a.vdb", threshold=1)
    assert (grid.dims, grid.origin, grid.voxel_count) == ((34, 32, 32), (-16.5,) * 3, 32**3)


def test_a_vdb_of_ours_that_openvdb_has_grown(vdb, tmp_path):
    voxelize.Grid.from_array(np.ones((4, 4, 4), bool)).save(tmp_path / "a.vdb")
    grids, metadata = vdb.readAll(str(tmp_path / "a.vdb"))
    grids[0].getAccessor().setValueOn((-2, 9, 0), 1.0)
    vdb.write(str(tmp_path / "b.vdb"), grids, metadata)
    grid = voxelize.load(tmp_path / "b.vdb")
    assert (grid.dims, grid.origin, grid.voxel_count) == ((6, 10, 4), (-2, 0, 0), 65)


def ints(*numbers):
    return struct.pack(f"<{len(numbers)}i", *numbers)


def dictionary(**pairs):
    texts = [text.encode() for pair in pairs.items() for text in pair]
    return ints(len(pairs)) + b"".join(ints(len(text)) + text for text in texts)


def chunk(name, content, children=b""):
    return name + ints(len(content), len(children)) + content + children


def test_a_magicavoxel_scene_places_turns_and_hides_its_models(tmp_path):
    def node(number, child, frame, **own):
        content = ints(number) + dictionary(**own) + ints(child, -1, -1, 1) + dictionary(**frame)
        return chunk(b"nTRN", content)

    # 17 is the rows (0, -1, 0), (1, 0, 0) and (0, 0, 1): a quarter turn about z.
    scene = [
        chunk(b"SIZE", ints(4, 2, 2)),
        chunk(b"XYZI", ints(2) + bytes([0, 0, 0, 1, 3, 0, 1, 2])),
        node(0, 1, {}),
        chunk(b"nGRP", ints(1) + dictionary() + ints(3, 2, 3, 4)),
        node(2, 5, {"_t": "10 0 0"}),
        node(3, 5, {"_t": "0 20 0", "_r": "17"}),
        node(4, 5, {"_t": "0 0 99"}, _hidden="1"),
        chunk(b"nSHP", ints(5) + dictionary() + ints(1, 0) + dictionary()),
        chunk(b"RGBA", bytes([200, 0, 0, 255, 0, 0, 100, 255]) + bytes(4 * 254)),
    ]
    (tmp_path / "a.vox").write_bytes(b"VOX " + ints(150) + chunk(b"MAIN", b"", b"".join(scene)))
    grid = voxelize.load(tmp_path / "a.vox")
    places = [(8.5, -0.5, -0.5), (11.5, -0.5, 0.5), (0.5, 18.5, -0.5), (0.5, 21.5, 0.5)]
    np.testing.assert_array_equal(centres(grid), sorted_rows(places))
    assert sorted(grid.values("color").tolist()) == 2 * [[0, 0, 100]] + 2 * [[200, 0, 0]]


def test_a_voxel_on_either_side_of_its_grid_is_refused(tmp_path):
    file = tmp_path / "a.vox"
    voxelize.Grid.from_array(np.ones((2, 2, 2), bool)).save(file, up="z")
    own = file.read_bytes()
    rest = own[own.index(b"vxlz") + 4 :]
    description = rest[8 : 8 + struct.unpack_from("<i", rest)[0]]

    def load_moved_by(z):
        scene = [
            chunk(b"SIZE", ints(2, 2, 2)),
            chunk(b"XYZI", ints(1) + bytes([0, 0, 0, 1])),
            chunk(b"nTRN", ints(0) + dictionary() + ints(1, -1, -1, 1) + dictionary(_t=f"0 0 {z}")),
            chunk(b"nSHP", ints(1) + dictionary() + ints(1, 0) + dictionary()),
            chunk(b"vxlz", description),
        ]
        file.write_bytes(own[:8] + chunk(b"MAIN", b"", b"".join(scene)))
        return voxelize.load(file)

    assert load_moved_by(0).coords().tolist() == [[0, 0, 0]]
    for z in -9, -2, 2, 8:
        with pytest.raises(voxelize.InputError, match="outside the grid"):
            load_moved_by(z)
