"""3MF as PrusaSlicer, OrcaSlicer and Bambu Studio save it, and its fill rule."""

import pickle

import numpy as np
import pytest
from sample_files import box_triangles, object_3mf, package_3mf

import voxelize

GRID = {"bounds": (0, 0, 0, 16, 16, 16), "resolution": 16}
CUBE, BORE = box_triangles(2, 14), box_triangles((6, 6, 0), (10, 10, 16))
BESIDE = box_triangles((12, 4, 4), (16, 8, 8))
PRUSA_NAMES = {
    "normal_part": "ModelPart",
    "negative_part": "NegativeVolume",
    "modifier_part": "ParameterModifier",
    "support_blocker": "SupportBlocker",
    "support_enforcer": "SupportEnforcer",
}


def prusa(parts, items=99, others=""):
    ends = np.cumsum([0, *(len(mesh) for mesh, _ in parts)])
    volumes = "".join(
        f'<volume firstid="{ends[i]}" lastid="{ends[i + 1] - 1}">'
        f'<metadata type="volume" key="volume_type" value="{PRUSA_NAMES[kind]}"/></volume>'
        for i, (_, kind) in enumerate(parts)
    )
    config = f'<config><object id="99">{volumes}</object></config>'
    whole = object_3mf(99, np.concatenate([mesh for mesh, _ in parts]))
    return package_3mf(whole + others, items, more={"Metadata/Slic3r_PE_model.config": config})


def orca(parts, items=99, others=""):
    numbered = list(enumerate(parts, 1))
    meshes = "".join(object_3mf(i, mesh) for i, (mesh, _) in numbered)
    components = "".join(f'<component objectid="{i}"/>' for i, _ in numbered)
    kinds = "".join(f'<part id="{i}" subtype="{kind}"/>' for i, (_, kind) in numbered)
    whole = f'{meshes}<object id="99"><components>{components}</components></object>'
    config = f'<config><object id="99">{kinds}</object></config>'
    return package_3mf(whole + others, items, more={"Metadata/model_settings.config": config})


each_slicer = pytest.mark.parametrize("slicer", [prusa, orca])
BORED = [(CUBE, "normal_part"), (BORE, "negative_part")]


def grid_of(package, mode="solid", **options):
    return voxelize.voxelize(voxelize.read_mesh(package), mode=mode, **GRID, **options)


@each_slicer
@pytest.mark.parametrize("helper", ["modifier_part", "support_blocker", "support_enforcer"])
@pytest.mark.parametrize("device", ["cpu", "auto"])
def test_a_box_with_a_bore_and_a_helper(slicer, helper, device):
    grid = grid_of(slicer([*BORED, (BESIDE, helper)]), device=device)
    assert grid.voxel_count == 1536 and not grid.warnings


@each_slicer
def test_the_bore_has_walls_in_every_volume_mode(slicer):
    assert grid_of(slicer(BORED), "fraction").numpy().sum() == 1536
    distances = grid_of(slicer(BORED), "sdf").numpy()
    assert distances[3:9, 7, 7].tolist() == [-1.5, -1.5, -0.5, 0.5, 1.5, 1.5]


@each_slicer
def test_surface_modes_show_what_a_negative_part_cuts(slicer):
    surface = grid_of(slicer(BORED), "surface").numpy()
    solid = grid_of(slicer(BORED), "solid").numpy()
    padded = np.pad(solid, 1)
    sides = [np.roll(padded, step, axis)[1:-1, 1:-1, 1:-1] for axis in range(3) for step in (-1, 1)]
    assert np.array_equal(surface, solid & ~np.all(sides, axis=0))


@each_slicer
def test_it_cuts_only_its_own_object(slicer):
    pin = object_3mf(50, box_triangles(7, 9))
    items = '<item objectid="99"/><item objectid="50"/>'
    assert grid_of(slicer(BORED, items, pin)).voxel_count == 1536 + 8


@each_slicer
def test_it_follows_mirrors_moves_and_pickles(slicer):
    mirrored = '<item objectid="99" transform="-1 0 0 0 1 0 0 0 1 16 0 0"/>'
    mesh = pickle.loads(pickle.dumps(voxelize.read_mesh(slicer(BORED, mirrored))))
    assert voxelize.voxelize(mesh, mode="solid", scale=(1, -2, 1), voxel_size=1).voxel_count == 3072


@pytest.mark.filterwarnings("ignore::voxelize.VoxelizeWarning")
@pytest.mark.parametrize("axis", range(3))
@pytest.mark.parametrize("side", [2, 14])
def test_a_bore_through_a_box_that_lacks_a_side(axis, side):
    walls = CUBE[(CUBE[..., axis] != side).any(axis=1)]
    voxels = grid_of(orca([(walls, "normal_part"), (BORE, "negative_part")])).numpy()
    expected = grid_of(orca(BORED)).numpy()
    # Next to the hole, the inside is an estimate.
    assert np.array_equal(voxels[4:12, 4:12, 4:12], expected[4:12, 4:12, 4:12])


@pytest.mark.parametrize("seed", range(40))
def test_random_boxes_on_a_lattice(seed):
    """Their faces are often flush. A turn, which is then undone, makes that inexact."""
    random = np.random.default_rng(seed)
    turn = np.linalg.qr(random.normal(size=(3, 3)))[0] if seed % 2 else np.eye(3)
    parts = [(box_triangles(0, 2) @ turn, "normal_part")]
    solid, negative = np.zeros((2, 16, 16, 16), bool)
    solid[:2, :2, :2] = True
    for i in range(6):
        ends = np.sort([random.choice(range(2, 17, 2), 2, replace=False) for _ in range(3)])
        (negative if i % 2 else solid)[tuple(slice(*each) for each in ends)] = True
        parts.append((box_triangles(*ends.T) @ turn, "negative_part" if i % 2 else "normal_part"))
    if np.linalg.det(turn) < 0:
        parts = [(mesh[:, ::-1], kind) for mesh, kind in parts]
    back = np.eye(4)
    back[:3, :3] = turn
    grid = grid_of((prusa, orca)[seed // 2 % 2](parts), transform=back)
    assert np.array_equal(grid.numpy(), solid & ~negative)
    assert "open_mesh" not in [warning.code for warning in grid.warnings]


def test_the_positive_fill_rule():
    def count(*shells, **options):
        return grid_of(package_3mf(object_3mf(1, np.concatenate(shells)), 1), **options).voxel_count

    inverted = BESIDE[:, ::-1]
    assert count(CUBE, inverted) == 1728 - 32
    assert count(CUBE, inverted, inside="winding") == 1728
    assert count(CUBE, box_triangles(5, 11)[:, ::-1]) == 1728 - 216
    assert count(CUBE[:, ::-1]) == 1728


def test_wrong_projects():
    with pytest.raises(voxelize.InputError, match="leave nothing"):
        grid_of(orca([(CUBE, "normal_part"), (box_triangles(0, 16), "negative_part")]))
    volume = '<volume firstid="6" lastid="12"><metadata key="modifier" value="1"/></volume>'
    config = f'<config><object id="1">{volume}</object></config>'
    more = {"Metadata/Slic3r_PE_model.config": config}
    with pytest.raises(voxelize.InputError, match="past its triangles"):
        grid_of(package_3mf(object_3mf(1, CUBE), 1, more=more))
