"""The result of a run, and the ways to get arrays and files from it."""

from __future__ import annotations

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Literal, TypeAlias, cast, overload

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from . import _core, _fork
from ._dense import KIND_OF_MODE, Kind, pack
from ._errors import OptionError, VoxelizeWarning, warn
from ._extract import extract
from ._field_arrays import FieldArray, OtherLibrary, dlpack_device, field_of, host_empty, layout
from ._like import WORLD_AXES
from ._maker import Maker, borrowed, working_on
from ._operations import Operations
from ._options import (
    Channel,
    Length,
    Like,
    PathLike,
    UpAxis,
    Words,
    integers,
    like_placement,
    path_bytes,
    thread_count,
    words_of,
)
from ._points import Points

Result: TypeAlias = _core.HostGrid | _core.GpuGrid
_Rows: TypeAlias = tuple[tuple[float, ...], ...]


def _names_a_mesh(path: bytes, format: str | None) -> bool:
    return (format or os.fsdecode(path).rpartition(".")[2].lower()) in ("stl", "glb", "3mf")


class Grid(Operations):
    """A sparse, immutable result. The centre of voxel i is `origin + (i + 0.5) * voxel_size`,
    and on a turned grid `origin + ((i + 0.5) * voxel_size) @ directions`.

    It speaks DLPack as its dense array, so `torch.from_dlpack(grid)` and the like work.
    """

    origin: tuple[float, ...]
    voxel_size: tuple[float, ...]
    dims: tuple[int, ...]
    directions: _Rows = WORLD_AXES
    """Where each of the grid's axes points."""
    space: str | None = None
    """Either "lps" or "ras", if the mesh or `like` gave one."""
    millimetres_per_unit: float | None = None
    """The length of its unit, if the mesh, `units` or `like` gave one."""
    transform: _Rows = tuple(map(tuple, np.eye(4).tolist()))
    """The 4x4 matrix from the mesh's own coordinates to those that the grid is placed in."""
    mode: str
    channels: tuple[str, ...]
    voxel_count: int
    """How many voxels are set, or active in a distance band."""
    triangles_processed: int
    warnings: list[VoxelizeWarning]
    _inputs: Sequence[bytes] = ()
    """The files that it was made from, which `save` keeps."""
    _like_files: Sequence[bytes] = ()
    _maker: Maker | None = None
    """Its voxelizer, which also extracts its mesh."""

    def __init__(
        self,
        result: Result,
        channels: tuple[str, ...],
        threads: int,
        up: str = "y",
        earlier_warnings: Sequence[tuple[str, str]] = (),
        is_quiet: bool = False,
    ) -> None:
        """For the package's own use: callers get a grid from `voxelize`, `load` or an array."""
        self._result = result
        self._downloaded: _core.HostGrid | None = None
        summary = result.summary()
        placement, self.mode, has_values, self.voxel_count, self.triangles_processed = summary[:5]
        notes, transform = summary[5:]
        origin, voxel_size, dims, directions, self.space, self.millimetres_per_unit = placement
        self.directions, self.transform = (
            tuple(map(tuple, directions)),
            tuple(map(tuple, transform)),
        )
        self.origin, self.voxel_size, self.dims = tuple(origin), tuple(voxel_size), tuple(dims)
        self.channels = channels
        self.warnings = [VoxelizeWarning(text, code) for code, text in (*earlier_warnings, *notes)]
        self._gpu = result.gpu if isinstance(result, _core.GpuGrid) else None
        self._main_field = "values" if has_values else "occupancy"
        self._threads = threads
        self._up = up
        if not is_quiet:
            warn(notes)

    @classmethod
    def from_array(
        cls,
        array: Any,
        *,
        origin: ArrayLike = 0,
        voxel_size: ArrayLike = 1,
        kind: Kind | Literal["labels"] | None = None,
        threshold: float | None = None,
    ) -> Grid:
        """The grid of a dense [x, y, z] array of numpy, torch or cupy. A GPU's stays there.

        With no `kind`, 0 and 1 are occupancy and other integers are labels. `threshold` sets the
        voxels of at least that value.
        """
        result, maker = pack(array, origin, voxel_size, kind, threshold)
        grid = cls(result, tuple(result.channels), 0)
        grid._maker = maker
        return grid

    @property
    def kind(self) -> Kind:
        """What the values are: occupancy, fraction, level_set or unsigned_distance."""
        return KIND_OF_MODE.get(self.mode, "occupancy")

    @property
    def device(self) -> str:
        """Where the grid is kept, and where `torch()` puts its tensor: "cpu" or "cuda:N"."""
        return "cpu" if self._gpu is None else f"cuda:{self._gpu}"

    @property
    def labels(self) -> list[str]:
        """With the label channel, each part's name."""
        return self._result.labels()[0]

    @property
    def label_values(self) -> list[int]:
        """Each part's label: 1, 2 and so on, unless the keyword of this name said otherwise."""
        return self._result.labels()[1]

    @property
    def label_voxels(self) -> list[int]:
        """How many voxels have each part's label."""
        return self._result.labels()[2]

    @property
    def background(self) -> float:
        """The magnitude of a distance outside the band; 0 in the other modes."""
        return self._result.background

    def numpy(
        self, channel: Channel | None = None, *, box: ArrayLike | None = None
    ) -> NDArray[Any]:
        """The dense array, [x, y, z]: uint8 occupancy, float32 values, or a channel.

        `box` takes only the voxels from (x0, y0, z0) up to, but not including, (x1, y1, z1).
        """
        field = self._field(channel)
        corners = integers("box", box, 6) or [0, 0, 0, *self.dims]
        begin, end = corners[:3], corners[3:]
        if not all(0 <= a <= b <= n for a, b, n in zip(begin, end, self.dims, strict=True)):
            raise OptionError(f"box must go from a low to a high corner within {self.dims}")
        out = host_empty(*layout(field, [b - a for a, b in zip(begin, end, strict=True)]))
        self._fill_box(field, begin, end, out)
        return out

    def torch(self, channel: Channel | None = None) -> Any:
        """As `numpy`, as a tensor on `device`, ready in the order of the current stream."""
        return self._dense(self._field(channel)).of("torch")

    def cupy(self, channel: Channel | None = None) -> Any:
        """As `numpy`, as a cupy array, ready in the order of the current stream."""
        return self._dense(self._field(channel)).of("cupy")

    @overload
    def coords(self, library: Literal["numpy"] = "numpy") -> NDArray[np.int32]: ...
    @overload
    def coords(self, library: OtherLibrary) -> Any: ...
    def coords(self, library: str = "numpy") -> Any:
        """The (n, 3) int32 indices of the set voxels, as an array of the library named.

        "dlpack" gives an object for any library's `from_dlpack`.
        """
        return self._listed("coordinates", (self.voxel_count, 3)).of(library)

    @overload
    def values(
        self, channel: Channel | None = None, *, library: Literal["numpy"] = "numpy"
    ) -> NDArray[Any]: ...
    @overload
    def values(self, channel: Channel | None = None, *, library: OtherLibrary) -> Any: ...
    def values(self, channel: Channel | None = None, *, library: str = "numpy") -> Any:
        """What `numpy` holds at each row of `coords()`, without making the dense array."""
        return self._listed(self._field(channel), (self.voxel_count,)).of(library)

    def mesh(
        self,
        style: Literal["smooth", "blocks"] | None = None,
        *,
        tolerance: Length | None = None,
        faces: int | None = None,
        colors: bool = False,
        library: Literal["numpy", "torch", "cupy", "dlpack"] = "numpy",
        dtype: Literal["float64", "float32"] = "float64",
    ) -> tuple[Any, ...]:
        """The (n, 3) vertices and (m, 3) int32 faces of a closed, manifold mesh.

        The style is by default "smooth" for `sdf` and `fraction`, and otherwise "blocks". It is
        simplified to within `tolerance`, by default "0.1vx", or else to at most `faces` triangles.
        `colors` adds a third array of sRGB bytes: for each vertex, or in "blocks" for each face.
        """
        style = style or ("smooth" if self.kind in ("level_set", "fraction") else "blocks")
        words = words_of(mesh=style, tolerance=tolerance, faces=faces)
        return extract(self._result, self._maker, words, bool(colors), library, dtype)

    def components(self) -> Grid:
        """The face-connected pieces as labels, from 1 for the largest."""
        with working_on(self._result, self._maker) as voxelizer:
            return self._derived(_core.components(voxelizer, self._result))

    def sample(self, points: Any, channel: Channel | None = None, gradient: bool = False) -> Any:
        """Interpolates the grid at (n, 3) points. With `gradient`, a pair with that."""
        field = self._field(channel)
        given = Points(points, self._gpu)
        shape = layout(field, (given.count,))[0]
        arrays = given.empty(shape, given.dtype), given.rows(3) if gradient else None
        if given.count:
            with working_on(self._result, self._maker) as voxelizer:
                _core.sample(
                    voxelizer,
                    self._result,
                    field,
                    given.array,
                    given.exported(*arrays),
                    given.stream,
                )
        values = given.finished(arrays[0], "int32" if channel in ("label", "count") else None)
        return (values, given.finished(arrays[1])) if gradient else values

    def samples(
        self,
        *,
        surface: int = 0,
        edges: int = 0,
        near: int = 0,
        uniform: int = 0,
        near_sigma: Length | Sequence[Length] | None = None,
        seed: int = 0,
    ) -> dict[str, NDArray[np.float32]]:
        """A training set from its smooth mesh: the arrays that `--samples` writes."""
        counts = {"surface": surface, "edges": edges, "near": near, "uniform": uniform}
        asked = [f"{name}={count}" for name, count in counts.items()]
        words = words_of(samples=asked, near_sigma=near_sigma, seed=seed)
        with working_on(self._result, self._maker) as voxelizer:
            arrays = _core.take_samples(voxelizer, self._result, words)
        return {name: array for name, array in zip(counts, arrays, strict=True) if len(array)}

    def save(
        self,
        output: PathLike,
        *,
        format: str | None = None,
        vdb_type: Literal["float", "bool"] = "float",
        up: UpAxis | None = None,
        preview: bool = False,
        mesh: Literal["smooth", "blocks"] | None = None,
        tolerance: Length | None = None,
        faces: int | None = None,
        force: bool = False,
    ) -> list[Path]:
        """Writes the grid, whole or not at all. Returns the main file, then its companions.

        It replaces only what voxelize wrote, unless `force` is given, and never an input.
        """
        grid, path = self._host(), path_bytes(output)
        with borrowed(self._maker if mesh or _names_a_mesh(path, format) else None) as voxelizer:
            files, notes = grid.save(
                path,
                format,
                vdb_type,
                up or self._up,
                bool(preview),
                self._threads,
                mesh,
                voxelizer,
                bool(force),
                [*self._inputs, *self._like_files],
                words_of(tolerance=tolerance, faces=faces),
            )
        warn(notes)
        return [Path(os.fsdecode(file)) for file in files]

    def preview(self, up: UpAxis | None = None) -> bytes:
        """A shaded picture of the voxels, as the bytes of a PNG file."""
        return self._host().preview(up or self._up)

    def _repr_png_(self) -> bytes:
        return self.preview()

    def __repr__(self) -> str:
        size = "x".join(map(str, self.dims))
        return f"<voxelize.Grid {size} {self.mode}: {self.voxel_count:,} voxels on {self.device}>"

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        if copy is False:
            raise ValueError("a grid is sparse, so its dense array is always a copy")
        return np.asarray(self.numpy(), dtype)

    def __dlpack__(self, **request: Any) -> Any:
        return self._dense(self._main_field).__dlpack__(**request)

    def __dlpack_device__(self) -> tuple[int, int]:
        return dlpack_device(self._gpu)

    def __getstate__(self) -> dict[str, Any]:
        return {
            **vars(self),
            "_result": self._host(),
            "_downloaded": None,
            "_gpu": None,
            "_maker": None,
        }

    def _process(self, words: Words, like: Like | None = None) -> Grid:
        placement, files = like_placement(like)
        if like is not None and words:
            raise OptionError(f"like fixes the grid, so it excludes {words[0][0]}")
        with working_on(self._result, self._maker) as voxelizer:
            return self._derived(_core.process(voxelizer, self._result, words, placement), files)

    def _combine(self, other: Grid, words: Words) -> Grid:
        """Grids on different devices meet in host memory."""
        both = (
            (self._result, other._result)
            if self._gpu == other._gpu
            else (self._host(), other._host())
        )
        with working_on(both[0], self._maker) as voxelizer:
            return self._derived(
                _core.combine(voxelizer, *both, words), [*other._inputs, *other._like_files]
            )

    def _derived(self, result: Result, more_inputs: Sequence[bytes] = ()) -> Grid:
        grid = Grid(result, tuple(result.channels), self._threads, self._up, is_quiet=True)
        warn((own.code, str(own)) for own in grid.warnings if own.code == "empty_result")
        grid._inputs = [*self._inputs, *self._like_files, *more_inputs]
        grid._maker = self._maker
        return grid

    def _field(self, channel: str | None) -> str:
        return field_of(channel, self.channels, self._main_field)

    def _host(self) -> _core.HostGrid:
        if isinstance(self._result, _core.HostGrid):
            return self._result
        if self._downloaded is None:
            _fork.check_not_inherited()
            self._downloaded = self._result.download()
        return self._downloaded

    def _fill_box(
        self, field: str, begin: Sequence[int], end: Sequence[int], out: NDArray[Any]
    ) -> None:
        # In slabs, between which Python answers Ctrl-C.
        step = 8 * max(1, 2**25 // max(1, out[:1].nbytes))
        for x in range(0, len(out) if out.size else 0, step):
            slab = out[x : x + step]
            low, high = [begin[0] + x, *begin[1:]], [begin[0] + x + len(slab), *end[1:]]
            self._host().copy_dense(field, low, high, slab)

    def _dense(self, field: str) -> FieldArray:
        return FieldArray(
            *layout(field, self.dims),
            self._gpu,
            lambda out: self._fill_box(field, (0, 0, 0), self.dims, out),
            lambda out, stream: cast(_core.GpuGrid, self._result).copy(field, False, out, stream),
        )

    def _listed(self, field: str, shape: tuple[int, ...]) -> FieldArray:
        return FieldArray(
            *layout(field, shape),
            self._gpu,
            lambda out: self._host().copy_sparse(field, out),
            lambda out, stream: cast(_core.GpuGrid, self._result).copy(field, True, out, stream),
        )


def load(file: PathLike, *, threshold: float | None = None, threads: int | None = None) -> Grid:
    """Reads a grid from vdb, npy, raw, npz, nrrd, nii, binvox or vox, with its channels.

    An image of 0 and 1 is occupancy, and any other of integers is labels. `threshold` makes
    occupancy of any: the voxels of at least that value, or of distances those below it.
    """
    count = thread_count(threads)
    result, files = _core.load(path_bytes(file), threshold, count)
    grid = Grid(result, tuple(result.channels), count, result.up)
    grid._inputs = files
    return grid
