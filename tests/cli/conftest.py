import pytest
from cli_support import Program, write_box


@pytest.fixture
def voxelize(program, tmp_path, monkeypatch):
    """The program, in a new current folder that holds box.obj, the cube from 0 to 8."""
    monkeypatch.chdir(tmp_path)
    write_box("box.obj")
    return Program(program)
