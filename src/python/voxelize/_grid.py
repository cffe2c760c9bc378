"""The result of a run, and the ways to get arrays and files from it."""

from __future__ import annotations

import math
import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Literal, TypeAlias, overload

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from . import _core, _fork
from ._arrays import DLPACK_CPU, DLPACK_CUDA, LIBRARIES, CuPy, Torch
from ._errors import LimitError, OptionError, VoxelizeWarning, warn
from ._extract import Maker, borrowed, extract
from ._like import WORLD_AXES
from ._options import Channel, PathLike, UpAxis, integers, path_bytes

Result: TypeAlias = _core.HostGrid | _core.GpuGrid
_Rows: TypeAlias = tuple[tuple[float, ...], ...]

# Each field's element type and number of components.
_FIELDS = {**_core.field_layouts(), "coordinates": ("int32", 3)}


def _host_empty(field: str, shape: Sequence[int]) -> NDArray[Any]:
    dtype, components = _FIELDS[field]
    each = (components,) if components > 1 else ()
    size = math.prod((*shape, *each)) * np.dtype(dtype).itemsize
    # numpy may be granted more than there is, and the process is then killed as it fills it.
    if size > 2**26 and size > (free := _core.free_host_memory()):
        raise LimitError(
            f"the array needs {_core.format_bytes(min(size, 2**64 - 1))}, but "
            f"{_core.format_bytes(free)} is free; take a part with numpy(box=...), or use save()"
        )
    return np.empty((*shape, *each), dtype)


def _names_a_mesh(path: bytes, format: str | None) -> bool:
    return (format or os.fsdecode(path).rpartition(".")[2].lower()) in ("stl", "glb")


