"""Where the Python tests find the build and their meshes."""

import os
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[1]
BUILD = (ROOT / os.environ.get("VOXELIZE_BUILD", "build")).resolve()

# The package in the build folder comes before an installed one, in child processes too.
if (package_path := BUILD / "python").is_dir():
    sys.path.insert(0, str(package_path))
    os.environ["PYTHONPATH"] = os.pathsep.join(
        filter(None, [str(package_path), os.environ.get("PYTHONPATH")])
    )


def first_that_exists(what, *paths):
    for path in paths:
        if path.exists():
            return path.resolve()
    pytest.skip(f"{what} is not at {paths[0]}")


@pytest.fixture(scope="session")
def project_folder():
    return ROOT


@pytest.fixture(scope="session")
def build_folder():
    return BUILD


@pytest.fixture(scope="session")
def program():
    assert (BUILD / "voxelize").is_file(), f"{BUILD} has no program; run scripts/test"
    return BUILD / "voxelize"


@pytest.fixture(scope="session")
def data_folder():
    return ROOT / "data"


@pytest.fixture(scope="session")
def shared_folder():
    folder = ROOT / os.environ.get("VOXELIZE_SHARED", "../shared")
    return first_that_exists("the folder of public meshes", folder)


@pytest.fixture(scope="session")
def bunny():
    """The closed bunny of 69,666 triangles."""
    packaged = Path("/usr/share/glmark2/models/bunny.obj")
    return first_that_exists("the bunny", ROOT / "data/bunny.obj", packaged)
