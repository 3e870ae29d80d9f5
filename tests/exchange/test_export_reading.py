"""An export reads plain values, and has to say what the models say to the pages and the API."""

import pytest

from bcct_app.clinical.eligibility import Standing
from bcct_app.exchange.exporting import records, spool
from bcct_app.grading.grader import Grader
from bcct_app.grading.models import ModelVersion, Origin
from bcct_app.patients import fields, operation_dates
from bcct_app.patients.models import Assessment
from bcct_app.tables import labelled
from tests.exchange import messy
from tests.exchange.exports import CONVENTIONS, content, frame, rows

pytestmark = pytest.mark.django_db


def from_the_models(assessment, result):
    visit = assessment.visit
    values = fields.patient_values(visit.patient) | operation_dates.first_dates(visit.patient)
    values |= fields.assessment_values(assessment) | CONVENTIONS
    values |= {"landmarks": None, "standing": visit.standing, "grade_source": visit.grade_source}
    values |= {f"panel_{name}": mean for name, mean in visit.panel_scores.items()}
    if result:
        values |= {"score": pytest.approx(result.score), "predicted_grade": result.grade}
        values["model"] = result.model.name
    return fields.filled(values)


def assessed(exported):
    return [row for row in exported if row.keys() & {"operator", *fields.FINDINGS}]


def test_each_row_is_the_flat_record_of_its_assessment_with_its_standing_and_grade():
    messy.fill(patients=30)
    live = Assessment.objects.live().by_date().for_grading()
    live = sorted(live, key=lambda each: each.visit.patient.identifier)
    assert {each.visit.standing for each in live} == set(Standing)

    stored = [from_the_models(each, each.prediction and each.prediction.result) for each in live]
    assert assessed(rows()) == stored

    published = ModelVersion.objects.get(origin=Origin.PUBLISHED)
    grade = Grader([published]).grade_visit
    afresh = [from_the_models(each, grade(each.visit.standing, each.inputs)) for each in live]
    assert assessed(rows(model=published)) == afresh != stored


def test_a_file_is_the_same_however_little_is_held_in_memory_at_a_time(monkeypatch):
    def files():
        layouts = ({"landmarks": True}, {"rows": "patient"}, {"rows": "visit", "coded": True})
        stata = frame("dta", content("dta")).to_csv()  # Without the file's time stamp.
        return [stata, *(content("csv", **choices) for choices in layouts)]

    messy.fill(patients=8)
    at_once = files()
    monkeypatch.setattr(records, "PATIENTS_AT_A_TIME", 3)
    monkeypatch.setattr(spool, "MOST_BYTES_IN_MEMORY", 1)
    monkeypatch.setattr(labelled, "_ROWS_AT_A_TIME", 4)
    assert files() == at_once
