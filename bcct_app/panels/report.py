"""A panel's figures, from its closed rounds. `document` puts them into words."""

from collections import defaultdict
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from bcct_app.audit.trail import Actor
from bcct_app.clinical import agreement
from bcct_app.clinical.agreement import Estimate
from bcct_app.clinical.consensus import Majority, Spread
from bcct_app.grading.models import ModelVersion
from bcct_app.panels import results
from bcct_app.panels.models import Panel, Rater, Rating
from bcct_app.panels.results import CaseResult
from bcct_app.panels.scales import HARRIS
from bcct_app.patients.models import Assessment


class RoundFigures(NamedTuple):
    number: int
    raters: int
    asked: int
    agreed: int
    agreed_so_far: int


class Agreement(NamedTuple):
    cases: int  # Those with at least two ratings.
    fleiss_kappa: Estimate
    weighted_kappa: Estimate  # Fleiss's, with linear weights.
    alpha: Estimate  # Krippendorff's, ordinal.


class Comparison(NamedTuple):
    """One grader against a consensus, on the cases that have both."""

    cases: int
    same: int
    lean: float  # The mean number of grades harsher than the consensus; negative is kinder.
    weighted_kappa: Estimate  # Cohen's, with linear weights.


@dataclass(frozen=True)
class ModelFigures:
    model: ModelVersion
    against_panel: Comparison
    # Each rater and the model, on the same cases and against the same consensus of the others.
    beside_raters: list[tuple[Rater, Comparison, Comparison]]
    used_panel_scores: int  # Cases in which a panel's scar or colour was among its inputs.


@dataclass(frozen=True)
class Report:
    """Raters and models are compared in round 1, the only one in which ratings are independent."""

    panel: Panel
    reader: Actor | None = None  # If it is limited to centres, only their cases count.

    @cached_property
    def cases(self) -> list[CaseResult]:
        if self.reader:
            theirs = self.panel.cases.visible_to(self.reader).live()
            return results.of_cases(theirs.select_related("visit__patient"))
        return results.of_panel(self.panel)

    @cached_property
    def raters(self) -> list[Rater]:
        return list(self.panel.raters.prefetch_related("user__groups"))

    @cached_property
    def imported_raters(self) -> list[Rater]:
        imported = Rating.objects.revealed().filter(is_imported=True)
        return list(self.panel.raters.filter(pk__in=imported.values("rater")))

    @cached_property
    def rounds(self) -> list[RoundFigures]:
        figures, so_far = [], 0
        for number in self.panel.rounds.exclude(closed_at=None).values_list("number", flat=True):
            raters = {rater for case in self.cases for rater in case.answers.get(number, ())}
            agreed = sum(case.agreed_in == number for case in self.cases)
            asked, so_far = len(self.cases) - so_far, so_far + agreed
            figures.append(RoundFigures(number, len(raters), asked, agreed, so_far))
        return figures

    def agreement(self, question: str = "", round: int = 1) -> Agreement:
        ratings, groups = self.ranks(question, round), self._patients
        return Agreement(
            int((np.isfinite(ratings).sum(axis=1) > 1).sum()),
            agreement.fleiss_kappa(ratings, groups=groups),
            agreement.fleiss_kappa(ratings, weights="linear", groups=groups),
            agreement.krippendorff_alpha(ratings, level="ordinal", groups=groups),
        )

    def ranks(self, question: str = "", round: int = 1) -> np.ndarray:
        """Cases by raters, from 0 (the best), with NaN for a gap. The main question by default."""
        question, ranks = question or self.panel.scale.main, self.panel.scale.ranks
        columns = {rater.pk: column for column, rater in enumerate(self.raters)}
        table = np.full((len(self.cases), len(columns)), np.nan)
        for row, case in enumerate(self.cases):
            for rater, answers in case.answers.get(round, {}).items():
                table[row, columns[rater]] = ranks.get(answers[question], np.nan)
        return table

    @cached_property
    def against_the_others(self) -> list[tuple[Rater, Comparison]]:
        """A rater's own vote is left out of the consensus, which it would otherwise flatter."""
        return [(rater, self._compare(own, others)) for rater, own, others in self._trials]

    @cached_property
    def models(self) -> list[ModelFigures]:
        """Each model that gives any of the cases its current grade. None predicts a change."""
        if self.panel.is_change:
            return []
        consensus = np.array([self._consensus(case.overall.get(1)) for case in self.cases])
        figures = []
        for model, assessments in self._graded.items():
            ranks = np.full(len(self.cases), np.nan)
            informed = 0
            for row, assessment in assessments.items():
                assert assessment.prediction
                ranks[row] = HARRIS.ranks[assessment.prediction.grade]
                informed += not assessment.visit.panel_scores.keys().isdisjoint(model.features)
            beside = []
            for rater, own, others in self._trials:
                shared = np.where(np.isnan(own + ranks), np.nan, others)
                beside.append((rater, self._compare(own, shared), self._compare(ranks, shared)))
            figures.append(ModelFigures(model, self._compare(ranks, consensus), beside, informed))
        return figures

    @cached_property
    def dividing(self) -> list[CaseResult]:
        """Cases with enough ratings and no consensus in round 1, those still without one first."""
        divided = [
            case
            for case in self.cases
            if case.agreed_in != 1
            and case.overall.get(1, Spread()).total >= self.panel.fewest_ratings
        ]
        return sorted(divided, key=lambda case: (bool(case.consensus), -case.overall[1].discord))

    @cached_property
    def _patients(self) -> list[int]:
        return [case.case.visit.patient_id for case in self.cases]

    @cached_property
    def _trials(self) -> list[tuple[Rater, np.ndarray, np.ndarray]]:
        """For each rater of round 1, their ranks and the consensus of everyone else."""
        trials = []
        for rater, own in zip(self.raters, self.ranks().T, strict=True):
            others = np.full(len(own), np.nan)
            for row in np.flatnonzero(np.isfinite(own)):
                spread = self.cases[row].overall[1]
                votes = list(spread.votes)
                votes[int(own[row])] -= 1
                others[row] = self._consensus(replace(spread, votes=tuple(votes)), absent=1)
            if np.isfinite(own).any():
                trials.append((rater, own, others))
        return trials

    @cached_property
    def _graded(self) -> dict[ModelVersion, dict[int, Assessment]]:
        """By model and row. Like a rater it has one say in a case: on the first assessment."""
        rows = {case.case.visit_id: row for row, case in enumerate(self.cases)}
        graded = (
            Assessment.objects.unscoped().live().filter(visit__in=rows, prediction__isnull=False)
        )
        newest_first = graded.select_related("visit", "prediction__model").order_by("-pk")
        by_model: dict[ModelVersion, dict[int, Assessment]] = defaultdict(dict)
        for row, each in sorted({rows[each.visit_id]: each for each in newest_first}.items()):
            assert each.prediction
            by_model[each.prediction.model][row] = each
        return by_model

    def _consensus(self, spread: Spread | None, absent: int = 0) -> float:
        majority, fewest = Majority(self.panel.majority), self.panel.fewest_ratings - absent
        grade = spread and spread.consensus(majority, fewest)
        return grade.rank if grade else np.nan

    def _compare(self, ranks: np.ndarray, consensus: np.ndarray) -> Comparison:
        gaps = (ranks - consensus)[np.isfinite(ranks - consensus)]
        kappa = agreement.cohen_kappa(ranks, consensus, weights="linear", groups=self._patients)
        lean = float(gaps.mean()) if len(gaps) else np.nan
        return Comparison(len(gaps), int((gaps == 0).sum()), lean, kappa)