class Grid:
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
    ) -> None:
        """For the package's own use: callers get a grid from `voxelize`."""
        self._result = result
        self._downloaded: _core.HostGrid | None = None
        # Labels are counted on the host, which may raise a warning.
        summary = (self._host() if "label" in channels else result).summary()
        placement, self.mode, has_values, self.voxel_count, self.triangles_processed = summary[:5]
        notes, transform = summary[5:]
        origin, voxel_size, dims, directions, self.space = placement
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
        warn(notes)

    @property
    def device(self) -> str:
        """Where the grid is kept, and where `torch()` puts its tensor: "cpu" or "cuda:N"."""
        return "cpu" if self._gpu is None else f"cuda:{self._gpu}"

    @property
    def labels(self) -> list[str]:
        """With the label channel, each part's name."""
        return self._host().labels

    @property
    def label_values(self) -> list[int]:
        """Each part's label: 1, 2 and so on, unless the keyword of this name said otherwise."""
        return self._host().label_values

    @property
    def label_voxels(self) -> list[int]:
        """How many voxels have each part's label."""
        return self._host().label_voxels

    @property
    def background(self) -> float:
        """The magnitude of a distance outside the band; 0 in the other modes."""
        return self._host().background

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
        out = _host_empty(field, [b - a for a, b in zip(begin, end, strict=True)])
        # In slabs, between which Python answers Ctrl-C.
        step = 8 * max(1, 2**25 // max(1, out[:1].nbytes))
        for x in range(0, len(out) if out.size else 0, step):
            slab = out[x : x + step]
            low, high = [begin[0] + x, *begin[1:]], [begin[0] + x + len(slab), *end[1:]]
            self._host().copy_dense(field, low, high, slab)
        return out

    def torch(self, channel: Channel | None = None) -> Any:
        """As `numpy`, as a tensor on `device`, ready in the order of the current stream."""
        return self._array(Torch(self._gpu), self._field(channel))

    def cupy(self, channel: Channel | None = None) -> Any:
        """As `numpy`, as a cupy array, ready in the order of the current stream."""
        return self._array(CuPy(self._gpu), self._field(channel))

    @overload
    def coords(self, library: Literal["numpy"] = "numpy") -> NDArray[np.int32]: ...
    @overload
    def coords(self, library: Literal["torch", "cupy", "dlpack"]) -> Any: ...
    def coords(self, library: str = "numpy") -> Any:
        """The (n, 3) int32 indices of the set voxels, as an array of the library named.

        "dlpack" gives an object for any library's `from_dlpack`.
        """
        if library == "numpy":
            return self._host_array("coordinates")
        if library == "dlpack":
            return _Exporter(self, "coordinates")
        if library not in LIBRARIES:
            raise OptionError(f"unknown library {library!r}; use numpy, torch, cupy or dlpack")
        return self._array(LIBRARIES[library](self._gpu), "coordinates")

    def values(self, channel: Channel | None = None) -> NDArray[Any]:
        """What `numpy` holds at each row of `coords()`, without making the dense array."""
        return self._sparse(self._field(channel))

    def mesh(
        self,
        style: Literal["smooth", "blocks"] | None = None,
        *,
        library: Literal["numpy", "torch", "cupy", "dlpack"] = "numpy",
        dtype: Literal["float64", "float32"] = "float64",
    ) -> tuple[Any, Any]:
        """The (n, 3) vertices and (m, 3) int32 faces of a closed, manifold mesh.

        The style is by default "smooth" for `sdf` and `fraction`, and otherwise "blocks".
        """
        return extract(self._result, self._maker, style, library, dtype)

    def save(
        self,
        output: PathLike,
        *,
        format: str | None = None,
        vdb_type: Literal["float", "bool"] = "float",
        up: UpAxis | None = None,
        preview: bool = False,
        mesh: Literal["smooth", "blocks"] | None = None,
    ) -> list[Path]:
        """Writes the grid, whole or not at all. Returns the main file, then its companions."""
        if self._inputs or self._like_files:
            _core.protect_inputs(
                self._inputs,
                self._like_files,
                self._host(),
                path_bytes(output),
                format,
                bool(preview),
            )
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
        return _Exporter(self, self._main_field).__dlpack__(**request)

    def __dlpack_device__(self) -> tuple[int, int]:
        return (DLPACK_CPU, 0) if self._gpu is None else (DLPACK_CUDA, self._gpu)

    def __getstate__(self) -> dict[str, Any]:
        return {
            **vars(self),
            "_result": self._host(),
            "_downloaded": None,
            "_gpu": None,
            "_maker": None,
        }

    def _field(self, channel: str | None) -> str:
        if channel is not None and channel not in self.channels:
            raise OptionError(f"this grid has no channel {channel!r}; ask for it with channels=")
        return channel or self._main_field

    def _host(self) -> _core.HostGrid:
        if isinstance(self._result, _core.HostGrid):
            return self._result
        if self._downloaded is None:
            _fork.check_not_inherited()
            self._downloaded = self._result.download()
        return self._downloaded

    def _sparse(self, field: str) -> NDArray[Any]:
        out = _host_empty(field, [self.voxel_count])
        self._host().copy_sparse(field, out)
        return out

    def _host_array(self, field: Any) -> NDArray[Any]:
        if field == "coordinates":
            return self._sparse(field)
        return self.numpy(field if field in self.channels else None)

    def _gpu_layout(self, field: str) -> tuple[tuple[int, ...], str]:
        _fork.check_not_inherited()
        return (self.voxel_count, 3) if field == "coordinates" else self.dims, _FIELDS[field][0]

    def _array(self, library: Torch | CuPy, field: str) -> Any:
        if isinstance(self._result, _core.HostGrid) or field in self.channels:
            return library.from_host(self._host_array(field))
        shape, dtype = self._gpu_layout(field)
        out = library.empty(shape, dtype)
        if all(shape):
            self._result.copy(field, library.export(out), library.stream())
        return out


class _Exporter:
    """One array of a grid, made when a DLPack consumer names the stream that will read it."""

    def __init__(self, grid: Grid, field: str) -> None:
        self._grid = grid
        self._field = field

    def __dlpack_device__(self) -> tuple[int, int]:
        return self._grid.__dlpack_device__()

    def __dlpack__(
        self,
        *,
        stream: int | None = None,
        max_version: tuple[int, int] | None = None,
        dl_device: tuple[int, int] | None = None,
        copy: bool | None = None,
    ) -> Any:
        if copy is False:
            raise BufferError("a grid is sparse, so its arrays are always copies")
        grid, result = self._grid, self._grid._result
        device = tuple(dl_device or self.__dlpack_device__())
        if device == (DLPACK_CPU, 0):
            return grid._host_array(self._field).__dlpack__(**_numpy_request(max_version))
        if isinstance(result, _core.HostGrid) or device != self.__dlpack_device__():
            raise BufferError(f"the grid is on {grid.device}, and goes only there or to the host")
        shape, dtype = grid._gpu_layout(self._field)
        out = _core.gpu_array(result.gpu, shape, dtype)
        if all(shape):
            # None is the null stream, and -1 leaves the ordering to the consumer.
            result.copy(self._field, out, max(stream or 0, 0))
        return out.__dlpack__(max_version=max_version)


def _numpy_request(max_version: tuple[int, int] | None) -> dict[str, Any]:
    """numpy takes `max_version` only from 2.1 on. Without it, numpy imports an array read-only."""
    return {"max_version": max_version} if np.lib.NumpyVersion(np.__version__) >= "2.1.0" else {}
