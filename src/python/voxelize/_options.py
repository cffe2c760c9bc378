"""From keywords to the library's options."""

from __future__ import annotations

import contextlib
import numbers
import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, Literal, NamedTuple, Protocol, TypeAlias, TypedDict, TypeGuard

from numpy.typing import ArrayLike

from . import _core
from ._errors import OptionError
from ._like import placement_of

PathLike: TypeAlias = str | bytes | os.PathLike[str] | os.PathLike[bytes]
Channel: TypeAlias = Literal[
    "count", "normal", "color", "label", "alpha", "metallic", "roughness", "emissive", "dual"
]
Geometry: TypeAlias = Literal["visual", "collision"]
LabelBy: TypeAlias = Literal["file", "object", "material"]
Mode: TypeAlias = Literal[
    "surface", "conservative", "thin", "solid", "filled", "enclosed", "sdf", "udf", "fraction"
]
Looks: TypeAlias = list[str]
"""The channels whose share of a mesh's materials is read."""
UpAxis: TypeAlias = Literal["y", "z"]

INT32_MAX = 2**31 - 1


class Placed(Protocol):
    """What `like` needs of a `Grid`."""

    origin: tuple[float, ...]
    voxel_size: tuple[float, ...]
    dims: tuple[int, ...]


class NibabelImage(Protocol):
    @property
    def affine(self) -> Any: ...


class ItkImage(Protocol):
    def GetDirection(self) -> Any: ...


Like: TypeAlias = Placed | PathLike | NibabelImage | ItkImage
Length: TypeAlias = float | str
Words: TypeAlias = list[tuple[str, str]]
"""Keywords, with their values as the command line spells them."""


class Options(TypedDict, total=False):
    """The keywords of `voxelize` and `Voxelizer.run`. None stands for the default.

    They are the command line's options, with the same defaults:

    exclude     patterns for the names of a file's objects and materials to leave out
    joints, geometry  a URDF's joints by name, in radians or metres; visual or collision
    units       mm, cm, m or in: the unit of a file that states none, and that of the result
    up, to_up   y or z: the mesh's up axis, and the one to turn it to
    scale, rotate, translate  one number or three; degrees about x, y and z; three numbers
    transform   a 4x4 matrix, in place of those three
    normalize   centres the mesh's box on the origin, and makes its longest side this
    space       lps or ras: the patient space that the mesh is in
    resolution  voxels per side, one number or three (256); `res` for short
    voxel_size  in the mesh's units, in place of `resolution`
    bounds      the region, as (x0, y0, z0, x1, y1, z1) or two corners
    pad, tight  empty layers, one number or six; whether to drop those that only make a cube
    like        in place of all of the above, the grid of a `Grid`, of a nibabel or SimpleITK
                image, or of a NIfTI, NRRD, VDB or sidecar file
    mode        surface, conservative, thin, solid, filled, enclosed, sdf, udf or fraction
    inside      auto, hidden, below, winding or parity
    band        half-width of a distance band in voxels (3), or "full"
    offset      moves the surface outward: in the mesh's units, or in voxels as "2vx"
    hollow      keeps only a wall this thick inside that surface
    invert      whether to swap inside and outside
    close, open, smooth, fill_voids, keep  as the methods of a `Grid`
    alpha_cutoff  auto, off or a number: leaves out the surface that has less alpha
    channels    any of count, normal, color, label, alpha, metallic, roughness, emissive and dual
    label_by    file, object or material
    label_priority  smallest, last or first: the part that labels a voxel that several hold
    label_values    each part's label, which adds the label channel
    merge       whether a list of meshes makes one grid
    progress    called with the share done; it may return False to raise `Cancelled`
    """

    resolution: ArrayLike | None
    res: ArrayLike | None
    voxel_size: ArrayLike | None
    bounds: ArrayLike | None
    pad: ArrayLike | None
    tight: bool
    like: Like | None
    mode: Mode
    inside: Literal["auto", "hidden", "below", "winding", "parity"]
    band: float | Literal["full"]
    close: Length | None
    open: Length | None
    smooth: Length | None
    offset: Length | None
    hollow: Length | None
    invert: bool
    fill_voids: bool
    keep: int | Literal["largest"] | None
    alpha_cutoff: float | Literal["auto", "off"] | None
    channels: str | Sequence[Channel] | None
    label_by: LabelBy | None
    label_priority: Literal["last", "first", "smallest"]
    merge: bool
    progress: Callable[[float], object] | None
    units: Literal["mm", "cm", "m", "in"] | None
    up: UpAxis | None
    to_up: UpAxis | None
    scale: ArrayLike | None
    rotate: ArrayLike | None
    translate: ArrayLike | None
    transform: ArrayLike | None
    normalize: float | None
    space: Literal["lps", "ras"] | None
    label_values: ArrayLike | None
    exclude: str | Sequence[str] | None
    joints: Mapping[str, float] | None
    geometry: Geometry | None


