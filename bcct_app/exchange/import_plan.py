"""What a file's rows would do to the records: which are new, unchanged and changed."""

import hashlib
from collections.abc import Hashable, Iterator, Sequence
from copy import deepcopy
from dataclasses import replace
from functools import cached_property
from itertools import chain

from django.core.exceptions import ValidationError
from django.template.defaultfilters import pluralize

from bcct_app.audit.trail import Actor
from bcct_app.exchange import coded_times, comparing, kept_values, twins
from bcct_app.exchange.lookalikes import warn_of_lookalikes
from bcct_app.exchange.plan_lines import Addition, Change, Kept, Lines, NearTwin, in_words, occasion
from bcct_app.exchange.row_warnings import warnings_about
from bcct_app.exchange.standing import unrecorded
from bcct_app.exchange.twins import Incoming, Twin
from bcct_app.patients import centres, fields
from bcct_app.patients.entries import Entry, Stored, about_patient, in_chunks
from bcct_app.patients.fields import FlatRecord, Values
from bcct_app.patients.models import Source, Term
from bcct_app.patients.terms import Lists
from bcct_app.spreadsheets import Options, Reading, Refused
from bcct_app.spreadsheets.agreement import assessments, by_patient, identity
from bcct_app.spreadsheets.columns import is_finding, label_of

_WOULD_GRADE = (
    "Her record here does not show that, so the visit would be graded. Give the operation's date, "
    "in the file or on her page, or leave this row out."
)
_TREATMENT_LEFT_OUT = (
    "Her treatment or operations here differ from her record, but nothing is stored from a "
    "withdrawn row. Unless she has another row, enter them on her page."
)
_NOT_ASSESSED = "This patient has no assessment here. She is stored, and counts as missing."
_PREFIX_IN_USE = (
    "This prefix is in use, for rows with other values. Unless this is the same database, "
    "corrected, they are other women: choose another prefix."
)
_ONLY_IDENTIFIER = "This row has only an identifier, so it is left out."


