"""Patients and their visits as plain rows, in a fixed number of queries."""

import datetime
from collections import defaultdict
from collections.abc import Mapping
from typing import NamedTuple

from django.db.models import QuerySet

from bcct_app.clinical.eligibility import Procedure, Standing, standing, whole_months
from bcct_app.clinical.harris import GRADES, Grade
from bcct_app.cohorts import inclusion, rows
from bcct_app.cohorts.visits import live_visits
from bcct_app.grading.grader import Scoring
from bcct_app.grading.rule import Rule
from bcct_app.outcomes.question import OutcomesQuestion, Window
from bcct_app.patients import operation_dates
from bcct_app.patients.fields import LISTED
from bcct_app.patients.models import Assessment, Patient, Term, Visit

_GRADES = {grade.value: grade for grade in GRADES}


class Occasion(NamedTuple):
    date: datetime.date | None
    label: str
    months: int | None  # Since surgery.
    reference: Grade | None  # Only from a source that counts.
    source: str
    scoring: Scoring | None
    grade: Grade | None  # The one that the question counts, unless there is an obstacle.
    obstacle: str | None  # A key of `inclusion.OBSTACLES`.
    pk: int
    standing: Standing
    opinion: Grade | None  # Her own.
    variables: Mapping[str, str | float]

    def is_in(self, window: Window) -> bool:
        return window.holds(self.months, self.label, self.date)


class Person(NamedTuple):
    pk: int
    identifier: str
    surgery_date: datetime.date | None
    listed: Mapping[str, Term | None]
    operations: list[tuple[str, datetime.date]]
    visits: list[Occasion]  # In the order that they were entered.
    variables: Mapping[str, str | float]

    @property
    def was_ever_reoperated(self) -> bool:
        return any(what != Procedure.OTHER_BREAST for what, _ in self.operations)

    def months_until(self, day: datetime.date | None) -> int | None:
        return whole_months(self.surgery_date, day) if self.surgery_date and day else None


def read_patients(question: OutcomesQuestion) -> list[Person]:
    """Everyone whom the question is about, whether or not she has a visit."""
    patients = question.only.patients(question.asked_by)
    scorings = _scorings(patients, question.model.rule) if question.model else {}
    operations, visits = operation_dates.by_patient(patients), _visits(patients)
    columns = ("pk", "identifier", "treated_side", "surgery_date", "radiotherapy_end", "variables")
    records = list(patients.order_by("pk").values_list(*columns, *LISTED))
    terms, people = Term.objects.in_bulk(), []
    for pk, identifier, side, surgery, radiotherapy, hers, *entries in records:
        listed = dict(zip(LISTED, map(terms.get, entries), strict=True))
        her = Person(pk, identifier, surgery, listed, operations.get(pk, []), [], hers or {})
        people.append(her)
        for visit, day, label, given, source, opinion, variables in visits.get(pk, ()):
            status = standing(
                visited_on=day,
                label=label,
                treated_side=side,
                surgery_date=surgery,
                radiotherapy_end=radiotherapy,
                operations=her.operations,
            )
            lacking = inclusion.reference_obstacle(given, source, question.selection)
            grade = reference = None if lacking else _GRADES[given]
            scoring = scorings.get(visit)
            if question.predicted_by:
                grade, lacking = (scoring.grade, None) if scoring else (None, "measures")
            obstacle = inclusion.standing_obstacle(status, question.selection) or lacking
            occasion = Occasion(
                date=day,
                label=label,
                months=her.months_until(day),
                reference=reference,
                source=source,
                scoring=scoring,
                grade=None if obstacle else grade,
                obstacle=obstacle,
                pk=visit,
                standing=status,
                opinion=_GRADES.get(opinion),
                variables=variables or {},
            )
            her.visits.append(occasion)
    return people


def _visits(patients: QuerySet[Patient]) -> dict[int, list[tuple]]:
    visits = live_visits(Visit.objects.unscoped().filter(patient__in=patients))
    columns = ("patient_id", "pk", "date", "label", "grade", "grade_source")
    by_patient = defaultdict(list)
    for row in visits.order_by("pk").values_list(*columns, "patient_opinion", "variables"):
        by_patient[row[0]].append(row[1:])
    return by_patient


def _scorings(patients: QuerySet[Patient], rule: Rule) -> dict[int, Scoring | None]:
    """Graded afresh, since stored predictions come from whichever model was active at the time."""
    theirs = Assessment.objects.unscoped().filter(visit__patient__in=patients)
    by_visit = defaultdict(list)
    for row in rows.read_rows(theirs, rule.weights):
        by_visit[row.visit].append(row.inputs)
    return {visit: Scoring.of(rule, measured) for visit, measured in by_visit.items()}
