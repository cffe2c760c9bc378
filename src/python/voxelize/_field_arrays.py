"""One array of a result, made for numpy, torch, cupy or any DLPack consumer."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Literal, TypeAlias

import numpy as np
from numpy.typing import NDArray

from . import _core, _fork
from ._arrays import DLPACK_CPU, DLPACK_CUDA, LIBRARIES, fill_for_consumer
from ._errors import LimitError, OptionError

OtherLibrary: TypeAlias = Literal["torch", "cupy", "dlpack"]

# Each field's element type and number of components.
_FIELDS = {**_core.field_layouts(), "coordinates": ("int32", 1)}


def layout(field: str, elements: Sequence[int]) -> tuple[tuple[int, ...], str]:
    """The shape and type of an array of the field."""
    dtype, components = _FIELDS[field]
    return (*elements, components) if components > 1 else tuple(elements), dtype


def host_empty(shape: tuple[int, ...], dtype: str) -> NDArray[Any]:
    size = math.prod(shape) * np.dtype(dtype).itemsize
    # numpy may be granted more than there is, and the process is then killed as it fills it.
    if size > 2**26 and size > (free := _core.free_host_memory()):
        raise LimitError(
            f"the array needs {_core.format_bytes(min(size, 2**64 - 1))}, but "
            f"{_core.format_bytes(free)} is free; take a part with numpy(box=...), or use save()"
        )
    return np.empty(shape, dtype)


def field_of(channel: str | None, channels: Sequence[str], main_field: str) -> str:
    if channel is not None and channel not in channels:
        raise OptionError(f"this grid has no channel {channel!r}; ask for it with channels=")
    return channel or main_field


def dlpack_device(gpu: int | None) -> tuple[int, int]:
    return (DLPACK_CPU, 0) if gpu is None else (DLPACK_CUDA, gpu)


@dataclass(repr=False, eq=False)
class FieldArray:
    """An array that is yet to be made. As it is, it speaks DLPack."""

    shape: tuple[int, ...]
    dtype: str
    gpu: int | None
    fill_on_host: Callable[[NDArray[Any]], None]
    fill_on_gpu: Callable[[object, int], None]
    """Takes an array and a stream."""

    def of(self, library: str) -> Any:
        if library == "numpy":
            return self._on_host()
        if library == "dlpack":
            return self
        if library not in LIBRARIES:
            raise OptionError(f"unknown library {library!r}; use numpy, torch, cupy or dlpack")
        if self.gpu is None:
            return LIBRARIES[library](None).from_host(self._on_host())
        _fork.check_not_inherited()
        maker = LIBRARIES[library](self.gpu)
        out = maker.empty(self.shape, self.dtype)
        if all(self.shape):
            self.fill_on_gpu(maker.export(out), maker.stream())
        return out

    def __dlpack_device__(self) -> tuple[int, int]:
        return dlpack_device(self.gpu)

    def __dlpack__(
        self,
        *,
        stream: int | None = None,
        max_version: tuple[int, int] | None = None,
        dl_device: tuple[int, int] | None = None,
        copy: bool | None = None,
    ) -> Any:
        if copy is False:
            raise BufferError("a grid is sparse, so its arrays are always copies")
        device = tuple(dl_device or self.__dlpack_device__())
        if device == (DLPACK_CPU, 0):
            return self._on_host().__dlpack__(**_numpy_request(max_version))
        if self.gpu is None or device != self.__dlpack_device__():
            where = "cpu" if self.gpu is None else f"cuda:{self.gpu}"
            raise BufferError(f"the grid is on {where}, and goes only there or to the host")
        _fork.check_not_inherited()
        out = _core.gpu_array(self.gpu, self.shape, self.dtype)
        if all(self.shape):
            fill_for_consumer(self.gpu, stream, lambda on: self.fill_on_gpu(out, on))
        return out.__dlpack__(max_version=max_version)

    def _on_host(self) -> NDArray[Any]:
        out = host_empty(self.shape, self.dtype)
        self.fill_on_host(out)
        return out


def _numpy_request(max_version: tuple[int, int] | None) -> dict[str, Any]:
    """numpy takes `max_version` only from 2.1 on. Without it, numpy imports an array read-only."""
    return {"max_version": max_version} if np.lib.NumpyVersion(np.__version__) >= "2.1.0" else {}
