"""The time of exact leave-one-out, beside a loop that refits libsvm for every patient."""

from functools import partial

import numpy as np
from sklearn.preprocessing import StandardScaler
from sklearn.utils.class_weight import compute_sample_weight

from benchmarks._data import synthetic_cohort
from benchmarks._peers import H, fit_libsvm
from benchmarks._report import milliseconds, print_table, seconds, verdict
from ordinal import OSVM, leave_one_out

PATIENTS = 1_000
SAMPLE = 200  # The loop's folds cost much the same, so we time a random fifth of them.
TURNS = 20


def libsvm_loop(
    X: np.ndarray, y: np.ndarray, tuned: bool, patients: np.ndarray, predictions: np.ndarray
) -> None:
    """Predict these patients. If `tuned`, each fold standardises and balances its classes."""
    extension = H * np.eye(y.max())[:, 1:]
    for patient in patients:
        train = np.arange(len(y)) != patient
        features = StandardScaler().fit(X[train]).transform(X) if tuned else X
        weights = compute_sample_weight("balanced", y[train]) if tuned else None
        svm = fit_libsvm(features[train], y[train], weights)
        replicas = np.hstack([np.tile(features[patient], (y.max(), 1)), extension])
        predictions[patient] = (svm.predict(replicas) > 0).sum()


def run() -> bool:
    X, y = synthetic_cohort(PATIENTS)
    cases = [
        ("Raw features", X, False, 1_200),
        ("Standardised, balanced classes", X, True, 1_200),
        ("Features rounded to integers", X.round(), False, 50),
    ]
    sample = np.random.default_rng(0).choice(PATIENTS, SAMPLE, replace=False)
    rows, all_met = [], True
    for name, features, tuned, target in cases:
        model = OSVM(standardize=tuned, class_weight="balanced" if tuned else None)
        validate = partial(leave_one_out, model, features, y)
        predictions = np.empty_like(y)
        # We run once beside each twentieth of the sample, so that both meet the same load.
        ours = theirs = 0.0
        for patients in np.array_split(sample, TURNS):
            ours += seconds(validate) / TURNS
            theirs += seconds(partial(libsvm_loop, features, y, tuned, patients, predictions))
        theirs *= PATIENTS / SAMPLE
        met = theirs / ours >= target
        all_met &= met
        times = [milliseconds(ours), f"{theirs:.1f} s", f"{theirs / ours:,.0f}"]
        same = (validate() == predictions)[sample].sum()
        rows.append([name, *times, f"{target:,}", verdict(met), f"{same} of {SAMPLE}"])
    print_table(
        f"Leave-one-out on {PATIENTS:,} synthetic patients, the loop timed on {SAMPLE} of them",
        ["Case", "oSVM", "libsvm loop", "Speed-up", "Target", "", "Same predictions"],
        rows,
    )
    return all_met
