"""Synthetic files in the shapes that BCCT.core writes."""

import pytest
from django.core.management import CommandError

from bcct_app.patients.models import Assessment, Patient
from tests.exchange.files import command, stored
from tests.exchange.pages import submit, upload
from tests.factories import assess

pytestmark = pytest.mark.django_db

SCARS = [f"s{kind}{channel} Value" for kind in ("X2", "EMD") for channel in ("L", "a", "b", "Lab")]
EXPORT = [
    ",".join(
        ["Image Filename,Author,Objective Evaluation,Subjective Evaluation,LBC Value", *SCARS]
    ),
    r"C:\Photos\Ana\2022-03-14\007_1.jpg,AB,Good,Fair,1.2" + ",0" * 8,
    r"C:\Photos\Ana\2023-03-14\007_2.jpg,AB,Poor,,4.2" + ",0.1" * 8,
]


def database_row(drop=40):
    """Two outlines of 17 points, of which one hangs `drop` pixels lower. 40 pixels are 1 cm."""
    points = []
    for middle, inwards, depth in (700, 1, 300), (1300, -1, 300 + drop):
        for step in range(17):
            points += [middle + inwards * (step - 8) * 30, 700 + depth * (1 - (step / 8 - 1) ** 2)]
    points += [1000, 200, 1000, 1200, 700, 850, 1300, 850]
    return ";".join([*[""] * 14, *["0.1"] * 16, "2", "25", *map(str, points)]).replace(";", "0;", 1)


def test_the_page_asks_which_parts_of_the_file_name_are_the_patient_and_the_visit(clinician):
    page = upload(clinician, *EXPORT)
    form = page.context["form"]
    parts = {words: position for position, words in form.fields["patient_part"].choices}
    page = submit(page, patient_part=parts["007"], visit_part=parts["2022-03-14 · 2023-03-14"])
    assert "Compare with BCCT.core" in submit(page, confirm=1).text
    first, second = stored()
    assert (first["patient_id"], first["assessed_on"].year, first["operator"]) == (
        "007",
        2022,
        "AB",
    )
    assert (first["grade"], first["bcct_core_grade"]) == ("fair", "good")
    assert ("grade" in second, second["bcct_core_grade"]) == (False, "poor")
    assert ("sx2l" in first, second["sx2l"]) == (False, 0.1)


def test_in_any_other_file_an_author_is_not_the_operator(run):
    assert "ignored: Author" in run(["id,Author,LBC Value", "A,AB,1.5"]).err
    assert "operator" not in stored()[0]


def test_the_database_needs_a_prefix_and_keeps_its_landmarks(run):
    lines = [database_row(), database_row(), database_row(drop=120)]
    with pytest.raises(CommandError, match="--id-prefix"):
        run(lines)
    run(lines, "--id-prefix", "OLD-")
    found = [(each["patient_id"], each["lbc"], each["bcct_core_grade"]) for each in stored()]
    assert found == [("OLD-0001", 1, "good"), ("OLD-0002", 1, "good"), ("OLD-0003", 3, "good")]
    assert len(stored()[0]["landmarks"]["image_right_contour"]) == 17
    assert run(lines, "--id-prefix", "OLD-").out == "0 new, 3 unchanged, 0 changed\n"


@pytest.mark.parametrize(
    ("mend", "fault"),
    [
        (lambda row: row.removesuffix("850"), "lacks its other half"),
        (lambda row: row.replace("0;;", "0;7;", 1), "LBC is 7 cm, but the landmarks give 1 cm"),
        (lambda row: row.replace(";700;850;", ";1400;850;"), "crossed"),
        (lambda row: row.replace(";;", ";", 1), "cells but the header has"),
    ],
)
def test_a_row_whose_points_do_not_hold_is_a_fault(run, mend, fault):
    with pytest.raises(CommandError, match=f"Row 3.*{fault}"):
        run([database_row(), database_row(), mend(database_row())], "--id-prefix", "X")


def test_exported_landmarks_come_back_and_leave_a_stored_marking_as_it_is(run):
    run([database_row()], "--id-prefix", "X")
    marking = Assessment.objects.get().landmarks
    Patient.objects.all().delete()
    assess(lbc=None, landmarks=marking | {"origin": "hand"})
    exported = command("export_assessments", "--landmarks").out.encode()
    assert run(exported).out == "0 new, 1 unchanged, 0 changed\n"
    Patient.objects.all().delete()
    run(exported)
    assert Assessment.objects.get().landmarks == marking


def test_the_parts_can_be_changed_and_are_asked_again_for_the_next_export(clinician):
    page = submit(upload(clinician, *EXPORT), patient_part="#15")
    assert page.context["summary"]["left_out"] == 2
    submit(submit(page, patient_part="#18"), confirm=1)
    assert [each["patient_id"] for each in stored()] == ["007_1", "007_2"]
    unanswered = upload(clinician, *EXPORT).context["form"].unanswered
    assert [field.name for field in unanswered] == ["patient_part"]


def test_its_numbers_start_at_excellent_whatever_the_units_own_do(run):
    run(["id,lbc,BCCT.core grade,grade", "A,1.2,1,4"], "--grade-coding", "4=excellent")
    assert (stored()[0]["bcct_core_grade"], stored()[0]["grade"]) == ("excellent", "excellent")


def test_another_database_under_the_same_prefix_is_warned_of(run):
    run([database_row()], "--id-prefix", "X")
    said = run([database_row(drop=120)], "--id-prefix", "X", "--update", "--dry-run").err
    assert "This prefix is in use" in said
