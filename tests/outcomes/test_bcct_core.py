"""BCCT.core's grades against ours, on synthetic patients. Our model cuts LBC at 1, 2 and 3."""

import csv
import html
import io
import re
from datetime import date

import pytest
from django.db.models import Q

from bcct_app.audit.models import Event
from bcct_app.outcomes.bcct_core import BcctCoreComparison
from bcct_app.patients import visibility
from bcct_app.patients.models import Source
from bcct_app.reports.blocks import Table, Text, as_plain
from bcct_app.training.models import Case, Run
from tests.factories import ACTOR, model, withdraw
from tests.outcomes.cases import operate, pdf_text, seen

PAGE = "/outcomes/bcct-core/"
LBC = {"excellent": 0.5, "good": 1.5, "fair": 2.5, "poor": 3.5}


@pytest.fixture(autouse=True)
def our_model(db, monkeypatch):
    monkeypatch.setattr("bcct_app.training.agreement.RESAMPLES", 200)
    return model(position=0)


def graded(name, theirs, ours, reference="", months=24, **values):
    return seen(name, months, reference, bcct_core_grade=theirs, lbc=LBC[ours], **values)


def read():
    """The prose and the tables of each section."""
    prose, tables = {}, {}
    for section in BcctCoreComparison(ACTOR).sections():
        texts = (each.text for each in section.blocks if isinstance(each, Text))
        prose[section.name] = " ".join(texts)
        tables[section.name] = [
            {as_plain(name): cells for name, *cells in each.rows}
            for each in section.blocks
            if isinstance(each, Table)
        ]
    return prose, tables


def test_a_patient_weighs_one_however_many_visits_and_operators_she_has():
    for operator in "ABC":
        graded("P1", "good", "good", operator=operator)
    graded("P1", "good", "poor", months=36)
    graded("P2", "fair", "poor")

    prose, tables = read()

    assert "same grade 25% of the time" in prose["answer"]
    assert "they agree 75% of the time. This is from 5 assessments of 2 patients" in prose["answer"]
    assert tables["programs"][0]["Good"] == ["0", "0.5", "0", "0.5", "1.0"]
    assert tables["programs"][0]["All"] == ["0", "0.5", "0", "1.5", "2.0"]
    assert "closer to your own judgement is not known" in prose["answer"]


def test_more_operators_who_say_the_same_do_not_narrow_an_interval():
    def mark_everyone(operator):
        for number, grade in enumerate([*LBC] * 3):
            theirs = grade if number % 3 else "good"
            graded(f"P{number}", theirs, grade, grade, operator=operator)
        return read()[1]

    once, twice = mark_everyone("A"), mark_everyone("B")
    assert (once["programs"], once["reference"]) == (twice["programs"], twice["reference"])


def test_what_does_not_count_is_left_out_and_counted():
    graded("Counted", "good", "fair", "fair", months=6)
    graded("Own", "poor", "poor", "poor", source=Source.CLINICIAN)
    graded("None", "poor", "poor")
    withdraw(graded("Withdrawn", "good", "good", "good"))
    graded("Removed", "good", "good", "good")
    operate("Removed", "mastectomy", 13)
    seen("Unmeasured", 24, "good", bcct_core_grade="good", lbc=None)
    seen("Not theirs", 24, "good")

    prose, tables = read()

    assert "3 assessments of 3 patients. It leaves out 3 assessments." in prose["answer"]
    assert [list(table.values()) for table in tables["left-out"]] == [[["1"]] * 3, [["1"]] * 2]
    theirs, ours, *_ = tables["reference"]
    assert theirs["Fair"] == theirs["All"] == ["0", "1", "0", "0", "1"]
    assert ours["Fair"] == ours["All"] == ["0", "0", "1", "0", "1"]
    assert "too few patients" in prose["answer"]


@pytest.mark.parametrize(
    ("they_miss", "we_miss", "verdict"),
    [
        (8, 0, "Our grades are closer"),
        (0, 8, "BCCT.core's grades are closer"),
        (1, 0, "Neither is clearly closer"),
        (0, 0, "Neither is clearly closer"),
    ],
)
def test_a_program_is_called_closer_only_beyond_chance(they_miss, we_miss, verdict):
    for number, grade in enumerate([*LBC] * 4):
        wrong = "poor" if grade in ("excellent", "good") else "excellent"
        theirs = wrong if number < they_miss else grade
        graded(f"P{number}", theirs, wrong if number < we_miss else grade, grade)
    assert verdict in read()[0]["answer"]


