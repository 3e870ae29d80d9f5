"""CSVME: its paper's experiment, its speed, and the four Harris grades.

`python -m benchmarks csvme` measures the targets and redraws the figure in the documentation.
`python -m benchmarks.csvme FILE` repeats the paper's experiment on a table of your own.
"""

import argparse
import sys
import time
from pathlib import Path

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from benchmarks._csvme_experiment import (
    OURS,
    PEER,
    SPLITS,
    Split,
    draw,
    print_accuracy,
    run_split,
    training_sizes,
)
from benchmarks._data import GRADES, reference_table
from benchmarks._report import print_table, verdict
from ensemble import CSVME
from ordinal import OSVM, leave_one_out, metrics

FIGURE = Path(__file__).resolve().parent.parent / "docs" / "ensemble-size.png"
RATIOS = ["pBRA", "pLBC", "pUNR", "pBCE", "pBCD", "pBAD", "pBOD"]
LEAST_IN_A_CLASS = 4  # Half are for training, and every fold needs one of those.


def read_classes(table: pd.DataFrame, label: str, positive: str) -> tuple[np.ndarray, np.ndarray]:
    """The features, and 1 or 0 for each row. Every column but the label must be a number."""
    if label not in table:
        raise ValueError(f"There is no column {label!r}. Name the column of classes with --label.")
    labels, features = table[label].fillna("").astype(str), table.drop(columns=label)
    counts = labels.value_counts()
    if len(counts) != 2 or "" in counts or counts.min() < LEAST_IN_A_CLASS:
        raise ValueError(
            f"{label!r} must hold two classes of at least {LEAST_IN_A_CLASS} rows, and no blank; "
            f"its commonest values are {counts.head().to_dict()}."
        )
    if positive not in counts:
        raise ValueError(f"Name the positive class, one of {list(counts.index)}, with --positive.")
    numbers = features.select_dtypes("number")
    complete = numbers.columns[np.isfinite(numbers.to_numpy(float)).all(axis=0)]
    if unusable := features.columns.difference(complete, sort=False).tolist():
        raise ValueError(
            f"The column {unusable[0]!r} has text or gaps. Mend it, or leave it out with --ignore."
        )
    return np.ascontiguousarray(numbers, dtype=float), (labels == positive).to_numpy(int)


def experiment(name: str, X: np.ndarray, y: np.ndarray, standardize: bool) -> list[Split]:
    splits = []
    for seed in range(SPLITS):
        print(f"{name}: split {seed + 1} of {SPLITS}", file=sys.stderr)
        splits.append(run_split(X, y, seed, standardize))
    negatives, positives = training_sizes(y)
    print_accuracy(
        f"{name}, {'standardised' if standardize else 'raw'}: {SPLITS} splits that train on "
        f"{positives} positive and {negatives} negative rows and test on {len(splits[0].truth)}.",
        splits,
    )
    return splits


def porto_leave_one_out() -> float:
    """Print the held-out results of CSVME and the oSVM. Return the processor time of the former."""
    assessments = reference_table("porto/assessments.csv")
    assessments["rank"] = assessments["grade"].map(GRADES.index)
    summary = dict.fromkeys(RATIOS, "mean") | {"rank": "first"}
    patients = assessments.groupby("patient_id", as_index=False).agg(summary)
    rows = pd.concat([patients, assessments])
    is_mean = np.arange(len(rows)) < len(patients)
    truth, groups = assessments["rank"], assessments["patient_id"]

    table, seconds = [], {}
    for name, model in {
        OURS: CSVME(standardize=True, random_state=0),
        "oSVM, C = 1": OSVM(C=1, standardize=True),
        "oSVM, C = 10": OSVM(C=10, standardize=True),
    }.items():
        print(f"Porto: {name}", file=sys.stderr)
        start = time.process_time()
        predicted = leave_one_out(model, rows[RATIOS], rows["rank"], rows["patient_id"], is_mean)
        estimates = [
            metrics.bootstrap_interval(metric, truth, predicted[~is_mean], groups=groups)
            for metric in (metrics.error_rate, metrics.mean_absolute_error, metrics.weighted_kappa)
        ]
        recall = metrics.recall_per_class(truth, predicted[~is_mean])
        seconds[name] = time.process_time() - start
        figures = [f"{e.value:.3f} ({e.low:.2f}–{e.high:.2f})" for e in estimates]
        recalls = " / ".join(f"{share:.2f}" for share in recall)
        table.append([name, *figures, recalls, f"{seconds[name]:.1f} s"])
    print_table(
        f"Leave-one-patient-out on {len(patients)} Porto patients and 7 ratios (95% intervals).",
        ["Method", "Error", "MAE", "Linear weighted kappa", "Recall E / G / F / P", "Time"],
        table,
    )
    return seconds[OURS]


