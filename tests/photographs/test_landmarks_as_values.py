"""Landmarks in place of measures, through the write functions and the API."""

import pytest
from django.core.exceptions import ValidationError
from django.core.management import call_command

from bcct_app.core.models import Conflict
from bcct_app.patients import fields
from bcct_app.patients.actions.assessments import correct_assessment
from tests.clinical.markings import FIVE_POINTS, porto, without
from tests.factories import ACTOR, assess, fresh

pytestmark = pytest.mark.django_db

UNSCALED = without(FIVE_POINTS, "scale_mark")


def marked(marking=FIVE_POINTS, **values):
    return assess(**{"lbc": None, "landmarks": marking, **values})


def correct(assessment, **values):
    return correct_assessment(
        actor=ACTOR,
        assessment=assessment,
        revision=assessment.revision,
        values=values,
        reason="Slip",
    )


@pytest.fixture
def score(client, capsys):
    call_command("create_api_key", "pacs")
    headers = {"Authorization": f"Bearer {capsys.readouterr().out.strip()}"}
    return lambda **body: client.post("/api/v1/score/", body, "application/json", headers=headers)


def test_landmarks_are_stored_with_their_measures_and_graded_once():
    assessment = marked()
    assert (assessment.lbc, assessment.bra, assessment.unr, assessment.bad) == (2, 5, 4, None)
    assert assessment.prediction.score == pytest.approx(0.33 * 2 + 1.31)
    assert marked() == assessment


def test_bcct_cores_own_values_may_be_sent_beside_its_landmarks(reference_dir):
    for marking, row in list(porto(reference_dir))[::8]:
        values = {name: float(row[name]) for name in ("lbc", "bad", "bod", "pbce")}
        assert fields.clean({"landmarks": marking, **values})["lbc"] == pytest.approx(
            values["lbc"], abs=0.02
        )


@pytest.mark.parametrize(
    ("values", "message"),
    [({"lbc": 2.2}, "landmarks give 2 cm"), ({"bad": 30}, "landmarks give none")],
)
def test_a_measure_that_its_landmarks_do_not_give_is_refused(values, message):
    with pytest.raises(ValidationError, match=message):
        marked(**values)


def test_a_marked_measure_changes_by_hand_only_with_the_landmarks_cleared():
    assessment = marked()
    for value in (3, None):
        with pytest.raises(Conflict, match="LBC comes from points marked"):
            correct(assessment, lbc=value)
    after = correct(assessment, lbc=3, landmarks=None)
    assert (after.landmarks, after.lbc, after.bra) == (None, 3, 5)


def test_other_values_of_a_marked_assessment_are_corrected_freely():
    assessment = marked()
    after = correct(assessment, **without(assessment.measures, "scar"), scar=2)
    assert (after.scar, after.landmarks) == (2, assessment.landmarks)


def test_a_new_marking_replaces_every_asymmetry_measure():
    after = correct(assess(bad=40), landmarks=UNSCALED)
    assert (after.lbc, after.bad, after.scar) == (None, None, 1)
    assert after.plbc == pytest.approx(2 / 24, abs=1e-4)
    assert "lbc" not in (after.prediction.inputs if after.prediction else {})


def test_it_does_so_even_for_a_caller_that_ignores_blanks():
    stored = fields.assessment_values(fresh(marked()))
    changes = fields.corrections(fields.filled(fields.clean({"landmarks": UNSCALED})), stored)
    assert changes["lbc"] is None


def test_the_api_grades_landmarks_and_returns_their_measures(score):
    answer = score(landmarks=FIVE_POINTS, scar=1, colour=1).json()
    assert (answer["predicted_grade"], answer["measures"]["bra"]) == ("good", 5)
    caveat, dissent = answer["warnings"]  # About the models, and none about the marking.
    assert "The active models disagree" in dissent
    assert "not validated here" in caveat


def test_the_api_warns_of_an_implausible_marking_and_refuses_an_impossible_one(score):
    odd = score(landmarks=FIVE_POINTS | {"scale_cm": 10}, scar=1, colour=1)
    _caveat, query, *_ = odd.json()["warnings"]
    assert "Check the scale" in query
    refused = score(landmarks=without(FIVE_POINTS, "notch"), scar=1, colour=1)
    assert (refused.status_code, refused.json()["errors"][0]["field"]) == (400, "landmarks")
