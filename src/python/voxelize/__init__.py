"""An exact mesh voxelizer for GPUs and CPUs.

grid = voxelize.voxelize("bunny.obj", resolution=256, mode="solid")
grid.numpy()
grid.save("bunny.vdb")
"""

from . import _core
from ._errors import (
    Cancelled,
    DeviceError,
    Error,
    InputError,
    LimitError,
    OptionError,
    OutputError,
    VoxelizeWarning,
)
from ._grid import Grid, load
from ._grids import Grids
from ._mesh import Mesh, read_mesh
from ._options import Options
from ._shape import Shape
from ._sources import Part
from ._voxelizer import Voxelizer, gpus, voxelize, voxelize_many

__version__ = _core.version()

__all__ = [
    "Cancelled",
    "DeviceError",
    "Error",
    "Grid",
    "Grids",
    "InputError",
    "LimitError",
    "Mesh",
    "OptionError",
    "Options",
    "OutputError",
    "Part",
    "Shape",
    "VoxelizeWarning",
    "Voxelizer",
    "gpus",
    "load",
    "read_mesh",
    "voxelize",
    "voxelize_many",
]
