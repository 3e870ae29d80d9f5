"""Importing a file: all of its rows, or none."""

from collections.abc import Callable

from django.db import IntegrityError, transaction

from bcct_app.audit import trail
from bcct_app.core.bulk import BULK
from bcct_app.core.models import Conflict
from bcct_app.core.sqlite.cache import room_for_indexes
from bcct_app.exchange import undo_notes
from bcct_app.exchange.import_plan import Plan
from bcct_app.exchange.models import Import, State
from bcct_app.patients.actions.storing import store
from bcct_app.patients.terms import Lists

REASON = "Imported from a file."


class Outdated(Conflict):
    def __init__(self) -> None:
        super().__init__(
            "Some of these records were changed by someone else after the file was checked, so "
            "nothing was imported. Check the file again."
        )


@room_for_indexes()
@transaction.atomic
def apply_import(
    *,
    actor: trail.Actor,
    plan: Plan,
    update: bool = False,
    skip_faults: bool = False,
    run: Import | None = None,
    report: Callable[[float], None] = lambda share: None,
) -> Import:
    """Store, grade and audit the plan's rows, provided that they would still do just the same."""
    plan.require(update=update, skip_faults=skip_faults)
    run = run or Import.objects.create(created_by=actor.actor_name)
    lists, again = Lists(adding=True), Plan(actor, plan.reading, is_shown=False)
    try:
        for entries, share in again.steps(lists, lock=True):
            notes = [undo_notes.note(run, entry) for entry in entries]
            stored = store(actor=actor, entries=entries, lists=lists, reason=REASON, rows=BULK)
            undo_notes.keep(notes, stored)
            report(share)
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
    Import.objects.filter(pk=run.pk).update(state=State.STORED, added_terms=added, **counts)
    trail.record(actor=actor, action="import.stored", subject=run, after=counts)
    run.refresh_from_db()
    return run
