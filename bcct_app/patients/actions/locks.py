"""Every write about a patient starts by locking her row, until its transaction ends."""

from collections.abc import Iterable

from bcct_app.core.models import Conflict
from bcct_app.patients.models import Assessment, Patient


def lock_patient(patient: Patient) -> Patient:
    """A fresh copy that no one else can change."""
    try:
        return Patient.objects.unscoped().select_for_update().get(pk=patient.pk)
    except Patient.DoesNotExist:
        raise Conflict("This patient has just been merged or erased. Find her again.") from None


def lock_patients(keys: Iterable[int]) -> set[int]:
    """The keys of those who are still there. One order for all, so that no two writes deadlock."""
    patients = Patient.objects.unscoped().filter(pk__in=keys).order_by("pk")
    return set(patients.select_for_update().values_list("pk", flat=True))


def lock_assessment(assessment: Assessment, revision: int) -> Assessment:
    """A fresh copy, under its patient's lock, provided that it is as the caller saw it."""
    lock_patient(assessment.visit.patient)
    stored = Assessment.objects.unscoped().select_related("visit__patient")
    try:
        assessment = stored.get(pk=assessment.pk)
    except Assessment.DoesNotExist:
        raise Conflict("This assessment has just been removed. Look at her page again.") from None
    assessment.require_revision(revision)
    return assessment


def lock_patients_where(**lookups: object) -> None:
    """Hold off merges, moves, erasures and changes of consent. Read their rows after this."""
    concerned = Patient.objects.unscoped().filter(**lookups).values_list("pk", flat=True)
    if not lock_patients(concerned).issuperset(concerned):
        raise Conflict("A patient's record has just been merged or moved. Try again.")
