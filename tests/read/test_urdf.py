"""Robots, and leaving parts of a scene out."""

import subprocess
from pathlib import Path

import numpy as np
import pytest
import trimesh
from read_support import box_of, colors_of, saved, volume_of
from sample_files import box_triangles
from sample_scenes import dae_of
from scipy.spatial.transform import Rotation

import voxelize

STL = trimesh.creation.box(bounds=[[0, 0, 0], [1, 2, 3]]).export(file_type="stl")
MESH = '<mesh filename="package://arm/meshes/a.stl"/>'


def link(name, shape, more="", kind="visual"):
    return f'<link name="{name}"><{kind}><geometry>{shape}</geometry>{more}</{kind}></link>'


def joint(name, kind, parent, child, more=""):
    ends = f'<parent link="{parent}"/><child link="{child}"/>'
    return f'<joint name="{name}" type="{kind}">{ends}{more}</joint>'


def robot(*elements, name="a.urdf"):
    return saved(name, f'<?xml version="1.0"?>\n<robot name="r">{"".join(elements)}</robot>')


def spaced(numbers):
    return " ".join(map(str, numbers))


@pytest.mark.parametrize("seed", range(5))
def test_a_posed_chain_is_where_scipy_puts_it(seed):
    random = np.random.default_rng(seed)
    elements, joints = ['<link name="0"/>'], {"j0": 0.7, "j1": -0.4, "j2": 2.0}
    turn, place = Rotation.identity(), np.zeros(3)
    for i, kind in enumerate(["revolute", "prismatic", "continuous", "fixed", "revolute"]):
        xyz, rpy, axis = random.normal(size=(3, 3))
        more = f'<origin xyz="{spaced(xyz)}" rpy="{spaced(rpy)}"/><axis xyz="{spaced(axis)}"/>'
        more += '<mimic joint="j0" multiplier="-2" offset="0.1"/>' if i == 4 else ""
        elements += [joint(f"j{i}", kind, i, i + 1, more), f'<link name="{i + 1}"/>']
        motion = axis / np.linalg.norm(axis) * [*joints.values(), 0, 0.1 - 2 * 0.7][i]
        place, turn = place + turn.apply(xyz), turn * Rotation.from_euler("xyz", rpy)
        if kind == "prismatic":
            place += turn.apply(motion)
        else:
            turn *= Rotation.from_rotvec(motion)
    saved("a.stl", STL)
    elements[-1] = link(5, '<mesh filename="a.stl" scale="2 -1 1"/>', '<origin xyz="0 0 1"/>')
    mesh = voxelize.read_mesh(robot(*elements), joints=joints)
    own = voxelize.read_mesh(STL).vertices * (2, -1, 1) + (0, 0, 1)
    assert np.allclose(mesh.vertices, place + turn.apply(own))
    assert volume_of(mesh) == pytest.approx(12)


@pytest.mark.parametrize(
    ("shape", "half", "volume"),
    [
        ('<box size="1 2 3"/>', (0.5, 1, 1.5), 6),
        ('<cylinder radius="2" length="3"/>', (2, 2, 1.5), 12 * np.pi),
        ('<sphere radius="3"/>', (3, 3, 3), 36 * np.pi),
        ('<capsule radius="3" length="2"/>', (3, 3, 4), 54 * np.pi),
    ],
)
def test_its_own_shapes(shape, half, volume):
    paint = '<material name="red"><color rgba="1 0 0 1"/></material>'
    file = robot(paint, link("a", shape, '<material name="red"/>'))
    mesh = voxelize.read_mesh(file)
    assert np.allclose(box_of(mesh), [np.negative(half), half])
    assert volume_of(mesh) == pytest.approx(volume, rel=0.003)
    assert (mesh.millimetres_per_unit, mesh.up, colors_of(file)) == (1000, "z", [[255, 0, 0]])


def test_a_collada_mesh_keeps_its_unit_and_axes():
    saved("a.dae", dae_of(box_triangles(0, (1, 2, 3))).replace(b"Z_UP", b"Y_UP"))
    mesh = voxelize.read_mesh(robot(link("a", '<mesh filename="a.dae"/>')))
    assert np.allclose(box_of(mesh), [[0, 0, 0], [0.11, 0.02, 0.03]])


def two_links():
    cube, bar = '<box size="2 2 2"/>', '<box size="4 2 2"/>'
    return robot(
        link("base", cube),
        link("hand", bar),
        link("guard", '<box size="8 2 2"/>', kind="collision"),
        joint("slide", "prismatic", "base", "hand"),
        joint("mount", "fixed", "base", "guard"),
    )


