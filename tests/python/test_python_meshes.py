"""What a mesh of a grid promises, judged by Manifold, trimesh and arithmetic."""

import re

import numpy as np
import pytest
import trimesh
from manifold3d import Error, Manifold, Mesh
from scipy import ndimage
from scipy.spatial.transform import Rotation
from test_python_operations import arrays, ball, blobs, box, on_grid, random_shape

import voxelize
from voxelize import Grid


def welded(mesh):
    """As a program has it after reading an STL."""
    vertices, merged = np.unique(mesh[0].astype("f4"), axis=0, return_inverse=True)
    return trimesh.Trimesh(vertices, merged.ravel()[mesh[1]], process=False)


def sound(mesh):
    result = welded(mesh)
    assert result.is_volume
    assert result.face_adjacency_angles.max() < np.radians(150)
    assert (
        Manifold(Mesh(result.vertices.astype("f4"), result.faces.astype("u4"))).status()
        == Error.NoError
    )
    return result


def distances(points, mesh):
    """To the nearest of all triangles."""
    return trimesh.proximity.closest_point_naive(mesh, points)[1]


def shell_volumes(mesh):
    shells = trimesh.graph.connected_component_labels(mesh.face_adjacency, len(mesh.faces))
    return np.bincount(shells, np.linalg.det(mesh.triangles)) / 6


def crossings(mesh):
    """How often an edge passes through a triangle that shares no vertex with it."""
    count = 0
    starts, ends = mesh.vertices[mesh.edges_unique.T]
    low, high = np.minimum(starts, ends), np.maximum(starts, ends)
    for face, (a, b, c) in zip(mesh.faces, mesh.triangles, strict=True):
        near = ((low <= np.max([a, b, c], 0)) & (high >= np.min([a, b, c], 0))).all(1)
        near[near] = ~np.isin(mesh.edges_unique[near], face).any(1)
        p, q = starts[near], ends[near]
        normal = np.cross(b - a, c - a)
        turns = np.array(
            [(np.cross(u - p, v - p) * (q - p)).sum(1) for u, v in ((a, b), (b, c), (c, a))]
        )
        pierces = (turns > 1e-9).all(0) | (turns < -1e-9).all(0)
        count += (pierces & (((p - a) @ normal) * ((q - a) @ normal) < -1e-12)).sum()
    return count


@pytest.mark.parametrize("mode", ["sdf", "fraction", "solid"])
@pytest.mark.parametrize("seed", range(4))
def test_a_smooth_mesh_is_closed_and_keeps_its_volume(seed, mode):
    rng = np.random.default_rng(seed)
    shape = (random_shape(rng) + random_shape(rng)) - ball(rng.uniform(12, 28, 3).tolist(), 6)
    mesh = sound(on_grid(shape, mode).mesh("smooth"))
    assert mesh.volume == pytest.approx(shape.volume(), abs=0.12 * shape.surface_area())
    assert crossings(mesh) == 0


@pytest.mark.parametrize("seed", range(4))
def test_noise_gives_no_fold_and_no_crossing(seed):
    grid = Grid.from_array(blobs(seed, (14, 15, 16), 0.3 + 0.1 * seed))
    for tolerance in 0, None:
        assert crossings(sound(grid.mesh("smooth", tolerance=tolerance))) == 0


@pytest.mark.parametrize("tolerance", [0.03, None, 0.4])
def test_the_tolerance_holds_both_ways(tolerance):
    grid = on_grid(ball((20, 20, 20), 8) + box((18.3, 9.4, 17.2), (33.6, 22.1, 24.7)), "sdf")
    full, light = sound(grid.mesh(tolerance=0)), sound(grid.mesh(tolerance=tolerance))
    assert len(light.faces) < len(full.faces) / 2
    assert distances(full.vertices, light).max() <= (tolerance or 0.1)
    points = trimesh.sample.sample_surface(light, 400, seed=1)[0]
    assert np.mean(distances(points, full) <= (tolerance or 0.1)) > 0.97


@pytest.mark.parametrize("seed", range(4))
def test_a_box_keeps_its_corners_in_few_triangles(seed):
    vertices, faces = arrays(Manifold.cube((21, 25, 18), True))
    corners = Rotation.random(random_state=seed).apply(vertices) if seed else vertices + 0.3
    mesh = sound(voxelize.voxelize((corners, faces), mode="sdf", voxel_size=1).mesh())
    assert len(mesh.faces) < (900 if seed else 100)
    assert distances(corners, mesh).max() < (0.75 if seed else 0.05)
    assert mesh.volume == pytest.approx(21 * 25 * 18, rel=0.002)


def test_a_torus_has_no_sharp_edge():
    torus = trimesh.creation.torus(12, 5, 160, 80)
    grid = voxelize.voxelize((torus.vertices, torus.faces), mode="sdf", voxel_size=0.5)
    assert sound(grid.mesh(tolerance=0)).face_adjacency_angles.max() < np.radians(30)


@pytest.mark.parametrize("faces", [20, 101, 1000])
def test_a_number_of_faces_is_met(faces):
    mesh = sound(on_grid(ball((20, 20, 20), 15), "sdf").mesh(faces=faces))
    assert 0.9 * faces <= len(mesh.faces) <= faces
    assert mesh.volume == pytest.approx(4500 * np.pi, rel=0.02 + 2 / faces)


