from datetime import date

import pytest
from django.core.exceptions import ValidationError
from django.core.management import CommandError

from bcct_app.audit.models import Detail, Event
from bcct_app.core.models import Conflict
from bcct_app.exchange.models import Import
from bcct_app.exchange.undoing import undo_import
from bcct_app.patients.actions.assessments import correct_assessment, withdraw_assessment
from bcct_app.patients.actions.later_operations import add_operation, remove_operation
from bcct_app.patients.actions.merging import merge_patients
from bcct_app.patients.actions.records import register_patient
from bcct_app.patients.models import Operation, Patient, Prediction
from bcct_app.spreadsheets import Refused
from tests.exchange.files import command, load, plan, stored, text
from tests.factories import ACTOR, DAY, assess

pytestmark = pytest.mark.django_db

JUNE, JULY = date(2023, 6, 1), date(2023, 7, 1)
HEADER = "id,date,lbc,Date of mastectomy,Revision date,Contralateral surgery date"
FILE = text(
    HEADER,
    "P1,2023-01-01,1.5,,,",
    "P1,2024-01-01,1.5,2023-06-01,,",
    "P2,2024-01-01,1.5,,2023-06-01,",
    "P3,2024-01-01,1.5,,,2023-07-01",
    "P4,2024-01-01,1.5,,,",
)


def operations():
    return sorted(Operation.objects.values_list("patient__identifier", "procedure", "date"))


def graded():
    return ["predicted" in each for each in stored()]


def operate(procedure, day):
    return add_operation(actor=ACTOR, patient=Patient.objects.get(), procedure=procedure, date=day)


def faults(*rows):
    return [str(fault) for fault in plan(text(f"{HEADER},surgery_date", *rows)).remarks.faults]


def test_a_files_operations_are_stored_audited_and_decide_who_is_graded(tmp_path):
    (path := tmp_path / "file.csv").write_bytes(FILE)
    scored = [bool(row["predicted_grade"]) for row in command("score", path).rows]
    load(FILE)
    assert scored == graded() == [True, False, True, False, True]
    assert Prediction.objects.count() == 3  # None was given and then taken back.
    assert operations() == [
        ("P1", "mastectomy", JUNE),
        ("P2", "revision", JUNE),
        ("P3", "other_breast", JULY),
    ]
    assert Event.objects.filter(action="operation.added").count() == 3
    assert not plan(FILE).has_work


def test_more_operations_take_no_more_queries(django_assert_max_num_queries):
    rows = [f"P{number},2024-01-01,1.5,2023-06-01,2023-01-01," for number in range(90)]
    with django_assert_max_num_queries(60):
        load(text(HEADER, *rows))
    assert len(operations()) == 180


def test_an_operation_takes_the_grade_of_a_stored_visit_and_undoing_gives_it_back():
    assess(assessed_on=date(2024, 1, 1))
    run = load(text(HEADER, "P1,2023-01-01,1.5,2023-06-01,,"))
    assert graded() == [True, False]
    undo_import(actor=ACTOR, run=run)
    assert (operations(), graded()) == ([], [True])


def test_another_date_is_a_change_to_confirm_and_to_undo(tmp_path):
    assess(assessed_on=date(2023, 6, 15), lbc=1.5)
    operate("mastectomy", JUNE)
    content = text(HEADER, "P1,2023-06-15,1.5,2023-07-01,,")
    (path := tmp_path / "file.csv").write_bytes(content)
    assert command("score", path).rows[0]["predicted_grade"]
    with pytest.raises(Refused, match="Date of mastectomy: “2023-06-01” would become “2023-07-01”"):
        load(content)
    run = load(content, update=True)
    assert (operations(), graded()) == ([("P1", "mastectomy", JULY)], [True])
    undo_import(actor=ACTOR, run=run)
    assert (operations(), graded()) == ([("P1", "mastectomy", JUNE)], [False])


def test_an_empty_cell_removes_nothing():
    assess()
    operate("revision", JUNE)
    load(text(HEADER, "P1,2025-01-01,1.5,,,"))
    assert operations() == [("P1", "revision", JUNE)]


