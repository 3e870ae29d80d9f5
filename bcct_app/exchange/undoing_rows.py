"""Undoing the rows of an import that were assessments."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from datetime import date
from itertools import chain

from bcct_app.audit import trail
from bcct_app.clinical.measures import RATIOS
from bcct_app.core.bulk import BULK
from bcct_app.core.models import Conflict
from bcct_app.exchange import twins, undo_notes
from bcct_app.exchange.models import Import, ImportedRow, Made
from bcct_app.patients import fields, terms
from bcct_app.patients.actions.removal import remove_imported
from bcct_app.patients.actions.storing import store
from bcct_app.patients.entries import Entry, Stored, about_patient, in_chunks
from bcct_app.patients.fields import FlatRecord, Values
from bcct_app.patients.models import Patient, Source, Visit
from bcct_app.spreadsheets.columns import DATES

REASON = "An import was undone."
JUST_CHANGED = "One of the import's patients has just been changed. Try again."


def chunks(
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
            raise Conflict(JUST_CHANGED)
        row.assessment = found[row.assessment_id]
    return rows


def undo(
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

    heirs = heirs_of(visits_since, stored)
    for row in rows:
        if heir := heirs.get(row.assessment.visit.patient):
            pass_on(heir, Made(row.made), row.before)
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
    for row in rows:
        if moved_from := fields.pick(as_noted(row.before), twins.OCCASION):
            twins.move(actor, row.assessment, moved_from, REASON)


def pass_on(heir: ImportedRow, made: Made, before: Values) -> None:
    """Where only later imports' visits keep a patient or her treatment, those imports take it over.

    Undoing them then leaves what undoing the latest first would have left.
    """
    heir.made = max(heir.made, made)
    heir.before |= blanks_filled(before)
    heir.save(update_fields=["made", "before"])


def heirs_of(visits_since: list[Visit], stored: Stored) -> dict[Patient, ImportedRow]:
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


def blanks_filled(before: Values) -> FlatRecord:
    """Those in her treatment, operations and variables."""
    return {name: was for name, was in about_patient(before).items() if fields.is_empty(was)}


def as_noted(before: Values, *, is_seen_since: bool = False) -> FlatRecord:
    """The values to restore from a note, which is JSON."""
    values = dict(before)
    for name in DATES:
        if values.get(name):
            values[name] = date.fromisoformat(values[name])
    if is_seen_since:  # Whether that visit is graded rests on her treatment, so none is blanked.
        for name in blanks_filled(before):
            del values[name]
    return values


def _reversal(
    row: ImportedRow, stored: Stored, lists: terms.Lists, seen_since: set[Patient]
) -> Entry:
    visit = row.assessment.visit
    before = as_noted(row.before, is_seen_since=visit.patient in seen_since)
    before = fields.pick(before, before.keys() - twins.OCCASION)  # It is moved back afterwards.
    is_leaving = row.made >= Made.ASSESSMENT
    if is_leaving:
        _drop_blank_judgements(before)
    restores_source = "grade_source" in before
    source = Source(before.pop("grade_source", "") or Source.IMPORT)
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
