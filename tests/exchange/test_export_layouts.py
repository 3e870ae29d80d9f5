"""Who and what is exported, with a row for each assessment, each visit or each patient."""

import csv
import io
import re
from datetime import date

import openpyxl
import pytest
from django.core.exceptions import ValidationError
from django.db import transaction
from hypothesis import example, given, settings
from hypothesis import strategies as st

from bcct_app.audit.models import Event
from bcct_app.exchange.exporting import records, wide, write_template
from bcct_app.grading.grader import Grader
from bcct_app.patients.models import Visit
from tests.clinical.markings import FIVE_POINTS
from tests.exchange.exports import CONVENTIONS, judge, operate, rows, table, unmeasured_visit
from tests.factories import assess, model, register, variable, withdraw
from tests.outcomes.cases import report
from tests.releases.freeze import RELEASES

pytestmark = pytest.mark.django_db


@pytest.mark.parametrize(("name", "coded"), [("export.csv", False), ("coded.csv", True)])
@pytest.mark.parametrize("release", RELEASES, ids=lambda release: release.name)
def test_released_columns_keep_their_places(release, name, coded):
    variable("Age")
    headers = next(csv.reader(io.StringIO((release / name).read_text())))
    # The frozen unit's own variables are no columns of ours.
    released = tuple(each for each in headers if each not in ("patient_age", "visit_fibrosis"))
    assert table(coded=coded, variables=True).headers[: len(released)] == released


def test_new_columns_follow_the_colours_and_only_filled_landmarks_come():
    variable("Fibrosis", "visit", categories=["None", "Marked"])
    variable("Age")
    own = {"patient_age": 61, "visit_fibrosis": "Marked", "bcct_core_grade": "fair"}
    assess("A", lbc=None, landmarks=FIVE_POINTS, **own)
    assess("B")
    last = ("scar_de", "bcct_core_grade", "study", "centre", "visit_fibrosis", "patient_age")
    assert table().headers[-6:] == last
    points = {f"{name}_{axis}" for name in FIVE_POINTS for axis in "xy"}
    assert set(table(landmarks=True).headers) - set(table().headers) - {"scale_cm"} == points
    marked, unmarked = rows(landmarks=True)
    assert marked.items() >= (own | {"notch_x": 300, "image_right_lowest_y": 280}).items()
    assert unmarked.keys().isdisjoint([*points, *own])


def test_landmarks_are_refused_where_operators_are_averaged():
    with pytest.raises(ValidationError, match="Choose a row for each assessment"):
        table(landmarks=True, rows="visit")
    assert not Event.objects.filter(action="assessments.exported").exists()


def test_the_template_has_the_variables_and_lists_the_categories_that_excel_can():
    variable("Age")
    variable("Fibrosis", "visit", categories=["None", "Marked"])
    variable("Smoking", categories=["No", "Yes, daily"])
    write_template(file := io.BytesIO())
    sheet = openpyxl.load_workbook(file).active
    assert next(sheet.values)[-3:] == ("patient_age", "visit_fibrosis", "patient_smoking")
    lists = [each.formula1 for each in sheet.data_validations.dataValidation]
    assert lists == ['"excellent,good,fair,poor"', '"left,right,both"', '"None,Marked"']


@pytest.mark.parametrize("layout", ["assessment", "visit", "patient"])
def test_a_patient_who_was_never_assessed_has_one_row(layout):
    variable("Age")
    treatment = {"arm": "Boost", "surgery_date": date(2020, 1, 2), "patient_age": 55}
    register("R1", **treatment)
    operate("R1", "mastectomy", date(2021, 3, 4))
    expected = {"patient_id": "R1", "mastectomy_date": date(2021, 3, 4), **treatment}
    assert rows(rows=layout) == [expected | CONVENTIONS]


def test_a_visit_without_a_live_assessment_is_exported_if_outcomes_sees_it():
    unmeasured_visit(register("Photographed"), label="year 1")
    rated = assess("Rated", operator="Costa")
    judge(rated.visit, grade="poor", grade_source="panel")
    withdraw(rated)
    withdraw(assess("Withdrawn", grade="good"))

    photographed, rated, withdrawn = rows()
    visit = {"standing": "standard", **CONVENTIONS}
    assert photographed == visit | {
        "patient_id": "Photographed",
        "assessed_on": date(2024, 6, 1),
        "visit": "year 1",
    }
    assert rated == visit | {
        "patient_id": "Rated",
        "assessed_on": date(2024, 3, 14),
        "grade": "poor",
        "grade_source": "panel",
    }
    assert withdrawn == {"patient_id": "Withdrawn", **CONVENTIONS}
    assert [len([*each.patient.visits()]) for each in report().results] == [1, 1, 0]


