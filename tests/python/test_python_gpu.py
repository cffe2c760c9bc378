"""CUDA arrays in and out. These need a GPU, torch and cupy."""

import ctypes
import gc
import pickle
import threading

import numpy as np
import pytest
from manual import examples
from numpy.testing import assert_array_equal
from python_support import (
    BOX_OPTIONS,
    BOX_VOXELS,
    box,
    command_line,
    link_samples,
    rows,
    run_python,
)

import voxelize

if not voxelize.gpus():
    pytest.skip("there is no GPU", allow_module_level=True)
torch = pytest.importorskip("torch")
cupy = pytest.importorskip("cupy")

VERTICES, FACES = box()
UPLOADS = {"torch": lambda array: torch.tensor(array, device="cuda"), "cupy": cupy.asarray}
# About 20 ms, for which a stream is busy while the host runs ahead.
DELAY_CYCLES = 40_000_000


class Foreign:
    """An array of a library that we know only through DLPack."""

    def __init__(self, array):
        self.__dlpack__ = array.__dlpack__
        self.__dlpack_device__ = array.__dlpack_device__


def assert_is_the_box(*mesh):
    grid = voxelize.voxelize(mesh, **BOX_OPTIONS)
    assert grid.device == "cuda:0"
    assert_array_equal(grid.numpy(), BOX_VOXELS)


@pytest.mark.parametrize("library", UPLOADS)
@pytest.mark.parametrize("mode", ["surface", "solid", "sdf", "fraction"])
def test_equals_the_command_line(library, mode, program, bunny, tmp_path):
    expected, report = command_line(program, tmp_path, bunny, "-m", mode, "--device", "cpu")
    mesh = voxelize.read_mesh(bunny)
    arrays = [UPLOADS[library](array) for array in (mesh.vertices, mesh.faces.astype("i8"))]
    grid = voxelize.voxelize(arrays, mode=mode)
    dense, coords = getattr(grid, library)(), grid.coords(library)
    assert dense.__dlpack_device__() == coords.__dlpack_device__() == (2, 0)
    assert grid._downloaded is None
    assert np.array_equal(cupy.from_dlpack(dense).get(), expected)
    assert len(coords) == grid.voxel_count == report["voxels"]
    values = cupy.from_dlpack(grid.values(library=library)).get()
    assert grid._downloaded is None
    assert np.array_equal(cupy.from_dlpack(coords).get(), grid.coords())
    assert np.array_equal(values, expected[tuple(grid.coords().T)])


@pytest.mark.parametrize("library", UPLOADS)
@pytest.mark.parametrize("index_type", ["i4", "i8"])
def test_a_list_stays_on_the_gpu(library, index_type):
    meshes = [(VERTICES + [0, i / 4, 0], FACES.astype(index_type)) for i in range(5)]
    options = {**BOX_OPTIONS, "mode": "fraction", "channels": "normal"}
    expected = voxelize.voxelize_many(meshes, device="cpu", **options)
    on_gpu = [tuple(map(UPLOADS[library], mesh)) for mesh in meshes]
    grids = voxelize.voxelize_many(on_gpu, **options)
    for found, wanted in [
        (grids, expected.numpy()),
        (getattr(grids, library)("normal"), expected.numpy("normal")),
        (grids.coords(library), expected.coords()),
        (grids.values(library=library), expected.values()),
        (grids.values("normal", library="dlpack"), expected.values("normal")),
        (grids[2].torch("normal"), expected[2].numpy("normal")),
    ]:
        assert_array_equal(cupy.from_dlpack(found).get(), wanted)
    assert grids._downloaded is grids[2]._downloaded is None
    assert_array_equal(grids.numpy(), expected.numpy())
    on_gpu[3] = on_gpu[3][0], on_gpu[3][1] - 1
    with pytest.raises(voxelize.InputError, match="^mesh 3: "):
        voxelize.voxelize_many(on_gpu, **options)


@pytest.mark.parametrize("dtype", ["float16", "bfloat16", "float32", "float64", "int64", "uint8"])
def test_torch_vertex_dtypes(dtype):
    assert_is_the_box(UPLOADS["torch"](VERTICES).to(getattr(torch, dtype)), UPLOADS["torch"](FACES))


@pytest.mark.parametrize("library", UPLOADS)
@pytest.mark.parametrize("dtype", ["u1", "i2", "u2", "i4", "u4", "i8"])
def test_face_dtypes(library, dtype):
    assert_is_the_box(
        UPLOADS[library](VERTICES.astype("f2")), UPLOADS[library](FACES.astype(dtype))
    )


