"""Units, up axes, transforms and labels' numbers, from the command line."""

import json
from pathlib import Path

import numpy as np
import pytest
from cli_support import write, write_box
from PIL import Image
from sample_files import box_triangles, gltf_of, object_3mf, package_3mf, stl_of

SIXTEEN = "--bounds 0,0,0,16,16,16 --res 16"


def extent(file="a.npy"):
    """The first and the last set voxel, which must fill the box between them."""
    voxels = np.argwhere(np.load(file))
    low, high = voxels.min(0), voxels.max(0)
    assert len(voxels) == np.prod(high - low + 1)
    return low.tolist(), high.tolist()


def cube_3mf(name, side, unit):
    write(name, package_3mf(object_3mf(1, box_triangles(0, side)), 1, unit))


@pytest.mark.parametrize(
    "options",
    [
        "--scale 2 --rotate 0,0,90 --translate 8,1,1",
        "--translate 8,1,1 --rotate=0,0,-270 --scale 2,2,2",
        "--transform 0,-2,0,8,2,0,0,1,0,0,2,1,0,0,0,1",
    ],
)
def test_scale_then_rotation_then_translation(voxelize, options):
    write_box("a.obj", 0, (1, 2, 3))
    report = voxelize.report(f"a.obj {SIXTEEN} --mode solid {options} -o a.npy")
    assert extent() == ([4, 1, 1], [7, 2, 6])
    matrix = [[0, -2, 0, 8], [2, 0, 0, 1], [0, 0, 2, 1], [0, 0, 0, 1]]
    assert report["transform"] == json.loads(Path("a.npy.json").read_text())["transform"] == matrix
    assert (report["mesh_min"], report["mesh_max"]) == ([4, 1, 1], [8, 3, 7])


def test_rotation_is_about_x_first(voxelize):
    report = voxelize.report("box.obj --rotate 90,30,0 -r 8")
    c, s = np.cos(np.pi / 6), 0.5
    expected = np.array([[c, 0, s], [0, 1, 0], [-s, 0, c]]) @ [[1, 0, 0], [0, 0, -1], [0, 1, 0]]
    assert np.allclose(np.array(report["transform"])[:3, :3], expected, atol=1e-15)


def test_a_mirror_keeps_normals_outward(voxelize):
    write_box("a.obj", (-6.5, 1.5, 1.5), (-1.5, 6.5, 6.5))
    voxelize(f"a.obj {SIXTEEN} --scale=-1,1,1 --channels normal -o a.npy")
    normals = np.load("a.normal.npy")
    assert (normals[1, 4, 4].tolist(), normals[6, 4, 4].tolist()) == ([-1, 0, 0], [1, 0, 0])


def test_to_up_goes_by_each_files_own_axis(voxelize):
    write_box("y.obj", 0, (1, 5, 2))
    write("z.stl", stl_of(box_triangles((1, -2, 0), (2, 0, 5))))
    report = voxelize.report("y.obj z.stl --merge --to-up z -r 8")
    assert (report["mesh_min"], report["mesh_max"]) == ([0, -2, 0], [2, 0, 5])
    assert voxelize.report("z.stl --to-up y -r 8")["mesh_max"] == [2, 5, 2]
    assert voxelize.report("z.stl --up y --to-up y -r 8")["mesh_max"] == [2, 0, 5]


def test_normalize_comes_last(voxelize):
    write_box("a.obj", (1, 2, 3), (3, 6, 4))
    report = voxelize.report("a.obj --normalize 1 --scale 4,1,1 --translate 9,9,9 -r 8")
    assert (report["mesh_min"], report["mesh_max"]) == ([-0.5, -0.25, -1 / 16], [0.5, 0.25, 1 / 16])
    assert (np.array(report["transform"]) @ [3, 6, 4, 1]).tolist() == [0.5, 0.25, 1 / 16, 1]


def test_units_convert_only_what_states_one(voxelize):
    cube_3mf("inch.3mf", 1, "inch")
    write("metre.gltf", gltf_of(box_triangles(0, 0.5)))
    reports = voxelize.reports("inch.3mf metre.gltf box.obj --units cm -r 8")
    sides = {name: report["mesh_max"][0] for name, report in reports.items()}
    assert sides == pytest.approx({"inch.3mf": 2.54, "metre.gltf": 50, "box.obj": 8})
    for order in ("inch.3mf box.obj", "box.obj inch.3mf"):
        merged = voxelize.report(f"{order} --merge --units cm --mode solid --voxel-size 1")
        assert merged["mesh_max"] == pytest.approx([8, 8, 8])
    assert voxelize.report("box.obj metre.gltf --merge -r 8")["mesh_max"] == [8, 8, 8]


