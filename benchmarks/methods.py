"""The oSVM paper's Table 2, on the Porto cohort: five methods by three measures of asymmetry."""

import warnings
from functools import partial

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator
from sklearn.dummy import DummyClassifier

from benchmarks._data import GRADES, reference_table
from benchmarks._report import median_times, milliseconds, print_table
from ordinal import (
    OSVM,
    CrossedThresholdsWarning,
    FixedMarginSVM,
    HerbrichSVM,
    MulticlassSVM,
    NoRuleWarning,
    PairwiseSVM,
    leave_one_out,
    metrics,
)

MEASURES = ["LBC", "BRA", "UNR"]
METHODS = {
    "oSVM": OSVM(standardize=True),
    "Fixed margin": FixedMarginSVM(standardize=True),
    "Herbrich": HerbrichSVM(standardize=True),
    "Multiclass": MulticlassSVM(standardize=True),
    "Pairwise": PairwiseSVM(standardize=True),
}


def held_out_error(
    model: BaseEstimator, measure: str, patients: pd.DataFrame, assessments: pd.DataFrame
) -> str:
    """Train on the other patients' means, and test on each of a patient's own assessments."""
    rows = pd.concat([patients, assessments])
    is_mean = np.arange(len(rows)) < len(patients)
    predicted = leave_one_out(model, rows[[measure]], rows["rank"], rows["patient_id"], is_mean)
    error = metrics.bootstrap_interval(
        metrics.error_rate,
        assessments["rank"],
        predicted[~is_mean],
        groups=assessments["patient_id"],
        sample_weight=1 / assessments.groupby("patient_id")["rank"].transform("size"),
    )
    return f"{error.value:.3f} ({error.low:.2f}–{error.high:.2f})"


def training_times(patients: pd.DataFrame) -> dict[str, float]:
    """Each method's mean over the three measures, in seconds."""
    y, times = patients["rank"].to_numpy(), []
    with warnings.catch_warnings():  # Some measures give no rule, which the error rates show.
        warnings.simplefilter("ignore", NoRuleWarning)
        warnings.simplefilter("ignore", CrossedThresholdsWarning)
        for measure in MEASURES:
            X = patients[[measure]].to_numpy()
            times.append(median_times([partial(model.fit, X, y) for model in METHODS.values()], 15))
    return dict(zip(METHODS, np.mean(times, axis=0), strict=True))


def run() -> bool:
    assessments = reference_table("porto/assessments.csv")
    assessments["rank"] = assessments["grade"].map(GRADES.index)
    summary = dict.fromkeys(MEASURES, "mean") | {"rank": "first"}
    patients = assessments.groupby("patient_id", as_index=False).agg(summary)

    def errors(model: BaseEstimator) -> list[str]:
        return [held_out_error(model, measure, patients, assessments) for measure in MEASURES]

    times = training_times(patients)
    rows = [
        [name, *errors(model), f"{times[name] / times['oSVM']:.1f} ({milliseconds(times[name])})"]
        for name, model in METHODS.items()
    ]
    print_table(
        f"Leave-one-patient-out error (95% interval) on {len(patients)} Porto patients.\n"
        "Asymmetry only: without scar and colour scores it is not comparable with the paper's.",
        ["Method", *MEASURES, "Relative training time"],
        [*rows, ["Always the commonest grade", *errors(DummyClassifier()), ""]],
    )
    return True  # There is no target to miss.
