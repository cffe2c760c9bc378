"""The colours of a trimesh object, which is known by its attributes and never imported."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _core
from ._errors import InputError


def linear(srgb: Any) -> NDArray[Any]:
    shares = np.asarray(srgb)[..., :3] / 255
    return np.where(shares <= 0.04045, shares / 12.92, ((shares + 0.055) / 1.055) ** 2.4)


def mesh_of_corner_colors(
    vertices: NDArray[Any],
    faces: NDArray[Any],
    colors: NDArray[Any],
    uvs: ArrayLike = (),
    texture: NDArray[np.uint8] | None = None,
) -> _core.Mesh:
    """`colors` are in linear light, and are broadcast to each corner of each face."""
    corner_colors = np.empty((len(faces), 3, 3), np.float32)
    corner_colors[:] = colors
    corner_uvs = np.ascontiguousarray(uvs, np.float32)
    return _core.colored_mesh(vertices, faces, corner_colors, corner_uvs, texture)


def colored_mesh(visual: Any, vertices: NDArray[Any], faces: NDArray[Any]) -> _core.Mesh:
    if faces.size and not 0 <= faces.min() <= faces.max() < len(vertices):
        raise InputError(f"a face has an index outside the {len(vertices):,} vertices")
    colors: NDArray[Any] = np.ones(3)
    uvs, texture = np.empty(0), None
    if visual.kind == "vertex":
        colors = linear(visual.vertex_colors)[faces]
    elif visual.kind == "face":
        colors = linear(visual.face_colors)[:, None]
    elif visual.kind == "texture":
        material = visual.material
        image = getattr(material, "baseColorTexture", getattr(material, "image", None))
        if image is not None and visual.uv is not None:
            texture = np.array(image.convert("RGB"))
            # trimesh counts v from the bottom of the image.
            uvs = (np.asarray(visual.uv)[:, :2] * (1, -1) + (0, 1))[faces]
        if getattr(material, "baseColorFactor", None) is not None:
            colors = np.asarray(material.baseColorFactor)[:3] / 255  # glTF's factor is linear.
        elif texture is None and hasattr(material, "diffuse"):
            # With a texture, `diffuse` is often only the grey that trimesh fills in.
            colors = linear(material.diffuse)
    return mesh_of_corner_colors(vertices, faces, colors, uvs, texture)
