"""Files with a row for each patient, and a group of columns for each visit."""

import random
from datetime import date

import pytest
from django.core.management import CommandError
from hypothesis import given, settings
from hypothesis import strategies as st

from bcct_app.patients.models import Patient
from bcct_app.spreadsheets.visit_names import split_visit
from tests.exchange.files import command, reading, stored, text, values, workbook
from tests.exchange.pages import submit, upload
from tests.factories import assess

pytestmark = pytest.mark.django_db


def visits(*names):
    return [tuple(each.get(name) for name in ("visit", *names)) for each in stored()]


@pytest.mark.parametrize(
    ("header", "rest", "visit"),
    [
        ("LBC (mm) year 1", "LBC (mm)", "year 1"),
        ("LBC_12m", "LBC", "12m"),
        ("lbc12m", "lbc", "12m"),
        ("Year 3: Scar (0-3)", "Scar (0-3)", "Year 3"),
        ("Colour at 6 months", "Colour", "6 months"),
        ("LBC (V2) (cm)", "LBC (cm)", "V2"),
        ("baseline_bra", "bra", "baseline"),
    ],
)
def test_a_time_in_a_header_is_a_visit(header, rest, visit):
    assert split_visit(header) == (rest, visit)


@pytest.mark.parametrize(
    "header", ["LBC 2", "LBC left", "Scar rater 1", "LBC_E2", "BAD (cm2)", "LBC 2 mm", "cX2L"]
)
def test_what_could_be_anything_else_is_not(header):
    assert split_visit(header) == (header, "")


@settings(max_examples=60, derandomize=True, deadline=None, database=None)
@given(
    cohort=st.lists(
        st.dictionaries(st.sampled_from(["year 1", "3y", "Month 60"]), st.integers(1, 99)),
        min_size=1,
        max_size=4,
    ),
    form=st.sampled_from(["{name} {visit}", "{visit}_{name}", "{name} ({visit})"]),
    seed=st.integers(0, 100),
)
def test_a_wide_file_gives_what_the_long_one_does(cohort, form, seed):
    def cells(size):
        return {"LBC (mm)": size, "Scar (1-4)": size % 4 + 1, "Date": f"2020-01-{size % 28 + 1:02}"}

    columns = [(name, visit) for name in cells(1) for visit in ("year 1", "3y", "Month 60")]
    random.Random(seed).shuffle(columns)
    wide = [["id", "arm", *(form.format(name=name, visit=visit) for name, visit in columns)]]
    long = [["id", "arm", "visit", *cells(1)], ["none", "A"]]
    for number, hers in enumerate(cohort):
        own = [cells(hers[visit])[name] if visit in hers else "" for name, visit in columns]
        wide.append([f"P{number}", "A", *own])
        long += [[f"P{number}", "A", visit, *cells(size).values()] for visit, size in hers.items()]

    def in_order(rows):
        return sorted(values(workbook(*rows)), key=lambda row: (row["patient_id"], row["visit"]))

    assert in_order(wide) == in_order(long)


def test_a_visit_that_she_did_not_have_is_not_made_and_she_is_still_enrolled(run):
    run(["id,arm,operator,lbc y1,lbc y3", "A,Boost,AB,1.5,NA", "B,Boost,AB,,"])
    assert visits("lbc", "operator") == [("y1", 1.5, "AB")]
    assert Patient.objects.get(identifier="B").arm.name == "Boost"


@pytest.mark.parametrize("is_merged", [True, False])
def test_visits_written_above_their_columns_reach_no_further(is_merged):
    above = ["", "Year 1", "", "Year 3", "", "", ""]
    rows = [
        above,
        ["id", "LBC", "BRA", "LBC", "BRA", "Notes", "Arm"],
        ["A", 1, 2, 3, 0.5, "Hi", "X"],
    ]

    def merge(sheet):
        sheet.merge_cells("B1:C1")
        sheet.merge_cells("D1:E1")

    lines = (",".join(map(str, row)) for row in rows)
    content = workbook(*rows, change=merge) if is_merged else text(*lines)
    found = [(row["visit"], row["lbc"], row["bra"], row["notes"]) for row in values(content)]
    assert found == [("Year 1", 1, 2, "Hi"), ("Year 3", 3, 0.5, "Hi")]