def test_too_few_faces_are_refused_with_a_number_that_works():
    grid = on_grid(ball((10, 10, 10), 6) + ball((30, 30, 30), 6), "sdf")
    with pytest.raises(voxelize.InputError, match=r"needs \d+ triangles") as refusal:
        grid.mesh(faces=6)
    needed = int(re.search(r"needs (\d+)", str(refusal.value))[1])
    assert 8 <= len(sound(grid.mesh(faces=needed)).faces) <= needed
    with pytest.raises(voxelize.OptionError, match="not both"):
        grid.mesh(faces=100, tolerance=1)


@pytest.mark.parametrize("seed", range(4))
def test_a_blade_and_a_wire_stay_joined_to_their_body(seed):
    body = box((-8, -8, -8), (0, 8, 8))
    shape = body + box((-1, -6, 2.1), (14, 6, 2.3)) + box((-1, -3.1, -5.1), (16, -3, -5))
    turn = Rotation.random(random_state=seed)
    vertices, faces = arrays(shape)
    mesh = sound(voxelize.voxelize((turn.apply(vertices), faces), mode="sdf", voxel_size=1).mesh())
    assert len(shell_volumes(mesh)) == 1
    thin = [(x, *rest) for x in range(3, 14) for rest in ((5, 2.2), (-2, 2.2), (-3, -5))]
    assert distances(turn.apply(thin), mesh).max() < 1
    assert distances(turn.apply([(-8, 0, 0), (-4, 8, 0), (-4, 0, -8)]), mesh).max() < 0.1


def test_small_voids_go_and_a_small_part_stays():
    shape = (
        box((4, 4, 4), (24, 24, 24)) - ball((14.5, 14.5, 14.5), 0.9) + ball((32.5, 32.5, 32.5), 1.3)
    )
    volumes = shell_volumes(sound(on_grid(shape, "sdf").mesh()))
    assert len(volumes) == 2
    assert volumes.min() > 0
    assert len(sound(Grid.from_array(np.ones((1, 1, 1), bool)).mesh("smooth")).faces) >= 4


def test_a_ball_of_voxels_loses_its_terraces():
    mesh = sound(on_grid(ball((20, 20, 20), 15), "solid").mesh("smooth", tolerance=0))
    radial = mesh.triangles_center - 20
    cosines = (mesh.face_normals * radial).sum(1) / np.linalg.norm(radial, axis=1)
    assert np.degrees(np.arccos(cosines)).mean() < 8


def organs(seed):
    noise = np.random.default_rng(seed).normal(size=(4, 36, 36, 36))
    return ndimage.gaussian_filter(noise, (0, 5, 5, 5)).argmax(0).astype("u2")


@pytest.mark.parametrize("seed", range(3))
def test_labels_share_their_walls_and_come_back(seed, tmp_path):
    labels = organs(seed)
    grid = Grid.from_array(labels)
    grid.save(tmp_path / "organs.obj", mesh="smooth")
    back = voxelize.voxelize(tmp_path / "organs.obj", mode="solid", like=grid, channels="label")
    for label, name in zip(grid.label_values, grid.labels, strict=True):
        own = labels == label
        theirs = back.numpy("label") == back.label_values[back.labels.index(name)]
        assert 2 * (own & theirs).sum() / (own.sum() + theirs.sum()) > 0.95
    # Without the shared walls, which come in pairs, one closed skin is left.
    mesh = welded(grid.mesh("smooth"))
    _, groups, counts = np.unique(
        np.sort(mesh.faces, 1), axis=0, return_inverse=True, return_counts=True
    )
    is_wall = counts[groups.ravel()] == 2
    contacts = sum(
        np.count_nonzero(
            (np.diff(labels, axis=axis) != 0)
            & (np.delete(labels, 0, axis) != 0)
            & (np.delete(labels, -1, axis) != 0)
        )
        for axis in range(3)
    )
    assert mesh.area_faces[is_wall].sum() / 2 > 0.55 * contacts


@pytest.mark.parametrize("seed", range(4))
def test_blocks_merge_without_cracks_and_keep_each_voxel_s_colour(seed):
    rng = np.random.default_rng(seed)
    palette = np.array([(255, 0, 0), (0, 255, 0), (0, 0, 255)])
    lows = rng.integers(0, 12, (3, 3))
    parts = [arrays(box(low.tolist(), (low + rng.integers(5, 14, 3)).tolist())) for low in lows]
    source = trimesh.util.concatenate(
        [
            trimesh.Trimesh(*part, vertex_colors=color)
            for part, color in zip(parts, palette, strict=True)
        ]
    )
    grid = voxelize.voxelize(source, mode="solid", voxel_size=1, channels=["color"])
    vertices, faces, colors = grid.mesh(colors=True)
    mesh = trimesh.Trimesh(vertices, faces, process=False)
    assert mesh.is_volume
    assert mesh.volume == pytest.approx(grid.voxel_count, abs=0.05)
    assert len(faces) < len(grid.mesh(tolerance=0)[1]) / 4
    points, on = trimesh.sample.sample_surface(mesh, 3000, seed=0)
    voxels = np.floor(points - 0.5 * mesh.face_normals[on] - grid.origin).astype(int)
    np.testing.assert_array_equal(colors[on], grid.numpy("color")[tuple(voxels.T)])


def test_the_closure_of_a_hole_has_the_colour_around_it():
    cup = trimesh.creation.box(bounds=[(0.2, 0.2, 0.2), (30.2, 30.2, 30.2)])
    cup.update_faces(cup.face_normals[:, 2] < 0.5)
    cup.visual.vertex_colors = (200, 0, 0)
    grid = voxelize.voxelize(cup, mode="sdf", voxel_size=1, channels=["color"])
    assert np.unique(grid.mesh(colors=True)[2], axis=0).tolist() == [[200, 0, 0]]
