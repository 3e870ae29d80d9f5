"""An ensemble at every size, and building one for each of several training sets."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ensemble._batches import Stack
from ensemble._elimination import eliminate
from ensemble._members import fit_members
from ordinal.internal import TIE, TrainingSet

FUSIONS = ("svm", "vote")


class Plan(NamedTuple):
    """What one ensemble is to be built from."""

    columns: np.ndarray  # (p,): the preselected features.
    data: TrainingSet  # Of those features only.
    samples: np.ndarray  # (K, n): how often each member sees each row.


class Ensemble(NamedTuple):
    """K ranked members, and the upper layer over the best 1, 2, ..., K of them."""

    columns: np.ndarray  # (p,)
    member_coef: np.ndarray  # (K, p)
    member_thresholds: np.ndarray  # (K, k − 1)
    ranking: np.ndarray  # (K,): 1 is the best.
    fusion_coef: np.ndarray  # (K, K): by size, then by member.
    fusion_thresholds: np.ndarray  # (K, k − 1): by size.

    def in_units_before(self, centre: np.ndarray, scale: np.ndarray) -> "Ensemble":
        """The same ensemble for X, if this one is for (X − centre) / scale on its columns."""
        coef = self.member_coef / scale
        offsets = coef @ centre
        return self._replace(
            member_coef=coef,
            member_thresholds=self.member_thresholds + offsets[:, None],
            fusion_thresholds=self.fusion_thresholds + (self.fusion_coef @ offsets)[:, None],
        )

    def member_scores(self, X: np.ndarray) -> np.ndarray:
        """Of shape (n, K)."""
        return X[:, self.columns] @ self.member_coef.T

    def leads(self, X: np.ndarray) -> np.ndarray:
        """At each size and boundary, the votes above less the votes below: (n, K, k − 1)."""
        votes = _ranks(self.member_scores(X), self.member_thresholds)[:, np.argsort(self.ranking)]
        above = votes[..., None] > np.arange(self.member_thresholds.shape[1])
        return np.where(above, 1, -1).cumsum(axis=1)

    def ranks_by_size(self, X: np.ndarray) -> np.ndarray:
        """The predicted ranks, of shape (2, n, K), for each of `FUSIONS`."""
        fused = _ranks(self.member_scores(X) @ self.fusion_coef.T, self.fusion_thresholds)
        return np.stack([fused, (self.leads(X) > 0).sum(axis=2)])


def construct(plans: Sequence[Plan]) -> list[Ensemble]:
    """An ensemble for each plan, in the units that its data had before centring and scaling."""
    built = {}
    top_ranks = np.array([plan.data.ranks.max() for plan in plans])
    for top in np.unique(top_ranks):  # A fold that lacks a class cannot share the others' batch.
        batch = np.flatnonzero(top_ranks == top).tolist()
        stack = Stack.of([plans[i].data for i in batch])
        samples = np.hstack([plans[i].samples for i in batch])[:, stack.rows].swapaxes(0, 1)
        weights, thresholds = fit_members(stack, samples)
        for i, *layers in zip(batch, weights, thresholds, *eliminate(stack, weights), strict=True):
            columns, data, _ = plans[i]
            built[i] = Ensemble(columns, *layers).in_units_before(data.centre, data.scale)
    return [built[i] for i in range(len(plans))]


def _ranks(scores: np.ndarray, thresholds: np.ndarray) -> np.ndarray:
    """How many of its own thresholds (K, k − 1) each of the scores (n, K) exceeds."""
    return (scores[..., None] - thresholds > TIE).sum(axis=2)
