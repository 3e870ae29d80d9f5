import io

import numpy as np
import pytest
from PIL import Image
from scipy.spatial import ConvexHull

from bcct_app.clinical.harris import GRADES
from bcct_app.reports import charts

CUBE = np.array([[0, 1]] * 3, dtype=float)


def test_a_plane_through_a_cubes_centre_is_the_regular_hexagon_with_its_corners_in_order():
    corners = charts.cut_through(CUBE, np.ones(3), 1.5)

    sides = np.linalg.norm(corners - np.roll(corners, 1, axis=0), axis=1)
    assert sides == pytest.approx([np.sqrt(0.5)] * 6)
    assert corners.sum(axis=1) == pytest.approx(1.5)
    assert len(ConvexHull(corners[:, :2]).vertices) == 6


def test_a_line_is_clipped_to_the_box_and_one_outside_it_is_dropped():
    ends = charts.cut_through(CUBE[:2], np.array([1.0, 2.0]), 1)
    assert sorted(ends.tolist()) == [[0, 0.5], [1, 0]]
    assert len(charts.cut_through(CUBE, np.ones(3), 4)) == 0


def grades_drawn(png):
    pixels = Image.open(io.BytesIO(png)).convert("RGB").getcolors(2**20)
    colours = {"#" + bytes(colour).hex() for count, colour in pixels if count > 20}
    return [grade for grade in GRADES if charts.COLOURS[grade] in colours]


@pytest.mark.parametrize("measures", [2, 3])
def test_the_feature_space_shows_the_grades_present_even_if_a_measure_never_varies(measures):
    points = np.array([[1, 0, 2], [3, 0, 1], [2, 0, 2]], dtype=float)[:, :measures]
    png = charts.feature_space(
        points, np.array([0, 2, 2]), "abc"[:measures], np.ones(measures), [3]
    )
    assert grades_drawn(png) == ["excellent", "fair"]


def test_scores_are_drawn_even_when_the_thresholds_cross():
    png = charts.scores_by_grade(np.arange(4.0), np.arange(4), [2, 1, 3], GRADES)
    assert grades_drawn(png) == list(GRADES)
