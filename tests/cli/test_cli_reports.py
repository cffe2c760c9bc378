"""What a run prints: the summary, JSON, warnings, errors and progress."""

import fcntl
import os
import pty
import re
import select
import struct
import subprocess
import termios
import time
from pathlib import Path

import pytest
from cli_support import EIGHT, SHELL_OF_EIGHT, box_text, files_in, write, write_box


def test_summary(voxelize):
    result = voxelize("box.obj --res 32 -o box.raw")
    lines = result.out.splitlines()
    assert re.fullmatch(r"time +\S+ m?s \(read .*, voxelize .*, write .*\)", lines.pop(4))
    assert lines == [
        "input   box.obj, 12 triangles",
        "grid    32 x 32 x 32, voxel size 0.25, origin 0, 0, 0",
        f"voxels  {32**3 - 30**3:,} set (surface)",
        "device  cpu, 12 triangles processed",
        "output  box.raw",
        "also    box.raw.json",
    ]
    assert result.err == ""


def test_json(voxelize):
    result = voxelize(f"box.obj {EIGHT} -o box.raw --json")
    (report,) = result.reports
    seconds = report.pop("seconds")
    assert list(seconds) == ["read", "voxelize", "write"]
    assert min(seconds.values()) > 0
    assert report == {
        "input": "box.obj",
        "output": "box.raw",
        "status": "ok",
        "merged": [],
        "companions": ["box.raw.json"],
        "error": None,
        "warnings": [],
        "mesh": None,
        "triangles": 12,
        "mesh_min": [0, 0, 0],
        "mesh_max": [8, 8, 8],
        "triangles_processed": 12,
        "voxels": SHELL_OF_EIGHT,
        "mode": "surface",
        "device": "cpu",
        "dims": [8, 8, 8],
        "origin": [0, 0, 0],
        "voxel_size": [1, 1, 1],
        "directions": [[1, 0, 0], [0, 1, 0], [0, 0, 1]],
        "space": None,
        "transform": [[1, 0, 0, 0], [0, 1, 0, 0], [0, 0, 1, 0], [0, 0, 0, 1]],
        "labels": None,
        "label_values": None,
        "label_voxels": None,
    }
    assert result.err == ""


def test_json_has_null_for_what_is_not_known(voxelize):
    done = voxelize.report(f"box.obj {EIGHT}")
    skipped = voxelize.report(f"box.obj {EIGHT} --skip-existing")
    failed = voxelize.report("absent.obj", status=1)
    assert list(done) == list(skipped) == list(failed)
    assert (skipped["status"], failed["status"]) == ("skipped", "failed")
    assert "absent.obj" in failed.pop("error")
    for report in (skipped, failed):
        assert report.pop("seconds") == {"read": None, "voxelize": None, "write": None}
        assert {key for key in report if report[key]} == {"input", "output", "status", "mode"}


def test_json_keeps_every_digit(voxelize):
    write_box("far.obj", 5000000.123456789, 5000008.3)
    assert voxelize.report("far.obj --res 8")["mesh_min"] == [5000000.123456789] * 3


@pytest.mark.parametrize(
    "name", ['"a\\b"', "two\nlines\r", "\x1b[31m{}%s", "兔\u2028🐇", os.fsdecode(b"\xff\xe4")]
)
def test_names_stay_text(voxelize, name):
    write_box(f"{name}.obj")
    shown = os.fsencode(name).decode(errors="replace")
    report = voxelize.report(f"{EIGHT} --channels label --label-by file", f"{name}.obj")
    assert (report["input"], report["output"]) == (f"{shown}.obj", f"{shown}.vdb")
    assert report["labels"] == [f"{shown}.obj"]
    assert Path(f"{name}.vdb").exists()

    failure = voxelize("--json", f"{name}.stl", status=1)
    assert shown in failure.reports[0]["error"]
    assert re.findall(r"[\x00-\x1f]", failure.err) == ["\n"]


def test_quiet_keeps_warnings_errors_and_json(voxelize):
    quiet = voxelize(f"box.obj {EIGHT} -q")
    assert quiet.out + quiet.err == ""
    assert "warning" in voxelize("box.obj --bounds 20,20,20,30,30,30 -q").err
    batch = voxelize(f"box.obj absent.obj {EIGHT} --quiet --json", status=1)
    assert len(batch.reports) == 2
    assert "absent.obj" in batch.error


