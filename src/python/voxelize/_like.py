"""The grid of whatever a caller passes as `like`. Images are known by their attributes."""

from __future__ import annotations

import os
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from . import _core
from ._errors import InputError

if TYPE_CHECKING:
    from ._core import _Placement

WORLD_AXES = ((1.0, 0.0, 0.0), (0.0, 1.0, 0.0), (0.0, 0.0, 1.0))
_MILLIMETRES = {"meter": 1000.0, "micron": 0.001}


def _itk_matrix(image: Any) -> NDArray[np.float64]:
    count = image.GetDimension()
    axes = np.reshape(image.GetDirection(), (count, count)) * image.GetSpacing()
    matrix = np.eye(4)
    matrix[:3, :3], matrix[:3, 3] = axes[:3, :3], image.GetOrigin()[:3]
    return matrix


def _nibabel_matrix(image: Any) -> NDArray[np.float64]:
    header = image.header
    affine = header.get_best_affine() if image.affine is None else image.affine
    unit = header.get_xyzt_units()[0] if hasattr(header, "get_xyzt_units") else "mm"
    scale = _MILLIMETRES.get(unit, 1.0)
    return np.asarray(np.diag([-scale, -scale, scale, 1]) @ affine)


def _image_placement(image: Any) -> _Placement:
    is_itk = hasattr(image, "GetDirection")
    dims = image.GetSize() if is_itk else image.shape
    if len(dims) < 3:
        raise InputError(f"like: this is a {len(dims)}D image, and a grid needs a 3D one")
    matrix = _itk_matrix(image) if is_itk else _nibabel_matrix(image)
    try:
        return _core.image_placement(matrix.tolist(), [int(side) for side in dims[:3]])
    except InputError as error:
        raise InputError(f"like: {error}") from None


def placement_of(like: Any) -> tuple[_Placement, list[bytes]]:
    """The grid, and the files that it comes from. A path must be bytes."""
    if isinstance(like, bytes):
        placement, data_file = _core.read_header(like)
        return placement, [like, data_file] if data_file else [like]
    if hasattr(like, "GetDirection"):
        return _image_placement(like), []
    if hasattr(like, "affine") and hasattr(like, "header"):
        file = like.get_filename()
        return _image_placement(like), [os.fsencode(file)] if file else []
    if not all(hasattr(like, name) for name in ("origin", "voxel_size", "dims")):
        given = type(like).__name__
        raise TypeError(f"like is a grid, a path, or a nibabel or SimpleITK image, not {given}")
    directions, space = getattr(like, "directions", WORLD_AXES), getattr(like, "space", None)
    unit = getattr(like, "millimetres_per_unit", None)
    return (like.origin, like.voxel_size, like.dims, directions, space, unit), []
