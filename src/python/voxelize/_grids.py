"""The result of a list of meshes."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any, Literal, TypeAlias, cast, overload

import numpy as np
from numpy.typing import NDArray

from . import _core, _fork
from ._errors import OptionError, VoxelizeWarning, warn
from ._field_arrays import FieldArray, OtherLibrary, dlpack_device, field_of, layout
from ._grid import Grid, Result
from ._options import Channel

Results: TypeAlias = _core.HostGrids | _core.GpuGrids


class Grids(Sequence[Grid]):
    """One grid for each mesh, and arrays of them all. It speaks DLPack as its stacked array."""

    voxel_count: int
    """Of all the grids."""
    warnings: list[VoxelizeWarning]
    """Each code once, with the first mesh that raised it. A grid has its own in full."""

    def __init__(
        self,
        results: Results,
        count: int,
        channels: tuple[str, ...],
        make_grid: Callable[[int, Result], Grid],
    ) -> None:
        """For the package's own use: callers get one from `voxelize_many`."""
        self._results = results
        self._make_grid = make_grid
        self._grids: list[Grid | None] = [None] * count
        self._downloaded: _core.HostGrids | None = None
        self._gpu = results.gpu if isinstance(results, _core.GpuGrids) else None
        has_values, self.voxel_count, self._dims, notes = results.summary()
        self._main_field = "values" if has_values else "occupancy"
        self.channels = channels
        self.warnings = [VoxelizeWarning(text, code) for code, text in notes]

    def __len__(self) -> int:
        return len(self._grids)

    @overload
    def __getitem__(self, index: int) -> Grid: ...
    @overload
    def __getitem__(self, index: slice) -> list[Grid]: ...
    def __getitem__(self, index: int | slice) -> Grid | list[Grid]:
        if isinstance(index, slice):
            return [self[number] for number in range(len(self))[index]]
        number = range(len(self))[index]
        grid = self._grids[number] or self._make_grid(number, self._results.item(number))
        self._grids[number] = grid
        return grid

    @property
    def device(self) -> str:
        """Where the grids are kept: "cpu" or "cuda:N"."""
        return "cpu" if self._gpu is None else f"cuda:{self._gpu}"

    def numpy(self, channel: Channel | None = None) -> NDArray[Any]:
        """The dense arrays, stacked as [mesh, x, y, z]. The grids must have the same dims."""
        return cast(NDArray[Any], self._stacked(channel).of("numpy"))

    def torch(self, channel: Channel | None = None) -> Any:
        """As `numpy`, as a tensor on `device`, ready in the order of the current stream."""
        return self._stacked(channel).of("torch")

    def cupy(self, channel: Channel | None = None) -> Any:
        """As `numpy`, as a cupy array, ready in the order of the current stream."""
        return self._stacked(channel).of("cupy")

    @overload
    def coords(self, library: Literal["numpy"] = "numpy") -> NDArray[np.int32]: ...
    @overload
    def coords(self, library: OtherLibrary) -> Any: ...
    def coords(self, library: str = "numpy") -> Any:
        """(n, 4) int32 rows for the set voxels: the mesh's number, then x, y and z."""
        return self._array("coordinates", True, (self.voxel_count, 4)).of(library)

    @overload
    def values(
        self, channel: Channel | None = None, *, library: Literal["numpy"] = "numpy"
    ) -> NDArray[Any]: ...
    @overload
    def values(self, channel: Channel | None = None, *, library: OtherLibrary) -> Any: ...
    def values(self, channel: Channel | None = None, *, library: str = "numpy") -> Any:
        """What the grids hold at each row of `coords()`."""
        field = field_of(channel, self.channels, self._main_field)
        return self._array(field, True, (self.voxel_count,)).of(library)

    def __repr__(self) -> str:
        return f"<voxelize.Grids of {len(self):,}: {self.voxel_count:,} voxels on {self.device}>"

    def __dlpack__(self, **request: Any) -> Any:
        return self._stacked(None).__dlpack__(**request)

    def __dlpack_device__(self) -> tuple[int, int]:
        return dlpack_device(self._gpu)

    def __reduce__(self) -> tuple[object, ...]:
        return _of_grids, (list(self),)

    def _warn(self) -> None:
        warn((warning.code, str(warning)) for warning in self.warnings)

    def _stacked(self, channel: str | None) -> FieldArray:
        if self._dims is None:
            other = next(i for i, grid in enumerate(self) if grid.dims != self[0].dims)
            raise OptionError(
                f"grid 0 is {self[0].dims} and grid {other} is {self[other].dims}, so they do not "
                "stack; use resolution= without tight=, give bounds=, or take coords()"
            )
        field = field_of(channel, self.channels, self._main_field)
        return self._array(field, False, (len(self), *self._dims))

    def _array(self, field: str, is_listed: bool, shape: tuple[int, ...]) -> FieldArray:
        on_gpu = cast(_core.GpuGrids, self._results)
        return FieldArray(
            *layout(field, shape),
            self._gpu,
            lambda out: self._host().copy(field, is_listed, out),
            lambda out, stream: on_gpu.copy(field, is_listed, out, stream),
        )

    def _host(self) -> _core.HostGrids:
        if isinstance(self._results, _core.HostGrids):
            return self._results
        if self._downloaded is None:
            _fork.check_not_inherited()
            self._downloaded = self._results.download()
        return self._downloaded


def _of_grids(grids: list[Grid]) -> Grids:
    results = _core.HostGrids([grid._host() for grid in grids])
    return Grids(results, len(grids), grids[0].channels, lambda number, _: grids[number])
