"""With no option, an output holds what its format calls for."""

import io
import json
from pathlib import Path

import numpy as np
import pytest
from cli_support import box_text, write, write_box
from numpy.testing import assert_allclose, assert_array_equal
from sample_files import box_triangles, gltf_of, object_3mf, package_3mf, stl_of
from sample_scenes import dae_of
from write.output_readers import read_vox

itk = pytest.importorskip("SimpleITK")
trimesh = pytest.importorskip("trimesh")

LEAF = (
    "mtllib leaf.mtl\nv 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\nvt 0 0\nvt 1 0\nvt 1 1\nvt 0 1\n"
    "usemtl a\nf 1/1 2/2 3/3 4/4\n"
)


def voxels_of(file):
    return itk.GetArrayFromImage(itk.ReadImage(file)).T


def write_leaf(alphas, green=200):
    """A green square, with these alphas along x."""
    texels = np.zeros((16, 16, 4), np.uint8)
    texels[..., 1], texels[..., 3] = green, alphas
    stream = io.BytesIO()
    pytest.importorskip("PIL.Image").fromarray(texels).save(stream, "png")
    write("leaf.png", stream.getvalue())
    write("leaf.mtl", "newmtl a\nmap_Kd leaf.png\n")
    write("leaf.obj", LEAF)


@pytest.fixture
def pair(voxelize):
    write_box("left.obj", 0.5, 4.5)
    write_box("right.obj", (4.5, 0.5, 0.5), (14.5, 4.5, 4.5))
    itk.WriteImage(itk.Image(16, 6, 6, itk.sitkInt16), "scan.nii.gz")
    labels = np.zeros((16, 6, 6))
    labels[1:5, 1:5, 1:5], labels[5:15, 1:5, 1:5] = 1, 2
    return labels


@pytest.mark.parametrize("name", ["a.mnc", "a.TIF", "a.schem", "a.vdbb", "a.off"])
def test_an_extension_that_cannot_be_written_is_refused(voxelize, name):
    assert "nii.gz, seg.nrrd" in voxelize.refuses(f"box.obj -o {name}")
    voxelize(f"box.obj -r 4 -o {name} --format raw")
    assert Path(name).stat().st_size == 64


@pytest.mark.parametrize(
    ("output", "mode"),
    [
        *((f"a.{name}", "filled") for name in ("stl", "glb", "obj --mesh blocks")),
        *(("a.ply --mesh smooth", "sdf"), ("a.stl --mesh smooth --hollow 1", "sdf")),
        *(("a.seg.nrrd", "solid"), ("a.stl --mode thin", "thin")),
        *((f"a.{name}", "surface") for name in ("nii", "nrrd", "ply", "vdb")),
    ],
)
def test_the_output_picks_the_mode(voxelize, output, mode):
    assert voxelize.report(f"box.obj -r 16 -o {output}")["mode"] == mode


def test_blocks_that_touch_along_an_edge_stay_apart_in_stl(voxelize):
    cells = np.argwhere(np.random.default_rng(1).random((6, 6, 6)) < 0.4)
    write("a.obj", "".join(box_text(tuple(cell + 0.1), tuple(cell + 0.9)) for cell in cells))
    voxelize("a.obj --voxel-size 1 -o a.stl")
    mesh = trimesh.load_mesh("a.stl")
    assert mesh.is_watertight and mesh.is_winding_consistent
    assert mesh.volume == pytest.approx(len(cells), rel=0.02)


@pytest.mark.parametrize("name", ["a.seg.nrrd", "a.nii.gz", "a.nrrd"])
def test_a_merge_on_a_scan_is_a_segmentation(voxelize, pair, name):
    report = voxelize.report(f"left.obj right.obj --merge --like scan.nii.gz -o {name}")
    assert report["labels"] == ["left", "right"]
    assert_array_equal(voxels_of(name), pair)
    voxelize("left.obj right.obj --merge --like scan.nii.gz -o b.nii --channels off")
    assert_array_equal(voxels_of("b.nii"), pair > 0)


def test_every_segment_has_the_extent_of_all(voxelize, pair):
    voxelize("left.obj right.obj --merge --like scan.nii.gz -o a.seg.nrrd")
    image = itk.ReadImage("a.seg.nrrd")
    assert {image.GetMetaData(f"Segment{i}_Extent") for i in (0, 1)} == {"1 14 1 4 1 4"}


@pytest.mark.parametrize("mode", ["sdf --band 1", "fraction"])
def test_a_segmentation_is_the_inside(voxelize, mode):
    write_box("low.obj", 0.25, (29.75, 29.75, 20))
    write_box("high.obj", (0.25, 0.25, 20), (29.75, 29.75, 44.25))
    grid = "--bounds=-2,-2,-2,32,32,48 --voxel-size 1"
    voxelize(f"low.obj high.obj --merge {grid} --mode {mode} -o a.seg.nrrd")
    expected = np.zeros((34, 34, 50))
    expected[2:32, 2:32, 2:22], expected[2:32, 2:32, 22:46] = 1, 2
    # The corners are under half full.
    expected[2:32:29, 2:32:29, 2] *= mode != "fraction"
    assert_array_equal(voxels_of("a.seg.nrrd"), expected)


