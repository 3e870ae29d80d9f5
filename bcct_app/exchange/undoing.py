"""Undoing an import, unless something has since come to rest on its rows."""

import hashlib
import json
import struct
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from datetime import date
from typing import Any

from django.db import transaction
from django.db.models import Count, Model

from bcct_app.audit import trail
from bcct_app.clinical.measures import MEASURES
from bcct_app.core.bulk import insert_all, unsaved
from bcct_app.core.models import Conflict
from bcct_app.core.references import declaration, keys_to
from bcct_app.exchange.models import Import, ImportedRow, Made, State
from bcct_app.patients import fields, terms
from bcct_app.patients.actions import later_operations
from bcct_app.patients.actions.erasure import ids_in_trail
from bcct_app.patients.actions.storing import store
from bcct_app.patients.entries import Entry, Stored, in_chunks
from bcct_app.patients.models import (
    Assessment,
    Patient,
    Removal,
    Source,
    Term,
    Visit,
)
from bcct_app.patients.sync import note_removal
from bcct_app.spreadsheets.columns import DATES, HISTORY

REASON = "An import was undone."
_ENCODER = json.JSONEncoder(sort_keys=True, default=str)


def note(run: Import, entry: Entry) -> ImportedRow:
    """Call it before the entry is stored, and `keep` after."""
    before = dict(entry.before)
    if "grade" in before and entry.visit:
        before["grade_source"] = entry.visit.grade_source
    missing = [entry.assessment, entry.visit, entry.patient].count(None)
    return unsaved(ImportedRow, run_id=run.pk, made=missing, before=before)


def keep(rows: Sequence[ImportedRow], assessments: Sequence[Assessment]) -> None:
    pairs = list(zip(rows, assessments, strict=True))
    # All that can refer to a new patient's visit is its own assessments.
    on_visit = Counter(each.visit_id for each in assessments)
    uses = _uses([each for row, each in pairs if row.made < Made.PATIENT])
    fingerprints = _fingerprints(assessments)
    theirs = Visit.objects.filter(patient__in={each.visit.patient_id for each in assessments})
    visits = defaultdict(list)
    for patient, visit in theirs.values_list("patient_id", "pk"):
        visits[patient].append(visit)
    for row, each in pairs:
        row.her_visits = visits.pop(each.visit.patient_id, [])
        row.assessment_id, row.fingerprint = each.pk, fingerprints[each.pk]
        row.uses = uses.get(each.pk, on_visit[each.visit_id])
    insert_all(rows)


@transaction.atomic
def undo_import(
    *, actor: trail.Actor, run: Import, report: Callable[[float], None] = lambda share: None
) -> None:
    """Remove what it created and restore what it changed: all of it, or none."""
    run = Import.objects.select_for_update().get(pk=run.pk)
    if run.state != State.STORED:
        raise Conflict("This import has been undone already, or was never made.")
    lists = terms.Lists(adding=True)
    for rows, stored, share in _chunks(run, lock=True):
        if obstacles := Counter(obstacle for _, obstacle in _obstacles(rows)):
            raise Conflict(
                f"The import cannot be undone: since then, some of its rows have been "
                f"{' or '.join(obstacles)}. Correct or withdraw assessments one by one instead."
            )
        _undo(actor, rows, stored, lists)
        report(share)
    run.rows.all().delete()
    for term in Term.objects.filter(pk__in=run.added_terms, merged_keys=[]):
        if not terms.patients_with(term).exists():
            term.delete()
    run.state = State.UNDONE
    run.save(update_fields=["state"])
    if run.mapping:
        run.mapping.delete()  # The file may have been misread.
    trail.record(actor=actor, action="import.undone", subject=run)


def forget_former_values(patient: Patient) -> None:
    """An assessment that has since moved to another patient still has a note of hers."""
    once_hers = trail.about(ids_in_trail(patient)).values("subject")
    ImportedRow.objects.filter(assessment__public_id__in=once_hers).update(before={})


def obstacles(run: Import) -> Iterator[tuple[Assessment, str]]:
    """Each assessment that stands in the way of undoing it, with what has happened to it."""
    for rows, _, _ in _chunks(run, lock=False):
        yield from _obstacles(rows)