def test_of_several_revisions_a_file_may_repeat_either_but_replace_neither():
    assess()
    operate("revision", JULY), operate("revision", JUNE)
    assert command("export_assessments").rows[0]["revision_date"] == "2023-06-01"
    load(text(HEADER, "P1,2025-01-01,1.5,,2023-07-01,"))
    assert [day for *_, day in operations()] == [JUNE, JULY]
    (fault,) = faults("P1,2025-01-01,1.5,,2023-08-01,,")
    assert "Revision date “2023-08-01”: She has several" in fault


def test_scoring_does_not_let_a_file_replace_several_operations_either(tmp_path):
    assess()
    operate("other_breast", JUNE), operate("other_breast", JULY)
    (path := tmp_path / "file.csv").write_bytes(text(HEADER, "P1,2024-01-01,1.5,,,2024-06-01"))
    assert not command("score", path).rows[0]["predicted_grade"]


def test_impossible_and_contradictory_dates_are_faults():
    assess("KNOWN", surgery_date=JULY)
    found = faults(
        "KNOWN,2025-01-01,1.5,2023-06-01,,,",
        "NEW,2025-01-01,1.5,,2023-06-01,,2023-07-01",
        "TWICE,2024-01-01,1.5,2023-06-01,,,",
        "TWICE,2025-01-01,1.5,2023-07-01,,,",
        "WORD,2025-01-01,1.5,yes,,,",
    )
    causes = ["before her first surgery"] * 2 + ["one patient but differ"] * 2 + ["date"]
    assert all(cause in fault for cause, fault in zip(causes, sorted(found), strict=True))


def test_the_order_of_an_operations_date_is_asked_when_it_decides_a_grade(tmp_path):
    (path := tmp_path / "file.csv").write_bytes(text(HEADER, "P1,2024-03-20,1.5,03/04/2024,,"))
    with pytest.raises(CommandError, match="--date-order"):
        command("score", path)
    assert command("score", path, "--date-order", "dmy").rows[0]["predicted_grade"]
    assert not command("score", path, "--date-order", "mdy").rows[0]["predicted_grade"]


def test_a_column_about_mastectomy_that_is_not_read_gets_a_warning():
    warnings = plan(text("id,lbc,Mastectomy?", "P1,1.5,yes")).remarks.warnings
    assert "“Mastectomy?” is ignored, so a visit after a mastectomy" in "".join(warnings)


def test_an_export_carries_them_to_another_installation_but_a_coded_one_has_no_date():
    load(FILE)
    before, content = (stored(), operations()), command("export_assessments").out.encode()
    assert "2023-0" not in command("export_assessments", "--coded").out
    assert not plan(content).has_work
    Patient.objects.all().delete()
    load(content)
    assert (stored(), operations()) == before


def test_undoing_removes_new_patients_with_their_operations_and_their_dates_in_the_trail():
    undo_import(actor=ACTOR, run=load(FILE))
    assert not Patient.objects.exists()
    assert not Detail.objects.filter(event__action="operation.added").exists()


def test_undoing_spares_an_operation_that_was_corrected_since():
    assess()
    run = load(text(HEADER, "P1,2025-01-01,1.5,2023-06-01,,"))
    remove_operation(actor=ACTOR, operation=Operation.objects.get(), reason="Wrong month")
    operate("mastectomy", JULY)
    with pytest.raises(Conflict, match="edited"):
        undo_import(actor=ACTOR, run=run)


def test_undoing_spares_an_operation_on_which_a_newer_visit_rests():
    run = load(text(HEADER, "P1,2023-01-01,1.5,2023-06-01,,"))
    assess(assessed_on=date(2024, 1, 1))
    undo_import(actor=ACTOR, run=run)
    assert (operations(), graded()) == ([("P1", "mastectomy", JUNE)], [False])


@pytest.mark.parametrize(
    "faulty",
    [
        "P1,2023-01-01,1.2x,2023-06-01,,",
        "P1,2023-01-01,1.2,June,,",
        "P1,2023-01-01,1,2,,2023-06-01,,",
    ],
    ids=["a measure", "the operation", "a cell too many"],
)
def test_leaving_out_the_row_with_her_mastectomy_leaves_out_her_other_rows(faulty):
    content = text(HEADER, faulty, "P1,2024-01-01,1.4,,,", "P2,2024-01-01,1.4,,,")
    assert "Row 3: Row 2 has a fault" in str(plan(content).remarks.faults[-1])
    load(content, skip_faults=True)
    assert [each["patient_id"] for each in stored()] == ["P2"]


