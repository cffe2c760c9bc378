"""Surfaces as VTK itself writes them."""

import itertools
from pathlib import Path

import numpy as np
import pytest
from read_support import colors_of, saved, volume_of
from vtkmodules.util.numpy_support import numpy_to_vtk, vtk_to_numpy
from vtkmodules.vtkCommonCore import vtkStringArray
from vtkmodules.vtkFiltersCore import vtkMassProperties, vtkStripper
from vtkmodules.vtkFiltersSources import vtkCubeSource, vtkSphereSource
from vtkmodules.vtkIOLegacy import vtkPolyDataWriter
from vtkmodules.vtkIOXML import vtkXMLPolyDataWriter

import voxelize


def output_of(stage, given=None):
    if given is not None:
        stage.SetInputData(given)
    stage.Update()
    return stage.GetOutput()


def written(surface, name, **settings):
    writer = vtkPolyDataWriter() if name.endswith("vtk") else vtkXMLPolyDataWriter()
    writer.SetFileName(name)
    writer.SetInputData(surface)
    for setting, value in settings.items():
        getattr(writer, f"Set{setting}")(value)
    assert writer.Write()
    return name


def settings_of(name, **choices):
    return [
        (name, dict(zip(choices, each, strict=True)))
        for each in itertools.product(*choices.values())
    ]


EVERY_FORM = (
    settings_of("a.vtk", FileType=(1, 2), FileVersion=(42, 51))
    + settings_of(
        "a.vtp",
        DataMode=(0, 1, 2),
        CompressorType=(0, 1),
        EncodeAppendedData=(0, 1),
        HeaderType=(32, 64),
    )
    + [("a.vtp", {"ByteOrder": 0, "BlockSize": 64})]
)


@pytest.mark.parametrize(("name", "settings"), EVERY_FORM)
def test_every_form(name, settings):
    ball = output_of(vtkSphereSource())
    mass = vtkMassProperties()
    mass.SetInputData(ball)
    note = vtkStringArray()
    note.SetName("SPACE")
    note.InsertNextValue("LPS")
    ball.GetFieldData().AddArray(note)
    ball.GetPointData().SetScalars(numpy_to_vtk(np.full((50, 3), (255, 0, 51), np.uint8)))
    ball.GetPointData().GetScalars().SetName("paint")
    for surface in ball, output_of(vtkStripper(), ball):
        mesh = voxelize.read_mesh(written(surface, name, **settings))
        assert np.allclose(mesh.vertices, vtk_to_numpy(ball.GetPoints().GetData()), atol=1e-6)
        assert volume_of(mesh) == pytest.approx(mass.GetVolume(), rel=1e-5)
        assert colors_of(name) == [[255, 0, 51]]
    contents = Path(name).read_bytes()
    with pytest.raises(voxelize.InputError, match=f"{name}: "):
        voxelize.read_mesh(saved(name, contents[: len(contents) // 4]))


def test_polygons_and_the_space_that_slicer_notes():
    cube = output_of(vtkCubeSource())
    cube.GetPoints().SetData(numpy_to_vtk(vtk_to_numpy(cube.GetPoints().GetData()) + 2.5))
    note = vtkStringArray()
    note.SetName("SPACE")
    note.InsertNextValue("RAS")
    written(cube, "a.vtk", Header="3D Slicer output. SPACE=RAS")
    cube.GetFieldData().AddArray(note)
    for name in "a.vtk", written(cube, "a.vtp"):
        assert volume_of(voxelize.read_mesh(name)) == pytest.approx(1)
        voxelize.voxelize(name, mode="solid", voxel_size=1).save("a.nrrd")
        assert b"space origin: (-2.5,-2.5,2.5)" in Path("a.nrrd").read_bytes().replace(b", ", b",")


def test_other_data_sets_are_named():
    with pytest.raises(voxelize.InputError, match="unstructured_grid.*extract its surface"):
        voxelize.read_mesh(b"# vtk DataFile Version 3.0\nx\nASCII\nDATASET UNSTRUCTURED_GRID\n")
