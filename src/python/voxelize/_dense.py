"""A dense array of any library, as the result that a `Grid` holds."""

from __future__ import annotations

import functools
import threading
from typing import Any, Literal, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from . import _core, _fork
from ._arrays import LEGACY_STREAM, CuPy, Torch, gpu_of, is_from
from ._errors import InputError, OptionError
from ._like import WORLD_AXES
from ._options import INT32_MAX

Kind: TypeAlias = Literal["occupancy", "fraction", "level_set", "unsigned_distance"]

KIND_OF_MODE: dict[str, Kind] = {
    "solid": "occupancy",
    "fraction": "fraction",
    "sdf": "level_set",
    "udf": "unsigned_distance",
}
# A mode's name stands for its kind too.
_MODES = {"labels": "solid"} | {
    name: mode for mode, kind in KIND_OF_MODE.items() for name in (kind, mode)
}


class Packer:
    """The voxelizer that makes one GPU's arrays sparse, and later meshes them."""

    def __init__(self, gpu: int) -> None:
        self._core = _core.start_voxelizer(f"cuda:{gpu}", 0, None)
        self._lock = threading.Lock()
        _fork.note_cuda_started()


_packer_on = functools.cache(Packer)


def _convert(xp: Any, array: Any) -> Any:
    """For numpy and cupy: contiguous, and of a type that the library takes."""
    kind, size = array.dtype.kind, array.dtype.itemsize
    if kind not in "biuf":
        raise InputError(f"the array must hold real numbers, not {array.dtype}")
    if kind == "f":
        return xp.ascontiguousarray(array, dtype="float32")
    if kind in "bu" and size <= 2:
        return xp.ascontiguousarray(array, dtype=f"uint{8 * size}")
    if size > 4 or kind == "u":
        # A number that is out of range must stay so, and not wrap to a label.
        array = array.clip(0 if kind == "u" else -INT32_MAX, INT32_MAX)
    return xp.ascontiguousarray(array, dtype="int32")


def _convert_tensor(tensor: Any) -> Any:
    import torch

    tensor = tensor.detach()
    if tensor.dtype.is_complex:
        raise InputError(f"the array must hold real numbers, not {tensor.dtype}")
    if tensor.dtype.is_floating_point:
        tensor = tensor.float()
    elif tensor.dtype in (torch.bool, torch.uint8):
        tensor = tensor.to(torch.uint8)
    elif tensor.dtype != torch.int32:
        tensor = tensor.long().clamp(-INT32_MAX, INT32_MAX).int()
    return tensor.resolve_neg().contiguous()


def _exported(array: Any, gpu: int | None) -> tuple[object, int]:
    """The array as the library takes it, and the stream in whose order it is ready."""
    if is_from("torch", "Tensor", array):
        tensors = Torch(gpu)
        return tensors.export(_convert_tensor(array)), 0 if gpu is None else tensors.stream()
    if gpu is None:
        return np.require(_convert(np, array), requirements="A"), 0
    if is_from("cupy", "ndarray", array):
        import cupy

        with array.device:
            return CuPy(gpu).export(_convert(cupy, array)), CuPy(gpu).stream()
    return array.__dlpack__(stream=LEGACY_STREAM), 0


def _three(name: str, value: ArrayLike) -> list[float]:
    try:
        return [float(each) for each in np.broadcast_to(np.asarray(value, float), 3)]
    except (TypeError, ValueError):
        raise OptionError(f"{name} takes one number or three, not {value!r}") from None


def pack(
    array: Any, origin: ArrayLike, voxel_size: ArrayLike, kind: str | None, threshold: float | None
) -> tuple[_core.HostGrid | _core.GpuGrid, Packer | None]:
    if kind is not None and kind not in _MODES:
        kinds = ", ".join([*KIND_OF_MODE.values(), "labels"])
        raise OptionError(f"unknown kind {kind!r}; use one of: {kinds}")
    gpu = gpu_of(array)
    if gpu is None and not is_from("torch", "Tensor", array):
        array = np.asarray(array)
    if len(array.shape) != 3:
        raise InputError(f"the array must be [x, y, z], not of the shape {tuple(array.shape)}")
    where = (
        _three("origin", origin),
        _three("voxel_size", voxel_size),
        (1, 1, 1),
        WORLD_AXES,
        None,
        None,
    )
    settings = where, _MODES.get(kind or ""), kind == "labels", threshold
    elements, stream = _exported(array, gpu)
    if gpu is None:
        return _core.from_array(elements, *settings, None, 0), None
    _fork.check_not_inherited()
    packer = _packer_on(gpu)
    with packer._lock:
        return _core.from_array(elements, *settings, packer._core, stream), packer
