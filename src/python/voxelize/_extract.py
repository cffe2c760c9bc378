"""A grid's closed mesh, as arrays of any library."""

from __future__ import annotations

import contextlib
import threading
from collections.abc import Iterator
from typing import Any, Protocol

from . import _core, _fork
from ._arrays import DLPACK_CUDA, LIBRARIES, fill_for_consumer
from ._errors import OptionError


class Maker(Protocol):
    """What meshing needs of the `Voxelizer` that made a grid."""

    _core: _core.Voxelizer
    _lock: threading.Lock


@contextlib.contextmanager
def borrowed(maker: Maker | None) -> Iterator[_core.Voxelizer | None]:
    """The maker's own voxelizer, unless it is busy or belongs to the process that forked this."""
    if maker is None or _fork.cuda_is_lost() or not maker._lock.acquire(blocking=False):
        yield None
        return
    try:
        yield maker._core
    finally:
        maker._lock.release()


class _GpuRows:
    """A mesh's vertices or faces, copied when a consumer names the stream that will read them."""

    def __init__(self, mesh: _core.GpuMesh, dtype: str) -> None:
        self._mesh = mesh
        self._dtype = dtype
        self._shape = (mesh.triangle_count if dtype == "int32" else mesh.vertex_count, 3)

    def array(self, name: str) -> Any:
        library = LIBRARIES[name](self._mesh.gpu)
        out = library.empty(self._shape, self._dtype)
        if all(self._shape):
            self._mesh.copy(self._dtype, library.export(out), library.stream())
        return out

    def __dlpack_device__(self) -> tuple[int, int]:
        return DLPACK_CUDA, self._mesh.gpu

    def __dlpack__(
        self,
        *,
        stream: int | None = None,
        max_version: tuple[int, int] | None = None,
        dl_device: tuple[int, int] | None = None,
        copy: bool | None = None,
    ) -> Any:
        if (
            copy is False
            or tuple(dl_device or self.__dlpack_device__()) != self.__dlpack_device__()
        ):
            raise BufferError(f"a mesh's arrays are always copies, on cuda:{self._mesh.gpu}")
        out = _core.gpu_array(self._mesh.gpu, self._shape, self._dtype)
        if all(self._shape):
            fill_for_consumer(
                self._mesh.gpu, stream, lambda on: self._mesh.copy(self._dtype, out, on)
            )
        return out.__dlpack__(max_version=max_version)


def extract(
    result: _core.HostGrid | _core.GpuGrid,
    maker: Maker | None,
    style: str | None,
    library: str,
    dtype: str,
) -> tuple[Any, Any]:
    if library not in ("numpy", "dlpack", *LIBRARIES):
        raise OptionError(f"unknown library {library!r}; use numpy, torch, cupy or dlpack")
    if dtype not in ("float32", "float64"):
        raise OptionError(f"dtype takes 'float32' or 'float64', not {dtype!r}")
    with borrowed(maker) as voxelizer:
        if isinstance(result, _core.HostGrid):
            voxelizer = voxelizer or _core.start_voxelizer("cpu", 0, None)
            vertices, faces = _core.extract_on_host(voxelizer, result, style)
        else:
            _fork.check_not_inherited()
            voxelizer = voxelizer or _core.start_voxelizer(f"cuda:{result.gpu}", 0, None)
            mesh = _core.extract_on_gpu(voxelizer, result, style)
            rows = _GpuRows(mesh, dtype), _GpuRows(mesh, "int32")
            if library == "dlpack":
                return rows
            if library != "numpy":
                return rows[0].array(library), rows[1].array(library)
            vertices, faces = mesh.download()
    vertices = vertices.astype(dtype, copy=False)
    if library not in LIBRARIES:
        return vertices, faces
    target = LIBRARIES[library](None)
    return target.from_host(vertices), target.from_host(faces)
