"""Two boxes, red and blue, on a grid with three different sides and an origin away from zero."""

import json
import subprocess
from dataclasses import dataclass
from pathlib import Path

import numpy as np

ORIGIN = np.array([10.0, -20.0, 30.0])
NAMES = ['say "é" <&> \\ end_header x', "second"]
RED, BLUE = (255, 0, 0), (0, 0, 255)
QUADS = [(0, 1, 3, 2), (4, 6, 7, 5), (0, 4, 5, 1), (2, 3, 7, 6), (0, 2, 6, 4), (1, 5, 7, 3)]


def joined(numbers):
    return ",".join(str(number) for number in numbers)


@dataclass
class Scene:
    program: Path
    folder: Path
    dims: tuple = (45, 38, 53)
    # Corners in voxels. The first box has full bricks, and the grid's top cuts it.
    boxes: tuple = (((1, 2, 3), (34, 30, 60)), ((37, 20, 5), (43, 37, 12)))
    size: tuple = (0.25, 0.25, 0.25)

    def save(self):
        (self.folder / "scene.mtl").write_text("newmtl 0\nKd 1 0 0\nnewmtl 1\nKd 0 0 1\n")
        lines = ["mtllib scene.mtl"]
        for number, box in enumerate(self.boxes):
            lines += [f"o {NAMES[number]}", f"usemtl {number}"]
            for corner in np.ndindex(2, 2, 2):
                position = ORIGIN + np.choose(corner, box) * self.size
                lines.append("v {} {} {}".format(*position))
            lines += ["f " + " ".join(str(corner - 8) for corner in quad) for quad in QUADS]
        mesh = self.folder / "scene.obj"
        mesh.write_text("\n".join(lines) + "\n", encoding="utf-8")
        return mesh

    def run(self, name, *options, **process):
        bounds = joined([*ORIGIN, *(ORIGIN + np.multiply(self.dims, self.size))])
        command = [self.program, self.save(), "-o", self.folder / "out" / name, *options]
        command += [f"--bounds={bounds}", "--res", joined(self.dims), "--device", "cpu", "--json"]
        return subprocess.run(command, capture_output=True, text=True, **process)

    def write(self, name, *options):
        result = self.run(name, *options)
        assert result.returncode == 0, result.stderr
        assert json.loads(result.stdout)["dims"] == list(self.dims)
        return self.folder / "out" / name

    def signed_distances(self):
        """From each centre to each box, in voxels."""
        centres = np.moveaxis(np.indices(self.dims), 0, -1) + 0.5
        beyond = np.array([np.maximum(low - centres, centres - high) for low, high in self.boxes])
        return np.linalg.norm(np.maximum(beyond, 0), axis=-1) + np.minimum(beyond.max(axis=-1), 0)

    def labels(self):
        labels = np.zeros(self.dims, np.uint16)
        for label, (low, high) in enumerate(self.boxes, 1):
            labels[tuple(map(slice, low, high))] = label
        return labels

    def shell_labels(self):
        """A wall on the lattice lies inside its part."""
        return self.labels() * (self.signed_distances().min(axis=0) > -1)

    def centres(self, indices):
        return ORIGIN + (np.asarray(indices) + 0.5) * self.size
