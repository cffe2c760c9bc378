"""Whatever a caller passes as a mesh. Other libraries' objects are known by their attributes."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Protocol, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _core, _trimesh
from ._arrays import GpuArrays, gpu_arrays, host_array
from ._errors import InputError, OptionError, warn
from ._mesh import Mesh, load
from ._options import Looks, PathLike, Request, is_path


class HasTriangles(Protocol):
    @property
    def vertices(self) -> Any: ...
    @property
    def faces(self) -> Any: ...


class Scene(Protocol):
    def to_mesh(self) -> HasTriangles: ...


class PolyData(Protocol):
    @property
    def points(self) -> Any: ...
    def triangulate(self) -> Any: ...


class Prepared:
    """What a run needs of a `Shape`."""

    device: str
    _core: _core.Shape
    _origin: tuple[str, list[tuple[str, str]], list[bytes]]
    _looks: Looks
    _label_by: str | None


PlainMesh: TypeAlias = PathLike | tuple[Any, Any] | HasTriangles | Scene | PolyData


@dataclass(frozen=True, eq=False)
class Part:
    """A member of a merge. `transform` is its 4x4 pose, and `name` makes it one label."""

    mesh: PlainMesh
    transform: ArrayLike | None = None
    name: str | None = None

    def _pose(self) -> list[list[float]] | None:
        if self.transform is not None and np.shape(self.transform) != (4, 4):
            raise OptionError("a Part's transform must be a 4x4 matrix")
        return None if self.transform is None else np.asarray(self.transform, float).tolist()


OneMesh: TypeAlias = PlainMesh | Part
_Member: TypeAlias = tuple[_core.Mesh, bytes | None, list[list[float]] | None]
MeshLike: TypeAlias = OneMesh | Prepared | Sequence[OneMesh]
HostArrays: TypeAlias = tuple[NDArray[Any], NDArray[Any]]
Source: TypeAlias = Mesh | Prepared | _core.Mesh | HostArrays | GpuArrays


def _is_scene(value: object) -> bool:
    return hasattr(value, "to_mesh") and not hasattr(value, "faces")


def _is_mesh(value: Any) -> bool:
    """As against an array of vertices or faces."""
    if isinstance(value, tuple | list):
        return len(value) == 2 and (getattr(value[0], "ndim", 0) or np.ndim(value[0])) == 2
    return isinstance(value, Part) or is_path(value) or _is_scene(value) or hasattr(value, "faces")


def _check_loaded(mesh: Mesh | Prepared, request: Request, needs_parts: bool) -> None:
    looks = request.looks
    if isinstance(mesh, Prepared) and (
        not set(looks) <= set(mesh._looks) or (needs_parts and not mesh._label_by)
    ):
        raise OptionError(f"these options need a Shape(..., channels={list(request.channels)})")
    if "color" in looks and "color" not in mesh._looks:
        raise OptionError("the color channel needs a mesh from read_mesh(..., color=True)")
    if not set(looks) <= set(mesh._looks):
        raise OptionError(f"these options need a mesh from read_mesh(..., channels={looks})")
    if needs_parts and not mesh._label_by:
        raise OptionError("the label channel needs a mesh from read_mesh(..., label_by='object')")


def _read(path: PathLike, request: Request, threads: int) -> Mesh:
    return load(
        path,
        request.looks,
        request.label_by,
        threads,
        cut_outs=request.cuts,
        scene=request.scene,
        run=request.core,
    )


def _from_pyvista(data: Any, color: bool) -> _core.Mesh | HostArrays:
    triangles = data.triangulate()
    faces = np.reshape(triangles.faces, (-1, 4))[:, 1:]
    arrays = host_array("vertices", triangles.points), host_array("faces", faces)
    scalars = triangles.active_scalars
    if not color or scalars is None or scalars.dtype != np.uint8 or scalars.ndim != 2:
        return arrays
    on_points = triangles.active_scalars_info.association.name == "POINT"
    # Points and lines come before the faces among the cells.
    colors = scalars[arrays[1]] if on_points else scalars[len(scalars) - len(faces) :, None]
    return _trimesh.mesh_of_corner_colors(*arrays, _trimesh.linear(colors))


def _looks_of(mesh: Any, request: Request) -> Looks:
    """What is asked for, and the alpha of another library's mesh that has cut-outs."""
    if request.looks or not request.cuts or not _trimesh.has_cut_outs(mesh):
        return request.looks
    return ["alpha"]


