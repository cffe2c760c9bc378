"""Point queries and samples, against trimesh, Manifold, scipy and arithmetic."""

import numpy as np
import pytest
import trimesh
from manual import examples
from numpy.testing import assert_allclose, assert_array_equal
from scipy import ndimage, stats
from scipy.spatial.transform import Rotation
from test_python_operations import CENTRES, arrays, ball, box, on_grid, random_shape

import voxelize
from voxelize import Shape

pytestmark = pytest.mark.filterwarnings("ignore::voxelize.VoxelizeWarning")
HALF = np.array([3.0, 2.0, 1.0])


def brick():
    return arrays(box(-HALF, HALF))


def box_distance(points, half=HALF):
    beyond = abs(points) - half
    return np.linalg.norm(np.maximum(beyond, 0), axis=1) + np.minimum(beyond.max(1), 0)


def cloud(seed, count=20_000, low=-5, high=5):
    return np.random.default_rng(seed).uniform(low, high, (count, 3))


@pytest.mark.parametrize("seed", range(4))
def test_distances_to_a_turned_box(seed):
    turn, shift = Rotation.random(random_state=seed), 10.0**seed
    vertices, faces = brick()
    shape = Shape((turn.apply(vertices.astype("f8")) + shift, faces))
    points = cloud(seed)
    expected = box_distance(points)
    found, gradients = shape.distance(turn.apply(points) + shift, gradient=True)
    assert_allclose(found, expected, atol=6e-6)
    assert_array_equal(shape.contains(turn.apply(points) + shift), expected < 0)
    assert_array_equal(shape.distance(turn.apply(points) + shift, signed=False), abs(found))
    assert_allclose(np.linalg.norm(gradients, axis=1), 1, atol=1e-6)
    feet = points - turn.inv().apply(gradients) * found[:, None]
    assert_allclose(box_distance(feet), 0, atol=1e-5)


def test_signs_are_exact_next_to_a_face():
    turn = Rotation.random(random_state=1)
    vertices, faces = brick()
    shape = Shape((turn.apply(vertices.astype("f8")), faces))
    points = cloud(0, 2000, -0.9, 0.9) * HALF
    points[:, 2] = 1 + np.resize([1e-10, -1e-10], 2000)
    assert_array_equal(shape.distance(turn.apply(points)) < 0, points[:, 2] < 1)


def test_the_closest_point_is_on_its_face():
    mesh = trimesh.creation.torus(3, 1, 24, 12)
    points = cloud(2, 300)
    found = Shape(mesh).closest(points)
    expected = trimesh.proximity.closest_point_naive(mesh, points)[1]
    assert_allclose(np.linalg.norm(found.point - points, axis=1), expected, atol=1e-6)
    for scale in (1, 1, 1), (-1, 1, 1):
        point, face, weights = Shape(mesh, scale=scale).closest(points)
        assert_allclose(
            np.einsum("ij,ijk->ik", weights, mesh.triangles[face]) * scale, point, atol=1e-9
        )


def test_any_point_has_an_answer():
    shape = Shape(brick())
    points = np.array([[1e9, 0, 0], [0, -1e300, 0], [np.nan, 0, 0], [0, np.inf, 0], [3, 0, 0]])
    distances, gradients = shape.distance(points, gradient=True)
    assert_allclose(distances, [1e9 - 3, 1e300, np.nan, np.nan, 0], rtol=1e-6, atol=1e-9)
    assert_allclose(gradients[[0, 1, 4]], [(1, 0, 0), (0, -1, 0), (1, 0, 0)], atol=1e-6)
    assert not shape.contains(points[:4]).any()
    assert shape.closest(points).face[2] == -1
    assert shape.distance(np.empty((0, 3))).shape == (0,)
    assert shape.distance(np.zeros((2, 3), "f4")).dtype == np.float32
    assert shape.distance([[0, 0, 0]]).tolist() == [-1]
    with pytest.raises(voxelize.InputError, match=r"\(n, 3\)"):
        shape.distance(np.zeros((4, 2)))
    with pytest.raises(TypeError, match="mode"):
        Shape(brick(), mode="sdf")


def test_many_points_run_in_bounded_memory():
    points = cloud(0, 100_000)
    assert_allclose(
        Shape(brick(), max_memory="1M").distance(points), box_distance(points), atol=1e-6
    )


def joined(*parts):
    return trimesh.util.concatenate([trimesh.Trimesh(*arrays(part)) for part in parts])


@pytest.mark.parametrize("seed", range(4))
def test_overlapping_parts_are_manifold_s_union(seed):
    rng = np.random.default_rng(seed)
    a, b = random_shape(rng), random_shape(rng)
    shape, union = Shape(joined(a, b)), Shape(arrays(a + b))
    points = cloud(seed, 20_000, 4, 36)
    voxel = np.ptp(shape.bounds, axis=0).max() / 252
    assert_array_equal(shape.contains(points), union.contains(points))
    assert_allclose(shape.distance(points), union.distance(points), atol=1.5 * voxel)
    samples = shape.sample_surface(5000)
    assert abs(union.distance(samples.points)).max() < 0.1 * voxel
    assert np.mean(union.distance(samples.points + 0.01 * samples.normals) > 0) > 0.995
    assert abs(union.distance(shape.sample_edges(500).points)).max(initial=0) < 0.1 * voxel


