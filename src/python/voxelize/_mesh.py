"""Meshes from files, and from whatever else a caller passes as one."""

import os
from collections.abc import Sequence
from typing import Any, Protocol, TypeAlias

import numpy as np
from numpy.typing import NDArray

from . import _core, _trimesh
from ._arrays import GpuArrays, gpu_arrays, host_array
from ._errors import OptionError, warn
from ._options import LabelBy, PathLike, Request, path_bytes, thread_count


def _absolute(path: bytes) -> bytes:
    """Unlike `os.path.abspath`, it keeps "..", which after a link is not the folder before it."""
    return path if os.path.isabs(path) else os.path.join(os.getcwdb(), path)


class Mesh:
    """Triangles read from a file, or from several. Make one with `read_mesh`."""

    def __init__(
        self, files: Sequence[PathLike], color: bool, label_by: str | None, threads: int
    ) -> None:
        paths = [path_bytes(file) for file in files]
        self._core, piped_references = _core.read_files(paths, color, label_by, threads)
        self._files = [_absolute(path) for path in (*paths, *piped_references)]
        self._name = os.fsdecode(paths[0])
        self._up = _core.default_up_axis(paths[0])
        self._color = color
        self._label_by = label_by
        warn(self._core.warnings)

    @property
    def vertices(self) -> NDArray[np.float64]:
        """(n, 3) positions. This is a view, so changing it changes the mesh."""
        return self._core.vertices

    @property
    def faces(self) -> NDArray[np.uint32]:
        """(m, 3) indices into `vertices`, also a view."""
        return self._core.faces

    def __repr__(self) -> str:
        return f"<voxelize.Mesh {self._name!r}: {len(self.faces):,} triangles>"


def read_mesh(
    file: PathLike,
    *,
    color: bool = False,
    label_by: LabelBy | None = None,
    threads: int | None = None,
) -> Mesh:
    """Reads a mesh file. `color` and `label_by` load what the channels of those names need."""
    return Mesh([file], bool(color), label_by, thread_count(threads))


class HasTriangles(Protocol):
    @property
    def vertices(self) -> Any: ...
    @property
    def faces(self) -> Any: ...


class Scene(Protocol):
    def to_mesh(self) -> HasTriangles: ...


MeshLike: TypeAlias = PathLike | Sequence[PathLike] | tuple[Any, Any] | HasTriangles | Scene
HostArrays: TypeAlias = tuple[NDArray[Any], NDArray[Any]]
Source: TypeAlias = Mesh | _core.Mesh | HostArrays | GpuArrays


def _is_path(value: object) -> bool:
    return isinstance(value, str | bytes | os.PathLike)


def _check_loaded(mesh: Mesh, request: Request) -> None:
    if "color" in request.channels and not mesh._color:
        raise OptionError("the color channel needs a mesh from read_mesh(..., color=True)")
    if request.label_by and not mesh._label_by:
        raise OptionError("the label channel needs a mesh from read_mesh(..., label_by='object')")


def to_source(mesh: Any, request: Request, threads: int) -> Source:
    """Reads or converts a `MeshLike`."""
    if isinstance(mesh, Mesh):
        _check_loaded(mesh, request)
        return mesh
    color = "color" in request.channels
    items = mesh if isinstance(mesh, tuple | list) else [mesh]
    if items and all(map(_is_path, items)):
        if len(items) > 1 and not request.merge:
            raise OptionError("several files make one grid only with merge=True")
        return Mesh(items, color, request.label_by, threads)

    if hasattr(mesh, "to_mesh") and not hasattr(mesh, "faces"):
        mesh = mesh.to_mesh()
    if hasattr(mesh, "vertices") and hasattr(mesh, "faces"):
        items = mesh.vertices, mesh.faces
    if len(items) != 2:
        given = type(mesh).__name__
        raise TypeError(f"a mesh is a path, a pair (vertices, faces) or a trimesh, not {given}")
    if on_gpu := gpu_arrays(*items):
        return on_gpu
    arrays = host_array("vertices", items[0]), host_array("faces", items[1])
    if color and hasattr(mesh, "visual"):
        return _trimesh.colored_mesh(mesh.visual, *arrays)
    return arrays
