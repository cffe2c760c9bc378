"""What a folder holds beside its meshes, and outputs that cannot be what they are called."""

import os

import pytest
from cli_support import files_in, write, write_box
from sample_files import box_triangles
from sample_scenes import WRITERS, dae_of

DAE = dae_of(box_triangles(0, 1))


def test_resource_forks_are_passed_over_and_second_formats_are_not(voxelize):
    write_box("in/a.obj")
    write("in/._a.obj", b"\0\5\26\7\0\2\0\0Mac OS X")
    write("in/a.dae", DAE)
    voxelize("in -o out -r 8")
    assert files_in("out") == ["a.dae.vdb", "a.obj.vdb"]


def test_unreadable_kinds_are_counted(voxelize):
    write("in/a.DAE", DAE)
    for name in "b.usdz", "c.USD", "notes.txt":
        write(f"in/{name}", "?")
    assert "passed over 2 " in voxelize("in -o out -r 8").out
    assert files_in("out") == ["a.vdb"]


def test_a_file_that_ends_assimp_fails_alone(voxelize):
    endless = '<node id="n0"><instance_node url="#n0"/></node>'
    write("in/a.dae", dae_of(box_triangles(0, 1), more_nodes=endless))
    write("in/b.dae", DAE)
    assert "a.dae: assimp" in voxelize("in -o out -r 8", status=1).error
    assert files_in("out") == ["b.vdb"]


@pytest.mark.parametrize("kind", WRITERS)
def test_a_scenes_texture_is_never_overwritten(voxelize, kind):
    write(f"a.{kind}", WRITERS[kind](box_triangles(0, 1), "wood.png"))
    write("wood.png", "texture")
    assert "refers to" in voxelize.refuses(f"a.{kind} --format raw -o wood.png")


def test_an_unwritable_folder_is_found_before_the_input_is_read(voxelize):
    write("bad.obj", "f 1 2 3\n")
    os.symlink("/proc", "locked")
    assert "locked/deep/a.vdb" in voxelize("bad.obj -o locked/deep/a.vdb", status=1).error


@pytest.mark.parametrize("megabytes", [6, 8, 12, 16, 24, 32, 48, 64])
def test_a_low_limit_on_data_gives_a_result_or_an_error(voxelize, megabytes):
    voxelize.skip_if_sanitized()
    result = voxelize("box.obj -r 64", shell=f'ulimit -d {megabytes << 10}; exec "$@"', status=None)
    if result.status != 0 and "loading shared libraries" not in result.err:
        assert result.status == 1 and result.error
