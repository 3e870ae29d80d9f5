"""Kernel oSVM under ORCA's protocol, beside ORCA's published results.

Gutiérrez et al., "Ordinal regression methods: survey and experimental study", IEEE TKDE 28(1),
2016, fixed 30 partitions of each data set. Each is standardised on its training split, and C and
gamma of an RBF kernel are chosen from 10⁻³ to 10³ by the MAE of 5-fold cross-validation.
"""

import heapq
import warnings
from fractions import Fraction

import numpy as np
import pandas as pd
from sklearn.model_selection import StratifiedKFold

from benchmarks._data import reference_table
from benchmarks._report import print_table, verdict
from ordinal import OSVM, CrossedThresholdsWarning, NoRuleWarning, metrics

# Error rate, MAE and the MAE's standard deviation, from github.com/ayrna/orca.
SVORIM = {
    "pasture": (0.322, 0.322, 0.107),
    "tae": (0.434, 0.475, 0.069),
    "toy": (0.018, 0.018, 0.013),
}
ONE_AGAINST_ONE = {
    "pasture": (0.315, 0.315, 0.127),
    "tae": (0.422, 0.534, 0.109),
    "toy": (0.052, 0.052, 0.023),
}
POWERS = 10.0 ** np.arange(-3, 4)
# The first of the best wins. In ORCA's order that is the smallest gamma, and then the smallest C.
GRID = [OSVM(C, kernel="rbf", gamma=gamma) for gamma in POWERS for C in POWERS]


def best_of_grid(X: np.ndarray, y: np.ndarray) -> OSVM:
    """The model of least cross-validated MAE.

    Only the model with the least error so far is given its next fold. Errors never fall, so the
    first to finish is the one that a full search would choose.
    """
    folds = list(StratifiedKFold(5, shuffle=True, random_state=0).split(X, y))
    # Fractions, so that rounding decides no tie.
    race = [(Fraction(0), position, 0) for position in range(len(GRID))]
    while True:
        error, position, done = heapq.heappop(race)
        if done == len(folds):
            return GRID[position]
        train, test = folds[done]
        mistakes = np.abs(GRID[position].fit(X[train], y[train]).predict(X[test]) - y[test])
        error += Fraction(int(mistakes.sum()), len(test))
        heapq.heappush(race, (error, position, done + 1))


def errors(partition: pd.DataFrame) -> tuple[float, float]:
    """The error rate and MAE on the partition's test split."""
    train = (partition["split"] == "train").to_numpy()
    X, y = partition.filter(regex=r"^x\d+$").to_numpy(), partition["y"].to_numpy()
    X = X[:, np.ptp(X[train], axis=0) > 0]
    X = (X - X[train].mean(axis=0)) / X[train].std(axis=0, ddof=1)
    with warnings.catch_warnings():  # The corners of the grid are meant to be poor.
        warnings.simplefilter("ignore", NoRuleWarning)
        warnings.simplefilter("ignore", CrossedThresholdsWarning)
        model = best_of_grid(X[train], y[train]).fit(X[train], y[train])
    truth, predicted = y[~train], model.predict(X[~train])
    return metrics.error_rate(truth, predicted), metrics.mean_absolute_error(truth, predicted)


def run() -> bool:
    rows, all_met = [], True
    for name, published in SVORIM.items():
        partitions = reference_table(f"ordinal/{name}.csv.gz").groupby("partition")
        rates, maes = np.transpose([errors(partition) for _, partition in partitions])
        ours = rates.mean(), maes.mean(), maes.std(ddof=1)
        limit = published[1] + 2 * published[2] / np.sqrt(len(maes))
        met = bool(maes.mean() <= limit)
        all_met &= met
        results = (ours, published, ONE_AGAINST_ONE[name])
        cells = [f"{rate:.3f} / {mae:.3f} ({spread:.3f})" for rate, mae, spread in results]
        rows.append([name, *cells, f"{limit:.3f}", verdict(met)])
    print_table(
        "Error rate / MAE (its standard deviation) over 30 partitions",
        ["Data", "oSVM", "SVORIM, published", "One-against-one, published", "MAE at most", ""],
        rows,
    )
    return all_met
