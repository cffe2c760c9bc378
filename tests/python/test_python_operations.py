"""Operations on grids, against scipy, Manifold, SimpleITK and arithmetic."""

import numpy as np
import pytest
from manifold3d import Manifold
from manual import examples
from scipy import ndimage
from scipy.spatial.transform import Rotation

import voxelize
from voxelize import Grid

SIDE = 40
CENTRES = np.stack(np.indices((SIDE,) * 3), -1) + 0.5
KINDS = ["solid", "fraction", "sdf"]


def arrays(shape):
    mesh = shape.to_mesh()
    return mesh.vert_properties[:, :3], mesh.tri_verts


def on_grid(shape, mode, **options):
    options = {"bounds": (0, 0, 0, SIDE, SIDE, SIDE), "voxel_size": 1} | options
    return voxelize.voxelize(arrays(shape), mode=mode, **options)


def box(low, high):
    return Manifold.cube(np.subtract(high, low).tolist()).translate(low)


def ball(centre, radius):
    return Manifold.sphere(radius, 96).translate(centre)


def random_shape(rng):
    centre = rng.uniform(16, 24, 3).tolist()
    if rng.random() < 0.5:
        return ball(centre, rng.uniform(7, 12))
    turned = Manifold.cube(rng.uniform(10, 17, 3).tolist(), True).rotate(
        rng.uniform(0, 90, 3).tolist()
    )
    return turned.translate(centre)


def blobs(seed, shape=(37, 29, 43), share=0.4):
    noise = ndimage.gaussian_filter(np.random.default_rng(seed).normal(size=shape), 1 + seed % 4)
    return noise > np.quantile(noise, 1 - share)


def volume(grid):
    values = grid.numpy()
    if grid.kind == "level_set":
        values = np.clip(0.5 - values / grid.voxel_size[0], 0, 1)
    return values.sum(dtype="f8") * np.prod(grid.voxel_size)


def steepest(grid):
    return (
        max(abs(np.diff(grid.numpy(), axis=axis)).max() for axis in range(3)) / grid.voxel_size[0]
    )


def within(grid, part):
    """The voxels of `grid` that `part` covers, which is on its lattice."""
    low = np.rint((np.array(part.origin) - grid.origin) / grid.voxel_size).astype(int)
    return grid.numpy()[tuple(map(slice, low, low + part.dims))]


@pytest.mark.parametrize("seed", range(8))
@pytest.mark.parametrize("mode", KINDS)
def test_booleans_agree_with_manifold(mode, seed):
    rng = np.random.default_rng(seed)
    a, b = random_shape(rng), random_shape(rng)
    first, second = on_grid(a, mode), on_grid(b, mode)
    before = first.numpy()
    for result, shape in (first | second, a + b), (first - second, a - b), (first & second, a ^ b):
        expected = on_grid(shape, mode).numpy()
        if mode == "solid":
            assert (result.numpy() != expected).sum() <= 4
        elif mode == "fraction":
            assert volume(result) == pytest.approx(shape.volume(), abs=0.005 * a.volume())
        else:
            # A sliver that holds no centre cannot be seen in the signs.
            assert np.mean(abs(result.numpy() - expected) > 0.5) < 0.006
            assert steepest(result) <= 1.5
    np.testing.assert_array_equal(first.numpy(), before)


@pytest.mark.parametrize("mode", KINDS)
def test_parts_that_touch_leave_no_seam(mode):
    halves = [
        on_grid(box((low, 5, 5), (high, 30, 30)), mode) for low, high in ((5, 17.3), (17.3, 30))
    ]
    whole = on_grid(box((5, 5, 5), (30, 30, 30)), mode)
    np.testing.assert_allclose((halves[0] | halves[1]).numpy(), whole.numpy(), atol=0.3)