def test_patients_come_in_order_in_a_fixed_number_of_queries(
    monkeypatch, django_assert_max_num_queries
):
    for number in (3, 1, 4, 5, 9, 2, 6, 8, 7, 0):
        assess(f"P{number}", surgeon=f"Surgeon {number}")
        assess(f"P{number}", assessed_on=None)
    for layout in ("assessment", "visit"):
        with django_assert_max_num_queries(20):
            whole = rows(rows=layout)
    monkeypatch.setattr(records, "PATIENTS_AT_A_TIME", 3)
    assert rows(rows="visit") == whole
    order = [(row["patient_id"], "assessed_on" in row) for row in whole]
    assert order == sorted(order)
    assert len(order) == 20


def test_a_visit_has_its_operators_means_and_is_scored_from_the_complete_ones():
    both = model({"lbc": 1.0, "scar": 1.0}, (1, 4, 5), position=0)
    assess(operator="a", lbc=1, scar=1, bra=2, notes="Tired", bcct_core_grade="good")
    assess(operator="b", lbc=2, scar=2)
    assess(operator="c", lbc=9, scar=None, colour=None)
    withdraw(assess(operator="d", lbc=20))

    (row,) = rows(rows="visit")
    means = {"lbc": 4, "scar": 1.5, "bra": 2, "bcct_core_grade": "good"}
    result = {"score": 3, "predicted_grade": "good", "model": both.name}
    assert row.items() >= (means | result | {"assessments": 3, "scored_from": 2}).items()
    assert {"operator", "notes"}.isdisjoint(table(rows="visit").headers)


def test_a_panels_scores_come_first_and_the_grade_is_the_one_in_outcomes():
    both = model({"lbc": 1.0, "scar": 1.0}, (1, 4, 5), position=0)
    assess(operator="a", lbc=1, scar=0, bcct_core_grade="good")
    assess(operator="b", lbc=2, scar=None, bcct_core_grade="fair")
    judge(Visit.objects.get(), panel_scar=3)

    (row,) = rows(rows="visit")
    assert (row["score"], row["predicted_grade"], row["scar"]) == (4.5, "fair", 0)
    assert "bcct_core_grade" not in row
    (counted,) = report(grades="predicted", model=both.name).results
    assert (counted.visit.scoring.score, counted.visit.scoring.grade) == (4.5, "fair")


def test_scores_of_different_models_are_never_averaged():
    second, first = model({"lbc": 100.0}, position=0), model({"bra": 1.0}, position=0)
    assess(operator="a", lbc=1)
    assess(operator="b", lbc=3, bra=2.5)
    assert [row["model"] for row in rows()] == [second.name, first.name]
    (stored,), (chosen,) = rows(rows="visit"), rows(rows="visit", model=second)
    assert (stored["model"], stored["score"], stored["scored_from"]) == (first.name, 2.5, 1)
    assert (chosen["model"], chosen["score"], chosen["scored_from"]) == (second.name, 200, 2)


@pytest.mark.parametrize("has_model", [False, True])
def test_a_visit_after_a_mastectomy_has_its_measures_and_no_grade(has_model):
    assess()
    operate("P1", "mastectomy", date(2023, 1, 1))
    (row,) = rows(rows="visit", model=Grader.active().models[0] if has_model else None)
    assert (row["standing"], row["lbc"]) == ("mastectomy", 1.2)
    assert row.keys().isdisjoint(["score", "predicted_grade", "model"])


def visits(identifier, *labels):
    """The LBC of each is its number among hers."""
    for number, label in enumerate(labels, 1):
        assess(identifier, assessed_on=date(2000 + number, 1, 1), visit=label, lbc=number)


def lbcs(**choices):
    made = rows(rows="patient", **choices)
    return [{name: row[name] for name in row if name.startswith("lbc_")} for row in made]


