"""Draws docs/images/inside.png with the built program. It needs numpy, Pillow and DejaVu Sans.

Run it from the project's root: python3 scripts/draw_rules.py
"""

import math
import subprocess
import tempfile
from itertools import pairwise
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageFont  # type: ignore[import-untyped, unused-ignore]

Line = list[tuple[float, float]]
Part = tuple[Line, float]

RULES = ["auto", "hidden", "below", "winding", "parity"]
WIDTH, HEIGHT, DEPTH = 32, 24, 16
PIXELS = 5
LEFT, TOP, GAP = 170, 28, 8


def box(left: float, bottom: float, right: float, top: float) -> Line:
    return [(left, bottom), (right, bottom), (right, top), (left, top), (left, bottom)]


BOWL = [
    (16 - 12 * math.cos(i * math.pi / 12), 18 - 14 * math.sin(i * math.pi / 12)) for i in range(13)
]
HILLS = [(x, 7 + 3 * math.sin(x / 4)) for x in range(WIDTH, -1, -1)]

# Each line is swept to this depth both ways, and faces its right. One that closes gets two ends.
SCENES: dict[str, list[Part]] = {
    "Overlapping parts,\none inside out": [(box(3, 3, 19, 15), 9), (box(12, 9, 29, 21)[::-1], 7)],
    "A cavity": [(box(4, 3, 28, 21), 9), (box(11, 8, 21, 16)[::-1], 5)],
    "A trough that\nfaces outward": [([(4, 22), *BOWL, (28, 22)], 14)],
    "A basin": [([(4, 22), *BOWL, (28, 22)][::-1], 14)],
    "An inner wall": [(box(3, 3, 29, 21), 9), ([(14, 3), (14, 21)], 9)],
    "Leaves": [([(x + 7, y + x % 3), (x, y)], 14) for x in (3, 11, 22) for y in range(4, 20, 3)],
    "Ground and\na bridge": [([(float(x), y) for x, y in HILLS], 14), (box(8, 15, 24, 19), 5)],
}


def obj_text(parts: list[Part]) -> str:
    polygons = []
    for line, depth in parts:
        polygons += [
            [(*a, -depth), (*b, -depth), (*b, depth), (*a, depth)] for a, b in pairwise(line)
        ]
        if line[0] == line[-1]:
            polygons += [[(*a, depth) for a in line[1:]], [(*a, -depth) for a in line[:0:-1]]]
    lines = []
    for polygon in polygons:
        lines += [f"v {x} {y} {z}" for x, y, z in polygon]
        lines.append("f " + " ".join(map(str, range(-len(polygon), 0))))
    return "\n".join(lines)


def draw(folder: Path, parts: list[Part], rule: str) -> Image.Image:
    mesh, output = folder / "scene.obj", folder / "scene.npy"
    mesh.write_text(obj_text(parts))
    bounds = f"--bounds=0,0,{-DEPTH},{WIDTH},{HEIGHT},{DEPTH}"
    options = ["--voxel-size=1", bounds, "--mode=solid", f"--inside={rule}", "--up=y"]
    subprocess.run(
        ["build/voxelize", mesh, *options, "-o", output], check=True, capture_output=True
    )
    is_set = np.load(output)[:, ::-1, DEPTH].T[..., None] > 0
    colors = np.where(is_set, (40, 90, 160), 240).astype(np.uint8)
    picture = Image.fromarray(colors.repeat(PIXELS, 0).repeat(PIXELS, 1))
    for line, _ in parts:
        points = [(x * PIXELS, (HEIGHT - y) * PIXELS) for x, y in line]
        ImageDraw.Draw(picture).line(points, (220, 30, 30), 2)
        for (ax, ay), (bx, by) in pairwise(points):
            x, y, scale = (ax + bx) / 2, (ay + by) / 2, 5 / math.hypot(bx - ax, by - ay)
            tip = x + (ay - by) * scale, y + (bx - ax) * scale
            ImageDraw.Draw(picture).line([(x, y), tip], (220, 30, 30), 1)
    return picture


def main() -> None:
    across, down = WIDTH * PIXELS + GAP, HEIGHT * PIXELS + GAP
    sheet = Image.new("RGB", (LEFT + len(RULES) * across, TOP + len(SCENES) * down), "white")
    pen = ImageDraw.Draw(sheet)
    font = ImageFont.truetype("DejaVuSans.ttf", 15)
    with tempfile.TemporaryDirectory() as folder:
        for column, rule in enumerate(RULES):
            pen.text((LEFT + column * across, 6), rule, "black", font)
            for row, parts in enumerate(SCENES.values()):
                picture = draw(Path(folder), parts, rule)
                sheet.paste(picture, (LEFT + column * across, TOP + row * down))
    for row, name in enumerate(SCENES):
        pen.text((6, TOP + row * down + 40), name, "black", font)
    sheet.save("docs/images/inside.png", optimize=True)


if __name__ == "__main__":
    main()