@pytest.mark.parametrize("mode", KINDS)
@pytest.mark.parametrize("size", [1, 0.7])
def test_a_union_grows_to_hold_an_operand_of_any_lattice_and_kind(mode, size):
    first = voxelize.voxelize(arrays(box((0, 0, 0), (20, 20, 20))), mode=mode, voxel_size=1)
    second = voxelize.voxelize(arrays(ball((-13, 9, 31), 10)), mode="sdf", voxel_size=size)
    assert volume(first | second) == pytest.approx(8000 + 4000 * np.pi / 3, rel=0.015)
    fixed = on_grid(box((0, 0, 0), (20, 20, 20)), mode)
    assert (fixed | second).dims == fixed.dims


def test_a_clearance_grows_what_is_subtracted():
    block, pin = on_grid(box((4, 4, 4), (36, 36, 36)), "sdf"), on_grid(ball((20, 20, 20), 6), "sdf")
    assert volume(block.subtract(pin, 4)) == pytest.approx(32**3 - 4000 * np.pi / 3, rel=0.005)


@pytest.mark.parametrize("seed", range(6))
def test_morphology_agrees_with_scipy(seed):
    array, radius = blobs(seed), [1, 1.5, 2, 3, 4.2, 9][seed]
    sides = (1, 1, 1) if seed % 2 else (1, 0.5, 0.75)
    grid = Grid.from_array(array, voxel_size=sides)
    padded = np.pad(array, 20)

    def grown(solid):
        return ndimage.distance_transform_edt(~solid, sides) <= radius if solid.any() else solid

    def shrunk(solid):
        return ndimage.distance_transform_edt(solid, sides) > radius

    inner = (slice(20, -20),) * 3
    dilated = grid.offset(radius)
    assert dilated.voxel_count == grown(padded).sum()
    np.testing.assert_array_equal(within(dilated, grid), grown(padded)[inner])
    np.testing.assert_array_equal(grid.offset(-radius).numpy(), shrunk(padded)[inner])
    np.testing.assert_array_equal(grid.close(radius).numpy(), shrunk(grown(padded))[inner])
    np.testing.assert_array_equal(grid.open(radius).numpy(), grown(shrunk(padded))[inner])
    np.testing.assert_array_equal(grid.hollow(radius).numpy(), array & ~shrunk(padded)[inner])
    np.testing.assert_array_equal(grid.invert().numpy(), ~array)


@pytest.mark.parametrize("seed", range(8))
def test_components_agree_with_scipy(seed):
    array = blobs(seed, share=0.15 if seed < 4 else 0.9).repeat(1 + seed % 2 * 3, 2)
    grid = Grid.from_array(array)
    expected, count = ndimage.label(array)
    sizes = np.bincount(expected.ravel())[1:]
    pieces = grid.components()
    labels = pieces.numpy("label")
    assert pieces.label_voxels == sorted(sizes, reverse=True)
    assert len(set(zip(labels[array], expected[array], strict=True))) == count
    np.testing.assert_array_equal(grid.keep(2).numpy(), (labels == 1) | (labels == 2))
    np.testing.assert_array_equal(grid.fill_voids().numpy(), ndimage.binary_fill_holes(array))


def test_large_solids_keep_their_full_bricks():
    array = np.zeros((100, 90, 120), "u1")
    array[:, 8:, 16:104] = 1
    array[32:64, 24:56, 40:88] = 0
    array[40:50, 32:48, 56:72] = 1
    grid = Grid.from_array(array)
    np.testing.assert_array_equal(grid.fill_voids().numpy(), ndimage.binary_fill_holes(array))
    assert grid.components().label_voxels == [array.sum() - 2560, 2560]
    np.testing.assert_array_equal(
        grid.resample(pad=(3, 0, 1, 9, 5, 2)).numpy(), np.pad(array, [(3, 0), (1, 9), (5, 2)])
    )
    np.testing.assert_array_equal(grid.invert().invert().numpy(), array)


@pytest.mark.parametrize("mode", ["fraction", "sdf"])
def test_pieces_and_voids_leave_no_trace(mode):
    body = box((4, 4, 4), (24, 24, 24))
    grid = on_grid(body - ball((14, 14, 14), 7) + ball((29, 29, 20), 4), mode)
    np.testing.assert_allclose(
        grid.keep().fill_voids().numpy(), on_grid(body, mode).numpy(), atol=0.3
    )


