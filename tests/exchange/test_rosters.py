"""Patients of whom a file has treatment and operations, but no assessment."""

from collections import Counter
from datetime import date
from itertools import permutations

import pytest
from django.core.management import CommandError

from bcct_app.cohorts.selection import Selection
from bcct_app.core.models import Conflict
from bcct_app.exchange import undoing
from bcct_app.exchange.models import ImportedPatient
from bcct_app.outcomes import counting
from bcct_app.outcomes.question import OutcomesQuestion, Window
from bcct_app.outcomes.reading import read_patients
from bcct_app.patients import fields, operation_dates
from bcct_app.patients.actions.erasure import erase_patient
from bcct_app.patients.models import Assessment, Operation, Patient, Term
from tests.exchange.files import command, load, stored, text
from tests.exchange.pages import submit, upload
from tests.factories import ACTOR, assess, correct_her, fresh, register

pytestmark = pytest.mark.django_db

ROSTER = text("id,arm,mastectomy_date", "P1,Boost,2023-06-01", "P2,No boost,")


def records():
    return {
        her.identifier: fields.filled(fields.patient_values(her) | operation_dates.first_dates(her))
        for her in Patient.objects.all()
    }


def undo(run):
    undoing.undo_import(actor=ACTOR, run=run)


def test_a_trial_counts_everyone_enrolled_and_exports_them(run):
    lines = ["id,arm,mastectomy_date,lbc,grade"]
    for arm in ("A", "B"):
        lines += [f"{arm}{number},{arm},,1.5,good" for number in range(38)]
        lines += [f"{arm}38,{arm},2023-06-01,,", f"{arm}39,{arm},,,"]
    assert run(lines).out == "80 new, 0 unchanged, 0 changed\n"
    assert (Patient.objects.filter(arm__name="A").count(), Operation.objects.count()) == (40, 2)
    question = OutcomesQuestion(ACTOR, "reference", None, Selection(), Window())
    counted = counting.results(read_patients(question), Window())
    assert Counter(each.missing for each in counted) == {"": 76, "mastectomy": 2, "no_visit": 2}

    before, exported = records(), command("export_assessments").out.encode()
    assert run(exported).out == "0 new, 80 unchanged, 0 changed\n"
    Patient.objects.all().delete()
    run(exported)
    assert (records(), Assessment.objects.count()) == (before, 76)


def test_a_roster_fills_blanks_and_regrades_but_replaces_only_when_told(run):
    assessment = assess()
    assert run(ROSTER).out == "2 new, 0 unchanged, 0 changed\n"
    assert fresh(assessment).prediction is None
    with pytest.raises(CommandError, match="“Boost” would become “No boost”"):
        run(["id,arm", "P1,No boost"])
    assert run(["id,arm", "P1,No boost"], "--update").out.endswith("1 changed\n")


def test_a_row_with_only_an_identifier_is_a_patient_only_in_our_own_export(run):
    assert "only an identifier" in run(["id,lbc", "A,1.5", "B,"]).err
    register("C")
    exported = command("export_assessments").out.encode()
    Patient.objects.all().delete()
    run(exported)
    assert [*records()] == ["A", "C"]


def test_a_file_with_visits_whose_measures_were_not_found_is_no_roster(run):
    with pytest.raises(CommandError, match="No column was recognised as a measure"):
        run(["id,arm,date,drop", "A,Boost,2024-03-14,1.5"])


def test_a_rosters_comments_make_no_assessment(run):
    assert "ignored: comments" in run(["id,arm,comments", "A,Boost,Moved abroad"]).err
    assert not stored()


def test_a_roster_is_not_scored(run):
    with pytest.raises(CommandError, match="nothing is graded"):
        run(ROSTER, program="score")


def test_undoing_removes_her_or_restores_her(clinician):
    assessment = assess(arm="Control")
    before = records()
    url = submit(upload(clinician, content=ROSTER), confirm=1, update="on").request["PATH_INFO"]
    assert records()["P1"]["mastectomy_date"] == date(2023, 6, 1)
    clinician.post(f"{url}undo/")
    assert records() == before
    assert fresh(assessment).prediction.grade == "good"
    assert [each.name for each in Term.objects.all()] == ["Control"]


def test_a_patient_edited_since_stops_the_undoing(clinician):
    url = submit(upload(clinician, content=ROSTER), confirm=1).request["PATH_INFO"]
    correct_her(Patient.objects.get(identifier="P2"), treated_side="left")
    assert "P2</a>: edited" in clinician.get(f"{url}undo/").text
    with pytest.raises(Conflict):
        undo(ImportedPatient.objects.first().run)
    assert len(records()) == 2


def test_a_patient_seen_since_stays_with_what_decides_her_grade():
    run = load(ROSTER)
    assess()
    undo(run)
    assert [(name, her["mastectomy_date"].year) for name, her in records().items()] == [
        ("P1", 2023)
    ]


@pytest.mark.parametrize("order", list(permutations(range(2))))
def test_a_roster_and_its_later_visits_are_undone_in_either_order(order):
    runs = [load(ROSTER), load(text("id,lbc", "P1,1.5"))]
    for place in order:
        undo(runs[place])
    assert not records()


def test_erasing_her_takes_the_imports_note_of_her():
    run = load(ROSTER)
    erase_patient(actor=ACTOR, patient=Patient.objects.get(identifier="P1"))
    assert ImportedPatient.objects.get().patient.identifier == "P2"
    undo(run)
    assert not records()
