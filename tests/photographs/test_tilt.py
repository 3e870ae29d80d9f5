"""Levelling a picture, and the query of a tilt that decides the grade."""

import cmath
import json
import math

import pytest

from bcct_app.clinical import landmarks
from bcct_app.patients.models import Assessment
from tests.api.clients import Api, refusal
from tests.clinical.markings import FIVE_POINTS, without
from tests.factories import assess, correct, model
from tests.pages.forms import confirmed, words

pytestmark = pytest.mark.django_db

# At 10 pixels to the cm, with an LBC of 0.3 cm.
UPRIGHT = FIVE_POINTS | {"image_right_nipple": [400, 250], "image_right_lowest": [400, 303]}
QUERY = "levelling the picture would change the grade from Good to Excellent"


def leaning(degrees):
    """As a camera would see it that made the picture turn clockwise."""
    turn = cmath.rect(1, math.radians(degrees))
    turned = {name: complex(*point) * turn for name, point in UPRIGHT.items()}
    return {name: [point.real, point.imag] for name, point in turned.items()}


def warnings(marking):
    return " ".join(Api().post("score/", {"landmarks": marking}).json()["warnings"])


@pytest.fixture(autouse=True)
def lbc_model(db):
    model(position=0)


def test_levelling_gives_back_every_measure_and_keeps_the_points_and_the_angle():
    assert landmarks.measures(leaning(4))["lbc"] == pytest.approx(1.7, abs=0.01)
    levelled = assess(lbc=None, landmarks=leaning(4) | {"tilt_degrees": -4})
    for name, value in landmarks.measures(UPRIGHT).items():
        assert levelled.measures[name] == pytest.approx(value, abs=1e-4)
    assert levelled.landmarks["tilt_degrees"] == -4
    assert levelled.landmarks["notch"] == leaning(4)["notch"]


@pytest.mark.parametrize("degrees", [4, -5])
def test_a_lean_that_decides_the_grade_is_queried_and_never_put_right(clinician, degrees):
    form = {"patient_id": "P1", "landmarks": json.dumps(leaning(degrees))}
    assert QUERY in words(clinician.post("/assessments/new/mark/", form))
    assert not Assessment.objects.exists()
    assert QUERY in words(confirmed(clinician, "/assessments/new/mark/", form))
    assert Assessment.objects.get().prediction.grade == "good"
    assert QUERY in warnings(leaning(degrees))


@pytest.mark.parametrize(
    "marking",
    [
        pytest.param(leaning(2.9), id="a lean within 3 degrees"),
        pytest.param(leaning(-3.5), id="a lean that leaves the grade alone"),
        pytest.param(leaning(9) | {"tilt_degrees": -9}, id="a picture that was levelled"),
        pytest.param(without(leaning(4), "scale_mark"), id="no midline"),
    ],
)
def test_other_markings_are_not_queried(marking):
    said = warnings(marking)
    assert "leans" not in said
    assert "tilted" not in said


@pytest.mark.parametrize("tilt", [21, -90, "4", True])
def test_an_impossible_turn_is_refused(tilt):
    response = Api().post("score/", {"landmarks": UPRIGHT | {"tilt_degrees": tilt}})
    assert refusal(response) == (400, "landmarks")


def test_her_pages_say_how_the_marking_was_made_and_levelled(clinician):
    assessment = assess(lbc=None, landmarks=leaning(4) | {"origin": "proposal"})
    correct(assessment, landmarks=assessment.landmarks | {"tilt_degrees": -4})
    page = words(clinician.get(assessment.get_absolute_url()))
    assert "confirmed by a person. The picture was turned 4° to level it." in page
    history = f"{assessment.visit.patient.get_absolute_url()}history/"
    assert "changed the levelling" in words(clinician.get(history))
