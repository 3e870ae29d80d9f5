"""What a file's rows would do to the records: which are new, unchanged and changed."""

import hashlib
from collections.abc import Iterator
from copy import deepcopy
from dataclasses import replace
from typing import NamedTuple

from django.core.exceptions import ValidationError
from django.template.defaultfilters import pluralize

from bcct_app.audit.trail import Actor
from bcct_app.clinical.measures import RATIOS
from bcct_app.exchange.lookalikes import warn_of_lookalikes
from bcct_app.exchange.standing import once_stored, unrecorded
from bcct_app.patients import fields, lookalikes
from bcct_app.patients.entries import Entry, Stored, in_chunks
from bcct_app.patients.fields import FlatRecord
from bcct_app.patients.models import Assessment, Source
from bcct_app.patients.presenters import UNUSED_GRADE
from bcct_app.patients.terms import Lists
from bcct_app.spreadsheets import Reading, Refused
from bcct_app.spreadsheets.agreement import assessments, by_patient
from bcct_app.spreadsheets.columns import HISTORY, TARGETS
from bcct_app.spreadsheets.results import printable, refuse_faults, shown

MOST_CHANGES_SHOWN = 500
_WOULD_GRADE = (
    "Her record here does not show that, so the visit would be graded. Give the operation's date, "
    "in the file or on her page, or leave this row out."
)
_TREATMENT_LEFT_OUT = (
    "Her treatment or operations here differ from her record, but nothing is stored from a "
    "withdrawn row. Unless she has another row, enter them on her page."
)
_SECOND_VISIT = (
    "She already has a visit on this date, under another label or none, so this would be a second "
    "one. To add to that visit, give its label."
)
_UNDATED_TWIN = (
    "She already has a visit with this label, and only one of the two has a date, so this would be "
    "a second one. To add to that visit, give the date that it has, or none."
)
_RATIO_KEPT = (
    "This changes {length} but gives the old {ratio}, which may be what decides the grade. "
    "Check both."
)


class Change(NamedTuple):
    row: int
    patient_id: str
    label: str
    before: str
    after: str

    def __str__(self) -> str:
        before, after = (f"“{printable(side)}”" if side else "blank" for side in self[-2:])
        return f"Row {self.row}, {self.label}: {before} would become {after}."


