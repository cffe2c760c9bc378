"""A grid's closed mesh, as arrays of any library."""

from __future__ import annotations

import contextlib
import threading
from collections.abc import Iterator
from typing import Any, Protocol

import numpy as np

from . import _core, _fork
from ._arrays import LIBRARIES
from ._errors import OptionError
from ._field_arrays import FieldArray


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


def _gpu_rows(mesh: _core.GpuMesh, dtype: str) -> FieldArray:
    """The faces if `dtype` is int32, and otherwise the vertices."""
    are_faces = dtype == "int32"
    return FieldArray(
        (mesh.triangle_count if are_faces else mesh.vertex_count, 3),
        dtype,
        mesh.gpu,
        lambda out: np.copyto(out, mesh.download()[are_faces], casting="same_kind"),
        lambda out, stream: mesh.copy(dtype, out, stream),
    )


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
            if library != "numpy":
                return _gpu_rows(mesh, dtype).of(library), _gpu_rows(mesh, "int32").of(library)
            vertices, faces = mesh.download()
    vertices = vertices.astype(dtype, copy=False)
    if library not in LIBRARIES:
        return vertices, faces
    target = LIBRARIES[library](None)
    return target.from_host(vertices), target.from_host(faces)
