"""Undoing an import, unless something has since come to rest on its rows."""

from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple
from uuid import UUID

from django.db import transaction

from bcct_app.audit import trail
from bcct_app.core import hooks
from bcct_app.core.models import Conflict
from bcct_app.downloads import keeping
from bcct_app.exchange import erasure, mappings, undo_notes, undoing_rosters, undoing_rows
from bcct_app.exchange.models import Import, State
from bcct_app.patients import terms
from bcct_app.patients.actions import limits
from bcct_app.patients.models import Patient, Term

BEYOND_REACH = (
    "Some of this import's patients are no longer in your centres. Ask a data manager to undo it."
)


class Obstacle(NamedTuple):
    record: str  # In words.
    url: str
    cause: str  # What has happened to it.
    patient: UUID


@transaction.atomic
def undo_import(
    *, actor: trail.Actor, run: Import, report: Callable[[float], None] = lambda share: None
) -> None:
    """Remove what it created and restore what it changed: all of it, or none."""
    run = Import.objects.select_for_update().get(pk=run.pk)
    if run.state != State.STORED:
        raise Conflict("This import has been undone already, or was never made.")
    if not is_within_reach(actor, run):
        raise Conflict(BEYOND_REACH)
    if erasure.is_about_one_patient(run):
        run.file_name = ""  # Erasing her could no longer find it.
    lists = terms.Lists(adding=True)
    for rows, stored, share in undoing_rows.chunks(actor, run, lock=True):
        _refuse(undo_notes.obstacles(rows))
        undoing_rows.undo(actor, rows, stored, lists)
        report(share)
    for notes, stored in undoing_rosters.chunks(actor, run, lock=True):
        _refuse(undo_notes.roster_obstacles(notes))
        undoing_rosters.undo(actor, notes, stored, lists)
    run.rows.all().delete()
    run.patients.all().delete()
    _remove_terms(run)
    run.state = State.UNDONE
    run.save(update_fields=["state", "file_name"])
    mappings.forget(run)
    keeping.discard_all()  # Its patients are gone, and so could not be erased from a download.
    trail.record(actor=actor, action="import.undone", subject=run)


def is_within_reach(actor: trail.Actor, run: Import) -> bool:
    if not actor.limited_to:
        return True
    notes = (run.rows, run.patients)
    return all(each.visible_to(actor).count() == each.count() for each in notes)


def obstacles(actor: trail.Actor, run: Import) -> Iterator[Obstacle]:
    """Each record that stands in the way of undoing it."""
    for rows, _, _ in undoing_rows.chunks(actor, run, lock=False):
        for assessment, cause in undo_notes.obstacles(rows):
            her = assessment.visit.patient
            record = f"{her.identifier}, {assessment.visit.title}"
            yield Obstacle(record, assessment.get_absolute_url(), cause, her.public_id)
    for notes, _ in undoing_rosters.chunks(actor, run, lock=False):
        for patient, cause in undo_notes.roster_obstacles(notes):
            yield Obstacle(patient.identifier, patient.get_absolute_url(), cause, patient.public_id)


def _refuse(found: Iterable[tuple[object, str]]) -> None:
    if causes := dict.fromkeys(cause for _, cause in found):
        raise Conflict(
            f"The import cannot be undone: since then, some of its rows have been "
            f"{' or '.join(causes)}. Correct or withdraw assessments one by one instead."
        )


def _remove_terms(run: Import) -> None:
    """Those that it added to the lists. One that is still in use passes to the later imports."""
    in_use = []
    for term in Term.objects.filter(pk__in=run.added_terms, merged_keys=[]):
        theirs = Patient.objects.unscoped().filter(terms.is_used_by(term))
        if theirs.exists() or limits.limited_to(term) or hooks.collect("term_uses", term):
            in_use.append(term.pk)
        else:
            term.delete()
    for later in Import.objects.filter(state=State.STORED, pk__gt=run.pk) if in_use else ():
        later.added_terms += in_use
        later.save(update_fields=["added_terms"])
