"""Adapting a model: its weights stay, and its thresholds are fitted to this unit's grades."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from bcct_app.cohorts.cohort import RANKS, Sample
from bcct_app.grading.rule import TIE_TOLERANCE
from bcct_app.training.fitting import Fit
from ordinal import quantile_thresholds


def fit(base: Fit, parameters: Mapping[str, Any], sample: Sample) -> Fit:
    """It can give every grade that the base gives or that the patients have."""
    ranks = sorted({*base.ranks, *sample.ranks.tolist()})
    scores = base.scores(sample)
    fitted = quantile_thresholds(scores, sample.ranks, classes=RANKS, sample_weight=sample.weights)
    if np.isinf(fitted).all():  # The patients differ in no way that could place a threshold.
        return replace(base, parameters=dict(parameters)).placed_among(sample)
    cuts = _with_unseen_ends(fitted, _by_boundary(base))
    # An end that no one here had stays beyond them all, but within reach of a possible score.
    assert base.rule
    least_possible = base.rule.score_range[0] / base.rule.margin
    lowest, highest = scores.min(), scores.max()
    below, above = np.isneginf(fitted), np.isposinf(fitted)
    cuts[below] = cuts[below].clip((least_possible + lowest) / 2, lowest - 2 * TIE_TOLERANCE)
    cuts[above] = np.nan_to_num(cuts[above], posinf=highest).clip(min=highest)
    adapted = replace(base, ranks=ranks, cuts=cuts[ranks[:-1]].tolist())
    return replace(adapted, parameters=dict(parameters)).placed_among(sample)


def _with_unseen_ends(fitted: np.ndarray, before: np.ndarray) -> np.ndarray:
    """A small unit may have no Poor result yet. That threshold then moves as its neighbour did."""
    placed = np.flatnonzero(np.isfinite(fitted))
    cuts = fitted.copy()
    for boundary in np.flatnonzero(np.isinf(fitted)):
        neighbour = placed[np.abs(placed - boundary).argmin()]
        if np.isfinite(before[[boundary, neighbour]]).all():
            cuts[boundary] = fitted[neighbour] + before[boundary] - before[neighbour]
    return cuts


def _by_boundary(base: Fit) -> np.ndarray:
    """A threshold after each grade but the last, as `quantile_thresholds` gives them."""
    cuts = np.r_[-np.inf, base.cuts, np.inf]
    return cuts[np.searchsorted(base.ranks, RANKS[:-1], side="right")]
