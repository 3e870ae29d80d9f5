import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.interpolate import CubicSpline

from bcct_app.clinical import asymmetry
from bcct_app.clinical.measures import MEASURES
from tests.clinical.markings import FIVE_POINTS, SIDES, porto, without

TOLERANCE = {"cm": 0.02, "cm²": 0.3, "": 0.01}
seeded = settings(max_examples=40, derandomize=True, deadline=None, database=None)


def semicircles(left_radius, right_radius, points=33):
    """Two half discs that meet on the midline, 10 below the notch."""
    angles = np.linspace(0, math.pi, points)
    marking = {"notch": (0, 0), "scale_mark": (0, 25)}
    for side, outwards, radius in zip(SIDES, (-1, 1), (left_radius, right_radius), strict=True):
        x, y = outwards * radius * (1 + np.cos(angles)), 10 + radius * np.sin(angles)
        marking[f"{side}_contour"] = np.column_stack([x, y])
        marking[f"{side}_nipple"] = (outwards * radius, 10 + radius / 2)
    return marking


@st.composite
def markings(draw):
    radii = draw(st.tuples(st.floats(6, 12), st.floats(6, 12)))
    noise = np.random.default_rng(draw(st.integers(0, 2**32)))
    marking = semicircles(*radii, points=draw(st.integers(5, 17)))
    return {n: np.add(p, noise.normal(0, 0.3, np.shape(p))) for n, p in marking.items()}


def moved(marking, *, times=1, plus=0):
    return {name: np.multiply(points, times) + plus for name, points in marking.items()}


def same_measures(marking):
    return pytest.approx(asymmetry.measure(**marking), rel=1e-6, abs=1e-6)


def test_all_14_measures_match_bcct_core_on_every_porto_marking(reference_dir):
    cases = list(porto(reference_dir))
    assert len(cases) == 904
    for marking, row in cases:
        measures = asymmetry.measure(**marking)
        assert len(measures) == 14
        for name, value in measures.items():
            tolerance = TOLERANCE[MEASURES[name].unit]
            assert value == pytest.approx(float(row[name]), abs=tolerance), (name, row)


def test_five_points_and_a_scale_give_the_papers_measures():
    assert asymmetry.measure(**FIVE_POINTS) == pytest.approx(
        {
            **{"lbc": 2, "bra": 5, "unr": 4, "bce": 2},
            **{"plbc": 2 / 24, "punr": 4 / 18, "pbce": 2 / 6},
            "pbra": 5 / ((math.hypot(10, 20) + math.hypot(13, 16)) / 2),
        }
    )


def test_half_discs_have_the_lengths_and_areas_of_school_geometry():
    measures = asymmetry.measure(**semicircles(10, 8))
    assert measures["bcd"] == pytest.approx(2 * math.pi, rel=1e-3)
    # The smaller lies wholly inside the larger, so what they do not share is their difference.
    assert measures["bad"] == pytest.approx(18 * math.pi, rel=1e-3)
    assert measures["bod"] == pytest.approx(18 * math.pi, rel=1e-3)
    assert measures["pbod"] == pytest.approx(18 / 41, rel=1e-3)


@pytest.mark.parametrize("count", [3, 5, 17])
def test_the_curve_is_scipys_natural_spline(count):
    knots = np.random.default_rng(count).normal(size=(count, 2))
    ours = asymmetry.curve(knots)
    spline = CubicSpline(range(count), knots, bc_type="natural")
    assert ours == pytest.approx(spline(np.linspace(0, count - 1, len(ours))))


def test_equal_breasts_measure_zero():
    assert max(asymmetry.measure(**semicircles(9, 9)).values()) < 1e-9


def test_without_a_scale_there_are_only_the_ratios():
    marking = semicircles(10, 8)
    ratios = {n: value for n, value in asymmetry.measure(**marking).items() if n.startswith("p")}
    assert len(ratios) == 7
    assert asymmetry.measure(**without(marking, "scale_mark")) == ratios


def test_a_scale_mark_counts_by_its_height_and_a_ruler_by_its_length():
    aside = FIVE_POINTS | {"scale_mark": [340, 300]}
    assert asymmetry.measure(**aside) == same_measures(FIVE_POINTS)
    ruler = without(FIVE_POINTS, "scale_mark") | {"ruler": [[0, 0], [60, 80]], "scale_cm": 10}
    assert asymmetry.measure(**ruler) == same_measures(FIVE_POINTS)


def test_a_ratio_of_nothing_is_left_out():
    level = FIVE_POINTS | {f"{side}_lowest": FIVE_POINTS[f"{side}_nipple"] for side in SIDES}
    assert "pbce" not in asymmetry.measure(**level)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"scale_mark": [300, 50]}, "below the sternal notch"),
        ({"ruler": [[0, 0], [1, 1]]}, "not both"),
        ({"scale_mark": None, "ruler": [[1, 1], [1, 1]]}, "must be apart"),
        ({"scale_cm": 0}, "more than 0"),
        ({"image_left_lowest": None}, "contour or its lowest point"),
    ],
)
def test_points_that_cannot_be_measured_are_refused(change, message):
    with pytest.raises(ValueError, match=message):
        asymmetry.measure(**FIVE_POINTS | change)


@seeded
@given(markings())
def test_mirroring_the_image_changes_nothing(marking):
    mirrored = moved(marking, times=(-1, 1))
    other = {"left": "right", "right": "left"}
    renamed = {"_".join(other.get(w, w) for w in n.split("_")): p for n, p in mirrored.items()}
    assert asymmetry.measure(**renamed) == same_measures(marking)
    assert asymmetry.measure(**mirrored) == same_measures(marking)


@seeded
@given(markings(), st.floats(-5000, 5000), st.floats(-5000, 5000))
def test_moving_the_image_changes_nothing(marking, x, y):
    assert asymmetry.measure(**moved(marking, plus=(x, y))) == same_measures(marking)


@seeded
@given(markings(), st.floats(0.01, 500))
def test_enlarging_the_image_changes_nothing(marking, factor):
    assert asymmetry.measure(**moved(marking, times=factor)) == same_measures(marking)


@seeded
@given(markings(), st.sampled_from(SIDES))
def test_a_contour_may_be_drawn_from_either_end(marking, side):
    backwards = marking | {f"{side}_contour": marking[f"{side}_contour"][::-1]}
    assert asymmetry.measure(**backwards) == same_measures(marking)
