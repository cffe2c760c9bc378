"""Opens each output format with another project's reader."""

import json
import shutil
import struct
import subprocess
from dataclasses import dataclass

import numpy as np
import pytest


@dataclass
class Volume:
    values: np.ndarray  # [x, y, z], then a vector's components
    first_centre: np.ndarray
    voxel_size: np.ndarray
    labels: list | None = None


def tool(name, *arguments):
    if shutil.which(name) is None:
        pytest.skip(f"{name} is not installed")
    return subprocess.run([name, *map(str, arguments)], check=True, capture_output=True).stdout


def channel_path(path, channel):
    return path.with_suffix(f".{channel}{path.suffix}") if channel else path


def read_sidecar(path):
    return json.loads(path.with_name(path.name + ".json").read_text(encoding="utf-8"))


def placed_by_sidecar(path, values):
    sidecar = read_sidecar(path)
    size = np.array(sidecar["voxel_size"])
    return Volume(values, sidecar["origin"] + size / 2, size, sidecar.get("labels"))


def from_x_fastest(flat, dims):
    values = flat.reshape(*dims[::-1], -1).transpose(2, 1, 0, 3)
    return values[..., 0] if values.shape[3] == 1 else values


def read_raw(path, channel=None):
    sidecar = read_sidecar(path)
    dtype = (sidecar["channels"][channel] if channel else sidecar)["dtype"]
    flat = np.fromfile(channel_path(path, channel), dtype)
    return placed_by_sidecar(path, from_x_fastest(flat, sidecar["dims"]))


def read_npy(path, channel=None):
    return placed_by_sidecar(path, np.load(channel_path(path, channel)))


def read_png(path, channel=None):
    image = pytest.importorskip("PIL.Image")
    stem = channel_path(path, channel).stem
    layers = [np.array(image.open(file)) for file in sorted(path.parent.glob(f"{stem}_*.png"))]
    values = np.stack([layer[::-1].swapaxes(0, 1) for layer in layers], axis=2)
    return placed_by_sidecar(path, values if channel else values / 255)


def read_nrrd(path, channel=None):
    saved = tool("teem-unu", "save", "-f", "nrrd", "-e", "raw", "-i", channel_path(path, channel))
    header, data = saved.split(b"\n\n", 1)
    lines = [line for line in header.decode().splitlines()[1:] if not line.startswith("#")]
    fields = {key: value[1:] for key, value in (line.split(":", 1) for line in lines)}
    assert fields["space"] == "left-posterior-superior"

    def vectors(key):
        return np.array([word[1:-1].split(",") for word in fields[key].split()[-3:]], dtype=float)

    dtype = {"unsigned char": "u1", "unsigned short": "u2", "unsigned int": "u4", "float": "f4"}
    dims = [int(size) for size in fields["sizes"].split()[-3:]]
    return Volume(
        from_x_fastest(np.frombuffer(data, dtype[fields["type"]]), dims),
        vectors("space origin")[0],
        vectors("space directions").sum(axis=0),
        json.loads(fields.get("labels", "null").replace("\\\\", "\\")),
    )


def read_vti(path, channel=None):
    reader = pytest.importorskip("vtkmodules.vtkIOXML").vtkXMLImageDataReader()
    reader.SetFileName(str(path))
    reader.Update()
    image = reader.GetOutput()
    in_cells = image.GetCellData().GetNumberOfArrays() > 0
    data = image.GetCellData() if in_cells else image.GetPointData()
    flat = np.array(data.GetArray(channel) if channel else data.GetScalars())
    assert in_cells == (data.GetScalars().GetName() != "distance")
    size = np.array(image.GetSpacing())
    names = image.GetFieldData().GetAbstractArray("labels")
    return Volume(
        from_x_fastest(flat, [n - in_cells for n in image.GetDimensions()]),
        image.GetOrigin() + size * in_cells / 2,
        size,
        names and [names.GetValue(i) for i in range(names.GetNumberOfValues())],
    )


def openvdb():
    try:
        import openvdb
    except ImportError:
        return pytest.importorskip("pyopenvdb")
    return openvdb


def volume_of_vdb_grid(grid, dims):
    values = np.zeros(dims, np.float32)
    grid.copyToArray(values)
    transform = grid.transform
    return Volume(values, np.array(transform.indexToWorld((0, 0, 0))), transform.voxelSize())


def read_vdb(path):
    [grid], _ = openvdb().readAll(str(path))
    return volume_of_vdb_grid(grid, grid["dims"])


def read_nvdb(path, dims):
    assert path.read_bytes()[:8] == b"NanoVDB0"
    assert b"passed" in tool("nanovdb_validate", "--verbose", path)
    assert b"NONE" in tool("nanovdb_print", "--long", path)
    converted = path.with_suffix(".converted.vdb")
    tool("nanovdb_convert", "--force", path, converted)
    [grid], _ = openvdb().readAll(str(converted))
    return volume_of_vdb_grid(grid, dims)


def read_vox(path):
    """Scene positions and colours. Its readers are desktop programs, so this one is ours."""
    data = path.read_bytes()
    assert struct.unpack_from("<4si4sii", data) == (b"VOX ", 150, b"MAIN", 0, len(data) - 20)
    chunks, at = {}, 20
    while at < len(data):
        name, size, _ = struct.unpack_from("<4sii", data, at)
        chunks.setdefault(name.decode(), []).append(data[at + 12 : at + 12 + size])
        at += 12 + size
    models = {}
    for shape in chunks["nSHP"]:
        node, _, _, model = struct.unpack_from("<4i", shape)
        models[node] = model
    positions, indices = [], []
    for transform in chunks["nTRN"][1:]:
        model = models[struct.unpack_from("<3i", transform)[2]]
        size = np.frombuffer(chunks["SIZE"][model], "<i4")
        assert size.max() <= 256
        centre = np.array(transform[transform.rindex(b"_t") + 6 :].split(), dtype=int)
        voxels = np.frombuffer(chunks["XYZI"][model][4:], "u1").reshape(-1, 4)
        positions.append(voxels[:, :3] + centre - size // 2)
        indices.append(voxels[:, 3])
    palette = np.frombuffer(chunks["RGBA"][0], "u1").reshape(256, 4)
    return np.concatenate(positions), palette[np.concatenate(indices) - 1, :3]
