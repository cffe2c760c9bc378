"""From keywords to the library's options."""

from __future__ import annotations

import math
import numbers
import os
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, TypeAlias, TypedDict

import numpy as np
from numpy.typing import ArrayLike

from . import _core
from ._errors import OptionError

if TYPE_CHECKING:
    from ._grid import Grid

PathLike: TypeAlias = str | bytes | os.PathLike[str] | os.PathLike[bytes]
Channel: TypeAlias = Literal["count", "normal", "color", "label"]
LabelBy: TypeAlias = Literal["file", "object", "material"]
Mode: TypeAlias = Literal[
    "surface", "conservative", "thin", "solid", "filled", "enclosed", "sdf", "udf", "fraction"
]

INT32_MAX = 2**31 - 1


class Options(TypedDict, total=False):
    """The keywords of `voxelize` and `Voxelizer.run`. None stands for the default."""

    resolution: ArrayLike | None
    res: ArrayLike | None
    voxel_size: ArrayLike | None
    bounds: ArrayLike | None
    pad: int | None
    tight: bool
    like: Grid | None
    mode: Mode
    inside: Literal["auto", "winding", "parity"]
    band: float | Literal["full"]
    channels: str | Sequence[Channel] | None
    label_by: LabelBy | None
    merge: bool
    progress: Callable[[float], object] | None


class Request(NamedTuple):
    """Checked options, with the parts that Python itself acts on."""

    core: _core.Options
    channels: tuple[str, ...]
    label_by: str | None
    merge: bool
    progress: Callable[[float], object] | None


_ELSEWHERE = {
    **dict.fromkeys(("output", "format", "vdb_type", "up", "preview"), "Grid.save()"),
    **dict.fromkeys(("device", "threads", "max_memory"), "Voxelizer()"),
    **dict.fromkeys(("shared_grid", "skip_existing", "shard"), "voxelize.cluster.voxelize_files()"),
}
_FITTING = ("resolution", "res", "voxel_size", "bounds", "pad")


def _numbers(name: str, value: Any, counts: tuple[int, ...], kind: type) -> list[Any]:
    if value is None:
        return []
    if hasattr(value, "tolist"):
        value = value.tolist()
    items = [value] if isinstance(value, kind) else np.array(value, object).ravel().tolist()
    if len(items) not in counts or not all(isinstance(item, kind) for item in items):
        wanted = " or ".join(map(str, counts))
        noun = "whole number" if kind is numbers.Integral else "number"
        raise OptionError(f"{name} takes {wanted} {noun}{'s' * (counts != (1,))}, not {value!r}")
    return items


def integers(name: str, value: object, *counts: int) -> list[int]:
    """Clamped to 32 bits, where the library still refuses what is out of range."""
    items = _numbers(name, value, counts, numbers.Integral)
    return [max(-INT32_MAX, min(int(item), INT32_MAX)) for item in items]


def _reals(name: str, value: object, *counts: int) -> list[float]:
    return [float(item) for item in _numbers(name, value, counts, numbers.Real)]


def thread_count(threads: int | None) -> int:
    count = integers("threads", threads or 0, 1)[0]
    if count < 0:
        raise OptionError(f"threads must be 1 or more, or None for all, not {threads}")
    return count


def path_bytes(path: PathLike) -> bytes:
    encoded = os.fsencode(path)
    if b"\0" in encoded:
        raise OptionError(f"the path {path!r} holds a null character")
    return encoded


def _check_keywords(given: dict[str, Any]) -> None:
    for name in given.keys() - Options.__annotations__.keys():
        if name in _ELSEWHERE:
            raise TypeError(f"{name} is an argument of {_ELSEWHERE[name]}")
        raise TypeError(f"unknown keyword {name!r}; use {', '.join(Options.__annotations__)}")
    if "res" in given and "resolution" in given:
        raise OptionError("res is short for resolution; give one of them")
    if "like" in given and (given.get("tight") or given.keys() & _FITTING):
        raise OptionError(f"like fixes the grid, so it excludes tight, {', '.join(_FITTING)}")
    if "progress" in given and not callable(given["progress"]):
        raise TypeError("progress takes a function of the share done, from 0 to 1")


def make_request(options: Options) -> Request:
    given: dict[str, Any] = {name: value for name, value in options.items() if value is not None}
    _check_keywords(given)
    channels = given.get("channels", "")
    channels = channels if isinstance(channels, str) else ",".join(channels)
    band = given.get("band", 3.0)
    like = given.get("like")
    core = _core.make_options(
        integers("resolution", given.get("resolution", given.get("res")), 1, 3),
        _reals("voxel_size", given.get("voxel_size"), 1, 3),
        _reals("bounds", given.get("bounds"), 6),
        next(iter(integers("pad", given.get("pad"), 1)), None),
        bool(given.get("tight")),
        str(given.get("mode", "surface")),
        str(given.get("inside", "auto")),
        math.inf if isinstance(band, str) and band == "full" else _reals("band", band, 1)[0],
        channels,
        None if like is None else (like.origin, like.voxel_size, like.dims),
    )
    names = tuple(dict.fromkeys(filter(None, channels.split(","))))
    merge = bool(given.get("merge"))
    label_by = str(given.get("label_by", "file" if merge else "object"))
    _core.check_label_by(label_by)
    return Request(
        core, names, label_by if "label" in names else None, merge, given.get("progress")
    )
