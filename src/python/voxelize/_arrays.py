"""What differs between array libraries: conversion, allocation and the current CUDA stream.

Work on a torch or cupy array is queued on that library's current stream, as its own work is.
"""

import sys
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from . import _core
from ._errors import InputError
from ._options import INT32_MAX

DLPACK_CPU = 1
DLPACK_CUDA = 2
_DLPACK_CUDA_MANAGED = 13
# DLPack's number for CUDA's null stream, and CUDA's own `cudaStreamLegacy`.
LEGACY_STREAM = 1


def is_from(library: str, class_name: str, array: object) -> bool:
    """Tells without importing the library, which the caller has done if the array is its."""
    return isinstance(array, getattr(sys.modules.get(library), class_name, ()))


def gpu_of(array: Any) -> int | None:
    if is_from("torch", "Tensor", array):
        return int(array.get_device()) if array.is_cuda else None
    if isinstance(array, np.ndarray) or not hasattr(array, "__dlpack_device__"):
        return None
    kind, index = array.__dlpack_device__()
    return int(index) if kind in (DLPACK_CUDA, _DLPACK_CUDA_MANAGED) else None


def fill_for_consumer(gpu: int, stream: int | None, fill: Callable[[int], object]) -> None:
    """Has `fill` queue its work so that a DLPack consumer which named `stream` sees it done."""
    if stream == -1:
        # The consumer does its own ordering, but cannot know of work that starts only now.
        _core.finish_on_own_stream(gpu, fill)
    elif stream is not None and stream < 0:
        raise ValueError(f"stream takes None, -1 or a CUDA stream, not {stream}")
    else:
        fill(stream or LEGACY_STREAM)


def _check(name: str, array: Any, kind: str) -> None:
    """`kind` is numpy's letter for the elements' type."""
    if len(array.shape) != 2 or array.shape[1] != 3:
        advice = "; triangulate polygons first" if name == "faces" and len(array.shape) == 2 else ""
        raise InputError(f"{name} must have the shape (n, 3), not {tuple(array.shape)}{advice}")
    kinds, wanted = ("iu", "integers") if name == "faces" else ("fiu", "real numbers")
    if kind not in kinds:
        raise InputError(f"{name} must be {wanted}, not {array.dtype}")


def _convert(xp: Any, name: str, array: Any) -> Any:
    """For numpy and cupy: contiguous float32 or float64 vertices, or 32-bit faces."""
    kind, size = array.dtype.kind, array.dtype.itemsize
    _check(name, array, kind)
    if name != "faces":
        dtype = "float32" if kind == "f" and size <= 4 else "float64"
    else:
        dtype = "uint32" if kind == "u" and size == 4 else "int32"
        if size > 4:
            # An index that is out of range must stay so, and not wrap to a valid one.
            array = array.astype("int64", copy=False).clip(-1, INT32_MAX)
    return xp.ascontiguousarray(array, dtype=dtype)


class Torch:
    def __init__(self, gpu: int | None) -> None:
        import torch

        self._torch: Any = torch
        self._device = torch.device("cpu") if gpu is None else torch.device("cuda", gpu)

    def stream(self) -> int:
        return int(self._torch.cuda.current_stream(self._device).cuda_stream)

    def empty(self, shape: tuple[int, ...], dtype: str) -> Any:
        return self._torch.empty(shape, dtype=getattr(self._torch, dtype), device=self._device)

    def from_host(self, array: NDArray[Any]) -> Any:
        return self._torch.from_numpy(array).to(self._device)

    def export(self, tensor: Any) -> object:
        return self._torch.utils.dlpack.to_dlpack(tensor)

    def convert(self, name: str, tensor: Any) -> Any:
        torch = self._torch
        if not isinstance(tensor, torch.Tensor):
            if gpu_of(tensor) is None:
                return self.from_host(host_array(name, tensor).copy())
            tensor = torch.from_dlpack(tensor)
        dtype = tensor.dtype
        is_real = not dtype.is_complex and dtype != torch.bool
        _check(name, tensor, "f" if dtype.is_floating_point else "i" if is_real else "?")
        tensor = tensor.detach()
        if name == "faces":
            if dtype != torch.int32:
                tensor = tensor.long().clamp(-1, INT32_MAX).int()
        elif dtype != torch.float64:
            tensor = tensor.float() if dtype.is_floating_point else tensor.double()
        return tensor.to(self._device).resolve_neg().contiguous()


class CuPy:
    def __init__(self, gpu: int | None) -> None:
        import cupy

        self._cupy: Any = cupy
        self._device = cupy.cuda.Device(gpu)

    def stream(self) -> int:
        with self._device:
            return int(self._cupy.cuda.get_current_stream().ptr)

    def empty(self, shape: tuple[int, ...], dtype: str) -> Any:
        with self._device:
            return self._cupy.empty(shape, dtype)

    def from_host(self, array: NDArray[Any]) -> Any:
        with self._device:
            return self._cupy.asarray(array)

    def export(self, array: Any) -> object:
        with self._device:
            return array.__dlpack__(stream=self.stream() or LEGACY_STREAM)

    def convert(self, name: str, array: Any) -> Any:
        if gpu_of(array) is None:
            return self.from_host(host_array(name, array))
        with self._device:
            if not isinstance(array, self._cupy.ndarray):
                array = self._cupy.from_dlpack(array)
            return _convert(self._cupy, name, array)


LIBRARIES: dict[str, type[Torch | CuPy]] = {"torch": Torch, "cupy": CuPy}


def host_array(name: str, array: Any) -> NDArray[Any]:
    """The "vertices" or "faces" as the library takes them, with no copy if they are so already."""
    if is_from("torch", "Tensor", array):
        array = Torch(None).convert(name, array).numpy()
    try:
        array = np.asarray(array)
    except ValueError as error:
        raise InputError(f"{name} must be rows of three numbers: {error}") from None
    aligned: NDArray[Any] = np.require(_convert(np, name, array), requirements="A")
    return aligned


class GpuArrays(NamedTuple):
    """DLPack capsules, whose contents are ready in the order of `stream`."""

    vertices: object
    faces: object
    gpu: int
    stream: int


def gpu_arrays(vertices: Any, faces: Any) -> GpuArrays | None:
    """The mesh on its GPU, or None if both arrays are in host memory."""
    on_gpu = [(array, gpu) for array in (vertices, faces) if (gpu := gpu_of(array)) is not None]
    if not on_gpu:
        return None
    gpu, other_gpu = on_gpu[0][1], on_gpu[-1][1]
    if gpu != other_gpu:
        raise InputError(f"the vertices are on cuda:{gpu}, but the faces on cuda:{other_gpu}")

    library: Torch | CuPy
    if any(is_from("torch", "Tensor", array) for array, _ in on_gpu):
        library = Torch(gpu)
    elif any(is_from("cupy", "ndarray", array) for array, _ in on_gpu):
        library = CuPy(gpu)
    elif len(on_gpu) == 2:
        capsules = [array.__dlpack__(stream=LEGACY_STREAM) for array in (vertices, faces)]
        return GpuArrays(capsules[0], capsules[1], gpu, 0)
    else:
        raise InputError("one of vertices and faces is on a GPU; put the other there too")
    return GpuArrays(
        library.export(library.convert("vertices", vertices)),
        library.export(library.convert("faces", faces)),
        gpu,
        library.stream(),
    )
