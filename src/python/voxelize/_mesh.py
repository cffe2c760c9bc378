"""Meshes from files, and from files' contents."""

from __future__ import annotations

import os
from collections.abc import Callable, Mapping, Sequence
from typing import Any, Protocol, TypeAlias

import numpy as np
from numpy.typing import NDArray

from . import _core
from ._errors import warn
from ._options import (
    Channel,
    Geometry,
    LabelBy,
    Looks,
    PathLike,
    absolute,
    as_text,
    is_path,
    looks_for,
    path_bytes,
    scene_words,
    thread_count,
)

_LONGEST_PATH = 4096


class Readable(Protocol):
    def read(self) -> bytes | str: ...


Contents: TypeAlias = bytes | bytearray | memoryview | Readable
SideFiles: TypeAlias = Callable[[str], Contents | None] | Mapping[str, Contents]


class Mesh:
    """Triangles read from a file. Make one with `read_mesh`. It can be pickled."""

    _merged: Sequence[str] = ()
    """The names of the files that it was merged from."""

    def __init__(
        self, core: _core.Mesh, name: str, looks: Looks, label_by: str | None, files: list[bytes]
    ) -> None:
        """For the package's own use."""
        self._core = core
        self._name = name
        self._looks = looks
        self._label_by = label_by
        self._files = files
        self._warnings = core.warnings

    @property
    def vertices(self) -> NDArray[np.float64]:
        """(n, 3) positions. This is a view, so changing it changes the mesh."""
        return self._core.vertices

    @property
    def faces(self) -> NDArray[np.uint32]:
        """(m, 3) indices into `vertices`, also a view."""
        return self._core.faces

    @property
    def millimetres_per_unit(self) -> float | None:
        """The length of its unit, if its file states one."""
        return self._core.millimetres_per_unit

    @property
    def up(self) -> str:
        """Either "y" or "z"."""
        return self._core.up

    def __repr__(self) -> str:
        return f"<voxelize.Mesh {self._name!r}: {len(self.faces):,} triangles>"


def _bytes_of(contents: Any) -> bytes:
    data = contents.read() if hasattr(contents, "read") else contents
    if isinstance(data, str) and data is not contents:
        return data.encode(errors="surrogateescape")
    if not isinstance(data, bytes | bytearray | memoryview):
        raise TypeError(f"a file's contents are bytes or a file object, not {type(data).__name__}")
    return bytes(data)


def _are_contents(file: bytes, format: str | None) -> bool:
    """Bytes may be a path too."""
    if b"\0" in file or len(file) > _LONGEST_PATH:
        return True
    is_like_text = b"\n" in file or file[:1] in (b"", b"{", b"<")
    return (format is not None or is_like_text) and not os.path.exists(file)


def _asker(side_files: SideFiles) -> Callable[[bytes], bytes | None]:
    find = side_files.get if isinstance(side_files, Mapping) else side_files

    def ask(name: bytes) -> bytes | None:
        try:
            found = find(os.fsdecode(name))
        except (KeyError, FileNotFoundError):
            return None
        return None if found is None else _bytes_of(found)

    return ask


def load(
    file: Any,
    looks: Looks,
    label_by: str | None,
    threads: int,
    format: str | None = None,
    side_files: SideFiles | None = None,
    cut_outs: bool = True,
    scene: Sequence[tuple[str, str]] = (),
    tolerance: float = 0,
    run: _core.Options | None = None,
) -> Mesh:
    """`read_mesh`, which leaves it to the caller to raise the warnings."""
    ask = None if side_files is None else _asker(side_files)
    settings = (
        ",".join(looks),
        cut_outs,
        label_by,
        threads,
        format or "",
        ask,
        scene,
        tolerance,
        run,
    )
    if not is_path(file) or isinstance(file, bytes) and _are_contents(file, format):
        return Mesh(_core.read(_bytes_of(file), False, *settings)[0], "mesh", looks, label_by, [])
    path = path_bytes(file)
    core, files = _core.read(path, True, *settings)
    return Mesh(core, os.fsdecode(path), looks, label_by, list(map(absolute, files)))


def read_mesh(
    file: PathLike | Contents,
    *,
    color: bool = False,
    label_by: LabelBy | None = None,
    threads: int | None = None,
    format: str | None = None,
    side_files: SideFiles | None = None,
    channels: str | Sequence[Channel] = (),
    exclude: str | Sequence[str] | None = None,
    joints: Mapping[str, float] | None = None,
    geometry: Geometry | None = None,
    tolerance: float | None = None,
) -> Mesh:
    """Reads a mesh from a path, from a file's bytes, or from a file object.

    `color` and `label_by` load what the channels of those names need, and `channels` what any of
    alpha, metallic, roughness and emissive do. `format` is an extension such as "obj", for contents
    that leave it open. `side_files` takes the name of a buffer, material library or texture and
    gives its contents; it gives None or raises `KeyError` if there is none. `tolerance` is how far,
    in millimetres, triangles may lie from the curved faces of STEP, IGES and URDF.
    """
    scene = scene_words(exclude, joints, geometry)
    looks = looks_for([as_text(channels), "color" if color else ""])
    mesh = load(
        file,
        looks,
        label_by,
        thread_count(threads),
        format,
        side_files,
        True,
        scene,
        tolerance or 0,
    )
    warn(mesh._warnings)
    return mesh
