"""What an import notes of each row, so that it can be undone and can tell if that is still safe."""

import hashlib
import json
import struct
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from datetime import date

from django.db.models import Count, Model

from bcct_app.clinical.measures import MEASURES
from bcct_app.core.bulk import BULK
from bcct_app.core.references import declaration, keys_to
from bcct_app.exchange import twins
from bcct_app.exchange.models import Import, ImportedPatient, ImportedRow, Made
from bcct_app.patients import fields, operation_dates
from bcct_app.patients.entries import Entry
from bcct_app.patients.fields import Values
from bcct_app.patients.models import (
    Assessment,
    Patient,
    Visit,
)

_ENCODER = json.JSONEncoder(sort_keys=True, default=str)


def note(run: Import, entry: Entry, moved_from: Mapping[int, Values]) -> ImportedRow:
    """Call it before the entry is stored, and `keep` after. `moved_from` is of corrected twins."""
    before = dict(entry.before)
    if entry.assessment and entry.assessment.pk in moved_from:
        before |= fields.pick(moved_from[entry.assessment.pk], twins.OCCASION)
    if "grade" in before and entry.visit:
        before["grade_source"] = entry.visit.grade_source
    missing = [entry.assessment, entry.visit, entry.patient].count(None)
    return BULK.build(ImportedRow, run_id=run.pk, made=missing, before=before)


def keep(rows: Sequence[ImportedRow], assessments: Sequence[Assessment]) -> None:
    pairs = list(zip(rows, assessments, strict=True))
    # All that can refer to a new patient's visit is its own assessments.
    on_visit = Counter(each.visit_id for each in assessments)
    uses = _uses([each for row, each in pairs if row.made < Made.PATIENT])
    fingerprints = _fingerprints(assessments)
    visits = _visits_by_patient(pairs)
    for row, each in pairs:
        row.her_visits = sorted(visits.pop(each.visit.patient_id, ()))
        row.assessment_id, row.fingerprint = each.pk, fingerprints[each.pk]
        row.uses = uses.get(each.pk, on_visit[each.visit_id])
    BULK.insert(rows)


def keep_roster(run: Import, entries: Sequence[Entry], patients: Sequence[Patient]) -> None:
    """Call it once the entries are stored."""
    keys = {patient.pk for patient in patients}
    uses, fingerprints, visits = (
        _references(Patient, keys),
        _of_patients(patients),
        _visits_of(keys),
    )
    ImportedPatient.objects.bulk_create(
        ImportedPatient(
            run=run,
            patient_id=patient.pk,
            is_new=entry.patient is None,
            before=entry.before,
            fingerprint=fingerprints[patient.pk],
            uses=uses[patient.pk],
            her_visits=sorted(visits[patient.pk]),
        )
        for entry, patient in zip(entries, patients, strict=True)
    )


def _visits_by_patient(pairs: Sequence[tuple[ImportedRow, Assessment]]) -> dict[int, set[int]]:
    visits = _visits_of({each.visit.patient_id for row, each in pairs if row.made < Made.PATIENT})
    for _, each in pairs:
        visits[each.visit.patient_id].add(each.visit_id)
    return visits


def _visits_of(patients: set[int]) -> dict[int, set[int]]:
    visits = defaultdict(set)
    theirs = Visit.objects.unscoped().filter(patient__in=patients)
    for patient, visit in theirs.values_list("patient_id", "pk"):
        visits[patient].add(visit)
    return visits


def obstacles(rows: Sequence[ImportedRow]) -> Iterator[tuple[Assessment, str]]:
    """The assessment of each row that something has since come to rest on, with what that is."""
    assessments = [row.assessment for row in rows]
    uses, fingerprints = _uses(assessments), _fingerprints(assessments)
    for row in rows:
        if uses[row.assessment_id] > row.uses:
            yield row.assessment, "added to, rated or trained on"
        elif fingerprints[row.assessment_id] != row.fingerprint:
            yield row.assessment, "edited"


def roster_obstacles(notes: Sequence[ImportedPatient]) -> Iterator[tuple[Patient, str]]:
    patients = [note.patient for note in notes]
    uses, fingerprints = (
        _references(Patient, {each.pk for each in patients}),
        _of_patients(patients),
    )
    for note in notes:
        if uses[note.patient_id] > note.uses:
            yield note.patient, "added to, rated or trained on"
        elif fingerprints[note.patient_id] != note.fingerprint:
            yield note.patient, "edited"


def _of_patients(patients: Sequence[Patient]) -> dict[int, str]:
    """The fingerprint of each one's own record."""
    operations, fingerprints = operation_dates.by_patient({each.pk for each in patients}), {}
    for her in patients:
        state = [fields.filled(fields.patient_values(her)), her.merged_ids, operations.get(her.pk)]
        digest = hashlib.blake2b(_ENCODER.encode(state).encode(), digest_size=16)
        fingerprints[her.pk] = digest.hexdigest()
    return fingerprints


def _fingerprints(assessments: Sequence[Assessment]) -> dict[int, str]:
    theirs = operation_dates.by_patient({each.visit.patient_id for each in assessments})
    return {
        each.pk: _fingerprint(each, theirs.get(each.visit.patient_id, [])) for each in assessments
    }


def _fingerprint(assessment: Assessment, operations: Sequence[tuple[str, date]]) -> str:
    """Unlike a revision number, it is as it was once a later import has itself been undone."""
    visit = assessment.visit
    values = fields.patient_values(visit.patient) | fields.assessment_values(assessment)
    measures = {name: value for name in MEASURES if (value := values.pop(name)) is not None}
    state = [visit.grade_source, visit.panel_scores, visit.patient.merged_ids, *operations]
    text = _ENCODER.encode([fields.filled(values), [*measures], state, assessment.withdrawn_at])
    numbers = struct.pack(f"<{len(measures)}d", *measures.values())
    return hashlib.blake2b(text.encode() + numbers, digest_size=16).hexdigest()


def _uses(assessments: Sequence[Assessment]) -> dict[int, int]:
    """How many rows of any app refer to each one's patient, its visit or any assessment there.

    A visit's grade may have been trained on with another operator's measures.
    """
    pks = {each.visit_id for each in assessments}
    visits = _references(Visit, pks) + _references(Assessment, pks, by="visit")
    patients = _references(Patient, {each.visit.patient_id for each in assessments})
    return {
        each.pk: visits[each.visit_id] + patients[each.visit.patient_id] for each in assessments
    }


def _references(model: type[Model], pks: set[int], by: str = "pk") -> Counter[int]:
    counts: Counter[int] = Counter()
    for key in keys_to(model):
        if declaration(key).undo == "blocks":
            path = f"{key.name}__{by}"
            rows = key.model._base_manager.filter(**{f"{path}__in": pks}).order_by()
            counts.update(dict(rows.values_list(path).annotate(Count("pk"))))
    return counts
