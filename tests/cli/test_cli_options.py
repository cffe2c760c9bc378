"""Each option reaches the library, and a wrong command line is refused before any work."""

import json
import re
from pathlib import Path

import numpy as np
import pytest
from cli_support import EIGHT, FORMATS, SHELL_OF_EIGHT, box_text, files_in, write, write_box


def test_defaults(voxelize):
    report = voxelize.report("box.obj")
    assert (report["output"], report["mode"], report["dims"]) == ("box.vdb", "surface", [256] * 3)
    assert report["voxels"] == 256**3 - 254**3
    assert files_in() == ["box.obj", "box.vdb"]


@pytest.mark.parametrize(
    ("options", "dims", "origin", "size"),
    [
        ("-r 8", [8, 8, 8], [0, -2, -3], [1, 1, 1]),
        ("-r8 --tight", [8, 4, 2], [0, 0, 0], [1, 1, 1]),
        ("--resolution=10 --pad 1 --tight", [10, 6, 4], [-1, -1, -1], [1, 1, 1]),
        ("--res 64 --res 8,6,4", [8, 6, 4], [0, -1, -1], [1, 1, 1]),
        ("--voxel-size 0.5", [16, 8, 4], [0, 0, 0], [0.5, 0.5, 0.5]),
        ("--voxel-size 2,1,.5", [4, 4, 4], [0, 0, 0], [2, 1, 0.5]),
        ("--voxel-size 1 -m sdf --band 1.5", [12, 8, 6], [-2, -2, -2], [1, 1, 1]),
        ("--voxel-size 1 -m udf --band full", [14, 10, 8], [-3, -3, -3], [1, 1, 1]),
        ("--bounds -2,-2,-2,8,3,0.5 -r 4", [4, 2, 1], [-2, -2, -2], [2.5, 2.5, 2.5]),
        ("--bounds -.5,-1e0,-2,+7.5,1,2 -r 2,2,2", [2, 2, 2], [-0.5, -1, -2], [4, 1, 2]),
        ("--bounds='-1, -1, -1, 1, 1, 1' --voxel-size 1", [2, 2, 2], [-1, -1, -1], [1, 1, 1]),
    ],
)
def test_grid_options(voxelize, options, dims, origin, size):
    write_box("brick.obj", 0, (8, 4, 2))
    report = voxelize.report(f"{options} brick.obj")
    assert (report["dims"], report["origin"], report["voxel_size"]) == (dims, origin, size)


@pytest.mark.parametrize(
    ("mode", "voxels"),
    [
        ("surface", 4**3 - 2**3),
        ("thin", 4**3 - 2**3),
        ("conservative", 6**3 - 2**3),
        ("solid", 4**3),
        ("filled", 4**3),
        ("enclosed", 4**3),
        ("fraction", 4**3),
        # Centres half a voxel outside a face, an edge or a corner are all nearer than 1.
        ("sdf", 6**3 - 2**3),
        ("udf", 6**3 - 2**3),
    ],
)
def test_modes(voxelize, mode, voxels):
    write_box("small.obj", 2, 6)
    report = voxelize.report(f"small.obj {EIGHT} --mode {mode} --band 1")
    assert (report["mode"], report["voxels"]) == (mode, voxels)


@pytest.mark.parametrize(("rule", "voxels"), [("auto", 120), ("winding", 120), ("parity", 112)])
def test_inside(voxelize, rule, voxels):
    write("overlap.obj", box_text(0, 4) + box_text(2, 6))
    assert voxelize.report(f"overlap.obj {EIGHT} -m solid --inside {rule}")["voxels"] == voxels


@pytest.mark.parametrize("name", FORMATS)
def test_every_file_written_is_reported(voxelize, name):
    by_name = voxelize.report(f"box.obj {EIGHT} -o a/b.{name.upper()} --preview")
    by_option = voxelize.report(f"box.obj {EIGHT} -o c/ --format {name} --preview")
    assert by_option["output"] == f"c/box.{name}" + (".json" if name == "png" else "")
    assert f"c/box.{name}.png" in by_option["companions"]
    assert len(by_name["companions"]) == len(by_option["companions"])
    reported = [f for r in (by_name, by_option) for f in [r["output"], *r["companions"]]]
    assert files_in() == sorted(["box.obj", *reported])


def test_format_overrides_the_extension(voxelize):
    voxelize(f"box.obj {EIGHT} -o grid.npy --format raw")
    assert np.fromfile("grid.npy", np.uint8).sum() == SHELL_OF_EIGHT


