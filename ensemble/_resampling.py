"""Everything random: the folds and the bootstrap samples. Both keep a group's rows together."""

import numpy as np
from numpy.random import RandomState


def deal_folds(ranks: np.ndarray, groups: np.ndarray, cv: int, random: RandomState) -> np.ndarray:
    """Each row's fold, numbered from 0. With fewer than `cv` groups, each is a fold.

    The groups are dealt out like cards, one class after another, so that even a class of two is in
    every training set. A group of several classes counts towards its rarest.
    """
    holds = _classes_held(ranks, groups)
    rarest = np.where(holds, holds.sum(axis=0), np.inf).argmin(axis=1)
    pack = np.lexsort([random.permutation(len(holds)), rarest])
    return (np.argsort(pack) % cv)[groups]


def draw_samples(
    ranks: np.ndarray, groups: np.ndarray, count: int, share: float, random: RandomState
) -> np.ndarray:
    """How often each row is in each of `count` bootstrap samples, of shape (count, n).

    A sample is `share` of the groups, drawn with replacement. If it misses a class, a random group
    with that class is added.
    """
    groups = np.unique(groups, return_inverse=True)[1]
    holds = _classes_held(ranks, groups)
    drawn = random.randint(len(holds), size=(count, max(1, round(share * len(holds)))))
    cells = drawn + len(holds) * np.arange(count)[:, None]
    times = np.bincount(cells.ravel(), minlength=count * len(holds)).reshape(count, -1)
    times = times.astype(np.int32)
    for holders in holds.T[holds.any(axis=0)]:
        lacking = np.flatnonzero(~times[:, holders].any(axis=1))
        times[lacking, random.choice(np.flatnonzero(holders), len(lacking))] = 1
    return times[:, groups]


def _classes_held(ranks: np.ndarray, groups: np.ndarray) -> np.ndarray:
    """Whether each group has a row of each class, of shape (groups, k)."""
    holds = np.zeros((groups.max() + 1, ranks.max() + 1), dtype=bool)
    holds[groups, ranks] = True
    return holds
