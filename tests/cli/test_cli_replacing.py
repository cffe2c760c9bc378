"""Which files a run replaces, removes and skips."""

import gzip
import os
import shutil
from pathlib import Path

import numpy as np
import pytest
from cli_support import box_text, files_in, write, write_box
from sample_files import box_triangles, stl_of

EXTENSIONS = (
    "vdb nvdb raw npy npz nrrd seg.nrrd nii nii.gz mha vti binvox vox ply obj stl glb".split()
)
OUTPUTS = [f"a.{extension}" for extension in EXTENSIONS]
OUTPUTS += ["a.ply --mesh blocks", "a.obj --mesh blocks"]


def contents():
    return {name: Path(name).read_bytes() for name in files_in()}


def status_of(voxelize, line):
    return voxelize.report(f"{line} --skip-existing")["status"]


@pytest.mark.parametrize("output", OUTPUTS)
def test_only_our_own_file_is_replaced(voxelize, output):
    file, line = Path(output.split()[0]), f"box.obj -r 4 -o {output}"
    file.write_text("a scan")
    for more in "", "--skip-existing":
        error = voxelize.refuses(f"{line} {more}")
        assert file.name in error and "--force" in error
    assert file.read_text() == "a scan"
    voxelize(f"{line} --force")
    assert status_of(voxelize, line) == "skipped"
    assert status_of(voxelize, f"{line} -r 5") == "ok"

    # A sidecar does not vouch for what took its file's place.
    file.write_text("another scan")
    voxelize.refuses(line)
    file.write_text("")
    assert status_of(voxelize, line) == "ok"


@pytest.mark.parametrize(
    ("output", "other"),
    [
        ("a.npy", "a.npy.json"),
        ("a.npy --channels color", "a.color.npy"),
        ("a.nii.gz --mode sdf --channels label", "a.distance.nii.gz"),
        ("a.vdb --preview", "a.vdb.png"),
        ("a.png", "a_0003.png"),
    ],
)
def test_a_companion_replaces_no_other_file(voxelize, output, other):
    write(other, "{}")
    assert other in voxelize.refuses(f"box.obj -r 8 -o {output}")
    voxelize(f"box.obj -r 8 -o {output} --force")
    voxelize(f"box.obj -r 9 -o {output}")


def test_one_foreign_file_stops_a_folder_before_any_work(voxelize):
    for name in "abc":
        write_box(f"in/{name}.obj")
    write("in/c.nii.gz", gzip.compress(bytes(400)))
    assert "c.nii.gz" in voxelize.refuses("in --format nii.gz -r 4")


def test_a_glob_after_the_output_replaces_no_model(voxelize):
    for name in "abc":
        write(f"{name}.stl", stl_of(box_triangles(0, 4)))
    voxelize.refuses("--merge -o a.stl b.stl c.stl")


def test_force_spares_inputs_and_side_files(voxelize):
    voxelize("box.obj -r 4 -o ours.stl")
    write("a.obj", "mtllib a.mtl\n" + box_text())
    write("a.mtl", "newmtl a\nmap_Kd a.vdb.png\n")
    voxelize("box.obj -r 4 -o a.vdb --preview")
    before = contents()
    for line in "ours.stl -o ours.stl", "a.obj -o a.mtl --format raw", "a.obj --preview", "a.obj":
        assert "--force" not in voxelize.refuses(f"{line} --force")
    assert contents() == before


@pytest.mark.parametrize("name", ["a.nii.gz", "a.nii", "a.nrrd"])
def test_a_mask_that_was_edited_is_no_longer_ours(voxelize, name):
    itk = pytest.importorskip("SimpleITK")
    voxelize(f"box.obj -r 4 -o {name}")
    image = itk.ReadImage(name)
    image[1, 1, 1] = 1
    itk.WriteImage(image, name)
    voxelize.refuses(f"box.obj -r 4 -o {name}")


