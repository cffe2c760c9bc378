"""What `voxelize` takes: arrays, files, trimeshes and keywords."""

import os
import shutil

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from python_support import BOX_OPTIONS, BOX_VOXELS, box, command_line

import voxelize

VERTICES, FACES = box()


def assert_is_the_box(mesh):
    assert_array_equal(voxelize.voxelize(mesh, **BOX_OPTIONS).numpy(), BOX_VOXELS)


def test_main_job(bunny):
    grid = voxelize.voxelize(bunny)
    assert (grid.dims, grid.mode) == ((256, 256, 256), "surface")
    assert (grid.triangles_processed, grid.voxel_count) == (69_666, 228_399)
    assert grid.numpy().sum() == 228_399


@pytest.mark.parametrize("dtype", ["f2", "f4", "f8", "g", ">f4", ">f8", "u1", "i2", "i8"])
def test_vertex_dtypes(dtype):
    assert_is_the_box((VERTICES.astype(dtype), FACES))


@pytest.mark.parametrize("dtype", ["i1", "u1", "i2", "u2", "i4", "u4", "i8", "u8", ">i4", ">u8"])
def test_face_dtypes(dtype):
    assert_is_the_box((VERTICES, FACES.astype(dtype)))


LAYOUTS = {
    "columns": np.asfortranarray,
    "wider rows": lambda a: np.hstack([a, a])[:, 3:],
    "every other row": lambda a: np.repeat(a, 2, axis=0)[::2],
    "backwards": lambda a: a[::-1].copy()[::-1],
    "read-only and unaligned": lambda a: np.ndarray(a.shape, a.dtype, b"." + a.tobytes(), 1),
    "read-only": lambda a: np.ndarray(a.shape, a.dtype, a.tobytes()),
    "lists": np.ndarray.tolist,
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_layouts(layout):
    assert_is_the_box([LAYOUTS[layout](array) for array in (VERTICES, FACES.astype("i4"))])


@pytest.mark.parametrize("index", [-1, 8, 2**32, 2**32 + 1, -(2**32)])
def test_index_out_of_range_does_not_wrap(index):
    faces = FACES.copy()
    faces[5, 1] = index
    with pytest.raises(voxelize.InputError, match="8 vertices"):
        voxelize.voxelize((VERTICES, faces))


@pytest.mark.parametrize(
    ("mesh", "message"),
    [
        ((VERTICES[:, :2], FACES), r"vertices must have the shape \(n, 3\), not \(8, 2\)"),
        ((VERTICES[None], FACES), "vertices must have the shape"),
        ((VERTICES, FACES.reshape(9, 4)), "triangulate"),
        ((FACES, VERTICES), "faces must be integers"),
        ((VERTICES.astype(complex), FACES), "vertices must be real"),
        ((VERTICES, [[0, 1, 2], [0, 1]]), "faces must"),
        ((VERTICES, FACES[:0]), "no triangles"),
        ((VERTICES * np.nan, FACES), "finite"),
        ("missing.obj", "missing.obj"),
    ],
)
def test_bad_meshes(mesh, message):
    with pytest.raises(voxelize.InputError, match=message):
        voxelize.voxelize(mesh)


@pytest.mark.parametrize("mesh", [None, 3, [], VERTICES, (VERTICES, FACES, FACES)])
def test_what_is_no_mesh(mesh):
    with pytest.raises(TypeError, match="a mesh is a path"):
        voxelize.voxelize(mesh)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"resolution": 0}, "65,536"),
        ({"resolution": 2**32 + 64}, "65,536"),
        ({"resolution": 64.5}, "whole number"),
        ({"resolution": (8, 8)}, "1 or 3"),
        ({"resolution": 8, "res": 8}, "one of them"),
        ({"resolution": 8, "voxel_size": 1}, "not both"),
        ({"voxel_size": "1"}, "voxel_size takes"),
        ({"bounds": (0, 1)}, "6 numbers"),
        ({"mode": "soild"}, "solid"),
        ({"band": "wide"}, "band takes"),
        ({"channels": ["colour"]}, "color"),
        ({"label_by": "part"}, "object"),
        ({"device": "tpu"}, "cuda"),
        ({"threads": -1}, "threads"),
        ({"max_memory": "lots"}, "512M"),
    ],
)
def test_bad_options(options, message):
    with pytest.raises(voxelize.OptionError, match=message):
        voxelize.voxelize((VERTICES, FACES), **options)


def test_unknown_keywords_point_to_the_right_ones():
    with pytest.raises(TypeError, match="voxel_size"):
        voxelize.voxelize((VERTICES, FACES), pitch=1)
    with pytest.raises(TypeError, match="Grid.save"):
        voxelize.voxelize((VERTICES, FACES), format="npy")


