"""Draws docs/images/modes.png with the built program. It needs numpy, Pillow and DejaVu Sans.

Run it from the project's root: python3 scripts/draw_modes.py
"""

import math
import subprocess
import tempfile
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageFont  # type: ignore[import-untyped, unused-ignore]

Outline = list[tuple[float, float]]

MODES = ["surface", "conservative", "thin", "solid", "filled", "enclosed", "sdf", "udf", "fraction"]
WIDTH, HEIGHT, DEPTH = 30, 22, 12
PIXELS = 10
CAPTION = 30
BAND = 3


def circle(radius: float, turn: int) -> Outline:
    angles = [turn * step * math.tau / 48 for step in range(48)]
    return [(10.2 + radius * math.cos(angle), 11 + radius * math.sin(angle)) for angle in angles]


# Each outline with the depths that it spans. The one that runs clockwise is the cavity.
PRISMS: list[tuple[Outline, float, float]] = [
    (circle(8.3, 1), -8, 8),
    (circle(4.1, -1), -4, 4),
    ([(16, 3), (26, 3), (26, 9), (16, 9)], -8, 8),
    ([(17, 14), (28, 19.5), (27.9, 19.7), (16.9, 14.2)], -8, 8),
]


def obj_text() -> str:
    lines = []
    for outline, low, high in PRISMS:
        count = len(outline)
        lines += [f"v {x} {y} {z}" for z in (low, high) for x, y in outline]
        bottom = list(range(-2 * count, -count))
        top = list(range(-count, 0))
        sides = [[bottom[i - 1], bottom[i], top[i], top[i - 1]] for i in range(count)]
        lines += ["f " + " ".join(map(str, face)) for face in [bottom[::-1], top, *sides]]
    return "\n".join(lines)


def draw(mesh: Path, mode: str) -> Image.Image:
    output = mesh.with_suffix(".npy")
    bounds = f"--bounds=0,0,{-DEPTH},{WIDTH},{HEIGHT},{DEPTH}"
    options = ["--quiet", "--voxel-size=1", bounds, f"--mode={mode}", f"--output={output}"]
    subprocess.run(["build/voxelize", str(mesh), *options], check=True)
    values = np.load(output)[:, ::-1, DEPTH].T.astype(float)
    if mode == "sdf":
        values = -values / BAND
    if mode == "udf":
        values = 1 - values / BAND
    ink = np.where(values[..., None] >= 0, (40, 90, 160), (235, 170, 70))
    colors = 245 + (ink - 245) * np.abs(values)[..., None]
    pixels = colors.astype(np.uint8).repeat(PIXELS, 0).repeat(PIXELS, 1)
    pixels[::PIXELS] = pixels[:, ::PIXELS] = 255
    picture = Image.fromarray(pixels)
    for outline, _, _ in PRISMS:
        points = [(x * PIXELS, (HEIGHT - y) * PIXELS) for x, y in outline]
        ImageDraw.Draw(picture).polygon(points, outline=(220, 30, 30))
    return picture


def main() -> None:
    cell = (WIDTH * PIXELS + 10, HEIGHT * PIXELS + CAPTION)
    sheet = Image.new("RGB", (3 * cell[0], 3 * cell[1]), "white")
    font = ImageFont.truetype("DejaVuSans.ttf", 17)
    with tempfile.TemporaryDirectory() as folder:
        mesh = Path(folder) / "shape.obj"
        mesh.write_text(obj_text())
        for place, mode in enumerate(MODES):
            left, top = place % 3 * cell[0] + 5, place // 3 * cell[1]
            sheet.paste(draw(mesh, mode), (left, top + CAPTION))
            ImageDraw.Draw(sheet).text((left, top + 7), mode, "black", font)
    sheet.save("docs/images/modes.png", optimize=True)


if __name__ == "__main__":
    main()
