"""A real scheduler and two worker processes on loopback."""

import json
import os
import shlex
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor, wait
from pathlib import Path

import pytest
from manual import examples
from python_support import box, link_samples, run_python

import voxelize

pytest.importorskip("distributed")
import psutil  # noqa: E402

from voxelize._cluster_command import _connect  # noqa: E402
from voxelize.cluster import iter_reports, voxelize_files  # noqa: E402

COMMAND = [sys.executable, "-m", "voxelize._cluster_command"]

# No real file is known to crash the library, so the workers stand in for one that does. A worker
# also stops once in the middle of the chunk with "pause", and leaves its number, to be killed.
WORKER_FAULTS = """
import os, pathlib, signal, time
from voxelize import _core

def run(settings, jobs, folder, *rest, run=_core.Settings.run):
    names = b" ".join(job[0][0] for job in jobs)
    if b"poison" in names:
        os.kill(os.getpid(), signal.SIGKILL)
    paused = pathlib.Path(os.fsdecode(folder), "paused")
    if b"pause" in names and not paused.is_symlink():
        run(settings, jobs[:1], folder, *rest)
        paused.symlink_to(str(os.getpid()))
        time.sleep(120)
    return run(settings, jobs, folder, *rest)

_core.Settings.run = run
"""


@pytest.fixture(scope="module")
def cluster_client():
    import dask

    with (
        dask.config.set({"distributed.worker.preload": [WORKER_FAULTS]}),
        _connect(None, 2) as client,
    ):
        yield client


@pytest.fixture
def client(cluster_client, tmp_path, monkeypatch):
    """The test then works in a folder that the workers are not in."""
    cluster_client.wait_for_workers(2, timeout=120)
    monkeypatch.chdir(tmp_path)
    return cluster_client


def write_boxes(names):
    for i, name in enumerate(names):
        vertices, faces = box(high=(4 + i, 7, 12))
        lines = ["v {} {} {}".format(*row) for row in vertices]
        lines += ["f {} {} {}".format(*row) for row in faces + 1]
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text("\n".join(lines))


def files_in(folder):
    files = [file for file in Path(folder).rglob("*") if file.is_file()]
    return {file.relative_to(folder): file.read_bytes() for file in files}


def run(command, arguments, status=0):
    result = subprocess.run([*command, *arguments.split()], capture_output=True, timeout=300)
    assert result.returncode == status, result.stderr
    return result


def without_times(result):
    reports = [json.loads(line) | {"seconds": None} for line in result.stdout.splitlines()]
    return sorted(reports, key=lambda report: report["input"])


def test_cluster_listens_on_loopback_alone(client):
    processes = [psutil.Process(pid) for pid in (os.getpid(), *client.run(os.getpid).values())]
    sockets = [socket for process in processes for socket in process.net_connections()]
    assert {socket.laddr.ip for socket in sockets if socket.status == "LISTEN"} == {"127.0.0.1"}


def test_command_prints_and_writes_what_the_program_does(client, program):
    write_boxes([f"models/{i % 2}/{i}.obj" for i in range(7)])
    Path("models/bad.obj").write_text("v 0 0 0\nf 1 2 3\n")
    arguments = "models/0 models/1 models/bad.obj -o grids --format npy -r 24 --shared-grid"
    local = run([program], f"{arguments} --json", status=1)
    Path("grids").rename("local")
    arguments += f" --scheduler {client.scheduler.address}"
    remote = run(COMMAND, arguments, status=1)
    assert without_times(remote) == without_times(local)
    assert files_in("grids") == files_in("local")
    assert b"models/bad.obj" in remote.stderr

    again = without_times(run(COMMAND, f"{arguments} --skip-existing", status=1))
    assert [report["status"] for report in again] == ["skipped"] * 7 + ["failed"]


def test_keywords_become_options(client):
    write_boxes(["-a.obj", "b.obj"])
    options = {"bounds": ((-2, 0, 0), (6, 10, 14)), "voxel_size": 1, "mode": "solid", "pad": None}
    reports = voxelize_files(client, ["-a.obj", Path("b.obj")], "out", shard=(0, 1), **options)
    assert {report["input"]: report["voxels"] for report in reports} == {
        "-a.obj": 135,
        "b.obj": 180,
    }
    with pytest.raises(voxelize.OptionError, match="pitch"):
        voxelize_files(client, "b.obj", "out", pitch=1)


def test_worker_killed_in_mid_run(client, program):
    names = [f"models/{i}{'-pause' * (i == 17)}.obj" for i in range(10, 40)]
    write_boxes(names)
    run([program], "models -o local --format npy --res 32 --mode sdf")
    options = {"format": "npy", "resolution": 32, "mode": "sdf", "chunk_size": 3}
    with ThreadPoolExecutor(1) as pool:
        running = pool.submit(voxelize_files, client, "models", "grids", **options)
        while not Path("paused").is_symlink():
            assert not wait([running], timeout=0.05).done, running.result()
        os.kill(int(os.readlink("paused")), signal.SIGKILL)
    reports = running.result()
    assert sorted(report["input"] for report in reports) == sorted(names)
    assert {report["status"] for report in reports} == {"ok"}
    assert files_in("grids") == files_in("local")


def test_file_that_kills_its_worker_fails_alone(client):
    names = [f"models/{name}.obj" for name in ("a", "b", "o", "poison", "q", "r", "y", "z")]
    write_boxes(names)
    reports = list(iter_reports(client, "models", "grids", resolution=16, chunk_size=3))
    assert sorted(report["input"] for report in reports) == names
    (failed,) = [report for report in reports if report["status"] != "ok"]
    assert failed["error"].startswith("models/poison.obj: its worker died")
    assert len(files_in("grids")) == 7


@pytest.mark.parametrize("arguments", ["", "a.obj --res 0", "a.obj --workers 0", "a.obj --workers"])
def test_wrong_command_line(arguments):
    assert len(run(COMMAND, arguments, status=2).stderr.splitlines()) == 1


def test_help():
    text = run(COMMAND, "--help").stdout
    assert b"--scheduler" in text and b"--skip-existing" in text


def test_manual(data_folder, tmp_path):
    link_samples(tmp_path / "models", data_folder / "knot.ply", data_folder / "bracket.stl")
    (line,) = examples("cluster.md", "sh")
    line = line.replace("voxelize-cluster", shlex.join(COMMAND))
    subprocess.run(line, shell=True, cwd=tmp_path, check=True, timeout=300)
    reports = map(json.loads, (tmp_path / "report.jsonl").read_text().splitlines())
    expected = sorted(f"{report['input']} ok {report['voxels']}" for report in reports)
    assert len(expected) == 2
    (source,) = examples("cluster.md", "python")
    assert sorted(run_python(source, tmp_path).splitlines()) == expected


def test_a_material_library_is_not_overwritten(data_folder, tmp_path):
    link_samples(tmp_path, data_folder / "rocket.obj")
    (tmp_path / "rocket.mtl").write_text("newmtl a\n")
    with pytest.raises(voxelize.OptionError, match="refers to"):
        voxelize_files(
            None, tmp_path / "rocket.obj", tmp_path / "rocket.mtl", format="vdb", force=True
        )