def _chunks(run: Import, *, lock: bool) -> Iterator[tuple[list[ImportedRow], Stored, float]]:
    """The import's rows, some whole patients at a time, each with its assessment as it is now."""
    ids: dict[str, list[int]] = {}
    for pk, identifier in run.rows.values_list("pk", "assessment__visit__patient__identifier"):
        ids.setdefault(identifier, []).append(pk)
    done = 0
    for chunk in in_chunks(ids):
        done += len(chunk)
        stored = Stored(chunk, lock=lock)
        found = {each.pk: each for twins in stored.assessments.values() for each in twins}
        rows = list(run.rows.filter(pk__in=[pk for pks in chunk.values() for pk in pks]))
        for row in rows:
            if row.assessment_id not in found:
                raise Conflict("One of the import's patients has just been changed. Try again.")
            row.assessment = found[row.assessment_id]
        yield rows, stored, done / len(ids)


def _obstacles(rows: Sequence[ImportedRow]) -> Iterator[tuple[Assessment, str]]:
    assessments = [row.assessment for row in rows]
    uses, fingerprints = _uses(assessments), _fingerprints(assessments)
    for row in rows:
        if uses[row.assessment_id] > row.uses:
            yield row.assessment, "added to, rated or trained on"
        elif fingerprints[row.assessment_id] != row.fingerprint:
            yield row.assessment, "edited"


def _undo(
    actor: trail.Actor, rows: Sequence[ImportedRow], stored: Stored, lists: terms.Lists
) -> None:
    made = {level: [row.assessment for row in rows if row.made >= level] for level in Made}
    visits = {each.visit_id for each in made[Made.VISIT]}
    others = [visit for visit in stored.visits.values() if visit.pk not in visits]
    leaving = {each.visit.patient for each in made[Made.PATIENT]} - {v.patient for v in others}
    then = {pk for row in rows for pk in row.her_visits}
    seen_since = {visit.patient for visit in others if visit.pk not in then}

    restored = [row for row in rows if row.assessment.visit.patient not in leaving]
    entries = [_reversal(row, stored, lists, seen_since) for row in restored]
    store(actor=actor, entries=entries, lists=lists, reason=REASON)

    # Erasure could no longer find a patient who is gone, so her values leave the trail now.
    trail.forget([patient.public_id for patient in leaving])
    events = trail.Batch()
    for each in made[Made.ASSESSMENT]:
        patient = each.visit.patient
        action, reason = "assessment.removed", "" if patient in leaving else REASON
        trail.record(
            actor=actor, action=action, subject=each, patient=patient, reason=reason, batch=events
        )
    for patient in leaving:
        action = "patient.removed"
        trail.record(actor=actor, action=action, subject=patient, patient=patient, batch=events)
    events.save()
    note_removal([*made[Made.ASSESSMENT], *leaving], Removal.Cause.IMPORT_UNDONE)
    Assessment.objects.filter(pk__in=[each.pk for each in made[Made.ASSESSMENT]]).delete()
    Visit.objects.filter(pk__in=visits).delete()
    Patient.objects.filter(pk__in=[patient.pk for patient in leaving]).delete()


def _reversal(
    row: ImportedRow, stored: Stored, lists: terms.Lists, seen_since: set[Patient]
) -> Entry:
    before: dict[str, Any] = dict(row.before)
    source = Source(before.pop("grade_source", "") or Source.IMPORT)
    before |= {name: date.fromisoformat(before[name]) for name in DATES if before.get(name)}
    if row.assessment.visit.patient in seen_since:
        # Whether that visit is graded rests on her treatment, so none of it is blanked.
        before = {n: v for n, v in before.items() if v or n not in HISTORY}
    identity = fields.pick(fields.assessment_values(row.assessment), fields.IDENTITY)
    entry = stored.compare(identity | lists.respell(before), source)
    if "grade_source" in row.before and "grade" not in before:
        entry.change_source(row.assessment.visit)
    return entry


def _fingerprints(assessments: Sequence[Assessment]) -> dict[int, str]:
    theirs = later_operations.by_patient({each.visit.patient_id for each in assessments})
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
