"""Grids taken from images, and the images written on them, as ITK and nibabel read both."""

import gzip
import json
from pathlib import Path

import nibabel
import numpy as np
import pytest
import SimpleITK as itk
from cli_support import files_in, write
from sample_files import box_triangles, obj_of, stl_of
from sample_scans import LOW_HIGH, TO_RAS, box_in, geometry_of, oblique_scan, voxels_of, wanted

SOLID = "a.obj --mode solid"


def assert_same_geometry(file, image):
    written = itk.ReadImage(file)
    assert written.GetSize() == image.GetSize()
    assert np.allclose(geometry_of(written), geometry_of(image), rtol=0, atol=2e-5)


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize("kind", ["nii", "nii.gz", "nrrd", "nhdr"])
def test_a_box_round_some_voxels_gives_those(voxelize, seed, kind):
    itk.WriteImage(oblique_scan(seed), f"ct.{kind}")
    scan = itk.ReadImage(f"ct.{kind}")
    write("a.obj", obj_of(box_in(scan)))
    for output in ("a.nii", "a.nii.gz", "a.nrrd", "a.seg.nrrd"):
        report = voxelize.report(f"{SOLID} --like ct.{kind} -o {output}")
        assert (report["warnings"], report["companions"], report["space"]) == ([], [], "lps")
        assert_same_geometry(output, scan)
        assert np.array_equal(voxels_of(output), wanted(scan))
    image = nibabel.load("a.nii.gz")
    assert np.array_equal(image.get_fdata(), wanted(scan))
    for affine in (image.get_sform(), image.get_qform()):
        assert np.allclose(affine, TO_RAS @ geometry_of(scan), atol=1e-4)


@pytest.mark.parametrize("flips", [(1, 1, 1), (-1, -1, 1), (1, -1, 1), (-1, 1, -1), (1, 1, -1)])
def test_scans_along_the_axes(voxelize, flips):
    scan = oblique_scan(0)
    scan.SetDirection(np.diag(flips).ravel().tolist())
    itk.WriteImage(scan, "ct.nii")
    write("a.obj", obj_of(box_in(scan)))
    voxelize(f"{SOLID} --like ct.nii -o a.nii")
    assert np.array_equal(voxels_of("a.nii"), wanted(scan))
    assert np.allclose(nibabel.load("a.nii").get_qform(), TO_RAS @ geometry_of(scan), atol=1e-4)


@pytest.mark.parametrize("codes", [(0, 0), (1, 0), (0, 2), (1, 1), (1, 2), (2, 4)])
@pytest.mark.parametrize("unit", ["mm", "meter", "micron"])
def test_the_matrix_is_the_one_that_itk_takes(voxelize, codes, unit):
    header = nibabel.Nifti1Header(endianness=">" if unit == "mm" else "<")
    header.set_xyzt_units(unit)
    image = nibabel.Nifti1Image(np.zeros((5, 6, 7), "f4"), None, header)
    qform = geometry_of(oblique_scan(1))
    image.set_qform(qform, codes[0])
    image.set_sform(np.eye(4)[[1, 2, 0, 3]] @ qform, codes[1])
    image.header.set_zooms(oblique_scan(1).GetSpacing())
    nibabel.save(nibabel.Nifti1Image(image.dataobj, None, image.header), "ct.nii")
    voxelize("box.obj --scale 1e-4 --like ct.nii -o a.nrrd")
    assert np.allclose(*(geometry_of(itk.ReadImage(x)) for x in ("a.nrrd", "ct.nii")), rtol=1e-4)


def test_nifti_2_with_time(voxelize):
    scan = oblique_scan(3)
    series = np.zeros((*scan.GetSize(), 2), "u1")
    nibabel.save(nibabel.Nifti2Image(series, TO_RAS @ geometry_of(scan)), "ct.nii")
    voxelize("box.obj --like ct.nii -o a.nrrd")
    assert_same_geometry("a.nrrd", scan)