@pytest.mark.filterwarnings("ignore::voxelize.VoxelizeWarning")
@pytest.mark.parametrize(
    ("options", "arguments"),
    [
        ({"res": np.int64(40)}, "--res 40"),
        ({"resolution": (20, 50, 30), "mode": "thin"}, "--res 20,50,30 --mode thin"),
        ({"resolution": 40, "tight": True, "pad": 2}, "--res 40 --tight --pad 2"),
        ({"voxel_size": (0.1, 0.2, 0.3), "mode": "filled"}, "--voxel-size .1,.2,.3 -m filled"),
        ({"bounds": np.array([[0, 0, 0], [1, 2, 3]]), "res": 30}, "--bounds 0,0,0,1,2,3 -r 30"),
        ({"res": 32, "mode": "solid", "inside": "parity"}, "-r 32 -m solid --inside parity"),
        ({"res": 32, "mode": "sdf"}, "-r 32 -m sdf"),
        ({"res": 32, "mode": "udf", "band": 1.5}, "-r 32 -m udf --band 1.5"),
        ({"res": 16, "mode": "sdf", "band": "full"}, "-r 16 -m sdf --band full"),
        ({"res": 32, "mode": "fraction", "max_memory": "64M"}, "-r 32 -m fraction"),
    ],
)
def test_equals_the_command_line(options, arguments, program, data_folder, tmp_path):
    expected, report = command_line(
        program, tmp_path, data_folder / "rocket.obj", *arguments.split()
    )
    grid = voxelize.voxelize(data_folder / "rocket.obj", **options)
    assert grid.numpy().dtype == expected.dtype
    assert_array_equal(grid.numpy(), expected)
    assert [list(grid.origin), list(grid.voxel_size), list(grid.dims), grid.voxel_count] == [
        report[key] for key in ("origin", "voxel_size", "dims", "voxels")
    ]


def test_merged_channels_equal_the_command_line(program, data_folder, tmp_path):
    files = [data_folder / "rocket.obj", data_folder / "knot.ply"]
    names = ["count", "normal", "color", "label"]
    arguments = ["--merge", "--res", "32", "--channels", ",".join(names)]
    _, report = command_line(program, tmp_path, *files, *arguments)
    grid = voxelize.voxelize(files, merge=True, resolution=32, channels=names)
    assert grid.labels == report["labels"]
    for name in names:
        assert_array_equal(grid.numpy(name), np.load(tmp_path / f"command.{name}.npy"))
    with pytest.raises(voxelize.OptionError, match="merge=True"):
        voxelize.voxelize(files)


def test_like_takes_another_grids_place():
    first = voxelize.voxelize(box((0, 0, 0), (6, 10, 14)), voxel_size=1)
    assert_array_equal(voxelize.voxelize(box(), like=first, mode="solid").numpy(), BOX_VOXELS)
    with pytest.raises(voxelize.OptionError, match="excludes"):
        voxelize.voxelize(box(), like=first, resolution=8)


def test_read_mesh_gives_views_that_outlive_it(data_folder):
    mesh = voxelize.read_mesh(data_folder / "bracket.stl")
    mesh.vertices[:] *= 2
    assert voxelize.voxelize(mesh, voxel_size=1, mode="solid").voxel_count == 8 * 6500
    with pytest.raises(voxelize.OptionError, match="color=True"):
        voxelize.voxelize(mesh, channels="color")
    vertices, faces = mesh.vertices, mesh.faces
    del mesh
    assert faces.shape == (20, 3) and vertices.max(axis=0).tolist() == [80, 60, 40]


def test_names_that_are_not_utf8(data_folder, tmp_path):
    name = os.fsdecode(b"caf\xe9.stl")
    with pytest.raises(voxelize.InputError, match="caf"):
        voxelize.voxelize(tmp_path / name)
    shutil.copy(data_folder / "bracket.stl", tmp_path / name)
    output = (tmp_path / name).with_suffix(".vdb")
    assert voxelize.voxelize(tmp_path / name, resolution=8).save(output) == [output]
    assert output.exists()


def test_torch_on_the_host():
    torch = pytest.importorskip("torch")
    vertices, faces = torch.tensor(VERTICES), torch.tensor(FACES)
    assert_is_the_box((vertices.bfloat16().requires_grad_(), faces.to(torch.uint8)))
    grid = voxelize.voxelize((vertices.T.contiguous().T, faces), device="cpu", **BOX_OPTIONS)
    assert grid.torch().tolist() == torch.from_dlpack(grid).tolist() == BOX_VOXELS.tolist()
    assert_array_equal(grid.coords("torch"), grid.coords())
    with pytest.raises(voxelize.InputError, match="8 vertices"):
        voxelize.voxelize((vertices, faces + 2**32))


def test_trimesh_and_its_scene():
    trimesh = pytest.importorskip("trimesh")
    assert_is_the_box(trimesh.Trimesh(VERTICES, FACES))
    scene = trimesh.Scene()
    moved_back = trimesh.transformations.translation_matrix((5, 0, 0))
    scene.add_geometry(trimesh.Trimesh(VERTICES - (5, 0, 0), FACES), transform=moved_back)
    assert_is_the_box(scene)


@pytest.mark.parametrize(("kind", "count"), [("vertex_colors", 8), ("face_colors", 12)])
def test_trimesh_colors(kind, count):
    trimesh = pytest.importorskip("trimesh")
    mesh = trimesh.Trimesh(VERTICES, FACES, **{kind: [(200, 100, 7, 255)] * count})
    colors = voxelize.voxelize(mesh, resolution=16, channels="color").values("color")
    assert np.unique(colors, axis=0).tolist() == [[200, 100, 7]]


def test_trimesh_texture_is_the_right_way_up():
    trimesh, image = pytest.importorskip("trimesh"), pytest.importorskip("PIL.Image")
    texels = np.zeros((16, 16, 3), np.uint8)
    texels[:8, :8] = (255, 0, 0)
    uv = np.array([(0, 0), (1, 0), (1, 1), (0, 1)])
    visual = trimesh.visual.TextureVisuals(uv=uv, image=image.fromarray(texels))
    quad = trimesh.Trimesh(np.pad(uv, ((0, 0), (0, 1))), [(0, 1, 2), (0, 2, 3)], visual=visual)
    colors = voxelize.voxelize(quad, resolution=16, tight=True, channels="color").numpy("color")
    assert colors[4, 12, 0].tolist() == [255, 0, 0]
    assert colors[4, 4, 0].tolist() == colors[12, 12, 0].tolist() == [0, 0, 0]
