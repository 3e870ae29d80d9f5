"""Patients and their visits, in a fixed number of queries.

A figure needs about one visit of each patient. So visits stay the database's plain rows, and one
is only placed, scored and graded when it is asked for.
"""

import datetime
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, cached_property

from django.db.models import QuerySet

from bcct_app.clinical.eligibility import Procedure, Standing, standing, whole_months
from bcct_app.clinical.harris import GRADES, Grade
from bcct_app.cohorts import inclusion
from bcct_app.cohorts.rows import by_last_column
from bcct_app.cohorts.visits import live_visits
from bcct_app.grading.grader import Scoring
from bcct_app.outcomes.findings import Findings
from bcct_app.outcomes.question import OutcomesQuestion, Window
from bcct_app.patients import operation_dates
from bcct_app.patients.fields import LISTED
from bcct_app.patients.models import Patient, Term, Visit

Variables = Mapping[str, str | float]
VisitRow = tuple[datetime.date | None, str, int, str, str, str, int]

_VISIT_ROW = ("date", "label", "pk", "grade", "grade_source", "patient_opinion", "patient")
_GRADES = {grade.value: grade for grade in GRADES}
_ANY_TIME = Window()


@dataclass(slots=True)
class Occasion:
    pk: int
    date: datetime.date | None
    label: str
    months: int | None  # Since surgery.
    standing: Standing
    reference: Grade | None  # Only from a source that counts.
    source: str
    score: float | None
    grade: Grade | None  # The one that the question counts, unless there is an obstacle.
    obstacle: str | None  # A key of `inclusion.OBSTACLES`.
    opinion: Grade | None  # Her own.
    _reader: "_Reader"

    @property
    def variables(self) -> Variables:
        return self._reader.visit_variables.get(self.pk, {})

    @property
    def scoring(self) -> Scoring | None:
        return self._reader.scoring(self.pk)

    def is_in(self, window: Window) -> bool:
        return window.holds(self.months, self.label, self.date)


@dataclass(slots=True)
class Person:
    pk: int
    identifier: str
    treated_side: str
    surgery_date: datetime.date | None
    radiotherapy_end: datetime.date | None
    listed: Mapping[str, Term | None]
    operations: Sequence[tuple[str, datetime.date]]
    _rows: Sequence[VisitRow]  # In the order that they were entered.
    _reader: "_Reader"

    @property
    def variables(self) -> Variables:
        return self._reader.patient_variables.get(self.pk, {})

    @property
    def was_ever_reoperated(self) -> bool:
        return any(what != Procedure.OTHER_BREAST for what, _ in self.operations)

    @property
    def has_undated_visit(self) -> bool:
        return any(day is None for day, *_ in self._rows)

    def months_until(self, day: datetime.date | None) -> int | None:
        return whole_months(self.surgery_date, day) if self.surgery_date and day else None

    def was_seen(self, window: Window = _ANY_TIME) -> bool:
        for row in self._rows:
            day, label = row[:2]
            if window.holds(self.months_until(day), label, day):
                return True
        return False

    def visits(self, window: Window = _ANY_TIME, *, backwards: bool = False) -> Iterator[Occasion]:
        """By date, and those of one day as they were entered. Undated ones come first."""
        rows = sorted(self._rows, key=_day)
        if backwards:
            rows.reverse()
        for row in rows:
            day, label = row[0], row[1]
            months = self.months_until(day)
            if window.holds(months, label, day):
                yield self._reader.occasion(self, row, months)


def read_patients(question: OutcomesQuestion) -> list[Person]:
    """Everyone whom the question is about, whether or not she has a visit."""
    return _Reader(question).people()


class _Reader:
    def __init__(self, question: OutcomesQuestion) -> None:
        actor, only = question.asked_by, question.only
        self.patients = only.patients(actor)
        self.visits = only.narrow(Visit.objects.visible_to(actor))
        self.selection = question.selection
        self.counts_predictions = bool(question.predicted_by)
        self.rule = question.model.rule if question.model else None
        if self.rule:
            self.findings = Findings(actor, only, list(self.rule.weights))

    def people(self) -> list[Person]:
        operations = operation_dates.by_patient(self.patients)
        visits = by_last_column(live_visits(self.visits).order_by("pk").values_list(*_VISIT_ROW))
        columns = ("pk", "identifier", "treated_side", "surgery_date", "radiotherapy_end")
        records = list(self.patients.order_by("pk").values_list(*columns, *LISTED))
        terms = Term.objects.in_bulk()

        @cache  # Many patients share all their entries.
        def listed(keys: tuple[int | None, ...]) -> dict[str, Term | None]:
            return dict(zip(LISTED, map(terms.get, keys), strict=True))

        people = []
        for record in records:
            pk, identifier, side, surgery, radiotherapy = record[:5]
            entries, later, hers = listed(record[5:]), operations.get(pk, ()), visits.get(pk, ())
            people.append(
                Person(pk, identifier, side, surgery, radiotherapy, entries, later, hers, self)
            )
        return people

    def occasion(self, her: Person, row: VisitRow, months: int | None) -> Occasion:
        day, label, pk, given, source, said, _ = row
        status = standing(
            visited_on=day,
            label=label,
            treated_side=her.treated_side,
            surgery_date=her.surgery_date,
            radiotherapy_end=her.radiotherapy_end,
            operations=her.operations,
        )
        lacking = inclusion.reference_obstacle(given, source, self.selection)
        grade = reference = None if lacking else _GRADES[given]
        scoring = self.scoring(pk)
        if self.counts_predictions:
            grade, lacking = (scoring.grade, None) if scoring else (None, "measures")
        obstacle = inclusion.standing_obstacle(status, self.selection) or lacking
        if obstacle:
            grade = None
        score, opinion = scoring.score if scoring else None, _GRADES.get(said)
        return Occasion(
            pk, day, label, months, status, reference, source, score, grade, obstacle, opinion, self
        )

    def scoring(self, visit: int) -> Scoring | None:
        """Afresh, since stored predictions come from whichever model was active at the time."""
        return Scoring.of(self.rule, self.findings.inputs(visit)) if self.rule else None

    @cached_property
    def patient_variables(self) -> dict[int, Variables]:
        return _variables(self.patients)

    @cached_property
    def visit_variables(self) -> dict[int, Variables]:
        return _variables(self.visits)


def _day(row: VisitRow) -> datetime.date:
    return row[0] or datetime.date.min


def _variables(holders: QuerySet[Patient] | QuerySet[Visit]) -> dict[int, Variables]:
    """Read apart from the rest, since JSON is slow to decode and few figures need it."""
    rows = holders.filter(variables__isnull=False).values_list("pk", "variables")
    return {pk: variables for pk, variables in rows if variables}
