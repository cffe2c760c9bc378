"""What is safe and right with no keyword."""

import io
import pickle

import numpy as np
import pytest
from python_support import BOX_OPTIONS, box
from sample_files import box_triangles, gltf_of, stl_of

import voxelize

trimesh = pytest.importorskip("trimesh")


def test_save_replaces_only_our_own_files(tmp_path):
    grid, scan = voxelize.voxelize(box(), **BOX_OPTIONS), tmp_path / "ct.nii.gz"
    scan.write_text("a scan")
    with pytest.raises(voxelize.OptionError, match="force"):
        grid.save(scan)
    assert scan.read_text() == "a scan"
    assert grid.save(scan, force=True) == grid.save(scan) == [scan]
    with pytest.raises(voxelize.OptionError, match="seg.nrrd"):
        grid.save(tmp_path / "a.mnc")

    (ours,) = grid.save(tmp_path / "ours.stl")
    again = pickle.loads(pickle.dumps(voxelize.voxelize(ours, like=scan, mode="solid")))
    for file in ours, scan:
        with pytest.raises(voxelize.OptionError, match="input"):
            again.save(file, force=True)


def test_save_converts_units_and_axes(tmp_path):
    (tmp_path / "tall.stl").write_bytes(stl_of(box_triangles(0, (10, 20, 40))))
    grid = voxelize.voxelize(tmp_path / "tall.stl", units="mm", voxel_size=2, mode="solid")
    for each in grid, pickle.loads(pickle.dumps(grid)):
        mesh = trimesh.load_mesh(each.save(tmp_path / "a.glb")[0])
        np.testing.assert_allclose(mesh.extents, (0.01, 0.04, 0.02), rtol=1e-6)
    (tmp_path / "cm.gltf").write_text(gltf_of(box_triangles(0, 0.01)))
    assert voxelize.voxelize(tmp_path / "cm.gltf", like=grid, mode="solid").voxel_count == 125


def test_a_shell_that_was_not_asked_for_is_not_saved_silently(tmp_path):
    with pytest.warns(voxelize.VoxelizeWarning, match="mode=filled"):
        voxelize.voxelize(box(), res=8).save(tmp_path / "a.stl")


@pytest.mark.parametrize("mode", ["surface", "filled"])
def test_every_kind_of_source_is_cut_by_its_mask(tmp_path, mode):
    texels = np.array([[(0, 200, 0, 255)] * 8 + [(0, 0, 0, 0)] * 8] * 16, np.uint8)
    image = pytest.importorskip("PIL.Image").fromarray(texels)
    material = trimesh.visual.material.PBRMaterial(baseColorTexture=image, alphaMode="MASK")
    corners = np.array([(0, 0, 0), (1, 0, 0), (1, 1, 0), (0, 1, 0)])
    visual = trimesh.visual.TextureVisuals(uv=corners[:, :2], material=material)
    leaf = trimesh.Trimesh(corners, [(0, 1, 2), (0, 2, 3)], visual=visual)
    leaf.export(tmp_path / "leaf.glb")
    read = voxelize.read_mesh(io.BytesIO((tmp_path / "leaf.glb").read_bytes()))
    sources = leaf, trimesh.Scene(leaf), tmp_path / "leaf.glb", pickle.loads(pickle.dumps(read))
    for source in sources:
        assert voxelize.voxelize(source, res=16, mode=mode).voxel_count == 128
        assert voxelize.voxelize(source, res=16, mode=mode, alpha_cutoff="off").voxel_count == 256


@pytest.mark.parametrize(
    "outer", [voxelize.voxelize, lambda m, **k: voxelize.voxelize_many([m], **k)]
)
def test_a_progress_that_voxelizes_raises(outer):
    with pytest.raises(voxelize.OptionError, match="progress"):
        outer(box(), res=8, progress=lambda share: voxelize.voxelize(box(), res=8))
    other = voxelize.Voxelizer("cpu")
    assert (
        outer(box(), **BOX_OPTIONS, progress=lambda _: other.run(box(), res=4)).voxel_count == 135
    )
