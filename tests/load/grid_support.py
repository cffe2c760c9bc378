"""Seeded grids, and what it means for two to be the same."""

import numpy as np
import trimesh
from sample_files import box_triangles, indexed


def random_parts(seed, color=None):
    """Three turned boxes that may overlap. The first is large enough to hold whole bricks."""
    random = np.random.default_rng(seed)
    parts = trimesh.Scene()
    for size in (30, 12, 7):
        low = random.uniform(-10, 10, 3)
        vertices, faces = indexed(box_triangles(low, low + size * random.uniform(0.8, 1.2, 3)))
        turn, _ = np.linalg.qr(np.eye(3) + random.uniform(-0.3, 0.3, (3, 3)))
        turn *= np.sign(np.linalg.det(turn))
        colors = np.uint8(np.full((8, 3), color) if color else random.integers(0, 256, (8, 3)))
        part = trimesh.Trimesh(vertices @ turn + 100, faces, vertex_colors=colors)
        parts.add_geometry(part, geom_name=f'böx "{size}"')
    return parts


def assert_same_placement(ours, theirs):
    assert ours.dims == theirs.dims
    for name in ("origin", "voxel_size", "directions"):
        np.testing.assert_allclose(getattr(ours, name), getattr(theirs, name), rtol=0, atol=1e-12)


def assert_same_grid(ours, theirs):
    assert_same_placement(ours, theirs)
    for name in ("kind", "mode", "voxel_count", "background", "space", "millimetres_per_unit"):
        assert getattr(ours, name) == getattr(theirs, name), name
    assert set(ours.channels) == set(theirs.channels)
    for channel in (None, *theirs.channels):
        np.testing.assert_array_equal(ours.numpy(channel), theirs.numpy(channel), str(channel))
    for name in ("labels", "label_values", "label_voxels"):
        assert getattr(ours, name) == getattr(theirs, name), name


def centres(grid):
    """Of the set voxels, in the world, sorted."""
    places = grid.origin + ((grid.coords() + 0.5) * grid.voxel_size) @ np.array(grid.directions)
    return sorted_rows(places)


def sorted_rows(rows):
    rows = np.round(np.asarray(rows, float), 4) + 0.0
    return rows[np.lexsort(rows.T)]
