"""Awkward and bad inputs, through the program."""

import io
import json
import struct
import zipfile

import numpy as np
import pytest
from cli_support import EIGHT, SHELL_OF_EIGHT, box_text, files_in, write

THREE_VERTICES = "v 0 0 0\nv 1 0 0\nv 0 1 0\n"


def test_a_byte_order_mark_drops_no_vertex(voxelize):
    write("marked.obj", "\ufeff" + box_text())
    assert voxelize.report(f"marked.obj {EIGHT}")["voxels"] == SHELL_OF_EIGHT


def test_decimal_commas_are_read_with_a_warning(voxelize):
    write("commas.obj", box_text(1.5, 6.5).replace(".", ","))
    report = voxelize.report(f"commas.obj {EIGHT}")
    assert (report["mesh_min"], report["voxels"]) == ([1.5] * 3, 6**3 - 4**3)
    assert "comma" in report["warnings"][0]["message"]


@pytest.mark.parametrize("line", ["v nan 0 0", "v 1 2", "f 1 2 9", "f 1 2 -9", "f 1 2 4294967299"])
def test_a_bad_line_is_named(voxelize, line):
    write("bad.obj", f"{THREE_VERTICES}{line}\nf 1 2 3\n")
    error = voxelize("bad.obj", status=1).error
    assert error.count("bad.obj") == 1
    assert "line 4" in error or "bad.obj:4" in error
    assert files_in() == ["bad.obj", "box.obj"]


@pytest.mark.parametrize("start", range(6))
def test_a_concave_face_is_not_filled_in(voxelize, start):
    corners = [(0, 0), (8, 0), (8, 2), (2, 2), (2, 8), (0, 8)]
    face = " ".join(str((start + step) % 6 + 1) for step in range(6))
    write("l.obj", "".join(f"v {x} {y} 0.5\n" for x, y in corners) + f"f {face}\n")
    voxelize(f"l.obj {EIGHT} --format npy")
    expected = np.zeros((8, 8, 8))
    expected[:, :2, 0] = expected[:2, :, 0] = 1
    assert np.array_equal(np.load("l.npy"), expected)


@pytest.mark.parametrize(
    ("text", "options", "said"),
    [
        (THREE_VERTICES, "", "no triangles"),
        ("v 1 1 1\nf 1 1 1\n", "", "no extent"),
        (box_text(), "--voxel-size 0.0001", "65,536"),
        (box_text(0, 10**7), EIGHT, "origin"),
    ],
    ids=["no triangles", "no extent", "too many voxels", "too far"],
)
def test_a_mesh_that_cannot_be_used(voxelize, text, options, said):
    write("bad.obj", text)
    error = voxelize(f"bad.obj {options}", status=1).error
    assert error.startswith("voxelize: error: bad.obj") and said in error
    assert files_in() == ["bad.obj", "box.obj"]


def test_a_pipe_can_be_an_input(voxelize):
    report = voxelize.report(f"/dev/stdin {EIGHT} -o a.vdb", shell='cat box.obj | "$@"')
    assert report["voxels"] == SHELL_OF_EIGHT


def four_billion_stl():
    return bytes(80) + struct.pack("<I", 4_000_000_000) + bytes(50)


def four_billion_ply():
    return (
        b"ply\nformat binary_little_endian 1.0\nelement vertex 3\nproperty float x\n"
        b"property float y\nproperty float z\nelement face 4000000000\n"
        b"property list uchar int vertex_indices\nend_header\n"
    ) + struct.pack("<9fB3i", 0, 0, 0, 1, 0, 0, 0, 1, 0, 3, 0, 1, 2)


def four_billion_off():
    return "OFF\n3 4000000000 0\n0 0 0\n1 0 0\n0 1 0\n3 0 1 2\n"


def node_cycle():
    nodes = [{"children": [1]}, {"children": [0]}]
    return json.dumps({"asset": {"version": "2.0"}, "scenes": [{"nodes": [0]}], "nodes": nodes})


def package_3mf(model):
    relation = "http://schemas.microsoft.com/3dmanufacturing/2013/01/3dmodel"
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as package:
        package.writestr(
            "_rels/.rels",
            f'<Relationships><Relationship Target="/a.model" Type="{relation}"/></Relationships>',
        )
        with package.open("a.model", "w") as file:
            file.writelines(model)
    return data.getvalue()


def instances_past_the_limit():
    """One triangle, doubled forty times."""
    corners = "".join(f'<vertex x="{x}" y="{y}" z="0"/>' for x, y in [(0, 0), (1, 0), (0, 1)])
    face = '<triangles><triangle v1="0" v2="1" v3="2"/></triangles>'
    objects = f'<object id="1"><mesh><vertices>{corners}</vertices>{face}</mesh></object>'
    for number in range(1, 41):
        twice = f'<component objectid="{number}"/>' * 2
        objects += f'<object id="{number + 1}"><components>{twice}</components></object>'
    model = f'<model><resources>{objects}</resources><build><item objectid="41"/></build></model>'
    return package_3mf([model.encode()])


def endless_inflation():
    return package_3mf([b"<model>", *[b" " * 2**20] * 1100])


@pytest.mark.parametrize(
    ("name", "content", "said"),
    [
        ("a.stl", four_billion_stl, "4000000000"),
        ("a.ply", four_billion_ply, "4000000000"),
        ("a.off", four_billion_off, "4000000000"),
        ("a.gltf", node_cycle, "cycle"),
        ("a.3mf", instances_past_the_limit, "triangles"),
        ("b.3mf", endless_inflation, "a.model"),
    ],
)
def test_a_file_past_the_limits_is_refused_in_a_gigabyte_and_a_second(
    voxelize, name, content, said
):
    voxelize.skip_if_sanitized()
    write(name, content())
    error = voxelize(name, shell='ulimit -v 1000000 -t 1; exec "$@"', status=1).error
    assert name in error and said in error.replace(",", "")


def test_an_output_that_no_disk_holds_is_refused_before_the_mesh_is_read(voxelize):
    voxelize.skip_if_sanitized()
    capped = 'ulimit -v 1000000 -t 1; exec "$@"'
    report = voxelize.report("box.obj --res 65536 --format raw", shell=capped, status=1)
    assert "256.0 TiB" in report["error"]
    assert report["triangles"] is None
    assert files_in() == ["box.obj"]


def test_running_out_of_memory_fails_one_file(voxelize):
    voxelize.skip_if_sanitized()
    write("huge.obj", box_text(0, 4000))
    capped = 'ulimit -v 1000000; exec "$@"'
    line = ". --voxel-size 1 --mode udf --band full --pad 0 --threads 16"
    reports = voxelize.reports(line, shell=capped, status=1)
    assert "memory" in reports["./huge.obj"]["error"]
    assert reports["./box.obj"]["voxels"] == 8**3
    assert files_in() == ["box.obj", "box.vdb", "huge.obj"]
