import errno
import unicodedata
from datetime import date

import pytest
from django.core.files.base import ContentFile
from PIL import ExifTags, Image

from bcct_app.audit.models import Event
from bcct_app.folders import loading
from bcct_app.folders.models import Batch
from bcct_app.jobs import queue
from bcct_app.jobs.models import Job, State
from bcct_app.patients.actions.erasure import erase_patient
from bcct_app.patients.actions.records import correct_patient, register_patient
from bcct_app.patients.models import Patient, Visit
from bcct_app.photographs import backlog, consent, proposals, storing
from bcct_app.photographs.models import Consent, Photograph, Proposal, Purpose
from tests.api.clients import Api
from tests.factories import ACTOR, DAY, assess
from tests.folders.folders import stored
from tests.patients.test_erasure import tables_holding
from tests.photographs.factories import image_file


def decide(identifier, purpose, given):
    patient, _ = register_patient(actor=ACTOR, values={"patient_id": identifier})
    consent.record_consent(actor=ACTOR, patient=patient, purpose=purpose, given=given)
    return patient


def test_a_folder_is_stored_once_with_no_name_and_no_made_up_date(folder, stored_files):
    exif = Image.Exif()
    exif[ExifTags.Base.DateTime] = "2020:01:02 03:04:05"
    folder.add("Smith_P1_year 1.JPG", content=image_file(exif=exif.tobytes()).getvalue())
    folder.add(unicodedata.normalize("NFD", "Leeds/Smith_Zoë2_year 1.jpg"))
    folder.add(".DS_Store", "._Smith_P3_year 1.jpg", "Thumbs.db", ".trash/Smith_P4_year 1.jpg")
    pattern = "{ignore}_{patient_id}_{visit}"

    run = folder.load(pattern=pattern)
    assert run == ("Stored: 2. Stored before: 0. New patients: 2.\n", "1 of 2\n2 of 2\n", "")
    assert folder.load(pattern=pattern).out == "Stored: 0. Stored before: 2. New patients: 0.\n"
    assert stored() == [("P1", "year 1", None, "front"), ("Zoë2", "year 1", None, "front")]
    assert (len(stored_files()), Consent.objects.count(), Batch.objects.count()) == (2, 2, 0)
    assert not [*tables_holding("Smith"), *tables_holding("Leeds")]


def test_each_file_that_cannot_be_used_is_listed_and_the_rest_are_stored(folder):
    folder.add("P1_a.jpg", "holiday.jpg", "notes.txt", "P2_\x1b[0m.jpg", "P2_\udce9.jpg")
    folder.add("P3_a.jpg", content=b"").add("P4_a.jpg", content=folder.read("P1_a.jpg")[:-900])
    (folder.path / "circle").symlink_to(folder.path)
    run = folder.load()
    assert run.refusal == "Files that could not be used: 7 of 8."
    for line in (
        *("holiday.jpg: Its name does not fit", "notes.txt: It is not named", "circle: "),
        *("P3_a.jpg: This file is empty", "P4_a.jpg: This image is damaged", "P2_?[0m.jpg: "),
    ):
        assert line in run.err
    assert Patient.objects.get().identifier == "P1"


def test_a_dry_run_prints_how_the_names_are_read_and_stores_nothing(folder, stored_files):
    assess(patient_id="P1")
    events = Event.objects.count()
    folder.add("P1_2024-03-14_left.jpg", "P2__AP.jpg").add("P3__AP.jpg", content=b"text")
    run = folder.load("--dry-run", pattern="{patient_id}_{assessed_on}_{view}")
    assert [line.split("\t")[:7] for line in run.out.splitlines()[1:]] == [
        ["P1_2024-03-14_left.jpg", "P1", "", "2024-03-14", "left_side", "", "ready"],
        ["P2__AP.jpg", "P2", "", "", "front", "yes", "ready"],
        ["P3__AP.jpg", "P3", "", "", "front", "", "unusable"],
    ]
    assert (Patient.objects.count(), Consent.objects.count(), stored_files()) == (1, 0, [])
    (shown,) = Event.objects.order_by("pk")[events:]
    assert shown.action == "folder_plan.viewed"