def test_a_patients_row_has_a_group_for_each_label_in_their_usual_order():
    visits("A", "Pré-op", "6 months", "Year 1")
    visits("B", "6 months", "Year 1")
    assess("B", assessed_on=date(2002, 1, 1), visit="Year 1", operator="b", lbc=3, bra=1)
    register("C", arm="Boost")
    assert lbcs() == [
        {"lbc_pre_op": 1, "lbc_6_months": 2, "lbc_year_1": 3},
        {"lbc_6_months": 1, "lbc_year_1": 2.5},
        {},
    ]
    headers = table(rows="patient").headers
    assert headers[:5] == ("patient_id", "arm", *CONVENTIONS, "assessed_on_pre_op")
    assert [name for name in headers if name.startswith(("lbc", "bra"))] == [
        *("lbc_pre_op", "lbc_6_months", "lbc_year_1", "bra_year_1")
    ]


def test_a_visit_that_its_label_does_not_identify_goes_by_its_number():
    visits("A", "year 1", "", "recall", "recall")
    assert lbcs() == [{"lbc_year_1": 1, "lbc_visit_2": 2, "lbc_visit_3": 3, "lbc_visit_4": 4}]


def test_her_second_visit_does_not_pass_for_the_one_labelled_visit_2():
    visits("A", "Visit 2", "")
    assert lbcs() == [{"lbc_visit_2": 1, "lbc_other_2": 2}]


def test_a_label_that_gives_no_name_of_its_own_is_numbered_and_the_codebook_says_which():
    visits("A", "year-1", "1年", "year 1")
    visits("B", "year 1")
    assert lbcs() == [{"lbc_label_1": 1, "lbc_label_2": 2, "lbc_year_1": 3}, {"lbc_year_1": 1}]
    labels = {each.name: each.label for each in table(rows="patient").columns}
    assert labels["lbc_label_2"] == "Lower breast contour, 1年"


LABELS = [
    *("", "year 1", "year-1", "Year 1+", "1年", "術後", "visit 1", "label 1", "other 2", "???"),
    *("scale", "source x", "x", "de x", "sixteen letters.", "exactly 16 signs", "fibrosis x"),
    *("twelve months after radiotherapy", "twelve months after radiotherapy, again"),
]


@pytest.mark.parametrize(("format", "longest"), [("dta", 32), ("sav", 64)])
@settings(max_examples=10, derandomize=True, deadline=None, database=None)
@given(st.lists(st.lists(st.sampled_from(LABELS), min_size=1, max_size=5), min_size=1, max_size=2))
@example([LABELS])
def test_no_visit_is_lost_and_names_are_valid_whatever_the_labels(format, longest, cohort):
    with transaction.atomic():
        labels = ("Fibrosis", "Satisfaction breasts a", "Satisfaction breasts b")
        own = [variable(label, "visit").name for label in labels]
        for patient, labels in enumerate(cohort):
            for number, label in enumerate(labels):
                values = {name: 1000 * place + number for place, name in enumerate(own)}
                occasion = {"assessed_on": date(2000 + number, 1, 1), "visit": label}
                assess(f"P{patient}", grade="good", scar_de=number, **occasion, **values)
        long = rows(rows="visit")
        headers = table(rows="patient", format=format).headers
        assert len(set(headers)) == len(headers)
        assert all(re.fullmatch(rf"[a-z][a-z0-9_]{{0,{longest - 1}}}", name) for name in headers)
        for row in rows(rows="patient", format=format):
            hers = {"patient_id": row["patient_id"], **CONVENTIONS}
            expected = list(hers.values())
            for each in long:
                if each["patient_id"] == row["patient_id"]:
                    expected += [value for name, value in each.items() if name not in hers]
            assert sorted(map(str, row.values())) == sorted(map(str, expected))
        transaction.set_rollback(True)


def test_too_many_columns_are_refused_with_the_way_out(monkeypatch):
    visits("A", "year 1", "year 2")
    width = len(table(rows="patient").headers)
    monkeypatch.setattr(wide, "MOST_COLUMNS", width)
    table(rows="patient")
    monkeypatch.setattr(wide, "MOST_COLUMNS", width - 1)
    with pytest.raises(ValidationError, match=rf"need {width} columns.*a row for each visit"):
        table(rows="patient")
