"""Grading each patient with a model that was built, from the first step, without her."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from bcct_app.cohorts.cohort import Cohort, Sample
from bcct_app.training import adapting, fitting, four_grade, tuning
from bcct_app.training.fitting import Fit
from bcct_app.training.plan import Costs, Method, Plan
from ordinal import held_out_scores

FOLDS = 10
# Beyond these numbers of patients a fit for each would take too long, and FOLDS are used instead.
MOST_FOR_LEAVE_ONE_OUT: dict[str, int] = {
    Method.CSVME: 150,
    Method.AUTOMATIC: 200,
    Method.HERBRICH: 300,
    Method.FIXED_MARGIN: 500,
    Method.FOUR_GRADE: 500,
}
MOST_REFITTED = 1_000
MOST_BATCHED = 20_000

Progress = Callable[[int, int], object]


class HeldOut(NamedTuple):
    """For each row of a cohort's sample."""

    ranks: np.ndarray
    standard_scores: np.ndarray


def fit(plan: Plan, sample: Sample) -> Fit:
    if plan.method == Method.AUTOMATIC:
        return tuning.fit(plan.parameters, sample)
    if plan.method == Method.FOUR_GRADE:
        return four_grade.fit(plan.parameters, sample)
    if plan.method == Method.ADAPT:
        return adapting.fit(Fit.of(plan.base_model), plan.parameters, sample)
    return fitting.fit(plan.method, plan.parameters, sample)


@dataclass(frozen=True)
class Validation:
    plan: Plan
    cohort: Cohort
    in_few_folds: bool = False  # Whatever the cohort's size.
    seed: int = 0  # Of the deal into folds.

    @cached_property
    def patients(self) -> int:
        return len(np.unique(self.cohort.sample.patients))

    @property
    def leaves_one_out(self) -> bool:
        usual = MOST_BATCHED if self._suits_a_batch else MOST_REFITTED
        most = MOST_FOR_LEAVE_ONE_OUT.get(self.plan.method, usual)
        return self.patients <= (FOLDS if self.in_few_folds else most)

    @property
    def folds(self) -> int:
        return self.patients if self.leaves_one_out else FOLDS

    @property
    def is_one_batch(self) -> bool:
        return self._suits_a_batch and self.leaves_one_out

    def run(self, whole: Fit, progress: Progress) -> HeldOut:
        """Every fold, in this process. `whole` was fitted to all the training patients."""
        if self.is_one_batch:
            return self._in_one_batch(whole, progress)
        fits = []
        for number in range(self.folds):
            progress(number, self.folds)
            fits.append(self.fit_fold(number))
        return self.apply(fits)

    def fit_fold(self, number: int) -> Fit:
        return fit(self.plan, self.training_sample(number))

    def training_sample(self, number: int) -> Sample:
        sample = self.cohort.sample
        return sample.take((self._fold_of != number) & (sample.weights > 0))

    def apply(self, fits: Sequence[Fit]) -> HeldOut:
        """Grade each fold's patients with that fold's fit."""
        sample = self.cohort.sample
        held_out = HeldOut(np.empty_like(sample.ranks), np.empty(len(sample.ranks)))
        for number, fitted in zip(range(self.folds), fits, strict=True):
            rows = self._fold_of == number
            held_out.ranks[rows] = fitted.predict(sample.take(rows))
            held_out.standard_scores[rows] = fitted.standard_scores(sample.take(rows))
        return held_out

    @property
    def _suits_a_batch(self) -> bool:
        # The library cannot work out halfway costs afresh in each fold.
        plan = self.plan
        return (
            plan.method == Method.OSVM
            and plan.costs != Costs.HALFWAY
            and not plan.refine_thresholds
        )

    @cached_property
    def _fold_of(self) -> np.ndarray:
        """Patients are dealt out grade by grade, so that every fold has its share of each."""
        sample = self.cohort.sample
        _, first, owner = np.unique(sample.patients, return_index=True, return_inverse=True)
        shuffled = np.random.default_rng(self.seed).permutation(len(first))
        turn = np.lexsort((shuffled, sample.ranks[first])).argsort()
        return turn[owner] % self.folds

    def _in_one_batch(self, whole: Fit, progress: Progress) -> HeldOut:
        sample = self.cohort.sample
        model = fitting.estimator(Method.OSVM, self.plan.parameters, sample)
        with fitting.solving():
            held = held_out_scores(
                model, sample.X, sample.ranks, sample.patients, sample.weights, progress=progress
            )
        return HeldOut(held.predictions, (held.scores - held.centres) / (whole.spread or np.inf))
