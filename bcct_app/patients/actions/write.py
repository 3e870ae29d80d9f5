"""Saving a write's changes together, with the grades and the audit events that follow from them."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any, TypeVar

from django.db.models import F, Q

from bcct_app.audit import trail
from bcct_app.core import hooks
from bcct_app.core.models import Public, Record
from bcct_app.core.rows import PLAIN, Rows
from bcct_app.grading.grader import Grader
from bcct_app.patients import centres, fields, identifiers, sync, variables
from bcct_app.patients.actions.regrading import regrade
from bcct_app.patients.models import Assessment, Patient, Term, Visit
from bcct_app.patients.terms import Lists

Row = TypeVar("Row", bound=Record)

# What a step may change, in the order in which new rows are inserted.
_EDITABLE: dict[type[Record], Sequence[str]] = {
    Patient: (*identifiers.columns(""), *fields.TREATMENT, "variables", "merged_ids"),
    Visit: (
        *("patient", "date", "label", *fields.OF_VISIT),
        *("panel_scar", "panel_colour", "variables"),
    ),
    Assessment: (
        *("visit", "operator", "withdrawn_at", *fields.FINDINGS),
        *("given_grade", "given_grade_source", "given_opinion", "grade_overruled_at"),
    ),
}


class Write:
    """Steps change rows in memory, and `save` stores them in a fixed number of queries.

    Use it inside the transaction that holds the patients' locks.
    """

    def __init__(
        self,
        actor: trail.Actor,
        reason: str = "",
        *,
        lists: Lists | None = None,
        rows: Rows = PLAIN,
    ) -> None:
        self.actor, self.reason, self.rows = actor, reason, rows
        self.lists = lists or Lists(adding=True)
        self.events = trail.Batch(at=sync.stamp(), rows=rows)
        self._new: dict[type[Record], list[Any]] = {model: [] for model in _EDITABLE}
        self._changed: dict[type[Record], dict[int, Any]] = {model: {} for model in _EDITABLE}
        self._concerned: set[int] = set()  # The keys of stored patients.
        self.marked: list[Assessment] = []  # Those whose landmarks are new, changed or removed.
        self.departures: list[sync.Departure] = []
        self.variable_values: set[tuple[str, str | float]] = set()  # Each with its name.

    @cached_property
    def grader(self) -> Grader:
        return Grader.active()

    def add(self, model: type[Row], **values: Any) -> Row:
        now = self.events.at
        row = self.rows.build(model, created_at=now, updated_at=now, **values)
        self._new[model].append(row)
        return row

    def change(self, row: Patient | Visit | Assessment) -> None:
        """Have this row saved, and every assessment under it graded again."""
        if row.pk:
            self._changed[type(row)][row.pk] = row

    def delete(self, row: Visit) -> None:
        self._changed[Visit].pop(row.pk, None)
        row.delete()

    def audit(self, action: str, subject: Public, patient: Patient, **detail: Any) -> None:
        """Her record counts as changed from now, for her list and for systems that poll."""
        detail.setdefault("reason", self.reason)
        trail.record(
            actor=self.actor,
            action=action,
            subject=subject,
            patient=patient,
            batch=self.events,
            **detail,
        )
        self.concern(patient)

    def concern(self, patient: Patient) -> None:
        if patient.pk:
            self._concerned.add(patient.pk)

    def leave_centre(self, record: Patient | Assessment, centre: Term | None) -> None:
        """A key that is limited to that centre has to learn that this record has gone."""
        if centre:
            self.departures.append(sync.Departure(record, centre))

    def insert(self, model: type[Record]) -> None:
        """Save the new rows of this model now, for a step that needs their keys."""
        self.rows.insert(self._new[model])
        self._new[model] = []

    def save(self) -> None:
        now = self.events.at
        centres.require_still_within(self.actor, self._concerned)
        sync.note_departures(self.departures, now)
        if self.variable_values:
            variables.require_valid(self.variable_values)
        self.insert(Patient)
        self.insert(Visit)
        for model, changed in self._changed.items():
            self.rows.update(list(changed.values()), _EDITABLE[model])
        for model in (Patient, Visit):
            if keys := list(self._changed[model]):
                revised = model.objects.unscoped().filter(pk__in=keys)
                revised.update(revision=F("revision") + 1, updated_at=now)
        # Before the new assessments are there, which are graded already and start at revision one.
        if any(self._changed.values()):
            regrade(Assessment.objects.unscoped().filter(self._touched()), self.grader, now)
        if self._concerned:
            Patient.objects.unscoped().filter(pk__in=self._concerned).update(updated_at=now)

        predictions = [each.prediction for each in self._new[Assessment] if each.prediction]
        self.insert(Assessment)
        self.rows.insert(predictions)
        self.events.save()
        for assessment in self.marked:
            hooks.run("marked", assessment)

    def _touched(self) -> Q:
        """The stored assessments that changed, or whose visit or patient did."""
        their_visits = Visit.objects.unscoped().filter(patient__in=list(self._changed[Patient]))
        return (
            Q(visit__in=their_visits)
            | Q(visit__in=list(self._changed[Visit]))
            | Q(pk__in=list(self._changed[Assessment]))
        )