@pytest.mark.parametrize("library", UPLOADS)
def test_strides_and_offsets(library):
    upload, arrays = UPLOADS[library], (VERTICES.astype("f4"), FACES.astype("i4"))
    assert_is_the_box(*(upload(a.T.copy()).T for a in arrays))
    assert_is_the_box(*(upload(np.hstack([0 * a, a]))[:, 3:] for a in arrays))
    assert_is_the_box(*(upload(np.vstack([0 * a[:1], a]))[1:] for a in arrays))


def test_mixed_libraries_and_memories():
    on_torch, on_cupy = UPLOADS.values()
    assert_is_the_box(on_torch(VERTICES).requires_grad_(), FACES)
    assert_is_the_box(on_torch(VERTICES), torch.tensor(FACES))
    assert_is_the_box(VERTICES, on_cupy(FACES))
    assert_is_the_box(on_cupy(VERTICES), on_torch(FACES))
    assert_is_the_box(torch.tensor(VERTICES).bfloat16().requires_grad_(), torch.tensor(FACES))
    assert_is_the_box(Foreign(on_cupy(VERTICES)), Foreign(on_cupy(FACES.astype("i4"))))
    with pytest.raises(voxelize.InputError, match="int32"):
        voxelize.voxelize((Foreign(on_cupy(VERTICES)), Foreign(on_cupy(FACES))))


@pytest.mark.parametrize("library", UPLOADS)
def test_bad_arrays_leave_the_gpu_usable(library):
    upload = UPLOADS[library]
    for faces in (FACES - 1, FACES + 1, FACES + 2**32, FACES[:0], FACES * 1.0, FACES[:, :2]):
        with pytest.raises(voxelize.InputError):
            voxelize.voxelize((upload(VERTICES), upload(faces)))
    with pytest.raises(voxelize.InputError, match="finite"):
        voxelize.voxelize((upload(VERTICES * np.nan), upload(FACES)))
    with pytest.raises(voxelize.DeviceError, match="move the arrays"):
        voxelize.voxelize((upload(VERTICES), upload(FACES)), device="cpu")
    assert_is_the_box(upload(VERTICES), upload(FACES))


@pytest.mark.parametrize("from_dlpack", [torch.from_dlpack, cupy.from_dlpack])
def test_dlpack_out(from_dlpack):
    grid = voxelize.voxelize(box(), **BOX_OPTIONS)
    dense, coords = from_dlpack(grid), from_dlpack(grid.coords("dlpack"))
    assert_array_equal(pickle.loads(pickle.dumps(grid)).numpy(), BOX_VOXELS)
    del grid
    gc.collect()
    assert dense.__dlpack_device__() == (2, 0)
    assert dense.tolist() == BOX_VOXELS.tolist()
    assert rows(coords) == rows(np.argwhere(BOX_VOXELS))


@pytest.mark.parametrize("stream", [None, -1, 1, 2, "own"])
def test_dlpack_data_is_ready_on_the_consumers_stream(stream):
    # Filling so many voxels takes far longer than starting to read them does.
    grid = voxelize.voxelize(box((0, 0, 0), (1, 1, 1)), mode="solid", resolution=1280)
    own = cupy.cuda.Stream(non_blocking=True)
    reader = {None: cupy.cuda.Stream.null, 1: cupy.cuda.Stream.null, 2: cupy.cuda.Stream.ptds}
    for _ in range(2):
        with reader.get(stream, own):
            dense = cupy.from_dlpack(grid.__dlpack__(stream=own.ptr if stream == "own" else stream))
            assert dense[-1, -1].get().all()
        dense.fill(0)
        del dense


def test_the_callers_context_stays_current():
    driver, context, seen = ctypes.CDLL("libcuda.so.1"), ctypes.c_void_p(), []

    def on_a_new_thread():
        grid = voxelize.Voxelizer("cuda").run(box(), **BOX_OPTIONS)
        grid.__dlpack__(stream=-1), grid.numpy(), grid.mesh(), voxelize.gpus()
        del grid
        seen.append((driver.cuCtxGetCurrent(ctypes.byref(context)), context.value))

    thread = threading.Thread(target=on_a_new_thread)
    thread.start()
    thread.join()
    assert seen == [(0, None)]


def test_channels_and_empty_results():
    grid = voxelize.voxelize(box(), channels="normal", resolution=16)
    assert_array_equal(grid.torch("normal").cpu(), grid.numpy("normal"))
    with pytest.warns(voxelize.VoxelizeWarning):
        grid = voxelize.voxelize(box(), bounds=(20, 20, 20, 24, 24, 24), voxel_size=1)
    assert grid.coords("torch").shape == grid.coords("cupy").shape == (0, 3)
    assert not grid.torch().any()


