"""Colours that are measured within a marking, as ordinary measures of its assessment."""

import json

import pytest
from django.urls import reverse

from bcct_app.clinical.measures import COLOURS
from bcct_app.exchange.exporting import COLUMNS
from bcct_app.grading.models import ModelVersion
from bcct_app.patients.models import Assessment
from benchmarks._torsos import Conditions
from tests.api.clients import Api
from tests.clinical.markings import FIVE_POINTS, without
from tests.exchange.files import command, load, text
from tests.factories import assess, correct, fresh, model
from tests.photographs.torsos import RED_AND_SCARRED, marking_on, stored_torso, torso

pytestmark = pytest.mark.django_db


def mark(client, address, marking, **more):
    return client.post(address, {"landmarks": json.dumps(marking), **more}, follow=True)


@pytest.fixture
def marked(clinician):
    stored = stored_torso(conditions=RED_AND_SCARRED)
    mark(
        clinician,
        reverse("mark_photograph", args=[stored.public_id]),
        marking_on(stored, RED_AND_SCARRED),
    )
    return Assessment.objects.get()


def test_a_red_and_scarred_breast_is_measured_and_the_scores_stay_a_persons(marked):
    painted = torso(RED_AND_SCARRED).colours
    assert marked.skin_de == pytest.approx(painted["skin_de"], rel=0.2)
    assert marked.skin_a == pytest.approx(painted["skin_a"], rel=0.2)
    assert marked.scar_de == pytest.approx(painted["scar_de"], rel=0.3)
    assert (marked.scar, marked.colour) == (None, None)


def test_no_built_in_model_uses_them():
    assert all(set(each.features).isdisjoint(COLOURS) for each in ModelVersion.objects.all())


def test_the_preview_shows_the_regions_and_grades_as_saving_will(clinician):
    model({"skin_de": 1.0}, (2, 4, 6), position=0)
    stored = stored_torso(conditions=RED_AND_SCARRED)
    address = reverse("mark_photograph", args=[stored.public_id])
    form = mark(clinician, f"{address}?preview", marking_on(stored, RED_AND_SCARRED)).context[
        "form"
    ]
    assert form.colours.regions.keys() == {"skin", "scar", "beside_scar"}
    assert form.outcome.assessment.prediction.grade == "poor"
    mark(clinician, address, marking_on(stored, RED_AND_SCARRED))
    assert Assessment.objects.get().prediction.score == form.outcome.assessment.prediction.score


def test_taking_away_the_scars_line_takes_away_its_measure_alone(clinician, marked):
    address = reverse("edit_marking", args=[marked.public_id, marked.landmarks["photograph"]])
    page = mark(
        clinician,
        address,
        without(marked.landmarks, "scar_line"),
        revision=marked.revision,
        reason="No scar",
    )
    assert fresh(marked).scar_de is None
    assert fresh(marked).skin_de == pytest.approx(marked.skin_de, abs=0.5)
    assert "What was measured within the old marking goes: Scar ΔE." in page.text


@pytest.mark.parametrize("marking", [FIVE_POINTS, None])
def test_they_do_not_outlive_the_outlines_that_they_came_from(marked, marking):
    assert correct(marked, landmarks=marking).measures.keys().isdisjoint(COLOURS)


def test_they_do_not_outlive_the_notch(marked):
    x, y = marked.landmarks["notch"]
    corrected = correct(marked, landmarks=marked.landmarks | {"notch": [x + 20, y]})
    assert corrected.measures.keys().isdisjoint(COLOURS)


def test_one_that_is_withheld_does_not_stand_from_before(clinician):
    side_lit = Conditions(side_light=1.5)
    stored = stored_torso(conditions=side_lit)
    assessment = assess(skin_de=34.6, scar_de=30)
    address = reverse("edit_marking", args=[assessment.public_id, stored.public_id])
    marking = marking_on(stored, side_lit)
    page = mark(clinician, address, marking, revision=assessment.revision, reason="Measured")
    assert fresh(assessment).landmarks
    assert fresh(assessment).measures.keys().isdisjoint(COLOURS)
    assert "goes: Skin ΔE and Scar ΔE." in page.text


def test_a_confirmed_proposal_that_is_mended_stays_one(marked):
    proposed = correct(marked, landmarks=marked.landmarks | {"origin": "proposal"})
    mended = correct(proposed, landmarks=without(proposed.landmarks, "origin") | {"scale_cm": 24})
    assert mended.landmarks["origin"] == "proposal"


def test_they_outlive_a_change_of_scale_or_of_a_score(marked):
    corrected = correct(marked, landmarks=marked.landmarks | {"scale_cm": 24}, scar=2)
    assert (corrected.skin_de, corrected.scar_de) == (marked.skin_de, marked.scar_de)


def test_those_that_came_from_elsewhere_outlive_a_marking_that_was_not_uploaded():
    assessment = assess(lbc=None, landmarks=FIVE_POINTS, skin_de=4.5)
    assert correct(assessment, landmarks=None).skin_de == 4.5


def test_they_are_imported_exported_last_and_given_by_the_api():
    load(text("patient_id,skin_l,skin_a,skin_b,skin_de,scar_de", "P1,3,4,0,5,17.8"))
    expected = dict(zip(COLOURS, (3, 4, 0, 5, 17.8), strict=True))
    assert expected.items() <= Api().get("assessments/").json()["results"][0].items()
    (row,) = command("export_assessments").rows
    assert {name: float(row[name]) for name in COLOURS} == expected
    assert COLUMNS[57:62] == COLOURS


def test_they_are_offered_for_training(data_manager):
    assess(grade="good", skin_de=3)
    assert 'value="skin_de"' in data_manager.get(reverse("train")).text
