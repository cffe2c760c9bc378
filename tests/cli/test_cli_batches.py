"""Many inputs: the search, names, shards, merging, and runs that fail or are killed."""

import json
import os
import random
import re
import subprocess
import time
from pathlib import Path

import numpy as np
import pytest
from cli_support import EIGHT, SHELL_OF_EIGHT, box_text, files_in, write, write_box


def write_boxes(*names):
    for name in names:
        write_box(name)


def outputs(voxelize, line, **options):
    reports = voxelize.reports(f"{line} --res 8", **options)
    return {name: report["output"] for name, report in reports.items()}


def test_a_folder_is_searched_and_mirrored(voxelize):
    write_boxes("in/a.obj", "in/deep/er/B.OBJ", "in/v1.2.Obj", "in/dir.obj/c.obj", "in/notes.txt")
    result = voxelize(f"in box.obj -o new/out {EIGHT}")
    assert files_in("new/out") == ["a.vdb", "box.vdb", "deep/er/B.vdb", "dir.obj/c.vdb", "v1.2.vdb"]
    *lines, closing = result.out.splitlines()
    assert "in/a.obj -> new/out/a.vdb: 12 triangles, 296 voxels in 8 x 8 x 8, cpu" in lines
    assert len(lines) == 5
    assert closing.startswith("5 done, 0 skipped, 0 failed in ")


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("in/a.obj", {"in/a.obj": "in/a.vdb"}),
        ("in/", {"in/a.obj": "in/a.vdb"}),
        ("in -o in", {"in/a.obj": "in/a.vdb"}),
        ("in -o out.npy", {"in/a.obj": "out.npy/a.vdb"}),
        ("box.obj -o in", {"box.obj": "in/box.vdb"}),
        ("box.obj -o out/", {"box.obj": "out/box.vdb"}),
        ("box.obj -o out/put.npy", {"box.obj": "out/put.npy"}),
        ("box.obj in/a.obj -o out", {"box.obj": "out/box.vdb", "in/a.obj": "out/a.vdb"}),
        ("in in/a.obj ./in/../in/a.obj", {"in/a.obj": "in/a.vdb"}),
        ("box.obj in --merge", {"box.obj": "box.vdb"}),
        ("in/ box.obj --merge", {"in/a.obj": "in.vdb"}),
        ("in box.obj --merge -o out/", {"in/a.obj": "out/in.vdb"}),
        ("in box.obj --merge -o all.npy", {"in/a.obj": "all.npy"}),
    ],
)
def test_where_outputs_go(voxelize, line, expected):
    write_box("in/a.obj")
    assert outputs(voxelize, line) == expected
    assert all(Path(name).is_file() for name in expected.values())


def test_inputs_that_would_share_an_output_keep_their_extension(voxelize):
    write_boxes("in/a.obj", "in/a.stl", "in/a.obj.off", "in/b.obj")
    voxelize("in -o out --res 8")
    assert files_in("out") == ["a.obj.off.vdb", "a.obj.vdb", "a.stl.vdb", "b.vdb"]


def test_a_channel_file_does_not_replace_another_output(voxelize):
    write_boxes("in/a.obj", "in/a.count.obj")
    assert outputs(voxelize, "in -o out --format npy --channels count") == {
        "in/a.obj": "out/a.obj.npy",
        "in/a.count.obj": "out/a.count.obj.npy",
    }


@pytest.mark.parametrize("line", ["x y", "x/a.obj y/a.obj", "x y --shard 0/9", "x y --shard 1/9"])
def test_outputs_that_still_clash_are_refused(voxelize, line):
    write_boxes("x/a.obj", "y/a.obj")
    assert "x/a.obj and y/a.obj" in voxelize.refuses(f"{line} -o out")


def test_several_inputs_cannot_go_into_a_file(voxelize):
    write_boxes("a.obj", "taken.vdb")
    assert "--merge" in voxelize.refuses("a.obj box.obj -o taken.vdb")


def test_an_output_folder_inside_the_input_is_not_searched(voxelize):
    write_box("in/a.obj")
    for _ in range(2):
        assert outputs(voxelize, "in -o in/out --format obj") == {"in/a.obj": "in/out/a.obj"}


def test_links_are_followed_and_loops_are_not(voxelize):
    write_boxes("in/real/a.obj", "elsewhere/b.obj")
    links = {
        "in/alias": "real",
        "in/real/up": "..",
        "in/above": "..",
        "in/self": "self",
        "in/far": "../elsewhere",
        "elsewhere/back": "../in",
        "in/c.obj": "../box.obj",
    }
    for name, target in links.items():
        os.symlink(target, name)
    voxelize("in -o out --res 8")
    assert files_in("out") == ["c.vdb", "far/b.vdb", "real/a.vdb"]