def test_3mf_files_come_to_the_first_ones_unit(voxelize):
    cube_3mf("inch.3mf", 1, "inch")
    cube_3mf("mm.3mf", 10, "millimeter")
    solid = "--voxel-size 1 --mode solid"
    assert voxelize.report(f"mm.3mf inch.3mf --merge {solid}")["voxels"] == 25**3
    assert voxelize.report(f"box.obj mm.3mf inch.3mf --merge {solid}")["voxels"] == 25**3
    assert voxelize.report("inch.3mf mm.3mf --merge -r 8")["mesh_max"] == [1, 1, 1]
    for fixed in ("", "--bounds 0,0,0,26,26,26"):
        reports = voxelize.reports(f"mm.3mf inch.3mf --shared-grid {solid} {fixed}")
        assert (reports["mm.3mf"]["voxels"], reports["inch.3mf"]["voxels"]) == (1000, 25**3)
        assert reports["inch.3mf"]["transform"][0][0] == 25.4
    assert voxelize.reports(f"mm.3mf inch.3mf {solid}")["inch.3mf"]["voxels"] == 1


def test_a_3mf_sub_model_with_no_unit_is_in_millimetres(voxelize):
    part = f"<model><resources>{object_3mf(1, box_triangles(0, 254))}</resources></model>"
    whole = '<object id="2"><components><component objectid="1" path="/3D/a.model"/></components>'
    write("a.3mf", package_3mf(whole + "</object>", 2, "inch", {"3D/a.model": part}))
    assert voxelize.report("a.3mf -r 8")["mesh_max"] == pytest.approx([10, 10, 10])


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("--scale 1,0,1", "--scale is singular"),
        ("--transform 1,2,3,0,2,4,6,0,0,0,1,0,0,0,0,1", "--transform is a singular matrix"),
        ("--transform 1,0,0,0,0,1,0,0,0,0,1,0,5,5,5,1", "last row"),
        ("--transform 1,0,0,0,0,1,0,0,0,0,1,0,0,0,0,1 --scale 2", "takes the place of"),
        ("--transform 1,0,0", "16 numbers"),
        ("--normalize 0", "above 0"),
        ("--units ft", "mm, cm, m, in"),
        ("--label-values 0", "from 1 to 65,535"),
        ("--label-values 3,3", "different numbers"),
        ("--label-values 70000", "from 1 to 65,535"),
        ("--like a.nii --res 8", "--like fixes the grid"),
    ],
)
def test_wrong_options(voxelize, options, cause):
    assert cause in voxelize.refuses(f"box.obj {options}")


def test_labels_take_their_values_and_are_counted(voxelize):
    write_box("organ.obj", 2, 14)
    write_box("tumour.obj", 5, 11)
    line = f"--merge --mode solid {SIXTEEN} -o a.npy"
    report = voxelize.report(f"organ.obj tumour.obj {line} --label-values 300,7")
    expected = np.zeros((16, 16, 16))
    expected[2:14, 2:14, 2:14], expected[5:11, 5:11, 5:11] = 300, 7
    assert np.array_equal(np.load("a.label.npy"), expected)
    assert (report["label_values"], report["label_voxels"]) == ([300, 7], [1512, 216])
    assert "empty_label" not in str(report["warnings"])

    report = voxelize.report(f"tumour.obj organ.obj {line} --channels label --label-priority last")
    assert (report["label_values"], report["label_voxels"]) == ([1, 2], [0, 1728])
    (message,) = [each["message"] for each in report["warnings"] if each["code"] == "empty_label"]
    assert "tumour.obj" in message and "--label-priority" in message

    wrong = voxelize.report(f"tumour.obj organ.obj {line} --label-values 1,2,3", status=1)
    assert "makes 2, not 3" in wrong["error"]


def test_labels_in_full_regions_are_numbered_too(voxelize):
    report = voxelize.report("box.obj --mode solid -r 40 --label-values 900 -o a.npy --preview")
    assert report["label_voxels"] == [40**3] and (np.load("a.label.npy") == 900).all()
    assert "up to 255" in voxelize("box.obj -r 8 --label-values 900 -o a.vox", status=1).error


def test_png_layers_carry_their_pixel_size(voxelize):
    def millimetres(line):
        voxelize(f"{line} -o a.png")
        return [25.4 / dots for dots in Image.open("a_0000.png").info["dpi"]]

    cube_3mf("inch.3mf", 1, "inch")
    assert millimetres("box.obj --voxel-size 0.05,0.1,8") == pytest.approx([0.05, 0.1])
    assert millimetres("box.obj --voxel-size 1 --units cm") == pytest.approx([10, 10])
    assert millimetres("inch.3mf --voxel-size 0.01,0.01,1") == pytest.approx([0.254] * 2, 1e-3)


def test_png_names_sort_past_9999_layers(voxelize):
    layers = voxelize.report("box.obj --bounds 0,0,0,8,8,8 -r 1,1,10001 -o a.png")["companions"]
    assert layers == [f"a_{z:05}.png" for z in range(10_001)]
    report = voxelize.report("box.obj -r 2 -o a.png")
    assert sorted(map(str, Path().glob("*.png"))) == report["companions"]