def run() -> bool:
    table = reference_table("ovarian/ovarian_8-7-02.csv.gz").drop(columns="sample")
    X, y = read_classes(table, "label", "cancer")
    name = "Ovarian 8-7-02 (the paper's Dataset 2; its Dataset 1 is not here)"
    standardised, raw = (experiment(name, X, y, standardize) for standardize in (True, False))
    draw(standardised, FIGURE)
    porto = porto_leave_one_out()

    targets, peer_times = [], []
    for kind, splits in (("standardised", standardised), ("raw", raw)):
        accuracy = np.mean([split.accuracy(OURS) for split in splits])
        ours, peer = (np.mean([split.seconds[who] for split in splits]) for who in (OURS, PEER))
        speed = f"{peer / ours:.1f} ({ours:.2f} s against {peer:.2f} s)"
        peer_times.append(peer)
        targets += [
            (f"Mean accuracy, {kind}", f"{accuracy:.4f}", "at least 0.99", accuracy >= 0.99),
            (f"Times as fast as scikit-learn, {kind}", speed, "at least 3", peer >= 3 * ours),
        ]
    fits = porto / min(peer_times)
    cost = f"{fits:.0f} ({porto:.0f} s)"
    targets.append(("Porto leave-one-out, in scikit-learn fits", cost, "at most 80", fits <= 80))
    print_table(
        f"Targets, in processor time. A scikit-learn fit is the mean of {SPLITS}; the last row "
        "extrapolates from the faster mean.",
        ["Measure", "Measured", "Target", ""],
        [[*cells, verdict(bool(met))] for *cells, met in targets],
    )
    return all(met for *_, met in targets)


def main(arguments: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(
        prog="python -m benchmarks.csvme",
        description="Repeat the CSVME paper's experiment on a table with one row for each subject.",
    )
    parser.add_argument("file", type=Path, help="a CSV of features and two classes")
    parser.add_argument("--label", default="label", help="the column of classes (default: label)")
    parser.add_argument("--positive", default="cancer", help="the class sought (default: cancer)")
    parser.add_argument("--ignore", nargs="+", default=[], help="columns that are not features")
    parser.add_argument("--raw", action="store_true", help="do not standardise the features")
    parser.add_argument("--figure", type=Path, default=Path("csvme.png"), help="default: csvme.png")
    options = parser.parse_args(arguments)
    if not options.figure.parent.is_dir():
        sys.exit(f"There is no folder {options.figure.parent} for the figure.")
    try:
        table = pd.read_csv(options.file, dtype={options.label: str}, low_memory=False)
        if unknown := [column for column in options.ignore if column not in table]:
            raise ValueError(f"There is no column {unknown[0]!r} to ignore.")
        X, y = read_classes(table.drop(columns=options.ignore), options.label, options.positive)
        with threadpool_limits(1):
            draw(experiment(options.file.name, X, y, not options.raw), options.figure)
    except (OSError, ValueError) as error:
        sys.exit(f"{options.file}: {error}")
    print(f"The figure is in {options.figure}.", file=sys.stderr)


if __name__ == "__main__":
    main()