def test_an_empty_result_is_written_with_a_warning(voxelize):
    write_box("large.obj", -4, 12)
    result = voxelize(f"large.obj {EIGHT} -o large.raw --json")
    (report,) = result.reports
    assert Path("large.raw").read_bytes() == bytes(8**3)
    assert "--bounds" in result.err
    assert result.err.splitlines() == [
        f"voxelize: warning: large.obj: {warning['message']}" for warning in report["warnings"]
    ]


def test_the_bunny(voxelize, bunny):
    report = voxelize.report("--res 256 -o bunny.vdb --device auto", bunny)
    assert (report["triangles_processed"], report["voxels"]) == (69_666, 228_399)


def test_cuda_is_used_or_says_once_why_not(voxelize):
    for number in range(20):
        write_box(f"in/{number}.obj")
    result = voxelize(f"in {EIGHT} --device cuda --json -q", status=None)
    assert len(result.reports) == 20
    if "GPU cuda:0" in voxelize("--version").out:
        assert {(r["device"], r["voxels"]) for r in result.reports} == {("cuda:0", SHELL_OF_EIGHT)}
    else:
        assert result.status == 1
        assert re.search("CUDA|GPU", result.error)
        assert {report["status"] for report in result.reports} == {"failed"}
        assert len(files_in("in")) == 20


def test_a_gpu_that_is_not_there(voxelize):
    assert re.search("CUDA|GPU", voxelize("box.obj --device cuda:99", status=1).error)


def show_on_terminal(voxelize, line, until, columns=80):
    """What a terminal gets from a run whose slow.obj arrives only when `until(text)` holds."""
    os.mkfifo("slow.obj")
    screen, terminal = pty.openpty()
    fcntl.ioctl(terminal, termios.TIOCSWINSZ, struct.pack("4H", 24, columns, 0, 0))
    environment = os.environ | {"TERM": "xterm"}
    text = ""
    with voxelize.start(line, stdout=terminal, stderr=terminal, env=environment) as process:
        deadline = time.monotonic() + 60
        while not until(text) and time.monotonic() < deadline:
            if select.select([screen], [], [], 0.05)[0]:
                text += os.read(screen, 4096).decode()
        write("slow.obj", box_text())
    assert process.returncode == 0
    while select.select([screen], [], [], 0.1)[0]:
        text += os.read(screen, 4096).decode()
    os.close(screen)
    os.close(terminal)
    return text


def test_slow_work_shows_a_bar_on_a_terminal_and_removes_it(voxelize):
    text = show_on_terminal(voxelize, f"slow.obj {EIGHT}", lambda text: "%" in text, columns=40)
    bars = re.findall(r"\r(reading +\[-+\] +0%)", text)
    assert 0 < len(bars[0]) < 40
    assert "\r\x1b[Kinput   slow.obj" in text
    assert "%" not in text.rsplit("\x1b[K", 1)[1]


def test_a_batch_shows_its_rate_and_the_time_left(voxelize):
    text = show_on_terminal(voxelize, f"box.obj slow.obj {EIGHT}", lambda text: "left" in text)
    assert re.search(r"\[#+-+\]  50% 1/2, [\d.]+ files/s, \d+ s left", text)


def test_no_bar_goes_to_a_pipe(voxelize):
    os.mkfifo("slow.obj")
    with voxelize.start(f"slow.obj {EIGHT}", stderr=subprocess.PIPE) as process:
        with open("slow.obj", "w") as pipe:
            time.sleep(1.2)
            pipe.write(box_text())
        assert process.stderr.read() == b""
    assert process.returncode == 0


def test_options_are_shown_as_flags_and_names_as_they_are(voxelize):
    name = "a `mode` b's `format=vdb` .obj"
    write(name, "mtllib `band`\nusemtl my `pad` one\n" + box_text())
    result = voxelize("--res 4 --channels color --json", name, "-o", name + ".vdb")
    for text in result.err, " ".join(w["message"] for w in result.reports[0]["warnings"]):
        assert "'my `pad` one'" in text and "'`band`'" in text
    error = voxelize.refuses("box.obj -o", name + ".x")
    assert f"{name}.x: no format" in error and "give --format" in error
    assert "the values of --mode sdf;" in voxelize.refuses("box.obj --mode sdf -o a.vox")
