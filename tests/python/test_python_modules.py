"""How the package's modules and the library's options hang together."""

import ast
import graphlib
import re
import typing

import pytest
from python_support import box

import voxelize
from voxelize import _options


def test_imports_go_one_way(project_folder):
    imports = {}
    for file in (project_folder / "src/python/voxelize").glob("*.py"):
        imports[file.stem] = {
            node.module or name.name
            for node in ast.walk(ast.parse(file.read_text()))
            if isinstance(node, ast.ImportFrom) and node.level == 1
            for name in node.names
        }
    order = list(graphlib.TopologicalSorter(imports).static_order())
    assert order.index("_options") < order.index("_grid") < order.index("_voxelizer")


def test_the_library_names_no_flag(project_folder):
    flag = re.compile(r'"(?:[^"\n]*[ (])?(--[a-z][a-z-]+)[^"\n]*"')
    found = [
        (file.name, match)
        for folder in ("src", "kernels")
        for file in (project_folder / folder).rglob("*.?pp")
        if file.parent.name not in {"cli", "options", "python"}
        for match in flag.findall(file.read_text())
    ]
    assert found == [("helper.cpp", "--with-cad")], "which is a flag of scripts/run"


@pytest.mark.parametrize(
    ("keyword", "hint"), [("mode", _options.Mode), ("channels", _options.Channel)]
)
def test_type_hints_list_the_names_in_the_tables(keyword, hint):
    with pytest.raises(voxelize.OptionError) as refusal:
        voxelize.voxelize(box(), device="cpu", **{keyword: "none"})
    assert str(refusal.value).endswith("use one of: " + ", ".join(typing.get_args(hint)))


def test_an_error_names_the_keyword(tmp_path):
    grid = voxelize.voxelize(box(), voxel_size=(1, 1, 2), device="cpu")
    with pytest.raises(voxelize.OptionError, match="`voxel_size` or `resolution`"):
        grid.save(tmp_path / "a.binvox")