def test_what_cannot_be_read_fails_alone(voxelize):
    write_box("in/good.obj")
    os.symlink("gone.obj", "in/dangling.obj")
    os.mkfifo("in/pipe.obj")
    os.mkdir("empty")
    result = voxelize("absent.obj in empty nowhere/ -o out --res 8 --json", status=1)
    failed = [r["input"] for r in result.reports if r["status"] == "failed"]
    assert failed == ["absent.obj", "in/dangling.obj", "in/pipe.obj", "empty", "nowhere/"]
    assert re.findall(r"error: (\S+):", result.err) == failed
    assert result.err.splitlines()[-1].startswith("1 done, 0 skipped, 5 failed")
    assert files_in("out") == ["good.vdb"]


@pytest.mark.parametrize("name", ["vdb", "png"])
def test_skip_existing_skips_only_what_is_up_to_date(voxelize, name):
    write_boxes("in/kept.obj", "in/edited.obj", "in/lost.obj")
    line = f"in -o out --format {name} --skip-existing --res 4"
    first = {k: r["output"] for k, r in voxelize.reports(line).items()}
    os.utime("in/edited.obj", (0, 0))
    os.remove(first["in/lost.obj"])
    statuses = {k: r["status"] for k, r in voxelize.reports(line).items()}
    assert statuses == {"in/kept.obj": "skipped", "in/edited.obj": "ok", "in/lost.obj": "ok"}


def fnv1a(text):
    value = 0xCBF29CE484222325
    for byte in text.encode():
        value = (value ^ byte) * 0x100000001B3 % 2**64
    return value


def test_shards_follow_the_hash_of_the_path_below_the_folder(voxelize):
    assert fnv1a("foobar") == 0x85944171F73967E8  # The published test vector.
    below = [f"{folder}{n}.obj" for folder in ("", "é/", "b/c/") for n in range(10)]
    write_boxes(*(f"in/{name}" for name in below), "loose/file.obj")
    for index, folder in enumerate(["in", "./in/", os.path.abspath("in"), "in", "in"]):
        taken = outputs(voxelize, f"{folder} loose/file.obj -o out --shard {index}/5")
        expected = [name for name in [*below, "file.obj"] if fnv1a(name) % 5 == index]
        assert sorted(taken.values()) == sorted(f"out/{name[:-3]}vdb" for name in expected)
    assert len(files_in("out")) == 31


def test_an_empty_shard_is_not_an_error(voxelize):
    assert voxelize.reports(f"box.obj --shard {(fnv1a('box.obj') + 1) % 2}/2") == {}


def test_names_and_the_shared_grid_are_settled_before_sharding_and_skipping(voxelize):
    write_box("in/a.obj", 0, 2)
    write_box("in/a.off", 6, 8)
    write("in/bad.obj", "v 100 100 100\nf 1 2 3\n")
    line = "in -o out --format npy --res 8 --mode solid --shared-grid"
    assert fnv1a("a.obj") % 7 not in (fnv1a("a.off") % 7, fnv1a("bad.obj") % 7)
    voxelize(f"{line} --shard {fnv1a('a.obj') % 7}/7")
    rest = voxelize.reports(f"{line} --skip-existing", status=1)
    assert [rest[name]["status"] for name in sorted(rest)] == ["skipped", "ok", "failed"]
    for name, low in [("a.obj", 0), ("a.off", 6)]:
        expected = np.zeros((8, 8, 8))
        expected[low : low + 2, low : low + 2, low : low + 2] = 1
        assert np.array_equal(np.load(f"out/{name}.npy"), expected)
        assert json.loads(Path(f"out/{name}.npy.json").read_text())["origin"] == [0, 0, 0]


def test_a_shared_grid_past_the_limit_fails_every_file(voxelize):
    write_box("far.obj", 100_000, 100_001)
    reports = voxelize.reports(". --shared-grid --voxel-size 1", status=1)
    assert ["--shared-grid" in report["error"] for report in reports.values()] == [True, True]


def test_merge(voxelize):
    write_box("left.obj", 0, (3, 8, 8))
    write_box("right.obj", (3, 0, 0), 8)
    line = "right.obj left.obj --merge --res 8 --mode solid --channels label -o all.npy"
    report = voxelize.report(line + " --skip-existing")
    assert report["merged"] == report["labels"] == ["right.obj", "left.obj"]
    assert (report["triangles"], report["voxels"]) == (24, 512)
    assert np.bincount(np.load("all.label.npy").ravel()).tolist() == [0, 5 * 64, 3 * 64]
    assert voxelize.report(line + " --skip-existing")["status"] == "skipped"
    os.utime("left.obj", (time.time() + 60,) * 2)
    assert voxelize.report(line + " --skip-existing")["status"] == "ok"


