from datetime import date

import pytest
from django.db import connection

from bcct_app.audit.models import Event
from bcct_app.core import disk
from bcct_app.patients import fragments, terms
from bcct_app.patients.actions import assessments, records
from bcct_app.patients.actions.erasure import erase_patient
from bcct_app.patients.actions.merging import merge_patients
from bcct_app.patients.models import Patient
from tests.factories import ACTOR, assess, fresh

HER = "ZQ-7731"


def tables_holding(text):
    with connection.cursor() as cursor:
        for table in connection.introspection.table_names():
            cursor.execute(f'SELECT * FROM "{table}"')
            if text in str(cursor.fetchall()):
                yield table


def move(assessment, to):
    assessments.correct_assessment(
        actor=ACTOR,
        assessment=assessment,
        revision=assessment.revision,
        values={"patient_id": to},
        reason=f"A mix-up with {HER}",
    )


@pytest.fixture
def patient(db):
    """One who has been renamed, merged, and mixed up with another in both directions."""
    first = assess(f"{HER}-typo", notes="her private note", lbc=7.654321).visit.patient
    records.correct_patient(
        actor=ACTOR, patient=first, revision=1, values={"patient_id": f"{HER}-old"}, reason="Typo"
    )
    patient = assess(HER, assessed_on=date(2023, 1, 1), visit=f"{HER} review").visit.patient
    merge_patients(actor=ACTOR, duplicate=first, into=patient, reason=f"Same as {HER}")
    move(assess("other", assessed_on=date(2022, 1, 1), notes="her private note"), to=HER)
    move(assess(HER, assessed_on=date(2021, 1, 1)), to="other")
    return patient


def test_erasure_leaves_no_trace_of_her_in_any_table(patient):
    traces = (HER, "her private note", "7.654321")
    assert all("audit_detail" in tables_holding(trace) for trace in traces)
    erase_patient(actor=ACTOR, patient=patient)
    assert [table for trace in traces for table in tables_holding(trace)] == []


def test_fragments_are_reported_for_as_long_as_they_remain(administrator, patient):
    """Nothing overwrites them here, since a test's transaction never commits."""
    url = f"{patient.get_absolute_url()}erase/"
    for page in (administrator.post(url, {"identifier": HER}, follow=True), administrator.get("/")):
        assert ("Fragments of what was erased" in page.text) == (connection.vendor == "sqlite")


def test_erasure_keeps_the_trail_whole_and_other_patients_as_they_were(patient):
    bystander, events = assess("bystander"), Event.objects.count()
    erase_patient(actor=ACTOR, patient=patient)
    assert Event.objects.count() == events + 1
    assert Event.objects.get(subject=bystander.public_id).detail.after["lbc"] == 1.2
    assert fresh(bystander).prediction.grade == "good"
    assert Patient.objects.get(identifier="other").visits.count() == 1


def test_only_an_administrator_who_types_her_identifier_can_erase(
    patient, data_manager, administrator
):
    url = f"{patient.get_absolute_url()}erase/"
    assert data_manager.post(url, {"identifier": HER}).status_code == 403
    assert "Nothing was erased" in administrator.post(url, {"identifier": "other"}).text
    assert administrator.post(url, {"identifier": HER}).status_code == 302
    assert list(tables_holding(HER)) == []


def test_erasure_reaches_a_visit_label_that_was_corrected_and_spares_those_in_use(db):
    assess("bystander", visit="year 1")
    slip = assess(HER, visit=HER)
    assessments.correct_assessment(
        actor=ACTOR, assessment=slip, revision=1, values={"visit": "year 1"}, reason="Wrong box"
    )
    erase_patient(actor=ACTOR, patient=slip.visit.patient)
    assert list(tables_holding(HER)) == []
    assert terms.names("visit") == ["year 1"]


@pytest.mark.parametrize(("megabytes", "is_tried"), [(50, True), (51, False)])
def test_a_large_file_is_not_rewritten_while_the_administrator_waits(
    megabytes, is_tried, db, monkeypatch, django_capture_on_commit_callbacks
):
    tries = []
    monkeypatch.setattr(disk, "sqlite_bytes", lambda: megabytes * 2**20)
    monkeypatch.setattr(fragments, "overwrite", lambda: tries.append(1))
    monkeypatch.setattr(fragments, "QUICK_SECONDS", 0)
    with django_capture_on_commit_callbacks(execute=True):
        erase_patient(actor=ACTOR, patient=assess().visit.patient)
    assert bool(tries) == (is_tried and connection.vendor == "sqlite")
