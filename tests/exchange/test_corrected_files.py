"""A file that comes again, mended: its near twins, its new rows and what it has dropped."""

from datetime import date

import pytest

from bcct_app.core.models import Conflict
from bcct_app.exchange import import_plan, importing, undoing
from bcct_app.exchange.models import Import
from bcct_app.patients.actions.erasure import erase_patient
from bcct_app.patients.models import Assessment, Patient, Visit
from bcct_app.spreadsheets import Options
from tests.exchange.files import load, plan, reading, stored, text
from tests.exchange.pages import submit, upload
from tests.factories import ACTOR, assess, correct

pytestmark = pytest.mark.django_db

HEADER = "id,date,visit,operator,lbc (cm),bra (cm),grade"
FIRST = "A,2024-03-14,,AB,1.5,2.5,good"


def correcting(*lines):
    return import_plan.plan(ACTOR, reading(text(HEADER, *lines)), Options(twins="correct"))


def apply(planned):
    return importing.apply_import(actor=ACTOR, plan=planned, update=True)


@pytest.mark.parametrize(
    ("row", "is_twin"),
    [
        ("A,2022-11-02,,AB,1.5,2.5,good", True),  # The same measures.
        ("A,2024-03-15,,AB,4.5,3.5,poor", True),
        ("A,2024-08-14,,AB,4.5,3.5,poor", True),
        ("A,2024-03-14,,A.B.,4.5,3.5,good", True),
        ("A,2024-03-14,year 1,AB,4.5,3.5,good", True),
        ("A,2025-03-14,,AB,4.5,3.5,poor", False),
        ("A,2024-03-20,,CD,4.5,3.5,poor", False),
        ("B,2024-03-14,,AB,1.5,2.5,good", False),
    ],
)
def test_which_rows_are_near_twins(row, is_twin):
    load(text(HEADER, FIRST))
    assert bool(plan(text(HEADER, row)).near_twins.first) == is_twin


def test_a_row_is_no_twin_of_one_that_the_file_still_has_or_of_another_label():
    load(text(HEADER, FIRST, "B,,year 1,AB,1.5,2.5,"))
    again = plan(text(HEADER, FIRST, "A,2024-03-15,,AB,1.5,2.5,", "B,,year 3,AB,1.6,2.5,"))
    assert (again.near_twins.first, again.new) == ([], 2)


def test_in_a_file_that_is_otherwise_stored_any_replaced_row_is_a_twin():
    load(text(HEADER, FIRST, "B,2024-03-14,,AB,1.5,2.5,good"))
    (twin,) = plan(text(HEADER, FIRST, "B,2021-07-02,,CD,4.5,3.5,poor")).near_twins.first
    assert (twin.stored, twin.in_file) == ("14 Mar 2024, by AB", "2 Jul 2021, by CD")


def test_a_command_warns_and_adds_unless_told_to_correct(run):
    load(text(HEADER, FIRST))
    mended = [HEADER, "A,2024-03-04,,AB,4.5,3.5,poor"]
    tried = run(mended, "--dry-run")
    assert "--twins correct" in tried.err
    assert "Row 2 is new: A, a known patient (4 Mar 2024, by AB)." in tried.err
    assert run(mended, "--twins", "correct", "--update").out.endswith("0 unchanged, 1 changed\n")
    assert [(each["assessed_on"], each["grade"]) for each in stored()] == [
        (date(2024, 3, 4), "poor")
    ]
    assert Visit.objects.count() == 1


def test_the_page_asks_and_shows_the_correction_as_a_change(clinician):
    load(text(HEADER, FIRST))
    page = upload(clinician, HEADER, "A,2024-03-14,,CD,1.5,2.5,good")
    assert "Choose an answer" in submit(page, confirm=1).text
    page = submit(page, twins="correct")
    assert "<td>Measured by</td><td>AB</td><td>CD</td>" in page.text
    submit(page, confirm=1, update="on")
    assert [each["operator"] for each in stored()] == ["CD"]


@pytest.mark.parametrize(
    "mended",
    [
        ["A,2024-03-04,,AB,1.5,2.5,poor", "A,2024-03-04,,CD,1.6,2.6,poor"],
        ["A,2024-03-04,,AB,1.5,2.5,poor", "A,2024-03-14,,CD,1.6,2.6,good"],
        ["A,2024-03-14,year 1,AB,1.5,2.5,", "A,2024-03-14,year 1,CD,1.9,2.6,"],
        ["A,2024-03-04,,AB,1.5,2.5,", "A,2024-03-04,,CD,1.6,2.6,", "A,2024-03-04,,EF,3,3,fair"],
    ],
)
def test_correcting_gives_what_the_mended_file_alone_would_and_can_be_undone(mended):
    def essentials():
        names = ("assessed_on", "visit", "operator", "lbc", "predicted")
        return [[each.get(name) for name in names] for each in stored()]

    undone = load(text(HEADER, *mended))
    wanted, grades = essentials(), [each.get("grade", "good") for each in stored()]
    undoing.undo_import(actor=ACTOR, run=undone)
    load(text(HEADER, FIRST, "A,2024-03-14,,CD,1.6,2.6,good"))
    before = stored()

    run = apply(correcting(*mended))
    assert (essentials(), [each["grade"] for each in stored()]) == (wanted, grades)
    undoing.undo_import(actor=ACTOR, run=run)
    assert (stored(), Visit.objects.count()) == (before, 1)


