"""What runs on a Dask worker."""

import functools
import threading
from collections.abc import Sequence
from typing import TYPE_CHECKING

from distributed import Event, Reschedule, Status, get_worker

from . import _core
from ._errors import Cancelled
from ._voxelizer import Voxelizer, gpus

if TYPE_CHECKING:
    from ._core import _Job, _Outcome

# One chunk at a time keeps a GPU and all cores busy, and lets a death be laid at its door.
_turn = threading.Lock()


class Chunk:
    """Jobs for one task. It is no tuple or list, since Dask would search those for futures."""

    def __init__(
        self, jobs: "Sequence[_Job]", arguments: Sequence[bytes], folder: bytes, name: str
    ) -> None:
        self.jobs = jobs
        self.arguments = arguments
        self.folder = folder
        # Of its task, and of the event that is set while a worker is on it.
        self.name = name


@functools.lru_cache(maxsize=1)
def _voxelizer(device: str, threads: int, max_memory: int, number: int | None) -> Voxelizer:
    # A local cluster numbers its workers, which all see every GPU.
    if device in ("auto", "cuda") and number is not None and len(gpus()) > 1:
        if usable := _core.usable_gpus():
            device = f"cuda:{usable[number % len(usable)]}"
    return Voxelizer(device, threads, max_memory)


def run_chunk(chunk: Chunk) -> "list[_Outcome] | None":
    """Returns None, and runs nothing, if an earlier worker died while it was on this chunk."""
    worker = get_worker()
    settings = _core.parse_arguments(chunk.arguments)
    under_way = Event(chunk.name)
    with _turn:
        if under_way.is_set():
            return None
        number = worker.name if isinstance(worker.name, int) else None
        voxelizer = _voxelizer(settings.device, settings.threads, settings.max_memory, number)
        under_way.set()
        try:
            return settings.run(
                chunk.jobs,
                chunk.folder,
                voxelizer._core,
                lambda _: worker.status not in (Status.closing, Status.closed),
            )
        except Cancelled:
            raise Reschedule from None
        finally:
            under_way.clear()
