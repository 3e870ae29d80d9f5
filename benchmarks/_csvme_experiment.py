"""The CSVME paper's experiment on one wide table of two classes, and its figure."""

import time
from pathlib import Path
from typing import NamedTuple

import numpy as np
from matplotlib.figure import Figure
from sklearn.svm import SVC

from benchmarks._csvme_peer import ComposedCSVME, Preselection
from benchmarks._report import print_table
from ensemble import CSVME
from ensemble._cross_validation import best_size

SPLITS = 10
OURS, PEER, SINGLE = "CSVME", "CSVME from scikit-learn's SVC", "A single SVM"
_FUSIONS = {
    "svm": ("Upper-layer SVM", "#0072b2", "-"),
    "vote": ("Majority voting", "#d55e00", "--"),
}


class Split(NamedTuple):
    """The results of one division into training and test rows."""

    model: CSVME
    truth: np.ndarray
    predictions: dict[str, np.ndarray]  # By method.
    sizes: dict[str, int]
    test_errors: dict[str, np.ndarray]  # By fusion, for each size.
    seconds: dict[str, float]  # Of processor time, for a fit of ours and of the peer.

    def accuracy(self, method: str) -> float:
        return float(np.mean(self.predictions[method] == self.truth))


def training_sizes(y: np.ndarray) -> list[int]:
    """Negatives and positives to train on: as for the paper's Dataset 2, or half as for its 1."""
    counts = np.bincount(y).tolist()
    return [40, 60] if counts == [91, 162] else [count // 2 for count in counts]


def run_split(X: np.ndarray, y: np.ndarray, seed: int, standardize: bool) -> Split:
    generator, train = np.random.default_rng(seed), np.zeros(len(y), dtype=bool)
    for label, size in enumerate(training_sizes(y)):
        train[generator.choice(np.flatnonzero(y == label), size, replace=False)] = True
    X, y, X_test, y_test = X[train], y[train], X[~train], y[~train]

    start = time.process_time()
    model = CSVME(standardize=standardize, random_state=seed).fit(X, y)
    between = time.process_time()
    peer = ComposedCSVME(model, X, y)
    seconds = {OURS: between - start, PEER: time.process_time() - between}

    preselect = Preselection(model, X, y)
    single = SVC(kernel="linear", C=model.C).fit(preselect(X), y)
    fused, voted = model._ensemble.ranks_by_size(X_test)
    voters = best_size(model.cv_errors_["vote"])
    results = {
        OURS: (model.predict(X_test), model.n_selected_),
        PEER: (peer.predict(X_test), peer.n_selected),
        SINGLE: (single.predict(preselect(X_test)), 1),
        "All members fused": (fused[:, -1], model.n_estimators),
        "Majority voting, size chosen": (voted[:, voters - 1], voters),
        "Majority voting, all members": (voted[:, -1], model.n_estimators),
    }
    predictions = {method: predicted for method, (predicted, _) in results.items()}
    sizes = {method: size for method, (_, size) in results.items()}
    return Split(model, y_test, predictions, sizes, model.errors_by_size(X_test, y_test), seconds)


def print_accuracy(title: str, splits: list[Split]) -> None:
    single = np.array([split.accuracy(SINGLE) for split in splits])
    rows = []
    for method in splits[0].predictions:
        accuracy = np.array([split.accuracy(method) for split in splits])
        called_positive = np.concatenate([s.truth[s.predictions[method] == 1] for s in splits])
        sizes = [split.sizes[method] for split in splits]
        record = [np.sum(np.sign(accuracy - single) == outcome) for outcome in (1, 0, -1)]
        rows.append(
            [
                method,
                f"{accuracy.mean():.4f}",
                f"{accuracy.min():.4f}",
                f"{called_positive.mean():.4f}" if called_positive.size else "undefined",
                f"{np.median(sizes):g}" + f" ({min(sizes)}–{max(sizes)})" * (len(set(sizes)) > 1),
                "" if method == SINGLE else " / ".join(map(str, record)),
            ]
        )
    header = ["Method", "Mean accuracy", "Worst split", "Positive predictive value"]
    print_table(title, [*header, "Median size", "Wins / ties / losses against one SVM"], rows)


def draw(splits: list[Split], path: Path) -> None:
    """The paper's two panels for the first split, above the same for the mean of all."""
    figure = Figure(figsize=(9, 6), layout="constrained")
    grid = figure.subplots(2, 2, sharex=True, sharey=True)
    sizes = np.arange(1, splits[0].model.n_estimators + 1)
    for (left, right), shown in zip(grid, (splits[:1], splits), strict=True):
        name = "First split" if len(shown) == 1 else f"Mean of {len(shown)} splits"
        panels = [
            (left, "training set, cross-validated", [split.model.cv_errors_ for split in shown]),
            (right, "test set", [split.test_errors for split in shown]),
        ]
        for axes, rows, curves in panels:
            for fusion, (label, colour, dashes) in _FUSIONS.items():
                errors = 100 * np.mean([curve[fusion] for curve in curves], axis=0)
                axes.plot(sizes, errors, dashes, color=colour, label=label)
            if len(shown) == 1:
                chosen = shown[0].model.n_selected_
                error = 100 * curves[0]["svm"][chosen - 1]
                axes.plot(chosen, error, "ko", fillstyle="none", ms=10, label="Size chosen")
            axes.set_title(f"{name}: {rows}", fontsize=10)
            axes.spines[["top", "right"]].set_visible(False)
        single = 100 * np.mean([1 - split.accuracy(SINGLE) for split in shown])
        right.axhline(single, color="0.3", linestyle=":", label=SINGLE)
        left.set_ylabel("Error (%)")
    figure.supxlabel("Ensemble size", fontsize=10)
    figure.legend(*grid[0, 1].get_legend_handles_labels(), loc="outside upper center", ncols=4)
    figure.savefig(path, dpi=110)