def test_parts_that_touch_have_no_seam():
    turn = Rotation.random(random_state=3)
    mesh = joined(box((-3, -2, -1), (0, 2, 1)), box((0, -2, -1), (3, 2, 1)))
    shape = Shape((turn.apply(mesh.vertices).astype("f4"), mesh.faces))
    points = cloud(0, 5000, -0.8, 0.8) * (1e-6, 2, 1)
    assert_allclose(shape.distance(turn.apply(points)), box_distance(points), atol=0.02)


def dirty_meshes():
    sphere = trimesh.Trimesh(*arrays(ball((20.1, 20.2, 20.3), 14)))
    holed = sphere.submesh([sphere.triangles_center[:, 0] < 32], append=True)
    flipped = sphere.copy()
    flipped.faces = np.where(
        np.arange(len(sphere.faces))[:, None] % 3, sphere.faces, sphere.faces[:, ::-1]
    )
    room = joined(box((5.2, 5.2, 5.2), (33.3, 33.3, 33.3)))
    walls = trimesh.util.concatenate(
        [
            trimesh.Trimesh((face - face.mean(0)) * 1.1 + face.mean(0), [(0, 1, 2), (0, 2, 1)])
            for face in room.triangles
        ]
    )
    hollow = joined(box((4.2, 4.2, 4.2), (35.1, 35.1, 35.1)) - ball((20, 20, 20), 9))
    return {"holed": holed, "flipped": flipped, "walls": walls, "hollow": hollow}


@pytest.mark.parametrize("inside", ["auto", "hidden", "below", "winding", "parity"])
@pytest.mark.parametrize("name", ["holed", "flipped", "walls", "hollow"])
def test_contains_at_the_centres_is_solid(name, inside):
    mesh = dirty_meshes()[name]
    options = {"mode": "solid", "bounds": (0, 0, 0, 40, 40, 40), "voxel_size": 1}
    expected = voxelize.voxelize(mesh, inside=inside, **options).numpy() > 0
    shape = Shape(mesh, inside=inside, resolution=64)
    found = shape.contains(CENTRES.reshape(-1, 3)).reshape(expected.shape)
    is_on_border = ndimage.binary_dilation(expected) & ~ndimage.binary_erosion(expected)
    if name != "flipped" or inside != "winding":
        assert not ((found != expected) & ~is_on_border).any()
    assert np.mean(found != expected) < 0.005
    assert_array_equal(voxelize.voxelize(shape, **options).numpy(), expected)


def test_a_shape_is_voxelized_as_its_mesh(data_folder):
    moves = {"normalize": 2, "rotate": (10, 20, 30)}
    shape = Shape(data_folder / "rocket.obj", channels=["color", "label"], **moves)
    for more in {"mode": "sdf"}, {"mode": "solid", "channels": ["color", "label"]}:
        expected = voxelize.voxelize(data_folder / "rocket.obj", res=48, **moves, **more)
        found = voxelize.voxelize(shape, res=48, **more)
        assert (found.origin, found.transform) == (expected.origin, expected.transform)
        for channel in None, *expected.channels:
            assert_array_equal(found.numpy(channel), expected.numpy(channel))
    with pytest.raises(voxelize.OptionError, match="Shape"):
        voxelize.voxelize(Shape(data_folder / "rocket.obj"), channels=["color"])


def test_samples_are_even_by_area_however_the_faces_are_cut():
    mesh = trimesh.Trimesh(*brick())
    for _ in range(4):
        mesh = mesh.subdivide(np.flatnonzero(mesh.triangles_center[:, 2] > 0.99))
    shape = Shape(mesh)
    points, normals = shape.sample_surface(88_000, seed=5)
    assert_allclose(box_distance(points), 0, atol=1e-9)
    assert_allclose(box_distance(points + normals), 1, atol=1e-6)
    counts = np.unique(np.floor(points + normals / 2), axis=0, return_counts=True)[1]
    assert len(counts) == 88
    assert stats.chisquare(counts).pvalue > 0.001
    assert_array_equal(shape.sample_surface(100, seed=5).points, points[:100])
    assert not np.isin(shape.sample_surface(100, seed=6).points, points[:100]).all(1).any()


def test_edges_are_sampled_evenly_by_length():
    shape = Shape(brick())
    points, normals = shape.sample_edges(48_000)
    assert (np.isclose(abs(points), HALF).sum(1) >= 2).all()
    assert_allclose(
        np.sort(abs(normals), 1), np.tile([0, 0.5**0.5, 0.5**0.5], (48_000, 1)), atol=1e-9
    )
    counts = np.unique(np.floor(points + normals / 2), axis=0, return_counts=True)[1]
    assert len(counts) == 48
    assert stats.chisquare(counts).pvalue > 0.001
    assert shape.sample_edges(10, angle=91).points.shape == (0, 3)


