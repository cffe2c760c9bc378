"""Questions about a solid at any points."""

from __future__ import annotations

import operator
from typing import TYPE_CHECKING, Any, NamedTuple

from . import _core, _fork
from ._arrays import GpuArrays
from ._errors import OptionError, VoxelizeWarning, warn
from ._mesh import Mesh
from ._options import Options, make_request, thread_count
from ._points import Outputs, Points
from ._sources import MeshLike, Prepared, to_source
from ._voxelizer import kept_voxelizer

if TYPE_CHECKING:
    from typing_extensions import Unpack

_KEYWORDS = (
    "inside units up to_up scale rotate translate transform normalize space resolution res merge "
    "channels label_by exclude joints geometry progress"
).split()


class Closest(NamedTuple):
    point: Any
    face: Any
    barycentric: Any


class Samples(NamedTuple):
    points: Any
    normals: Any


class Shape(Prepared):
    """A prepared mesh, which answers queries and can be voxelized any number of times.

    It takes what `voxelize` takes, with `inside` and the keywords that move a mesh. `resolution`
    is that of the grid on which buried faces and closures are found. `channels` and `label_by` load
    what later grids will need. Points are (n, 3) numpy, torch or cupy arrays, and results are of
    the same kind.
    """

    def __init__(
        self,
        mesh: MeshLike,
        *,
        device: str = "auto",
        threads: int | None = None,
        max_memory: int | str | None = None,
        **options: Unpack[Options],
    ) -> None:
        for name in options.keys() - _KEYWORDS:
            raise TypeError(f"a Shape takes no keyword {name!r}; use {', '.join(_KEYWORDS)}")
        request = make_request(options)
        source = to_source(mesh, request, thread_count(threads))
        if isinstance(source, Prepared):
            raise TypeError("this mesh is a Shape already")
        self._voxelizer = kept_voxelizer(source, device, threads, max_memory)
        self.device = self._voxelizer.device
        self._gpu = None if self.device == "cpu" else int(self.device.partition(":")[2])
        own, settings = self._voxelizer._core, (request.core, request.progress)
        with self._turn():
            if isinstance(source, GpuArrays):
                self._voxelizer._check_is_on(source.gpu)
                self._core = _core.Shape.of_gpu_arrays(own, *source[:2], *settings, source.stream)
            elif isinstance(source, tuple):
                self._core = _core.Shape.of_arrays(own, *source, *settings, 0)
            else:
                core = source._core if isinstance(source, Mesh) else source
                self._core = _core.Shape.of_mesh(own, core, *settings, 0)
        low, high, transform, up, notes = self._core.summary()
        self.bounds = tuple(low), tuple(high)
        self.transform = tuple(map(tuple, transform))
        """The 4x4 matrix from the mesh's own coordinates to those of the queries."""
        self.warnings = [VoxelizeWarning(text, code) for code, text in notes]
        read = source if isinstance(source, Mesh) else None
        self._origin = up, read._warnings if read else [], read._files if read else []
        self._looks = read._looks if read else request.looks
        self._label_by = read._label_by if read else request.label_by or "object"
        warn(notes)

    def contains(self, points: Any) -> Any:
        """Whether each point is inside, by the same rule as `solid`."""
        given = Points(points, self._gpu)
        inside = given.rows(dtype="uint8")
        self._query("contains", given, inside)
        return given.finished(inside, "bool")

    def distance(self, points: Any, signed: bool = True, gradient: bool = False) -> Any:
        """To the solid's boundary, and negative inside. With `gradient`, a pair with that."""
        given = Points(points, self._gpu)
        arrays = given.rows(), given.rows(3) if gradient else None
        self._query("signed" if signed else "unsigned", given, *arrays)
        return tuple(map(given.finished, arrays)) if gradient else given.finished(arrays[0])

    def closest(self, points: Any) -> Closest:
        """On the nearest triangle, buried or not."""
        given = Points(points, self._gpu)
        arrays = given.rows(3), given.rows(dtype="int32"), given.rows(3)
        self._query("closest", given, *arrays)
        return Closest(*map(given.finished, arrays))

    def sample_surface(
        self, n: int, seed: int = 0, *, library: str = "numpy", dtype: str = "float64"
    ) -> Samples:
        """Points with outward normals, evenly by area, on the faces that are not buried."""
        return self._draw(n, None, seed, library, dtype)

    def sample_edges(
        self,
        n: int,
        angle: float = 15,
        seed: int = 0,
        *,
        library: str = "numpy",
        dtype: str = "float64",
    ) -> Samples:
        """The same along the edges that bend by more degrees. With none, the arrays are empty."""
        return self._draw(n, angle, seed, library, dtype)

    def __repr__(self) -> str:
        return f"<voxelize.Shape on {self.device}>"

    def __reduce__(self) -> Any:
        raise TypeError("a Shape cannot be pickled; pickle its mesh, and prepare that again")

    def _turn(self) -> Any:
        if self._gpu is not None:
            _fork.check_not_inherited()
        return self._voxelizer._turn()

    def _query(self, name: str, points: Points, *arrays: Any) -> None:
        if points.count:
            with self._turn():
                self._core.query(name, points.array, points.exported(*arrays), points.stream)

    def _draw(self, n: int, angle: float | None, seed: int, library: str, dtype: str) -> Samples:
        if operator.index(n) < 0 or not 0 <= operator.index(seed) < 2**64:
            raise OptionError("n and seed take whole numbers of 0 or more")
        if dtype not in ("float32", "float64"):
            raise OptionError(f"dtype takes 'float32' or 'float64', not {dtype!r}")
        out = Outputs(library, self._gpu)
        arrays = [out.empty((int(n), 3), dtype) for _ in range(2)]
        with self._turn():
            has_any = n == 0 or self._core.draw(angle, int(seed), out.exported(*arrays), out.stream)
        return Samples(*(out.finished(array if has_any else array[:0]) for array in arrays))
