"""The preview shows the model's colours, the right way up and not mirrored."""

import numpy as np
import pytest
from output_scene import Scene


def preview(scene, *options):
    image = pytest.importorskip("PIL.Image")
    path = scene.write("a.vdb", "--preview", *options)
    return np.array(image.open(path.with_name("a.vdb.png"))).astype(int)


def pixels_of(picture, component):
    """Rows and columns where that component outshines the others."""
    others = np.delete(picture, component, axis=2).max(axis=2)
    return np.argwhere(picture[..., component] > others + 60)


@pytest.mark.parametrize("up, blue_corner", [("y", (20, 30, 0)), ("z", (20, 0, 30))])
def test_up_is_up_and_x_points_right(program, tmp_path, up, blue_corner):
    boxes = [((0, 0, 0), (4, 4, 4)), (blue_corner, np.add(blue_corner, 4))]
    scene = Scene(program, tmp_path, boxes=boxes)
    picture = preview(scene, "--channels", "color", "--mode", "solid", "--up", up)
    assert picture.shape == (768, 1536, 3)
    for panel in np.hsplit(picture, 2):
        red, blue = pixels_of(panel, 0), pixels_of(panel, 2)
        assert blue[:, 0].max() < red[:, 0].min()
        assert blue[:, 1].min() > red[:, 1].max()


@pytest.mark.parametrize("up, in_front", [("y", (18, 16, 20)), ("z", (18, 2, 16))])
def test_the_front_is_seen(program, tmp_path, up, in_front):
    """A small blue box stands before the middle of a red wall, which would hide it from behind."""
    wall = ((0, 0, 16), (40, 36, 18)) if up == "y" else ((0, 8, 0), (40, 10, 36))
    scene = Scene(program, tmp_path, boxes=[wall, (in_front, np.add(in_front, 4))])
    picture = preview(scene, "--channels", "color", "--up", up)
    assert picture.shape == (768, 768, 3)
    assert len(pixels_of(picture, 2)) > 1000


def test_a_solid_that_fills_a_large_grid_is_drawn_shaded_and_without_holes(program, tmp_path):
    scene = Scene(program, tmp_path, dims=(300, 290, 310), boxes=[((-9, -9, -9), (400, 400, 400))])
    view = preview(scene, "--mode", "solid")[:, :768]
    assert (view[250:520, 250:520] != view[0, 0]).any(axis=2).all()
    assert len({tuple(view[at]) for at in [(150, 384), (450, 250), (450, 580)]}) == 3


def test_an_empty_grid_gives_a_plain_picture(program, tmp_path):
    picture = preview(Scene(program, tmp_path, boxes=[((90, 90, 90), (99, 99, 99))]))
    assert (picture == picture[0, 0]).all()