def test_a_name_with_no_extension_gives_vdb(voxelize):
    voxelize(f"box.obj {EIGHT} -o grid")
    assert Path("grid").read_bytes().startswith(b" BDV")


@pytest.mark.parametrize("name", ["float", "bool"])
def test_vdb_type(voxelize, name):
    voxelize(f"box.obj {EIGHT} --vdb-type {name}")
    assert f"Tree_{name}_5_4_3".encode() in Path("box.vdb").read_bytes()


def test_up_follows_the_input_unless_given(voxelize):
    def vox_size(line):
        voxelize(f"{line} --voxel-size 1 -o a.vox")
        data = Path("a.vox").read_bytes()
        return np.frombuffer(data, "<i4", 3, data.index(b"SIZE") + 12).tolist()

    write("a.obj", "v 0 0 0\nv 8 4 0\nv 0 4 2\nf 1 2 3\n")
    facet = "facet normal 0 0 0\nouter loop\nvertex 0 0 0\nvertex 8 4 0\nvertex 0 4 2\nendloop\n"
    write("a.stl", f"solid a\n{facet}endfacet\nendsolid a\n")
    assert vox_size("a.obj") == vox_size("a.stl --up y") == [8, 2, 4]
    assert vox_size("a.stl") == vox_size("a.obj --up z") == [8, 4, 2]


@pytest.mark.parametrize(
    ("option", "labels"),
    [
        ("", ["left", "right"]),
        ("--label-by material", ["steel"]),
        ("--label-by file", ["two.obj"]),
    ],
)
def test_labels(voxelize, option, labels):
    write("two.obj", f"usemtl steel\no left\n{box_text(0, 2)}o right\n{box_text(5, 8)}")
    report = voxelize.report(f"two.obj {EIGHT} --channels count,label {option} -o two.npy")
    assert report["labels"] == json.loads(Path("two.npy.json").read_text())["labels"] == labels
    assert {"two.count.npy", "two.label.npy"} < set(report["companions"])
    assert np.load("two.label.npy")[7, 7, 7] == len(labels)


def test_colours_are_read_when_asked_for(voxelize):
    write("red.mtl", "newmtl red\nKd 1 0 0\n")
    write("red.obj", "mtllib red.mtl\nusemtl red\n" + box_text())
    voxelize(f"red.obj {EIGHT} --channels color --format npy")
    assert np.load("red.color.npy")[0, 0, 0].tolist() == [255, 0, 0]


@pytest.mark.parametrize(
    "options", ["--threads 1", "--threads 5", "--max-memory 1M", "--device auto"]
)
def test_the_machine_does_not_change_the_result(voxelize, options):
    voxelize(f"box.obj --res 100 -o box.npy {options}")
    expected = np.ones((100, 100, 100))
    expected[1:-1, 1:-1, 1:-1] = 0
    assert np.array_equal(np.load("box.npy"), expected)


