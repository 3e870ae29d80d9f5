"""Importing a file: all of its rows, or none."""

from collections.abc import Callable

from django.db import IntegrityError, transaction

from bcct_app.audit import trail
from bcct_app.core.bulk import BULK
from bcct_app.core.models import Conflict
from bcct_app.core.sqlite.cache import room_for_indexes
from bcct_app.exchange import twins, undo_notes
from bcct_app.exchange.import_plan import Plan
from bcct_app.exchange.models import Import, State
from bcct_app.patients.actions.storing import store, store_roster
from bcct_app.patients.entries import Stored, in_chunks
from bcct_app.patients.fields import Values
from bcct_app.patients.terms import Lists

REASON = "Imported from a file."


class Outdated(Conflict):
    def __init__(self) -> None:
        super().__init__(
            "Some of these records were changed after the file was checked, or BCCT was upgraded "
            "since then, so nothing was imported. Check the file again."
        )


def name_to_keep(file_name: str) -> str:
    return "".join(filter(str.isprintable, file_name))[:255]


@room_for_indexes()
@transaction.atomic
def apply_import(
    *,
    actor: trail.Actor,
    plan: Plan,
    update: bool = False,
    skip_faults: bool = False,
    run: Import | None = None,
    file_name: str = "",
    report: Callable[[float], None] = lambda share: None,
) -> Import:
    """Store, grade and audit the plan's rows, provided that they would still do just the same."""
    plan.require(update=update, skip_faults=skip_faults)
    run = run or Import.objects.create(created_by=actor.actor_name)
    lists, again = Lists(adding=True), Plan(actor, plan.reading, shown=plan)
    try:
        moved_from = _correct_twins(actor, plan, lists)
        for entries, share in again.steps(lists, lock=True):
            notes = [undo_notes.note(run, entry, moved_from) for entry in entries]
            stored = store(actor=actor, entries=entries, lists=lists, reason=REASON, rows=BULK)
            undo_notes.keep(notes, stored)
            report(share)
        for entries in again.roster_steps(lists, lock=True):
            patients = store_roster(
                actor=actor, entries=entries, lists=lists, reason=REASON, rows=BULK
            )
            undo_notes.keep_roster(run, entries, patients)
    except IntegrityError:  # Someone has just created one of these patients.
        raise Outdated from None
    if again.digest != plan.digest:
        raise Outdated

    counts = {
        "new": plan.new,
        "unchanged": plan.unchanged,
        "changed": plan.changed,
        "left_out": len(plan.remarks.bad_rows),
    }
    added = [term.pk for term in lists.added]
    Import.objects.filter(pk=run.pk).update(
        state=State.STORED, added_terms=added, file_name=name_to_keep(file_name), **counts
    )
    trail.record(actor=actor, action="import.stored", subject=run, after=counts)
    run.refresh_from_db()
    return run


def _correct_twins(actor: trail.Actor, plan: Plan, lists: Lists) -> dict[int, Values]:
    """Give each the identity in the file. Returns the one that each had, by its key."""
    for chunk in in_chunks(plan.revisions):
        stored = Stored(actor, chunk, lock=True)
        for identifier, revisions in chunk.items():
            if {each.pk: each.revision for each in stored.live_of(identifier)} != revisions:
                raise Outdated
    moved_from: dict[int, Values] = {}
    for twin in plan.corrections.values():
        if twin.after == twin.before or twin.row in plan.remarks.bad_rows:
            continue
        try:
            twins.move(actor, twin.assessment, lists.respell(twin.after), REASON)
        except Conflict:  # Its message may quote her record, and a job would keep that.
            raise Conflict(
                f"Row {twin.row} cannot correct her stored assessment from a file, so nothing "
                "was imported. Correct its date, label or operator on its own page first."
            ) from None
        moved_from[twin.assessment.pk] = twin.before
    return moved_from
