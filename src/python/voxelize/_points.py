"""Arrays of points of any library, and results of the same kind."""

from __future__ import annotations

import sys
from typing import Any

import numpy as np

from ._arrays import LIBRARIES, CuPy, Torch, gpu_of, host_array, is_from
from ._errors import DeviceError, InputError, OptionError


class Outputs:
    """Makes arrays of one library on one device, for the core to fill."""

    def __init__(self, library: str, gpu: int | None) -> None:
        if library not in ("numpy", *LIBRARIES):
            raise OptionError(f"unknown library {library!r}; use numpy, torch or cupy")
        self.maker: Torch | CuPy | None = None if library == "numpy" else LIBRARIES[library](gpu)
        self._gpu = None if self.maker is None else gpu
        self.stream = 0 if self.maker is None or gpu is None else self.maker.stream()

    def empty(self, shape: tuple[int, ...], dtype: str) -> Any:
        if self.maker is None or self._gpu is None:
            return np.empty(shape, dtype)
        return self.maker.empty(shape, dtype)

    def exported(self, *arrays: Any) -> list[Any]:
        if self.maker is None or self._gpu is None:
            return list(arrays)
        return [None if array is None else self.maker.export(array) for array in arrays]

    def finished(self, array: Any, dtype: str | None = None) -> Any:
        if dtype is not None:
            is_tensor = is_from("torch", "Tensor", array)
            array = (
                array.to(getattr(sys.modules["torch"], dtype)) if is_tensor else array.astype(dtype)
            )
        return array if self.maker is None or self._gpu is not None else self.maker.from_host(array)


class Points(Outputs):
    """The points of a query that `worker` answers, which is a GPU or None."""

    def __init__(self, points: Any, worker: int | None) -> None:
        gpu = gpu_of(points)
        library = (
            "torch"
            if is_from("torch", "Tensor", points)
            else "cupy"
            if is_from("cupy", "ndarray", points)
            else "numpy"
        )
        if gpu is not None and library == "numpy":
            raise InputError("points on a GPU must be a torch or cupy array")
        if gpu is not None and gpu != worker:
            where = "the CPU" if worker is None else f"cuda:{worker}"
            raise DeviceError(
                f"the points are on cuda:{gpu}, but the work is on {where}; move them"
            )
        super().__init__(library, gpu)
        is_on_gpu = self.maker is not None and gpu is not None
        array = (
            self.maker.convert("points", points)
            if self.maker and is_on_gpu
            else host_array("points", points)
        )
        self.count = len(array)
        self.dtype = "float32" if str(array.dtype).endswith("float32") else "float64"
        (self.array,) = self.exported(array)

    def rows(self, columns: int = 1, dtype: str | None = None) -> Any:
        shape = (self.count, columns) if columns > 1 else (self.count,)
        return self.empty(shape, dtype or self.dtype)
