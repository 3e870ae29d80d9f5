"""Undoing the rows of an import that were only about a patient."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import chain

from bcct_app.audit import trail
from bcct_app.core.bulk import BULK
from bcct_app.core.models import Conflict
from bcct_app.exchange.models import Import, ImportedPatient, Made
from bcct_app.exchange.undoing_rows import JUST_CHANGED, REASON, as_noted, heirs_of, pass_on
from bcct_app.patients import terms
from bcct_app.patients.actions.removal import remove_imported
from bcct_app.patients.actions.storing import store_roster
from bcct_app.patients.entries import Stored, in_chunks


def chunks(
    actor: trail.Actor, run: Import, *, lock: bool
) -> Iterator[tuple[list[ImportedPatient], Stored]]:
    """The import's notes, some at a time, each with its patient as she is now."""
    keys: dict[str, list[int]] = defaultdict(list)
    for key, identifier in run.patients.values_list("pk", "patient__identifier"):
        keys[identifier].append(key)
    for chunk in in_chunks(keys):
        stored = Stored(actor, chunk, lock=lock)
        found = {patient.pk: patient for patient in stored.patients.values()}
        notes = list(run.patients.filter(pk__in=list(chain.from_iterable(chunk.values()))))
        for note in notes:
            if note.patient_id not in found:
                raise Conflict(JUST_CHANGED)
            note.patient = found[note.patient_id]
        yield notes, stored


def undo(
    actor: trail.Actor, notes: Sequence[ImportedPatient], stored: Stored, lists: terms.Lists
) -> None:
    """A patient who has had a visit since stays, with the blanks that the file filled."""
    visits_then = set(chain.from_iterable(note.her_visits for note in notes))
    visits_since = [visit for visit in stored.visits.values() if visit.pk not in visits_then]
    seen_since, heirs = {visit.patient for visit in visits_since}, heirs_of(visits_since, stored)
    entries, leaving = [], set()
    for note in notes:
        her = note.patient
        if her in heirs:
            pass_on(heirs[her], Made.PATIENT if note.is_new else Made.NOTHING, note.before)
        if note.is_new and her not in seen_since:
            leaving.add(her)
        else:
            before = lists.respell(as_noted(note.before, is_seen_since=her in seen_since))
            entries.append(stored.compare_patient({"patient_id": her.identifier, **before}))
    store_roster(actor=actor, entries=entries, lists=lists, reason=REASON, rows=BULK)
    remove_imported(
        actor=actor, assessments=[], visits=set(), patients=leaving, reason=REASON, rows=BULK
    )