def test_the_outputs_of_the_first_version_are_known(voxelize, shared_folder):
    shutil.copytree(shared_folder / "released", "old", copy_function=shutil.copyfile)
    os.chmod("old", 0o755)
    for file in sorted(Path("old").iterdir()):
        if file.suffix == ".binvox":
            voxelize.refuses(f"box.obj -r 4 -o {file}")
        elif file.suffix not in (".md", ".json"):
            assert status_of(voxelize, f"box.obj -r 4 -o {file}") == "ok"


@pytest.mark.parametrize("extension", ["npy", "raw", "nrrd", "seg.nrrd", "nii.gz", "png"])
def test_a_write_removes_what_an_earlier_one_left(voxelize, extension):
    line = f"box.obj -o out/a.{extension}"
    others = ["a.normal." + extension, "a_0099.png", "a.txt"]
    voxelize(f"{line} -r 12 --mode fraction --channels color,label --preview")
    for name in others:
        write(f"out/{name}", "the user's")
    report = voxelize.report(f"{line} -r 4")
    written = [Path(file).name for file in (report["output"], *report["companions"])]
    assert files_in("out") == sorted(written + others)


def test_another_output_is_no_companion(voxelize):
    voxelize("box.obj -r 4 -o a.color.nrrd")
    voxelize("box.obj -r 4 -o a.nrrd")
    assert Path("a.color.nrrd").exists()


@pytest.mark.parametrize(
    "change",
    [
        *("--mode solid", "--inside winding", "--pad 1", "--tight", "--rotate 0,0,90"),
        *("--channels color", "--alpha-cutoff off", "--up z", "--vdb-type bool", "--preview"),
    ],
)
def test_other_options_are_not_skipped(voxelize, change):
    voxelize("box.obj -r 8")
    assert status_of(voxelize, "box.obj -r 8 --threads 1 --max-memory 1G") == "skipped"
    assert status_of(voxelize, f"box.obj -r 8 {change}") == "ok"


def test_other_inputs_are_not_skipped(voxelize):
    write_box("x/a.obj", 0, 8)
    write_box("y/a.obj", 1, 9)
    for name in "x/a.obj", "y/a.obj":
        os.utime(name, (1e9, 1e9))
    voxelize("x/a.obj -r 4 -o out.npy --preview")
    assert status_of(voxelize, "y/a.obj -r 4 -o out.npy --preview") == "ok"
    os.rename("y", "moved")
    assert status_of(voxelize, "moved/a.obj -r 4 -o out.npy --preview") == "skipped"
    os.remove("out.npy.png")
    assert status_of(voxelize, "moved/a.obj -r 4 -o out.npy --preview") == "ok"


def test_an_old_side_file_that_arrives_is_not_skipped(voxelize):
    write("a.obj", "mtllib a.mtl\nusemtl red\n" + box_text())
    line = "a.obj -r 4 --channels color -o a.npy"
    voxelize(line)
    os.utime(write("a.mtl", "newmtl red\nKd 1 0 0\n"), (1e9, 1e9))
    assert status_of(voxelize, line) == "ok"
    assert np.load("a.color.npy")[0, 0, 0].tolist() == [255, 0, 0]
    assert status_of(voxelize, line) == "skipped"


@pytest.mark.parametrize("how", ["--shared-grid -o out", "--merge -o all.vdb"])
def test_a_larger_part_changes_the_grid(voxelize, how):
    def statuses():
        reports = voxelize.reports(f"in -r 8 --skip-existing {how}")
        return {report["status"] for report in reports.values()}

    write_box("in/a.obj", 0, 4)
    write_box("in/b.obj", 2, 6)
    assert (statuses(), statuses()) == ({"ok"}, {"skipped"})
    write_box("in/c.obj", 0, 16)
    assert (statuses(), statuses()) == ({"ok"}, {"skipped"})


@pytest.mark.parametrize("how", ["-o m --format stl", "--merge -o m/all.stl"])
def test_a_search_passes_over_its_own_outputs(voxelize, how):
    write_box("m/a.obj")
    voxelize(f"m -r 4 {how}")
    first = files_in("m")
    assert voxelize.report(f"m -r 5 {how}")["triangles"] == 12
    assert files_in("m") == first
    assert len(voxelize.reports("m -r 4 -o grids")) == 2
