"""A cohort as arrays: visits to train on, assessments to test on, and each patient weighing one."""

import hashlib
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from bcct_app.clinical.harris import GRADES
from bcct_app.cohorts.rows import Row

RANKS = list(range(len(GRADES)))


@dataclass(frozen=True)
class Sample:
    features: Sequence[str]
    X: np.ndarray
    ranks: np.ndarray
    patients: np.ndarray
    weights: np.ndarray

    def take(self, rows: np.ndarray) -> "Sample":
        return Sample(
            self.features, self.X[rows], self.ranks[rows], self.patients[rows], self.weights[rows]
        )

    def only(self, features: Sequence[str]) -> Self:
        columns = [self.features.index(name) for name in features]
        return replace(self, features=features, X=self.X[:, columns])

    @property
    def totals(self) -> np.ndarray:
        """The patients in each grade."""
        return np.bincount(self.ranks, self.weights, len(RANKS))

    @property
    def patients_by_grade(self) -> dict[str, int]:
        """A patient whose visits have different grades counts under each."""
        counts = {}
        for grade in GRADES:
            counts[grade.value] = len(np.unique(self.patients[self.ranks == grade.rank]))
        return counts

    @property
    def commonest_share(self) -> float:
        return float(self.totals.max() / self.totals.sum())


@dataclass(frozen=True)
class Cohort:
    """Each visit's mean over its operators, followed by each assessment.

    Only the visits of patients who are not excluded have a weight in `sample`, so only they are
    trained on. Every row is predicted.
    """

    sample: Sample
    visit_of: np.ndarray  # For each assessment, the row of its visit.
    test_weights: np.ndarray  # For each assessment, its share of its patient's weight.

    @classmethod
    def of(
        cls, rows: Sequence[Row], features: Sequence[str], excluded: Collection[int] = ()
    ) -> Self:
        X = np.array([[row.inputs[name] for name in features] for row in rows], dtype=float)
        rank_of = {grade.value: grade.rank for grade in GRADES}
        ranks = np.array([rank_of[row.grade] for row in rows])
        patients = np.array([row.patient for row in rows])

        # By visit: its first row, its number of assessments, and their mean.
        _, first, visit_of, operators = np.unique(
            [row.visit for row in rows], return_index=True, return_inverse=True, return_counts=True
        )
        means = np.column_stack([np.bincount(visit_of, column) / operators for column in X.T])

        # A patient's weight of one is shared among her visits, then among their assessments.
        _, owner, visits = np.unique(patients[first], return_inverse=True, return_counts=True)
        visit_weights = 1 / visits[owner]
        test_weights = (visit_weights / operators)[visit_of]
        is_excluded = np.isin(patients[first], list(excluded))
        training_weights = np.where(is_excluded, 0, visit_weights)

        sample = Sample(
            features=list(features),
            X=np.vstack([means, X]),
            ranks=np.concatenate([ranks[first], ranks]),
            patients=np.concatenate([patients[first], patients]),
            weights=np.concatenate([training_weights, np.zeros(len(rows))]),
        )
        return cls(sample, visit_of, test_weights)

    @property
    def visits(self) -> slice:
        return slice(0, -len(self.visit_of))

    @property
    def assessments(self) -> slice:
        return slice(-len(self.visit_of), None)

    @property
    def training(self) -> Sample:
        return self.sample.take(self.sample.weights > 0)

    @property
    def tests(self) -> Sample:
        rows = np.arange(len(self.sample.ranks))[self.assessments]
        return replace(self.sample.take(rows), weights=self.test_weights)

    @property
    def trained_on(self) -> np.ndarray:
        """For each assessment, whether its visit is trained on."""
        return self.sample.weights[self.visit_of] > 0

    @property
    def digest(self) -> str:
        """Equal for two readings of the database only if they gave the same cohort."""
        sample = self.sample
        arrays = (sample.X, sample.ranks, sample.patients, sample.weights)
        return hashlib.sha256(b"".join(array.tobytes() for array in arrays)).hexdigest()