@pytest.mark.parametrize(
    "fields",
    [
        "space: RAS\nspace directions: (0, 2, 0) (1,0,0) (0,0,3)\nspace origin: (4, 5, 6)",
        "space: left-anterior-superior\nspace directions: (1,0,0) (0,2,0) (0,0,3)\n"
        "space origin: (4,5,6)\n# a: comment\nnote:=sizes: 9 9 9",
        "space dimension: 3\nspace directions: (1,0,0) (0,2,0) (0,0,3)",
        "spacings: 1 2 3\naxis mins: 4 5 6",
        "spacings: 1 2 3\naxis mins: 4 5 6\ncenterings: node node node",
        "content: nothing of its place",
    ],
)
@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_other_nrrd_headers(voxelize, fields, line_end):
    header = f"NRRD0005\ntype: uchar\ndimension: 3\nsizes: 2 3 4\n{fields}\nencoding: raw\n\n"
    write("ct.nrrd", header.replace("\n", line_end).encode() + bytes(24))
    voxelize("box.obj --like ct.nrrd -o a.nrrd")
    assert_same_geometry("a.nrrd", itk.ReadImage("ct.nrrd"))


@pytest.mark.parametrize("like", ["b.vdb", "b.npy.json", "b.nrrd", "b.color.nrrd"])
def test_our_own_outputs_give_their_grid(voxelize, like):
    itk.WriteImage(scan := oblique_scan(1), "ct.nrrd")
    write("a.obj", obj_of(box_in(scan)))
    voxelize(f"a.obj --like ct.nrrd --channels color -o b.{like.split('.json')[0].split('.')[-1]}")
    voxelize(f"{SOLID} --like {like} -o a.nrrd")
    assert_same_geometry("a.nrrd", scan)
    assert np.array_equal(voxels_of("a.nrrd"), wanted(scan))


def test_a_mesh_in_ras(voxelize):
    itk.WriteImage(scan := oblique_scan(2), "ct.nrrd")
    in_ras = box_in(scan) * (-1, -1, 1)
    write("plain.stl", stl_of(in_ras))
    write("slicer.stl", stl_of(in_ras, "3D Slicer output. SPACE=RAS"))
    write("slicer.obj", obj_of(in_ras, "3D Slicer output. SPACE=RAS"))
    write("lps.obj", obj_of(box_in(scan)))
    write("wrong.obj", obj_of(box_in(scan), "SPACE=RAS"))
    merges = ["lps.obj slicer.obj --merge", "slicer.obj lps.obj --merge"]
    for line in ("plain.stl --space ras", "slicer.stl", "wrong.obj --space lps", *merges):
        report = voxelize.report(f"{line} --mode solid --like ct.nrrd -o a.nii")
        assert np.array_equal(voxels_of("a.nii") > 0, wanted(scan)), line
        assert np.allclose(report["mesh_min"], box_in(scan).min((0, 1)), atol=1e-4)
    assert voxelize.report("slicer.obj --like ct.nrrd")["transform"] == TO_RAS.tolist()

    write("cube.stl", stl_of(box_triangles(0, 8), "SPACE=RAS"))
    for output in ("a.nii", "a.nrrd"):
        voxelize(f"cube.stl -r 8 -o {output}")
        assert itk.ReadImage(output).TransformIndexToPhysicalPoint((1, 2, 3)) == (-1.5, -2.5, 3.5)


@pytest.mark.parametrize("seed", [0, 1])
def test_modes_and_normals_on_a_turned_grid(voxelize, seed):
    scan = oblique_scan(seed)
    scan.SetSpacing((0.5, 0.5, 0.5))
    itk.WriteImage(scan, "ct.nrrd")
    write("a.obj", obj_of(box_in(scan, margin=0.25)))
    inner = np.zeros(scan.GetSize(), bool)
    inner[tuple(slice(low + 1, high) for low, high in zip(*LOW_HIGH, strict=True))] = True

    def run(options):
        voxelize(f"a.obj --like ct.nrrd {options} -o a.npy")
        return np.load("a.npy")

    for mode in ("filled", "enclosed"):
        assert np.array_equal(run(f"--mode {mode}"), wanted(scan))
    assert run("--mode fraction").sum() == pytest.approx(5.5 * 4.5 * 6.5, 1e-3)
    x, y, z = LOW_HIGH[0][0], 5, 7
    assert run("--mode sdf")[x - 1 : x + 2, y, z] == pytest.approx([0.375, -0.125, -0.625], 1e-3)
    assert np.array_equal(run("--channels normal"), wanted(scan) & ~inner)
    outward = -np.reshape(scan.GetDirection(), (3, 3))[:, 0]
    assert np.allclose(np.load("a.normal.npy")[x, y, z], outward, atol=1e-6)