def _converted(mesh: Any, request: Request) -> _core.Mesh | HostArrays | GpuArrays:
    looks = _looks_of(mesh, request)
    if hasattr(mesh, "points") and hasattr(mesh, "faces") and hasattr(mesh, "triangulate"):
        return _from_pyvista(mesh, "color" in looks)
    if _is_scene(mesh):
        mesh = mesh.to_mesh()
    if hasattr(mesh, "vertices") and hasattr(mesh, "faces"):
        vertices, faces = mesh.vertices, mesh.faces
    elif isinstance(mesh, tuple | list) and len(mesh) == 2:
        vertices, faces = mesh
    else:
        raise TypeError(
            "a mesh is a path, a pair (vertices, faces), a trimesh or a PyVista PolyData, "
            f"not {type(mesh).__name__}"
        )
    if on_gpu := gpu_arrays(vertices, faces):
        return on_gpu
    arrays = host_array("vertices", vertices), host_array("faces", faces)
    if looks and hasattr(mesh, "visual"):
        return _trimesh.colored_mesh(mesh.visual, *arrays, looks)
    return arrays


def _owned(mesh: Any, request: Request) -> _core.Mesh:
    converted = _converted(mesh, request)
    if isinstance(converted, GpuArrays):
        raise InputError("merge takes meshes in host memory; join arrays on a GPU there")
    return converted if isinstance(converted, _core.Mesh) else _core.mesh_of_arrays(*converted)


def _has_objects(mesh: Any, request: Request) -> bool:
    """Whether it is a scene that would lose its labels or materials as one mesh."""
    if not _is_scene(mesh) or not hasattr(mesh, "dump"):
        return False
    return request.label_by == "object" or (not request.label_by and bool(_looks_of(mesh, request)))


def _objects_of(scene: Any, request: Request) -> list[_Member]:
    return [
        (_owned(placed, request), str(placed.metadata["node"]).encode(errors="replace"), None)
        for placed in scene.dump()
        if len(getattr(placed, "faces", ()))
    ]


def _merged(items: Sequence[Any], request: Request, threads: int) -> Mesh:
    looks = request.looks
    parts: list[_Member] = []
    read: list[Mesh] = []
    warnings: list[tuple[str, str]] = []
    for number, given in enumerate(items, 1):
        part = given if isinstance(given, Part) else Part(given)
        item, first = part.mesh, len(parts)
        mesh = _read(item, request, threads) if is_path(item) else item
        if isinstance(mesh, Mesh):
            by_file = request.label_by == "file"
            _check_loaded(
                mesh, request, bool(request.label_by) and not by_file and part.name is None
            )
            name = os.path.basename(mesh._name) if mesh._files else f"mesh {number}"
            is_named = mesh is not item or not by_file
            parts.append((mesh._core, None if is_named else os.fsencode(name), None))
            read.append(mesh)
            own = [(code, f"{mesh._name}: {text}") for code, text in mesh._warnings]
            warnings += own
            warn(own if mesh is not item else [])
        elif _has_objects(mesh, request) and part.name is None:
            parts += _objects_of(mesh, request)
        else:
            parts.append((_owned(mesh, request), b"mesh %d" % number, None))
        label = None if part.name is None else part.name.encode(errors="replace")
        parts[first:] = [
            (core, usual if label is None else label, part._pose())
            for core, usual, _ in parts[first:]
        ]
    name = read[0]._name if read else "mesh"
    files = [file for mesh in read for file in mesh._files]
    merged = Mesh(_core.merge(parts, request.core), name, looks, request.label_by, files)
    merged._warnings = warnings
    merged._merged = [mesh._name for mesh in read]
    return merged


def to_source(mesh: Any, request: Request, threads: int) -> Source:
    """Reads or converts a `MeshLike`."""
    if isinstance(mesh, tuple | list) and mesh and all(map(_is_mesh, mesh)):
        if len(mesh) > 1 and not request.merge:
            raise OptionError("several meshes make one grid only with merge=True")
        if len(mesh) > 1:
            return _merged(mesh, request, threads)
        (mesh,) = mesh
    if isinstance(mesh, Part):
        return _merged([mesh], request, threads)
    if request.scene and not is_path(mesh):
        raise OptionError(f"{request.scene[0][0]} applies as a file is read; give it to read_mesh")
    if isinstance(mesh, Mesh | Prepared):
        _check_loaded(mesh, request, bool(request.label_by))
        return mesh
    if is_path(mesh):
        read = _read(mesh, request, threads)
        warn(read._warnings)
        return read
    if _has_objects(mesh, request):
        return _core.merge(_objects_of(mesh, request), request.core)
    return _converted(mesh, request)
