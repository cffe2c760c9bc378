"""Seeded oblique images, and boxes round some of their voxels. ITK does the geometry."""

import numpy as np
import SimpleITK as itk
from sample_files import box_triangles

TO_RAS = np.diag([-1.0, -1, 1, 1])
# The first and the last voxel of the box.
LOW_HIGH = (2, 3, 4), (7, 7, 10)


def oblique_scan(seed):
    """It is mirrored if the seed is odd."""
    random = np.random.default_rng(seed)
    axes = np.linalg.qr(random.normal(size=(3, 3)))[0]
    axes[:, 0] *= np.linalg.det(axes) * (-1) ** seed
    scan = itk.Image(11, 13, 17, itk.sitkInt16)
    scan.SetDirection(axes.ravel().tolist())
    scan.SetSpacing(random.uniform(0.4, 3, 3).tolist())
    scan.SetOrigin(random.uniform(-100, 100, 3).tolist())
    return scan


def geometry_of(image):
    """From an index to LPS."""
    matrix = np.eye(4)
    matrix[:3, :3] = np.reshape(image.GetDirection(), (3, 3)) * image.GetSpacing()
    matrix[:3, 3] = image.GetOrigin()
    return matrix


def box_in(scan, margin=0.4):
    """Triangles in LPS, facing outward, `margin` voxels past the centres of `LOW_HIGH`."""
    corners = box_triangles(np.subtract(LOW_HIGH[0], margin), np.add(LOW_HIGH[1], margin))
    points = [
        scan.TransformContinuousIndexToPhysicalPoint(p) for p in corners.reshape(-1, 3).tolist()
    ]
    step = 1 if np.linalg.det(geometry_of(scan)) > 0 else -1
    return np.reshape(points, (-1, 3, 3))[:, ::step]


def wanted(scan):
    voxels = np.zeros(scan.GetSize(), bool)
    voxels[tuple(slice(low, high + 1) for low, high in zip(*LOW_HIGH, strict=True))] = True
    return voxels


def voxels_of(file):
    return itk.GetArrayFromImage(itk.ReadImage(str(file))).T