@pytest.mark.parametrize(
    ("name", "pattern", "option", "place"),
    [
        (
            "A_1_v2.jpg",
            "{patient_id}_{visit}",
            ("--pattern", "{patient_id}_{patient_id}_{visit}"),
            ("A_1", "v2", None, "front"),
        ),
        (
            "A_03-04-2024.jpg",
            "{patient_id}_{assessed_on}",
            ("--date-order", "mdy"),
            ("A", "", date(2024, 3, 4), "front"),
        ),
        (
            "A_Esq.jpg",
            "{patient_id}_{view}",
            ("--value", "esq=left_side"),
            ("A", "", None, "left_side"),
        ),
    ],
)
def test_a_question_is_refused_with_the_option_that_answers_it(
    folder, name, pattern, option, place
):
    assert " ".join(option) in folder.add(name).load(pattern=pattern).refusal.replace('"', "")
    assert not Patient.objects.exists()
    assert not folder.load(*option, pattern=pattern).refusal
    assert stored() == [place]


@pytest.mark.parametrize(
    ("answer", "place"),
    [("same", ("007", "year 1", DAY, "front")), ("separate", ("7", "12m", None, "front"))],
)
def test_a_photograph_never_lands_unasked_beside_a_rosters_patient_or_visit(folder, answer, place):
    assess(patient_id="007", assessed_on=DAY, visit="year 1")
    folder.add("7_12m.jpg")
    assert "7 would be a new patient, but there is a 007." in folder.load().refusal
    assert "but it is like “year 1”" in folder.load("--similar-patients", answer).refusal
    assert stored() == []
    folder.load("--similar-patients", answer, "--similar-visits", answer)
    assert stored() == [place]


def test_one_question_serves_every_dated_visit_that_is_named_by_its_label_alone(folder):
    for identifier in ("P1", "P2"):
        assess(patient_id=identifier, assessed_on=DAY, visit="year 1")
    refusal = folder.add("P1_Year1.jpg", "P2_year 1.jpg").load().refusal
    assert refusal.count("--similar-visits same") == 1
    folder.load("--similar-visits", "same")
    assert [visit.photographs.count() for visit in Visit.objects.all()] == [1, 1]


def test_look_alikes_within_the_folder_are_queried_too(folder):
    run = folder.add("P01_a.jpg", "p1_b.jpg", "Leeds/9_a.jpg", "York/9_a.jpg").load()
    assert "p1 and P01 are both in the folder" in run.refusal
    assert "Files in “Leeds” and “York”" in run.refusal
    assert stored() == [("P01", "a", None, "front")]


def test_consent_is_never_recorded_over_a_refusal(folder):
    no_care, no_review = decide("P1", Purpose.CARE, False), decide("P2", Purpose.REVIEW, False)
    run = folder.add("P1_a.jpg", "P2_a.jpg", "P3_a.jpg").load(consent="review")
    assert f"P1_a.jpg: {loading.REFUSED_CARE}" in run.err
    assert f"P2_a.jpg: {loading.CARE_ONLY}" in run.err
    assert (no_care.visits.count(), no_care.consents.count()) == (0, 1)
    assert consent.is_refused(no_review, Purpose.REVIEW)
    assert consent.viewable(Purpose.CARE).count() == 2
    assert consent.viewable(Purpose.REVIEW).get().visit.patient.identifier == "P3"


def test_a_later_run_can_widen_consent_but_never_narrows_it(folder):
    folder.add("P1_a.jpg")
    for purpose, shown in (("care", 0), ("review", 1), ("care", 1)):
        folder.load(consent=purpose)
        assert consent.viewable(Purpose.REVIEW).count() == shown


def test_the_very_same_picture_under_two_names_is_reported_and_not_stored(folder):
    picture = folder.add("P1_a.jpg").read("P1_a.jpg")
    folder.add("P2_a.jpg", content=picture)
    assert "P1_a.jpg: It is the very same picture as P2_a.jpg" in folder.load().err
    assert stored() == []

    (folder.path / "P2_a.jpg").rename(folder.path / "P1_a copy.jpg")
    assert folder.load().out.startswith("Stored: 1. Stored before: 1.")

    (folder.path / "P1_a copy.jpg").unlink()
    (folder.path / "P1_a.jpg").rename(folder.path / "P2_a.jpg")
    assert loading.STORED_ELSEWHERE in folder.load().err
    assert Patient.objects.get().identifier == "P1"


