"""The colours of a trimesh object, which is known by its attributes and never imported."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _core
from ._errors import InputError


def linear(srgb: Any) -> NDArray[Any]:
    shares = np.asarray(srgb)[..., :3] / 255
    return np.where(shares <= 0.04045, shares / 12.92, ((shares + 0.055) / 1.055) ** 2.4)


def _floats(values: ArrayLike) -> bytes:
    return np.asarray(values, np.float32).tobytes()


def _at_corners(values: ArrayLike, faces: NDArray[Any], width: int) -> bytes:
    return _floats(np.broadcast_to(values, (len(faces), 3, width)))


def mesh_of_corner_colors(
    vertices: NDArray[Any], faces: NDArray[Any], colors: NDArray[Any]
) -> _core.Mesh:
    """`colors` are in linear light, and are broadcast to each corner of each face."""
    return _core.colored_mesh(vertices, faces, ([b"", _at_corners(colors, faces, 3)], b"", [], []))


def _given(material: Any, name: str, default: Any) -> Any:
    value = getattr(material, name, None)
    return default if value is None else value


class _Textures:
    """A material's images, in the form of a pickled mesh's."""

    def __init__(self, material: Any, has_uvs: bool) -> None:
        self._material, self._has_uvs = material, has_uvs
        self._numbers: dict[str, int] = {}
        self.states: list[tuple[int, int, bytes, bytes]] = []

    def number(self, name: str, is_wanted: bool) -> int:
        image = getattr(self._material, name, None)
        if image is None or not is_wanted or not self._has_uvs:
            return -1
        if name not in self._numbers:
            self._numbers[name] = len(self.states)
            texels = np.asarray(image.convert("RGBA"))
            alpha = texels[..., 3].tobytes() if texels[..., 3].min() < 255 else b""
            width, height = image.size
            self.states.append((width, height, texels[..., :3].tobytes(), alpha))
        return self._numbers[name]

    def map(self, name: str, is_wanted: bool, part: str = "r") -> tuple[int, ...]:
        return self.number(name, is_wanted), 0, 0, 0, "rgba".index(part)


def has_cut_outs(mesh: Any) -> bool:
    """Whether a mesh, or any of a scene, has a material with alpha."""
    if isinstance(getattr(mesh, "geometry", None), dict):
        return any(map(has_cut_outs, mesh.geometry.values()))
    material = getattr(getattr(mesh, "visual", None), "material", None)
    return bool(_given(material, "alphaMode", "OPAQUE") != "OPAQUE")


def _material_state(material: Any, textures: _Textures, looks: list[str]) -> tuple[Any, ...]:
    is_gltf = hasattr(material, "baseColorTexture")
    base = textures.number("baseColorTexture" if is_gltf else "image", "color" in looks)
    factor = np.asarray(_given(material, "baseColorFactor", [255] * 4)) / 255  # It is linear.
    # With a texture, `diffuse` is often only the grey that trimesh fills in.
    color = linear(material.diffuse) if base < 0 and hasattr(material, "diffuse") else factor[:3]
    mode = _given(material, "alphaMode", "OPAQUE")
    has_alpha = mode != "OPAQUE" and "alpha" in looks
    return (
        *(color.tolist(), base, 0, 0, float(factor[3]) if has_alpha else 1.0),
        float(_given(material, "metallicFactor", is_gltf)),
        float(_given(material, "roughnessFactor", 1)),
        [float(light) for light in _given(material, "emissiveFactor", (0, 0, 0))],
        textures.map("baseColorTexture", has_alpha, "a"),
        textures.map("metallicRoughnessTexture", "metallic" in looks, "b"),
        textures.map("metallicRoughnessTexture", "roughness" in looks, "g"),
        textures.map("emissiveTexture", "emissive" in looks),
        float(_given(material, "alphaCutoff", 0.5)) if mode == "MASK" else 0.0,
        *(mode == "MASK", False),
    )


def colored_mesh(
    visual: Any, vertices: NDArray[Any], faces: NDArray[Any], looks: list[str]
) -> _core.Mesh:
    if faces.size and not 0 <= faces.min() <= faces.max() < len(vertices):
        raise InputError(f"a face has an index outside the {len(vertices):,} vertices")
    if visual.kind == "vertex":
        return mesh_of_corner_colors(vertices, faces, linear(visual.vertex_colors)[faces])
    if visual.kind == "face":
        return mesh_of_corner_colors(vertices, faces, linear(visual.face_colors)[:, None])
    if visual.kind != "texture":
        return mesh_of_corner_colors(vertices, faces, np.ones(3))
    textures = _Textures(visual.material, visual.uv is not None)
    material = _material_state(visual.material, textures, looks)
    # trimesh counts v from the bottom of the image.
    uvs = (np.asarray(visual.uv)[:, :2] * (1, -1) + (0, 1))[faces] if textures.states else ()
    state = [_floats(uvs)], bytes(4 * len(faces)), [material], textures.states
    return _core.colored_mesh(vertices, faces, state)
