"""Herbrich, Graepel and Obermayer's SVM on pairs."""

import numpy as np

from ordinal._base import ThresholdClassifier, TrainingSet
from ordinal._limits import check_constraints
from ordinal._replication import column_scale, replicate
from ordinal._screening import solve_tall
from ordinal._solver import Problem
from ordinal._thresholds import hinge_thresholds, svm_thresholds
from ordinal._warnings import warn_unless_converged


class HerbrichSVM(ThresholdClassifier):
    """A score learnt from every pair of rows of different classes [1]_, then cut.

    Solves::

        minimise    ½ ‖w‖² + Σ Cᵢⱼ ξᵢⱼ
        subject to  wᵀ(xᵢ − xⱼ) ≥ 1 − ξᵢⱼ,  ξᵢⱼ ≥ 0   for each xᵢ of a higher class than xⱼ

    where Cᵢⱼ is C times both rows' sample and class weights. Each threshold then comes from a
    one-dimensional SVM on the scores of all rows; where that has no slope, it is the threshold of
    least hinge loss on the scores as they are. The parameters and attributes are as in linear
    `OSVM`.

    References
    ----------
    .. [1] R. Herbrich, T. Graepel and K. Obermayer, "Support vector learning for ordinal
       regression", ICANN, 1999.
    """

    def _fit(self, data: TrainingSet) -> None:
        members = [np.flatnonzero(data.ranks == rank) for rank in range(len(self.classes_))]
        count = (len(data.ranks) ** 2 - sum(len(rows) ** 2 for rows in members)) // 2
        check_constraints("Herbrich's model", count, data.features.shape[1], "pairs")
        higher, lower = np.hstack(
            [
                np.reshape(np.meshgrid(rows, np.concatenate(members[:rank])), (2, -1))
                for rank, rows in enumerate(members[1:], start=1)
            ]
        )
        scale = column_scale(data.features)
        columns = (data.features / scale).T
        problem = Problem(
            (columns.take(higher, axis=1) - columns.take(lower, axis=1))[None],
            (data.costs[higher] * data.costs[lower] / self.C)[None],
            np.diag(scale**-2)[None],
        )
        solution = solve_tall(problem)
        warn_unless_converged(solution.converged)

        w = solution.theta[0] / scale
        scores, replicas = data.features @ w, replicate(data.ranks, s=None)
        fallback = hinge_thresholds(scores, replicas, data.costs)
        self._set_linear_rule(data, w, svm_thresholds(scores, replicas, data.costs, fallback))