def test_touching_labels_of_a_level_set_are_meshed_apart(voxelize):
    write_box("low.obj", 0, (30, 30, 20))
    write_box("high.obj", (0, 0, 20), (30, 30, 44))
    voxelize("low.obj high.obj --merge --voxel-size 1 --mesh smooth --channels label -o a.glb")
    volumes = sorted(mesh.volume for mesh in trimesh.load_scene("a.glb").geometry.values())
    assert_allclose(volumes, [30 * 30 * 20, 30 * 30 * 24], rtol=0.01)


def test_npz_keeps_the_inside_of_a_level_set(voxelize):
    write("a.obj", box_text(0, 30) + box_text(35, 41))
    for name in "a.npz", "a.npy":
        voxelize(f"a.obj --voxel-size 0.5 --mode sdf -o {name}")
    arrays, expected = np.load("a.npz"), np.load("a.npy")
    assert arrays["background"] == 1.5 and len(arrays["inside"]) == 60**2 + 12**2
    dense = np.full(expected.shape, arrays["background"])
    for x, y, first, last in arrays["inside"].astype(int):
        dense[x, y, first : last + 1] *= -1
    dense[tuple(arrays["coord"].T)] = arrays["values"]
    assert_array_equal(dense, expected)


def test_colours_go_into_vox_and_glb(voxelize):
    write("red.obj", "mtllib red.mtl\nusemtl red\n" + box_text())
    write("red.mtl", "newmtl red\nKd 1 0 0\n")
    for mode in "surface", "solid":
        voxelize(f"red.obj -r 40 --mode {mode} -o a.vox")
        assert np.unique(read_vox(Path("a.vox"))[1], axis=0).tolist() == [[255, 0, 0]]
    for line, is_coloured in ("red.obj", True), ("red.obj --channels off", False), ("box.obj", 0):
        voxelize(f"{line} -r 4 -o a.glb")
        assert (b"COLOR_0" in Path("a.glb").read_bytes()) == is_coloured


@pytest.mark.parametrize("name", ["a.stl", "a.glb", "a.obj"])
def test_a_mesh_with_no_triangle_is_an_error(voxelize, name):
    write_box("small.obj", 0, (0.01, 0.02, 0.03))
    error = voxelize(f"small.obj --mode solid --voxel-size 0.2 -o {name}", status=1).error
    assert "0.01 x 0.02 x 0.03" in error and "--voxel-size" in error and "--res" not in error
    assert not Path(name).exists()


def test_glb_is_upright_and_in_metres(voxelize):
    write("tall.stl", stl_of(box_triangles(0, (10, 20, 40))))
    for more, size in ("--units mm", 0.001), ("", 1), ("--units mm --to-up y", 0.001):
        voxelize(f"tall.stl --voxel-size 2 {more} -o a.glb")
        mesh = trimesh.load_mesh("a.glb")
        assert_allclose(mesh.bounds / size, [(0, 0, -20), (10, 40, 0)], atol=1e-4)
        assert mesh.volume > 0
    write("tall.3mf", package_3mf(object_3mf(1, box_triangles(0, (10, 20, 40))), 1))
    voxelize("tall.3mf --normalize 1 -r 8 -o a.glb")
    assert_allclose(trimesh.load_mesh("a.glb").extents, (0.25, 1, 0.5), atol=1e-6)


@pytest.mark.parametrize("name", ["a.nii", "a.seg.nrrd"])
def test_medical_images_are_in_millimetres(voxelize, name):
    write("dm.gltf", gltf_of(box_triangles(0, 0.1)))
    voxelize(f"dm.gltf -r 10 -o {name}")
    assert_allclose(itk.ReadImage(name).GetSpacing(), 10, rtol=1e-6)
    assert voxelize.report(f"dm.gltf --like {name} -o b.nii")["voxels"] == 1000
    write_box("cm.obj", 0, 5)
    assert voxelize.report(f"cm.obj --units cm --like {name} -o b.nii")["voxels"] == 125
    voxelize("dm.gltf -r 16 --mode sdf -o b.nii")
    assert voxels_of("b.nii")[3, 8, 8] == pytest.approx(-5, rel=1e-5)


@pytest.mark.parametrize("name", ["a.vdb", "a.npy", "a.nrrd"])
def test_a_grid_of_ours_keeps_its_unit(voxelize, name):
    write("dm.gltf", gltf_of(box_triangles(0, 0.1)))
    write("part.3mf", package_3mf(object_3mf(1, box_triangles(0, 50)), 1))
    voxelize(f"dm.gltf -r 10 -o {name}")
    like = name + ".json" * name.endswith("npy")
    for mesh, voxels in ("dm.gltf", 1000), ("part.3mf", 125):
        assert voxelize.report(f"{mesh} --like {like} -m solid -o b.vdb")["voxels"] == voxels


@pytest.mark.parametrize("output", ["a.stl", "a.obj --mesh smooth", "a.ply --mesh blocks"])
def test_a_repair_keeps_the_patient_space(voxelize, output):
    write("ras.stl", stl_of(box_triangles(0, 8), "SPACE=RAS"))
    voxelize(f"ras.stl -r 12 -o {output}")
    assert voxelize.report(f"{output.split()[0]} -r 4")["space"] == "ras"