def test_any_column_can_be_given_its_visit(run):
    lines = ["id,LBC_E1,LBC_E2", "A,1.5,2.5"]
    options = ["--column", "LBC_E1=lbc@Year 1", "--column", "LBC_E2=lbc@Year 3"]
    scored = run(lines, *options, program="score").rows
    assert [row["visit"] for row in scored] == ["Year 1", "Year 3"]
    run(lines, *options)
    assert visits("lbc") == [("Year 1", 1.5), ("Year 3", 2.5)]


def test_the_page_asks_for_the_visits_of_twin_columns_and_remembers_them(clinician):
    page = upload(clinician, "id,LBC,LBC", "A,1.5,2.5")
    assert "give each its visit" in page.text
    submit(submit(page, visit_2="first", visit_3="second"), confirm=1)
    submit(upload(clinician, "id,LBC,LBC", "B,,3.5"), confirm=1)
    assert visits("lbc") == [("first", 1.5), ("second", 2.5), ("second", 3.5)]


def test_a_grade_that_could_be_of_either_visit_is_asked_about(run):
    with pytest.raises(CommandError, match="“grade” has no visit"):
        run(["id,lbc y1,lbc y3,grade", "A,1.5,2.5,good"])


def test_a_long_file_with_a_copy_of_the_baseline_is_read_as_it_always_was(run):
    output = run(["id,lbc,lbc baseline", "A,1.5,0.5"])
    assert visits("lbc") == [(None, 1.5)]
    assert "seems to be of another visit" in output.err


def test_a_fault_names_its_own_column_once_and_keeps_the_whole_row_out():
    read = reading(text("id,side,lbc y1,lbc y3", "A,up,1.5,x", "B,left,1.5,2.5"))
    assert [(each.row, each.column) for each in read.remarks.faults] == [(2, "side"), (2, "lbc y3")]
    assert {row.patient_id for row in read.rows} == {"B"}


def test_our_own_row_for_each_patient_is_read_back(run):
    assess(visit="year 1", grade="good")
    assess(visit="year 3", assessed_on=date(2025, 3, 14), lbc=2.9)
    before, exported = stored(), command("export_assessments", "--rows", "patient").out
    Patient.objects.all().delete()
    assert "each visit's means" in run(exported.encode()).err
    assert stored() == before


def test_two_spellings_of_one_time_are_one_visit(run):
    run(["id,lbc_12m (cm),scar_1y (0-3),colour m12 (0-3),lbc_36m (cm)", "A,1.2,3,3,2"])
    assert visits("scar", "colour", "predicted")[0] == ("12m", 3, 3, "poor")
    with pytest.raises(CommandError, match="would each be read as LBC"):
        run(["id,LBC_pre_op,LBC_preop", "A,1.5,2.5"])


def test_numbered_columns_are_visits_if_each_has_its_date(run):
    run(["id,Date 1,LBC 1,Date2,LBC_2", "A,2021-01-20,1.5,2023-01-20,2.5"])
    assert visits("lbc") == [("visit 1", 1.5), ("visit 2", 2.5)]


def test_a_file_of_grades_with_one_timed_column_is_not_wide(run):
    output = run(["id,date,grade,grade baseline", "A,2024-03-14,fair,good"])
    assert visits("grade") == [(None, "fair")]
    assert '--column "grade baseline=grade@baseline"' in output.err


def test_a_group_under_words_that_name_no_time_is_asked_about(run):
    with pytest.raises(CommandError, match="“LBC” has no visit"):
        run([",Year 1,Year 3,Final review", "id,LBC,LBC,LBC", "A,1.5,2.5,3.5"])


def test_other_visits_above_the_same_headers_are_not_read_as_the_last_ones(clinician):
    for above, row in (",Pre-op,Year 1", "A,1.5,2.5"), (",Year 3,Year 5", "B,1.5,2.5"):
        submit(upload(clinician, above, "id,LBC,LBC", row), confirm=1)
    assert [visit for (visit,) in visits()] == ["Pre-op", "Year 1", "Year 3", "Year 5"]


def test_our_own_row_for_each_patient_loses_no_visit_whatever_its_label(run):
    for year, label in enumerate(["final review", "review", ""], 2021):
        assess(visit=label, assessed_on=date(year, 3, 14))
    exported = command("export_assessments", "--rows", "patient").out
    Patient.objects.all().delete()
    run(exported.encode())
    assert [each["assessed_on"].year for each in stored()] == [2021, 2022, 2023]