class Request(NamedTuple):
    """Checked options, with the parts that Python itself acts on."""

    core: _core.Options
    channels: tuple[str, ...]
    label_by: str | None
    merge: bool
    progress: Callable[[float], object] | None
    up: str | None
    """The result's up axis, if the keywords settle it."""
    like_files: list[bytes]
    looks: Looks
    cuts: bool
    """Whether a material's alpha cuts the surface."""
    scene: Words


def looks_for(channels: Iterable[str]) -> Looks:
    names = ",".join(filter(None, channels))
    return _core.looks_for(_core.make_options([("channels", names)], None)) if names else []


_ELSEWHERE = {
    **dict.fromkeys(
        ("output", "format", "vdb_type", "preview", "mesh", "force", "tolerance", "faces"),
        "Grid.save()",
    ),
    **dict.fromkeys(("samples", "near_sigma", "seed"), "Grid.samples()"),
    "clearance": "Grid.subtract()",
    **dict.fromkeys(("device", "threads", "max_memory"), "Voxelizer()"),
    **dict.fromkeys(
        ("shared_grid", "skip_existing", "shard", "only"), "voxelize.cluster.voxelize_files()"
    ),
    "threshold": "voxelize.load()",
}
_FITTING = ("resolution", "res", "voxel_size", "bounds", "pad")


def _flattened(value: Any) -> list[Any]:
    if hasattr(value, "tolist"):
        value = value.tolist()
    if isinstance(value, str | bytes) or not isinstance(value, Iterable):
        return [value]
    return [item for part in value for item in _flattened(part)]


def _word(item: Any) -> str:
    if isinstance(item, numbers.Integral):
        return str(int(item))
    if isinstance(item, numbers.Real):
        return repr(float(item))  # It reads back as the same bits.
    with contextlib.suppress(TypeError, ValueError):
        float(item)
        return repr(item)  # A number in a string is a mistake, which the quotes keep so.
    return str(item)


def as_text(value: Any) -> str:
    """A keyword's value as the command line spells it."""
    return ",".join(map(_word, _flattened(value)))


def words_of(**keywords: Any) -> Words:
    """Those that are None, and flags that are false, are left out."""
    return [
        (name, "" if _core.is_flag(name) else as_text(value))
        for name, value in keywords.items()
        if value is not None and (not _core.is_flag(name) or value)
    ]


def scene_words(
    exclude: str | Sequence[str] | None, joints: Mapping[str, float] | None, geometry: str | None
) -> Words:
    patterns = [exclude] if isinstance(exclude, str) else exclude or ()
    return [
        *(("exclude", pattern) for pattern in patterns),
        *(("joints", f"{name}={as_text(position)}") for name, position in (joints or {}).items()),
        *words_of(geometry=geometry),
    ]


def like_placement(like: Like | None) -> tuple[Any, list[bytes]]:
    """Its placement, and the files that it comes from."""
    if like is None:
        return None, []
    placement, files = placement_of(path_bytes(like) if is_path(like) else like)
    return placement, list(map(absolute, files))


def integers(name: str, value: object, count: int) -> list[int]:
    """Clamped to 32 bits, where the library still refuses what is out of range."""
    if value is None:
        return []
    items = _flattened(value)
    if len(items) != count or not all(isinstance(item, numbers.Integral) for item in items):
        raise OptionError(f"{name} takes {count} whole number{'s' * (count > 1)}, not {value!r}")
    return [max(-INT32_MAX, min(int(item), INT32_MAX)) for item in items]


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


def is_path(value: object) -> TypeGuard[PathLike]:
    return isinstance(value, str | bytes | os.PathLike)


def absolute(path: bytes) -> bytes:
    """Unlike `os.path.abspath`, it keeps "..", which after a link is not the folder before it."""
    return path if os.path.isabs(path) else os.path.join(os.getcwdb(), path)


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
    like, progress = given.pop("like", None), given.pop("progress", None)
    scene = scene_words(*(given.pop(name, None) for name in ("exclude", "joints", "geometry")))
    if "res" in given:
        given["resolution"] = given.pop("res")
    words = dict(words_of(**given))
    if words.get("band") == "inf":
        words["band"] = "full"
    named = words.get("channels", "").split(",") + ["label"] * ("label_values" in words)
    channels = tuple(dict.fromkeys(name for name in named if name not in ("", "off")))
    if channels:
        words["channels"] = ",".join(channels)
    placement, files = like_placement(like)
    core = _core.make_options(list(words.items()), placement)
    merge = "merge" in words
    label_by = words.get("label_by", "file" if merge else "object")
    parts = label_by if "label" in channels else None
    up = words.get("to_up", words.get("up"))
    looks, cuts = _core.looks_for(core), _core.cuts_by_alpha(core)
    return Request(core, channels, parts, merge, progress, up, files, looks, cuts, scene)
