"""Runs the program, and makes meshes whose voxels can be worked out by hand."""

import json
import os
import shlex
import subprocess
import time
from dataclasses import dataclass
from pathlib import Path

import pytest

EIGHT = "--bounds 0,0,0,8,8,8 --res 8"
SHELL_OF_EIGHT = 8**3 - 6**3
FORMATS = ["vdb", "raw", "npy", "nrrd", "vti", "binvox", "vox", "nvdb", "ply", "obj", "png"]
BOX_SIDES = [(1, 2, 4, 3), (5, 7, 8, 6), (1, 5, 6, 2), (3, 4, 8, 7), (1, 3, 7, 5), (2, 6, 8, 4)]


def box_text(low=0, high=8):
    """An OBJ of a closed box. A corner is one number or three. It can follow another in a file."""
    low, high = (c if isinstance(c, tuple) else (c, c, c) for c in (low, high))
    xs, ys, zs = zip(low, high, strict=True)
    vertices = [f"v {x} {y} {z}\n" for x in xs for y in ys for z in zs]
    faces = ["f " + " ".join(str(corner - 9) for corner in side) + "\n" for side in BOX_SIDES]
    return "".join(vertices + faces)


def write(path, content):
    path = Path(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def write_box(path, low=0, high=8):
    """It is dated a minute ago, since file times are too coarse to order quick writes."""
    then = time.time() - 60
    os.utime(write(path, box_text(low, high)), (then, then))


def files_in(folder="."):
    """Every file below the folder, hidden ones too."""
    # Unlike rglob, os.walk goes on when a running program removes a folder.
    walk = os.walk(folder)
    return sorted(
        str(Path(at, name).relative_to(folder)) for at, _, names in walk for name in names
    )


def wait_until(condition, process):
    deadline = time.monotonic() + 120
    while not condition():
        assert process.poll() is None, "the program ended first"
        assert time.monotonic() < deadline
        time.sleep(0.002)


@dataclass
class Result:
    status: int
    out: str
    err: str

    @property
    def reports(self):
        return [json.loads(line) for line in self.out.splitlines()]

    @property
    def error(self):
        """The only error line."""
        (line,) = [x for x in self.err.splitlines() if not x.startswith("voxelize: warning: ")]
        assert line.startswith("voxelize: error: ")
        return line


class Program:
    """Takes a command line as a string, and then any words that must not be split."""

    def __init__(self, path):
        self.path = path

    def command(self, line, *words, shell=None):
        """`shell` is a script that runs the program as "$@"."""
        # Starting CUDA would take most of each test's time. A later --device overrides this one.
        command = [self.path, "--device", "cpu", *shlex.split(line), *words]
        return ["bash", "-c", shell, "bash", *command] if shell else command

    def __call__(self, line, *words, shell=None, status=0):
        done = subprocess.run(
            self.command(line, *words, shell=shell),
            capture_output=True,
            encoding="utf-8",
            errors="surrogateescape",
            timeout=300,
        )
        assert status is None or done.returncode == status, done.stderr
        return Result(done.returncode, done.stdout, done.stderr)

    def start(self, line, shell=None, **options):
        return subprocess.Popen(self.command(line, shell=shell), **options)

    def reports(self, line, *words, **options):
        """By input."""
        reports = self(line + " --json", *words, **options).reports
        by_input = {report["input"]: report for report in reports}
        assert len(by_input) == len(reports)
        return by_input

    def report(self, line, *words, **options):
        (report,) = self.reports(line, *words, **options).values()
        return report

    def refuses(self, line, *words):
        """Checks that it is a usage error that writes nothing, and returns the error's line."""
        before = files_in()
        result = self(line, *words, status=2)
        assert result.out == ""
        assert files_in() == before
        return result.error

    def skip_if_sanitized(self):
        if any(mark in self.path.read_bytes() for mark in (b"__asan_init", b"__tsan_init")):
            pytest.skip("a sanitizer takes memory of its own")
