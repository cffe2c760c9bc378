"""Material channels from files that were read earlier, and from trimesh."""

import pickle

import numpy as np
import pytest
import trimesh
from PIL import Image

import voxelize

GRID = {"bounds": (0, 0, 0, 16, 16, 16), "res": 16}
EXPECTED = {
    "color": [0, 255, 0],
    "alpha": 255,
    "metallic": 100,
    "roughness": 30,
    "emissive": [255, 0, 0],
}


@pytest.fixture
def leaf():
    texels = np.zeros((64, 64, 4), "u1")
    texels[16:48, 16:48] = 0, 255, 0, 255
    material = trimesh.visual.material.PBRMaterial(
        baseColorTexture=Image.fromarray(texels),
        metallicRoughnessTexture=Image.new("RGB", (2, 2), (0, 30, 200)),
        metallicFactor=0.5,
        emissiveFactor=(1, 0, 0),
        alphaMode="MASK",
    )
    uvs = np.array([(0, 0), (1, 0), (1, 1), (0, 1)], float)
    visual = trimesh.visual.TextureVisuals(uvs, material)
    return trimesh.Trimesh(np.c_[16 * uvs, [0.5] * 4], [(0, 1, 2), (0, 2, 3)], visual=visual)


def test_every_source_gives_the_materials(leaf, tmp_path):
    leaf.export(file := tmp_path / "leaf.glb")
    read = voxelize.read_mesh(file, channels=list(EXPECTED))
    for mesh in file, leaf, trimesh.Scene(leaf), read, pickle.loads(pickle.dumps(read)):
        assert voxelize.voxelize(mesh, alpha_cutoff=0.5, **GRID).voxel_count == 64
        grid = voxelize.voxelize(mesh, channels=list(EXPECTED), alpha_cutoff="auto", **GRID)
        for each in grid, pickle.loads(pickle.dumps(grid)):
            for name, value in EXPECTED.items():
                assert each.values(name).tolist() == [value] * 64


def test_a_mesh_must_have_been_read_for_its_channels(leaf, tmp_path):
    leaf.export(file := tmp_path / "leaf.glb")
    with pytest.raises(voxelize.OptionError, match="channels=.*metallic"):
        voxelize.voxelize(voxelize.read_mesh(file, color=True), channels="metallic")
    with pytest.raises(voxelize.OptionError, match="channels=.*alpha"):
        voxelize.voxelize(voxelize.read_mesh(file), alpha_cutoff=0.5)