class Plan:
    """It is filled in by `steps`, so that showing a plan and carrying it out cannot differ.

    To carry one out, make another with it as `shown`, once its twins have been corrected.
    """

    def __init__(
        self,
        actor: Actor,
        reading: Reading,
        *,
        options: Options | None = None,
        shown: "Plan | None" = None,
    ) -> None:
        self.actor, self.reading, self.options = actor, reading, options or Options()
        self.is_shown = shown is None  # Otherwise nobody would read its lines and warnings.
        remarks = reading.remarks
        self.remarks = deepcopy(replace(remarks, faults=[]))
        self.remarks.faults += remarks.faults
        self.new = self.unchanged = self.changed = 0
        self.additions: Lines[Addition] = Lines()
        self.changes: Lines[Change] = Lines()
        self.kept: Lines[Kept] = Lines()
        self.near_twins: Lines[NearTwin] = Lines()
        self.new_terms: Sequence[Term] = ()
        self.corrections: dict[Hashable, Twin] = shown.corrections if shown else {}
        # Correcting a twin can alter how her other rows compare. So what is held to stay the same
        # is not that, but the revision of each of her assessments: by her identifier, and its key.
        self.revisions: dict[str, dict[int, int]] = shown.revisions if shown else {}
        self._digest = hashlib.sha256(reading.interpretation.encode())
        self._digest.update("\n".join(actor.limited_to).encode())  # It gives new patients a centre.

    @property
    def digest(self) -> str:
        """Equal for two plans of one file only if they do the same things."""
        digest = self._digest.copy()
        digest.update(repr(self.revisions).encode())
        return digest.hexdigest()

    @property
    def has_work(self) -> bool:
        return bool(self.new or self.changed)

    def require(self, *, update: bool, skip_faults: bool = False) -> None:
        if not skip_faults:
            self.remarks.refuse_faults()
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
        lines = [str(change) for change in sorted(self.changes.first)]
        if self.changes.more:
            lines.append(f"There are {self.changes.more:,} more changes.")
        return lines

    def roster_steps(self, lists: Lists, *, lock: bool) -> Iterator[list[Entry]]:
        """The entries with work to do for patients who have no assessment in the file."""
        for chunk in in_chunks(by_patient(self.reading.bare_rows)):
            stored, entries = Stored(self.actor, chunk, lock=lock), []
            for identifier, rows in chunk.items():
                treatment = self.reading.treatments.get(identifier, {})
                values = self._respell({"patient_id": identifier, **treatment}, lists, stored)
                entries.append(self._compare_patient([row.number for row in rows], values, stored))
            yield list(filter(None, entries))

    def steps(self, lists: Lists, *, lock: bool) -> Iterator[tuple[list[Entry], float]]:
        """The entries that have work to do, some whole patients at a time, and the share done."""
        done, treatments = 0, self.reading.treatments
        for chunk in in_chunks(by_patient(self.reading.rows)):
            stored, incoming = Stored(self.actor, chunk, lock=lock), {}
            for identifier, rows in chunk.items():
                found = assessments(rows, treatments.get(identifier, {}))
                incoming[identifier] = [
                    (numbers, self._respell(each, lists, stored)) for numbers, each in found
                ]
            if self.is_shown and stored.patients:
                self._look_at_records(incoming, stored)
            entries = []
            for hers in incoming.values():
                entries += [self._compare(numbers, values, stored) for numbers, values in hers]
            done += sum(map(len, chunk.values()))
            yield list(filter(None, entries)), done / len(self.reading.rows)

    def _look_at_records(self, incoming: Incoming, stored: Stored) -> None:
        """For what the file may be correcting, and what it no longer holds."""
        labels, matching = self.reading.labels, twins.match(incoming, stored)
        for key, twin in matching.twins.items():
            identifier = twin.before["patient_id"]
            sides = occasion(twin.before), occasion(twin.in_file)
            self.near_twins.add(NearTwin(twin.row, identifier, *sides, twin.assessment.pk))
            if self.options.corrects(twin.assessment.pk):
                self.corrections[key] = twin
                self.revisions[identifier] = {a.pk: a.revision for a in stored.live_of(identifier)}
        for identifier, patient in stored.patients.items():
            (row, *_), values = incoming[identifier][0]
            self.kept.extend(kept_values.of_patient(row, patient, values, labels))
            self.kept.extend(kept_values.of_assessments(incoming[identifier], stored, labels))
        for assessment in matching.dropped:
            (row, *_), _ = incoming[assessment.visit.patient.identifier][0]
            self.kept.add(kept_values.whole(row, assessment))

    def _compare_patient(self, numbers: list[int], values: Values, stored: Stored) -> Entry | None:
        row, patient = numbers[0], stored.patients.get(values["patient_id"])
        # A template may come with its identifiers filled in, for patients who are yet to join.
        if len(values) == 1 and not patient and not self.reading.is_our_export:
            self.remarks.warn(_ONLY_IDENTIFIER, *numbers)
            return None
        try:
            self._check_centre(values, stored)
            entry = stored.compare_patient(values)
            entry.check_dates()
        except ValidationError as refusal:
            self._note_faults(numbers, values, refusal)
            return None
        if patient and self.is_shown:
            labels = self.reading.labels
            self.kept.extend(kept_values.of_patient(row, patient, values, labels))
            for assessment in stored.live_of(patient.identifier):
                if any(map(is_finding, labels)):  # A roster was never going to have it.
                    self.kept.add(kept_values.whole(row, assessment))
        if patient and not entry.changes:
            self.unchanged += 1
            return None
        if not patient and self.reading.rows and not self.reading.is_our_export:
            self.remarks.warn(_NOT_ASSESSED, row)
        self._count(row, entry, is_assessment=False)
        return entry

    def _compare(self, numbers: list[int], values: FlatRecord, stored: Stored) -> Entry | None:
        row, *repeats = numbers
        source = Source(values.pop("grade_source", Source.IMPORT))
        twin = self.corrections.get(identity(values)) if self.corrections else None
        if twin:
            values |= twin.after
        lost = unrecorded(values, stored.patients.get(values["patient_id"]))
        values.pop("standing", None)
        try:
            self._check_centre(values, stored)
            entry = comparing.entry_for(values, source, stored, twin if self.is_shown else None)
        except ValidationError as refusal:
            self._note_faults(numbers, values, refusal)
            return None

        if repeats:
            self.unchanged += len(repeats)
            self.remarks.warn("This is the same assessment as an earlier row.", *repeats)
        if "grade" in entry.changes and entry.visit and entry.visit.grade_source == Source.PANEL:
            del entry.changes["grade"], entry.values["grade"]
            self.remarks.warn("A panel gave this visit another grade, which is kept.", row)
        stays_withdrawn = not entry.assessment and self._stays_withdrawn(row, entry, stored)
        is_moved = twin and twin.before != twin.after
        if stays_withdrawn or (comparing.adds_nothing(entry) and not is_moved):
            self.unchanged += 1
            return None
        if lost and not lost.is_graded:
            for number in numbers:
                self.remarks.fault(number, "standing", lost, f"{lost.explanation} {_WOULD_GRADE}")
            return None
        if lost:
            self.remarks.warn(f"{lost.explanation} Her record here will not show that.", row)
        if self.is_shown:
            for warning in warnings_about(entry, stored):
                self.remarks.warn(warning, row)
        self._count(row, entry, is_assessment=True)
        return entry

    def _respell(self, values: Values, lists: Lists, stored: Stored) -> FlatRecord:
        """A row that the actor's limit refuses must add no name to the lists."""
        if self.actor.limited_to:
            spelt = self._lists_as_they_are.respell(values)
            try:
                self._check_centre(spelt, stored)
            except ValidationError:
                return spelt
        return lists.respell(values)

    @cached_property
    def _lists_as_they_are(self) -> Lists:
        return Lists(adding=False)

    def _check_centre(self, values: Values, stored: Stored) -> None:
        if self.actor.limited_to:
            is_new = values["patient_id"] not in stored.patients
            centres.check_row(self.actor, values, is_new=is_new, taken=stored.in_use_elsewhere)

    def _note_faults(self, numbers: list[int], values: Values, refusal: ValidationError) -> None:
        for name, messages in refusal.message_dict.items():
            for number in numbers:
                self.remarks.fault(number, name, values.get(name), " ".join(messages))

    def _stays_withdrawn(self, row: int, entry: Entry, stored: Stored) -> bool:
        withdrawn = stored.withdrawn(entry.values) if entry.visit else []
        if not withdrawn:
            return False
        warn, findings = self.remarks.warn, fields.pick(entry.values, fields.FINDINGS)
        if all(fields.differing(findings, fields.assessment_values(each)) for each in withdrawn):
            warn("This assessment was withdrawn with other values. These would be stored.", row)
            return False
        warn("This assessment was withdrawn, and stays so.", row)
        if about_patient(entry.changes):
            warn(_TREATMENT_LEFT_OUT, row)
        return True

    def _count(self, row: int, entry: Entry, *, is_assessment: bool) -> None:
        # A new row may fill blanks on its patient and visit without being called a change.
        replaced = entry.before if entry.assessment else entry.overwritten
        identifier = entry.values["patient_id"]
        if identifier not in self.revisions:
            self._digest.update(repr((row, replaced)).encode())
        self.changed += bool(replaced)
        self.new += not replaced
        if not self.is_shown:
            return
        for name, before in replaced.items():
            label = self.reading.labels.get(name) or label_of(name)
            sides = in_words(name, before), in_words(name, entry.changes[name])
            self.changes.add(Change(row, identifier, label, *sides))
        if replaced:
            return
        if self.additions.is_full:  # Putting a date in words is slow.
            self.additions.more += 1
        else:
            title = occasion(entry.values) if is_assessment else ""
            self.additions.add(Addition(row, identifier, entry.patient is None, title))


def plan(actor: Actor, reading: Reading, options: Options | None = None) -> Plan:
    """Stores nothing. The options say which twins are corrections."""
    reading = coded_times.with_dates(actor, reading)
    planned, lists = Plan(actor, reading, options=options), Lists(adding=False)
    for _ in chain(planned.steps(lists, lock=False), planned.roster_steps(lists, lock=False)):
        pass
    planned.new_terms = lists.new_to(actor)
    if reading.is_numbered and planned.changed:
        planned.remarks.warn(_PREFIX_IN_USE)
    enrolled = [row for row in reading.bare_rows if row.patient_id in reading.treatments]
    warn_of_lookalikes(actor, [*reading.rows, *enrolled], planned.remarks)
    return planned