@pytest.mark.parametrize("length", [-7, -2.5, -0.4, 0.6, 2, 5, 17])
@pytest.mark.parametrize("seed", range(3))
def test_an_offset_is_true_in_its_whole_band(seed, length):
    rng = np.random.default_rng(seed)
    turn, half = Rotation.random(random_state=seed), rng.uniform(9, 12, 3)
    vertices, faces = arrays(Manifold.cube((2 * half).tolist(), True))
    moved = voxelize.voxelize((turn.apply(vertices), faces), mode="sdf", voxel_size=1).offset(
        length
    )
    centres = np.stack(np.indices(moved.dims), -1).reshape(-1, 3) + 0.5 + moved.origin
    beyond = abs(turn.inv().apply(centres)) - half - min(length, 0)
    expected = (
        np.linalg.norm(np.maximum(beyond, 0), axis=1)
        + np.minimum(beyond.max(1), 0)
        - max(length, 0)
    )
    errors = abs(moved.numpy().ravel() - np.clip(expected, -3, 3))
    # A corner's tip may hold no centre.
    assert errors.max() < 0.8
    assert np.count_nonzero(errors > 0.5) < 0.02 * moved.voxel_count
    assert np.count_nonzero(abs(expected) < 2.5) <= moved.voxel_count
    assert steepest(moved) <= 1.5


def test_closing_fills_a_slit_and_opening_takes_a_fin():
    body = box((6, 6, 6), (30, 30, 30))
    whole = on_grid(body, "sdf").numpy()
    slit = on_grid(body - box((17, 0, 15), (19, 40, 40)), "sdf")
    np.testing.assert_allclose(slit.close(4).numpy(), whole, atol=0.5)
    opened = on_grid(body + box((17, 10, 15), (19, 26, 36)), "sdf").open(4).numpy()
    assert opened[:, :, 31:].min() > 0
    assert opened[18, 18, 6] == pytest.approx(-0.5, abs=0.05)


@pytest.mark.parametrize("mode", KINDS)
def test_smoothing_keeps_the_volume_and_takes_the_corners(mode):
    grid = on_grid(
        Manifold.cube((18, 18, 18), True).rotate((10, 20, 30)).translate((20, 20, 20)), mode
    )
    smoothed = grid.smooth(6)
    assert volume(smoothed) == pytest.approx(18**3, rel=0.01)
    inside = smoothed.numpy() < 0 if mode == "sdf" else smoothed.numpy() >= 0.5
    assert np.linalg.norm(CENTRES[inside] - 20, axis=1).max() < 13.5


def test_a_grid_goes_between_kinds():
    shape = ball((20.2, 19.7, 20.4), 13)
    grids = {mode: on_grid(shape, mode) for mode in KINDS}
    for mode, grid in grids.items():
        assert (grid.to("solid").numpy() != grids["solid"].numpy()).sum() < 20
        # Occupancy knows its surface only to half a voxel.
        slack = 0.75 if mode == "solid" else 0.5
        np.testing.assert_allclose(grid.to("sdf").numpy(), grids["sdf"].numpy(), atol=slack)
        assert volume(grid.to("fraction")) == pytest.approx(shape.volume(), rel=0.005)
        shell = grid.to("surface")
        assert (
            abs(np.linalg.norm(CENTRES[shell.numpy() > 0] - (20.2, 19.7, 20.4), axis=1) - 13).max()
            < 1.01
        )
        assert shell.to("solid").numpy()[grids["solid"].numpy() > 0].all()


@pytest.mark.parametrize("seed", range(4))
def test_labels_are_resampled_as_simpleitk_does(seed):
    rng = np.random.default_rng(seed)
    labels = (blobs(seed + 2) * 3 + blobs(seed + 6, share=0.3) * 4).astype("u2")
    sitk = pytest.importorskip("SimpleITK")
    image = sitk.GetImageFromArray(labels.T)
    image.SetSpacing((1, 0.8, 1.3))
    target = sitk.Image(45, 50, 40, sitk.sitkUInt16)
    target.SetSpacing([[1.1, 0.7, 0.9], [0.15, 0.2, 0.3]][seed % 2])
    target.SetDirection(Rotation.from_rotvec(rng.normal(0, 0.3, 3)).as_matrix().ravel())
    target.SetOrigin(rng.uniform(0, 9, 3))
    grid = Grid.from_array(labels, origin=(-0.5, -0.4, -0.65), voxel_size=(1, 0.8, 1.3))
    expected = sitk.Resample(image, target, interpolator=sitk.sitkNearestNeighbor)
    np.testing.assert_array_equal(
        grid.resample(target).numpy("label"), sitk.GetArrayFromImage(expected).T
    )