def test_links_are_the_labels_and_geometry_chooses(program):
    options = "--joints slide=5 --mode solid --voxel-size 1 --channels label -o a.npz"
    subprocess.run([program, two_links(), *options.split()], check=True)
    grid = voxelize.load("a.npz")
    assert grid.labels == ["base", "hand"]
    assert grid.numpy("label")[:, 0, 0].tolist() == [1, 1, 0, 0, 2, 2, 2, 2]
    assert volume_of(voxelize.read_mesh("a.urdf", geometry="collision")) == pytest.approx(32)
    with pytest.raises(voxelize.Error, match="'mount'.*'slide'"):
        voxelize.voxelize("a.urdf", joints={"mount": 1})


def test_exclude():
    assert volume_of(voxelize.read_mesh(two_links(), exclude="h*")) == pytest.approx(8)
    grid = voxelize.voxelize("a.urdf", exclude=["b?se"], channels="label", res=8)
    assert grid.labels == ["hand"]
    with pytest.raises(voxelize.InputError, match="'foot' matches no .*'base', 'hand'"):
        voxelize.read_mesh("a.urdf", exclude=["hand", "foot"])
    with pytest.raises(voxelize.InputError, match="leaves nothing"):
        voxelize.read_mesh("a.urdf", exclude="*")


def test_exclude_by_material_and_in_a_merge(program):
    triangle = "v {0} 0 0\nv {0} 1 0\nv {0} 0 1\nusemtl {1}\nf -3 -2 -1\n"
    saved("a.obj", triangle.format(0, "wall") + triangle.format(9, "light shaft"))
    saved("b.obj", triangle.format(2, "wall"))
    command = [
        program,
        "a.obj",
        "b.obj",
        "--merge",
        "--voxel-size",
        "0.5",
        "--tight",
        "-o",
        "c.npy",
    ]
    subprocess.run([*command, "--exclude", "light*"], check=True)
    assert np.load("c.npy").shape[0] == 4
    run = subprocess.run([*command, "--exclude", "door"], capture_output=True, text=True)
    assert run.returncode == 1 and "'light shaft'" in run.stderr


def test_a_package_is_found_above_the_file_or_on_the_path(monkeypatch):
    saved("ws/arm/meshes/a.stl", STL)
    for name in "ws/arm/urdf/deep/er/a.urdf", "ws/other/urdf/a.urdf":
        assert len(voxelize.read_mesh(robot(link("a", MESH), name=name)).faces) == 12
    far = robot(link("a", MESH), name="far/away/a.urdf")
    with pytest.raises(voxelize.InputError, match="package://arm/meshes/a.stl' is missing"):
        voxelize.read_mesh(far)
    for folder in "ws", "ws/arm":
        monkeypatch.setenv("ROS_PACKAGE_PATH", f"nowhere:{Path(folder).resolve()}")
        assert len(voxelize.read_mesh(far).faces) == 12


def test_a_package_named_after_three_slashes():
    saved("arm/meshes/a.stl", STL)
    file = robot(link("a", MESH.replace("//", "///")), name="arm/urdf/a.urdf")
    assert len(voxelize.read_mesh(file).faces) == 12


def test_its_meshes_are_never_overwritten(program):
    file = robot(link("a", MESH), name="arm/a.urdf")
    target = saved("arm/meshes/a.stl", STL)
    assert subprocess.run([program, file, "-o", target, "--force"]).returncode != 0
    assert Path(target).read_bytes() == STL


@pytest.mark.parametrize(
    ("elements", "cause"),
    [
        ([joint("j", "fixed", "a", "b"), joint("k", "fixed", "b", "a")], "cycle"),
        ([joint("j", "revolute", "b", "a", '<mimic joint="j"/>')], "mimics itself"),
        ([joint("j", "revolute", "b", "a", '<mimic joint="k"/>')], "'k' to mimic is missing"),
        ([link("b", '<mesh filename="package:///"/>')], "is missing"),
        ([joint("j", "fixed", "b", "a", '<origin xyz="1 2"/>')], "needs 3 numbers"),
        (["<xacro:include/>"], "run xacro"),
        ([link("b", '<mesh filename="a.urdf"/>')], "another URDF"),
    ],
)
def test_faults_are_named(elements, cause):
    with pytest.raises(voxelize.InputError, match=cause):
        voxelize.read_mesh(robot(link("a", '<box size="1 1 1"/>'), *elements))


def test_parts_have_their_own_pose_and_name():
    file, pose = saved("a.stl", STL), np.diag([-1.0, 1, 1, 1])
    pose[0, 3] = 5
    parts = [voxelize.Part(file, name="left"), voxelize.Part(file, transform=pose, name="right")]
    grid = voxelize.voxelize(
        parts, merge=True, mode="solid", inside="winding", channels="label", voxel_size=1
    )
    assert grid.labels == ["left", "right"]
    assert grid.numpy("label")[:, 0, 0].tolist() == [1, 0, 0, 0, 2]
    with pytest.raises(voxelize.OptionError, match="4x4"):
        voxelize.voxelize([voxelize.Part(file, transform=np.eye(3))])
