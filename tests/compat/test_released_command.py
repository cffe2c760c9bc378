"""Every flag and JSON key of release 0.1.0. Never edit it to make it pass."""

import json
import os
import subprocess
from pathlib import Path

import pytest
from cli.cli_support import Program, write_box


@pytest.fixture
def voxelize(program, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_box("in/box.obj")
    write_box("in/far.obj", 12, 16)
    return Program(program)


def test_keys_of_the_report_and_the_sidecar(voxelize):
    report = voxelize.report("in/box.obj -o a.raw -r 8 -m solid --channels label --label-by file")
    assert all(report["seconds"][stage] >= 0 for stage in ("read", "voxelize", "write"))
    assert sorted(report["companions"]) == ["a.label.raw", "a.raw.json"]
    grid = {"dims": [8] * 3, "origin": [0] * 3, "voxel_size": [1] * 3, "mode": "solid"}
    grid["labels"] = ["box.obj"]
    released = grid | {
        "input": "in/box.obj",
        "output": "a.raw",
        "status": "ok",
        "merged": [],
        "error": None,
        "warnings": [],
        "triangles": 12,
        "mesh_min": [0] * 3,
        "mesh_max": [8] * 3,
        "triangles_processed": 12,
        "voxels": 512,
        "device": "cpu",
    }
    assert {key: report[key] for key in released} == released
    sidecar = json.loads(Path("a.raw.json").read_text())
    released = grid | {"format_version": 1, "dtype": "uint8", "order": "x-fastest"}
    released["channels"] = {"label": {"dtype": "uint16", "components": 1}}
    assert {key: sidecar[key] for key in released} == released


@pytest.mark.parametrize(
    ("options", "dims", "voxels"),
    [
        ("--res 4", [4] * 3, 4**3 - 2**3),
        ("--resolution=4,6,8 --mode solid", [4, 6, 8], 64),
        ("--res 4,6,8 --tight --mode solid --inside winding", [4] * 3, 64),
        ("--voxel-size 1,2,4 --pad 1 --mode solid --inside parity", [10, 6, 4], 64),
        ("--bounds 0,0,0,8,8,8 --res 8 --mode sdf --band 1 --inside auto", [8] * 3, 8**3 - 6**3),
        ("--bounds 0,0,0,8,8,8 --res 8 --mode udf --band full", [8] * 3, 512),
        ("--res 4 --mode filled --vdb-type bool --threads 1 --max-memory 64M", [4] * 3, 64),
    ],
)
def test_grid_flags(voxelize, options, dims, voxels):
    report = voxelize.report(f"in/box.obj {options}")
    assert (report["dims"], report["voxels"], report["output"]) == (dims, voxels, "in/box.vdb")


def test_output_flags(voxelize):
    assert voxelize("in/box.obj --output a --format vox --up z --preview -r 4 --quiet").out == ""
    assert Path("a").read_bytes()[:4] == b"VOX " and Path("a.png").is_file()


def test_batch_flags(voxelize):
    merged = voxelize.report("in --merge -o all.npy -r 16 -m solid")
    assert (merged["merged"], merged["voxels"]) == (["in/box.obj", "in/far.obj"], 8**3 + 4**3)
    line = "in -o out/ -r 16 -m solid --shared-grid --skip-existing"
    assert sorted(report["voxels"] for report in voxelize.reports(line).values()) == [64, 512]
    shards = [report for i in (0, 1) for report in voxelize(f"{line} --json --shard {i}/2").reports]
    assert [report["status"] for report in shards] == ["skipped"] * 2
    assert sorted(os.listdir("out")) == ["box.vdb", "far.vdb"]


def test_exit_statuses(voxelize, program):
    assert voxelize.report("missing.obj", status=1)["status"] == "failed"
    assert "--res" in voxelize.refuses("in/box.obj --res 8 --voxel-size 1")
    assert voxelize("-h").out == voxelize("--help").out
    assert subprocess.check_output([program, "--version"]).startswith(b"voxelize ")
