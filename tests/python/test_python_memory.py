"""Meshes that never were files of their own: bytes, archives, pickles and other libraries'."""

import io
import pickle
import tarfile
import zipfile

import numpy as np
import pytest
import trimesh
from PIL import Image
from python_support import BOX_OPTIONS, BOX_VOXELS, box
from sample_files import box_triangles, gltf_of, obj_of, object_3mf, package_3mf, stl_of

import voxelize

BOX = box_triangles((1, 2, 3), (4, 7, 12))
CONTENTS = {
    "obj": obj_of(BOX).encode(),
    "stl": stl_of(BOX),
    "gltf": gltf_of(BOX).encode(),
    "3mf": package_3mf(object_3mf(1, BOX), 1),
}


def assert_is_the_box(mesh):
    assert np.array_equal(voxelize.voxelize(mesh, **BOX_OPTIONS).numpy(), BOX_VOXELS)


def textured_files():
    triangle = b"v 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\nf 1/1 2/1 3/1\n"
    picture = io.BytesIO()
    Image.new("RGB", (2, 2), (10, 200, 30)).save(picture, "png")
    return {
        "a.obj": b"mtllib looks/a.mtl\nusemtl m\n" + triangle,
        "looks/a.mtl": b"newmtl m\nKd 1 1 1\nmap_Kd maps\\t.png\n",
        "looks/maps/t.png": picture.getvalue(),
    }


def colours_of(mesh):
    grid = voxelize.voxelize(mesh, res=4, channels="color")
    return np.unique(grid.values("color"), axis=0).tolist()


@pytest.mark.parametrize("format", CONTENTS)
def test_bytes_and_file_objects(format):
    data = CONTENTS[format]
    for contents in (data, bytearray(data), memoryview(data), io.BytesIO(data)):
        assert_is_the_box(voxelize.read_mesh(contents, format=format))
    assert_is_the_box(voxelize.read_mesh(io.BytesIO(data)))
    up = "z" if format in ("stl", "3mf") else "y"
    assert np.array_equal(
        voxelize.voxelize(voxelize.read_mesh(io.BytesIO(data)), to_up=up, res=4).transform,
        np.eye(4),
    )


def test_bad_contents_and_formats():
    with pytest.raises(voxelize.InputError, match="cut short"):
        voxelize.read_mesh(CONTENTS["stl"][:300], format="stl")
    with pytest.raises(voxelize.InputError, match="empty"):
        voxelize.read_mesh(b"", format="obj")
    with pytest.raises(voxelize.OptionError, match="use one of: .*glb"):
        voxelize.read_mesh(CONTENTS["obj"], format="usd")
    with pytest.raises(TypeError, match="bytes or a file object"):
        voxelize.read_mesh(5)


def test_side_files_come_from_archives():
    files, zipped, tarred = textured_files(), io.BytesIO(), io.BytesIO()
    with zipfile.ZipFile(zipped, "w") as one, tarfile.open(fileobj=tarred, mode="w") as other:
        for name, data in files.items():
            one.writestr(name, data)
            entry = tarfile.TarInfo(name)
            entry.size = len(data)
            other.addfile(entry, io.BytesIO(data))
    tar = tarfile.open(fileobj=io.BytesIO(tarred.getvalue()))
    for find in (zipfile.ZipFile(zipped).read, tar.extractfile, files):
        mesh = voxelize.read_mesh(tar.extractfile("a.obj"), color=True, side_files=find)
        assert colours_of(mesh) == [[10, 200, 30]]
    buffer = {"a b.bin": BOX.astype("<f4").tobytes()}
    assert_is_the_box(voxelize.read_mesh(io.StringIO(gltf_of(BOX, "a%20b.bin")), side_files=buffer))


def test_contents_never_look_on_the_disk(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "a.bin").write_bytes(BOX.astype("<f4").tobytes())
    with pytest.raises(voxelize.InputError, match="missing"):
        voxelize.read_mesh(gltf_of(BOX, "a.bin").encode(), format="gltf")
    with pytest.raises(ZeroDivisionError):
        voxelize.read_mesh(
            gltf_of(BOX, "a.bin").encode(), format="gltf", side_files=lambda _: 1 / 0
        )


def test_a_pickled_mesh_keeps_its_looks_parts_and_unit():
    files = textured_files()
    mesh = voxelize.read_mesh(files["a.obj"], color=True, label_by="material", side_files=files)
    mesh = pickle.loads(pickle.dumps(mesh))
    assert colours_of(mesh) == [[10, 200, 30]]
    assert voxelize.voxelize(mesh, res=4, channels="label").labels == ["m"]
    inches = pickle.loads(
        pickle.dumps(voxelize.read_mesh(package_3mf(object_3mf(1, BOX), 1, "inch")))
    )
    assert voxelize.voxelize(inches, units="mm", res=4).transform[0][0] == 25.4


def test_merge_takes_every_kind_of_mesh(tmp_path):
    cubes = [box((x, 0, 0), (x + 2, 2, 2)) for x in (0, 3, 6, 9)]
    for name, (vertices, faces) in zip("ab", cubes, strict=False):
        (tmp_path / f"{name}.obj").write_text(obj_of(vertices[faces]))
    meshes = [
        tmp_path / "a.obj",
        voxelize.read_mesh(tmp_path / "b.obj"),
        cubes[2],
        trimesh.Trimesh(*cubes[3]),
    ]
    grid = voxelize.voxelize(meshes, merge=True, voxel_size=1, mode="solid", channels="label")
    assert grid.labels == ["a.obj", "b.obj", "mesh 3", "mesh 4"]
    assert grid.numpy("label")[:, 0, 0].tolist() == [1, 1, 0, 2, 2, 0, 3, 3, 0, 4, 4]
    with pytest.raises(voxelize.OptionError, match="merge=True"):
        voxelize.voxelize(cubes[:2])
    with pytest.raises(voxelize.InputError, match="out of range"):
        voxelize.voxelize([(cubes[0][0], cubes[0][1] + 1), cubes[1]], merge=True)


def test_merged_3mf_meshes_come_to_one_unit():
    cubes = (("millimeter", 10), ("inch", 1))
    meshes = [
        voxelize.read_mesh(package_3mf(object_3mf(1, box_triangles(0, side)), 1, unit))
        for unit, side in cubes
    ]
    assert voxelize.voxelize(meshes, merge=True, voxel_size=1, mode="solid").voxel_count == 25**3


def test_a_scene_keeps_its_objects_as_labels():
    scene = trimesh.Scene()
    scene.add_geometry(trimesh.Trimesh(*box((0, 0, 0), (2, 2, 2))), "left", "cube")
    scene.graph.update(
        "right", matrix=trimesh.transformations.translation_matrix((3, 0, 0)), geometry="cube"
    )
    scene.add_geometry(trimesh.PointCloud([[9, 9, 9]]), "points")
    grid = voxelize.voxelize(scene, voxel_size=1, mode="solid", channels="label")
    names = [["", *grid.labels][label] for label in grid.numpy("label")[:, 0, 0]]
    assert names == ["left", "left", "", "right", "right"]


def test_pyvista_polygons_strips_and_colours():
    pyvista = pytest.importorskip("pyvista")
    quads = pyvista.Box((1, 4, 2, 7, 3, 12))
    assert_is_the_box(quads)
    assert_is_the_box(quads.triangulate().strip())
    for data, count in ((quads.point_data, 8), (quads.cell_data, 6)):
        quads.clear_data()
        data["rgb"] = np.tile(np.uint8([10, 200, 30]), (count, 1))
        assert colours_of(quads) == [[10, 200, 30]]