def test_a_picture_is_stored_once_by_the_api_and_a_folder_in_either_order(folder):
    api, hers = Api("photographs"), {"patient_id": "P1", "consent": "care"}
    folder.add("P1_a.jpg", "P1_b.jpg")
    assert api.add_photograph(folder.read("P1_a.jpg"), visit="a", **hers).status_code == 201
    assert folder.load().out.startswith("Stored: 1. Stored before: 1.")
    assert api.add_photograph(folder.read("P1_b.jpg"), visit="b", **hers).status_code == 201
    assert Photograph.objects.count() == 2


def test_a_file_that_is_refused_changes_nothing_of_hers(folder):
    folder.add("P1_a.jpg").load()
    before = list(Patient.objects.values()), Event.objects.count(), stored()
    folder.add("P1_a copy.jpg", content=folder.read("P1_a.jpg")[:-900])
    (folder.path / "P1_a.jpg").rename(folder.path / "P1_b.jpg")
    assert folder.load(consent="review").refusal == "Files that could not be used: 2 of 2."
    assert (list(Patient.objects.values()), Event.objects.count(), stored()) == before
    assert (Visit.objects.count(), Consent.objects.count()) == (1, 1)


def test_a_running_command_does_not_create_a_renamed_patient_again(folder, monkeypatch):
    load = loading.load

    def load_and_rename(**arguments):
        loaded = load(**arguments)
        her, values = Patient.objects.latest("pk"), {"patient_id": "Q1"}
        correct_patient(actor=ACTOR, patient=her, revision=her.revision, values=values, reason="A")
        return loaded

    monkeypatch.setattr(loading, "load", load_and_rename)
    assert "P1_b.jpg: Her record has just" in folder.add("P1_a.jpg", "P1_b.jpg").load().err
    monkeypatch.undo()
    assert not folder.load("--similar-patients", "same").refusal
    assert [row[:2] for row in stored()] == [("Q1", "a"), ("Q1", "b")]


def test_a_full_disk_stops_it_and_leaves_no_file_without_a_row(folder, stored_files, monkeypatch):
    def half(self, chunk_size=None):
        yield b"half a picture"
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(ContentFile, "chunks", half)
    assert "(No space left on device)" in folder.add("P1_a.jpg").load().refusal
    assert (stored_files(), Patient.objects.count()) == ([], 0)


def test_an_interruption_leaves_no_file_without_a_row(folder, stored_files, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    monkeypatch.setattr(storing, "audit", interrupt)
    with pytest.raises(KeyboardInterrupt):
        folder.add("P1_a.jpg").load()
    assert (stored_files(), Patient.objects.count(), Batch.objects.count()) == ([], 0, 0)


def test_a_running_command_does_not_bring_back_an_erased_patient(folder, monkeypatch):
    load = loading.load

    def load_and_erase(**arguments):
        loaded = load(**arguments)
        erase_patient(actor=ACTOR, patient=Patient.objects.get())
        return loaded

    monkeypatch.setattr(loading, "load", load_and_erase)
    assert "has been erased" in folder.add("P1_a.jpg", "P1_b.jpg").load().refusal
    assert not Patient.objects.exists()


def test_one_job_at_a_time_proposes_for_a_folder_and_lets_others_in_between(
    folder, monkeypatch, django_capture_on_commit_callbacks
):
    monkeypatch.setattr(backlog, "IN_A_TURN", 2)
    monkeypatch.setattr(proposals, "_propose", lambda each: ({"notch": [1, 1 / each.width]}, []))
    with django_capture_on_commit_callbacks(execute=True):
        folder.add("A_AP.jpg", "A_left.jpg", "B_AP.jpg", "C_AP.jpg", "D_AP.jpg")
        folder.load(pattern="{patient_id}_{view}")
    # Proposing fails for the first, which must not hold up the rest.
    Photograph.objects.filter(visit__patient__identifier="A").update(width=0)

    for proposed in (1, 3):
        queue.work_on(Job.objects.get(state=State.QUEUED).pk)
        assert Proposal.objects.count() == proposed
    assert [job.state for job in Job.objects.all()] == [State.SUCCEEDED] * 2
