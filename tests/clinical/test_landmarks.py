import json

import pytest

from bcct_app.clinical import landmarks
from tests.clinical.markings import FIVE_POINTS, without


def test_the_stored_form_states_its_scale_and_survives_json():
    stored = landmarks.clean_marking(FIVE_POINTS | {"ruler": None, "notch": (300, 50)})
    assert stored == FIVE_POINTS | {"scale_cm": 25}
    assert landmarks.clean_marking(json.loads(json.dumps(stored))) == stored


def test_a_length_with_nothing_to_measure_is_not_stored():
    assert "scale_cm" not in landmarks.clean_marking(
        without(FIVE_POINTS, "scale_mark") | {"scale_cm": 25}
    )


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"left_nipple": [1, 2]}, "may hold only: notch"),
        ({"notch": None}, "lack notch"),
        *(
            ({"notch": point}, r"notch must be \[x, y\]")
            for point in ([1], "12", [1, "2"], [True, 1], [float("nan"), 1], [10**400, 1])
        ),
        ({"image_left_lowest": None}, "need image_left_contour or image_left_lowest"),
        ({"image_left_contour": [[1, 1]] * 5}, "but not both"),
        ({"image_left_contour": [[1, 1]] * 1000}, "5 to 65 points"),
        ({"scale_mark": None, "ruler": [[0, 0], [9, 9]]}, "ruler needs scale_cm"),
        ({"scale_cm": 250}, "1 to 100 cm"),
        ({"scale_mark": [300, 10]}, "scale mark must be below"),
        ({"scale_mark": [300, 55]}, "give LBC as 100 cm, which is not possible"),
        ({"notch": [300, 400]}, "picture is upright"),
        ({"image_left_nipple": [500, 250]}, "Left and right are crossed"),
        ({"image_left_lowest": [500, 300]}, "Left and right are crossed"),
        ({"image_size": [0, 10]}, "width, height"),
        ({"photograph": "Mrs Smith"}, "id of a stored photograph"),
    ],
)
def test_a_bad_marking_is_refused_with_its_cause(change, message):
    with pytest.raises(landmarks.BadMarking, match=message):
        landmarks.measures(landmarks.clean_marking(FIVE_POINTS | change))


def test_contours_that_enclose_nothing_give_no_ratio_of_areas():
    flat = {"image_left_contour": [[200, 300]] * 5, "image_right_contour": [[420, 280]] * 5}
    marking = without(FIVE_POINTS, "image_left_lowest", "image_right_lowest") | flat
    assert "pbad" not in landmarks.measures(landmarks.clean_marking(marking))