def test_stated_units_and_axes_follow_the_first(voxelize):
    write("a.gltf", gltf_of(box_triangles(0, (0.1, 0.4, 0.1))))
    write("b.3mf", package_3mf(object_3mf(1, box_triangles((200, -100, 0), (300, 0, 400))), 1))
    write("c.stl", stl_of(box_triangles((0.4, 0, 0), (0.5, 0.4, 0.1))))
    options = "--mode solid --voxel-size 0.05"
    for inputs in "a.gltf b.3mf c.stl", "c.stl a.gltf b.3mf":
        merged = voxelize.report(f"{inputs} --merge {options} -o all.vdb")
        assert (merged["dims"], merged["voxels"]) == ([10, 8, 2], 96)
        for report in voxelize.reports(f"{inputs} --shared-grid {options}").values():
            assert (report["dims"], report["voxels"]) == ([10, 8, 2], 32)


def test_an_unusual_up_axis_is_turned_upright(voxelize):
    text = dae_of(box_triangles(0, (4, 1, 2)))
    write("a.dae", text.replace(b"Z_UP", b"X_UP"))
    report = voxelize.report("a.dae -r 4")
    assert report["transform"][1] == [1, 0, 0, 0]
    assert np.linalg.det(report["transform"]) == 1


@pytest.mark.parametrize("mode", ["surface", "filled"])
def test_a_mask_in_the_colour_texture_cuts(voxelize, mode):
    write_leaf([255] * 8 + [0] * 8)
    line = f"leaf.obj -r 16 --tight --mode {mode} -o a.npz"
    assert voxelize.report(line)["voxels"] == 128
    assert voxelize.report(f"{line} --alpha-cutoff off")["voxels"] == 256
    voxelize(f"{line} --channels color")
    assert np.load("a.npz")["color"].tolist() == [[0, 200, 0]] * 128


@pytest.mark.parametrize("seed", range(4))
def test_a_mask_that_would_hide_painted_faces_marks_something_else(voxelize, seed):
    corners = [(x, y) for x in range(17) for y in range(17)]
    lines = [f"v {x} {y} 0\nvt {x / 16} {y / 16}" for x, y in corners]
    quads = [
        (i, i + 17, i + 18, i + 1) for i in (1 + 17 * x + y for x, y in corners if max(x, y) < 16)
    ]
    lines += ["f " + " ".join(f"{i}/{i}" for i in quad) for quad in quads]
    paint = np.random.default_rng(seed).integers(0, 256, (16, 16))
    for green, voxels in (200, 128), (paint, 256):
        write_leaf([255] * 8 + [0] * 8, green)
        write("fine.obj", "\n".join(["mtllib leaf.mtl", "usemtl a", *lines]))
        assert voxelize.report("fine.obj -r 16")["voxels"] == voxels
        assert voxelize.report("leaf.obj -r 16")["voxels"] == 128


def test_a_mask_cuts_in_dae_too(voxelize):
    write("a.dae", dae_of(box_triangles(0, 4), texture="leaf.png"))
    write_leaf([255] * 16)
    whole = voxelize.report("a.dae -r 8")["voxels"]
    write_leaf([0] * 15 + [255])
    assert voxelize.report("a.dae -r 8")["voxels"] < whole / 2
    assert voxelize.report("a.dae -r 8 --alpha-cutoff off")["voxels"] == whole


@pytest.mark.parametrize("seed", range(8))
def test_an_alpha_that_is_no_mask_cuts_only_when_asked(voxelize, seed):
    gloss = np.random.default_rng(seed).integers(0, 256, 16) * (seed != 0)
    write_leaf(gloss)
    line = "leaf.obj -r 16 --tight"
    assert voxelize.report(line)["voxels"] == 256
    assert voxelize.report(f"{line} --alpha-cutoff 0.5")["voxels"] == 16 * (gloss >= 128).sum()


def test_materials_that_cut_nothing_are_not_missed(voxelize):
    write("a.obj", "mtllib gone.mtl\nusemtl a\n" + box_text())
    write("b.obj", "mtllib b.mtl\nusemtl a\n" + box_text())
    write("b.mtl", "newmtl a\nd 0\nmap_Kd gone.jpg\n")
    for report in voxelize.reports("a.obj b.obj -r 4").values():
        assert (report["voxels"], report["warnings"]) == (56, [])


def test_advice_names_only_options_that_the_run_can_take(voxelize, pair):
    write_box("far.obj", 100, 104)
    write_box("plate.obj", (0, 0, 1.1), (14, 5, 1.2))
    for mesh in "far.obj", "plate.obj":
        warnings = json.dumps(voxelize.report(f"{mesh} --like scan.nii.gz -o a.nii")["warnings"])
        assert "--like" in warnings and "--res" not in warnings and "--bounds" not in warnings
    error = voxelize("box.obj --voxel-size 0.0002 -o a.raw", status=1).error
    assert "voxels a side would fit" in error and "--res" not in error
