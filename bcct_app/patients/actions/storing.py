"""Storing entries. One assessment and a whole file both come this way."""

from collections import defaultdict
from collections.abc import Sequence

from bcct_app.audit.trail import Actor
from bcct_app.core.rows import PLAIN, Rows
from bcct_app.patients import fields
from bcct_app.patients.actions import later_operations, steps
from bcct_app.patients.actions.write import Write
from bcct_app.patients.entries import Entry, VisitKey
from bcct_app.patients.fields import FlatRecord
from bcct_app.patients.models import Assessment, Patient, Visit
from bcct_app.patients.terms import Lists

_OPERATIONS = frozenset(fields.OPERATIONS)


def store(
    *, actor: Actor, entries: Sequence[Entry], lists: Lists, reason: str = "", rows: Rows = PLAIN
) -> list[Assessment]:
    """Do what the entries say, and return each one's assessment.

    Call it in the transaction that compared them under lock. They must not contradict each other.
    """
    write = Write(actor, reason, lists=lists, rows=rows)
    # Patients come first, since a row's grade depends on what her other rows say of her treatment.
    patients = _store_patients(write, entries)
    new_visits: dict[VisitKey, Visit] = {}
    assessments = []
    for entry in entries:
        visit = entry.visit or new_visits.get(entry.visit_key)
        if visit is None:
            identifier, day, label = entry.visit_key
            visit = steps.create_visit(write, patients[identifier], day, label)
            new_visits[entry.visit_key] = visit
        assessments.append(_store_assessment(write, entry, visit))
    write.save()
    return assessments


def store_roster(
    *, actor: Actor, entries: Sequence[Entry], lists: Lists, reason: str = "", rows: Rows = PLAIN
) -> list[Patient]:
    """As `store`, for entries that are each about one patient and no visit. Returns each one's."""
    write = Write(actor, reason, lists=lists, rows=rows)
    patients = _store_patients(write, entries)
    write.save()
    return list(patients.values())


def _store_patients(write: Write, entries: Sequence[Entry]) -> dict[str, Patient]:
    stored: dict[str, Patient | None] = {}
    written: dict[str, FlatRecord] = defaultdict(dict)
    for entry in entries:
        identifier = entry.values["patient_id"]
        stored[identifier] = entry.patient
        written[identifier].update(entry.written_to_patient)

    patients, operations = {}, []
    for identifier, patient in stored.items():
        treatment = fields.pick(written[identifier], written[identifier].keys() - _OPERATIONS)
        if patient:
            steps.change_patient(write, patient, treatment)
        else:
            patient = steps.create_patient(write, identifier, treatment)
        patients[identifier] = patient
        if dates := fields.pick(written[identifier], _OPERATIONS):
            operations.append((patient, dates))
    if operations:
        later_operations.set_dates(write, operations)
    return patients


def _store_assessment(write: Write, entry: Entry, visit: Visit) -> Assessment:
    if entry.assessment is None:
        lost = fields.filled(entry.before)
        replacing = fields.pick(lost, lost.keys() - entry.written_to_patient.keys())
        return steps.create_assessment(
            write, visit, entry.values, source=entry.source, replacing=replacing
        )
    steps.change_assessment(
        write,
        entry.assessment,
        entry.changes,
        before=entry.before,
        source=entry.source,
        others=entry.others,
    )
    return entry.assessment