def test_her_other_rows_are_taken_if_they_say_as_much_as_the_faulty_one():
    rows = ("P1,2023-01-01,1.2x,2023-06-01,,", "P1,2024-01-01,1.4,2023-06-01,,")
    load(text(HEADER, *rows, ",2023-01-01,1.2,2023-06-01,,"), skip_faults=True)
    assert graded() == [False]


def test_an_operation_on_a_withdrawn_row_is_not_passed_over_in_silence():
    withdraw_assessment(actor=ACTOR, assessment=assess(), revision=1, reason="Slip")
    row = f"P1,{DAY},1.2,"
    assert "enter them on her page" in plan(text(HEADER, f"{row}2023-06-01,,")).remarks.warnings[-1]
    assert "stays so" in plan(text(HEADER, f"{row},,")).remarks.warnings[-1]


@pytest.mark.parametrize(
    "write",
    [
        lambda: load(text("id,lbc,surgery_date,revision_date", f"P1,1.5,{JULY},{JUNE}")),
        lambda: assess(operator="second", surgery_date=JULY),
        lambda: register_patient(actor=ACTOR, values={"patient_id": "P1", "surgery_date": JULY}),
        lambda: merge_patients(
            actor=ACTOR,
            into=Patient.objects.get(),
            duplicate=assess("P2", operator="second", surgery_date=JULY).visit.patient,
            reason="Same",
        ),
    ],
    ids=["file", "assessment", "patient", "merge"],
)
def test_her_first_surgery_cannot_be_put_after_a_later_operation(write):
    assess()
    operate("revision", JUNE)
    with pytest.raises(ValidationError, match="later operation"):
        write()
    assert Patient.objects.get(identifier="P1").surgery_date is None


def test_a_file_may_move_both_dates_together():
    load(text("id,lbc,surgery_date,revision_date", f"P1,1.5,2023-01-01,{JUNE}"))
    load(text("id,lbc,surgery_date,revision_date", f"P1,1.5,{JULY},2023-12-01"), update=True)
    assert operations() == [("P1", "revision", date(2023, 12, 1))]


def test_undoing_removes_an_operation_though_a_visit_came_between_upload_and_import():
    assess(assessed_on=date(2023, 1, 1))
    run = Import.objects.create()
    assess()
    load(text(HEADER, "P1,2023-01-01,1.2,2023-06-01,,"), update=True, run=run)
    undo_import(actor=ACTOR, run=run)
    assert graded() == [True, True]


def test_undoing_spares_an_operation_on_which_a_visit_moved_to_her_rests():
    misplaced = assess("P2")
    run = load(text(HEADER, "P1,2023-01-01,1.2,2023-06-01,,"))
    correct_assessment(
        actor=ACTOR, assessment=misplaced, revision=1, values={"patient_id": "P1"}, reason="Hers"
    )
    undo_import(actor=ACTOR, run=run)
    assert graded() == [False]


def test_a_patients_revision_rises_with_her_operations():
    assess()
    remove_operation(actor=ACTOR, operation=operate("revision", JUNE), reason="Slip")
    assert Patient.objects.get().revision == 3


def test_her_rows_are_held_back_though_a_stray_comma_has_moved_her_identifier():
    header, sound = "surgeon,id,date,lbc,mastectomy_date", "Smith,{},2024-03-14,1.2,"
    slipped = "Smith, J,B,2022-03-14,1.2,2023-01-20"
    load(text(header, *map(sound.format, "ABC"), slipped), skip_faults=True)
    assert [each["patient_id"] for each in stored()] == ["A", "C"]


def test_undoing_spares_an_operation_though_she_has_lost_one_visit_and_gained_another():
    older = assess(assessed_on=date(2021, 1, 1))
    run = load(text(HEADER, "P1,2023-01-01,1.2,2023-06-01,,"))
    assess()
    correct_assessment(
        actor=ACTOR, assessment=older, revision=2, values={"patient_id": "P2"}, reason="Hers"
    )
    undo_import(actor=ACTOR, run=run)
    assert graded() == [False, True]
