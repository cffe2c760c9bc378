"""Includes go one way: a folder includes only from those before it in `LAYERS`."""

import re
import subprocess
from collections import Counter
from graphlib import TopologicalSorter
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
LAYERS = """
    src/base src/platform kernels/geometry kernels/runtime kernels/batched src/mesh src/grid
    kernels/prepare kernels/bricks kernels/operations kernels/surface kernels/bvh kernels/topology
    kernels/orientation kernels/enclosure kernels/inside kernels/boundary kernels/distance
    kernels/labels kernels/shade kernels/dense kernels/contour kernels/filters kernels/remesh
    kernels/points src/modes src/read src/write src/load src/preview src/batch src/options
    src/cli src/python
""".split()
SOURCES = [
    file.relative_to(ROOT)
    for top in ("src", "kernels")
    for file in (ROOT / top).rglob("*")
    if file.suffix in {".hpp", ".cpp", ".cu", ".cuh"}
]


def included_by(source):
    names = re.findall(r'#include "([^"]+)"', (ROOT / source).read_text())
    found = [Path(top, name) for name in names for top in ("src", "kernels")]
    found = [file for file in found if (ROOT / file).exists()]
    assert len(found) == len(names), f"{source} must include from src/ or kernels/ by full name"
    return found


def layer_of(file):
    return LAYERS.index("/".join(file.parts[:2]))


def test_no_folder_includes_a_later_one():
    backwards = [
        f"{source} includes {header}"
        for source in SOURCES
        for header in included_by(source)
        if layer_of(header) > layer_of(source)
    ]
    assert backwards == []


def test_no_headers_include_each_other():
    order = TopologicalSorter({source: included_by(source) for source in SOURCES}).static_order()
    assert set(order) == set(SOURCES)


def test_no_two_headers_define_one_type():
    """The linker would silently keep one's functions for both."""
    pattern = re.compile(r"^(?:struct|class) (?:alignas\(\d+\) )?(\w+) (?:final )?[{:]", re.M)
    headers = [source for source in SOURCES if source.suffix in {".hpp", ".cuh"}]
    names = Counter(
        name
        for header in headers
        if layer_of(header) <= LAYERS.index("src/modes")
        for name in set(pattern.findall((ROOT / header).read_text()))
    )
    assert [name for name, count in names.items() if count > 1] == []


def test_only_the_platform_includes_the_systems_headers():
    system = re.compile(r"#include <(sys/\w+|unistd|fcntl|poll|spawn|pthread|malloc)\.h>")
    users = {source.parent for source in SOURCES if system.search((ROOT / source).read_text())}
    assert users == {Path("src/platform")}


def test_the_command_needs_only_what_a_shared_library_exports(build_folder):
    commands = build_folder / "compile_commands.json"
    if not commands.exists():
        pytest.skip("this build does not list its object files")
    # The folder may also hold those of sources that have moved.
    objects = [
        build_folder / name for name in re.findall(r"-o (src/cli/\S+)", commands.read_text())
    ]

    def names(which):
        listed = subprocess.check_output(["nm", "--demangle", which, *objects], text=True)
        return set(re.findall(r"^\w* +\w voxelize::(\w+)", listed, re.M))

    public = " ".join(header.read_text() for header in (ROOT / "include").rglob("*.hpp"))
    needed = names("--undefined-only") - names("--defined-only")
    assert "plan_jobs" in needed
    assert needed - set(re.findall(r"\w+", public)) == set()
