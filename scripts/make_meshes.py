#!/usr/bin/env python3
"""Writes the sample meshes of data/, or into the folder given."""

import colorsys
import sys
from collections.abc import Iterable, Sequence
from math import cos, hypot, sin, tau
from pathlib import Path

Point = Sequence[float]
Face = Sequence[int]
Shape = tuple[list[Point], list[Face]]


def text(numbers: Iterable[float]) -> str:
    return " ".join(f"{round(number, 4) + 0:g}" for number in numbers)


def cross(a: Point, b: Point) -> Point:
    return [a[i - 2] * b[i - 1] - a[i - 1] * b[i - 2] for i in range(3)]


def unit(vector: Point) -> Point:
    return [x / hypot(*vector) for x in vector]


def skin(rings: int, sides: int, *, loop: bool = False) -> list[Face]:
    """The quads between successive rings of vertices."""
    corners = ((0, 0), (0, 1), (1, 1), (1, 0))
    return [
        [(ring + up) % rings * sides + (side + along) % sides for up, along in corners]
        for ring in range(rings if loop else rings - 1)
        for side in range(sides)
    ]


def loft(rings: Sequence[Sequence[Point]], *, lid: bool = True) -> Shape:
    """Joins rings that run anticlockwise seen from the last, and closes the ends."""
    sides = len(rings[0])
    points = [point for ring in rings for point in ring]
    faces = [*skin(len(rings), sides), range(sides)[::-1]]
    return points, [*faces, range(len(points) - sides, len(points))] if lid else faces


def lathe(profile: Iterable[tuple[float, float]], *, lid: bool = True) -> Shape:
    """Turns (radius, height) pairs about the y axis."""
    angles = [tau * side / 32 for side in range(32)]
    return loft([[(r * sin(a), y, r * cos(a)) for a in angles] for r, y in profile], lid=lid)


def knot(rings: int = 180, sides: int = 18) -> list[str]:
    """A closed trefoil with vertex colours, as PLY."""

    def centre(t: float) -> Point:
        return sin(t) + 2 * sin(2 * t), cos(t) - 2 * cos(2 * t), -1.1 * sin(3 * t)

    vertices = []
    for ring in range(rings):
        t = tau * ring / rings
        tangent = unit([a - b for a, b in zip(centre(t + 1e-3), centre(t - 1e-3), strict=True)])
        across = unit(cross((0, 0, 1), tangent))
        frame = list(zip(centre(t), across, cross(tangent, across), strict=True))
        color = [round(255 * x) for x in colorsys.hsv_to_rgb(ring / rings, 0.68, 0.98)]
        for side in range(sides):
            angle = tau * side / sides
            point = [c + 0.58 * (u * cos(angle) + v * sin(angle)) for c, u, v in frame]
            vertices.append(text([*point, *color]))
    faces = [f"4 {text(face)}" for face in skin(rings, sides, loop=True)]
    return [
        "ply",
        "format ascii 1.0",
        f"element vertex {len(vertices)}",
        *(f"property float {axis}" for axis in "xyz"),
        *(f"property uchar {name}" for name in ("red", "green", "blue")),
        f"element face {len(faces)}",
        "property list uchar int vertex_indices",
        "end_header",
        *vertices,
        *faces,
    ]


def fin(angle: float) -> Shape:
    outline = [(0.5, 0.5), (1.5, -0.5), (1.45, 0.6), (0.7, 1.7)]
    c, s = cos(angle), sin(angle)
    return loft([[(r * c - z * s, y, r * s + z * c) for r, y in outline] for z in (-0.07, 0.07)])


def rocket() -> list[str]:
    """Closed, named parts that overlap, with materials, as OBJ."""

    def hull(steps: range) -> Shape:
        return lathe((0.92 - 0.1 * (step / 5 - 2) ** 2, step / 5) for step in steps)

    parts = {
        "body": ("white", hull(range(19))),
        "nose": ("red", hull(range(18, 26))),
        "nozzle": ("steel", lathe([(0.5, -0.35), (0.3, 0)])),
        **{f"fin{i + 1}": ("red", fin(tau * i / 4)) for i in range(4)},
    }
    lines, first = ["mtllib rocket.mtl"], 1
    for name, (material, (points, faces)) in parts.items():
        lines += [f"o {name}", f"usemtl {material}", *(f"v {text(point)}" for point in points)]
        lines += [f"f {text(first + corner for corner in face)}" for face in faces]
        first += len(points)
    return lines


def rocket_materials() -> list[str]:
    colors = {"white": (0.9, 0.9, 0.85), "red": (0.8, 0.1, 0.08), "steel": (0.25, 0.28, 0.33)}
    return [f"newmtl {name}\nKd {text(color)}" for name, color in colors.items()]


def vase() -> list[str]:
    """A single wall that is open at the top, as OFF."""
    points, faces = lathe(((0.6 + 0.3 * sin(i / 3.6), i / 10) for i in range(23)), lid=False)
    counts = f"{len(points)} {len(faces)} 0"
    return ["OFF", counts, *map(text, points), *(text([len(face), *face]) for face in faces)]


def bracket() -> list[str]:
    """An L of 40 x 30 x 20 mm with walls of 5 mm, so of 6,500 cubic mm, as STL."""
    outline = [(0, 0), (40, 0), (40, 5), (5, 5), (5, 30), (0, 30)]
    points, faces = loft([[(x, y, z) for x, y in outline] for z in (0, 20)])
    lines = ["solid bracket"]
    for face in faces:
        # A fan from the outer corner stays within the L.
        start = face.index(min(face))
        hub, *rim = (points[corner] for corner in [*face[start:], *face[:start]])
        for pair in zip(rim, rim[1:], strict=False):
            u, v = ([a - b for a, b in zip(point, hub, strict=True)] for point in pair)
            lines += [f"facet normal {text(unit(cross(u, v)))}", "outer loop"]
            lines += [*(f"vertex {text(point)}" for point in (hub, *pair)), "endloop", "endfacet"]
    return [*lines, "endsolid bracket"]


def main() -> None:
    folder = Path(sys.argv[1]) if len(sys.argv) > 1 else Path(__file__).parents[1] / "data"
    files = {
        "bracket.stl": bracket(),
        "knot.ply": knot(),
        "rocket.mtl": rocket_materials(),
        "rocket.obj": rocket(),
        "vase.off": vase(),
    }
    for name, lines in files.items():
        (folder / name).write_text("\n".join(lines) + "\n")


if __name__ == "__main__":
    main()
