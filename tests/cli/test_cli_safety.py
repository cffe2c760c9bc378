"""Nothing is lost: not to a failed write, a signal, or an output that is an input."""

import os
import signal
import subprocess
from pathlib import Path

import pytest
from cli_support import EIGHT, FORMATS, box_text, files_in, wait_until, write, write_box


def contents(folder):
    return {name: (Path(folder) / name).read_bytes() for name in files_in(folder)}


def start_long_write(voxelize, **options):
    """Few voxels in a vast dense grid, over an earlier output."""
    write("wire.obj", "v 0 0 0\nv 1 1 1\nv 1 1 0.999\nf 1 2 3\n")
    write("out/box.nrrd", "earlier")
    return voxelize.start("wire.obj --res 4096 -o out/box.nrrd --channels count --force", **options)


@pytest.mark.parametrize("name", FORMATS)
def test_a_failed_write_keeps_the_earlier_output(voxelize, name):
    write("slope.obj", "v 0 0 0\nv 9 1 3\nv 2 8 9\nf 1 2 3\n")
    voxelize(f"slope.obj --res 8 -o out/a.{name}")
    before = contents("out")
    size = "2000,2000,2 --bounds 0,0,0,9,9,9" if name == "png" else "128"
    result = voxelize(f"slope.obj -r {size} -o out/a.{name}", shell='ulimit -f 1; "$@"', status=1)
    assert "out/a" in result.error
    assert contents("out") == before


@pytest.mark.parametrize("output", ["box.obj/a.vdb", "x" * 300 + ".vdb"], ids=["in a file", "long"])
def test_an_output_that_cannot_be_made(voxelize, output):
    assert output.split("/")[0] in voxelize(f"box.obj {EIGHT} -o {output}", status=1).error
    assert files_in() == ["box.obj"]


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_a_signal_removes_the_temporary_files(voxelize, number):
    without_nohup = 'exec env --default-signal=HUP "$@"'
    with start_long_write(voxelize, shell=without_nohup, stderr=subprocess.PIPE) as process:
        wait_until(lambda: len(files_in("out")) > 1, process)
        # `timeout` sends it twice.
        process.send_signal(number)
        process.send_signal(number)
        assert process.stderr.read() == b""
    assert process.returncode == -number
    assert contents("out") == {"box.nrrd": b"earlier"}


@pytest.mark.parametrize("option", ["", "--skip-existing"])
def test_the_next_run_removes_what_sigkill_left(voxelize, option):
    with start_long_write(voxelize) as process:
        wait_until(lambda: len(files_in("out")) > 1, process)
        process.kill()
    assert Path("out/box.nrrd").read_text() == "earlier"
    voxelize(f"box.obj {EIGHT} -o out/box.nrrd --force {option}")
    assert files_in("out") == ["box.nrrd"]


def test_a_signal_does_not_wait_for_an_input(voxelize):
    os.mkfifo("never.obj")
    with voxelize.start("never.obj") as process, open("never.obj", "w"):
        process.terminate()
        assert process.wait(60) == -signal.SIGTERM


def test_nohup_is_respected(voxelize):
    os.mkfifo("slow.obj")
    with voxelize.start(f"slow.obj {EIGHT}", shell='trap "" HUP; exec "$@"') as process:
        with open("slow.obj", "w") as pipe:
            process.send_signal(signal.SIGHUP)
            pipe.write(box_text())
    assert process.returncode == 0


@pytest.mark.parametrize("redirection", [">&-", ">/dev/full"])
def test_a_standard_output_that_fails_is_an_error_and_the_work_is_done(voxelize, redirection):
    write_box("other.obj")
    result = voxelize(f". {EIGHT} --format raw --json -q", shell=f'"$@" {redirection}', status=1)
    assert "standard output" in result.error
    assert Path("box.raw").stat().st_size == Path("other.raw").stat().st_size == 8**3


def test_a_quiet_run_needs_no_standard_files(voxelize):
    voxelize("box.obj --bounds 9,9,9,10,10,10 -r 2 -o a.raw -q", shell='"$@" <&- >&- 2>&-')
    assert Path("a.raw").read_bytes() == bytes(8)


# The small batch is over before the program next looks for a request to stop.
@pytest.mark.parametrize(("files", "resolution"), [(50, 256), (2, 8)])
def test_a_reader_that_has_gone_stops_the_run_cleanly(voxelize, files, resolution):
    for number in range(files):
        write_box(f"in/{number}.obj")
    reader, writer = os.pipe()
    os.close(reader)
    line = f"in -o out --res {resolution} --json"
    with voxelize.start(line, stdout=writer, stderr=subprocess.PIPE) as process:
        assert process.stderr.read() == b""
    os.close(writer)
    assert process.returncode == -signal.SIGPIPE
    assert set(files_in("out")) <= {f"{number}.vdb" for number in range(files)}


@pytest.mark.parametrize(
    "line",
    [
        "box.obj -o box.obj",
        "box.obj -o ./new/../box.obj",
        "box.obj -o . --format obj",
        ". -o . --format obj",
        "box.obj -o here/box.obj",
        "box.obj -o soft.vdb",
        "box.obj -o hard.vdb",
        "soft.vdb -o box.obj",
        "soft.vdb",
        "other.obj box.obj --merge -o box.obj",
        "box.obj -o sidecar.raw",
        "box.obj -o channel.npy --channels count",
        "box.obj -o preview.vdb --preview",
        "box.obj -o layer.png",
    ],
)
def test_an_input_is_never_overwritten(voxelize, line):
    write_box("other.obj")
    os.symlink(".", "here")
    os.link("box.obj", "hard.vdb")
    companions = ["sidecar.raw.json", "channel.count.npy", "preview.vdb.png", "layer_0003.png"]
    for name in ["soft.vdb", *companions]:
        os.symlink("box.obj", name)
    assert "overwrite the input" in voxelize.refuses(
        line if line.startswith("soft.vdb") else f"{line} --res 8"
    )
    assert Path("box.obj").read_text() == box_text()
