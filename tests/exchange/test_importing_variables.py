"""The unit's own variables in files."""

import pytest
from django.core.management import CommandError

from bcct_app.exchange import undoing
from bcct_app.patients.models import Patient, Variable
from tests.exchange.files import command, load, stored, text
from tests.exchange.pages import submit, upload
from tests.factories import ACTOR, assess, variable

pytestmark = pytest.mark.django_db


@pytest.fixture
def defined():
    variable("Age", unit="years", minimum=18)
    variable("Fibrosis", "visit", categories=["None", "Mild", "Marked"])


def own():
    return [(each.get("patient_age"), each.get("visit_fibrosis")) for each in stored()]


def test_they_are_read_by_label_and_come_back_from_an_export(run, defined):
    run(["id,visit,lbc,Age (years),FIBROSIS", "A,y1,1.5,61 years,none", "A,y3,1.5,,Mild"])
    assert own() == [(61, "None"), (61, "Mild")]
    exported = command("export_assessments").out.encode()
    assert run(exported).out == "0 new, 2 unchanged, 0 changed\n"
    Patient.objects.all().delete()
    run(exported)
    assert own() == [(61, "None"), (61, "Mild")]


def test_a_header_with_another_unit_is_not_taken_for_one(run, defined):
    assert "ignored: Age (months)" in run(["id,lbc,Age (months)", "A,1.5,700"]).err


@pytest.mark.parametrize(
    ("rows", "fault"),
    [
        (["A,AB,1.5,12,"], "Age must be at least 18"),
        (["A,AB,1.5,,Hard"], "not known: “Hard”"),
        (["A,AB,1.5,60,", "A,CD,1.5,61,"], "one patient but differ"),
        (["A,AB,1.5,,Mild", "A,CD,1.5,,None"], "one visit but differ"),
    ],
)
def test_their_rules_hold_in_a_file(run, defined, rows, fault):
    with pytest.raises(CommandError, match=fault):
        run(["id,operator,lbc,age,fibrosis", *rows])


def test_a_category_outranks_a_word_for_missing(run):
    variable("Fibrosis", "visit", categories=["Mild", "Unknown"])
    run(["id,lbc,fibrosis", "A,1.5,unknown", "B,1.5,NA"])
    assert own() == [(None, "Unknown"), (None, None)]


def test_a_category_can_be_the_meaning_of_a_code(run, defined):
    run(["id,lbc (cm),fibrosis", "A,2,2"], "--value=2=marked")
    assert (own(), stored()[0]["lbc"]) == ([(None, "Marked")], 2)


def test_a_change_is_shown_by_its_label_and_undone(run, defined):
    assess(patient_age=60)
    lines = ["id,date,age,fibrosis", "P1,2024-03-14,61,Mild"]
    with pytest.raises(CommandError, match="Age: “60” would become “61”"):
        run(lines)
    undoing.undo_import(actor=ACTOR, run=load(text(*lines), update=True))
    assert own() == [(60, None)]


def test_a_data_manager_keeps_a_wide_files_columns_as_one_variable(data_manager, clinician):
    lines = ["id,lbc y1,Fibrosis y1,lbc y3,Fibrosis y3", "A,1.5,Mild,2.5,Marked"]
    assert "Keep as a variable" not in upload(clinician, *lines).text
    page = upload(data_manager, *lines)
    keeping = data_manager.get(f"{page.request['PATH_INFO']}columns/3/keep/")
    submit(submit(keeping, patient_reported="on"), confirm=1)
    assert Variable.objects.get(patient_reported=True).categories == ["Mild", "Marked"]
    assert own() == [(None, "Mild"), (None, "Marked")]


def test_free_text_is_not_offered(data_manager):
    rows = [f"P{number},1.5,Name {number}" for number in range(40)]
    assert "Keep as a variable" not in upload(data_manager, "id,lbc,Who else", *rows).text
    assert "Keep as a variable" not in upload(data_manager, "id,lbc,Nome", *rows[:3]).text
    assert "Keep as a variable" not in upload(data_manager, "id,lbc,NHS number", "A,1.5,123").text


def test_a_column_that_meant_nothing_is_read_once_it_is_a_variable(clinician):
    submit(upload(clinician, "id,lbc,age", "A,1.5,60"), confirm=1)
    variable("Age")
    submit(upload(clinician, "id,lbc,age", "A,1.5,60"), confirm=1, update="on")
    assert own() == [(60, None)]


def test_a_remembered_column_whose_variable_is_gone_is_ignored(clinician, defined):
    submit(submit(upload(clinician, "id,lbc,x", "A,1.5,"), column_3="patient_age"), confirm=1)
    Variable.objects.all().delete()
    assert "ignored: x" in upload(clinician, "id,lbc,x", "B,1.5,60").text