@pytest.mark.parametrize("bad", ["absent.obj", "cut.obj"])
def test_a_merge_with_a_bad_input_writes_nothing(voxelize, bad):
    write("cut.obj", box_text()[:20])
    assert voxelize(f"box.obj {bad} --merge", status=1).error.startswith(f"voxelize: error: {bad}")
    assert files_in() == ["box.obj", "cut.obj"]


def test_a_line_comes_as_each_file_ends(voxelize):
    os.mkfifo("slow.obj")
    line = f"slow.obj box.obj {EIGHT} --threads 2 --json"
    with voxelize.start(line, stdout=subprocess.PIPE) as process:
        first = process.stdout.readline()
        write("slow.obj", box_text())
        second = process.stdout.readline()
    assert [json.loads(x)["input"] for x in (first, second)] == ["box.obj", "slow.obj"]


def test_a_pipe_past_a_limit_is_not_read_again(voxelize):
    os.mkfifo("pipe.obj")
    with voxelize.start("pipe.obj box.obj --voxel-size 1 --threads 2") as process:
        write("pipe.obj", box_text(0, 100_000))
        assert process.wait(60) == 1


def thousand_boxes():
    """Each has its own corner, from 1,1,1 to 10,10,10. Three more files are bad."""
    corners = {}
    for corner in np.ndindex(10, 10, 10):
        name = "{}/{}{}".format(*corner)
        corners[name] = tuple(int(c) + 1 for c in corner)
        write_box(f"in/{name}.obj", 0, corners[name])
    bad = {"in/0/cut.obj": box_text()[:-7], "in/5/empty.stl": "", "in/9/page.ply": "<html></html>"}
    for name, text in bad.items():
        write(name, text)
    return corners, sorted(bad)


THOUSAND = "in -o out --format npy --mode solid --bounds 0,0,0,10,10,10 --res 10 --json"


def check_thousand(corners):
    assert files_in("out") == sorted(n + end for n in corners for end in (".npy", ".npy.json"))
    for name, (x, y, z) in corners.items():
        grid = np.load(f"out/{name}.npy")
        assert grid.sum() == grid[:x, :y, :z].sum() == x * y * z
        assert json.loads(Path(f"out/{name}.npy.json").read_text())["dims"] == [10, 10, 10]


@pytest.mark.parametrize("threads", [1, 16])
def test_bad_files_do_not_end_a_batch(voxelize, threads):
    corners, bad = thousand_boxes()
    result = voxelize(f"{THOUSAND} --threads {threads}", status=1)
    assert sorted(r["input"] for r in result.reports if r["status"] == "failed") == bad
    assert len(result.reports) == 1003
    *errors, closing = result.err.splitlines()
    assert all(name in line for name, line in zip(bad, sorted(errors), strict=True))
    assert closing.startswith("1,000 done, 0 skipped, 3 failed")
    check_thousand(corners)


def test_a_batch_that_is_killed_again_and_again_ends_whole(voxelize):
    corners, _ = thousand_boxes()
    chance = random.Random(5)
    line = f"{THOUSAND} --threads 8 --skip-existing -q"
    for _ in range(12):
        with voxelize.start(line, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as process:
            wanted = chance.randint(1, 30)
            while wanted and (report := process.stdout.readline()):
                wanted -= json.loads(report)["status"] == "ok"
            time.sleep(chance.random() * 0.002)
            process.kill()
    assert {r["status"] for r in voxelize(line, status=1).reports} >= {"skipped", "failed"}
    check_thousand(corners)


def test_memory_does_not_grow_with_the_number_of_files(voxelize):
    voxelize.skip_if_sanitized()

    def peak_kib(count):
        os.mkdir(str(count))
        for number in range(count):
            os.link("box.obj", f"{count}/{number}.obj")
        line = f"{count} {EIGHT} --format vox --threads 4 -q"
        voxelize(line, shell='env time -f %M -o peak "$@"')
        assert len(os.listdir(str(count))) == 2 * count
        return int(Path("peak").read_text())

    # Only the list of names may grow, by less than a kilobyte a file.
    assert peak_kib(10_000) - peak_kib(1_000) < 9_000


def test_a_file_that_does_not_fit_the_device_fails_alone(voxelize):
    write("heavy.obj", box_text() * 20_000)
    reports = voxelize.reports(f"heavy.obj box.obj {EIGHT} --max-memory 1M", status=1)
    assert "--max-memory" in reports["heavy.obj"]["error"]
    assert reports["box.obj"]["voxels"] == SHELL_OF_EIGHT
