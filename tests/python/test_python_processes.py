"""Threads, Ctrl-C and forks."""

import os
import pickle
import signal
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from python_support import BOX_OPTIONS, box, run_python

import voxelize

# Far more work than any of these tests waits for.
LONG_JOB = {"resolution": 2048, "mode": "sdf"}


@pytest.fixture
def voxelizer():
    """Each test leaves it usable."""
    voxelizer = voxelize.Voxelizer("cpu")
    yield voxelizer
    assert voxelizer.run(box(), **BOX_OPTIONS).voxel_count == 135


def test_progress_rises_and_can_cancel(voxelizer):
    shares = []
    voxelizer.run(box(), progress=shares.append)
    assert shares and shares == sorted(shares) and 0 <= shares[0] <= shares[-1] <= 1
    with pytest.raises(voxelize.Cancelled):
        voxelizer.run(box(), progress=lambda _: False, **LONG_JOB)
    with pytest.raises(ZeroDivisionError):
        voxelizer.run(box(), progress=lambda _: 1 / 0, **LONG_JOB)


def test_ctrl_c_from_a_thread_that_runs_meanwhile(voxelizer, data_folder, request):
    # A shell starts its background jobs with SIGINT ignored.
    inherited = signal.signal(signal.SIGINT, signal.default_int_handler)
    request.addfinalizer(lambda: signal.signal(signal.SIGINT, inherited))
    mesh = voxelize.read_mesh(data_folder / "knot.ply")
    timer = threading.Timer(0.1, signal.raise_signal, [signal.SIGINT])
    timer.start()
    with pytest.raises(KeyboardInterrupt):
        voxelizer.run(mesh, resolution=512, mode="sdf", band="full")
    timer.join()


def test_threads(voxelizer):
    def volume(side):
        run = voxelizer if side % 2 else voxelize.voxelize
        return run(box((0, 0, 0), (side, 20, 30)), voxel_size=1, mode="solid").voxel_count

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(volume, range(1, 41))) == [600 * side for side in range(1, 41)]


def test_voxelizer_is_pickled_as_its_arguments(voxelizer):
    assert pickle.loads(pickle.dumps(voxelizer)).device == "cpu"


def test_missing_gpu_is_an_error():
    with pytest.raises(voxelize.DeviceError):
        voxelize.Voxelizer("cuda:99")


FORKED_POOL = """
import functools, multiprocessing, sys, voxelize
run = functools.partial(voxelize.voxelize, voxel_size=0.5, mode="solid", device="cpu")
for _ in range(5):
    run(sys.argv[1])
    with multiprocessing.get_context("fork").Pool(2) as pool:
        print(*(grid.numpy().sum() for grid in pool.map(run, [sys.argv[1]] * 2)))
"""


def test_cpu_works_in_forked_workers(data_folder, tmp_path):
    printed = run_python(FORKED_POOL, tmp_path, data_folder / "bracket.stl")
    assert printed.split() == [str(8 * 6500)] * 10


THREADS_AFTER_FORKS = """
import os, sys, voxelize
def run(**options):
    return voxelize.voxelize(sys.argv[1], voxel_size=0.5, mode="solid", device="cpu", **options)
def fork_and_tell(then):
    if os.fork() == 0:
        then()
        os._exit(0)
    os.wait()
def tell():
    before = len(os.listdir("/proc/self/task"))
    print(run().voxel_count, len(os.listdir("/proc/self/task")) > before, flush=True)
"""


@pytest.mark.skipif(len(os.sched_getaffinity(0)) < 2, reason="there is one core, so no workers")
def test_a_fork_takes_along_no_workers(data_folder, tmp_path):
    """A child that starts its own has none of the parent's, whose locks would hang it."""
    code = "run(); fork_and_tell(lambda: (tell(), fork_and_tell(tell))); tell()"
    printed = run_python(THREADS_AFTER_FORKS + code, tmp_path, data_folder / "bracket.stl")
    assert printed.split() == [str(8 * 6500), "True"] * 3


def test_a_fork_from_a_callback_leaves_the_run_alone(data_folder, tmp_path):
    code = "print(run(progress=lambda _: fork_and_tell(int)).voxel_count)"
    printed = run_python(THREADS_AFTER_FORKS + code, tmp_path, data_folder / "bracket.stl")
    assert printed.split() == [str(8 * 6500)]


def test_what_a_worker_is_told_after_cuda_started(monkeypatch):
    monkeypatch.setattr(voxelize._fork, "_cuda_process", -1)
    with pytest.raises(voxelize.DeviceError, match="spawn"):
        voxelize.Voxelizer("cuda")
    with pytest.warns(voxelize.VoxelizeWarning, match="spawn"):
        assert voxelize.Voxelizer().device == "cpu"
    assert voxelize.gpus() == []
