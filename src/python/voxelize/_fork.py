"""CUDA does not survive a fork, so a child must be told rather than left to crash or hang."""

import ctypes
import os

from ._errors import DeviceError

ADVICE = (
    "this process was forked after CUDA had started, so it cannot use the GPU; start workers with "
    "the 'spawn' method (multiprocessing_context='spawn' in a DataLoader), or pass device='cpu'"
)
_CUDA_ERROR_NOT_INITIALIZED = 3

_cuda_process: int | None = None


def note_cuda_started() -> None:
    global _cuda_process
    _cuda_process = _cuda_process or os.getpid()


def _parent_used_our_cuda() -> bool:
    return _cuda_process is not None and _cuda_process != os.getpid()


def cuda_is_lost() -> bool:
    """Whether any library started CUDA before this process was forked. It may start the driver."""
    if _parent_used_our_cuda():
        return True
    try:
        driver = ctypes.CDLL("libcuda.so.1", mode=os.RTLD_NOLOAD)
    except OSError:
        return False
    return bool(driver.cuInit(0) == _CUDA_ERROR_NOT_INITIALIZED)


def check_not_inherited() -> None:
    """Call this before using a GPU voxelizer or grid that exists already."""
    if _parent_used_our_cuda():
        raise DeviceError(ADVICE)
