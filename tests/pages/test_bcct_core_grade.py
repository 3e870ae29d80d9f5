"""BCCT.core's grade is kept and shown beside ours, and is never a reference grade."""

import json

import pytest

from bcct_app.cohorts.inclusion import Inclusion
from bcct_app.cohorts.selection import Selection
from tests.api.clients import ASSESSMENT, CASE, Api, refusal
from tests.clinical.markings import FIVE_POINTS
from tests.factories import assess, fresh
from tests.pages.forms import NEW, confirmed, correction, move, words
from tests.panels import factories as panels

pytestmark = pytest.mark.django_db


def test_it_is_shown_as_bcct_cores_and_only_where_there_is_one(clinician):
    shown = words(clinician.get(assess(bcct_core_grade="poor").get_absolute_url()))
    assert "BCCT.core's grade Poor" in shown
    assert "Reference grade" not in shown
    plain = assess("P2").get_absolute_url()
    for address in (plain, f"{plain}correct/", NEW):
        assert "BCCT.core's grade" not in words(clinician.get(address))


def test_it_is_never_a_training_label_nor_an_input():
    assessment = assess(bcct_core_grade="poor")
    assert (assessment.visit.grade, assessment.prediction.grade) == ("", "good")
    assert not Inclusion.take(Selection(), ["lbc"]).rows
    assess("P2", bcct_core_grade="poor", grade="fair")
    assert [row.grade for row in Inclusion.take(Selection(), ["lbc"]).rows] == ["fair"]


def test_it_is_corrected_and_cleared_on_the_correction_form(clinician):
    assessment = assess("0012", bcct_core_grade="poor")
    address = f"{assessment.get_absolute_url()}correct/"
    assert clinician.get(address).context["form"]["bcct_core_grade"].value() == "poor"
    for grade in ("fair", ""):
        clinician.post(address, correction(assessment, bcct_core_grade=grade))
        assert fresh(assessment).bcct_core_grade == grade
    history = words(clinician.get(f"{assessment.visit.patient.get_absolute_url()}history/"))
    assert "BCCT.core's grade: Poor → Fair" in history


def test_it_and_the_visits_variables_survive_every_form_that_does_not_send_them(
    clinician, fibrosis
):
    assessment = assess("0012", bcct_core_grade="poor", visit_fibrosis="Mild")
    page = assessment.get_absolute_url()
    clinician.post(f"{page}correct/", correction(assessment, lbc="3"))
    clinician.post(f"{page}mark/", correction(assessment, landmarks=json.dumps(FIVE_POINTS)))
    clinician.post(f"{page}unmark/", correction(assessment))
    confirmed(clinician, *move(fresh(assessment), "B"))
    after = fresh(assessment)
    assert after.revision == assessment.revision + 4
    assert (after.bcct_core_grade, after.visit.variables) == ("poor", {"visit_fibrosis": "Mild"})


def test_a_rater_sees_neither_it_nor_a_variable(fibrosis):
    visit = panels.visit(bcct_core_grade="poor", visit_fibrosis="Marked")
    panel = panels.panel(visit, opened=False)
    rater = panels.seated(panel)
    panels.open_next(panel)
    case = rater.get(f"/rate/{panel.public_id}/1/1/")
    assert case.status_code == 200
    assert "BCCT.core" not in words(case)
    assert "Fibrosis" not in words(case)
    assert rater.get(visit.assessments.get().get_absolute_url()).status_code == 403


def test_a_system_stores_and_clears_it_but_cannot_grade_with_it():
    api, theirs = Api(), {"bcct_core_grade": "poor"}
    stored = api.post("assessments/", ASSESSMENT | theirs).json()
    assert (stored["bcct_core_grade"], stored["grade"]) == ("poor", None)
    clearing = {"bcct_core_grade": None, "reason": "A slip"}
    cleared = api.patch(f"assessments/{stored['id']}/", clearing, if_match="*")
    assert cleared.json()["bcct_core_grade"] is None
    assert refusal(api.post("score/", CASE | theirs)) == (400, "bcct_core_grade")
