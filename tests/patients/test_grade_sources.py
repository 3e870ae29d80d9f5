"""Whose a reference grade is decides whether outcomes and training count it."""

import pytest

from bcct_app.audit.models import Event
from bcct_app.exchange.undoing import undo_import
from bcct_app.patients.actions.assessments import correct_assessment
from bcct_app.patients.models import Source, Visit
from tests.exchange.files import load, plan, text
from tests.factories import ACTOR, DAY, assess, fresh

pytestmark = pytest.mark.django_db

AGREES = text("id,date,grade", f"P1,{DAY},good")


def reference():
    return Visit.objects.values_list("grade", "grade_source").get()


def correct(assessment, grade_source=None, **values):
    return correct_assessment(
        actor=ACTOR,
        assessment=assessment,
        revision=assessment.revision,
        values=values,
        reason="Checked",
        grade_source=grade_source,
    )


@pytest.fixture
def hers():
    return assess(grade="good", source=Source.CLINICIAN)


@pytest.mark.parametrize(
    "send",
    [
        lambda hers: load(AGREES, update=True),
        lambda hers: load(text("id,date,operator,lbc,grade", f"P1,{DAY},second,1.5,good")),
        lambda hers: assess(grade="good"),
        lambda hers: assess(grade="good", operator="second"),
        lambda hers: correct(hers, Source.IMPORT, grade="good"),
    ],
    ids=["file", "file, by another operator", "sent again", "by another operator", "corrected"],
)
def test_an_imported_grade_counts_as_imported_even_if_the_clinician_gave_the_same(hers, send):
    send(hers)
    assert reference() == ("good", "import")
    assert fresh(hers).revision > hers.revision
    detail = Event.objects.filter(action__startswith="assessment.").latest("pk").detail
    assert (detail.before, detail.after["grade_source"]) == (
        {"grade_source": "clinician"},
        "import",
    )


def test_in_a_file_that_is_a_change_to_confirm_once_and_to_undo(hers):
    assert plan(AGREES).change_lines == [
        "Row 2, Who gave the reference grade: “clinician” would become “import”."
    ]
    run = load(AGREES, update=True)
    assert not plan(AGREES).has_work
    undo_import(actor=ACTOR, run=run)
    assert reference() == ("good", "clinician")


@pytest.mark.parametrize(
    ("first", "then"), [(Source.PANEL, Source.IMPORT), (Source.IMPORT, Source.CLINICIAN)]
)
def test_agreeing_with_a_weightier_source_changes_nothing(first, then):
    stored = assess(grade="good", source=first)
    assess(grade="good", source=then)
    assert correct(stored, then, grade="good").revision == stored.revision
    assert reference() == ("good", first)


@pytest.mark.parametrize("source", [Source.IMPORT, Source.CLINICIAN])
def test_a_mended_grade_keeps_its_source(source):
    correct(assess(grade="fair", source=source), grade="poor")
    assert reference() == ("poor", source)


@pytest.mark.parametrize("sources", [("clinician", ""), ("", "clinician")])
def test_the_order_of_a_visits_rows_does_not_decide_the_source(sources):
    rows = (f"P1,{who},1.2,good,{source}" for who, source in zip("ab", sources, strict=True))
    load(text("id,operator,lbc,grade,grade_source", *rows))
    assert reference() == ("good", "import")