def test_a_grid_is_interpolated_as_scipy_does():
    grid = on_grid(ball((20, 20, 20), 12), "sdf", voxel_size=(1, 0.8, 0.5), band="full")
    points = cloud(0, 5000, 0, 40)
    places = ((points - grid.origin) / grid.voxel_size - 0.5).T
    values, gradients = grid.sample(points, gradient=True)
    assert_allclose(
        values, ndimage.map_coordinates(grid.numpy(), places, order=1, mode="nearest"), atol=1e-5
    )
    radii = np.linalg.norm(points - 20, axis=1)
    is_near = abs(radii - 12) < 3
    assert_allclose(gradients[is_near], ((points - 20) / radii[:, None])[is_near], atol=0.08)
    assert grid.sample([[-9, 0, 0]])[0] == grid.background
    assert np.isnan(grid.sample([[np.nan, 0, 0]])[0])


def test_channels_are_sampled():
    mesh = joined(box((4, 4, 4), (30, 30, 30)))
    mesh.visual.vertex_colors = (10, 200, 30)
    grid = voxelize.voxelize(mesh, voxel_size=1, pad=2, channels=["color"], label_values=[7])
    points = [(4.2, 9.3, 9.9), (15, 15, 15)]
    assert_allclose(grid.sample(points, "color"), [(10, 200, 30), (0, 0, 0)])
    assert grid.sample(points, "label").tolist() == [7, 0]


def test_a_training_set_is_of_the_closed_mesh():
    vertices, faces = brick()
    grid = voxelize.voxelize((vertices, faces), mode="sdf", res=96)
    found = grid.samples(
        surface=1000, edges=500, near=20_000, uniform=3000, near_sigma=(0.01, 0.1), seed=3
    )
    assert {name: array.shape for name, array in found.items()} == {
        "surface": (1000, 6),
        "edges": (500, 6),
        "near": (20_000, 4),
        "uniform": (3000, 4),
    }
    closed = Shape(grid.mesh())
    for name in "near", "uniform":
        assert_allclose(found[name][:, 3], closed.distance(found[name][:, :3]), atol=6e-6)
        assert_allclose(found[name][:, 3], box_distance(found[name][:, :3]), atol=0.02)
    assert_allclose([found["near"][i::2, 3].std() for i in (0, 1)], [0.01, 0.1], rtol=0.05)
    assert_allclose(box_distance(found["surface"][:, :3]), 0, atol=0.01)
    assert np.mean(np.isclose(abs(found["edges"][:, :3]), HALF, atol=0.1).sum(1) >= 2) > 0.98


def decoded(grid):
    """A quad of dual vertices around each crossed edge."""
    dual = grid.values("dual")
    rows = {tuple(voxel): row for row, voxel in enumerate(grid.coords().tolist())}
    quads = []
    for axis in range(3):
        u, v = np.eye(3, dtype=int)[[(axis + 1) % 3, (axis + 2) % 3]]
        for voxel in grid.coords()[dual[:, 3] >> axis & 1 == 1]:
            quads.append([rows[tuple(voxel + step)] for step in (0, u, u + v, v)])
    return grid.origin + (grid.coords() + dual[:, :3] / 255) * grid.voxel_size, np.array(quads)


@pytest.mark.parametrize("seed", range(3))
def test_the_dual_channel_decodes_to_a_closed_box(seed, tmp_path):
    turn = Rotation.random(random_state=seed) if seed else Rotation.identity()
    vertices, faces = brick()
    grid = voxelize.voxelize((turn.apply(vertices), faces), voxel_size=0.25, channels=["dual"])
    points, quads = decoded(grid)
    edges = np.sort(np.stack([quads, np.roll(quads, 1, 1)], -1).reshape(-1, 2), 1)
    assert len(quads) > 1000
    # A lattice edge that cuts across an edge of the box is crossed twice, and has one quad.
    assert np.mean(np.unique(edges, axis=0, return_counts=True)[1] % 2) <= (0.1 if seed else 0)
    assert np.quantile(abs(box_distance(turn.inv().apply(points[quads.ravel()]))), 0.99) < 0.02
    for name in "a.npz", "a.npy", "a.nrrd":
        grid.save(tmp_path / name)
        assert_array_equal(voxelize.load(tmp_path / name).numpy("dual"), grid.numpy("dual"))
    with pytest.raises(voxelize.OptionError, match="npz"):
        grid.save(tmp_path / "a.vdb")


def test_the_manual_s_example(data_folder, monkeypatch):
    monkeypatch.chdir(data_folder)
    names = {}
    exec(examples("points.md", "python")[0], names)
    assert len(names["distances"]) == 10_000