class Plan:
    """It is filled in by `steps`, so that showing a plan and carrying it out cannot differ."""

    def __init__(self, actor: Actor, reading: Reading, *, is_shown: bool = True) -> None:
        self.actor, self.reading = actor, reading
        self.is_shown = is_shown  # Otherwise nobody would read its warnings.
        remarks = reading.remarks
        self.remarks = deepcopy(replace(remarks, faults=[]))
        self.remarks.faults += remarks.faults
        self.new = self.unchanged = self.changed = 0
        self.changes: list[Change] = []
        self.more_changes = 0
        self._digest = hashlib.sha256(reading.interpretation.encode())

    @property
    def digest(self) -> str:
        """Equal for two plans of one file only if they do the same things."""
        return self._digest.hexdigest()

    @property
    def has_work(self) -> bool:
        return bool(self.new or self.changed)

    def require(self, *, update: bool, skip_faults: bool = False) -> None:
        if not skip_faults:
            refuse_faults(self.remarks.faults)
        if self.changed and not update:
            rows = f"{self.changed:,} row{pluralize(self.changed)}"
            raise Refused(
                [
                    f"{rows} would change what is stored, so nothing was imported.",
                    *self.change_lines,
                    "To make these changes, add --update.",
                ],
                "changes",
            )

    @property
    def change_lines(self) -> list[str]:
        lines = [str(change) for change in sorted(self.changes)]
        if self.more_changes:
            lines.append(f"There are {self.more_changes:,} more changes.")
        return lines

    def steps(self, lists: Lists, *, lock: bool) -> Iterator[tuple[list[Entry], float]]:
        """The entries that have work to do, some whole patients at a time, and the share done."""
        done, treatments = 0, self.reading.treatments
        for chunk in in_chunks(by_patient(self.reading.rows)):
            stored = Stored(self.actor, chunk, lock=lock)
            compared = (
                self._compare(numbers, lists.respell(values), stored)
                for identifier, rows in chunk.items()
                for numbers, values in assessments(rows, treatments.get(identifier, {}))
            )
            done += sum(map(len, chunk.values()))
            yield list(filter(None, compared)), done / len(self.reading.rows)

    def _compare(self, numbers: list[int], values: FlatRecord, stored: Stored) -> Entry | None:
        row, *repeats = numbers
        source = Source(values.pop("grade_source", Source.IMPORT))
        lost = unrecorded(values, stored.patients.get(values["patient_id"]))
        values.pop("standing", None)
        try:
            entry = stored.compare(values, source)
            entry.check_dates()
        except ValidationError as refusal:
            for name, messages in refusal.message_dict.items():
                for number in numbers:
                    self.remarks.fault(number, name, values.get(name), " ".join(messages))
            return None

        if repeats:
            self.unchanged += len(repeats)
            self.remarks.warn("This is the same assessment as an earlier row.", *repeats)
        if "grade" in entry.changes and entry.visit and entry.visit.grade_source == Source.PANEL:
            del entry.changes["grade"], entry.values["grade"]
            self.remarks.warn("A panel gave this visit another grade, which is kept.", row)
        if not entry.assessment and self._stays_withdrawn(row, entry, stored.withdrawn(values)):
            self.unchanged += 1
            return None
        if entry.assessment and not entry.changes:
            self.unchanged += 1
            return None
        if lost and not lost.is_graded:
            for number in numbers:
                self.remarks.fault(number, "standing", lost, f"{lost.explanation} {_WOULD_GRADE}")
            return None
        if lost:
            self.remarks.warn(f"{lost.explanation} Her record here will not show that.", row)
        if self.is_shown:
            for warning in _warnings_about(entry, stored):
                self.remarks.warn(warning, row)
        self._count(row, entry)
        return entry

    def _stays_withdrawn(self, row: int, entry: Entry, withdrawn: list[Assessment]) -> bool:
        if not withdrawn:
            return False
        warn, findings = self.remarks.warn, fields.pick(entry.values, fields.FINDINGS)
        if all(fields.differing(findings, fields.assessment_values(each)) for each in withdrawn):
            warn("This assessment was withdrawn with other values. These would be stored.", row)
            return False
        warn("This assessment was withdrawn, and stays so.", row)
        if fields.pick(entry.changes, HISTORY):
            warn(_TREATMENT_LEFT_OUT, row)
        return True

    def _count(self, row: int, entry: Entry) -> None:
        # A new assessment may fill blanks on its patient and visit without being called a change.
        replaced = entry.before if entry.assessment else entry.overwritten
        self._digest.update(repr((row, replaced)).encode())
        self.changed += bool(replaced)
        self.new += not replaced
        for name, before in replaced.items():
            if len(self.changes) < MOST_CHANGES_SHOWN:
                sides = shown(before), shown(entry.changes[name])
                self.changes.append(Change(row, entry.values["patient_id"], TARGETS[name], *sides))
            else:
                self.more_changes += 1


def plan(actor: Actor, reading: Reading) -> Plan:
    """Stores nothing."""
    planned = Plan(actor, reading)
    for _ in planned.steps(Lists(adding=False), lock=False):
        pass
    warn_of_lookalikes(actor, reading.rows, planned.remarks)
    for row in reading.bare_rows:
        planned.remarks.warn("This patient has no assessment here, so she is left out.", row.number)
    return planned


def _warnings_about(entry: Entry, stored: Stored) -> Iterator[str]:
    """For a row that will be stored."""
    identifier, day, label = entry.visit_key
    if entry.patient and not entry.visit:
        for similar in lookalikes.similar_visits(stored.visits_of[identifier], day, label):
            yield _SECOND_VISIT if day and similar.date else _UNDATED_TWIN
            break
    if "grade" in entry.values and not once_stored(entry.values, entry.patient).is_graded:
        yield UNUSED_GRADE
    for length, ratio in RATIOS.items() if entry.assessment else ():
        is_kept = ratio not in entry.changes and entry.stored[ratio] is not None
        if length in entry.changes and entry.stored[length] is not None and is_kept:
            yield _RATIO_KEPT.format(length=TARGETS[length], ratio=TARGETS[ratio])
