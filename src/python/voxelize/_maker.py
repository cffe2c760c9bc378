"""The voxelizer that does later work on a grid."""

from __future__ import annotations

import contextlib
import threading
from collections.abc import Iterator
from typing import Protocol

from . import _core, _fork


class Maker(Protocol):
    """What that work needs of the `Voxelizer` that made the grid."""

    _core: _core.Voxelizer
    _lock: threading.Lock


@contextlib.contextmanager
def borrowed(maker: Maker | None) -> Iterator[_core.Voxelizer | None]:
    """The maker's own voxelizer, unless it is busy or belongs to the process that forked this."""
    if maker is None or _fork.cuda_is_lost() or not maker._lock.acquire(blocking=False):
        yield None
        return
    try:
        yield maker._core
    finally:
        maker._lock.release()


@contextlib.contextmanager
def working_on(
    result: _core.HostGrid | _core.GpuGrid, maker: Maker | None
) -> Iterator[_core.Voxelizer]:
    """The same, or else a new one where the grid is."""
    if isinstance(result, _core.GpuGrid):
        _fork.check_not_inherited()
    with borrowed(maker) as voxelizer:
        device = f"cuda:{result.gpu}" if isinstance(result, _core.GpuGrid) else "cpu"
        yield voxelizer or _core.start_voxelizer(device, 0, None)
