"""Signed distances against Manifold's booleans, and the keywords that reshape a solid."""

import numpy as np
import pytest
from python_support import box

import voxelize

SIDE = 24
GRID = {"bounds": (0, 0, 0, SIDE, SIDE, SIDE), "resolution": SIDE}


def triangles_of(solid):
    mesh = solid.to_mesh64()
    return np.array(mesh.vert_properties)[:, :3][np.array(mesh.tri_verts)]


def nearest(trimesh, triangles, points):
    """Each point's distance to the triangles, and the point of theirs that is so near."""
    best, where = np.full(len(points), np.inf), points.copy()
    for triangle in triangles:
        gaps = np.clip(points, triangle.min(0), triangle.max(0)) - points
        [near] = np.nonzero(np.linalg.norm(gaps, axis=1) < best)
        if len(near):
            found = trimesh.triangles.closest_point(
                np.tile(triangle, (len(near), 1, 1)), points[near]
            )
            distances = np.linalg.norm(found - points[near], axis=1)
            better = distances < best[near]
            best[near[better]], where[near[better]] = distances[better], found[better]
    return best, where


@pytest.mark.parametrize("seed", range(4))
def test_unions_of_boxes_and_balls(seed):
    trimesh = pytest.importorskip("trimesh")
    manifold = pytest.importorskip("manifold3d").Manifold
    random = np.random.default_rng(seed)
    parts = [manifold.sphere(random.uniform(3, 7), 12) for _ in range(2)]
    parts += [manifold.cube(random.uniform(4, 12, 3), True) for _ in range(3)]
    parts = [p.rotate(random.uniform(0, 90, 3)).translate(random.uniform(8, 16, 3)) for p in parts]
    corners = np.concatenate([triangles_of(part) for part in parts]).reshape(-1, 3)
    faces = np.arange(len(corners)).reshape(-1, 3)
    found = voxelize.voxelize((corners, faces), mode="sdf", band="full", **GRID).numpy().ravel()

    centres = np.indices((SIDE,) * 3).reshape(3, -1).T + 0.5
    exact, points = nearest(trimesh, triangles_of(sum(parts[1:], parts[0])), centres)
    errors = np.abs(np.abs(found) - exact)
    assert errors.max() <= 0.5
    # What is not true to 0.01 voxel is nearest to where two parts cross.
    rough = errors > 0.01
    to_parts = [nearest(trimesh, triangles_of(part), points[rough])[0] for part in parts]
    assert np.all(np.sort(to_parts, axis=0)[1] < 0.5)


@pytest.mark.parametrize("inside", ["auto", "hidden"])
def test_public_meshes_give_level_sets(shared_folder, inside):
    meshes = shared_folder / "meshes"
    for file in [meshes / "beetle.obj", *(meshes / "dirty").glob("*.[gos][lbt][bjl]")]:
        options = {"resolution": 40, "pad": 2, "inside": inside}
        grid = voxelize.voxelize(file, mode="sdf", band="full", **options)
        found = grid.numpy() / grid.voxel_size[0]
        steps = [np.abs(np.diff(found, axis=axis)).max() for axis in range(3)]
        assert max(steps) <= 1.5, file.name
        solid = voxelize.voxelize(file, mode="solid", **options).numpy()
        assert np.array_equal(found < 0, solid), file.name


def test_keywords():
    def count(low, high, **options):
        grid = {"bounds": (0, 0, 0, 16, 16, 16), "resolution": 16, "mode": "solid"}
        return voxelize.voxelize(box([low] * 3, [high] * 3), **grid, **options).voxel_count

    assert count(4, 12, offset=2) == 1600
    assert count(4, 12, offset="-2vx") == 64
    assert count(2, 14, hollow=2.0) == 1216
    assert count(2, 14, invert=True) == 2368
    with pytest.raises(voxelize.OptionError, match="sdf or fraction"):
        voxelize.voxelize(box(), mode="udf", hollow=1)
