"""Who qualifies for a run, and why the others do not."""

from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

from django.core.exceptions import ValidationError

from bcct_app.clinical.eligibility import Standing
from bcct_app.clinical.harris import GRADES
from bcct_app.clinical.measures import labels
from bcct_app.cohorts import rows
from bcct_app.cohorts.rows import Row
from bcct_app.cohorts.selection import Selection
from bcct_app.patients.fields import NO_STUDY
from bcct_app.patients.models import Assessment, AssessmentQuerySet, Patient, Term

FEWEST_PATIENTS = 10
FEWEST_IN_A_GRADE = 2  # So that the grade is still there when one of its patients is held out.

# Obstacles in the order that they are met. A patient counts at the last that any visit reached.
OBSTACLES = {
    "no_assessment": "no assessment",
    "filtered": "no visit that matches the filter",
    "no_grade": "no reference grade",
    "source": "a reference grade from a source that does not count here",
    "not_gradable": "a visit before surgery, or after a mastectomy or surgery to both breasts",
    "early": "a visit under 12 months after treatment",
    "measures": "one or more of the measures missing",
}


@dataclass(frozen=True)
class Inclusion:
    features: Sequence[str]
    rows: Sequence[Row]  # The assessments that qualify, those of excluded patients too.
    excluded: frozenset[int]
    obstacles: dict[str, int]  # How many patients each obstacle stopped.

    @classmethod
    def take(
        cls,
        selection: Selection,
        features: Sequence[str],
        excluded: Collection[int] = (),
        also_read: Iterable[str] = (),
    ) -> Self:
        assessed = Assessment.objects.unscoped().live().values_list("visit__patient_id", flat=True)
        stopped_at = dict.fromkeys(
            Patient.objects.unscoped().values_list("pk", flat=True), "no_assessment"
        )
        stopped_at |= dict.fromkeys(assessed.distinct(), "filtered")
        order, qualifying = list(OBSTACLES), []
        for row in rows.read_rows(_filtered(selection), [*features, *also_read]):
            obstacle = _obstacle(row, selection, features)
            if obstacle:
                so_far = stopped_at.get(row.patient, obstacle)
                stopped_at[row.patient] = max(so_far, obstacle, key=order.index)
            else:
                qualifying.append(row)
        patients = {row.patient for row in qualifying}
        counts = Counter(why for patient, why in stopped_at.items() if patient not in patients)
        return cls(features, qualifying, frozenset(patients.intersection(excluded)), dict(counts))

    @cached_property
    def patients(self) -> int:
        return len({row.patient for row in self.rows})

    @property
    def training_patients(self) -> int:
        return self.patients - len(self.excluded)

    @cached_property
    def by_grade(self) -> dict[str, int]:
        """Patients to train on. A patient whose visits have different grades counts under each."""
        pairs = {(row.patient, row.grade) for row in self.rows if row.patient not in self.excluded}
        counts = Counter(grade for _, grade in pairs)
        return {grade.value: counts[grade] for grade in GRADES}

    def having(self, measures: Iterable[str]) -> int:
        """The patients who have all of these in one assessment. They must have been read."""
        wanted = set(measures)
        return len({row.patient for row in self.rows if row.inputs.keys() >= wanted})

    @property
    def counts_some_twice(self) -> bool:
        return sum(self.by_grade.values()) > self.training_patients

    @property
    def left_out(self) -> list[str]:
        return describe_obstacles(self.obstacles)

    @property
    def shortfall(self) -> str:
        """What is needed before a model can be trained, or nothing."""
        if self.training_patients < FEWEST_PATIENTS:
            return self._too_few("Training", FEWEST_PATIENTS)
        if sum(count >= FEWEST_IN_A_GRADE for count in self.by_grade.values()) < 2:
            return (
                f"This needs two different grades with at least {FEWEST_IN_A_GRADE} patients "
                "each. Add patients with other reference grades."
            )
        return ""

    def require_enough_to_train(self) -> None:
        if self.shortfall:
            self._refuse(self.shortfall)

    def require_patients(self, work: str, fewest: int) -> None:
        if self.training_patients < fewest:
            self._refuse(self._too_few(work, fewest))

    def require_someone(self) -> None:
        if not self.rows:
            self._refuse(f"No patient has both a reference grade and {labels(self.features)}.")

    def _too_few(self, work: str, fewest: int) -> str:
        count = self.training_patients
        there = {0: "there are none", 1: "there is 1"}.get(count, f"there are {count}")
        needs = "a reference grade"
        if self.features:
            needs = f"a reference grade and {labels(self.features)}"
        return (
            f"{work} needs at least {fewest} patients with {needs}, and {there}. "
            "Import or record more, or change your choices so that more patients count."
        )

    def _refuse(self, reason: str) -> None:
        if self.obstacles:
            left_out = "; ".join(self.left_out)
            reason = f"{reason} Left out: {left_out}."
        raise ValidationError(reason, code="too_little_data")


def describe_obstacles(counts: dict[str, int]) -> list[str]:
    return [f"{counts[key]:,} with {text}" for key, text in OBSTACLES.items() if key in counts]


def reference_obstacle(grade: str, source: str, selection: Selection) -> str | None:
    if not grade:
        return "no_grade"
    if source not in selection.sources:
        return "source"
    return None


def standing_obstacle(standing: Standing, selection: Selection) -> str | None:
    if not standing.is_graded:
        return "not_gradable"
    if standing is Standing.EARLY and not selection.include_early:
        return "early"
    return None


def _filtered(selection: Selection) -> AssessmentQuerySet:
    conditions: dict[str, object] = {
        "visit__patient__surgeon__key": Term.key_for(selection.surgeon),
        "visit__patient__technique__key": Term.key_for(selection.technique),
        "visit__patient__arm__key": Term.key_for(selection.arm),
        "visit__patient__centre__key": Term.key_for(selection.centre),
        "visit__label__iexact": selection.visit,
        "visit__date__gte": selection.since,
        "visit__date__lte": selection.until,
    }
    if selection.study == NO_STUDY:
        conditions["visit__patient__study__isnull"] = True
    else:
        conditions["visit__patient__study__key"] = Term.key_for(selection.study)
    return Assessment.objects.unscoped().filter(
        **{key: value for key, value in conditions.items() if value}
    )


def _obstacle(row: Row, selection: Selection, features: Sequence[str]) -> str | None:
    obstacle = reference_obstacle(row.grade, row.source, selection)
    if obstacle:
        return obstacle
    obstacle = standing_obstacle(row.standing, selection)
    if obstacle:
        return obstacle
    if any(name not in row.inputs for name in features):
        return "measures"
    return None