@pytest.mark.parametrize(
    ("options", "said"),
    [
        ("--voxelsize 1", "did you mean --voxel-size?"),
        ("--skip", "did you mean --skip-existing?"),
        ("-x", "unknown option -x"),
        ("--res", "--res needs a value"),
        ("--res 0", "65,536"),
        ("--res -4", "65,536"),
        ("--res 65537", "65,536"),
        ("--res 4294967304", "65,536"),
        ("--res 8.5", "whole"),
        ("--res 8,8", "1 or 3"),
        ("--res 8,8,8,", "1 or 3"),
        ("--res 8 --voxel-size 1", "not both"),
        ("--res 8 --pad 4", "--pad"),
        ("--voxel-size 0", "above 0"),
        ("--voxel-size nan", "--voxel-size"),
        ("--voxel-size 1mm", "--voxel-size"),
        ("--offset 1 --mode udf", "sdf or fraction"),
        ("--keep 0", "largest"),
        ("--pad 1,2", "1 or 6"),
        ("--clearance 1", "--subtract"),
        ("--faces 100 --tolerance 1 -o a.stl", "not both"),
        ("--hollow=-1 --mode solid", "negative"),
        ("--offset 2mm --mode solid", "2vx"),
        ("--offset 40vx --res 64 --mode solid", "--offset"),
        ("--invert --mode udf", "solid, filled, enclosed, sdf or fraction"),
        ("--voxel-size 1,2,3 --format binvox", "cubic"),
        ("--bounds 0,0,0,1,1", "6 numbers"),
        ("--bounds 0 0 0 1 1 1", "commas"),
        ("--bounds 0,0,0,1,1,0", "low end"),
        ("--bounds 0,0,0,1,1,inf", "--bounds"),
        ("--bounds 0,0,0,1,1,1 --pad 0", "excludes"),
        ("--bounds 0,0,0,1,1,1 --tight", "excludes"),
        ("--bounds 0,0,0,1,1,1 --voxel-size 1e-6", "65,536"),
        ("--pad -1", "--pad"),
        ("--tight=false", "tight"),
        ("--mode hollow", "conservative"),
        ("--inside out", "winding"),
        ("--band 0", "--band"),
        ("--band inf", "--band"),
        ("--channels colour", "color"),
        ("--channels count --mode solid", "count"),
        ("--label-by group", "object"),
        ("--format fbx", "nrrd"),
        ("--format ply", "needs --output"),
        ("--format obj", "needs --output"),
        ("--mode sdf -o a.binvox", "binvox"),
        ("--channels normal --format binvox", "binvox"),
        ("--vdb-type int", "bool"),
        ("--up x", "y, z"),
        ("--device gpu", "cuda"),
        ("--device cuda:x", "cuda"),
        ("--threads 0", "--threads"),
        ("--max-memory lots", "512M"),
        ("--shard 2/2", "0 to N - 1"),
        ("--shard 0/0", "--shard"),
        ("--shard -1/2", "--shard"),
        ("--shard 1", "I/N"),
        ("--merge --shared-grid", "--merge"),
        ("--merge --shard 0/2", "--merge"),
        ("-o ''", "needs a value"),
        ("-o --json", "needs a value"),
        ("-o -", "standard output"),
        ("''", "empty"),
    ],
)
def test_wrong_command_lines(voxelize, options, said):
    assert said in voxelize.refuses(f"box.obj {options}")


def test_no_input(voxelize):
    assert "--help" in voxelize.refuses("")


def test_inputs_that_look_like_something_else(voxelize):
    for name in ["-r.obj", "[a,b]/c.obj", "++/d.obj"]:
        write_box(name)
    voxelize("[a,b] -r 8 ++ -- -r.obj")
    assert [f for f in files_in() if f.endswith(".vdb")] == ["++/d.vdb", "-r.vdb", "[a,b]/c.vdb"]


def test_help_and_the_manual_name_the_same_options(voxelize, project_folder):
    text = voxelize("--help").out
    assert max(map(len, text.splitlines())) <= 80
    assert re.findall(r"^(\w+):$", text, re.M)[-2:] == ["Reporting", "Examples"]
    rows = re.findall(r"^\| `-.*?` \|", (project_folder / "docs/cli.md").read_text(), re.M)
    assert set(re.findall(r"--[a-z-]+", text)) == set(re.findall(r"--[a-z-]+", "".join(rows)))


@pytest.mark.parametrize("flag", ["--mode", "--inside", "--channels", "--format"])
def test_help_and_the_manual_list_every_name_that_a_flag_takes(voxelize, project_folder, flag):
    names = voxelize.refuses(f"box.obj {flag} none").split("use one of: ")[1].strip().split(", ")
    [entry] = re.findall(rf"^  (?:-\w, )?{flag} .*(?:\n   .*)*", voxelize("--help").out, re.M)
    [row] = re.findall(
        rf"^\| `(?:-\w, )?{flag} .*", (project_folder / "docs/cli.md").read_text(), re.M
    )
    assert set(names) - set(re.findall(r"\w+(?:\.\w+)?", entry)) == set()
    assert set(names) - set(re.findall(r"`(.*?)`", row)) == set()


def test_the_examples_in_the_help_run(voxelize):
    examples = re.findall(r"^  voxelize (\S+) (.*)$", voxelize("--help").out, re.M)
    assert len(examples) >= 3
    for source, options in examples:
        if source.endswith(".nii.gz"):
            voxelize(f"box.obj --res 8 -o {source}")
        else:
            write_box(source + "a.obj" if source.endswith("/") else source, 0, (8, 1, 1))
        voxelize(f"{source} {options}")


def test_version(voxelize):
    pattern = r"voxelize \d+\.\d+\.\d+\nOpenVDB \d+\..+\nCUDA \S+\n(GPU (cuda:\d+|none:) .+\n)+"
    assert re.fullmatch(pattern, voxelize("--version").out)