def test_a_sheared_scan_has_voxels_but_no_distances(voxelize):
    scan = oblique_scan(0)
    scan.SetDirection((1, 0, 0, 0, 1, 0.6, 0, 0, 0.8))
    itk.WriteImage(scan, "ct.nrrd")
    write("a.obj", obj_of(box_in(scan)))
    voxelize(f"{SOLID} --like ct.nrrd -o a.nrrd")
    assert np.array_equal(voxels_of("a.nrrd"), wanted(scan))
    assert "sheared" in voxelize.refuses("a.obj --mode sdf --like ct.nrrd")


def test_other_formats_hold_a_turned_grid(voxelize):
    openvdb, vtk = pytest.importorskip("pyopenvdb"), pytest.importorskip("vtk")
    itk.WriteImage(scan := oblique_scan(1), "ct.nrrd")
    write("a.obj", obj_of(box_in(scan)))
    for kind in ("vdb", "vti", "ply", "nvdb"):
        voxelize(f"{SOLID} --like ct.nrrd -o b.{kind}")
    centre = scan.TransformIndexToPhysicalPoint(LOW_HIGH[0])
    assert np.allclose(openvdb.read("b.vdb", "density").transform.indexToWorld(LOW_HIGH[0]), centre)
    points = np.frombuffer(Path("b.ply").read_bytes().split(b"end_header\n")[1]).reshape(-1, 3)
    assert np.allclose(points[0], centre)

    reader = vtk.vtkXMLImageDataReader()
    reader.SetFileName("b.vti")
    reader.Update()
    point = [0.0] * 3
    reader.GetOutput().TransformContinuousIndexToPhysicalPoint(np.add(LOW_HIGH[0], 0.5), point)
    assert np.allclose(point, centre)

    # NanoVDB's map in doubles: the matrix by rows, its inverse, and the translation.
    image = Path("b.nvdb").read_bytes()
    numbers = np.frombuffer(image, "<f8", 21, image.index(b"NanoVDB", 8) + 384)
    assert np.allclose(numbers[:9].reshape(3, 3) @ LOW_HIGH[0] + numbers[18:], centre)
    assert np.allclose(numbers[:9].reshape(3, 3) @ numbers[9:18].reshape(3, 3), np.eye(3))

    for kind in ("vox", "binvox"):
        error = voxelize.refuses(f"missing.obj --like ct.nrrd -o b.{kind}")
        assert "turned" in error and "nii.gz" in error and "vdb" in error


def test_a_vdb_from_elsewhere_gives_its_active_box(voxelize):
    openvdb = pytest.importorskip("pyopenvdb")
    grid = openvdb.FloatGrid()
    grid.transform = openvdb.createLinearTransform(voxelSize=0.5)
    grid.fill((-2, 0, 4), (5, 3, 9), 1.0)
    openvdb.write("other.vdb", grid)
    report = voxelize.report("box.obj --like other.vdb")
    assert (report["dims"], report["origin"]) == ([8, 4, 6], [-1.25, -0.25, 1.75])


@pytest.mark.parametrize(
    "rows",
    [
        [(1, 0, 0), (0, 2, 0), (0, 0, 3), (0, 0, 0)],
        [(1, 0, 0), (0, 2, 0), (0, 0, 3), (7, 8, 9)],
        [(0, 2, 0), (-1, 0, 0), (0, 0, 3), (7, 8, 9)],
        [(0, 1, 0), (-1, 0, 0), (0, 0, 1), (0, 0, 0)],
    ],
)
def test_every_linear_map_of_a_vdb_comes_back(voxelize, rows):
    openvdb = pytest.importorskip("pyopenvdb")
    grid = openvdb.FloatGrid()
    grid.transform = openvdb.createLinearTransform(np.c_[rows, [0, 0, 0, 1]].astype(float).tolist())
    grid.fill((-2, 0, 4), (5, 3, 9), 1.0)
    openvdb.write("other.vdb", grid)
    voxelize("box.obj --like other.vdb -o ours.vdb")
    ours = openvdb.read("ours.vdb", "density").transform
    assert np.allclose(ours.indexToWorld((3, 2, 1)), grid.transform.indexToWorld((1, 2, 5)))
    for length in (10, 60, 150):
        Path("cut.vdb").write_bytes(Path("other.vdb").read_bytes()[:length])
        assert "damaged" in voxelize("box.obj --like cut.vdb", status=1).error