@pytest.mark.parametrize("library", UPLOADS)
def test_side_stream(library):
    upload = UPLOADS[library]
    real, faces, vertices = upload(VERTICES), upload(FACES), upload(0 * VERTICES)
    cupy_stream = cupy.cuda.Stream(non_blocking=True)
    torch_stream = torch.cuda.ExternalStream(cupy_stream.ptr)
    # A first round loads the kernels, which makes the host wait and would hide a race.
    for _ in range(2):
        vertices *= 0
        torch.cuda.synchronize()
        with cupy_stream, torch.cuda.stream(torch_stream):
            torch.cuda._sleep(DELAY_CYCLES)
            vertices += real
            grid = voxelize.voxelize((vertices, faces), **BOX_OPTIONS)
            torch.cuda._sleep(DELAY_CYCLES)
            dense = getattr(grid, library)()
            # The copy is still queued when the grid's memory is offered to the next run.
            del grid
            voxelize.voxelize(box((0, 0, 0), (5, 9, 13)), **BOX_OPTIONS)
            assert dense.tolist() == BOX_VOXELS.tolist()
    # torch's allocator outlives this stream, so nothing of it may stay cached.
    del dense
    torch.cuda.synchronize()
    torch.cuda.empty_cache()


FORKED = """
import multiprocessing, sys, warnings

def child():
    import voxelize
    uses = [lambda: voxelize.Voxelizer("cuda")]
    if inherited:
        uses += [lambda: inherited[0].run(sys.argv[1]), lambda: inherited[1].numpy()]
    for use in uses:
        try:
            use()
            sys.exit("no error")
        except voxelize.DeviceError as error:
            assert "spawn" in str(error), error
    inherited.clear()
    with warnings.catch_warnings(record=True) as caught:
        grid = voxelize.voxelize(sys.argv[1], voxel_size=1, mode="solid")
    print(grid.device, grid.voxel_count, caught[0].message.code, flush=True)

inherited = []
if sys.argv[2] == "voxelize":
    import voxelize
    inherited += [voxelize.Voxelizer("cuda"), voxelize.voxelize(sys.argv[1])]
else:
    import cupy
    cupy.empty(1)
process = multiprocessing.get_context("fork").Process(target=child, daemon=True)
process.start()
process.join(15)
sys.exit(process.exitcode != 0)
"""


@pytest.mark.parametrize("starter", ["voxelize", "cupy"])
def test_fork_after_cuda(starter, data_folder, tmp_path):
    assert run_python(FORKED, tmp_path, data_folder / "bracket.stl", starter) == "cpu 6500 forked\n"


def test_manual(bunny, tmp_path, monkeypatch):
    link_samples(tmp_path, bunny)
    monkeypatch.chdir(tmp_path)
    (source,) = [source for source in examples("python.md", "python") if "cuda" in source]
    names = {"voxelize": voxelize}
    exec(source, names)
    assert names["distances"].is_cuda


@pytest.mark.parametrize("library", UPLOADS)
def test_points_and_their_answers_stay_on_the_gpu(library):
    upload = UPLOADS[library]
    shape = voxelize.Shape((upload(VERTICES), upload(FACES)))
    on_cpu = voxelize.Shape((VERTICES, FACES), device="cpu")
    points = np.random.default_rng(0).uniform(-2, 12, (20_000, 3)).astype("f4")
    there = upload(points)
    grid = voxelize.voxelize(shape, mode="sdf", res=32, channels=["label"])
    found = [
        shape.contains(there),
        *shape.distance(there, gradient=True),
        *shape.closest(there),
        shape.sample_surface(99, library=library).points,
        grid.sample(there),
        grid.sample(there, "label"),
    ]
    here = voxelize.voxelize(on_cpu, mode="sdf", res=32, channels=["label"])
    expected = [
        on_cpu.contains(points),
        *on_cpu.distance(points, gradient=True),
        *on_cpu.closest(points),
        on_cpu.sample_surface(99).points,
        here.sample(points),
        here.sample(points, "label"),
    ]
    for array, wanted in zip(found, expected, strict=True):
        assert type(array) is type(there)
        assert_array_equal(cupy.asnumpy(cupy.from_dlpack(array)), wanted, strict=True)
    assert_array_equal(shape.distance(torch.tensor(points)).numpy(), expected[1])
    with pytest.raises(voxelize.DeviceError, match="move them"):
        on_cpu.distance(there)


def test_a_chain_of_operations_stays_on_the_gpu():
    grid = voxelize.voxelize((VERTICES, FACES), mode="sdf", res=48)
    skin = (grid.offset("3vx") - grid).smooth("2vx").keep()
    assert skin.device == grid.device != "cpu"
    assert skin.mesh(library="torch", faces=500)[1].is_cuda
