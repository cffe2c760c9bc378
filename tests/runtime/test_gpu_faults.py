"""The choice of a GPU, and what follows its fault, over fake_cuda.cpp."""

import json
import os
import shutil
import subprocess
import sys

import pytest
from sample_files import box_triangles, obj_of

SOLID = "--mode solid --bounds 0,0,0,16,16,16 --res 16 --format npy --json".split()


@pytest.fixture(autouse=True)
def boxes(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    os.mkdir("in")
    for side in range(1, 7):
        (tmp_path / f"in/{side}.obj").write_text(obj_of(box_triangles(0, side)))


@pytest.fixture
def faulty(build_folder):
    if not (build_folder / "faulty/voxelize").exists():
        pytest.skip("this build has no CUDA, or its library is shared")
    return build_folder / "faulty"


@pytest.fixture(params=["fake", "real"])
def fault(request, program):
    if request.param == "fake":
        return {"FAKE_GPUS": "good"}
    if "GPU cuda:0" not in run(program, "--version").stdout:
        pytest.skip("there is no GPU")
    return {"FAULT_AT_LAUNCH": "3"}


@pytest.fixture
def package(faulty, build_folder, tmp_path):
    """A search path that has the Python package over the fake."""
    ignore = shutil.ignore_patterns("*.so")
    shutil.copytree(build_folder / "python/voxelize", tmp_path / "site/voxelize", ignore=ignore)
    shutil.copy(faulty / "_core.so", tmp_path / "site/voxelize")
    return f"{tmp_path / 'site'}:{os.environ.get('PYTHONPATH', '')}"


def run(*command, **variables):
    environment = {**os.environ, **variables}
    return subprocess.run(command, env=environment, capture_output=True, text=True, timeout=120)


def reports_of(done):
    return [json.loads(line) for line in done.stdout.splitlines()]


def warnings_of(reports, code):
    return [w["message"] for report in reports for w in report["warnings"] if w["code"] == code]


def check_at_most_one_failed(reports):
    """None does if the fault came in launches that several shared."""
    failed = [report for report in reports if report["status"] != "ok"]
    assert len(reports) == 6 and len(failed) <= 1
    for report in reports:
        if report in failed:
            assert "illegal memory access" in report["error"]
        else:
            assert report["voxels"] == int(report["input"][-5]) ** 3
    assert len(warnings_of(reports, "gpu_failed")) == 1
    return len(failed)


def test_auto_says_why_it_passed_over_each_card(faulty):
    done = run(faulty / "voxelize", "in", "-o", "out", *SOLID, FAKE_GPUS="old,poolless,full,taken")
    assert done.returncode == 0
    assert {report["device"] for report in reports_of(done)} == {"cpu"}
    told = warnings_of(reports_of(done), "gpu_not_used")
    causes = ["capability is 6.1", "no memory pools", "full, with 1", "busy or unavailable"]
    for index, (message, cause) in enumerate(zip(told, causes, strict=True)):
        assert f"cuda:{index}" in message and cause in message and message in done.stderr


def test_auto_takes_the_first_card_that_serves(faulty, package):
    code = "import voxelize; print(voxelize.Voxelizer().device)"
    done = run(sys.executable, "-c", code, FAKE_GPUS="old,full,good,good", PYTHONPATH=package)
    assert (done.returncode, done.stdout) == (0, "cuda:2\n")


def test_auto_tells_of_an_old_driver(faulty):
    done = run(faulty / "voxelize", "in/1.obj", *SOLID, FAKE_GPUS="old-driver")
    (message,) = warnings_of(reports_of(done), "gpu_not_used")
    assert "driver is for CUDA 11.4" in message and done.returncode == 0


def test_a_card_that_is_named_must_serve(faulty):
    done = run(faulty / "voxelize", "in/1.obj", "--device", "cuda:0", FAKE_GPUS="poolless,good")
    assert done.returncode == 1 and "no memory pools" in done.stderr


def test_version_marks_cards(faulty):
    lines = run(faulty / "voxelize", "--version", FAKE_GPUS="old,good,poolless").stdout.splitlines()
    assert ["not usable" in line for line in lines[-3:]] == [True, False, True]


@pytest.mark.parametrize(("device", "threads"), [("auto", "1"), ("auto", "4"), ("cuda", "4")])
def test_a_batch_goes_on(faulty, fault, device, threads):
    arguments = ["in", "-o", "out", "--device", device, "--threads", threads, *SOLID]
    done = run(faulty / "voxelize", *arguments, **fault)
    assert done.returncode == check_at_most_one_failed(reports_of(done))


AFTER_A_FAULT = """
import pytest, voxelize
options = dict(mode="solid", voxel_size=1)
first, second = voxelize.Voxelizer("cuda"), voxelize.Voxelizer("cuda")
with pytest.raises(voxelize.DeviceError, match="illegal memory access"):
    first.run("in/2.obj", **options)
for voxelizer in first, second, voxelize.Voxelizer("cuda"):
    with pytest.warns(voxelize.VoxelizeWarning, match="goes on with the CPU"):
        grid = voxelizer.run("in/3.obj", **options)
    assert (grid.voxel_count, grid.device, voxelizer.device) == (27, "cpu", "cpu")
"""


def test_python_goes_on(package, fault):
    done = run(sys.executable, "-c", AFTER_A_FAULT, PYTHONPATH=package, **fault)
    assert done.returncode == 0, done.stderr


A_LIST = """
import pytest, sys, voxelize
meshes = [f"in/{side}.obj" for side in range(1, 7)]
with pytest.warns(voxelize.VoxelizeWarning, match="goes on with the CPU"):
    grids = voxelize.voxelize_many(meshes, mode="solid", voxel_size=1, max_memory=sys.argv[1])
assert [grid.voxel_count for grid in grids] == [side**3 for side in range(1, 7)]
"""


@pytest.mark.parametrize("max_memory", ["", "4G"], ids=["kept on the GPU", "downloaded"])
def test_a_list_goes_on(package, fault, max_memory):
    done = run(sys.executable, "-c", A_LIST, max_memory, PYTHONPATH=package, **fault)
    assert done.returncode == 0, done.stderr


def test_a_dask_worker_goes_on(package, fault):
    pytest.importorskip("distributed")
    code = "from voxelize._cluster_command import main; main()"
    arguments = ["in", "-o", "out", "--device", "cuda", "--workers", "1", *SOLID]
    done = run(sys.executable, "-c", code, *arguments, PYTHONPATH=package, **fault)
    check_at_most_one_failed(reports_of(done))
