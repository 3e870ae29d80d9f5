"""Undoing an import, unless something has since come to rest on its rows."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from datetime import date
from itertools import chain

from django.db import transaction

from bcct_app.audit import trail
from bcct_app.clinical.measures import RATIOS
from bcct_app.core.bulk import BULK
from bcct_app.core.models import Conflict
from bcct_app.exchange import undo_notes
from bcct_app.exchange.models import Import, ImportedRow, Made, State
from bcct_app.patients import fields, terms
from bcct_app.patients.actions.removal import remove_imported
from bcct_app.patients.actions.storing import store
from bcct_app.patients.entries import Entry, Stored, in_chunks
from bcct_app.patients.fields import FlatRecord
from bcct_app.patients.history import ids_in_trail
from bcct_app.patients.models import (
    Assessment,
    Patient,
    Source,
    Term,
    Visit,
)
from bcct_app.spreadsheets.columns import DATES, HISTORY

REASON = "An import was undone."


@transaction.atomic
def undo_import(
    *, actor: trail.Actor, run: Import, report: Callable[[float], None] = lambda share: None
) -> None:
    """Remove what it created and restore what it changed: all of it, or none."""
    run = Import.objects.select_for_update().get(pk=run.pk)
    if run.state != State.STORED:
        raise Conflict("This import has been undone already, or was never made.")
    lists = terms.Lists(adding=True)
    for rows, stored, share in _chunks(actor, run, lock=True):
        if obstacles := Counter(obstacle for _, obstacle in undo_notes.obstacles(rows)):
            raise Conflict(
                f"The import cannot be undone: since then, some of its rows have been "
                f"{' or '.join(obstacles)}. Correct or withdraw assessments one by one instead."
            )
        _undo(actor, rows, stored, lists)
        report(share)
    run.rows.all().delete()
    _remove_terms(run)
    run.state = State.UNDONE
    run.save(update_fields=["state"])
    if run.mapping:
        run.mapping.delete()  # The file may have been misread.
    trail.record(actor=actor, action="import.undone", subject=run)


def obstacles(actor: trail.Actor, run: Import) -> Iterator[tuple[Assessment, str]]:
    """Each assessment that stands in the way of undoing it, with what has happened to it."""
    for rows, _, _ in _chunks(actor, run, lock=False):
        yield from undo_notes.obstacles(rows)


def forget_former_values(patient: Patient) -> None:
    """An assessment that has since moved to another patient still has a note of hers."""
    once_hers = trail.about(ids_in_trail(patient)).values("subject")
    ImportedRow.objects.unscoped().filter(assessment__public_id__in=once_hers).update(before={})


def _chunks(
    actor: trail.Actor, run: Import, *, lock: bool
) -> Iterator[tuple[list[ImportedRow], Stored, float]]:
    """The import's rows, some whole patients at a time, each with its assessment as it is now."""
    keys: dict[str, list[int]] = defaultdict(list)
    for key, identifier in run.rows.values_list("pk", "assessment__visit__patient__identifier"):
        keys[identifier].append(key)
    done = 0
    for chunk in in_chunks(keys):
        done += len(chunk)
        stored = Stored(actor, chunk, lock=lock)
        rows = run.rows.filter(pk__in=list(chain.from_iterable(chunk.values())))
        yield _with_assessments(rows, stored), stored, done / len(keys)


def _with_assessments(rows: Iterable[ImportedRow], stored: Stored) -> list[ImportedRow]:
    found = {each.pk: each for each in chain.from_iterable(stored.assessments.values())}
    rows = list(rows)
    for row in rows:
        if row.assessment_id not in found:
            raise Conflict("One of the import's patients has just been changed. Try again.")
        row.assessment = found[row.assessment_id]
    return rows


