"""Shapes whose voxels are known, and the command line as the other side of a comparison."""

import json
import subprocess
import sys

import numpy as np

# Corner i of a box is at the high end of x, y and z where bits 0, 1 and 2 of i are set.
QUADS = [(0, 2, 3, 1), (4, 5, 7, 6), (0, 1, 5, 4), (2, 6, 7, 3), (0, 4, 6, 2), (1, 3, 7, 5)]


def box(low=(1, 2, 3), high=(4, 7, 12)):
    corners = [[(low, high)[i >> axis & 1][axis] for axis in range(3)] for i in range(8)]
    faces = [face for a, b, c, d in QUADS for face in ((a, b, c), (a, c, d))]
    return np.array(corners, np.float64), np.array(faces, np.int64)


# The default box, solid, in a grid with three different sides.
BOX_OPTIONS = {"bounds": (0, 0, 0, 6, 10, 14), "voxel_size": 1, "mode": "solid"}
BOX_VOXELS = np.zeros((6, 10, 14), np.uint8)
BOX_VOXELS[1:4, 2:7, 3:12] = 1


def rows(coords):
    return sorted(map(tuple, coords.tolist()))


def command_line(program, folder, *arguments):
    """The dense array and the report that the program gives."""
    output = folder / "command.npy"
    result = subprocess.run(
        [program, *arguments, "-o", output, "--json"], capture_output=True, check=True
    )
    return np.load(output), json.loads(result.stdout)


def run_python(source, folder, *arguments):
    """What a script prints, in a process of its own."""
    (folder / "script.py").write_text(source)
    command = [sys.executable, "script.py", *arguments]
    result = subprocess.run(command, cwd=folder, capture_output=True, text=True, timeout=300)
    assert result.returncode == 0, result.stderr
    return result.stdout


def link_samples(folder, *files):
    folder.mkdir(exist_ok=True)
    for file in files:
        (folder / file.name).symlink_to(file)
