"""What an import does to the records."""

from datetime import date

import pytest
from django.core.management import CommandError
from django.db import connection
from django.test.utils import CaptureQueriesContext

from bcct_app.audit import trail
from bcct_app.audit.models import Event
from bcct_app.exchange import importing
from bcct_app.exchange.models import Import
from bcct_app.patients import entries
from bcct_app.patients.actions import erasure
from bcct_app.patients.actions.assessments import correct_assessment, withdraw_assessment
from bcct_app.patients.actions.merging import merge_patients
from bcct_app.patients.actions.records import correct_patient
from bcct_app.patients.models import Assessment, Patient, Source, Term
from bcct_app.spreadsheets import Refused
from tests.exchange.files import command, load, plan, stored, text
from tests.factories import ACTOR, DAY, assess, fresh, use_only_the_published_rule

pytestmark = pytest.mark.django_db


def about_p1(**cells):
    """A file with one row, which has the identity of `assess()`."""
    return text(
        ",".join(["id", "date", "score_scale", *cells]),
        ",".join(["P1", str(DAY), "0-3", *map(str, cells.values())]),
    )


def counts(planned):
    return planned.new, planned.unchanged, planned.changed


def history(patient):
    events = trail.changes(erasure.ids_in_trail(patient)).select_related("detail")
    return [(each.action, each.detail.before, each.detail.after) for each in reversed(events)]


def test_a_row_is_stored_graded_and_audited_as_the_form_would():
    load(about_p1(lbc=1.2, scar=1, colour=1, grade="good", surgeon="Silva"))
    assess("P2", grade="good", surgeon="Silva")
    imported, typed = stored()
    assert imported | {"patient_id": "P2"} == typed
    first, second = (history(patient) for patient in Patient.objects.order_by("identifier"))
    assert first[0] == ("patient.created", {}, {"patient_id": "P1", "surgeon": "Silva"})
    assert first[-1] == second[-1]
    assert Assessment.objects.earliest("pk").prediction.score == pytest.approx(1.706)


def test_changing_a_stored_value_needs_confirming_and_is_audited(tmp_path):
    assessment, path = assess(notes="Kept"), tmp_path / "file.csv"
    path.write_bytes(about_p1(lbc=4.2, scar="", notes="n/a"))
    with pytest.raises(CommandError, match=r"(?s)LBC: “1.2” would become “4.2”.*--update"):
        command("import_assessments", path)
    assert "4.2" in command("import_assessments", path, "--update", "--dry-run").err
    assert fresh(assessment).lbc == 1.2

    assert command("import_assessments", path, "--update").out == "0 new, 0 unchanged, 1 changed\n"
    after = fresh(assessment)
    assert (after.lbc, after.scar, after.colour, after.notes) == (4.2, 1, 1, "Kept")
    assert (after.revision, after.prediction.grade) == (assessment.revision + 1, "fair")
    assert after.predictions.count() == 2
    assert history(after.visit.patient)[-1] == ("assessment.corrected", {"lbc": 1.2}, {"lbc": 4.2})


def test_a_dry_run_writes_nothing(tmp_path):
    (path := tmp_path / "file.csv").write_bytes(about_p1(lbc=1.2, surgeon="Silva", visit="year 1"))
    assert command("import_assessments", path, "--dry-run").out.startswith("1 new")
    assert not any(model.objects.exists() for model in (Patient, Term, Import, Event))


def test_a_new_row_may_fill_blanks_but_not_overwrite_unconfirmed():
    assess(surgeon="Silva")
    assert counts(plan(about_p1(operator="b", lbc=1, arm="Boost", grade="good"))) == (1, 0, 0)
    assert counts(plan(about_p1(operator="b", lbc=1, surgeon="Costa"))) == (0, 0, 1)
    assert counts(plan(about_p1(bra=2))) == (0, 0, 1)


def test_a_change_to_her_treatment_regrades_her_other_assessments():
    other = assess(assessed_on=date(2023, 1, 1))
    load(about_p1(lbc=1.2, scar=1, colour=1, surgery_date="2023-02-01"))
    after = fresh(other)
    assert (after.prediction, after.revision) == (None, other.revision + 1)
    assert after.visit.patient.revision == 2
    assert Assessment.objects.get(visit__date=DAY).prediction.grade == "good"


def test_a_later_rows_treatment_decides_an_earlier_rows_grade():
    load(text("id,visit,lbc,scar,colour,side", "A,one,1,0,0,", "A,two,1,0,0,bilateral"))
    assert [each.get("predicted") for each in stored()] == [None, None]


def test_a_panels_grade_is_kept_while_the_rest_is_imported():
    assess(grade="fair", source=Source.PANEL)
    assert counts(plan(about_p1(lbc=1.2, grade="good"))) == (0, 1, 0)
    content = about_p1(lbc=1.3, grade="good")
    assert "A panel gave this visit another grade" in plan(content).remarks.warnings[-1]
    load(content, update=True)
    assert stored()[0].items() >= {"lbc": 1.3, "grade": "fair", "source": "panel"}.items()


def test_importing_again_does_not_bring_back_a_withdrawn_assessment():
    withdraw_assessment(actor=ACTOR, assessment=assess(), revision=1, reason="Wrong patient")
    assert counts(plan(about_p1(lbc=1.2))) == (0, 1, 0)
    assert counts(plan(about_p1(lbc=1.3))) == (1, 0, 0)