def _undo(
    actor: trail.Actor, rows: Sequence[ImportedRow], stored: Stored, lists: terms.Lists
) -> None:
    made_assessments = [row.assessment for row in rows if row.made >= Made.ASSESSMENT]
    made_visits = {row.assessment.visit for row in rows if row.made >= Made.VISIT}
    made_patients = {row.assessment.visit.patient for row in rows if row.made >= Made.PATIENT}
    other_visits = [visit for visit in stored.visits.values() if visit not in made_visits]
    leaving = made_patients - {visit.patient for visit in other_visits}
    visits_then = set(chain.from_iterable(row.her_visits for row in rows))
    visits_since = [visit for visit in other_visits if visit.pk not in visits_then]
    seen_since = {visit.patient for visit in visits_since}

    _pass_on(rows, visits_since, stored)
    entries = []
    for row in rows:
        if row.assessment.visit.patient not in leaving:
            entries.append(_reversal(row, stored, lists, seen_since))
    store(actor=actor, entries=entries, lists=lists, reason=REASON, rows=BULK)
    remove_imported(
        actor=actor,
        assessments=made_assessments,
        visits=made_visits,
        patients=leaving,
        reason=REASON,
        rows=BULK,
    )


def _pass_on(rows: Sequence[ImportedRow], visits_since: list[Visit], stored: Stored) -> None:
    """Where only later imports' visits keep a patient or her treatment, those imports take it over.

    Undoing them then leaves what undoing the latest first would have left.
    """
    heirs = _heirs(visits_since, stored)
    for row in rows:
        if heir := heirs.get(row.assessment.visit.patient):
            heir.made = max(heir.made, row.made)
            heir.before |= fields.pick(row.before, _filled_in_treatment(row))
    ImportedRow.objects.bulk_update(heirs.values(), ["made", "before"], batch_size=200)


def _heirs(visits_since: list[Visit], stored: Stored) -> dict[Patient, ImportedRow]:
    """The earliest row to give her a visit since, if untouched rows gave her every one."""
    of_visits = ImportedRow.objects.unscoped().filter(assessment__visit__in=visits_since)
    makers = of_visits.filter(made__gte=Made.VISIT)
    rows = _with_assessments(makers.order_by("-pk"), stored)
    touched = {assessment for assessment, _ in undo_notes.obstacles(rows)}
    rows = [row for row in rows if row.assessment not in touched]
    imported = {row.assessment.visit for row in rows}
    heirs = {row.assessment.visit.patient: row for row in rows}
    for visit in visits_since:
        if visit not in imported:
            heirs.pop(visit.patient, None)
    return heirs


def _filled_in_treatment(row: ImportedRow) -> list[str]:
    """The blanks in her treatment and operations that this row filled."""
    return [name for name in HISTORY if name in row.before and not row.before[name]]


def _reversal(
    row: ImportedRow, stored: Stored, lists: terms.Lists, seen_since: set[Patient]
) -> Entry:
    visit, before = row.assessment.visit, dict(row.before)
    is_leaving = row.made >= Made.ASSESSMENT
    if is_leaving:
        _drop_blank_judgements(before)
    restores_source = "grade_source" in before
    source = Source(before.pop("grade_source", "") or Source.IMPORT)
    for name in DATES:
        if before.get(name):
            before[name] = date.fromisoformat(before[name])
    if visit.patient in seen_since:
        # Whether that visit is graded rests on her treatment, so none of it is blanked.
        for name in _filled_in_treatment(row):
            del before[name]
    # The ratios are named too, or one that the file left alone would go with its length.
    kept = fields.pick(
        fields.assessment_values(row.assessment), (*fields.IDENTITY, *RATIOS.values())
    )
    entry = stored.compare(kept | lists.respell(before), source)
    if restores_source and ("grade" not in before or visit.grade_source == Source.PANEL):
        entry.change_source(visit)
    if is_leaving:
        entry.others = []  # What they gave is their own, even if this row gave the same.
    return entry


def _drop_blank_judgements(before: FlatRecord) -> None:
    """One that filled a blank leaves with its assessment, unless another has since given it too."""
    if before.get("grade") == "":
        del before["grade"], before["grade_source"]
    if before.get("patient_opinion") == "":
        del before["patient_opinion"]


def _remove_terms(run: Import) -> None:
    """Those that it added to the lists. One that is still in use passes to the later imports."""
    in_use = []
    for term in Term.objects.filter(pk__in=run.added_terms, merged_keys=[]):
        if Patient.objects.unscoped().filter(terms.is_used_by(term)).exists():
            in_use.append(term.pk)
        else:
            term.delete()
    for later in Import.objects.filter(state=State.STORED, pk__gt=run.pk) if in_use else ():
        later.added_terms += in_use
        later.save(update_fields=["added_terms"])
