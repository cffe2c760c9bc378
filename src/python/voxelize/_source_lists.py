"""Whatever a caller passes as a list of meshes. Each costs microseconds, so arrays that are right
as they are skip the conversions."""

import sys
from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np

from ._arrays import GpuArrays, Torch
from ._errors import Error, InputError, OptionError
from ._mesh import Mesh
from ._options import INT32_MAX, Request, is_path
from ._sources import Prepared, Source, to_source


class SourceList(NamedTuple):
    sources: list[Any]
    """Each a `Source`. On a GPU, a pair of DLPack capsules."""
    gpu: int | None = None
    stream: int = 0


def _is_plain(array: Any, dtypes: str) -> bool:
    return (
        type(array) is np.ndarray
        and array.dtype.char in dtypes
        and array.dtype.isnative
        and array.shape[1:] == (3,)
        and array.flags.c_contiguous
        and array.flags.aligned
    )


def _from_torch(meshes: list[Any]) -> SourceList | None:
    """For pairs of tensors on one GPU. The library checks their shapes."""
    torch: Any = sys.modules.get("torch")
    if torch is None or {type(mesh) for mesh in meshes} - {tuple, list}:
        return None
    tensors = [tensor for mesh in meshes for tensor in mesh]
    if {len(mesh) for mesh in meshes} != {2} or set(map(type, tensors)) != {torch.Tensor}:
        return None
    gpu = tensors[0].get_device()
    if not tensors[0].is_cuda or set(map(torch.Tensor.get_device, tensors)) != {gpu}:
        return None
    vertices, faces = tensors[::2], tensors[1::2]
    if {tensor.dtype for tensor in vertices} - {torch.float32, torch.float64}:
        return None
    if not all(map(torch.Tensor.is_contiguous, tensors)) or any(map(torch.Tensor.is_neg, vertices)):
        return None
    face_types = {tensor.dtype for tensor in faces}
    if face_types == {torch.int64} and {tensor.shape[1:] for tensor in faces} == {(3,)}:
        joined = torch.cat(faces).clamp_(-1, INT32_MAX).int()
        faces = joined.split_with_sizes([tensor.shape[0] for tensor in faces])
    elif face_types != {torch.int32}:
        return None
    export = torch.utils.dlpack.to_dlpack
    pairs = list(zip(map(export, vertices), map(export, faces), strict=True))
    return SourceList(pairs, gpu, Torch(gpu).stream())


def _numbered_source(number: int, mesh: Any, request: Request, threads: int) -> Source:
    if type(mesh) is tuple and len(mesh) == 2:
        if _is_plain(mesh[0], "fd") and _is_plain(mesh[1], "iI"):
            return mesh
    try:
        if isinstance(mesh, Prepared):
            raise TypeError("a Shape is voxelized alone; pass its mesh in a list")
        return to_source(mesh, request, threads)
    except (Error, TypeError) as error:
        raise type(error)(f"mesh {number}: {error}") from None


def to_sources(meshes: Iterable[Any], request: Request, threads: int) -> SourceList:
    if is_path(meshes) or isinstance(meshes, Mesh):
        raise TypeError("this takes a list of meshes; for one, use voxelize")
    listed = list(meshes)
    if not listed:
        raise OptionError("the list of meshes is empty")
    if on_gpu := _from_torch(listed):
        return on_gpu
    sources = [_numbered_source(*item, request, threads) for item in enumerate(listed)]
    places = [(own.gpu, own.stream) if isinstance(own, GpuArrays) else None for own in sources]
    for number, place in enumerate(places):
        if place != places[0]:
            raise InputError(
                f"mesh {number}: its arrays are on another device or stream than those of mesh 0"
            )
    return SourceList(sources, *places[0]) if places[0] else SourceList(sources)