def test_labels_are_the_main_image_and_names_stay_text(voxelize):
    itk.WriteImage(scan := oblique_scan(4), "ct.nrrd")
    names = ["Leber ü \\n: x:=y", "a\nsizes: 1 1 1\n\n"]
    write(names[0], obj_of(box_in(scan, margin=1.5)))
    write(names[1], obj_of(box_in(scan)))
    line = "--merge --mode solid --like ct.nrrd --label-values 3,700"
    expected = np.zeros(scan.GetSize())
    expected[tuple(slice(low - 1, high + 2) for low, high in zip(*LOW_HIGH, strict=True))] = 3
    expected[wanted(scan)] = 700
    for output in ("a.nii.gz", "a.seg.nrrd"):
        assert voxelize.report(f"{line} -o {output}", *names)["companions"] == []
        assert np.array_equal(voxels_of(output), expected)
    (extension,) = nibabel.load("a.nii.gz").header.extensions
    description = json.loads(extension.get_content())
    assert (description["labels"], description["label_values"]) == (names, [3, 700])
    key = itk.ReadImage("a.seg.nrrd").GetMetaData
    assert [key(f"Segment{i}_Name") for i in (0, 1)] == names
    assert [key(f"Segment{i}_LabelValue") for i in (0, 1)] == ["3", "700"]
    assert key("Segment1_Extent") == "1 8 2 8 3 11"
    assert key("Segmentation_MasterRepresentation") == "Binary labelmap"


def test_other_arrays_go_beside_the_labels(voxelize):
    line = "box.obj -r 8 --mode fraction --channels label,color -o a.nii.gz"
    companions = [f"a.{name}.nii.gz" for name in ("color", "fraction", "label")]
    assert sorted(voxelize.report(line)["companions"]) == companions
    assert (voxels_of("a.fraction.nii.gz") == 1).all() and (voxels_of("a.nii.gz") == 1).all()
    assert (itk.GetArrayFromImage(itk.ReadImage("a.color.nii.gz")) == 255).all()
    assert "32,767" in voxelize("box.obj -r 1,1,40000 -o a.nii", status=1).error


def test_the_image_is_never_overwritten(voxelize):
    itk.WriteImage(oblique_scan(0), "box.nii.gz")
    itk.WriteImage(oblique_scan(0), "ct.nhdr")
    assert "overwrite" in voxelize.refuses("box.obj --like box.nii.gz --format nii.gz")
    assert "overwrite" in voxelize.refuses("box.obj --like ct.nhdr -o ct.raw")


def test_another_image_is_not_skipped(voxelize):
    itk.WriteImage(oblique_scan(0), "ct.nii")
    line = "box.obj --like ct.nii --skip-existing"
    assert [voxelize.report(line)["status"] for _ in range(2)] == ["ok", "skipped"]
    itk.WriteImage(oblique_scan(2), "ct.nii")
    assert voxelize.report(line)["status"] == "ok"


def test_images_that_give_no_grid(voxelize):
    for kind in ("nii", "nrrd"):
        itk.WriteImage(itk.Image(4, 4, itk.sitkUInt8), f"flat.{kind}")
        itk.WriteImage(oblique_scan(0), f"ct.{kind}")
        write(f"cut.{kind}", Path(f"ct.{kind}").read_bytes()[:250])
    voxelize("box.obj -r 8")
    write("cut.vdb", Path("box.vdb").read_bytes()[:300])
    write("cut.nii.gz", gzip.compress(Path("ct.nii").read_bytes())[:60])
    write("other.json", '{"dims": [1, 2]}')
    directions = "space directions: (1,0,0) (2,0,0) (0,0,1)"
    write("singular.nrrd", f"NRRD0004\ndimension: 3\nsizes: 1 1 1\n{directions}\n\n")
    write("huge.nrrd", "NRRD0004\ndimension: 3\nsizes: 1 1 70000\n\n")
    causes = {"flat": "2D image", "cut": "damaged", "other": "not a sidecar", "huge": "65,536"}
    causes |= {"singular": "singular", "missing": "No such file"}
    before = files_in()
    for file in [*before, "missing.nii"]:
        if cause := causes.get(file.split(".")[0]):
            error = voxelize(f"box.obj --like {file} -o a.nii", status=1).error
            assert file in error and cause in error
    assert "not a NIfTI" in voxelize("box.obj --like box.obj", status=1).error
    assert files_in() == before
