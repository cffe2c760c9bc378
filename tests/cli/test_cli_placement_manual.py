"""The examples of docs/placement.md."""

import shlex
from pathlib import Path

import numpy as np
import SimpleITK as itk
from cli_support import write, write_box
from manual import examples
from sample_files import stl_of
from sample_scans import box_in, oblique_scan, voxels_of, wanted

DATASET, SEGMENTATION = (
    shlex.split(text.replace("\\\n", ""))[1:] for text in examples("placement.md", "sh")
)


def test_the_dataset(voxelize):
    write_box("models/chair.obj", (10, 0, 0), (13, 8, 1.1))
    voxelize("", *DATASET)
    # 64 voxels for 8 units. The long side is up, and faces on the lattice set both layers.
    voxels = np.argwhere(np.load("grids/chair.npy"))
    assert (voxels.min(0).tolist(), voxels.max(0).tolist()) == ([19, 27, 0], [44, 36, 63])
    names = {}
    exec(examples("placement.md", "python")[0], names)
    assert np.allclose(names["in_the_model"].mean(0), (11.5, 4, 0.55))


def test_the_segmentation(voxelize):
    itk.WriteImage(scan := oblique_scan(0), "ct.nii.gz")
    write("tumour.stl", stl_of(box_in(scan)))
    write("liver.stl", stl_of(box_in(scan, margin=1.5)))
    voxelize("", *SEGMENTATION)
    labels = voxels_of(Path("organs.seg.nrrd"))
    assert np.array_equal(labels == 7, wanted(scan))
    assert (labels == 3).sum() == 8 * 7 * 9 - 6 * 5 * 7
