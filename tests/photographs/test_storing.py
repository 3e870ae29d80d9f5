import os
import re

import pytest
from django.core.exceptions import ValidationError

from bcct_app.audit.models import Detail, Event
from bcct_app.patients.actions.assessments import correct_assessment
from bcct_app.patients.actions.erasure import erase_patient
from bcct_app.patients.actions.merging import merge_patients
from bcct_app.patients.models import Patient, Visit
from bcct_app.photographs import consent, storing
from bcct_app.photographs.models import Consent, Photograph, Purpose, View
from tests.factories import ACTOR, assess
from tests.photographs.factories import photograph

pytestmark = pytest.mark.django_db


def move(assessment, **values):
    correct_assessment(
        actor=ACTOR,
        assessment=assessment,
        revision=assessment.revision,
        values=values,
        reason="Slip",
    )


def test_a_photograph_starts_a_patient_and_a_visit_and_is_stored_privately(stored_files):
    added = photograph("NEW")
    assert added.visit.patient.identifier == "NEW"
    (file,) = stored_files()
    assert re.fullmatch(r"[0-9a-f]{32}\.jpg", file.name)
    assert file.stat().st_mode & 0o777 == 0o600
    assert Event.objects.get(action="photograph.added").subject == added.public_id


def test_its_file_is_on_the_disk_before_it_has_a_row(stored_files, monkeypatch):
    rows_at_flush = {}

    def flush(descriptor):
        rows_at_flush[os.fstat(descriptor).st_ino] = Photograph.objects.count()

    monkeypatch.setattr(os, "fsync", flush)
    photograph()
    (file,) = stored_files()
    assert rows_at_flush[file.stat().st_ino] == 0


def test_it_joins_the_visit_that_was_measured_however_its_label_is_typed():
    assert assess(visit="Year 1").visit == photograph(visit="year  1").visit


def test_nothing_is_stored_without_consent_to_care(stored_files):
    with pytest.raises(ValidationError, match="only with her consent"):
        photograph(consents=[Purpose.REVIEW])
    assert not Patient.objects.exists()
    assert not stored_files()


def test_sending_a_picture_twice_stores_it_once_but_a_retake_is_kept(stored_files):
    assert photograph() == photograph() != photograph(colour="peru")
    assert len(stored_files()) == 2


def test_a_write_that_fails_leaves_no_file(stored_files, monkeypatch):
    monkeypatch.setattr(storing, "audit", lambda *_: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        photograph()
    assert not stored_files()


def test_views_are_listed_in_the_papers_order():
    for view in reversed(View):
        visit = photograph(view=view).visit
    assert [each.view for each in visit.photographs.all()] == View.values


@pytest.mark.parametrize("measured", [True, False])
def test_deleting_removes_the_file_and_a_visit_left_empty(
    measured, stored_files, django_capture_on_commit_callbacks
):
    if measured:
        assess()
    with django_capture_on_commit_callbacks(execute=True):
        storing.delete_photograph(actor=ACTOR, photograph=photograph(), reason="Wrong patient")
    assert not stored_files()
    assert Visit.objects.exists() == measured
    assert Event.objects.get(action="photograph.deleted").detail.reason == "Wrong patient"


def test_erasure_reaches_her_files_consents_and_trail_and_no_one_elses(
    stored_files, django_capture_on_commit_callbacks, monkeypatch
):
    # SQLite cannot do this inside the transaction that wraps a test.
    monkeypatch.setattr("bcct_app.patients.fragments._overwrite_if_quick", lambda: None)
    hers, other = photograph(visit="her label"), photograph("P2")
    with django_capture_on_commit_callbacks(execute=True):
        erase_patient(actor=ACTOR, patient=hers.visit.patient)
    assert list(map(str, stored_files())) == [other.file.path]
    assert Consent.objects.get().patient == other.visit.patient
    assert {each.event.patient for each in Detail.objects.all()} == {other.visit.patient.public_id}


def test_merging_keeps_both_records_photographs_of_one_view():
    first, second = photograph("P1"), photograph("P2", colour="peru")
    merge_patients(
        actor=ACTOR, duplicate=second.visit.patient, into=first.visit.patient, reason="One"
    )
    assert list(Visit.objects.get().photographs.all()) == [first, second]
    assert consent.viewable(Purpose.CARE).count() == 2


def test_photographs_follow_a_visit_to_another_patient_but_consent_does_not():
    moved = photograph(consents=list(Purpose))
    move(assess(), patient_id="P2")
    patient = Photograph.objects.get().visit.patient
    assert patient.identifier == "P2"
    assert not consent.viewable(Purpose.CARE).exists()
    erase_patient(actor=ACTOR, patient=patient)
    assert not Detail.objects.filter(event__subject=moved.public_id).exists()
