"""Digests of what a program writes, which hold what the files mean and not how they are packed.

digests.json is what release 0.1.0 gives. From tests/, with that release's program:

    python -m compat.digests PROGRAM > compat/digests.json

The meshes are clean, since later versions correct results on dirty ones.
"""

import gzip
import hashlib
import json
import re
import struct
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
from write import output_readers as readers

DATA = Path(__file__).parents[2] / "data"
MODES = "surface conservative thin solid filled enclosed sdf udf fraction".split()
SIDECAR_KEYS = "format_version dims origin voxel_size dtype order mode channels labels".split()
NRRD_KEYS = "type dimension space sizes kinds endian encoding mode labels".split()
NRRD_KEYS += ["space directions", "space origin"]

# A tetrahedron and an octahedron that do not touch, in two colours.
PARTS = """mtllib parts.mtl
o first\nusemtl red\nv 0 0 0\nv 3.1 0.2 0.1\nv 0.3 2.9 0.4\nv 0.5 0.6 3.3
f 1 3 2\nf 1 2 4\nf 2 3 4\nf 3 1 4
o second\nusemtl blue\nv 8.2 2 2.1\nv 4.1 2.1 2\nv 6 4.3 2\nv 6.1 0.1 2\nv 6 2 4.4\nv 6.2 2.1 0
f 5 7 9\nf 7 6 9\nf 6 8 9\nf 8 5 9\nf 7 5 10\nf 6 7 10\nf 8 6 10\nf 5 8 10
"""
PAINT = "newmtl red\nKd 0.8 0.1 0.1\nnewmtl blue\nKd 0.1 0.3 0.9\n"

RESULTS = [
    *(f"knot.ply --res 48 --mode {mode}" for mode in MODES),
    *(f"bracket.stl --voxel-size 0.7 --mode {mode}" for mode in MODES),
    *(f"parts.obj --res 40 --tight --mode {mode} --channels label" for mode in MODES),
    *(f"vase.off --res 40 --mode {mode}" for mode in ("surface", "conservative", "thin", "udf")),
    "vase.off --res 40 --mode solid --inside parity",
    "knot.ply --res 48 --mode solid --inside winding",
    "knot.ply --res 24 --mode sdf --band full",
    "knot.ply --res 40,24,16 --bounds=-1,-1,-1,2,2,1 --mode filled",
    "knot.ply --res 128 --pad 2 --mode solid --max-memory 8M",
    "knot.ply --res 48 --channels count",
    "knot.ply --res 48 --channels normal",
    "knot.ply --res 48 --channels color",
    "parts.obj --res 40 --mode filled --channels normal,color,label --label-by material",
]
FILES = [
    *(
        f"{name} --mode solid"
        for name in "vdb nvdb raw npy nrrd vti binvox vox ply obj png".split()
    ),
    *(f"{name} --mode sdf" for name in "vdb nvdb raw nrrd vti ply".split()),
    *(f"{name} --channels count,normal,color,label" for name in "raw nrrd vti ply".split()),
    "png --mode fraction --channels color,label",
    "vox --channels color --up z",
    "vox --channels label",
]


def run(program, folder, line, output, device):
    (folder / "parts.obj").write_text(PARTS)
    (folder / "parts.mtl").write_text(PAINT)
    mesh, *options = line.split()
    mesh = folder / mesh if mesh == "parts.obj" else DATA / mesh
    command = [program, mesh, *options, "-o", output, "--device", device, "--json"]
    return json.loads(subprocess.run(command, check=True, capture_output=True).stdout)


def digest(items):
    sha = hashlib.sha256()
    for item in items:
        if isinstance(item, np.ndarray):
            sha.update(str(item.shape).encode() + item.astype("<f8").tobytes())
        else:
            sha.update(item if isinstance(item, bytes) else json.dumps(item).encode())
    return sha.hexdigest()[:24]


def of_volume(volume):
    place = np.array([volume.first_centre, volume.voxel_size])
    return [volume.values, place, volume.labels]


def without_mark(data):
    if data.startswith(b"VOX "):
        if (start := data.rfind(b"vxlz")) > 0:
            data = data[:start] + data[start + 12 + struct.unpack_from("<i", data, start + 4)[0] :]
        layer = b"LAYR" + struct.pack("<5i", 12, 0, 0, 0, -1)
        chunks = data[20 : data.rindex(b"LAYR", 0, -1036)] + layer + data[-1036:]
        return data[:16] + struct.pack("<i", len(chunks)) + chunks
    return re.sub(rb"(comment|#) voxelize:[0-9a-f]{16}\n", b"", data, count=1)


def contents(report, channels):
    """What the output's files hold, decoded."""
    main = Path(report["output"].removesuffix(".json"))
    kind = main.suffix[1:]
    if kind in ("raw", "npy", "png"):
        sidecar = readers.read_sidecar(main)
        yield [sidecar.get(key) for key in SIDECAR_KEYS]
    if kind == "vdb":
        [grid], _ = readers.openvdb().readAll(str(main))
        yield [grid.name, grid.gridClass, grid.background, grid.activeVoxelCount()]
        yield [grid[key] for key in ("dims", "mode", "format_version")]
        yield from of_volume(readers.read_vdb(main))
    elif kind == "nvdb":
        yield from of_volume(readers.read_nvdb(main, report["dims"]))
    elif kind in ("vti", "png"):
        for channel in (None, *channels):
            yield from of_volume(getattr(readers, f"read_{kind}")(main, channel))
    elif kind == "nrrd":
        for channel in (None, *channels):
            header, data = readers.channel_path(main, channel).read_bytes().split(b"\n\n", 1)
            yield [x for x in header.decode().splitlines() if x.split(":")[0] in NRRD_KEYS]
            yield gzip.decompress(data)
    else:
        for channel in (None, *channels) if kind in ("raw", "npy") else (None,):
            yield without_mark(readers.channel_path(main, channel).read_bytes())


def digest_of(program, folder, line, kind, device):
    report = run(program, folder, line, folder / f"out.{kind}", device)
    channels = line.partition("--channels ")[2].split(" ")[0]
    counters = [report[key] for key in ("triangles", "triangles_processed", "voxels", "labels")]
    return digest([counters, *contents(report, list(filter(None, channels.split(","))))])


def result_digest(program, folder, line, device="cpu"):
    return digest_of(program, folder, line, "raw", device)


def file_digest(program, folder, line, more=""):
    kind, options = line.split(" ", 1)
    return digest_of(program, folder, f"parts.obj --res 40 --tight {more} {options}", kind, "cpu")


if __name__ == "__main__":
    digests = {}
    for make, lines in (result_digest, RESULTS), (file_digest, FILES):
        for line in lines:
            with tempfile.TemporaryDirectory() as scratch:
                digests[line] = make(sys.argv[1], Path(scratch), line)
    print(json.dumps(digests, indent=2))
