from pathlib import Path

import numpy as np

import voxelize


def saved(name, contents):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_bytes(contents.encode() if isinstance(contents, str) else contents)
    return name


def colors_of(mesh):
    grid = voxelize.voxelize(mesh, voxel_size=1, channels="color", device="cpu")
    return np.unique(grid.values("color"), axis=0).tolist()


def volume_of(mesh):
    return np.linalg.det((mesh.vertices - mesh.vertices[0])[mesh.faces]).sum() / 6


def box_of(mesh):
    used = mesh.vertices[mesh.faces.ravel()]
    return np.array([used.min(axis=0), used.max(axis=0)])