def test_listed_names_take_the_spelling_in_use():
    assess(visit="Year 1", surgeon="Dr Silva")
    lines = [f"P1,{DAY},YEAR1,1.2,dr  silva,", "P2,,year 1,1,,No  Boost", "P3,,,1,,no boost"]
    run = load(text("id,date,visit,lbc,surgeon,arm", *lines))
    assert (run.new, run.unchanged) == (2, 1)
    assert sorted(map(str, Term.objects.all())) == ["Dr Silva", "No Boost", "Year 1"]


def test_repeated_rows_that_agree_are_one_assessment():
    use_only_the_published_rule()
    run = load(text("id,lbc,scar,colour", "A,1.2,,", "A,1.2,0,0", "A,1.2,0,0"))
    assert (run.new, run.unchanged) == (1, 2)
    assert stored()[0]["predicted"] == "excellent"


def test_an_identifier_that_resembles_another_is_queried():
    assess("0007")
    (warning,) = plan(text("id,lbc cm", "7,1", "ab,1", "AB,1", "0007,1")).remarks.warnings
    assert warning.startswith("Rows 2 and 4: This would be a new patient")


def test_dates_that_contradict_the_record_are_a_fault_of_their_row():
    assess(surgery_date=date(2022, 5, 1))
    (fault,) = plan(about_p1(lbc=1.2, radiotherapy_end="2012-07-01")).remarks.faults
    assert (fault.row, fault.column, fault.value) == (2, "radiotherapy_end", "2012-07-01")


def test_a_measure_that_comes_from_a_marking_cannot_be_changed_by_a_file():
    Assessment.objects.filter(pk=assess().pk).update(landmarks={"notch": [1, 2]})
    assert counts(plan(about_p1(lbc=1.2, scar=2))) == (0, 0, 1)
    (fault,) = plan(about_p1(lbc=2.2)).remarks.faults
    assert (fault.column, "marked on a photograph" in fault.message) == ("lbc", True)


def test_a_fault_keeps_every_row_out_unless_the_good_ones_are_asked_for():
    content = text("id,lbc", "A,1.2", "B,-1")
    with pytest.raises(Refused):
        load(content)
    assert not stored()
    assert load(content, skip_faults=True).left_out == 1
    assert [each["patient_id"] for each in stored()] == ["A"]


def test_a_change_made_after_the_check_stops_the_whole_import(monkeypatch):
    monkeypatch.setattr(entries, "CHUNK", 1)
    assessment = assess()
    planned = plan(text("id,date,lbc", "A,,1.5", f"P1,{DAY},2.5"))
    correct_assessment(
        actor=ACTOR, assessment=assessment, revision=1, values={"lbc": 2.0}, reason="Measured again"
    )
    with pytest.raises(importing.Outdated):
        importing.apply_import(actor=ACTOR, plan=planned, update=True)
    assert [(each["patient_id"], each["lbc"]) for each in stored()] == [("P1", 2.0)]


def test_queries_do_not_grow_with_each_row():
    for lbc in (1.5, 2.5):
        rows = (f"P{number},{lbc},0,1,good,S{lbc}" for number in range(200))
        with CaptureQueriesContext(connection) as queries:
            load(text("id,lbc,scar,colour,grade,surgeon", *rows), update=True)
        assert len(queries) < 100
    assert {(each["lbc"], each["surgeon"]) for each in stored()} == {(2.5, "S2.5")}


def test_a_file_that_is_not_there_fails_with_a_sentence(tmp_path):
    with pytest.raises(CommandError, match=r"Cannot read .*: No such file"):
        command("import_assessments", tmp_path / "absent.csv")


def test_a_file_that_would_bring_back_a_corrected_and_withdrawn_row_says_so():
    content = text("id,lbc", "A,1.5")
    load(content)
    row = correct_assessment(
        actor=ACTOR, assessment=Assessment.objects.get(), revision=1, values={"lbc": 2}, reason="x"
    )
    withdraw_assessment(actor=ACTOR, assessment=row, revision=row.revision, reason="Slip")
    assert "Row 2: This assessment was withdrawn with other" in plan(content).remarks.warnings[-1]


def test_a_file_that_would_bring_back_a_merged_or_renamed_patient_says_so():
    content = text("id,visit,lbc", "A,x,1.5", "B,y,1.5", "C,x,1.5")
    load(content)
    a, b, c = Patient.objects.order_by("identifier")
    merge_patients(actor=ACTOR, duplicate=b, into=a, reason="Same")
    correct_patient(actor=ACTOR, patient=c, revision=1, values={"patient_id": "D"}, reason="Slip")
    warning = plan(content + b"\nE,x,1.5").remarks.warnings[-1]
    assert warning.startswith("Rows 3 and 4: This would be a new patient, but a record with this")


def test_a_row_that_would_start_a_second_visit_on_one_day_says_so():
    assess(visit="year 1")
    rows = (f"P1,{DAY},,good", f"P1,{DAY},Year 1,good", "P1,2025-01-01,,good", f"P2,{DAY},,good")
    (warning,) = plan(text("id,date,visit,grade", *rows)).remarks.warnings
    assert warning.startswith("Row 2: She already has a visit on this date")


def test_taking_the_good_rows_never_stores_half_of_an_assessment():
    rows = (f"A,{DAY},1.2,,", f"A,{DAY},,poor,por", "A,2025-01-01,1.2,poor,poor")
    content = text("id,date,lbc,scar,colour", *rows)
    assert "Row 2: Row 3 has a fault, and is the same" in str(plan(content).remarks.faults[-1])
    load(content, skip_faults=True)
    assert [each["predicted"] for each in stored()] == ["poor"]
