"""A grid's closed mesh, as arrays of any library."""

from __future__ import annotations

from typing import Any

import numpy as np

from . import _core
from ._arrays import LIBRARIES
from ._errors import OptionError
from ._field_arrays import FieldArray
from ._maker import Maker, working_on
from ._options import Words


def _gpu_rows(mesh: _core.GpuMesh, number: int, count: int, dtype: str) -> FieldArray:
    """The vertices, the faces or the colours, by their number in that order."""
    return FieldArray(
        (count, 3),
        dtype,
        mesh.gpu,
        lambda out: np.copyto(out, mesh.download(number == 2)[number], casting="same_kind"),
        lambda out, stream: mesh.copy(dtype, out, stream),
    )


def extract(
    result: _core.HostGrid | _core.GpuGrid,
    maker: Maker | None,
    words: Words,
    colors: bool,
    library: str,
    dtype: str,
) -> tuple[Any, ...]:
    if library not in ("numpy", "dlpack", *LIBRARIES):
        raise OptionError(f"unknown library {library!r}; use numpy, torch, cupy or dlpack")
    if dtype not in ("float32", "float64"):
        raise OptionError(f"dtype takes 'float32' or 'float64', not {dtype!r}")
    with working_on(result, maker) as voxelizer:
        if isinstance(result, _core.HostGrid):
            vertices, *rest = _core.extract_on_host(voxelizer, result, words, colors)
        else:
            mesh = _core.extract_on_gpu(voxelizer, result, words)
            if library != "numpy":
                counts = mesh.vertex_count, mesh.triangle_count
                rows = (
                    (counts[0], dtype),
                    (counts[1], "int32"),
                    (counts[("mesh", "blocks") in words], "uint8"),
                )
                return tuple(_gpu_rows(mesh, i, *rows[i]).of(library) for i in range(2 + colors))
            vertices, *rest = mesh.download(colors)
    arrays = (vertices.astype(dtype, copy=False), *rest)[: 2 + colors]
    return (
        tuple(map(LIBRARIES[library](None).from_host, arrays)) if library in LIBRARIES else arrays
    )