def test_one_grade_throughout_gives_no_kappa_and_no_verdict():
    for number in range(10):
        graded(f"P{number}", "good", "good", "good")
    prose, tables = read()
    assert tables["programs"][1]["Weighted kappa"] == ["–"]
    assert "too few different grades" in prose["answer"]


def test_the_answer_says_when_our_model_was_trained_on_these_patients(our_model):
    first, _ = graded("P1", "good", "good", "good"), graded("P2", "good", "fair", "fair")
    assert "flatters" not in read()[0]["answer"]

    run = Run.objects.create(kind="training", model=our_model, stored_plan={}, is_synthetic=False)
    facts = {"inputs": {}, "reference": "good", "predicted": "good", "grades_off": 0}
    Case.objects.create(run=run, assessment=first, trained_on=True, contradicts=False, **facts)

    prose, tables = read()
    assert f"{our_model.name} was trained on 1 of these patients" in prose["answer"]
    assert tables["models"] == [{f"Test model [{our_model.name}]": ["Trained here", "2"]}]


def test_the_answer_says_when_our_grades_are_being_replaced(monkeypatch):
    graded("P1", "good", "good")
    monkeypatch.setattr("bcct_app.grading.regrading.notice", lambda: "Grading again.")
    assert read()[0]["answer"].startswith("Grading again.")


def test_outcomes_links_to_it_only_while_a_live_assessment_has_such_a_grade(data_manager):
    seen("P1", 24, "good")
    assert PAGE not in data_manager.get("/outcomes/").text
    assert "Import BCCT.core's export" in data_manager.get(PAGE).text

    assessment = graded("P2", "good", "good")
    assert PAGE in data_manager.get("/outcomes/").text

    withdraw(assessment)
    assert PAGE not in data_manager.get("/outcomes/").text
    assert "No assessment has a grade from both programs" in data_manager.get(PAGE).text


@pytest.mark.parametrize(
    ("year", "limit", "size"),
    [
        ("seen-2020", "Only visits made in 2020.", "1 assessment of 1 patient"),
        ("operated-2018", "Only patients operated on in 2018.", "2 assessments of 1 patient"),
    ],
)
def test_the_dates_chosen_in_outcomes_hold_here(clinician, year, limit, size):
    graded("P1", "good", "good", months=24)
    graded("P1", "good", "good", months=36)
    graded("other years", "good", "good", months=48, surgery_date=date(2019, 1, 1))
    graded("undated", "good", "good", months=None, surgery_date=None)
    link = re.search(f'href="({PAGE}[^"]*)', clinician.get(f"/outcomes/?year={year}").text)[1]
    address = html.unescape(link)
    table = clinician.get(address.replace("?", "tables.csv?")).getvalue().decode()
    for text in (clinician.get(address).text, table):
        assert limit in text
        assert f"This is from {size}. It leaves out 1 assessment." in text
        assert "to place in the chosen dates" in text


def test_downloads_hold_the_figures_name_no_patient_and_are_audited(data_manager, settings):
    graded("SECRET", "good", "fair", "fair")
    settings.DEMO = True

    text = pdf_text(data_manager.get(f"{PAGE}report.pdf").getvalue())
    table = data_manager.get(f"{PAGE}tables.csv").getvalue().decode("utf-8-sig")

    for content in (text, table):
        assert "same grade 0% of the time" in content
        assert "the patients are invented" in content
        assert "SECRET" not in content
    assert ["Good", "0", "0", "1", "0", "1"] in csv.reader(io.StringIO(table))
    assert Event.objects.filter(action="outcomes.downloaded").count() == 2


def test_patients_whom_the_reader_may_not_see_are_not_counted(monkeypatch):
    graded("P1", "good", "good")
    withdraw(graded("P2", "good", "good"))
    monkeypatch.setattr(visibility, "limit_for", lambda actor, prefix: Q(**{f"{prefix}pk": 0}))
    assert BcctCoreComparison(ACTOR).is_empty