@pytest.mark.parametrize("size", [0.2, 0.6, 1.7, 5])
def test_fractions_keep_their_sum_and_level_sets_stay_distances(size):
    shape = ball((0.2, 0.1, 0.3), 18)
    shares = voxelize.voxelize(arrays(shape), mode="fraction", voxel_size=1)
    assert volume(shares.resample(voxel_size=size)) == pytest.approx(shape.volume(), rel=1e-4)
    grid = voxelize.voxelize(arrays(shape), mode="sdf", voxel_size=1).resample(voxel_size=size)
    centres = (np.stack(np.indices(grid.dims), -1) + 0.5) * size + grid.origin
    expected = (np.linalg.norm(centres - (0.2, 0.1, 0.3), axis=-1) - 18) / size
    np.testing.assert_allclose(grid.numpy() / size, np.clip(expected, -3, 3), atol=0.5)


@pytest.mark.parametrize("mode", ["solid", "sdf"])
def test_labels_come_from_the_operand_that_gives_the_surface(mode):
    left = on_grid(box((4, 4, 4), (20, 30, 30)), mode, label_values=[7])
    right = on_grid(box((20, 4, 4), (36, 30, 30)), mode, label_values=[9])
    for both in left | right, (left | right).offset(2), (left | right).smooth(3):
        assert both.label_values == [7, 9]
        labels = both.to("solid").numpy("label")
        assert (labels[5:19, 9:25, 9:25] == 7).all()
        assert (labels[21:35, 9:25, 9:25] == 9).all()
        assert set(np.unique(labels[:18])) == {0, 7}


def test_what_has_no_meaning_names_the_kinds():
    distances = on_grid(ball((20, 20, 20), 9), "udf")
    for work in distances.invert, distances.components, lambda: distances - distances:
        with pytest.raises(voxelize.OptionError, match="occupancy, fractions and level sets"):
            work()
    with pytest.raises(voxelize.OptionError, match="solid, surface, sdf or fraction"):
        on_grid(ball((20, 20, 20), 9), "solid").to("udf")
    with pytest.raises(voxelize.LimitError, match="65,536"):
        on_grid(ball((20, 20, 20), 9), "solid").offset(1e9)


@pytest.mark.filterwarnings("ignore:no voxel is set")
@pytest.mark.parametrize("mode", KINDS)
def test_an_empty_grid_stays_empty(mode):
    grid = on_grid(ball((20, 20, 20), 9), mode)
    empty = grid & on_grid(ball((2, 2, 2), 1), mode)
    assert [warning.code for warning in empty.warnings] == ["empty_result"]
    for result in (
        empty.offset(2),
        empty.smooth(2),
        empty.keep(),
        empty.components(),
        empty.to("sdf"),
    ):
        assert result.voxel_count == 0
    np.testing.assert_allclose((empty | grid).numpy(), grid.numpy(), atol=1e-6)


@pytest.mark.parametrize("mode", ["solid", "sdf"])
def test_hidden_leaves_no_void_where_an_offset_closes_a_neck(mode):
    bottle = box((5, 5, 5), (35, 35, 35)) - ball((20, 20, 20), 9) - box((18, 18, 20), (22, 22, 40))
    assert volume(on_grid(bottle, mode, offset=2.5, inside="hidden")) > 34**3


def test_the_manual_s_example(data_folder, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "bracket.stl").symlink_to(data_folder / "bracket.stl")
    exec(examples("operations.md", "python")[0], {})
    assert (tmp_path / "skin.stl").stat().st_size > 84
