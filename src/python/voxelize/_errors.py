"""The exceptions and the warning. The extension module raises these classes by name."""

import sys
import warnings
from collections.abc import Iterable
from types import FrameType


class Error(Exception):
    """Any failure of voxelize."""


class OptionError(Error, ValueError):
    """The options are wrong or exclude one another, whatever the mesh."""


class InputError(Error, ValueError):
    """A mesh or its file cannot be used."""


class OutputError(Error, OSError):
    """An output could not be written. Any earlier file of that name is as it was."""


class LimitError(Error):
    """The job is past a documented limit, or does not fit in memory or on the disk."""


class DeviceError(Error, RuntimeError):
    """The GPU is missing, or failed."""


class Cancelled(Error):
    """The progress callback returned False."""


class VoxelizeWarning(UserWarning):
    """Something to know about a call that succeeded. `code` is stable, such as "open_mesh"."""

    def __init__(self, message: str, code: str = "") -> None:
        super().__init__(message)
        self.code = code


def warn(notes: Iterable[tuple[str, str]]) -> None:
    """Issues (code, message) pairs as warnings about the first caller outside this package."""
    for code, message in notes:
        frame: FrameType | None = sys._getframe()
        level = 1
        while frame and frame.f_globals.get("__package__") == __package__:
            frame, level = frame.f_back, level + 1
        warnings.warn(VoxelizeWarning(message, code), stacklevel=level)
