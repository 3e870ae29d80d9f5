import pytest

from bcct_app.clinical import landmarks, plausibility
from tests.clinical.markings import FIVE_POINTS, porto


def queries(marking):
    return list(plausibility.queries(landmarks.clean_marking(marking)))


def outlined(*points):
    return {"image_left_lowest": None, "image_left_contour": points}


def test_under_one_real_marking_in_a_hundred_is_queried(reference_dir):
    assert sum(bool(queries(marking)) for marking, _ in porto(reference_dir)) < 904 / 100


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"notch": [230, 50], "scale_mark": [230, 300]}, "far from midway"),
        ({"image_right_nipple": [430, 120], "image_right_lowest": [420, 150]}, "much higher"),
        ({"scale_mark": [360, 300]}, "not straight below"),
        ({"scale_cm": 10}, "nipples are 9 cm from the notch"),
        ({"scale_cm": 60}, "nipples are 52 cm from the notch"),
        (
            {"image_left_lowest": [200, 240]},
            "right breast (on the left of the picture), the nipple",
        ),
        ({"image_right_lowest": [420, 400]}, "very far below"),
        ({"image_right_lowest": [320, 280]}, "far to one side"),
        (outlined([140, 140], [250, 270], [200, 300], [150, 270], [290, 140]), "crosses itself"),
        (outlined([140, 260], [160, 285], [200, 300], [250, 270], [290, 200]), "stops below"),
    ],
)
def test_each_slip_gets_its_own_query(change, words):
    (query,) = queries(FIVE_POINTS | change)
    assert words in query
