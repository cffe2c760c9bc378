"""Lists of meshes."""

import pickle

import numpy as np
import pytest
from manual import examples
from numpy.testing import assert_array_equal
from python_support import box

import voxelize

GRID = {"bounds": (0, 0, 0, 20, 18, 30), "voxel_size": 1}
CORNERS = [((i % 3, 1, 2), (9 + i, 17, 10 + 2 * i)) for i in range(10)]
MESHES = [box(*corners) for corners in CORNERS]
SOLIDS = np.zeros((len(CORNERS), 20, 18, 30), np.uint8)
for solid, (low, high) in zip(SOLIDS, CORNERS, strict=True):
    solid[tuple(map(slice, low, high))] = 1


def test_stacks_and_lists_the_grids():
    grids = voxelize.voxelize_many(iter(MESHES), mode="solid", **GRID)
    assert len(grids) == 10
    assert_array_equal(grids.numpy(), SOLIDS)
    assert_array_equal(np.from_dlpack(pickle.loads(pickle.dumps(grids))), SOLIDS)
    assert_array_equal([grid.numpy() for grid in grids], SOLIDS)
    assert grids[-1] is grids[9] is grids[8:][1]
    coords = grids.coords()
    assert coords.dtype == np.int32
    assert grids.voxel_count == len(coords) == SOLIDS.sum()
    assert_array_equal(np.unique(coords, axis=0), np.argwhere(SOLIDS))


@pytest.mark.parametrize("mode", ["surface", "solid", "sdf", "fraction"])
def test_values_match_coords_and_each_mesh_alone(mode):
    meshes = [(vertices + 0.25, faces) for vertices, faces in MESHES]
    grids = voxelize.Voxelizer().run_many(meshes, mode=mode, channels="normal", **GRID)
    alone = [voxelize.voxelize(mesh, mode=mode, channels="normal", **GRID) for mesh in meshes]
    assert_array_equal(grids.coords()[:, 1:], np.concatenate([grid.coords() for grid in alone]))
    for channel in (None, "normal"):
        assert_array_equal(grids.numpy(channel), [grid.numpy(channel) for grid in alone])
        assert_array_equal(grids.values(channel), grids.numpy(channel)[tuple(grids.coords().T)])


def test_takes_every_kind_of_mesh(tmp_path):
    vertices, faces = MESHES[0]
    file = tmp_path / "box.obj"
    lines = [f"v {x} {y} {z}" for x, y, z in vertices] + [f"f {a} {b} {c}" for a, b, c in faces + 1]
    file.write_text("\n".join(lines))
    plain = vertices.astype("f4"), faces.astype("u4")
    meshes = [file, voxelize.read_mesh(file), plain, [vertices.tolist(), faces.tolist()]]
    grids = voxelize.voxelize_many(meshes, mode="solid", **GRID)
    assert_array_equal(grids.numpy(), SOLIDS[[0] * 4])
    with pytest.raises(voxelize.Error, match="box.obj"):
        grids[0].save(file, format="obj")


@pytest.mark.parametrize(
    ("bad", "error"),
    [
        ((MESHES[0][0], MESHES[0][1] + 5), voxelize.InputError),
        ((MESHES[0][0] * np.nan, MESHES[0][1]), voxelize.InputError),
        ((MESHES[0][0][:, :2], MESHES[0][1]), voxelize.InputError),
        ("missing.obj", voxelize.InputError),
        (None, TypeError),
    ],
)
def test_a_bad_mesh_is_named_by_its_number(bad, error):
    with pytest.raises(error, match="^mesh 3: "):
        voxelize.voxelize_many([*MESHES[:3], bad, *MESHES[3:]], resolution=8)


def test_what_is_not_a_list_of_meshes_is_refused():
    with pytest.raises(voxelize.OptionError, match="empty"):
        voxelize.voxelize_many([])
    with pytest.raises(TypeError, match="use voxelize"):
        voxelize.voxelize_many("bunny.obj")


def test_grids_of_different_dims_list_but_do_not_stack():
    grids = voxelize.voxelize_many(MESHES, voxel_size=1, mode="solid")
    assert len(grids.coords()) == SOLIDS.sum()
    with pytest.raises(voxelize.OptionError, match="grid 1 is"):
        grids.numpy()


def test_a_warning_comes_once_with_the_first_mesh():
    vertices, faces = MESHES[0]
    meshes = [MESHES[0], *[(vertices, faces[1:])] * 3]
    with pytest.warns(voxelize.VoxelizeWarning, match=r"^mesh 1 \(and 2 more\): ") as raised:
        grids = voxelize.voxelize_many(meshes, mode="solid", **GRID)
        codes = [[warning.code for warning in grid.warnings] for grid in grids]
    assert len(raised) == 1
    assert codes == [[], ["open_mesh"], ["open_mesh"], ["open_mesh"]]


def test_the_manuals_data_loader(tmp_path, monkeypatch):
    pytest.importorskip("torch")
    (tmp_path / "models").mkdir()
    for number in range(1, 5):
        vertices, faces = box((0, 0, 0), (64, 64, 16 * number))
        lines = [f"v {x} {y} {z}" for x, y, z in vertices] + [
            f"f {a} {b} {c}" for a, b, c in faces + 1
        ]
        (tmp_path / "models" / f"{number}.obj").write_text("\n".join(lines))
    monkeypatch.chdir(tmp_path)
    (source,) = [source for source in examples("python.md", "python") if "DataLoader" in source]
    names = {"voxelize": voxelize}
    exec(source, names)
    assert names["batch"].shape == (4, 1, 64, 64, 64)
    assert names["batch"].sum((1, 2, 3, 4)).tolist() == [64 * 64 * 16 * n for n in range(1, 5)]
