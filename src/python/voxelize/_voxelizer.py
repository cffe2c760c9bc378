"""Running the library."""

from __future__ import annotations

import contextlib
import functools
import os
import threading
import weakref
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

from . import _core, _fork
from ._arrays import GpuArrays
from ._errors import DeviceError, InputError, LimitError, OptionError, warn
from ._grid import Grid, Result
from ._grids import Grids, Results
from ._mesh import Mesh
from ._options import Options, Request, make_request, thread_count
from ._source_lists import SourceList, to_sources
from ._sources import HostArrays, MeshLike, Prepared, Source, to_source

if TYPE_CHECKING:
    from typing_extensions import Unpack


# What a grid keeps of a mesh from a file: its up axis, its warnings and its files.
_Origin = tuple[str, list[tuple[str, str]], list[bytes]]


def _origin_of(mesh: Mesh) -> _Origin:
    return mesh._core.up, mesh._warnings, mesh._files


class Voxelizer:
    """Owns a device and its memory pools, so reuse it. Threads that share one take turns.

    `device` is "auto", "cpu", "cuda" or "cuda:N". `max_memory` is in bytes, or such as "2G".
    """

    def __init__(
        self, device: str = "auto", threads: int | None = None, max_memory: int | str | None = None
    ) -> None:
        device = str(device)  # A torch.device prints as we spell it.
        self._arguments = device, threads, max_memory
        if device != "cpu" and _fork.cuda_is_lost():
            if device != "auto":
                raise DeviceError(_fork.ADVICE)
            warn([("forked", f"using the CPU: {_fork.ADVICE}")])
            device = "cpu"
        self._threads = thread_count(threads)
        self._core = _core.start_voxelizer(
            device, self._threads, str(max_memory) if max_memory else None
        )
        self._device = self._core.device
        if self._device != "cpu":
            _fork.note_cuda_started()
        self._lock = threading.Lock()
        self._user: int | None = None
        _living.add(self)

    @property
    def device(self) -> str:
        """Either "cpu" or "cuda:N". It becomes "cpu" once CUDA has failed in this process."""
        return "cpu" if _core.has_gpu_failed() else self._device

    @property
    def peak_memory(self) -> int:
        """The most working memory that the last run held at once, in bytes."""
        return self._core.peak_memory

    def run(self, mesh: MeshLike, **options: Unpack[Options]) -> Grid:
        """As `voxelize`, on this voxelizer's device."""
        request = make_request(options)
        return self._run(to_source(mesh, request, self._threads), request)

    __call__ = run

    def run_many(self, meshes: Iterable[MeshLike], **options: Unpack[Options]) -> Grids:
        """As `voxelize_many`, on this voxelizer's device."""
        request = make_request(options)
        return self._run_many(to_sources(meshes, request, self._threads), request)

    def __reduce__(self) -> tuple[type[Voxelizer], tuple[object, ...]]:
        return Voxelizer, self._arguments

    def __repr__(self) -> str:
        return f"voxelize.Voxelizer(device={self.device!r})"

    @contextlib.contextmanager
    def _turn(self) -> Iterator[None]:
        if self._user == threading.get_ident():
            raise OptionError(
                "`progress` cannot use the voxelizer that called it; make another one"
            )
        with self._lock:
            self._user = threading.get_ident()
            try:
                yield
            finally:
                self._user = None

    def _run(self, source: Source, request: Request) -> Grid:
        if self._device != "cpu":
            _fork.check_not_inherited()
        if isinstance(source, Prepared):
            return self._grid(self._result(source._core, request), source._origin, request)
        if not isinstance(source, Mesh):
            return self._grid(self._result(source, request), None, request)
        try:
            result = self._result(source._core, request)
        except (InputError, LimitError) as error:
            is_named = str(error).startswith(tuple(f"{name}: " for name in source._merged))
            raise type(error)(str(error) if is_named else f"{source._name}: {error}") from None
        return self._grid(result, _origin_of(source), request)

    def _grid(
        self, result: Result, origin: _Origin | None, request: Request, is_quiet: bool = False
    ) -> Grid:
        up, warnings, files = origin or ("y", [], [])
        grid = Grid(result, request.channels, self._threads, request.up or up, warnings, is_quiet)
        grid._inputs = files
        grid._like_files = request.like_files
        grid._maker = self
        return grid

    def _run_many(self, listed: SourceList, request: Request) -> Grids:
        if self._device != "cpu":
            _fork.check_not_inherited()
        sources = listed.sources
        origins = {i: _origin_of(own) for i, own in enumerate(sources) if type(own) is Mesh}
        cores = [own._core if type(own) is Mesh else own for own in sources]
        grids = Grids(
            self._results(listed._replace(sources=cores), request),
            len(cores),
            request.channels,
            lambda number, result: self._grid(result, origins.get(number), request, True),
        )
        grids._warn()
        return grids

    def _results(self, listed: SourceList, request: Request) -> Results:
        arguments = self._core, listed.sources, request.core, request.progress
        with self._turn():
            if listed.gpu is not None:
                self._check_is_on(listed.gpu)
                return _core.run_many_on_gpu(*arguments, listed.stream)
            if self.device != "cpu" and not self._arguments[2]:
                try:
                    return _core.run_many(*arguments, True)
                except LimitError:
                    pass
                except DeviceError:
                    if not _core.has_gpu_failed():
                        raise
            return _core.run_many(*arguments, False)

    def _check_is_on(self, gpu: int) -> None:
        if self._device != f"cuda:{gpu}" and not _core.has_gpu_failed():
            raise DeviceError(
                f"the mesh is on cuda:{gpu}, but the voxelizer on {self._device}; "
                f"move the arrays, or pass device='cuda:{gpu}'"
            )

    def _result(
        self, source: _core.Mesh | _core.Shape | HostArrays | GpuArrays, request: Request
    ) -> Result:
        settings = request.core, request.progress

        def from_host(mesh: _core.Mesh | _core.Shape | HostArrays, keep_on_gpu: bool) -> Result:
            if isinstance(mesh, _core.Shape):
                return mesh.run(self._core, *settings, keep_on_gpu)
            if isinstance(mesh, tuple):
                return self._core.run_arrays(*mesh, *settings, keep_on_gpu)
            return self._core.run_mesh(mesh, *settings, keep_on_gpu)

        with self._turn():
            if isinstance(source, GpuArrays):
                vertices, faces, gpu, stream = source
                self._check_is_on(gpu)
                return self._core.run_gpu_arrays(vertices, faces, *settings, stream)
            # Host memory takes a result that is too large for the GPU, or for `max_memory`.
            if self.device != "cpu" and not self._arguments[2]:
                with contextlib.suppress(LimitError):
                    return from_host(source, True)
            return from_host(source, False)


