"""The grade must not turn, unannounced, on which model happened to fit."""

import csv
import io
from datetime import date

import numpy as np
import pytest
from django.core.management import CommandError, call_command
from django.urls import reverse
from pypdf import PdfReader

from bcct_app.api.rest.grades import graded
from bcct_app.grading import two_cohort, versions
from bcct_app.grading.grader import Result
from bcct_app.grading.presenters import Explanation
from bcct_app.patients.models import Prediction
from bcct_app.patients.presenters import Outcome
from tests import factories
from tests.factories import ACTOR, assess

pytestmark = pytest.mark.django_db


def pdf_text(client, assessment):
    content = client.get(reverse("assessment_pdf", args=[assessment.public_id])).getvalue()
    [page] = PdfReader(io.BytesIO(content)).pages
    return " ".join(page.extract_text().split())


def course_of(client, assessment):
    return client.get(assessment.visit.patient.get_absolute_url()).context["course"]


def grades(course):
    return [each.scoring and each.scoring.grade for each in course.readings]


def test_a_wide_disagreement_is_on_the_page_in_the_pdf_and_in_the_api(clinician):
    assessment = assess(lbc=2.5, scar=0, colour=0)
    warning = "The active models disagree. This case would be Fair by porto-lbc-1."
    assert assessment.prediction.grade == "excellent"
    assert warning in clinician.get(assessment.get_absolute_url()).text
    assert warning in pdf_text(clinician, assessment)
    assert warning in graded(Outcome(assessment))["warnings"]


@pytest.mark.parametrize(
    ("thresholds", "warns"),
    [((2, 3, 4), False), ((1, 2, 3), False), ((0.5, 1, 2), True), ((0.1, 0.2, 0.3), True)],
)
def test_only_the_line_between_good_and_fair_is_worth_a_warning(thresholds, warns):
    factories.use_only_the_published_rule()
    factories.model(thresholds=thresholds, position=1)
    assert any("disagree" in each for each in Outcome(assess()).warnings) == warns


def test_her_visits_are_read_through_the_one_model_that_fits_both(clinician):
    assess(assessed_on=date(2023, 3, 3), lbc=2.5, scar=0, colour=0)
    later = assess(assessed_on=date(2025, 5, 5), lbc=2.5, scar=None, colour=None)
    stored = [*Prediction.objects.order_by("created_at").values_list("grade", flat=True)]

    course = course_of(clinician, later)

    assert (course.model.name, grades(course)) == ("porto-lbc-1", ["fair", "fair"])
    assert "(porto-lbc-1). 3 Mar 2023: Fair. 5 May 2025: Fair." in pdf_text(clinician, later)
    assert "no account of Scar and Colour" in course.warning
    assert course.warning in pdf_text(clinician, later)
    assert stored == ["excellent", "fair"]
    assert Prediction.objects.count() == 2


def test_a_course_averages_operators_and_leaves_out_what_has_no_grade(clinician):
    first = assess(assessed_on=date(2023, 1, 1), surgery_date=date(2021, 1, 1), lbc=1, operator="a")
    assess(assessed_on=date(2020, 1, 1))  # Before surgery.
    factories.withdraw(assess(assessed_on=date(2024, 1, 1)))
    assert [each.visit for each in course_of(clinician, first).readings] == [first.visit]
    assess(assessed_on=date(2023, 1, 1), lbc=3, operator="b")
    assess(assessed_on=date(2025, 1, 1))

    readings = course_of(clinician, first).readings

    assert [each.scoring.inputs["lbc"] for each in readings] == [2, 1.2]


def test_where_no_model_fits_every_visit_the_page_says_so(clinician):
    versions.set_active(actor=ACTOR, versions=[factories.model(), factories.model({"bra": 1.0})])
    first = assess(assessed_on=date(2023, 1, 1))
    assess(assessed_on=date(2024, 1, 1), lbc=None, bra=1)
    assert "cannot be read as a change" in course_of(clinician, first).explanation
    assess(assessed_on=date(2025, 1, 1))
    course = course_of(clinician, first)
    assert grades(course) == ["good", None, "good"]
    assert "No active model fits every visit" in course.explanation


def test_an_export_can_be_scored_by_one_model(data_manager, capsys):
    assess("A", lbc=2.5, scar=0, colour=0)
    assess("B", lbc=None, bra=1)
    assess("C", surgery_date=date(2025, 1, 1))
    response = data_manager.post(reverse("export"), {"format": "csv", "model": "porto-lbc-1"})
    call_command("export_assessments", "--model=porto-lbc-1")

    for text in response.getvalue().decode("utf-8-sig"), capsys.readouterr().out:
        rows = csv.DictReader(io.StringIO(text))
        results = [(row["score"], row["predicted_grade"], row["model"]) for row in rows]
        assert results == [("2.5", "fair", "porto-lbc-1"), ("", "", ""), ("", "", "")]
    crossed = factories.model(thresholds=(2, 1, 3))
    with pytest.raises(CommandError, match="thresholds cross"):
        call_command("export_assessments", f"--model={crossed.name}")


@pytest.mark.parametrize("name", [*two_cohort.NAMES, *two_cohort.PORTO_NAMES])
def test_no_grade_outside_the_headline_is_as_likely_as_the_one_given(name):
    model = versions.named(name)
    for score in np.linspace(0, 2 * model.rule.thresholds[-1], 200):
        explanation = Explanation(Result(model, {}, score, model.rule.grade(score)), {})
        percents = {each.grade: each.percent for each in explanation.chances}
        best, worst = explanation.span[0].rank, explanation.span[-1].rank
        outside = [p for grade, p in percents.items() if not best <= grade.rank <= worst]
        assert max(outside) < percents[explanation.result.grade]


def test_the_headline_is_a_range_where_the_grade_given_is_not_the_likeliest(clinician):
    torn, plain = assess("A", lbc=2.25, scar=None), assess("B", lbc=1.3, scar=None)
    assert torn.prediction.grade == "fair"
    assert "Predicted grade: Good to Fair" in pdf_text(clinician, torn)
    assert "Fair, which is the grade on record" in clinician.get(torn.get_absolute_url()).text
    assert Outcome(plain).explanation.headline == "Good"
