import numpy as np
import pytest

from bcct_app.clinical import alignment
from bcct_app.clinical.alignment import Window
from tests.pages.cameras import FAR, NEAR, NIPPLES


def aligned(*markings, **options):
    placements = alignment.placements(markings, **options)
    return [each.moved(marking) for each, marking in zip(placements, markings, strict=True)]


def test_one_figure_from_two_places_coincides_in_millimetres_from_the_notch():
    near, far = aligned(NEAR.marking(), FAR.marking())
    for name in near:
        assert np.array(near[name]) == pytest.approx(np.array(far[name]), abs=1e-9)
    assert near["notch"] == [0, 0]
    assert complex(*far["image_left_nipple"]) == pytest.approx(10 * NIPPLES[0])


def test_a_ruler_gives_the_same_scale_as_a_mark():
    ruled = FAR.marking(scale=False) | {
        "ruler": [FAR.pixel(20), FAR.pixel(26 + 8j)],
        "scale_cm": 10,
    }
    _, far = aligned(NEAR.marking(), ruled)
    assert complex(*far["image_right_nipple"]) == pytest.approx(10 * NIPPLES[1])


@pytest.mark.parametrize("order", [1, -1])
def test_a_marking_with_no_scale_is_matched_on_the_steady_side_and_keeps_its_change(order):
    markings = [NEAR.marking(), FAR.marking(lift=3, scale=False)][::order]
    _, far = aligned(*markings, steady_sides=["image_left"])[::order]
    assert complex(*far["image_left_nipple"]) == pytest.approx(10 * NIPPLES[0])
    assert complex(*far["image_right_nipple"]) == pytest.approx(10 * (NIPPLES[1] - 3j))


def test_two_markings_with_no_scale_coincide():
    near, far = aligned(NEAR.marking(scale=False), FAR.marking(scale=False))
    assert near["image_right_nipple"] == pytest.approx(far["image_right_nipple"])


def test_the_matrix_takes_the_picture_where_its_points_go():
    (placement,) = alignment.placements([FAR.marking()])
    a, b, c, d, e, f = placement.matrix
    x, y = FAR.pixel(3 + 4j)
    assert (a * x + c * y + e, b * x + d * y + f) == pytest.approx((30, 40))


def test_a_window_holds_every_point_and_ends_below_her_chin():
    markings = aligned(NEAR.marking(), FAR.marking(lift=-6))
    window = Window.around(markings)
    points = np.vstack([each for marking in markings for each in marking.values()])
    assert (points > (window.left, window.top)).all()
    assert (points < (window.left + window.width, window.top + window.height)).all()
    assert -50 < window.top < 0