class _Kept(threading.local):
    """Each thread's last few voxelizers, so that calls are warm and threads never wait."""

    def __init__(self) -> None:
        self.voxelizer = functools.lru_cache(maxsize=8)(Voxelizer)


_kept = _Kept()
_living: weakref.WeakSet[Voxelizer] = weakref.WeakSet()
_has_lost_threads = False
_were_threads_joined = False


def _prepare_for_fork() -> None:
    global _were_threads_joined
    # Waiting for the workers that a parent kept would never end.
    _were_threads_joined = not _has_lost_threads and _core.join_threads(
        [voxelizer._core for voxelizer in _living]
    )


def _reset_in_child() -> None:
    global _kept, _has_lost_threads
    _kept = _Kept()
    _has_lost_threads = not _were_threads_joined
    for voxelizer in _living:
        voxelizer._lock = threading.Lock()  # The thread that held it is gone.
        voxelizer._user = None


os.register_at_fork(before=_prepare_for_fork, after_in_child=_reset_in_child)


def kept_voxelizer(
    source: Source, device: str, threads: int | None, max_memory: int | str | None
) -> Voxelizer:
    """This thread's own. Unless a device is named, it is where the mesh is."""
    if isinstance(source, GpuArrays) and str(device) in ("auto", "cuda"):
        device = f"cuda:{source.gpu}"
    if isinstance(source, Prepared) and str(device) == "auto":
        device = source.device
    return _kept.voxelizer(device, threads, max_memory)


def voxelize(
    mesh: MeshLike,
    *,
    device: str = "auto",
    threads: int | None = None,
    max_memory: int | str | None = None,
    **options: Unpack[Options],
) -> Grid:
    """Voxelizes a mesh file, a (vertices, faces) pair of arrays, or a trimesh or PyVista mesh.

    `Options` lists the keywords, which are the command line's options.
    With device="auto", arrays on a GPU are voxelized there.
    """
    request = make_request(options)
    source = to_source(mesh, request, thread_count(threads))
    return kept_voxelizer(source, device, threads, max_memory)._run(source, request)


def voxelize_many(
    meshes: Iterable[MeshLike],
    *,
    device: str = "auto",
    threads: int | None = None,
    max_memory: int | str | None = None,
    **options: Unpack[Options],
) -> Grids:
    """Gives each mesh the grid that `voxelize` would, but small ones share their launches.

    An error starts with the number of the mesh at fault, from 0.
    """
    request = make_request(options)
    listed = to_sources(meshes, request, thread_count(threads))
    if listed.gpu is not None and str(device) in ("auto", "cuda"):
        device = f"cuda:{listed.gpu}"
    return _kept.voxelizer(device, threads, max_memory)._run_many(listed, request)


def gpus() -> list[str]:
    """The names of the GPUs, in the order of "cuda:N". It starts the CUDA driver."""
    if _fork.cuda_is_lost():
        return []
    names = _core.gpu_names()
    if names:
        _fork.note_cuda_started()
    return names