def test_a_blank_operator_corrects_the_values_and_erases_nobody():
    load(text(HEADER, FIRST))
    apply(correcting("A,2024-03-14,,,4.5,2.5,"))
    assert [(each["operator"], each["lbc"]) for each in stored()] == [("AB", 4.5)]


def test_a_twin_that_was_edited_after_the_check_is_not_corrected():
    load(text(HEADER, FIRST))
    planned = correcting("A,2024-03-04,,AB,1.5,2.5,good")
    correct(Assessment.objects.get(), lbc=3)
    with pytest.raises(Conflict, match="changed after the file was checked"):
        apply(planned)


def test_an_emptied_cell_is_said_to_stay_on_record(clinician, run):
    header = "id,mastectomy_date,lbc,bra"
    run([header, "A,2021-11-30,1.5,2.5"])
    said = run([header, "A,,1.5,"]).err
    assert "Row 2, Date of mastectomy: her record holds “2021-11-30”" in said
    assert "Row 2, BRA: her record holds “2.5”" in said
    page = upload(clinician, header, "A,,1.5,2.5")
    assert "<td>Date of mastectomy</td><td>2021-11-30</td>" in page.text
    assert "every row is stored already" not in page.text


def test_nothing_is_missed_that_another_row_gives_or_that_has_no_column():
    assess("A", operator="AB", grade="good", arm="Boost")
    assess("A", operator="CD")
    lines = ["id,date,operator,arm,grade", "A,2024-03-14,AB,,", "A,2024-03-14,CD,Boost,good"]
    assert plan(text(*lines)).kept.first == []


def test_a_deleted_row_is_said_to_stay_on_record():
    load(text(HEADER, FIRST, "A,2025-05-20,,AB,4.5,3.5,poor"))
    (kept,) = plan(text(HEADER, FIRST)).kept.first
    assert kept.value == "20 May 2025, by AB"


class TestFileNames:
    def test_earlier_imports_show_them(self, clinician, data_manager, run):
        submit(upload(clinician, "id,lbc", "A,1.5", name="<b>audit.csv"), confirm=1)
        upload(clinician, "id,lbc", "B,1.5", name="waiting.csv")
        run(["id,lbc", "C,1.5"])
        listed = data_manager.get("/imports/").text
        assert all(
            each in listed for each in ("&lt;b&gt;audit.csv", "waiting.csv", "synthetic.csv")
        )

    def test_erasure_takes_those_that_may_be_hers(self, clinician):
        files = {
            "Maria Silva.csv": ["H-77,1.5"],
            "with h-77.csv": ["B,1.5", "C,1.5"],
            "audit.csv": ["H-77,1.5", "D,1.5", "E,1.5"],
            "Ana Reis.csv": ["F,1.5"],
        }
        for name, rows in files.items():
            submit(upload(clinician, "id,lbc", *rows, name=name), confirm=1)
        undoing.undo_import(actor=ACTOR, run=Import.objects.latest("pk"))
        erase_patient(actor=ACTOR, patient=Patient.objects.get(identifier="H-77"))
        assert {each.file_name for each in Import.objects.all()} == {"", "audit.csv"}


def test_only_the_ticked_twins_are_corrected(clinician):
    load(text(HEADER, FIRST, "B,2024-03-14,,AB,1.5,2.5,good"))
    page = upload(clinician, HEADER, "A,2024-03-04,,AB,1.5,2.5,", "B,2024-04-04,,AB,1.7,2.5,")
    hers = Assessment.objects.get(visit__patient__identifier="A")
    submit(submit(page, ticked_twins=[hers.pk]), confirm=1, update="on")
    assert [each["patient_id"] for each in stored()] == ["A", "B", "B"]


def test_a_date_can_be_corrected_on_to_another_operators_visit():
    load(text(HEADER, FIRST, "A,2024-03-24,,CD,1.6,2.6,"))
    before = stored()
    planned = correcting("A,2024-03-14,,CD,1.6,2.6,fair")
    assert ("Reference grade", "good", "fair") in [each[2:] for each in planned.changes.first]
    apply(planned)
    assert [(each["assessed_on"].day, each["grade"]) for each in stored()] == [(14, "fair")] * 2
    undoing.undo_import(actor=ACTOR, run=Import.objects.latest("pk"))
    assert stored() == before


def test_the_same_measures_at_another_labelled_visit_are_no_twin():
    load(text(HEADER, "A,2024-03-14,year 1,AB,1.5,2.5,"))
    assert not plan(text(HEADER, "A,2025-04-14,year 2,AB,1.5,2.5,")).near_twins.first


def test_a_twin_is_shown_as_the_file_has_it():
    load(text(HEADER, FIRST))
    (twin,) = plan(text(HEADER, "A,2024-03-14,,,1.5,2.5,")).near_twins.first
    assert (twin.stored, twin.in_file) == ("14 Mar 2024, by AB", "14 Mar 2024")


def test_a_wide_row_that_has_been_emptied_is_said_to_stay_on_record():
    load(text("id,arm,lbc y1,lbc y3", "A,X,1.5,2.5"))
    emptied = plan(text("id,arm,lbc y1,lbc y3", "A,X,,"))
    assert [each.value for each in emptied.kept.first] == ["y1", "y3"]
    assert not plan(text("id,arm", "A,X")).kept.first
